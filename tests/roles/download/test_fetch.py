import gzip
import logging
import os
import shutil
import socket
import ssl
import subprocess
import threading
import tracemalloc
from itertools import repeat
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest

from swarm.config.settings import Settings, Urls
from swarm.roles.download import MAX_REDIRECTS, fetch
from swarm.state.failure import JobError
from swarm.state.work import ReadInput, ReadLimits
from swarm.worker.sources import read
from tests.web_server import TEXT, page, redirect, serve

pytestmark = pytest.mark.anyio


async def get(url, *, is_typed=False, **settings):
    return (await fetch(url, Urls(**settings), 1000, is_typed=is_typed)).data


async def failure(url, **options):
    with pytest.raises(JobError) as raised:
        await get(url, **options)
    return raised.value.failure


async def test_it_connects_to_the_address_that_it_checked_under_the_hosts_name(net):
    assert await get("http://Public.test:8080/?a=%2F#part") == TEXT
    assert (net.looked_up, net.dialled) == (["public.test"], [("8.8.8.8", 8080)])
    assert [(path, headers["Host"]) for path, headers in net.site.requests] == [("/?a=%2F", "public.test:8080")]


async def test_the_next_address_is_tried_when_one_is_down(net):
    net.names["public.test"], net.down = ["2606:4700::1", "8.8.8.8"], {"2606:4700::1"}
    assert await get("http://public.test") == TEXT
    net.down.add("8.8.8.8")
    assert (await failure("http://public.test")).retry
    assert net.dialled == [("2606:4700::1", 80), ("8.8.8.8", 80)] * 2


@pytest.mark.parametrize(
    "host", ["wiki.test", "mixed.test", "127.0.0.1", "127。0。0。1", "[::ffff:a00:5]", "[fe80::7]"]
)
async def test_a_private_host_is_refused_before_any_connection(net, host):
    net.names["mixed.test"] = ["8.8.8.8", "10.0.0.5"]
    refusal = await failure(f"http://public.test@{host}/")
    assert (refusal.code, refusal.retry, net.dialled) == ("refused_address", False, [])
    assert "urls.allow_hosts" in refusal.message
    assert "10.0.0.5" not in refusal.message


@pytest.mark.parametrize(
    "url",
    ["file:///notes.txt", "ftp://public.test", "http://0x7f.1", "http://0177.0.0.1", "http://[", "http://%00", "//a:b",
     "http://public.test:99999", "http://public.test:0", "http://ann:se/cret@public.test"],
)  # fmt: skip
async def test_a_bad_url_is_refused_when_given_and_when_redirected_to(net, url):
    assert ((await failure(url, is_typed=True)).code, net.looked_up, net.dialled) == ("bad_url", [], [])
    net.site.pages["/"] = redirect(url)
    assert ((await failure("http://public.test")).code, len(net.dialled)) == ("bad_url", 1)


@pytest.mark.parametrize("is_typed", [False, True])
async def test_a_public_host_cannot_redirect_to_a_private_one_unless_that_is_listed(net, is_typed):
    net.site.pages["/go"] = redirect("http://wiki.test/")
    assert "redirects to wiki.test" in (await failure("http://public.test/go", is_typed=is_typed)).message
    assert net.dialled == [("8.8.8.8", 80)]
    assert await get("http://public.test/go", allow_hosts=("wiki.test",)) == TEXT


async def test_a_listed_host_passes_its_leave_on_to_no_other(net):
    net.site.pages["/go"] = redirect("http://10.0.0.6/")
    assert (await failure("http://wiki.test/go", allow_hosts=("wiki.test",))).code == "refused_address"


async def test_a_name_that_turns_private_between_two_hops_is_refused(net):
    net.names["public.test"] = _Changing("8.8.8.8", "10.0.0.5")
    net.site.pages["/go"] = redirect("/")
    assert (await failure("http://public.test/go", is_typed=True)).code == "refused_address"
    assert net.dialled == [("8.8.8.8", 80)]


class _Changing:
    def __init__(self, *answers):
        self._answers = list(answers)

    def __iter__(self):
        return iter([self._answers.pop(0)])


async def test_a_typed_intranet_url_may_redirect_inside_but_not_back_in_or_to_a_link_local_address(net):
    net.site.pages |= {
        "/in": redirect("http://10.0.0.6/"),
        "/out": redirect("http://public.test/back"),
        "/back": redirect("http://wiki.test/"),
        "/link": redirect("http://169.254.0.7/"),
    }
    assert await get("http://wiki.test/in", is_typed=True) == TEXT
    for path in ("out", "link"):
        assert (await failure(f"http://wiki.test/{path}", is_typed=True)).code == "refused_address"


