"""One call, through both real SDKs, against a server on loopback."""

import gzip
import json
import logging
import socket
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from typing import Annotated, Literal

import anyio
import msgspec
import pytest

from swarm.config.models import PROVIDERS, Provider
from swarm.roles.models.client import Caller, missing_key
from swarm.roles.models.prompts import wire_schema
from swarm.state.calls import Fault, Reply, Request, Tokens, worst_case
from tests import mock_provider as mock
from tests.mock_provider import KEY, MockProvider, Raw
from tests.processes import PATIENCE

pytestmark = pytest.mark.anyio


class Item(msgspec.Struct):
    subject: str
    kind: Literal["a", "b"]
    rank: Annotated[int, msgspec.Meta(ge=1, le=3)]
    sure: bool


class Items(msgspec.Struct):
    items: Annotated[list[Item], msgspec.Meta(max_length=2)]


@pytest.fixture(params=mock.APIS)
def api(request):
    return request.param


@pytest.fixture
def server(monkeypatch):
    with MockProvider(lambda call: "{}") as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
async def ask(api, server):
    caller = Caller()

    async def ask(outcome=None, *, seconds=PATIENCE, provider=PROVIDERS[api], **changes):
        if outcome is not None:
            server.answer = outcome if callable(outcome) else lambda call: outcome
        reply = await caller.call(request(api, **changes), provider, seconds)
        assert msgspec.json.decode(msgspec.json.encode(reply), type=Reply) == reply  # It can travel on the bus.
        return reply

    yield ask
    await caller.aclose()


def request(api, **changes):
    fields = {"system": "Reply in JSON.", "user": "净利润 rose.", "max_output_tokens": 100} | changes
    return Request(model=f"{api}:small:1.5", reply_schema=wire_schema(Items), **fields)


def said(api, text, usage=(7, 3), stop=None, **more_usage):
    if api == "openai":
        counts = dict(zip(("prompt_tokens", "completion_tokens"), usage, strict=False)) | more_usage
        return Raw(200, {"choices": [{"message": {"content": text}, "finish_reason": stop}], "usage": counts})
    counts = dict(zip(("input_tokens", "output_tokens"), usage, strict=False)) | more_usage
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    return Raw(200, {"content": blocks, "stop_reason": stop, "usage": counts})


async def test_a_reply_comes_with_what_the_provider_billed(ask, api, server):
    server.bytes_per_token = 1
    reply = await ask(lambda call: mock.fill(call.schema, "营收"))
    assert msgspec.json.decode(reply.text, type=Items) == Items([Item("营收", "a", 1, True)])
    assert (reply.fault, reply.version, reply.tokens.total) == (None, "small:1.5", server.billed)
    assert reply.tokens.input <= worst_case(request(api)).input
    [call] = server.calls
    assert (call.api, call.system, call.user, call.cap) == (api, "Reply in JSON.", "净利润 rose.", 100)
    assert call.headers["authorization"] == f"Bearer {KEY}"
    assert ("maxItems" in call.schema["properties"]["items"]) == (api == "openai")


async def test_only_the_options_that_are_set_are_sent(ask, api, server):
    await ask(structured="prompt")
    await ask(structured="json", temperature=0.0, effort="low", cap_field="max_completion_tokens")
    bare, full = ({k: v for k, v in c.body.items() if k not in ("model", "messages", "system")} for c in server.calls)
    assert bare == {"max_tokens": 100}
    assert full.pop("temperature") == 0
    if api == "anthropic":
        assert full == {"max_tokens": 100, "output_config": {"effort": "low"}}
    else:
        assert full.pop("response_format") == {"type": "json_object"}
        assert full == {"max_completion_tokens": 100, "reasoning_effort": "low"}


async def test_a_large_cap_needs_no_streaming(ask):
    assert (await ask(max_output_tokens=100_000)).fault is None


