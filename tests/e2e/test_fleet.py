"""Separate processes on a real nats-server."""

import json
import os
import signal
import socket
from pathlib import Path

import nats
import pytest

from swarm import Client, SwarmError
from swarm.roles import ROLES
from tests.processes import (
    EXAMPLE,
    PATIENCE,
    SOON_REDELIVERED,
    NatsServer,
    children_of,
    essence,
    free_port,
    is_alive,
    is_listening,
    long_report,
    scrape,
    swarm,
    swarm_json,
)

pytestmark = pytest.mark.anyio
GOOD = {"sources": [{"name": "q3.md", "text": "Revenue was $4.2 million in 2023."}]}


@pytest.fixture
async def plain(nats_server):
    """A NATS client that knows nothing but docs/protocol.md."""
    async with await nats.connect(nats_server.url) as connection:
        yield connection


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """The result of the long report on one machine."""
    folder = tmp_path_factory.mktemp("long")
    (folder / "long.md").write_text(long_report())
    done = swarm("run", "long.md", "--json", cwd=folder, env=os.environ | {"SWARM_HOME": str(folder / "home")})
    return essence(json.loads(done.stdout))


async def ask(plain, task_id, task):
    answers = await plain.subscribe(f"swarm.done.{task_id}")
    receipt = await plain.request(
        f"swarm.tasks.{task_id}", task if isinstance(task, bytes) else json.dumps(task).encode()
    )
    assert json.loads(receipt.data)["stream"] == "swarm_intake"
    return json.loads((await answers.next_msg(PATIENCE)).data)


async def whole(plain, done):
    store = await plain.jetstream().object_store("swarm_blobs")
    return json.loads((await store.get(f"{done['task_id']}/{done['blob']}")).data)


async def in_mid_task(plain, task_id):
    events = await plain.subscribe(f"swarm.events.{task_id}")
    await plain.request(
        f"swarm.tasks.{task_id}", json.dumps({"sources": [{"name": "long.md", "text": long_report()}]}).encode()
    )
    while (status := json.loads((await events.next_msg(PATIENCE)).data))["units_done"] == 0:
        pass
    assert status["units_done"] < status["units"]


async def test_a_process_per_role_gives_the_local_result_and_metrics_that_agree(fleet, plain):
    ports = free_port(), free_port()
    for role in ROLES:
        fleet.start("worker", "--role", role, *(["--metrics-port", ports[1]] if role == "reader" else []))
    fleet.ready("coordinator", "--metrics-port", ports[0])
    assert scrape(ports[0])["swarm_tasks_total", "stalled"] == 0

    [pdf] = swarm_json("submit", EXAMPLE, "--wait", "--out", "out")
    assert essence(pdf) == essence(swarm_json("run", EXAMPLE, "--out", "local")[0])
    assert Path("out/sources/S1.txt").read_bytes() == Path("local/sources/S1.txt").read_bytes()  # noqa: ASYNC240

    text = (EXAMPLE.parent / "annual-report-zh.md").read_text(encoding="utf-8")
    done = await ask(
        plain, "t1", {"sources": [{"name": "annual-report-zh.md", "text": text}], "budget": {"max_tokens": 9}}
    )
    chinese = await whole(plain, done)
    assert essence(chinese) == essence(swarm_json("run", EXAMPLE.parent / "annual-report-zh.md")[0])
    assert ("facts" in done, done["counts"]["facts"]) == (done["whole"], len(chinese["facts"]))
    assert done["findings"] == chinese["findings"]
    late = await plain.jetstream().get_last_msg("swarm_done", "swarm.done.t1", direct=True)
    assert json.loads(late.data) == done

    metrics, facts = scrape(ports[0]), pdf["facts"] + chinese["facts"]
    assert metrics["swarm_tasks_total", "goal_met"] == 2
    assert metrics["swarm_facts_accepted_total",] == len(facts)
    assert metrics["swarm_facts_repeated_total",] == sum(len(fact["evidence"]) - 1 for fact in facts)
    assert metrics["swarm_facts_rejected_total", "value"] == 0
    assert metrics["swarm_findings_total", "error"] == len(pdf["findings"] + chinese["findings"])
    assert metrics["swarm_jobs_total", "reader", "done"] == metrics["swarm_job_queue_wait_seconds_count", "reader"] == 2
    assert metrics["swarm_job_run_seconds_sum", "reader"] > 0
    assert scrape(ports[1])["swarm_worker_jobs_total", "reader", "done"] == 2


