"""Two coordinators, six workers and a server under seeded faults. CHAOS_TASKS and CHAOS_SEED say how long and which."""

import json
import os
import random
import re
import time
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import anyio
import msgspec
import nats
import pytest

from swarm import Client
from swarm.config.loader import Config
from swarm.coordinator.events import ReportWritten
from swarm.runtime.backend import open_bus
from swarm.runtime.task_log import TaskLog
from tests.faults import HUB, Havoc, Network
from tests.processes import CALL_EACH, Fleet, NatsServer, essence, passages
from tests.roles.models.personas import seen, writing

pytestmark = pytest.mark.anyio
TASKS, SEED = int(os.environ.get("CHAOS_TASKS", "16")), int(os.environ.get("CHAOS_SEED", "1"))
UNITS, BUDGET, SECONDS_APART = 4, 60_000, 2.5
# A call that is lost again and again would end as a gap, which is right but not the same result.
SETTINGS = [
    "model=openai:mock",
    CALL_EACH,
    "roles.aligner.model=none",
    f"budget.max_tokens={BUDGET}",
    "calls.retries=20",
    "worker.processes=1",
]


def text_of(number):
    vague = r"Throughout 2023 our \1 shipments kept climbing. They came in at \2."
    return re.sub(r"(\w+) output was (.*) in 2023\.", vague, passages(UNITS, number * UNITS))


def answer(call):
    """Its labels differ from code's, so the facts show whether each reply counted."""
    reply = writing(call)
    if seen(call).kind == "label":
        reply["labels"] = [{"id": "A", "subject": re.search(r"\w+ shipments", call.user)[0], "period": "2023"}]
    return reply


def answer_slowly(call):
    time.sleep(random.Random(call.ordinal).uniform(0.05, 0.8))
    return answer(call)


def task_of(call):
    return (int(re.search(r"([\d,]+) tonnes", call.user)[1].replace(",", "")) - 100) // UNITS


def facts_of(result):
    return essence(json.loads(msgspec.json.encode(result.facts)))


async def undisturbed():
    async def run(number):
        path = anyio.Path(f"{number}/a.md")
        await path.parent.mkdir()
        await path.write_text(text_of(number))
        return await client.wait(await client.submit(path))

    async with Client(local=True, overrides=[*SETTINGS, "calls.concurrency=64"]) as client:
        return [facts_of(result) for result in await anyio.gather(*map(run, range(TASKS)))]


async def submit_all(js):
    """Over the time that the faults take, and until each has its receipt."""
    pause = max(0.5, 10 * SECONDS_APART / TASKS)
    for number in range(TASKS):
        task = json.dumps({"sources": [{"name": "a.md", "text": text_of(number)}]}).encode()
        while True:
            await anyio.sleep(pause)
            with suppress(nats.errors.Error, TimeoutError):
                await js.publish(f"swarm.tasks.t{number}", task, timeout=2)
                break


async def test_every_task_ends_once_with_the_facts_of_an_undisturbed_run_within_its_budget(
    nats_program, serving, tmp_path, monkeypatch
):
    with ExitStack() as stack:
        network = Network(stack, 6) if os.environ.get("CHAOS_NETWORK") else None
        host = HUB if network else "127.0.0.1"
        serving(answer, host=host)
        expected = await undisturbed()
        provider = serving(answer_slowly, host=host)
        server = NatsServer(nats_program, tmp_path / "jetstream", host=host)
        server.start()
        stack.callback(server.kill)
        monkeypatch.setenv("NATS_URL", server.url)
        fleet, options = Fleet(tmp_path, stack), [word for setting in SETTINGS for word in ("--set", setting)]
        starts = {("coordinator", n): partial(fleet.start, "coordinator", *options) for n in range(2)}
        for n in range(6):
            within = network.within[n] if network else ()
            starts["worker", n] = partial(fleet.start, "worker", "--role", "all", *options, within=within)
        havoc = Havoc(random.Random(SEED), server, starts, network)
        for process in havoc.running.values():
            fleet.wait_for(process, "is ready")

        async def strike_on():
            while True:
                await anyio.sleep(SECONDS_APART)
                havoc.heal()
                havoc.strike()

        began = time.monotonic()
        async with await nats.connect(server.url, max_reconnect_attempts=-1, error_cb=ignore) as connection:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(strike_on)
                await submit_all(connection.jetstream())
                tasks.cancel_scope.cancel()
            havoc.heal(everything=True)
            async with Client() as client, open_bus(Config().settings) as bus:
                results = [await client.wait(f"t{number}") for number in range(TASKS)]
                logs = [await TaskLog(bus, f"t{number}").read() for number in range(TASKS)]
            announced = (await connection.jetstream().stream_info("swarm_done")).state.last_seq
        havoc.heal()
        logged = "".join(path.read_text() for path in Path().glob("process-*.log"))  # noqa: ASYNC240

    billed, made = Counter(), Counter(map(task_of, provider.calls))
    for ordinal, tokens in provider.bills.items():
        billed[task_of(provider.calls[ordinal])] += tokens
    unconfirmed = sum(result.usage.unconfirmed_tokens for result in results)
    print(f"\n{TASKS} tasks in {time.monotonic() - began:.0f} s. Faults: {dict(sorted(havoc.done.items()))}.")
    print(f"{made.total()} calls, {billed.total()} tokens billed, {unconfirmed} charged as unconfirmed.")
    assert len(havoc.done) >= 6
    assert "Traceback" not in logged
    assert Counter(result.stop for result in results) == {"goal_met": TASKS}
    assert [facts_of(result) for result in results] == expected
    assert all(fact["evidence"][0]["model"] for facts in expected for fact in facts)
    assert (announced, [reports(events) for events in logs]) == (TASKS, [1] * TASKS)
    for number, usage in enumerate(result.usage for result in results):
        assert made[number] <= usage.calls
        assert 0 < billed[number] <= usage.input_tokens + usage.output_tokens + usage.unconfirmed_tokens <= BUDGET


async def ignore(error):
    pass


def reports(events):
    return sum(isinstance(part, ReportWritten) for event in events for part in (event, *getattr(event, "verdicts", ())))
