"""The hash chain, on both sides of the size at which events move to a blob."""

import dataclasses
import json

import pytest

from swarm.bus.embedded import open_embedded
from swarm.bus.ports import Conflict
from swarm.runtime.task_log import LogError, TaskLog
from tests.coordinator.scenario import Scenario
from tests.coordinator.test_stops import REVENUE

pytestmark = pytest.mark.anyio


@pytest.fixture
async def bus(tmp_path):
    async with open_embedded(tmp_path, {}) as opened:
        yield dataclasses.replace(opened, inline_bytes=300)


@pytest.fixture
async def events(bus):
    run, log = Scenario(REVENUE), TaskLog(bus, "t")
    run.finish()
    for number, event in enumerate(run.log):
        await log.append([event], at="now", spent=float(number))
    return run.log


async def rewrite(bus, change):
    entries, position = change([data for _, data in await bus.logs.read("t")]), 0
    await bus.logs.delete("t")
    for data in entries:
        position = await bus.logs.append("t", data, after=position)


async def test_events_and_the_clock_come_back_as_they_were_written(bus, events):
    log = TaskLog(bus, "t")
    assert await log.read() == events
    assert log.spent == len(events) - 1
    assert {json.loads(data)["body"]["blob"] is None for _, data in await bus.logs.read("t")} == {True, False}


@pytest.mark.parametrize(
    "change",
    [
        lambda entries: [*entries[:2], entries[2].replace(b'"attempt":1', b'"attempt":2'), *entries[3:]],
        lambda entries: entries[:2] + entries[3:],
        lambda entries: [*entries[:2], entries[3], entries[2], *entries[4:]],
    ],
    ids=["edited", "removed", "swapped"],
)
async def test_the_first_altered_entry_is_named(bus, events, change):
    await rewrite(bus, change)
    with pytest.raises(LogError, match=r"Entry 3 .* altered"):
        await TaskLog(bus, "t").read()


async def test_a_log_from_a_later_version_is_refused_by_name(bus, events):
    await rewrite(bus, lambda entries: [b'{"version": 99, "anything": []}'])
    with pytest.raises(LogError, match="format 99"):
        await TaskLog(bus, "t").read()


async def test_a_writer_that_fell_behind_cannot_append_even_the_same_events(bus, events):
    first, second = TaskLog(bus, "t"), TaskLog(bus, "t")
    await first.read()
    await second.read()
    await first.append(events[-1:], at="now", spent=0)
    with pytest.raises(Conflict):
        await second.append(events[-1:], at="now", spent=0)