@pytest.mark.parametrize(("enabled", "code"), [(False, "urls_off"), (True, "refused_address")])
async def test_a_worker_goes_by_its_own_settings_whatever_the_job_says(net, enabled, code):
    job = msgspec.to_builtins(ReadInput(name="", url="http://wiki.test", limits=ReadLimits()))
    payload = msgspec.json.encode(job | {"is_typed": True, "urls": {"enabled": True, "allow_hosts": ["wiki.test"]}})
    with pytest.raises(JobError) as raised:
        await read(None, Settings(urls=Urls(enabled=enabled)), SimpleNamespace(task="t"), payload, None, None)
    assert (raised.value.failure.code, net.dialled) == (code, [])


async def test_redirects_end(net):
    net.site.pages["/"] = redirect("/")
    assert "redirects more than" in (await failure("http://public.test")).message
    assert len(net.dialled) == MAX_REDIRECTS + 1


async def test_a_password_goes_to_its_own_server_only_and_no_secret_to_the_log(net, caplog):
    caplog.set_level(logging.DEBUG)
    net.site.pages |= {
        "/a": redirect("http://public.test/b?key=secret"),
        "/b": redirect("//public.test:81/c"),
        "/c": redirect("//other.test/"),
    }
    assert await get("http://ann:%73ecret@public.test/a?key=secret") == TEXT
    assert [sent["Authorization"] for _, sent in net.site.requests] == ["Basic YW5uOnNlY3JldA=="] * 2 + [None] * 2
    assert "secret" not in caplog.text


async def test_the_environments_proxy_and_netrc_are_not_used(net, monkeypatch):
    Path("netrc").write_text("default login ann password secret")  # noqa: ASYNC240
    for name, value in {"NETRC": "netrc", "http_proxy": net.site.url, "ALL_PROXY": net.site.url}.items():
        monkeypatch.setenv(name, value)
    assert await get("http://public.test") == TEXT
    assert (net.dialled, net.site.requests[0][1]["Authorization"]) == ([("8.8.8.8", 80)], None)


@pytest.mark.parametrize(
    ("answer", "words", "retry"),
    [
        (page(status=404), "404 Not Found", False),
        (page(status=403), "login", False),
        (page(status=206), "206", False),
        (page(status=302), "302", False),
        (page(status=503), "503", True),
        (page(status=429, retry_after=3600), "429", False),
        (page(content_length=999), "broke off", True),
        (page(content_length="many"), "not HTTP", True),
        (page(b"", content_length=1001), "limits.max_bytes", False),
        (page(repeat(b"endless" * 100)), "limits.max_bytes", False),
        (page(content_encoding="gzip"), "damaged", False),
        (page(gzip.compress(gzip.compress(TEXT)), content_encoding="gzip, gzip"), "more than once", False),
    ],
)
async def test_a_failure_says_why_and_whether_to_try_again(net, answer, words, retry):
    net.site.pages["/"] = answer
    failed = await failure("http://public.test")
    assert (words in failed.message, failed.retry) == (True, retry), failed


async def test_a_lookup_is_tried_again_only_if_it_may_yet_succeed(net):
    net.names["slow.test"] = socket.gaierror(socket.EAI_AGAIN, "later")
    assert [(await failure(f"http://{name}.test")).retry for name in ("slow", "unknown")] == [True, False]


async def test_the_size_limit_counts_decoded_bytes_and_a_bomb_is_never_unpacked(net):
    net.site.pages["/"] = page(gzip.compress(bytes(1000)), content_encoding="gzip")
    assert await get("http://public.test") == bytes(1000)
    net.site.pages["/"] = page([gzip.compress(bytes(40_000_000))], content_encoding="gzip")
    tracemalloc.start()
    try:
        assert (await failure("http://public.test")).code == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


async def test_the_deadline_ends_a_download_that_never_falls_silent(net):
    over = threading.Event()
    net.site.pages["/"] = page(iter(lambda: b"" if over.wait(0.02) else b".", b""))
    failed = await failure("http://public.test", timeout_seconds=0.2)
    over.set()
    assert (failed.code, "urls.timeout_seconds" in failed.message) == ("timeout", True)


async def test_tls_is_verified_against_the_name_and_not_the_address(net, monkeypatch):
    if not shutil.which("openssl"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("openssl is not installed")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=public.test"
    subprocess.run([*command.split(), "-addext", "subjectAltName=DNS:public.test"], check=True, capture_output=True)  # noqa: ASYNC221
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    assert "no TLS connection" in (await failure("https://public.test")).message
    with serve(tls) as net.site:
        untrusted = await failure("https://public.test")
        assert ("certificate" in untrusted.message, untrusted.retry) == (True, False)
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        assert await get("https://public.test") == TEXT
        net.names["other.test"], net.site.pages["/"] = net.names["public.test"], redirect("https://other.test/")
        assert "certificate of other.test" in (await failure("https://public.test")).message
        monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
        assert (await failure("https://public.test")).code == "unreachable"
    assert set(net.dialled) == {("8.8.8.8", 443)}
