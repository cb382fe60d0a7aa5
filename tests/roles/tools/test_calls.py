"""Listing and calling the tools of a real server: what is allowed, what is checked, and what is cached."""

import re
import time

import anyio
import pytest

from swarm.roles.tools import cache, server
from swarm.state.tools import ToolOutput
from tests.roles.tools.bench import arrived, until

pytestmark = pytest.mark.anyio
HELLO = {"text": "Hello."}


@pytest.mark.parametrize("is_remote", [False, True])
async def test_a_server_is_listed_and_called(bench, remote, is_remote):
    bench.file(timeout_seconds=40, retries=1, **({"url": remote.url} if is_remote else {}))
    listed = await bench.box.list(None)
    tools = {tool.name: tool for tool in listed.tools}
    echo = tools["test__echo"]
    assert (listed.down, echo.input_schema["required"], echo.timeout_seconds, echo.retries) == ({}, ["text"], 40, 1)
    assert (tools["calculate"].permission, tools["test__erase"].permission) == ("read", "privileged")
    assert await bench.text("echo", {"text": "营收 412.5"}) == "营收 412.5"
    assert "| Pumps | 412.5 |" in await bench.text("revenue")


async def test_an_unclassified_tool_is_a_write_whatever_its_server_claims(bench, remote):
    bench.file(url=remote.url, tools=None)
    assert {tool.permission for tool in (await bench.box.list(("test",))).tools} == {"write"}
    assert ((await bench.failure("echo", HELLO)).code, arrived(remote.log)) == ("not_approved", [])
    assert await bench.text("echo", HELLO, approved="write") == "Hello."


async def test_a_privileged_tool_needs_its_own_level(bench, remote):
    bench.file(url=remote.url)
    assert ((await bench.failure("erase", approved="write")).code, arrived(remote.log)) == ("not_approved", [])
    assert await bench.text("erase", approved="privileged") == "Done."


async def test_only_allowed_tools_are_offered_or_called(bench, remote):
    bench.file(url=remote.url, tools=["echo", "ehco"])
    assert "has no tool ehco" in (await bench.box.list(("test",))).down["test"].message
    bench.file(url=remote.url, tools=["echo"])
    assert [tool.name for tool in (await bench.box.list(("test",))).tools] == ["test__echo"]
    for name in ("erase", "ehco", "other__echo"):
        assert (await bench.failure(name, approved="privileged")).code == "unknown_tool"
    assert arrived(remote.log) == []


async def test_a_name_that_providers_refuse_is_rewritten(bench, remote):
    bench.file(url=remote.url, tools={"dotted.name": "read"})
    [tool] = (await bench.box.list(("test",))).tools
    assert re.fullmatch(r"test__dotted_name_\w{8}", tool.name)
    assert (await bench.text(tool.name), arrived(remote.log)) == ("Done.", ["dotted.name"])
    assert len({server.full_name("a", name)[:64] for name in ("b.c", "b_c", "b" * 70, "b" * 71)}) == 4


async def test_servers_that_cannot_be_used_do_not_stop_the_others(bench, remote):
    bench.file(url=remote.url)
    bench.file("locked", url=remote.url.replace("/mcp", "/locked"))
    bench.file("empty", url=remote.url, tools=["ehco"])
    bench.file("typo", comand="x")
    bench.file("absent", command="no-such-program --fast")
    bench.file("misplaced", command="./server")
    bench.file("homeless", cwd="nowhere")
    bench.file("crash", command="python", args=["-c", "raise SystemExit('No licence.')"])
    words = {
        "locked": "HTTP 401",
        "empty": "has no tool ehco. It has: revenue",
        "typo": "Did you mean command?",
        "absent": "no-such-program is not on PATH; its arguments go under args",
        "misplaced": "Cannot run ./server",
        "homeless": "nowhere",
        "crash": "Its last output: No licence.",
        "unheard": "There is no file unheard.yaml",
        "web_search": "tools.searxng.base_url",
    }
    listed = await bench.box.list(("test", *words))
    assert {tool.server for tool in listed.tools} == {"test"}
    assert {name: down.message for name, down in listed.down.items() if words[name] not in down.message} == {}
    assert listed.down.keys() == words.keys()


async def test_built_in_tools_outlast_a_missing_folder(bench):
    bench.folder.rmdir()
    listed = await bench.box.list(None)
    assert (list(listed.down), [tool.name for tool in listed.tools]) == (["tools.folder"], ["fetch", "calculate"])


async def test_wrong_arguments_are_not_sent(bench, remote):
    bench.file(url=remote.url)
    failure = await bench.failure("write_note", {"text": 7}, approved="write")
    assert (failure.code, failure.retry, arrived(remote.log)) == ("bad_arguments", False, [])
    assert "text: 7 is not of type 'string'" in failure.message


