"""The Python API."""

import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import swarm


@pytest.fixture
def report():
    Path("q.md").write_text("Revenue was $4.2 million in 2023. Profit was $1.1 million in 2023.")
    return Path("q.md")


def test_run_returns_the_result_and_saves_it_on_request(report, capfd):
    result = swarm.run(report, fields=[swarm.Field(name="revenue", period="2023", unit="USD")], out="out")
    assert isinstance(result, swarm.Result)
    assert (result.stop, result.facts[0].value) == ("goal_met", Decimal(4_200_000))
    assert Path("out/report.md").read_text().startswith("# Audit of")
    assert capfd.readouterr() == ("", "")


def test_a_script_needs_no_main_guard(report):
    Path("script.py").write_text("import swarm\nprint('once')\nprint(len(swarm.run(['q.md']).facts))\n")
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout == "once\n2\n"


@pytest.mark.parametrize("options", [{"profile": "none"}, {"overrides": ["a=1"]}, {"task_id": "a b"}, {"fields": [7]}])
def test_a_wrong_argument_raises_a_plain_usage_error(report, options):
    with pytest.raises(swarm.UsageError):
        swarm.run(report, **options)


def test_a_home_that_cannot_be_used_raises_an_error_that_names_it(report, own_home):
    own_home.mkdir()
    (own_home / "swarm.db").write_text("This is no database, whatever its name says.")
    with pytest.raises(swarm.SwarmError, match=r"swarm\.db"):
        swarm.run(report)


@pytest.mark.anyio
async def test_a_client_sees_the_facts_of_earlier_tasks(report):
    first, second = await swarm.arun(report), await swarm.arun([report])
    async with swarm.Client() as client:
        found = await client.facts("profit", period="2023")
        assert [(item.task_id, item.source_name) for item in found] == [(r.task_id, "q.md") for r in (second, first)]
        assert found[0].fact == second.facts[1]
        assert len(await client.facts(limit=3)) == 3
        with pytest.raises(swarm.UsageError, match="no task"):
            await client.wait("unknown")


def test_the_public_surface_is_small():
    assert dir(swarm) == ["Client", "Field", "Result", "SwarmError", "UsageError", "arun", "run"]
    assert all(getattr(swarm, name).__doc__ for name in dir(swarm))