async def test_each_failure_has_its_fault_and_its_charge_after_one_request(ask, api, server):
    free, billed, unknown = "free", "billed", "unknown"
    cases = [
        (mock.rate_limit(), Fault.RATE_LIMITED, free),
        (mock.quota(), Fault.QUOTA, free),
        (mock.bad_key(), Fault.KEY, free),
        (mock.overloaded(), Fault.OVERLOADED, free),
        (Raw(529, headers={"x-should-retry": "true"}), Fault.OVERLOADED, free),
        (mock.overflow(), Fault.OVERFLOW, free),
        (mock.unknown_model(), Fault.SETTING, free),
        (mock.rejected("colour"), Fault.REJECTED, free),
        (Raw(307, headers={"Location": f"{server.url}/v1/messages"}), Fault.SETTING, free),
        (Raw(408), Fault.TIMEOUT, unknown),
        (mock.server_error(), Fault.SERVER_ERROR, unknown),
        (Raw(502, b"<h1>Bad gateway</h1>"), Fault.SERVER_ERROR, unknown),
        (mock.html(), Fault.SERVER_ERROR, unknown),
        (mock.dropped(), Fault.SERVER_ERROR, unknown),
        (Raw(200, b"{", {"Content-Length": 99, "Connection": "close"}), Fault.SERVER_ERROR, unknown),
        (mock.truncated(), Fault.TRUNCATED, billed),
        ("长" * 1000, Fault.TRUNCATED, billed),
        (mock.refusal(), Fault.REFUSAL, billed),
        (mock.null_content(), Fault.EMPTY, billed),
        (" \n", Fault.EMPTY, billed),
    ]
    for number, (outcome, fault, charge) in enumerate(cases, 1):
        before = server.billed
        reply = await ask(outcome)
        assert (reply.fault, len(server.calls)) == (fault, number), outcome
        assert (reply.tokens and reply.tokens.total) == (None if charge == unknown else server.billed - before), outcome
        assert (server.billed == before) == (charge == free), outcome
        assert f"{api}:small:1.5" in reply.message
        assert not any(map(str.isdigit, reply.message.replace("small:1.5", "")))


async def test_the_wordings_of_other_servers_are_understood(ask):
    cases = [
        (400, {"type": "exceed_context_size_error", "message": "request (3031 tokens) exceeds it"}, Fault.OVERFLOW),
        (400, {"message": "'max_tokens' is too large: this model's maximum context length is 4096"}, Fault.OVERFLOW),
        (400, {"message": "The prompt is longer than the maximum model length of 2048."}, Fault.OVERFLOW),
        (400, {"message": "Range of input length should be [1, 30720]"}, Fault.OVERFLOW),
        (413, "too big", Fault.OVERFLOW),
        (429, {"message": "Request too large for this model on tokens per min."}, Fault.OVERFLOW),
        (429, {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}, Fault.QUOTA),
        (429, {"code": "organization_usage_limit_exceeded"}, Fault.QUOTA),
        (402, {"message": "Pay up"}, Fault.QUOTA),
        (429, {"message": "Slow down, or see the billing page for a higher quota."}, Fault.RATE_LIMITED),
        (429, {"message": "You exceeded your current quota.\nPlease retry in 7s."}, Fault.RATE_LIMITED),
        (400, {"message": "Model Not Exist"}, Fault.SETTING),
        (400, {"code": "content_filter"}, Fault.REFUSAL),
        (400, {"message": "[{'msg': 'bad', 'input': 'The temperature and the context size rose'}]"}, Fault.REJECTED),
        (400, {"message": "The effort was wasted."}, Fault.REJECTED),  # None was sent.
        (400, {"message": ["\ud800"], "code": {}, "details": 3}, Fault.REJECTED),
    ]
    for status, error, fault in cases:
        assert (await ask(Raw(status, {"error": error}), temperature=0.0)).fault is fault, error


