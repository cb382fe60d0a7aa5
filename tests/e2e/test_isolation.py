"""Under default settings, no task, client or user gets what is another's."""

import json
import os
import re
from pathlib import Path

import anyio
import nats
import pytest

from swarm import Client, UsageError
from swarm.cli.handlers.up import is_listening
from tests.processes import PATIENCE, children_of, eventually, free_port, is_alive, passages, swarm, swarm_json
from tests.stored import unpacked
from tests.web_server import serve


def stored_under(*folders):
    return b"".join(unpacked(path) for folder in folders for path in folder.rglob("*") if path.is_file())


async def race(task_id):
    """How many facts each of two clients got, or None if it was refused."""
    got = {}

    async def submit(units):
        await anyio.Path(f"{units}.md").write_text(passages(units))
        async with Client() as client:
            try:
                got[units] = len((await client.wait(await client.submit(f"{units}.md", task_id=task_id))).facts)
            except UsageError as error:
                assert "exists with other sources" in str(error)
                got[units] = None

    async with anyio.create_task_group() as tasks:
        for units in (1, 2):
            tasks.start_soon(submit, units)
    return got


@pytest.mark.anyio
async def test_of_two_tasks_under_one_id_on_one_machine_one_is_refused():
    assert await race("t") in ({1: 1, 2: None}, {1: None, 2: 2})


@pytest.mark.anyio
async def test_a_fleet_refuses_the_second_task_under_an_id_and_tells_a_bare_client(fleet, nats_server):
    fleet.start("worker", "--role", "all")
    fleet.ready("coordinator")
    for number in range(10):
        assert await race(f"t{number}") in ({1: 1, 2: None}, {1: None, 2: 2})
    async with await nats.connect(nats_server.url) as plain:
        events = await plain.subscribe("swarm.events.t0")
        await plain.request("swarm.tasks.t0", json.dumps({"sources": [{"name": "a", "text": "5 kg"}]}).encode())
        while not (event := json.loads((await events.next_msg(PATIENCE)).data))["conflict"]:
            pass
        done = json.loads((await plain.jetstream().get_last_msg("swarm_done", "swarm.done.t0")).data)
    assert event["conflict"] != event["digest"] == done["digest"]
    assert (done["whole"], len(done["facts"])) == (True, done["counts"]["facts"])


def test_a_fleet_keeps_no_secret_of_a_url_and_its_rm_leaves_a_local_namesake(fleet, nats_server, own_home):
    fleet.ready("worker", "--role", "all", "--set", "urls.allow_hosts=[127.0.0.1]")
    fleet.ready("coordinator", "--set", "urls.enabled=true")
    with serve() as site:
        url = f"{site.url.replace('//', '//ann:hunter2@')}/?signature=hunter3"
        [local] = swarm_json("run", url, "--id", "a")
        [remote] = swarm_json("submit", url, "--id", "a", "--wait")
    assert (len(local["facts"]), len(remote["facts"])) == (1, 1)
    assert [path for path, _ in site.requests] == ["/?signature=hunter3"] * 2
    assert not re.search(b"hunter[23]", stored_under(nats_server.store, own_home))
    assert swarm("rm", "a", "--fleet").returncode == 0
    assert [path.name for path in (own_home / "out").iterdir()] == ["a"]
    assert json.loads((own_home / "out/a/result.json").read_text()) == local


def test_what_is_stored_in_an_open_folder_is_private(own_home):
    own_home.mkdir()
    own_home.chmod(0o755)
    Path("a.md").write_text(passages(1))
    swarm("run", "a.md", umask=0o022)
    modes = {path.name: path.stat().st_mode & 0o077 for path in own_home.iterdir() if path.name != ".reserve"}
    assert modes.keys() >= {"swarm.db", "out"}
    assert set(modes.values()) == {0}


def test_up_lets_in_only_its_login_and_leaves_nothing_behind_when_it_is_killed(fleet, monkeypatch):
    monkeypatch.setenv("NATS_URL", f"nats://127.0.0.1:{(port := free_port())}")
    up = fleet.start("up")
    fleet.wait_for(up, "Other clients use")
    url = re.search(r"nats://swarm:\S+", fleet.log(up))[0]
    stranger = os.environ | {"SWARM_HOME": "other"}
    assert swarm("ls").returncode == swarm("ls", env=stranger | {"NATS_URL": url}).returncode == 0
    assert "refused the credentials" in swarm("ls", env=stranger).stderr
    members = children_of(up.pid)
    up.kill()
    eventually(lambda: not any(map(is_alive, members)))
    assert not is_listening(port)
