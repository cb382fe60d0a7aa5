"""Servers that hang, die or are left behind, and writes that meet them."""

import os
import signal
import subprocess
import sys

import anyio
import pytest

from swarm.roles.tools import server
from tests.processes import ROOT, eventually, is_alive
from tests.roles.tools.bench import Bench, HttpServer, arrived, until

pytestmark = pytest.mark.anyio
WORKER = """
import anyio, pathlib
from tests.roles.tools.bench import Bench

async def main():
    async with anyio.create_task_group() as tasks:
        bench = Bench(pathlib.Path("tools").absolute(), tasks)
        bench.file(tools=None, permission="read", timeout_seconds=600)
        print(await bench.text("pid"), await bench.text("spawn"), flush=True)
        await bench.call("freeze")

anyio.run(main)
"""


@pytest.mark.parametrize(
    ("tool", "code", "retry"), [("hang", "timeout", True), ("write_and_hang", "unknown_outcome", False)]
)
async def test_a_call_with_no_answer_ends_and_is_sent_once(bench, remote, tool, code, retry):
    bench.file(url=remote.url, timeout_seconds=0.5)
    failure = await bench.failure(tool, approved="write")
    await until(lambda: arrived(remote.log))
    assert (failure.code, failure.retry, arrived(remote.log)) == (code, retry, [tool])


async def test_a_write_is_not_sent_again_even_if_its_server_asks(bench, remote):
    bench.file(url=remote.url, tools=None)
    failure = await bench.failure("ask_again", approved="write")
    assert (failure.code, failure.retry, arrived(remote.log)) == ("unknown_outcome", False, ["ask_again"])
    bench.file(url=remote.url, tools=None, permission="read")
    assert await bench.text("ask_again") == "Done."


async def test_a_server_that_dies_in_a_call_is_started_again(bench):
    log = bench.file(tools={"die": "read", "spawn": "read", "write_and_die": "write"})
    child = int(await bench.text("spawn"))
    read, write = await bench.failure("die"), await bench.failure("write_and_die", approved="write")
    assert [(read.code, read.retry), (write.code, write.retry)] == [("server_failed", True), ("unknown_outcome", False)]
    assert ("Giving up" in read.message, arrived(log)) == (True, ["spawn", "die", "write_and_die"])
    await until(lambda: not is_alive(child))


async def test_a_server_that_died_while_idle_costs_a_write_nothing(bench):
    log = bench.file()
    os.kill(pid := int(await bench.text("pid")), signal.SIGKILL)
    await until(lambda: not is_alive(pid))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(bench.call, "revenue")
        assert await bench.text("write_note", {"text": "Noted."}, approved="write") == "Noted."
    assert sorted(arrived(log)) == ["pid", "revenue", "write_note"]


async def test_a_frozen_server_is_replaced(bench, monkeypatch):
    log = bench.file(timeout_seconds=600)
    frozen = int(await bench.text("pid"))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(bench.call, "freeze")
        await until(lambda: "freeze" in arrived(log))
        tasks.cancel_scope.cancel()
    monkeypatch.setattr(server, "IDLE_ANSWER_SECONDS", 0.1)
    assert int(await bench.text("pid", fresh=True)) != frozen
    await until(lambda: not is_alive(frozen))


async def test_a_server_that_never_speaks_is_given_up(bench, monkeypatch):
    monkeypatch.setattr(server, "READY_SECONDS", 0.2)
    bench.file(command="sh", args=["-c", "cat >/dev/null"])
    failure = await bench.failure("erase", approved="privileged")
    assert (failure.code, failure.retry, "was not ready" in failure.message) == ("server_down", True, True)


@pytest.mark.parametrize("env", [{}, {"LEGACY": "1"}], ids=["stateless", "sessions"])
async def test_a_remote_server_is_used_again_when_it_is_back(bench, tmp_path, env):
    own, note = HttpServer(tmp_path / "calls", **env), {"text": "Noted."}
    bench.file(url=own.url)
    with own:
        lost = await bench.failure("write_and_die", approved="write")
    unsent = await bench.failure("write_note", note, approved="write")
    assert [(lost.code, lost.retry), (unsent.code, unsent.retry)] == [("unknown_outcome", False), ("server_down", True)]
    with own:
        assert await bench.text("write_note", note, approved="write") == "Noted."
    assert arrived(own.log) == ["write_and_die", "write_note"]


async def test_a_server_ends_when_its_file_changes_or_its_worker_stops(tmp_path):
    async with anyio.create_task_group() as tasks:
        bench = Bench(tmp_path / "tools", tasks)
        bench.file()
        first = int(await bench.text("pid"))
        bench.file(tools=None, permission="read")
        second, child = int(await bench.text("pid")), int(await bench.text("spawn"))
        await until(lambda: not is_alive(first))
        assert (is_alive(second), is_alive(child)) == (True, True)
        tasks.cancel_scope.cancel()
    assert not is_alive(second)
    await until(lambda: not is_alive(child))


def test_a_killed_worker_leaves_no_server_behind(tmp_path):
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, "-c", WORKER], stdout=subprocess.PIPE, env=env) as worker:
        try:
            pids = [*map(int, worker.stdout.readline().split())]
            eventually(lambda: "freeze" in arrived(tmp_path / "tools" / "test.calls"))
            assert [*map(is_alive, pids)] == [True, True]
        finally:
            worker.kill()
    eventually(lambda: not any(map(is_alive, pids)))
