"""Coordinators and workers that die, freeze or are told to stop, as real processes."""

import json
import os
import signal
import subprocess
import threading
import urllib.error
import urllib.request
from pathlib import Path

import anyio
import pytest

from swarm import Client
from swarm.config.loader import Config
from swarm.protocol import shard_of
from swarm.runtime.backend import open_bus
from swarm.runtime.rate_limiter import FIRST_LIMIT
from tests.processes import (
    CALL_EACH,
    PATIENCE,
    ROOT,
    SOON_REDELIVERED,
    SWARM,
    await_status,
    eventually,
    free_port,
    passages,
    scrape,
    swarm,
    swarm_json,
)
from tests.roles.models.personas import quiet

MODEL = ("--model", "openai:mock", "--set", CALL_EACH)


def probe(port, path):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/{path}") as reply:
            return reply.status, reply.read().decode().strip()
    except urllib.error.HTTPError as error:
        with error:
            return error.status, error.read().decode().strip()


def stored(task_id):
    async def read():
        async with open_bus(Config().settings) as bus:
            return await bus.logs.read(task_id), await bus.keys.get("status", task_id)

    return anyio.run(read)


@pytest.fixture
def gated(serving):
    """A provider that answers once its gate is open."""
    gate = threading.Event()
    provider = serving(lambda call: gate.wait(PATIENCE) and quiet(call))
    provider.gate = gate
    Path("a.md").write_text(passages(FIRST_LIMIT + 1))
    yield provider
    gate.set()


def test_a_frozen_coordinator_loses_its_shards_and_writes_nothing_when_it_wakes(gated, fleet):
    port = free_port()
    frozen, heir = fleet.ready("coordinator", *MODEL), fleet.ready("coordinator", *MODEL, "--metrics-port", port)
    fleet.start("worker", "--role", "all")
    fleet.wait_for(heir, "Holding 8 of 16 shards")
    shards = next(member["shards"] for member in swarm_json("workers") if member["pid"] == frozen.pid)
    task_id = next(name for n in range(99) if shard_of(name := f"t{n}", 16) in shards)
    swarm("submit", "a.md", "--id", task_id)
    eventually(lambda: gated.in_flight == FIRST_LIMIT)
    frozen.send_signal(signal.SIGSTOP)
    gated.gate.set()  # Its open pull takes the results, which it will find when it wakes.
    [result] = swarm_json("resume", task_id)
    assert (result["stop"], result["usage"]["calls"]) == ("goal_met", len(gated.calls))
    assert scrape(port)["swarm_takeovers_total",] == 8
    before = stored(task_id)
    frozen.send_signal(signal.SIGCONT)
    fleet.wait_for(frozen, "has lapsed")
    eventually(lambda: "Holding 8 of 16 shards" in fleet.log(frozen).partition("has lapsed")[2])
    eventually(lambda: [len(member["shards"]) for member in swarm_json("workers")] == [8, 8, 0])
    assert stored(task_id) == before
    assert scrape(port)["swarm_takeovers_total",] == 8


