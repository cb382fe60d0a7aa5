"""Web search, against servers on loopback that answer as SearXNG and Serper do."""

import json
import logging
import socket
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.config.settings import Settings
from swarm.config.tools import Search, Searxng, Serper, Tools
from swarm.roles.tools.builtin import BuiltIn
from swarm.roles.tools.builtin.hits import ranked, short
from swarm.roles.tools.builtin.links import canonical
from swarm.state.failure import JobError
from swarm.state.tools import Hit
from tests.roles.tools.builtin.pages import dripping
from tests.web_server import page, redirect, serve

pytestmark = pytest.mark.anyio

KEY = "serper-4f9a1c77e2"


@pytest.fixture
def engine(monkeypatch):
    def post(handler):
        server.posted.append(json.loads(handler.rfile.read(int(handler.headers["Content-Length"]))))
        handler.do_GET()

    monkeypatch.setenv("SERPER_API_KEY", KEY)
    with serve() as server:
        server.posted = []
        server.RequestHandlerClass = type("Handler", (server.RequestHandlerClass,), {"do_POST": post})
        server.searxng = {"searxng": Searxng(base_url=f"{server.url}/")}
        server.serper = {"serper": Serper(key_env="SERPER_API_KEY", base_url=server.url)}
        yield server


def answer(body, status=200):
    return page(json.dumps(body).encode(), status)


async def search(tools, query="acme revenue"):
    output, _ = await BuiltIn(Settings(tools=Tools(**tools))).call("web_search", {"query": query})
    return output.hits


async def failure(tools, query="acme revenue"):
    with pytest.raises(JobError) as error:
        await search(tools, query)
    return error.value.failure


async def test_only_a_setting_turns_search_on(engine):
    assert [spec.name for spec in BuiltIn(Settings()).specs()] == ["fetch", "calculate"]
    assert (await failure({})).code == "unknown_tool"
    for tools in (engine.searxng, engine.serper):
        specs = BuiltIn(Settings(tools=Tools(**tools))).specs()
        assert {spec.name: spec.permission for spec in specs} == dict.fromkeys(
            ("web_search", "fetch", "calculate"), "read"
        )


