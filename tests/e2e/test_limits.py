"""What holds across a whole fleet. Its members run in this process, each on a connection of its own."""

import json
import re
import time
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime

import anyio
import nats
import pytest
from prometheus_client import CollectorRegistry

from swarm import Client, SwarmError, UsageError
from swarm.bus.ports import Conflict
from swarm.cli.handlers import fleet as fleet_commands
from swarm.config.loader import Config
from swarm.coordinator import state_machine
from swarm.metrics.coordinator import CoordinatorMetrics
from swarm.metrics.members import alive
from swarm.protocol import Control
from swarm.roles import ROLES
from swarm.runtime import expiry, holds
from swarm.runtime.backend import open_bus
from swarm.runtime.context import Context
from swarm.runtime.fleet import FleetCoordinator
from swarm.runtime.inbox import Inbox, InboxMessage
from swarm.runtime.task_runner import TaskRunner
from swarm.worker.service import Worker
from tests import mock_provider as mock
from tests.processes import CALL_EACH, PATIENCE, passages, swarm
from tests.roles.models.personas import quiet, seen, writing

pytestmark = pytest.mark.anyio
MODEL = "model=openai:mock", CALL_EACH


async def until(probe):
    with anyio.fail_after(PATIENCE):
        while not (value := await probe()):  # noqa: ASYNC110
            await anyio.sleep(0.05)
    return value


class Swarm:
    def __init__(self, config, stack, tasks, client, bus):
        self.config, self._stack, self._tasks, self.client, self.bus = config, stack, tasks, client, bus
        self.registry, self._count = CollectorRegistry(), 0

    async def coordinator(self, metrics=None):
        self._tasks.start_soon(FleetCoordinator(await self._bus("coordinator"), self.config, metrics).serve)

    async def worker(self):
        self._tasks.start_soon(Worker(await self._bus("worker"), ROLES, self.config.settings).serve)

    async def submit(self, units=1, task_id=None):
        self._count += 1
        await anyio.Path("a.md").write_text(passages(units, self._count * 100))
        return await self.client.submit("a.md", task_id=task_id)

    async def held(self, task_id):
        async def reason():
            return (await self.client.status(task_id)).held

        return await until(reason)

    async def _bus(self, party):
        return await self._stack.enter_async_context(open_bus(self.config.settings, party))


