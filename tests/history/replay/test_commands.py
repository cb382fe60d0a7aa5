"""`swarm replay` and `swarm diff`, as processes."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import swarm as api
from swarm.config.prompts import BUNDLED
from tests.history.replay.record import restore
from tests.mock_provider import server_error
from tests.processes import swarm, swarm_json
from tests.roles.models.personas import labelling, seen

TEXT = "The company set aside $4.2 million for warranty claims in 2023.\n"
STAFF = "| Staff | 2023 |\n|---|---|\n| Drivers | 30 |\n| Packers | {} |\n| Total staff | 42 |\n"
FIRST, SECOND = labelling(A=("warranty claims", "2023")), labelling(A=("pensions", "2023"))


@pytest.fixture
def provider(serving):
    """With the task `old`, which its model `first` labelled at a temperature above 0."""
    provider = serving(lambda call: {"first": FIRST, "second": SECOND}.get(call.model, lambda _: server_error())(call))
    Path("a.md").write_text(TEXT)
    overrides = ["roles.extractor.temperature=0.7", "memory.namespace=desk"]
    api.run("a.md", model="openai:first", task_id="old", overrides=overrides)
    Path("a.md").unlink()
    return provider


def test_a_replay_calls_nothing_and_needs_no_key_even_if_the_replies_came_from_the_cache(provider, monkeypatch):
    Path("a.md").write_text(TEXT)
    cached = api.run("a.md", model="openai:first", task_id="cached", overrides=["roles.extractor.temperature=0.7"])
    made = len(provider.calls)
    monkeypatch.delenv("OPENAI_API_KEY")
    [result] = swarm_json("replay", "cached")
    assert result["differences"]["same"]
    assert result["usage"]["cached_calls"] == cached.usage.cached_calls == made == len(provider.calls)


def test_a_live_replay_is_a_new_task_at_temperature_0_that_can_be_compared(provider):
    made = len(provider.calls)
    done = swarm("replay", "old", "--live", "--model", "openai:second", "--json")
    result, calls = json.loads(done.stdout), provider.calls[made:]
    assert {(call.model, call.body["temperature"]) for call in calls} == {("second", 0)}
    [[old, new]] = result["differences"]["facts"]["changed"]
    assert (done.returncode, old["subject"], old["value"]) == (1, "warranty claims", new["value"])
    compared = swarm("diff", "old", result["task_id"])
    assert compared.returncode == 1
    assert "~ warranty claims, 2023: 4,200,000 USD" in compared.stdout
    assert "+ pending label: 0 -> " in compared.stdout


def test_one_call_is_made_again_with_another_prompt(provider, tmp_path):
    (tmp_path / "prompts").mkdir()
    label = (BUNDLED / "label.yaml").read_text(encoding="utf-8")
    (tmp_path / "prompts" / "label.yaml").write_text(label.replace("You label", "You label, with care,"))
    made, ask = len(provider.calls), ("replay", "old", "--live", "--job", "extractor-1-1")
    done = swarm(*ask, "--set", f"prompts.folder={tmp_path / 'prompts'}", "--set", "model=openai:second")
    [call] = provider.calls[made:]
    assert (done.returncode, seen(call).kind, call.body["temperature"]) == (1, "label", 0)
    assert "+ You label, with care," in done.stdout
    assert re.search('- +"subject": "warranty claims"', done.stdout)
    assert "- refused $4.2 million: " in done.stdout
    assert [again["same"] for again in swarm_json(*ask)] == [True]
    assert swarm(*ask, "--model", "openai:broken").returncode == 3


def test_a_task_of_a_fleet_is_replayed_without_its_workers(fleet):
    Path("a.md").write_text(STAFF.format(20))
    processes = fleet.ready("coordinator"), fleet.ready("worker", "--role", "all")
    api.run("a.md", task_id="far")
    assert "A local task is named far too" in swarm("submit", "a.md", "--id", "far", "--wait").stderr
    for process in processes:
        process.kill()
    for more in ((), ("--live",)):
        [result] = swarm_json("replay", "far", "--fleet", *more)
        assert (result["differences"]["same"], len(result["findings"])) == (True, 1)


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        (("replay", "research", "--set", "model=openai:other"), 2, "Another value for model needs --live"),
        (("replay", "research", "--live", "--job", "read-S1"), 2, "made no call to a model"),
        (("replay", "research", "--live"), 2, "needs a key"),
        (("replay", "with-a-model"), 4, "the log was altered"),
        (("replay", "in-code"), 4, "is cut short"),
        (("trace", "in-code", "--json"), 4, "is cut short"),
        (("diff", "research", "home/swarm.db"), 2, "is not a result"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(own_home, args, code, words):
    restore(own_home)
    with closing(sqlite3.connect(own_home / "swarm.db", isolation_level=None)) as database:
        database.execute("DELETE FROM logs WHERE name = 'with-a-model' AND position = 2")
        database.execute("DELETE FROM logs WHERE name = 'in-code' AND position > 5")
    done = swarm(*args)
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr


def test_two_drafts_are_compared_by_their_folders(own_home):
    for name, text in (("one", STAFF.format(20)), ("two", f"{STAFF.format(12)}\n{TEXT}")):
        Path("a.md").write_text(text)
        api.run("a.md", out=name)
    shutil.rmtree(own_home)
    [found] = swarm_json("diff", "one", "two/result.json")
    assert [[fact["value"] for fact in pair] for pair in found["facts"]["changed"]] == [["20", "12"]]
    assert [fact["value"] for fact in found["facts"]["appeared"]] == ["4200000"]
    assert [finding["kind"] for finding in found["findings"]["vanished"]] == ["sum"]
    assert swarm("diff", "one", "one").returncode == 0
