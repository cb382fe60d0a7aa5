"""A store that fills up, or comes back empty."""

import os
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.processes import PATIENCE, SWARM, Fleet, NatsServer, eventually, passages, swarm, swarm_json


@pytest.fixture
def fleet_on(nats_program, tmp_path, monkeypatch):
    with ExitStack() as stack:

        def start(config):
            Path("nats.conf").write_text(f"jetstream {{store_dir: store, max_file_store: 60MB}}\n{config}")
            (server := NatsServer(nats_program, None, "-c", "nats.conf")).start()
            stack.callback(server.kill)
            monkeypatch.setenv("NATS_URL", server.url)
            return Fleet(tmp_path, stack)

        yield start


def test_near_its_limit_a_fleet_refuses_tasks_until_some_are_removed(fleet_on):
    fleet = fleet_on("")
    fleet.ready("coordinator", "--set", "nats.max_bytes=40000000")
    fleet.ready("worker", "--role", "all")
    names = []
    while len(names) < 12:
        Path("a.pdf").write_bytes(os.urandom(7_000_000))
        if "nearly full" in (done := swarm("submit", "a.pdf", "--wait", "--id", f"t{len(names)}")).stderr:
            break
        names.append(f"t{len(names)}")
    assert (done.returncode, 0 < len(names) < 4) == (4, True)
    assert "of 40 MB" in swarm("status").stdout
    assert swarm("rm", *names).returncode == 0
    eventually(lambda: swarm_json("status")[0]["storage"]["used"] < 4_000_000)
    Path("a.md").write_text(passages(2))
    assert len(swarm_json("submit", "a.md", "--wait")[0]["facts"]) == 2


def test_the_limit_of_the_server_is_found_without_a_setting(fleet_on):
    fleet_on("").ready("coordinator")
    assert swarm_json("status")[0]["storage"]["limit"] == pytest.approx(60 * 2**20, rel=0.05)


def test_a_queued_task_can_be_removed_while_no_coordinator_runs(fleet):
    Path("a.md").write_text(passages(2))
    assert [swarm(*words).returncode for words in (("submit", "a.md", "--id", "a"), ("rm", "a"))] == [0, 0]
    assert swarm_json("ls") == []


def test_an_account_that_needs_sizes_names_the_setting(fleet_on, monkeypatch):
    limits = "max_file: 50MB, max_bytes_required: true"
    fleet = fleet_on(f"accounts {{A {{jetstream {{{limits}}}, users: [{{user: a, password: b}}]}}}}")
    monkeypatch.setenv("NATS_USER", "a")
    monkeypatch.setenv("NATS_PASSWORD", "b")
    assert "nats.max_bytes" in swarm("coordinator").stderr
    fleet.ready("coordinator", "--set", "nats.max_bytes=40000000")


def test_a_fleet_goes_on_when_nats_comes_back_empty(fleet, nats_server):
    daemons = [fleet.ready("coordinator"), fleet.ready("worker", "--role", "all")]
    nats_server.kill()
    shutil.rmtree(nats_server.store)
    nats_server.start()
    fleet.wait_for(daemons[0], "lost the fleet's streams")
    Path("a.md").write_text(passages(2))
    assert len(swarm_json("submit", "a.md", "--wait")[0]["facts"]) == 2
    assert not [daemon for daemon in daemons if daemon.poll() is not None or "NATS_USER" in fleet.log(daemon)]


def test_on_a_full_disk_a_task_is_refused_and_rm_works(own_home):
    own_home.mkdir()
    Path("a.md").write_text(passages(50))
    command = shlex.join(SWARM)
    script = f"""
        mount -t tmpfs -o size=12m none "$SWARM_HOME" || exit 77
        {command} run a.md --id a >/dev/null
        cat /dev/zero > "$SWARM_HOME/filler"
        {command} run a.md --id b; echo "run $?"
        {command} rm a; echo "rm $?"
        {command} ls --json; echo "ls $?"
    """
    if not shutil.which("unshare"):
        pytest.skip("A disk of its own needs Linux.")
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True, timeout=PATIENCE)
    if done.returncode:
        pytest.skip("This system gives no process a mount of its own.")
    assert ("run 4" in done.stdout, done.stdout.endswith("rm 0\nls 0\n")) == (True, True), done.stderr
    assert "Make room" in done.stderr