async def test_a_refusal_that_no_remedy_ends_is_a_fault_of_the_settings(ask, api, server):
    effort = {"openai": "reasoning_effort", "anthropic": "output_config.effort"}[api]
    too_high = Raw(400, {"error": {"message": "max_tokens is too large"}})
    for outcome, fix in [(too_high, "roles.<role>.max_output_tokens"), (mock.rejected(effort), "<role>.effort=null")]:
        reply = await ask(outcome, effort="low")
        assert (reply.fault, reply.tokens, reply.message.endswith(fix)) == (Fault.SETTING, Tokens(), True)
    assert (await ask(mock.rejected("max_tokens"))).fault in (Fault.SETTING, Fault.REJECTED)
    assert len(server.calls) <= 4


async def test_retry_after_is_read_in_each_form(ask):
    async def wait(headers):
        return (await ask(Raw(429, headers=headers))).retry_after

    assert await wait({"Retry-After": "7"}) == 7
    assert await wait({"Retry-After": "7", "retry-after-ms": "1500"}) == 1.5
    assert 3000 < await wait({"Retry-After": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert await wait({"Retry-After": formatdate(0, usegmt=True)}) == 0
    assert [await wait({"Retry-After": junk}) for junk in ("soon", "nan", "inf", "")] == [None] * 4


async def test_usage_that_cannot_be_true_is_unknown(ask, api):
    for usage in [(), (7,), (0, 0), (7, 0), (0, 3), (-7, 3), ("7", 3), (7.5, 3), (True, True), (10**30, 3), (None, 3)]:
        reply = await ask(said(api, "{}", usage))
        assert (reply.text, reply.fault, reply.tokens) == ("{}", None, None), usage


async def test_tokens_that_are_reported_apart_are_counted(ask, api):
    reply = await ask(said(api, "{}", total_tokens=50, cache_read_input_tokens=30, cache_creation_input_tokens=10))
    assert reply.tokens == {"openai": Tokens(7, 43), "anthropic": Tokens(47, 3)}[api]


async def test_text_that_the_server_gave_up_on_is_a_fault(ask, api):
    reply = await ask(said(api, '{"items": [', stop={"openai": "error", "anthropic": "schema_enforcement_failed"}[api]))
    assert reply.fault is {"openai": Fault.SERVER_ERROR, "anthropic": Fault.BAD_REPLY}[api]
    assert (reply.text, reply.tokens) == ('{"items": [', Tokens(7, 3))


async def test_a_body_of_the_wrong_shape_crashes_nothing(ask, api):
    bodies = [{}, [], None, 5, "text", b"{", b"\xff\xfe", b"[" * 100_000, {"error": {"message": "down"}}]
    bodies += [{"choices": junk, "content": junk, "usage": junk} for junk in (5, {"a": 1}, [5], [{"message": 1}])]
    for body in [*bodies, said(api, 5).body]:
        assert (await ask(Raw(200, body))).fault is Fault.SERVER_ERROR, body
    reply = await ask(Raw(200, said(api, "a\ud800b", stop=[]).body | {"model": "\ud800"}))
    assert (reply.text, reply.fault, reply.version) == ("a?b", None, None)


async def test_a_key_that_a_reply_echoes_is_left_out(ask):
    assert (await ask(f"You sent {KEY}.")).text == "You sent [key]."


async def test_no_part_of_the_key_is_in_an_error(ask):
    echoes = [KEY, f"Bearer%20{KEY}", f"{KEY[:10]}****{KEY[-4:]}", f"****{KEY[-4:]}", f"sk-...{KEY[-4:]}", KEY[5:16]]
    for echo in echoes:
        reply = await ask(Raw(401, {"error": {"message": f"Wrong key: {echo}.\x1b\n" + "Sorry. " * 99}}))
        assert reply.detail.startswith("Wrong key: ")
        assert len(reply.detail) == 300
        assert reply.detail.isprintable()
        assert KEY[8:10] not in reply.detail + reply.message
        assert KEY[-4:] not in reply.detail + reply.message


async def test_a_server_gets_no_key_but_its_own(ask, api, server, monkeypatch):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"):
        monkeypatch.setenv(name, "foreign")
    monkeypatch.setenv(f"{api.upper()}_CUSTOM_HEADERS", "Authorization: Bearer foreign\nX-Api-Key: foreign")
    monkeypatch.setenv("OWN_KEY", " own\n")
    for key_env in (None, "UNSET_KEY", "OWN_KEY"):
        await ask(provider=Provider(api=api, base_url=PROVIDERS[api].endpoint(), key_env=key_env))
    assert [call.headers["authorization"] for call in server.calls] == ["Bearer none", "Bearer own"]
    assert "foreign" not in json.dumps([call.headers for call in server.calls])


def test_only_the_makers_own_endpoint_needs_a_key(api, monkeypatch):
    provider = PROVIDERS[api]
    monkeypatch.delenv(provider.key_env, raising=False)
    for endpoint in ("", f"https://api.{api}.com/v1"):
        monkeypatch.setenv(f"{api.upper()}_BASE_URL", endpoint)
        assert provider.key_env in missing_key(api, provider)
    assert "providers.mine.key_env" in missing_key("mine:small", Provider(api=api))
    assert missing_key("local", PROVIDERS["local"]) is None
    monkeypatch.setenv(provider.key_env, KEY)
    assert missing_key(api, provider) is None


async def test_a_call_that_cannot_leave_costs_nothing(ask, api, server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        reply = await ask(provider=Provider(api=api, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}"))
    assert (reply.fault, reply.tokens) == (Fault.UNREACHABLE, Tokens())
    monkeypatch.setenv(f"{api.upper()}_BASE_URL", server.url.replace("http", "ftp"))
    reply = await ask()
    assert (reply.fault, reply.tokens) == (Fault.SETTING, Tokens())
    monkeypatch.setenv(PROVIDERS[api].key_env, "“pasted”")
    reply = await ask()
    assert (reply.fault, reply.tokens, server.calls) == (Fault.KEY, Tokens(), [])


async def test_a_compressed_reply_is_read_and_an_address_lends_no_password(ask, api, server, monkeypatch):
    monkeypatch.setenv(f"{api.upper()}_BASE_URL", PROVIDERS[api].endpoint().replace("//", "//user:secret@") + "/")
    packed = gzip.compress(json.dumps(said(api, "{}").body).encode())
    assert (await ask(Raw(200, packed, {"Content-Encoding": "gzip"}))).text == "{}"
    assert (await ask(Raw(200, packed[::-1], {"Content-Encoding": "gzip"}))).fault is Fault.SERVER_ERROR
    assert {call.headers["authorization"] for call in server.calls} == {f"Bearer {KEY}"}


async def test_a_proxy_is_used_but_not_for_plain_loopback(ask, api, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("http_proxy", server.url)  # It has no such page, which shows that it was reached.
        direct = await ask(provider=Provider(api=api, base_url=f"http://{address}"))
        proxied = await ask(provider=Provider(api=api, base_url=f"http://user@{address}"))
    assert (direct.fault, proxied.fault) == (Fault.UNREACHABLE, Fault.SETTING)


async def test_a_call_ends_at_its_deadline_and_the_next_one_works(ask, server):
    reply = await ask(lambda call: server.closing.wait(), seconds=0.2)
    assert (reply.fault, reply.tokens) == (Fault.TIMEOUT, None)
    with anyio.move_on_after(0.1) as scope:
        await ask()
    assert scope.cancelled_caught
    assert (await ask("{}")).fault is None


async def test_many_calls_are_in_flight_at_once_and_none_is_logged(ask, server, caplog):
    caplog.set_level(logging.INFO)
    everyone = threading.Barrier(256, timeout=PATIENCE)
    server.answer = lambda call: {"place": everyone.wait()}
    replies = await anyio.gather(*(ask() for _ in range(256)))
    assert len({reply.text for reply in replies}) == server.peak == 256
    assert not caplog.records


def test_importing_the_client_imports_no_sdk():
    code = "import sys, swarm.roles.models.client; print({'openai', 'anthropic', 'httpx2'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