def test_sigterm_lets_a_worker_finish_its_calls_and_its_role_then_shows_as_unserved(gated, fleet):
    ports = free_port(), free_port()
    fleet.ready("coordinator", *MODEL, "--metrics-port", ports[0])
    worker = fleet.ready("worker", "--role", "all", "--metrics-port", ports[1], "--set", "logging.level=debug")
    assert [probe(port, path) for port in ports for path in ("healthz", "readyz")] == [(200, "ok")] * 4
    assert probe(ports[0], "health")[0] == 404
    swarm("submit", "a.md", "--id", "t")
    eventually(lambda: gated.in_flight == FIRST_LIMIT)
    worker.terminate()
    fleet.wait_for(worker, "Draining")
    assert (probe(ports[1], "healthz"), probe(ports[1], "readyz")) == ((200, "ok"), (503, "draining"))
    assert scrape(ports[1])["swarm_worker_jobs_in_flight", "extractor"] == FIRST_LIMIT
    gated.gate.set()
    assert (worker.wait(PATIENCE), len(gated.calls)) == (0, FIRST_LIMIT)

    await_status("t", lambda status: status.unserved)
    assert "no live worker for: reader, extractor" in swarm("status", "t").stdout
    assert "no live worker" in swarm("status").stdout
    assert [member["kind"] for member in swarm_json("workers")] == ["coordinator"]
    metrics = eventually(lambda: (found := scrape(ports[0]))["swarm_queue_oldest_seconds", "extractor"] and found)
    assert (metrics["swarm_workers_alive", "extractor"], metrics["swarm_queue_depth", "extractor"]) == (0, 1)
    fleet.start("worker", "--role", "all")
    usage = swarm_json("resume", "t")[0]["usage"]
    assert (usage["unconfirmed_tokens"], usage["calls"]) == (0, len(gated.calls))
    lines = [json.loads(line) for line in fleet.log(worker).splitlines()]
    assert {(line["task"], len(line["trace"])) for line in lines if "job" in line} == {("t", 32)}


@pytest.mark.parametrize(
    ("command", "words"),
    [(["coordinator", "--profile", "none"], "Unknown profile"), (["worker", "--role", "none"], "Unknown role")],
)
def test_a_process_that_cannot_start_says_why_in_its_log(command, words):
    done = swarm(*command)
    line = json.loads(done.stderr)
    assert (done.returncode, line["level"], words in line["message"]) == (2, "error", True)


def test_a_process_is_not_ready_while_the_server_is_away(fleet, nats_server):
    port = free_port()
    fleet.ready("coordinator", "--metrics-port", port)
    nats_server.kill()
    eventually(lambda: probe(port, "readyz") == (503, "not connected to NATS"))
    assert probe(port, "healthz") == (200, "ok")
    nats_server.start()
    eventually(lambda: probe(port, "readyz") == (200, "ok"))


@pytest.mark.parametrize("sink", ["closed", "full"])
def test_a_log_sink_that_fails_costs_no_task(fleet, sink):
    reading, writing = os.pipe()
    if sink == "closed":
        os.close(reading)
    else:
        os.set_blocking(writing, False)
        with pytest.raises(BlockingIOError):
            while True:
                os.write(writing, b"x")
        os.set_blocking(writing, True)
    commands = (["coordinator"], ["worker", "--role", "all"])
    processes = [
        subprocess.Popen([*SWARM, *words, "--set", "logging.level=debug"], stderr=writing) for words in commands
    ]
    try:
        Path("a.md").write_text(passages(3))
        assert swarm_json("submit", "a.md", "--wait")[0]["stop"] == "goal_met"
    finally:
        for process in processes:
            process.terminate()
    assert [process.wait(PATIENCE) for process in processes] == [0, 0]


@pytest.mark.anyio
async def test_a_job_that_kills_each_worker_that_takes_it_becomes_a_gap(fleet):
    await anyio.Path("config.yaml").write_text(
        "roles: {fatal: {entry: 'tests.faulty_roles:kill_the_worker'}}\nsteps: [{role: fatal}]\ndispatch: {retries: 0}"
    )
    await anyio.Path("a.md").write_text(passages(1))
    options, deaths = ("--config", "config.yaml"), 0
    fleet.ready("coordinator", *options, constants=SOON_REDELIVERED)
    fleet.start("worker", "--role", "reader,extractor,verifier,aligner,summarizer")
    async with Client() as client:
        task_id, worker = await client.submit("a.md"), None
        while (await client.status(task_id)).state != "finished":
            if worker is None or worker.poll() is not None:
                deaths += worker is not None
                worker = fleet.start("worker", "--role", "fatal", *options, within=["env", f"PYTHONPATH={ROOT}"])
            await anyio.sleep(0.1)
        result = await client.wait(task_id)
    assert (deaths, len(result.facts)) == (3, 1)
    assert "none finished it" in result.gaps[0].message
