"""Workers under a real coordinator, with a reader that crashes, hangs or is asked twice."""

from contextlib import asynccontextmanager
from functools import partialmethod
from pathlib import Path

import anyio
import pytest

import swarm
from swarm.bus.nats import messages
from swarm.config.loader import Config
from swarm.roles import ROLES, reader
from swarm.runtime.backend import open_bus
from swarm.runtime.fleet import FleetCoordinator
from swarm.worker.service import Worker
from tests.processes import is_alive

pytestmark = pytest.mark.anyio
GOOD = "Revenue was $4.2 million in 2023."


@pytest.fixture(autouse=True)
def misbehaving_reader(monkeypatch):
    monkeypatch.setattr(Worker, "__init__", partialmethod(Worker.__init__, entry="tests.faulty_roles:perform"))


def files(**texts):
    for name, text in texts.items():
        Path(f"{name}.txt").write_text(text)
    return [f"{name}.txt" for name in texts]


def readers():
    return [int(pid) for pid in Path("reads").read_text().split()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("segfault", "crashed with exit status -11"), ("raise", "KeyError")],
)
async def test_a_reader_that_crashes_costs_only_that_file(text, cause):
    result = await swarm.arun(files(bad=text, good=GOOD), overrides=["dispatch.retry_seconds=0.01"])
    assert cause in result.sources[0].error
    assert (len(result.facts), len(readers())) == (1, 3 + 1)


async def test_a_reader_that_hangs_is_killed_and_costs_only_that_file():
    overrides = ["roles.reader.timeout_seconds=4", "dispatch.retries=0"]
    result = await swarm.arun(files(bad="hang", good=GOOD), overrides=overrides)
    assert "roles.reader.timeout_seconds" in result.sources[0].error
    assert len(result.facts) == 1
    assert not any(map(is_alive, readers()))


async def test_a_source_is_parsed_once_for_each_content_and_reader_version(monkeypatch):
    first = await swarm.arun(files(a=GOOD))
    renamed = await swarm.arun(files(b=GOOD))
    assert (len(readers()), renamed.facts[0].id) == (1, first.facts[0].id)
    await swarm.arun(files(a=GOOD + " Changed."))
    monkeypatch.setattr(reader, "READER_VERSION", reader.READER_VERSION + 1)
    await swarm.arun(files(b=GOOD))
    assert len(readers()) == 3


async def test_removing_a_task_removes_its_text_from_the_cache():
    async with swarm.Client() as client:
        for _ in range(2):
            result = await client.wait(await client.submit(files(a=GOOD)))
            await client.remove(result.task_id)
    assert (len(readers()), len(result.facts)) == (2, 1)


@asynccontextmanager
async def fleet_in_this_process(url, *overrides):
    config = Config(overrides=[f"nats.url={url}", *overrides])
    async with open_bus(config.settings, "coordinator") as bus, anyio.create_task_group() as tasks:
        tasks.start_soon(FleetCoordinator(bus, config).serve)
        tasks.start_soon(Worker(bus, ROLES, config.settings).serve)
        yield
        tasks.cancel_scope.cancel()


async def test_heartbeats_go_on_while_a_reader_holds_its_cpu(nats_server, monkeypatch):
    monkeypatch.setattr(messages, "ACK_SECONDS", 2.5)
    seen = []
    async with (
        fleet_in_this_process(nats_server.url, "roles.reader.timeout_seconds=6", "dispatch.retries=0"),
        swarm.Client(nats_server.url) as client,
    ):
        await client.wait(await client.submit(files(bad="hang")), on_progress=seen.append)
    assert len(readers()) == 1  # Without heartbeats the idle process would have been handed the job too.
    assert any(status.jobs.running == 1 and status.jobs.queued == 0 for status in seen)