async def test_a_result_is_checked_against_the_tools_schema(bench, remote):
    bench.file(url=remote.url, tools=None, permission="read")
    failure = await bench.failure("off_schema")
    assert (failure.code, "result: 'many' is not of type 'array'" in failure.message) == ("bad_result", True)


async def test_errors_come_back_as_data_and_are_not_cached(bench, remote):
    bench.file(url=remote.url, tools=None, permission="read")
    for _ in range(2):
        output, content = await bench.call("fail")
        assert (output.is_error, output.text.startswith("No luck"), content) == (True, True, b"")
    assert arrived(remote.log) == ["fail", "fail"]
    assert (await bench.call("refuse", {"code": -32602}))[0] == ToolOutput(text="Not today.", is_error=True)
    failure = await bench.failure("refuse", {"code": -32603})
    assert (failure.code, failure.retry, "Not today" in failure.message) == ("server_failed", True, True)


async def test_a_large_result_is_cut_at_the_cap(bench, remote):
    bench.file(url=remote.url, max_output_bytes=1000)
    output, content = await bench.call("echo", {"text": "Output was 1,234 tonnes.\n" * 80_000})
    assert (output.is_cut, content) == (True, b"Output was 1,234 tonnes.\n" * 39)


async def test_calls_at_once_are_limited(bench, remote):
    bench.file(url=remote.url, concurrency=2)
    seen = []

    async def overlap():
        seen.append(int(await bench.text("overlap", fresh=True)))

    async with anyio.create_task_group() as tasks:
        for _ in range(8):
            tasks.start_soon(overlap)
    assert (len(seen), max(seen) <= 2) == (8, True)


async def test_a_slow_call_holds_only_its_own_place(bench, remote, monkeypatch):
    bench.file(url=remote.url, concurrency=2, timeout_seconds=600)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(bench.call, "hang")
        await until(lambda: arrived(remote.log))
        assert await bench.text("echo", HELLO) == "Hello."
        tasks.start_soon(bench.call, "hang")
        await until(lambda: arrived(remote.log).count("hang") == 2)
        monkeypatch.setattr(server, "READY_SECONDS", 0.05)
        failure = await bench.failure("write_note", HELLO, approved="write")
        tasks.cancel_scope.cancel()
    assert (failure.code, failure.retry, "write_note" in arrived(remote.log)) == ("server_busy", True, False)


async def test_a_read_is_cached_until_it_expires(bench, remote, monkeypatch):
    bench.file(url=remote.url)
    first = await bench.call("echo", {"text": "a", "n": 1})
    again = await bench.call("echo", {"n": 1, "text": "a"})
    assert (first[0].age_seconds, again[0].age_seconds > 0, again[1], len(arrived(remote.log))) == (0, True, b"a", 1)
    assert await bench.text("echo", {"text": "b", "n": 1}) == "b"
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 301)
    await bench.call("echo", {"text": "a", "n": 1})
    assert len(arrived(remote.log)) == 3


async def test_the_cache_can_be_passed_by_or_turned_off(bench, remote):
    bench.file(url=remote.url)
    await bench.call("echo", HELLO)
    await bench.call("echo", HELLO, fresh=True)
    bench.configure(cache_seconds=0)
    await bench.call("echo", HELLO)
    await bench.call("echo", HELLO)
    assert len(arrived(remote.log)) == 4


async def test_a_write_is_never_cached_and_empties_the_cache(bench, remote):
    bench.file(url=remote.url)
    bench.file("other", url=remote.url)
    for tool in ("other__echo", "write_note", "write_note", "other__echo"):
        await bench.call(tool, HELLO, approved="write")
    assert arrived(remote.log) == ["echo", "write_note", "write_note", "echo"]


async def test_a_level_that_is_raised_holds_at_once(bench, remote):
    bench.file(url=remote.url)
    await bench.call("echo", HELLO)
    bench.file(url=remote.url, tools={"echo": "write"})
    assert (await bench.failure("echo", HELLO)).code == "not_approved"


def test_the_cache_is_bounded_and_refuses_a_read_that_a_write_overtook():
    results, result = cache.ResultCache(300), (ToolOutput(), bytes(cache.MAX_BYTES // 3))
    for key in (b"a", b"b", b"c"):
        results.put(key, result, time.time())
    assert [bool(results.get(key)) for key in (b"a", b"b", b"c")] == [False, True, True]
    asked_at = time.time()
    results.clear()
    results.put(b"a", result, asked_at)
    assert results.get(b"a") is None