@pytest.fixture
def running(nats_server, monkeypatch):
    monkeypatch.setenv("NATS_URL", nats_server.url)
    monkeypatch.setattr(holds, "PROBE_SECONDS", 0.2)

    @asynccontextmanager
    async def start(*overrides, coordinators=1, workers=1):
        config = Config(overrides=["worker.processes=1", *overrides])
        async with open_bus(config.settings, "coordinator") as bus, Client() as client, AsyncExitStack() as stack:  # noqa: SIM117
            async with anyio.create_task_group() as tasks:
                fleet = Swarm(config, stack, tasks, client, bus)
                fleet.metrics = CoordinatorMetrics(config.settings, fleet.registry)
                for _ in range(coordinators):
                    await fleet.coordinator(fleet.metrics)
                for _ in range(workers):
                    await fleet.worker()

                async def balanced():
                    held = [len(member.shards) for member in await alive(bus, "coordinator")]
                    return held == [16 // (coordinators or 1)] * coordinators

                await until(balanced)
                yield fleet
                tasks.cancel_scope.cancel()

    return start


def slow(call):
    time.sleep(0.15)
    return quiet(call)


@pytest.mark.parametrize(
    "limit", ["calls.concurrency=3", "roles.extractor.concurrency=1", "providers.openai.concurrency=3"]
)
async def test_a_limit_on_calls_holds_across_two_coordinators_and_while_a_third_joins(running, serving, limit):
    provider = serving(slow)
    async with running(*MODEL, limit, "steps=[{role: extractor}]", coordinators=2, workers=2) as fleet:
        ids = [await fleet.submit(3, f"t{number}") for number in range(8)]
        await until(lambda: anyio.to_thread.run_sync(len, provider.calls))
        await fleet.coordinator()
        results = [await fleet.client.wait(task_id) for task_id in ids]
    assert {result.stop for result in results} == {"goal_met"}
    assert (provider.peak, len(provider.calls)) == (int(limit[-1]), 24)


async def test_a_small_task_ends_while_a_large_one_has_most_of_its_calls_to_make(running, serving):
    provider = serving(slow)
    async with running(*MODEL, "calls.concurrency=2") as fleet:
        large = await fleet.submit(99)
        await until(lambda: anyio.to_thread.run_sync(len, provider.calls))
        before = len(provider.calls)
        assert (await fleet.client.wait(await fleet.submit(1))).stop == "goal_met"
        assert len(provider.calls) - before < 60
        assert (await fleet.client.status(large)).state == "running"


async def test_a_burst_finishes_in_order_and_waiting_does_not_count_as_time(running, serving):
    provider = serving(slow)
    async with running(*MODEL, "calls.concurrency=2", "steps=[{role: extractor}]") as fleet:
        ids = [await fleet.submit(6) for _ in range(16)]
        results = [await fleet.client.wait(task_id) for task_id in ids]
        ended = [(await fleet.client.status(task_id)).ended for task_id in ids]
        spent = [json.loads((await fleet.bus.logs.read(task_id))[-1][1])["body"]["spent"] for task_id in ids]
        opened = [datetime.fromisoformat((await fleet.client.status(task_id)).created) for task_id in ids]
    open_for = sum(
        (datetime.fromisoformat(end) - start).total_seconds() for start, end in zip(opened, ended, strict=True)
    )
    assert ({result.stop for result in results}, len(provider.calls)) == ({"goal_met"}, 96)
    assert (max(ended[:3]) < min(ended[-6:]), sum(spent) < 0.7 * open_for) == (True, True)


async def test_paused_tasks_leave_their_slots_to_others(running, serving):
    serving(quiet)
    async with running(*MODEL, "fleet.max_running_tasks=2") as fleet:
        await anyio.to_thread.run_sync(swarm, "pause")
        ids = [await fleet.submit() for _ in range(5)]
        assert [await fleet.held(task_id) for task_id in ids] == ["paused"] * 5


async def test_a_job_that_no_worker_takes_is_sent_once_and_leaves_with_its_task(running, monkeypatch):
    monkeypatch.setattr(state_machine, "RESEND_MARGIN_SECONDS", 3)
    async with running("roles.reader.timeout_seconds=1", workers=0) as fleet:
        task_id = await fleet.submit()
        await until(lambda: fleet.bus.queues.size("jobs"))
        await anyio.sleep(6)
        assert await fleet.bus.queues.size("jobs") == 1
        await fleet.client.cancel(task_id)
        assert ((await fleet.client.wait(task_id)).stop, await fleet.bus.queues.size("jobs")) == ("cancelled", 0)


async def test_the_daily_ceiling_holds_calls_and_then_leaves_them_unfunded(running, serving):
    provider = serving(lambda call: json.dumps(quiet(call)).ljust(call.cap - 1), bytes_per_token=1)
    async with running(*MODEL, "fleet.daily_tokens=12000", "fleet.hold_seconds=2", coordinators=2) as fleet:
        ids = [await fleet.submit(6, f"t{number}") for number in range(6)]

        async def reasons():
            return {status.held for status in await fleet.client.tasks()} - {None}

        assert await until(reasons) == {"daily"}
        results = [await fleet.client.wait(task_id) for task_id in ids]
    assert 6000 < provider.billed <= 12_000
    assert {len(result.facts) for result in results} == {6}
    results = [result for result in results if result.stop == "budget_exhausted"]
    assert len(results) >= 5  # The day's tokens cover one task, if it gets them all.
    assert "fleet.daily_tokens" in results[0].reason


@pytest.mark.parametrize(("refusal", "reason"), [(mock.bad_key, "key"), (mock.quota, "quota")])
async def test_a_refused_key_or_quota_holds_calls_and_the_clock_until_it_is_put_right(
    running, serving, capsys, refusal, reason
):
    provider = serving(lambda call: refusal())
    async with running(*MODEL) as fleet:
        task_id = await fleet.submit(12)
        assert await fleet.held(task_id) == reason

        async def alerted():
            return fleet.registry.get_sample_value("swarm_tasks_held", {"reason": reason})

        async def shown():
            await anyio.to_thread.run_sync(lambda: fleet_commands.status(fleet.config.settings, json=False))
            return re.search("Held +1 task: calls are held until (.*)", capsys.readouterr().out)

        assert await until(alerted) == 1
        assert reason in (await until(shown))[1]
        refused, provider.answer = len(provider.calls), writing
        result = await fleet.client.wait(task_id)
    assert (result.stop, result.gaps) == ("goal_met", ())
    assert sum(seen(call).kind == "label" for call in provider.calls[refused:]) in (11, 12)


async def test_past_the_deadline_a_held_task_ends_with_what_code_found(running, serving):
    serving(lambda call: mock.bad_key())
    async with running(*MODEL, "fleet.hold_seconds=0.5") as fleet:
        result = await fleet.client.wait(await fleet.submit(2))
    assert (len(result.facts), "OPENAI_API_KEY" in result.gaps[0].message) == (2, True)


async def test_pause_holds_calls_but_not_code_and_does_not_count_as_time(running, serving):
    provider = serving(quiet)
    async with running(*MODEL) as fleet:
        assert (await anyio.to_thread.run_sync(swarm, "pause")).returncode == 0
        task_id = await fleet.submit(2)
        assert (await fleet.held(task_id), len(await fleet.client.facts()), provider.calls) == ("paused", 2, [])
        began = time.monotonic()
        assert "paused" in (await anyio.to_thread.run_sync(swarm, "status", task_id)).stdout
        await anyio.to_thread.run_sync(swarm, "pause", "--off")
        assert (await fleet.client.wait(task_id)).stop == "goal_met"
        spent = [json.loads(entry)["body"] for _, entry in await fleet.bus.logs.read(task_id)]
    first_call = next(n for n, body in enumerate(spent) if body["texts"])
    assert spent[first_call]["spent"] - spent[first_call - 1]["spent"] < (time.monotonic() - began) / 2


async def test_a_full_intake_refuses_a_task_and_still_takes_a_cancel(running):
    async with running("fleet.max_running_tasks=1", "fleet.max_waiting_tasks=2", workers=0) as fleet:
        await fleet.submit(task_id="first")

        async def taken():
            return not await fleet.bus.queues.size("intake")

        await until(taken)
        waiting = [await fleet.submit() for _ in range(2)]
        with pytest.raises(SwarmError, match="intake queue is full"):
            await fleet.submit()
        await fleet.client.cancel(waiting[1])
        assert (await fleet.client.wait(waiting[1])).stop == "cancelled"
        assert (await fleet.client.status(waiting[0])).state == "queued"
        last = await fleet.submit()
        await fleet.worker()
        assert [(await fleet.client.wait(name)).stop for name in ("first", waiting[0], last)] == ["goal_met"] * 3


async def test_a_finished_task_expires_with_its_blobs_and_a_running_one_does_not(running, serving, monkeypatch):
    monkeypatch.setattr(expiry, "UPLOAD_SECONDS", 1)
    serving(lambda call: mock.quota())
    async with running(*MODEL, "fleet.retention_seconds=1") as fleet:
        await fleet.held(await fleet.submit(task_id="running"))
        await fleet.bus.blobs.put("never-submitted", b"x")
        await fleet.held(await fleet.submit(task_id="finished"))
        await fleet.client.cancel("finished")

        async def expired():
            return await fleet.bus.blobs.scopes() == set(await fleet.bus.keys.names("status")) == {"running"}

        await until(expired)
        notice = json.loads(await fleet.bus.notices.kept("done.finished"))
        assert (await fleet.bus.logs.read("finished"), notice["expired"][:2]) == ([], "20")
        with pytest.raises(UsageError, match="had finished, and expired"):
            await fleet.client.wait("finished")
        assert len(await fleet.client.facts(task_id="running")) == 1


async def test_an_owner_that_was_replaced_cannot_write_whatever_its_clock_says(running):
    async with running(workers=0) as fleet:
        await fleet.submit(task_id="t")
        await until(lambda: fleet.bus.queues.size("jobs"))
    async with running(coordinators=0, workers=0) as fleet:
        office, inbox = Context(fleet.bus, fleet.config, is_local=False), Inbox()
        old = await TaskRunner.load(office, "t", inbox)
        await TaskRunner.load(office, "t", Inbox())
        before = await fleet.bus.logs.read("t")
        inbox.post(InboxMessage(Control(action="cancel")))
        with pytest.raises(Conflict):
            await old.serve()
        assert (await fleet.bus.logs.read("t"), await fleet.bus.notices.kept("done.t")) == (before, None)


async def test_a_task_or_a_log_from_a_newer_version_is_refused_by_name(running, nats_server, caplog):
    async with running(workers=0) as fleet:
        await fleet.submit(task_id="t")
        await until(lambda: fleet.bus.queues.size("jobs"))
    async with running(coordinators=0, workers=0) as fleet, await nats.connect(nats_server.url) as plain:
        await plain.request("swarm.log.t", b'{"version": 99, "entry": []}')
        await plain.request("swarm.tasks.new", b'{"schema": 2, "inputs": []}')
        await fleet.coordinator()
        assert "It has schema 2" in (await fleet.client.wait("new")).error.message
        assert await fleet.held("t") == "unreadable"
    assert "it has format 99" in caplog.text


async def test_metrics_that_raise_cost_no_task(running, caplog):
    async with running() as fleet:
        fleet.metrics._jobs = fleet.metrics._tasks = fleet.metrics.gauges._depth = None
        assert (await fleet.client.wait(await fleet.submit())).stop == "goal_met"
    assert "could not be recorded" in caplog.text