async def test_searxng_gets_the_query_as_text_and_in_its_language(engine, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", engine.url)
    engine.pages["/search"] = answer({"results": [{"url": "https://a.test/", "title": "A", "content": "It\nrose."}]})
    assert await search(engine.searxng, "!!g R&D format=csv <5% :fr") == (
        Hit(url="https://a.test/", title="A", snippet="It rose."),
    )
    await search(engine.searxng, "Apple Inc 营收")
    await search(engine.searxng, "トヨタの売上")
    assert [parse_qs(urlsplit(path).query) for path, _ in engine.requests] == [
        {"q": ["g R&D format=csv 5% fr"], "format": ["json"]},
        {"q": ["Apple Inc 营收"], "format": ["json"], "language": ["zh-CN"]},
        {"q": ["トヨタの売上"], "format": ["json"]},
    ]


async def test_serper_gets_the_key_in_a_header_and_no_log_has_it(engine, caplog):
    caplog.set_level(logging.DEBUG)
    engine.pages["/search"] = answer({"organic": [{"link": "https://a.test/", "title": "甲", "snippet": "营收"}]})
    assert await search(engine.serper, "甲公司营收") == (Hit(url="https://a.test/", title="甲", snippet="营收"),)
    assert engine.posted == [{"q": "甲公司营收", "hl": "zh-cn", "gl": "cn"}]
    assert engine.requests[0][1]["X-API-KEY"] == KEY
    assert KEY not in caplog.text
    engine.pages["/search"] = answer({"searchParameters": {}})
    assert await search(engine.serper) == ()


async def test_hits_are_unique_on_the_web_and_bounded(engine):
    urls = ["https://a.test/x", "https://A.test/x/?utm_source=s#top", "javascript:alert(1)", "ftp://a.test/", "/x"]
    urls += ["http://[", "https://a.test/" + "x" * 3000, 7, *(f"https://b.test/{n}" for n in range(40))]
    results = [None, "x", *({"url": url, "title": "t\ud800 " * 900, "content": None} for url in urls)]
    engine.pages["/search"] = answer({"results": results})
    hits = await search(engine.searxng)
    assert [hit.url for hit in hits] == ["https://a.test/x", *(f"https://b.test/{n}" for n in range(19))]
    assert all(0 < len(hit.title.encode()) < 210 and not hit.snippet for hit in hits)


@pytest.mark.parametrize(
    ("kind", "reply", "code", "retry", "words"),
    [
        ("searxng", page(b"Forbidden", 403), "setting", False, "search.formats"),
        ("searxng", page(b"<html>Results</html>"), "setting", False, "tools.searxng.base_url"),
        ("searxng", page(b" " * 2_000_001), "setting", False, "tools.searxng.base_url"),
        ("searxng", page(b"", 429), "rate_limited", True, "limiter"),
        ("searxng", page(b"", 502), "http_error", True, "502"),
        (
            "searxng",
            answer({"results": [], "unresponsive_engines": [["a", "CAPTCHA"]]}),
            "unreachable",
            True,
            "engines",
        ),
        ("serper", answer({"message": f"Unauthorized {KEY}"}, 403), "key", False, "SERPER_API_KEY"),
        ("serper", answer({"message": "Not enough credits"}, 400), "quota", False, "credit"),
        ("serper", answer({"message": "Query pattern not allowed"}, 400), "bad_arguments", False, "plain keywords"),
        ("serper", answer({}, 429), "rate_limited", True, "rate limit"),
        ("serper", answer([]), "setting", False, "tools.serper.base_url"),
        ("serper", redirect("/"), "setting", False, "302"),
    ],
)
async def test_an_engines_error_says_what_to_do(engine, kind, reply, code, retry, words):
    engine.pages["/search"] = reply
    failed = await failure(getattr(engine, kind))
    assert (failed.code, failed.retry, words in failed.message, len(engine.requests)) == (code, retry, True, 1)
    assert KEY not in failed.message


async def test_a_missing_key_or_a_bad_query_sends_nothing(engine, monkeypatch):
    monkeypatch.delenv("SERPER_API_KEY")
    assert "set SERPER_API_KEY" in (await failure(engine.serper)).message
    for query in (" ", "!!", "x" * 501, None):
        assert (await failure(engine.searxng, query)).code == "bad_arguments"
    assert not engine.requests


async def test_a_dead_or_dripping_engine_may_be_tried_again(engine):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        failed = await failure({"searxng": Searxng(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")})
    assert (failed.code, failed.retry) == ("unreachable", True)
    engine.pages["/search"] = page(dripping())
    failed = await failure(engine.searxng | {"search": Search(timeout_seconds=0.2)})
    assert (failed.code, failed.retry) == ("timeout", True)


@pytest.mark.parametrize(
    ("query", "titles", "order"),
    [
        ("Acme revenue 2023", ["Acme careers", "Weather", "Acme's revenues in 2023"], [2, 0, 1]),
        ("远山公司2023年营业收入", ["远山公司招聘", "天气预报", "远山公司：2023年营业收入增长"], [2, 0, 1]),
        ("Acme revenue", ["Acme revenue"] * 3, [0, 1, 2]),
        ("?", ["a", "b", "c"], [0, 1, 2]),
    ],
)
def test_a_better_fit_rises_and_the_engines_order_decides_the_rest(query, titles, order):
    hits = [Hit(url=f"https://a.test/{n}", title=title) for n, title in enumerate(titles)]
    assert [hits.index(hit) for hit in ranked(query, hits)] == order


def test_a_snippet_is_never_cut_between_a_number_and_its_scale():
    for text, whole in (
        ("It grew, and sales were $4,200.5 million in all.", "4,200.5 million"),
        ("收入4.2亿元。" * 2, "4.2亿元"),
    ):
        for most in range(1, len(text) + 1):
            cut = short(text, most)
            assert len(cut) <= most
            assert cut.count("4") == cut.count(whole)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("HTTPS://Example.COM:443/Report/?utm_source=x&id=7&fbclid=y&gclid=z#p2", "https://example.com/Report?id=7"),
        ("http://example.com./", "http://example.com"),
        ("http://user:word@[::1]:8080/%7ea%2fb", "http://[::1]:8080/~a%2Fb"),
        ("https://example.com/年报", "https://example.com/%E5%B9%B4%E6%8A%A5"),
        ("https://example.com/?ref=main&source=a&cid=1", "https://example.com?ref=main&source=a&cid=1"),
        ("http://[", "http://["),
    ],
)
def test_canonical(url, key):
    assert canonical(url) == key


@settings(max_examples=300, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*"aB1/?&#=%:@.[] 年\n\ud800", "%41", "utm_x", ":80"]), max_size=12).map("".join))
def test_canonical_never_raises_and_is_settled_at_once(rest):
    for url in (rest, f"http://{rest}", f"https://a.test/{rest}"):
        assert canonical(canonical(url)) == canonical(url)
