"""What hosted and compatible providers are documented to do, through the real SDK against a server on loopback."""

import json

import pytest
from msgspec.structs import replace

from swarm.config.loader import Config
from swarm.config.models import PROVIDERS
from swarm.roles.models.client import Caller, missing_key
from swarm.state.calls import Fault, Function, Request, Tokens
from tests import mock_provider as mock
from tests.mock_provider import KEY, Raw

pytestmark = pytest.mark.anyio
TOOLS = (Function(name="search", description="Searches.", parameters={"type": "object", "properties": {}}),)
REQUEST = Request(
    model="openai:m",
    system="Reply in JSON.",
    user="Go.",
    reply_schema={"type": "object", "properties": {}},
    max_output_tokens=12_000,
    temperature=0.0,
)


@pytest.fixture
async def ask():
    caller = Caller()
    yield lambda provider=PROVIDERS["openai"], **changes: caller.call(replace(REQUEST, **changes), provider, 60)
    await caller.aclose()


def error(status, message, **more):
    return Raw(status, {"error": {"message": message, **more}})


@pytest.mark.parametrize(
    ("is_refused", "words", "tools"),
    [
        (lambda call: "temperature" in call.body, "'temperature' does not support 0 with this model.", ()),
        (lambda call: "max_tokens" in call.body, "'max_tokens' is not supported. Use 'max_completion_tokens'.", ()),
        (lambda call: call.schema, "This response_format type is unavailable now", ()),
        (lambda call: call.cap > 8192, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", ()),
        (lambda call: call.body.get("enable_thinking", True), "parameter.enable_thinking must be set to false", ()),
        (lambda call: "messages" in call.body, "Function tools are not supported here. Use /v1/responses.", TOOLS),
    ],
)
@pytest.mark.parametrize("is_routed", [False, True])
async def test_a_refusal_is_remedied_and_remembered(serving, ask, is_refused, words, tools, is_routed):
    routed = error(200, "Provider returned error", code=400, metadata={"raw": json.dumps({"message": words})})
    server = serving(lambda call: (routed if is_routed else error(400, words)) if is_refused(call) else "{}")
    assert [(await ask(tools=tools)).text for _ in range(2)] == ["{}", "{}"]
    assert [bool(is_refused(call)) for call in server.calls] == [True, False, False]


async def test_openai_itself_is_called_through_responses_and_keeps_nothing(serving, ask, monkeypatch):
    monkeypatch.setattr("swarm.roles.models.client._is_makers", lambda provider: True)
    outcomes = ["{}", mock.tool_calls(("search", {})), mock.thinking(20_000, "{}"), mock.refusal()]
    server = serving(lambda call: outcomes[call.ordinal])
    text, used, cut, refused = [await ask(tools=TOOLS * (n == 1), effort="low") for n in range(4)]
    assert (text.text, used.calls[0].name, cut.remedy, refused.fault) == (
        "{}",
        "search",
        "room_to_think",
        Fault.REFUSAL,
    )
    assert sum(reply.tokens.total for reply in (text, used, cut, refused)) == server.billed
    assert {(call.body["store"], call.body["reasoning"]["effort"]) for call in server.calls} == {(False, "low")}


async def test_limits_per_minute_are_told_from_a_spent_account(serving, ask):
    spent = error(429, "You exceeded your current quota, please check your plan.", code="insufficient_quota")
    schemas = json.dumps({"error": {"type": "rate_limit_error", "message": "Too many new schemas."}})
    server = serving(str)
    for outcome, model, fault in [
        (spent, "openai:m", Fault.QUOTA),
        (spent, "dashscope:m", Fault.RATE_LIMITED),
        (error(429, "Free allocated quota exceeded.", code="insufficient_quota"), "dashscope:m", Fault.QUOTA),
        (error(400, "Provider returned error", metadata={"raw": schemas}), "openrouter:m", Fault.RATE_LIMITED),
        (error(200, "Slow down", code=429), "openrouter:m", Fault.RATE_LIMITED),
        (error(200, "No credit", code=402), "openrouter:m", Fault.QUOTA),
    ]:
        server.answer = lambda call, outcome=outcome: outcome
        reply = await ask(model=model)
        assert (reply.fault, reply.tokens) == (fault, Tokens())


async def test_a_prompt_that_was_cut_short_is_an_overflow(serving, ask):
    usage = {"prompt_tokens": 4096, "completion_tokens": 2}
    serving(lambda call: Raw(200, {"choices": [{"message": {"content": "{}"}}], "usage": usage}))
    assert [(await ask(user="word " * count)).fault for count in (3000, 5000)] == [None, Fault.OVERFLOW]


async def test_a_provider_takes_more_fields_and_headers(serving, ask):
    server = serving(lambda call: "{}")
    own = ["body.extra.top_k=3", "body.max_tokens=99999", "headers.X-Title=audits", "key_header=api-key"]
    await ask(Config(overrides=[f"providers.openai.{item}" for item in own]).settings.providers["openai"])
    [call] = server.calls
    assert (call.body["extra"]["top_k"], call.cap, call.headers["x-title"]) == (3, 12_000, "audits")
    assert (call.headers["api-key"], "authorization" in call.headers) == (KEY, False)


def test_a_hosted_provider_needs_only_its_key_and_known_models_are_spared_a_first_failure(monkeypatch):
    monkeypatch.delenv("DEEPSEEK_API_KEY", raising=False)
    assert "DEEPSEEK_API_KEY" in missing_key("deepseek:m", PROVIDERS["deepseek"])
    options = Config().settings.options
    names = ("openai:gpt-6-luna", "openai:gpt-4o", "anthropic:claude-haiku-5-5", "ollama:qwen3:8b")
    found = [(options(name).takes_temperature, options(name).thinking_tokens) for name in names]
    assert found == [(False, 4000), (True, 0), (False, 4000), (True, 4000)]
