"""A fleet works on the shipped NATS config, and that config holds each user to its part."""

import json
import os
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from unittest.mock import patch

import anyio
import nats
import pytest

from swarm.bus.ports import Denied
from swarm.config.loader import Config
from swarm.runtime.backend import open_bus
from tests.deploy.shipped import DEPLOY, PASSWORDS, is_old, run
from tests.docs.pages import blocks
from tests.processes import EXAMPLE, swarm, swarm_json, texts_in
from tests.roles.models.personas import writing
from tests.stored import unpacked

PULL = "$JS.API.CONSUMER.MSG.NEXT.swarm_jobs.jobs_reader"
GUARDED = ["swarm.log.t", "swarm.replies.k", "$KV.swarm_leases.held.s", "$KV.swarm_guarded.fleet.paused"]
COORDINATORS = [
    *("swarm.jobs.reader", "swarm.calls.extractor", "swarm.control.t", "swarm.done.t", *GUARDED),
    *("$KV.swarm_keys.status.t", "$KV.swarm_members.coordinator.c"),
    *("$JS.API.STREAM.PURGE.OBJ_swarm_blobs", "$JS.API.STREAM.DELETE.swarm_jobs", "$JS.API.STREAM.CREATE.mine"),
    *("$JS.API.CONSUMER.CREATE.swarm_jobs", "$JS.API.DIRECT.GET.OBJ_swarm_blobs"),
]
FORBIDDEN = {
    "client": [*COORDINATORS, PULL, "swarm.results.0", "$KV.swarm_starts.t.k", "$KV.swarm_keys.parsed.k"],
    "worker": [*COORDINATORS, "swarm.tasks.t"],
}


def test_a_client_gets_its_result_and_no_password_shows(shipped_server, processes, become, serving):
    provider = serving(writing)
    become("coordinator")
    daemons = [processes.ready("coordinator", "--config", DEPLOY / "config.yaml", "--model", "openai:mock")]
    shown = [swarm("config").stdout]
    become("worker")
    daemons += [processes.ready("worker", "--role", "all", "--set", "logging.level=debug")]

    become("client")
    [result] = swarm_json("submit", EXAMPLE, "--wait", "--id", "t", "--out", "out")
    assert (result["stop"], len(result["findings"])) == ("goal_met", 3)
    assert result["usage"]["calls"] == len(provider.calls) > 0
    page = Path("out/report.html").read_text()
    assert (page.count('"image":'), '"times":{"reader":' in page) == (4, True)
    assert swarm_json("resume", "t") == [result]
    assert swarm_json("status", "t") == swarm_json("ls") != []
    assert [member["kind"] for member in swarm_json("workers")] == ["coordinator", "worker"]
    assert swarm_json("status")[0]["roles"]["reader"]["workers"] == 1
    assert len(swarm_json("facts", "--limit", 3)) == 3
    example = next(block.text for block in blocks("docs/protocol.md") if block.language == "python")
    login = f"{shipped_server.url!r}, user='client', password={PASSWORDS['client']!r}"
    assert run(sys.executable, "-c", example.replace('"nats://127.0.0.1:4222"', login)) == "goal_met 4200000\n"
    for refused in (swarm("pause"), swarm("rm", "t")):
        assert (refused.returncode, "NATS_USER=coordinator and NATS_LOG_USER=log" in refused.stderr) == (4, True)

    shown += [refused.stderr, *map(processes.log, daemons), *texts_in("out")]
    stored = [unpacked(path) for path in Path().glob("store-*/**/*.blk")]
    assert stored
    assert not [data for data in (*map(str.encode, shown), *stored) if b"p@ss" in data]
    assert not [log for log in map(processes.log, daemons) if "violation" in log]
    become("coordinator")
    assert (swarm("rm", *(task["task_id"] for task in swarm_json("ls"))).returncode, swarm_json("ls")) == (0, [])


def test_a_worker_that_starts_first_says_what_is_missing(shipped_server, become):
    become("worker")
    done = swarm("worker", "--role", "reader")
    *_, last = map(json.loads, done.stderr.splitlines())
    assert (done.returncode, "Start a coordinator" in last["message"]) == (4, True)


@pytest.mark.parametrize(("first_has_it", "words"), [(True, "NATS_LOG_USER"), (False, "begun without")])
def test_coordinators_must_agree_on_where_the_logs_are(shipped_server, processes, become, first_has_it, words):
    become("coordinator")
    whole, lacking = dict(os.environ), {k: v for k, v in os.environ.items() if not k.startswith("NATS_LOG_")}
    first, second = (whole, lacking) if first_has_it else (lacking, whole)
    with patch.dict(os.environ, first, clear=True):
        processes.ready("coordinator")
    for _ in range(2):  # A refusal leaves nothing behind that would let the next try through.
        done = swarm("coordinator", env=second)
        assert (done.returncode, words in done.stderr) == (4, True), done.stderr