async def test_bad_tasks_get_their_error_and_bad_messages_stop_no_process(fleet, plain):
    processes = [fleet.ready("coordinator"), fleet.ready("worker", "--role", "all")]
    for subject in ("jobs.reader", "jobs.aligner", "results.3", "control.x", "control.a.b", "heartbeats.3"):
        for junk in (b"", b"\xff", b"[]", b'{"task": "../x"}', b'{"schema": 2}', b'{"a":' * 5000):
            await plain.publish(f"swarm.{subject}", junk)
    job = {"task": "x", "run": "r", "job": "j", "role": "reader", "attempt": 1, "timeout_seconds": 9, "sent_at": 0}
    job["reply"] = "swarm.results.0"
    for role in ROLES:
        await plain.publish(f"swarm.jobs.{role}", json.dumps(job | {"input": {"unit": 7}}).encode())
    for task_id, task, cause in [
        ("a", b"{", "truncated"),
        ("b", {"sources": []}, "sources"),
        ("c.d", GOOD, "an id has"),
    ]:
        done = await ask(plain, task_id, task)
        assert (done["stop"], done["error"]["code"], cause in done["error"]["message"]) == (
            "failed",
            "invalid_task",
            True,
        )
    done = await ask(plain, "e", {"sources": [*GOOD["sources"], {"name": "b.pdf", "blob": "0" * 64}]})
    assert (done["counts"]["facts"], "missing" in done["sources"][1]["error"]) == (1, True)
    assert [process.poll() for process in processes] == [None, None]
    assert "schema 2" in fleet.log(processes[1])


async def test_the_same_id_twice_is_one_task_until_it_is_removed(fleet, plain):
    fleet.ready("coordinator")
    fleet.start("worker", "--role", "all")
    other = {"sources": [{"name": "q3.md", "text": "Revenue was $9 million in 2023."}]}
    heard = await plain.subscribe("swarm.done.t")
    first = await ask(plain, "t", GOOD)
    await plain.request("swarm.tasks.t", json.dumps(other).encode())
    await ask(plain, "later", GOOD)
    assert (heard.pending_msgs, swarm_json("resume", "t")) == (1, [await whole(plain, first)])
    assert swarm("rm", "t").returncode == 0
    assert (await whole(plain, await ask(plain, "t", other)))["facts"][0]["value"] == "9000000"


def test_sources_and_results_larger_than_a_message_go_through_the_object_store(fleet):
    rows = "".join(f"Site {'x' * 150} {n:05}a,{n + 7}\n" for n in range(7000))
    Path("big.csv").write_text(f"Site,2023\n{rows}")
    assert Path("big.csv").stat().st_size > 2**20
    fleet.start("coordinator")
    fleet.start("worker", "--role", "all")
    [result] = swarm_json("submit", "big.csv", "--wait")
    assert (result["stop"], len(result["facts"])) == ("goal_met", 7000)


async def test_kill_9_of_a_worker_changes_nothing(fleet, plain, long):
    fleet.ready("coordinator", constants=SOON_REDELIVERED)
    worker = fleet.ready("worker", "--role", "all")
    await in_mid_task(plain, "t")
    orphans = children_of(worker.pid)
    worker.kill()
    assert swarm_json("status", "t")[0]["state"] == "running"
    fleet.start("worker", "--role", "all")
    assert essence(swarm_json("resume", "t")[0]) == long
    assert orphans
    assert not any(map(is_alive, orphans))


async def test_kill_9_of_the_coordinator_changes_nothing(fleet, plain, long):
    coordinator = fleet.ready("coordinator")
    fleet.start("worker", "--role", "all")
    heard = await plain.subscribe("swarm.done.t")
    await in_mid_task(plain, "t")
    coordinator.kill()
    assert swarm_json("status", "t")[0]["state"] != "finished"
    assert swarm_json("facts", "--task", "t")
    fleet.start("coordinator")
    assert essence(swarm_json("resume", "t")[0]) == long
    await ask(plain, "later", GOOD)
    assert heard.pending_msgs == 1


async def test_kill_9_of_the_server_changes_nothing(fleet, nats_server, plain, long):
    processes = [fleet.ready("coordinator", constants=SOON_REDELIVERED), fleet.ready("worker", "--role", "all")]
    await in_mid_task(plain, "t")
    nats_server.kill()
    nats_server.start()
    assert essence(swarm_json("resume", "t")[0]) == long
    assert [process.poll() for process in processes] == [None, None]


