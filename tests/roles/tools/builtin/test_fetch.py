"""The fetch tool, behind the guard, with a stub resolver and a server on loopback."""

import anyio
import pytest

from swarm.config.settings import Limits, Settings, Urls
from swarm.config.tools import Fetch, Tools
from swarm.roles.tools.builtin import BuiltIn
from swarm.roles.tools.builtin.host_limits import HostLimiter
from swarm.state.failure import JobError
from swarm.state.tools import ToolOutput
from tests.processes import PATIENCE
from tests.roles.download import conftest
from tests.roles.reader.helpers import document
from tests.roles.tools.builtin.pages import CHINESE, SCRIPT_ONLY, dripping
from tests.web_server import TEXT, page, redirect

pytestmark = pytest.mark.anyio

net = conftest.net


async def fetch(url="http://public.test/", **settings):
    return await BuiltIn(Settings(**settings)).call("fetch", {"url": url})


async def failure(url="http://public.test/", **settings):
    with pytest.raises(JobError) as error:
        await fetch(url, **settings)
    return error.value.failure


async def test_a_page_comes_back_as_its_main_text_in_the_servers_charset(net):
    body = CHINESE.replace("gb2312", "utf-8").encode("gb18030")
    net.site.pages |= {"/": redirect("http://other.test/a"), "/a": page(body, content_type="text/html; charset=GBK")}
    output, data = await fetch()
    assert output == ToolOutput(suffix=".html", title="远山公司2023年经营情况")
    text = document("a.html", data).text
    assert ("营业收入4.2亿元" in text, "招聘启事" in text) == (True, False)


@pytest.mark.parametrize(
    ("body", "kind", "suffix"),
    [(TEXT, "text/plain", ".txt"), (b"a,1", "text/csv", ".csv"), (b"%PDF-1.7", "text/html", ".pdf")],
)
async def test_any_other_file_comes_back_as_it_is(net, body, kind, suffix):
    net.site.pages["/"] = page(body, content_type=kind)
    assert await fetch() == (ToolOutput(suffix=suffix), body)


async def test_a_private_host_is_refused_unless_the_operator_lists_it(net):
    for url in ("http://wiki.test/", net.site.url):
        assert (await failure(url)).code == "refused_address"
    assert not net.dialled
    net.site.pages["/out"] = redirect("http://wiki.test/")
    assert (await failure("http://public.test/out")).code == "refused_address"
    assert len(net.dialled) == 1
    assert (await fetch("http://wiki.test/", urls=Urls(allow_hosts=("wiki.test",))))[1] == TEXT


async def test_a_bad_url_or_a_worker_with_urls_off_sends_nothing(net):
    for url in ("public.test", "ftp://public.test/", "http://[", "http://public.test/\nx", "http://public.test:0/"):
        assert (await failure(url)).code == "bad_url"
    assert (await failure(None)).code == "bad_arguments"
    assert (await failure(urls=Urls(enabled=False))).code == "unknown_tool"
    assert not net.looked_up


@pytest.mark.parametrize(
    ("answer", "code", "retry"),
    [
        (page(b"", 404), "http_error", False),
        (page(b"", 503), "http_error", True),
        (page(b" \n"), "no_text", False),
        (page(SCRIPT_ONLY.encode()), "no_text", False),
        (page(b"GIF89a", content_type="image/gif"), "unsupported", False),
        (page(b"x" * 1001), "too_large", False),
    ],
)
async def test_a_failure_has_a_code_and_says_whether_to_try_again(net, answer, code, retry):
    net.site.pages["/"] = answer
    failed = await failure(limits=Limits(max_bytes=1000))
    assert (failed.code, failed.retry) == (code, retry)


async def test_a_dripping_page_meets_the_tools_deadline(net):
    net.site.pages["/"] = page(dripping())
    failed = await failure(tools=Tools(fetch=Fetch(timeout_seconds=0.3)))
    assert (failed.code, failed.retry, "tools.fetch.timeout_seconds" in failed.message) == ("timeout", True, True)


async def test_a_host_must_wait_out_its_spacing_and_others_need_not(net):
    net.names["www.public.test"] = net.names["public.test"]
    call = BuiltIn(Settings(tools=Tools(fetch=Fetch(spacing_seconds=3600)))).call
    for host in ("public.test", "other.test"):
        assert (await call("fetch", {"url": f"http://{host}/"}))[1] == TEXT
    async with anyio.create_task_group() as group:
        group.start_soon(call, "fetch", {"url": "http://WWW.public.test:81/a"})
        await anyio.wait_all_tasks_blocked()
        group.cancel_scope.cancel()
    assert net.looked_up == ["public.test", "other.test"]


async def test_callers_of_one_host_take_turns_in_order():
    turns, inside, done = HostLimiter(2, 0), [], [anyio.Event() for _ in range(4)]

    async def visit(number):
        async with turns.turn("a.test", PATIENCE):
            inside.append(number)
            await done[number].wait()

    async with anyio.create_task_group() as group:
        for number in range(4):
            group.start_soon(visit, number)
        await anyio.wait_all_tasks_blocked()
        with pytest.raises(JobError, match=r"tools\.fetch\.per_host") as error:
            await turns.turn("a.test", 0.01).__aenter__()
        assert (error.value.failure.code, error.value.failure.retry) == ("busy", True)
        for number, event in enumerate(done):
            assert inside == [0, 1, 2, 3][: number + 2]
            event.set()
            await anyio.wait_all_tasks_blocked()
    async with turns.turn("b.test", PATIENCE):
        assert list(turns.hosts) == ["b.test"]
