"""The shortcuts of the store change no answer: the index of tasks, the cache of outputs, and scratch blobs."""

import sqlite3
from contextlib import closing

import anyio
import msgspec
import pytest

import swarm
from benchmarks.scaling import report
from swarm.client import bus_of
from swarm.history.trace.integrity import verify
from swarm.history.trace.stats import stats
from swarm.protocol import INDEX_KEYS
from swarm.worker.pool import Child
from tests.processes import ROOT
from tests.stored import unpacked

pytestmark = pytest.mark.anyio
QUERIES = [
    {"text": "ferry sales"},
    {"text": "FERR"},
    {"text": "freight", "period": "2022"},
    {"period": "2021"},
    {"unit": "eur"},
    {"text": "nothing"},
    {"pending": True},
]


async def finished(client, name, text):
    await anyio.Path(f"{name}.md").write_text(text)
    return await client.wait(await client.submit(f"{name}.md", task_id=name))


async def test_facts_and_stats_are_the_same_with_and_without_the_index():
    async with swarm.Client(overrides=["dispatch.window=1", "dispatch.units_per_job=1"]) as client:
        await finished(client, "a", "Ferry sales were $4.2 million in 2023.")
        await finished(client, "b", "# A\n\nFreight costs were €3 million in 2022.\n\n# B\n\nRent was $5 in 2021.")
        await finished(client, "c", "")
        bus, answers = bus_of(client), []
        assert await bus.keys.names(INDEX_KEYS) == ["a", "b", "c"]
        await client.remove("c")
        assert await bus.keys.names(INDEX_KEYS) == ["a", "b"]
        for _ in ("with", "without"):
            totals = await stats(bus, None, "time", is_local=True)
            rows = {row.name: msgspec.structs.asdict(row) for row in totals.roles}
            answers.append(([await client.facts(**query) for query in QUERIES], totals.stops, rows))
            await bus.keys.clear(INDEX_KEYS)
    indexed, scanned = answers
    assert indexed[:2] == scanned[:2]
    assert list(map(len, indexed[0])) == [1, 1, 1, 1, 1, 0, 0]
    assert indexed[2].keys() == scanned[2].keys()
    for role, row in scanned[2].items():
        assert {
            name: pytest.approx(value) if isinstance(value, float) else value for name, value in row.items()
        } == indexed[2][role]


async def test_work_on_a_known_source_is_not_done_again_until_its_tasks_are_removed(monkeypatch, own_home):
    done, run = [], Child.run
    monkeypatch.setattr(Child, "run", lambda self, call: done.append(call.role) or run(self, call))
    async with swarm.Client() as client:
        first = await finished(client, "a", report(20))
        done.clear()
        second = await finished(client, "b", report(20))
        assert not {"reader", "verifier", "aligner"} & set(done)
        assert ([f.id for f in second.facts], second.checks) == ([f.id for f in first.facts], first.checks)
        await client.remove("a")
        await client.remove("b")
        with closing(sqlite3.connect(own_home / "swarm.db")) as database:
            assert database.execute("SELECT count(*) FROM blobs").fetchall() == [(0,)]
        await finished(client, "c", report(20))
        assert {"reader", "extractor", "verifier", "aligner"} <= set(done)


async def test_a_fleet_reads_a_pdf_by_ranges_and_keeps_only_what_the_task_needs(fleet, nats_server):
    fleet.ready("coordinator", "--set", "dispatch.pages_per_job=1", "--set", "fleet.shards=3")
    fleet.start("worker", "--role", "all")
    async with swarm.Client() as client:
        result = await client.wait(await client.submit(ROOT / "examples" / "annual-report.pdf", task_id="a"), out="out")
        bus = bus_of(client)
        assert (await verify(bus, await client.status("a"), is_local=False)).intact
        stored = await bus.blobs._scopes()
    alone = await swarm.arun(ROOT / "examples" / "annual-report.pdf")
    assert [fact.id for fact in result.facts] == [fact.id for fact in alone.facts]
    assert len(stored) == 4  # The source, its document, the result and its files.


def test_a_coordinator_with_another_number_of_shards_waits_for_the_fleet_to_stop(fleet):
    first = fleet.ready("coordinator", "--set", "fleet.shards=3")
    assert fleet.start("coordinator").wait(30) == 2
    first.terminate()
    first.wait()
    assert fleet.ready("coordinator").poll() is None


async def test_a_large_task_is_stored_compressed_and_a_search_for_secrets_sees_into_it(own_home):
    async with swarm.Client() as client:
        result = await finished(client, "a", report(20))
        assert (await verify(bus_of(client), await client.status("a"), is_local=True)).intact
    database, fact = own_home / "swarm.db", result.facts[-1].id.encode()
    assert database.stat().st_size < len(unpacked(database)) / 3
    assert unpacked(database).count(fact) > database.read_bytes().count(fact) + 1
