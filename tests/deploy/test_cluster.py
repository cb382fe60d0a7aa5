"""Three servers on the shipped config, with TLS, of which one dies in the middle of a task."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.deploy.shipped import certify, is_old, placed
from tests.processes import PATIENCE, eventually, free_port, passages, swarm
from tests.roles.models.personas import quiet

UNITS = 60


def test_a_task_outlives_the_server_that_leads_its_log(
    nats_program, serve, processes, become, serving, tmp_path, monkeypatch
):
    if is_old(nats_program):
        pytest.skip("A cluster needs NATS 2.10 or later.")
    config = placed("cluster.conf", tmp_path, certify(tmp_path / "tls"))
    ports = {name: (free_port(), free_port()) for name in "abc"}
    routes = f"[{', '.join(f'nats://localhost:{route}' for route, _ in ports.values())}]"
    servers = {
        name: serve(
            config, "--cluster", f"nats://127.0.0.1:{route}", "-m", str(monitor), NATS_NAME=name, NATS_ROUTES=routes
        )
        for name, (route, monitor) in ports.items()
    }
    monkeypatch.setenv("NATS_URL", ",".join(f"tls://localhost:{server.port}" for server in servers.values()))
    monkeypatch.setenv("NATS_CA", "tls/ca.crt")

    def report(name, path):
        with suppress(OSError), urlopen(f"http://127.0.0.1:{ports[name][1]}/{path}") as reply:
            return json.load(reply)

    eventually(lambda: all((report(name, "jsz") or {}).get("meta_cluster", {}).get("leader") for name in servers))
    is_dead = threading.Event()
    provider = serving(lambda call: (call.ordinal < UNITS // 2 or is_dead.wait(PATIENCE)) and quiet(call))
    become("coordinator")
    only_labels = ("--model", "openai:mock", "--set", "steps=[{role: extractor}]")
    daemons = [processes.ready("coordinator", *only_labels)]
    become("worker")
    daemons += [processes.ready("worker", "--role", "all")]
    become("client")
    Path("a.md").write_text(passages(UNITS))
    client = processes.start("submit", "a.md", "--wait", "--out", "out")
    eventually(lambda: len(provider.calls) > UNITS // 2)

    accounts = report("a", "jsz?accounts=true&streams=true")["account_details"]
    streams = {stream["name"]: stream["cluster"] for account in accounts for stream in account.get("stream_detail", ())}
    servers[streams["swarm_log"]["leader"]].kill()
    is_dead.set()
    assert client.wait(PATIENCE) == 0, processes.log(client)
    result = json.loads(Path("out/result.json").read_text())
    assert (result["stop"], len(result["facts"]), result["gaps"]) == ("goal_met", UNITS, [])
    assert provider.billed <= sum(result["usage"][f"{kind}_tokens"] for kind in ("input", "output", "unconfirmed"))
    assert [process.poll() for process in daemons] == [None, None]


def test_a_cluster_of_2_9_is_refused(nats_program, serve, monkeypatch):
    if not is_old(nats_program):
        pytest.skip("This needs NATS 2.9.")
    route = f"nats://127.0.0.1:{free_port()}"
    Path("old.conf").write_text("server_name: a\njetstream {store_dir: $NATS_STORE}\n")
    server = serve("old.conf", "--cluster_name", "c", "--cluster", route, "--routes", route)
    monkeypatch.setenv("NATS_URL", server.url)
    for done in map(swarm, ("coordinator", "doctor")):
        assert (done.returncode, "2.9 cluster" in done.stdout + done.stderr) == (4, True)