def test_two_workers_share_the_work_and_a_coordinator_that_stops_hands_its_shards_over(fleet, long):
    Path("long.md").write_text(long_report())
    ports = [free_port(), free_port()]
    first = fleet.ready("coordinator")
    fleet.wait_for(fleet.ready("coordinator"), "Holding 8 of 16 shards")
    for port in ports:
        fleet.ready("worker", "--role", "all", "--metrics-port", port)
    first.terminate()
    assert first.wait(PATIENCE) == 0
    assert essence(swarm_json("submit", "long.md", "--wait")[0]) == long
    assert all(scrape(port)["swarm_worker_jobs_total", "extractor", "done"] > 0 for port in ports)


def test_a_task_waits_for_a_coordinator_and_can_be_cancelled_without_workers(fleet):
    task_id = swarm("submit", EXAMPLE).stdout.strip()
    assert [(task["task_id"], task["state"]) for task in swarm_json("ls")] == [(task_id, "queued")]
    fleet.ready("coordinator")
    assert "cancelled" in swarm("cancel", task_id).stdout
    timed_out = swarm("submit", EXAMPLE, "--wait", "--set", "budget.max_seconds=0.3")
    assert (timed_out.returncode, "budget_exhausted" in timed_out.stdout) == (3, True)
    assert len(swarm_json("ls", "--review")) == 2


async def test_a_role_can_be_served_by_any_client_and_its_lies_are_held_as_pending(fleet, plain):
    fleet.ready("coordinator")
    fleet.start("worker", "--role", "reader,verifier,aligner,summarizer")
    jobs = await plain.jetstream().pull_subscribe("swarm.jobs.extractor", "jobs_extractor", stream="swarm_jobs")
    await plain.request("swarm.tasks.t", json.dumps(GOOD).encode())
    [message] = await jobs.fetch(timeout=PATIENCE)
    job = json.loads(message.data)
    text = job["input"]["unit"]["text"]
    start = text.index("$4.2 million")
    claim = {"value": "4200000000", "step": "100000", "unit": "USD", "subject": "Revenue"}
    candidate = {"claim": claim, "span": [start, start + 12], "text": "$4.2 million", "quote": [0, len(text)]}
    reply = {key: job[key] for key in ("task", "run", "job", "role", "attempt")}
    await plain.request(job["reply"], json.dumps(reply | {"output": {"candidates": [candidate]}}).encode())
    await message.ack()
    async with Client() as client:
        assert (await client.wait("t")).facts == ()
        assert [item.pending.reason for item in await client.facts("revenue", pending=True)] == ["value"]
    assert "The source reads 4200000" in swarm("facts", "--pending").stdout


def test_up_refuses_a_port_that_is_in_use(fleet):
    assert "in use" in swarm("up").stderr


def test_up_starts_a_whole_fleet_and_stops_it_cleanly(fleet, monkeypatch):
    port = free_port()
    monkeypatch.setenv("NATS_URL", f"nats://127.0.0.1:{port}")
    up = fleet.start("up")
    try:
        fleet.wait_for(up, "The swarm is up")
        Path("a.md").write_text(GOOD["sources"][0]["text"])
        assert swarm_json("submit", "a.md", "--wait")[0]["stop"] == "goal_met"
        members = children_of(up.pid)
        everyone = members + [child for member in members for child in children_of(member)]
    finally:
        up.terminate()
        up.wait(PATIENCE)
    assert (up.returncode, len(members)) == (0, 4 + len(ROLES))  # With the two shells that watch it.
    assert not any(map(is_alive, everyone))
    assert not is_listening(port)
    assert "Traceback" not in fleet.log(up)


@pytest.mark.parametrize(("options", "cause"), [(["-n", "x"], "JetStream off"), (["--auth", "other"], "credentials")])
async def test_a_server_that_cannot_be_used_is_named_with_the_cause(nats_program, options, cause):
    server = NatsServer(nats_program, None, *options)
    server.start()
    try:
        with pytest.raises(SwarmError, match=cause):
            async with Client(server.url):
                pass
    finally:
        server.kill()


async def test_a_port_that_accepts_and_says_nothing_is_no_server():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SwarmError, match="No NATS server"):
        async with Client(f"nats://127.0.0.1:{silent.getsockname()[1]}"):
            pass


def test_a_frozen_child_process_is_replaced(fleet):
    fleet.ready("coordinator")
    quick = {"swarm.worker.pulse:PING_SECONDS": 0.4}
    worker = fleet.ready("worker", "--role", "all", "--set", "worker.processes=1", constants=quick)
    for name, text in (("a.md", "Sales were $5 million."), ("b.md", "Sales were $6 million.")):
        Path(name).write_text(text)
        assert swarm_json("submit", name, "--wait")[0]["stop"] == "goal_met"
        [child] = children_of(worker.pid)
        os.kill(child, signal.SIGSTOP if name == "a.md" else 0)
    assert "was frozen" in fleet.log(worker)
