"""What an earlier version stored still opens whole. A sample is never rewritten: a new format gets a new one."""

import json
import sqlite3
from contextlib import closing

import nats
import pytest

import swarm
from swarm.client import bus_of
from swarm.history.trace.integrity import verify
from swarm.protocol import TaskStatus
from swarm.runtime.reviews import Reviewed, Reviews
from swarm.state.decisions import verdict_of
from tests.history.replay.record import RUNS, restore
from tests.processes import ROOT

pytestmark = pytest.mark.anyio


@pytest.fixture
def stored(own_home):
    """ "finished", "halfway", whose log ends after its first unit, and "modelled", whose summary went unfunded."""
    own_home.mkdir()
    with closing(sqlite3.connect(own_home / "swarm.db", isolation_level=None)) as database:
        database.executescript((ROOT / "tests" / "data" / "format-1.sql").read_text(encoding="utf-8"))
        yield database


async def test_a_finished_task_of_format_1_gives_its_result_facts_and_files(stored, tmp_path):
    async with swarm.Client() as client:
        result = await client.wait("finished", out="out")
        assert [record.fact for record in await client.facts(task_id="finished")] == list(result.facts)
    assert [fact.value for fact in result.facts] == [4_200_000, 30, 12, 45]
    assert [finding.kind for finding in result.findings] == ["sum"]
    assert "$4.2 million" in (tmp_path / "out/sources/S1.txt").read_text()
    assert "## Findings" in (tmp_path / "out/report.md").read_text()
    assert 'href="#facts?source=S1"' in (tmp_path / "out/report.html").read_text()


async def test_an_interrupted_task_of_format_1_resumes(stored):
    async with swarm.Client() as client:
        assert [status.state for status in await client.tasks()] == ["finished", "interrupted", "finished"]
        assert len(await client.facts(task_id="halfway")) == 1
        result = await client.wait("halfway")
    assert (result.stop, len(result.facts), len(result.findings)) == ("goal_met", 4, 1)


async def test_a_task_of_format_1_with_calls_keeps_its_labels_and_its_bill_and_can_be_retried(stored):
    async with swarm.Client() as client:
        before = await client.wait("modelled")
        assert await client.retry("modelled")
        after = await client.wait("modelled")
    assert [(fact.subject, fact.value) for fact in after.facts] == [("warranty claims", 4_200_000), ("claims", None)]
    assert (after.usage, after.usage.calls, after.gaps[0].kind) == (before.usage, 2, "unfunded")


async def test_a_store_of_format_2_opens_whole(own_home):
    restore(own_home, RUNS.with_name("runs-2.sql.gz"))
    async with swarm.Client() as client:
        result = await client.wait("in-code", out="out")
        assert (await verify(bus_of(client), await client.status("in-code"), is_local=True)).intact
        assert await client.facts("revenue", period="2025")
    assert (len(result.facts), len(result.findings)) == (113, 3)


async def test_an_altered_log_is_not_resumed(stored):
    stored.execute("DELETE FROM logs WHERE name = 'halfway' AND position = 2")
    async with swarm.Client() as client:
        with pytest.raises(swarm.SwarmError, match="altered"):
            await client.wait("halfway")


async def test_a_database_from_a_later_version_is_refused_by_name(stored):
    stored.execute("PRAGMA user_version = 99")
    with pytest.raises(swarm.SwarmError, match="format 99"):
        async with swarm.Client():
            pass


async def test_the_streams_of_format_1_give_a_finished_task_and_resume_an_unfinished_one(fleet, nats_server):
    """The sample has every message that a fleet's streams held."""
    first = fleet.ready("coordinator")
    first.terminate()
    first.wait()
    async with await nats.connect(nats_server.url) as connection:
        for line in (ROOT / "tests" / "data" / "streams-1.jsonl").read_text(encoding="utf-8").splitlines():
            subject, text = json.loads(line)
            await connection.jetstream().publish(subject, text.encode())
    fleet.start("coordinator")
    fleet.start("worker", "--role", "all")
    async with swarm.Client() as client:
        results = [await client.wait(task_id, out=task_id) for task_id in ("finished", "halfway")]
    assert [[fact.value for fact in result.facts] for result in results] == [[4_200_000, 30, 12, 45]] * 2


async def test_reviews_of_format_1_open_whole(own_home):
    own_home.mkdir()
    with closing(sqlite3.connect(own_home / "reviews.db", isolation_level=None)) as database:
        database.executescript((ROOT / "tests" / "data" / "reviews-1.sql").read_text(encoding="utf-8"))
    status = TaskStatus(task_id="draft", state="finished", created="2026-01-31T12:00:00.000Z")
    with closing(Reviews(own_home)) as reviews:
        known, revisions = reviews.of(Reviewed(status, {}, {}, set()))
    assert [(verdict_of(said), said.note, said.by) for said in known.gone([])] == [
        ("dismissed", "Rounding", "Ada"),
        (None, "Ask", "Bo"),
    ]
    assert revisions == {"a1": 1, "b2": 2, "c3": 3}