@asynccontextmanager
async def connected(server, user, errors=None):
    async def note(error):
        errors.append(str(error))

    async with await nats.connect(server.url, user=user, password=PASSWORDS[user], error_cb=note) as connection:
        yield connection


async def contents(server):
    """How many messages each stream holds and has held, and its consumers."""
    found = {}
    for user in ("coordinator", "log"):
        async with connected(server, user) as connection:
            for info in await connection.jetstream().streams_info():
                found[info.config.name] = info.state.messages, info.state.last_seq, info.state.consumer_count
    return found


async def prepared(become):
    become("coordinator")
    async with open_bus(Config().settings, "coordinator") as bus:
        await bus.queues.publish("jobs.reader", b"{}")
        await bus.blobs.put("t", b"{}")


@pytest.mark.anyio
@pytest.mark.parametrize("user", FORBIDDEN)
async def test_a_user_cannot_write_beyond_its_part_directly_or_by_a_reply(shipped_server, become, user):
    await prepared(become)
    before, errors = await contents(shipped_server), []
    read = "$JS.API.STREAM.MSG.GET.swarm_jobs", b'{"seq": 1}'
    async with connected(shipped_server, user, errors) as connection:
        for subject in FORBIDDEN[user]:
            await connection.publish(subject, b"", connection.new_inbox())
            await connection.publish(*read, subject)
        assert "message" in json.loads((await connection.request(*read, 30)).data)
        assert len(errors) == len(FORBIDDEN[user])
        assert all("permissions violation" in error for error in errors)
        for subject in ("$O.swarm_blobs.M.x", *["$KV.swarm_keys.parsed.k"] * (user == "worker")):
            with pytest.raises(nats.js.errors.APIError, match="rollup"):
                await connection.jetstream().publish(subject, headers={"Nats-Rollup": "all"})
        for stream in ("swarm_log", "swarm_replies"):
            with pytest.raises(nats.js.errors.NotFoundError):
                await connection.jetstream().stream_info(stream)
    assert await contents(shipped_server) == before


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("user", "party", "subject", "needed"),
    [
        ("client", "client", "control.t", "coordinator"),
        ("client", "worker", "results.0", "worker"),
        ("worker", "client", "tasks.t", "client"),
    ],
)
async def test_a_refusal_names_the_login_that_is_needed(shipped_server, become, user, party, subject, needed):
    await prepared(become)
    become(user)
    async with open_bus(Config().settings, party) as bus:
        bus.queues._server.js._timeout = 2  # A refused request only times out.
        with pytest.raises(Denied, match=f"{subject}.* NATS_USER={needed}"):
            await bus.queues.publish(subject, b"{}")
    become(needed)
    async with open_bus(Config().settings, party) as bus:
        await bus.queues.publish(subject, b"{}")


@pytest.mark.anyio
async def test_a_worker_cannot_have_a_job_delivered_into_another_stream(shipped_server, become):
    await prepared(become)
    before = await contents(shipped_server)
    async with connected(shipped_server, "worker") as connection:
        for subject in ("swarm.calls.extractor", "swarm.done.t", *GUARDED):
            await connection.publish(PULL, b"1", subject)
        inbox = await connection.subscribe(connection.new_inbox())
        await connection.publish(PULL, b"1", inbox.subject)
        assert (await inbox.next_msg(30)).subject == "swarm.jobs.reader"
    assert await contents(shipped_server) == before


@pytest.mark.anyio
async def test_within_one_account_a_reply_does_write(shipped_server, become):
    """So the tests above would notice."""
    await prepared(become)
    async with connected(shipped_server, "coordinator") as connection:
        await connection.publish("$JS.API.STREAM.MSG.GET.swarm_jobs", b'{"seq": 1}', "swarm.calls.extractor")
        await connection.jetstream().get_msg("swarm_jobs", 1)
    assert (await contents(shipped_server))["swarm_calls"][0] == 1


@pytest.mark.anyio
@pytest.mark.parametrize("is_new_form", [False, True])
async def test_a_worker_can_acknowledge_under_either_form_of_the_subject(
    nats_program, serve, become, monkeypatch, is_new_form
):
    if is_new_form and is_old(nats_program):
        pytest.skip("NATS 2.9 has only the old form.")
    shutil.copy(DEPLOY / "nats/accounts.conf", ".")
    flags = "feature_flags {js_ack_fc_v2: true}" * is_new_form
    await anyio.Path("nats.conf").write_text(f"jetstream {{store_dir: $NATS_STORE}}\n{flags}\ninclude accounts.conf\n")
    monkeypatch.setenv("NATS_URL", (server := serve("nats.conf")).url)
    await prepared(become)
    async with connected(server, "worker") as worker:
        inbox = await worker.subscribe(worker.new_inbox())
        await worker.publish(PULL, b"1", inbox.subject)
        job = await inbox.next_msg(10)
        await worker.request(job.reply, b"+ACK", 5)
    assert (job.reply.split(".")[2] != "swarm_jobs") == is_new_form
