"""Native tool calls, through both real SDKs, against a server on loopback."""

import copy
import json

import jsonschema
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.config.models import PROVIDERS
from swarm.roles.models.anthropic_api import Anthropic
from swarm.roles.models.client import Caller
from swarm.roles.models.openai_api import OpenAi
from swarm.state.calls import Fault, Function, FunctionCall, Reply, Request, Tokens, worst_case
from swarm.state.tool_schemas import acceptable
from tests import mock_provider as mock
from tests.mock_provider import Raw, tool_calls
from tests.processes import PATIENCE

pytestmark = pytest.mark.anyio

TEXT = {"type": "string"}
QUERY = {"type": "object", "properties": {"query": TEXT}, "required": ["query"]}
TOOLS = (
    Function(name="web_search", description="Search.", parameters=QUERY),
    Function(name="clock__now", description="", parameters={}),
)
QUICK = settings(max_examples=150, derandomize=True, database=None, deadline=None)
KEYS = "type items properties required anyOf oneOf allOf $ref $defs a name arguments function input"
JUNK = st.recursive(
    st.sampled_from([None, 1, True, "", "a", "array", "tool_use", "#/$defs/a", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=12,
)


@pytest.fixture(params=mock.APIS)
def api(request):
    return request.param


@pytest.fixture
def server(serving):
    return serving(None, bytes_per_token=1)


@pytest.fixture
async def ask(api, server):
    caller = Caller()

    async def ask(outcome, **changes):
        server.answer = lambda call: outcome
        reply = await caller.call(request(api, **changes), PROVIDERS[api], PATIENCE)
        assert msgspec.json.decode(msgspec.json.encode(reply), type=Reply) == reply
        return reply

    yield ask
    await caller.aclose()


def request(api, **changes):
    fields = {"system": "Research.", "user": "净利润?", "max_output_tokens": 200, "tools": TOOLS} | changes
    return Request(model=f"{api}:m", reply_schema={"type": "object", "properties": {}}, **fields)


def body_with(api, calls):
    if api == "openai":
        return {"choices": [{"message": {"tool_calls": calls}, "finish_reason": "tool_calls"}]}
    return {"content": calls, "stop_reason": "tool_use"}


async def test_tools_are_sent_in_each_apis_form_with_no_structured_output(api, ask, server):
    await ask("Done.")
    (call,) = server.calls
    search = {"name": "web_search", "description": "Search."}
    assert (call.tools, call.schema) == (("web_search", "clock__now"), None)
    assert (call.body["tool_choice"], call.body["tools"][0]) == {
        "openai": ("auto", {"type": "function", "function": search | {"parameters": QUERY}}),
        "anthropic": ({"type": "auto"}, search | {"input_schema": QUERY}),
    }[api]


async def test_calls_come_back_in_order_with_or_without_text(ask, server):
    reply = await ask(tool_calls(("web_search", {"query": "净利润"}), ("clock__now", {})))
    assert reply.calls == (
        FunctionCall(name="web_search", arguments='{"query":"净利润"}'),
        FunctionCall(name="clock__now", arguments="{}"),
    )
    assert (reply.fault, reply.text, reply.tokens.total) == (None, "", server.billed)
    reply = await ask(tool_calls(("unheard_of", '{"query": 1.10,'), text="Let me look."))
    assert (reply.text, reply.calls) == (
        "Let me look.",
        (FunctionCall(name="unheard_of", arguments='{"query": 1.10,'),),
    )
    reply = await ask("Done.")
    assert (reply.fault, reply.text, reply.calls) == (None, "Done.", ())


async def test_a_request_with_no_tools_offers_none_and_takes_no_calls(ask, server):
    reply = await ask(tool_calls(("web_search", {})), tools=())
    assert (reply.fault, reply.calls) == (Fault.EMPTY, ())
    assert not {"tools", "tool_choice"} & server.calls[0].body.keys()


async def test_a_call_that_was_cut_off_is_not_made(ask):
    reply = await ask(tool_calls(("web_search", {"query": "long " * 100})))
    assert (reply.fault, reply.calls, reply.tokens.output) == (Fault.TRUNCATED, (), 200)


async def test_junk_among_the_calls_is_left_out(api, ask):
    def call(name, arguments):
        return {
            "type": "tool_use",
            "name": name,
            "input": arguments,
            "function": {"name": name, "arguments": arguments},
        }

    junk = [{"type": "tool_use"}, {"type": "tool_use", "function": "x"}, call(7, {}), call(" ", {})]
    junk += [None, 3, []] if api == "openai" else []  # Among Anthropic's blocks, these make it no reply at all.
    assert (await ask(Raw(200, body_with(api, junk)))).fault is Fault.EMPTY
    reply = await ask(Raw(200, body_with(api, [*junk, call("a", None), call("b", ""), call("c\ud800", {"d": [1]})])))
    assert [(made.name, made.arguments) for made in reply.calls] == [("a", "{}"), ("b", "{}"), ("c?", '{"d":[1]}')]


@QUICK
@given(JUNK)
def test_any_list_of_calls_can_be_read_and_stored(calls):
    for api, kind in (("openai", OpenAi), ("anthropic", Anthropic)):
        reply = Reply(calls=kind.read(body_with(api, calls)).calls)
        assert msgspec.json.decode(msgspec.json.encode(reply), type=Reply) == reply


async def test_a_call_that_is_said_to_have_cost_no_output_has_unknown_usage(api, ask):
    call = {"type": "tool_use", "name": "a", "function": {"name": "a"}}
    usage = {"prompt_tokens": 9, "completion_tokens": 0, "input_tokens": 9, "output_tokens": 0}
    reply = await ask(Raw(200, body_with(api, [call]) | {"usage": usage}))
    assert (len(reply.calls), reply.tokens) == (1, None)


async def test_a_server_that_takes_no_tools_names_the_setting(api, ask):
    refusals = [
        (400, "library/gemma:2b does not support tools"),
        (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        (400, "Invalid schema for function 'web_search'"),
        (404, "No endpoints found that support tool use."),
        (500, "tools param requires --jinja flag"),
    ]
    for outcome in [mock.rejected("tools"), *(Raw(status, {"error": {"message": m}}) for status, m in refusals)]:
        reply = await ask(outcome)
        assert (reply.fault, f"models.{api}:m.tool_calls=text" in reply.message) == (Fault.SETTING, True), outcome
    assert (await ask(mock.rejected("tools"))).tokens == Tokens()


async def test_other_errors_keep_their_meaning(ask):
    assert (await ask(mock.rejected("tools"), tools=())).fault is Fault.REJECTED
    assert (await ask(mock.overflow())).fault is Fault.OVERFLOW
    assert (await ask(mock.server_error())).fault is Fault.SERVER_ERROR
    assert "was not found" in (await ask(mock.unknown_model())).message
    reply = await ask(Raw(400, {"error": {"code": "tool_use_failed", "message": "Failed to call a function."}}))
    assert (reply.fault, reply.tokens) == (Fault.BAD_REPLY, None)


async def test_the_worst_case_bounds_the_bill_at_a_token_a_byte(api, ask, server):
    arrays = {"$ref": "#/$defs/a", "$defs": {"a": {"properties": {str(n): {"type": "array"} for n in range(300)}}}}
    many = tuple(Function(name=f"t{n}", description="", parameters={}) for n in range(128))
    for tools in (TOOLS[1:], many, (Function(name="t", description="", parameters=arrays),)):
        reply = await ask(tool_calls(("t", {})), tools=tools)
        assert mock.TOOL_PREAMBLE < reply.tokens.input <= worst_case(request(api, tools=tools)).input


@pytest.mark.parametrize(
    ("schema", "rest"),
    [
        ({}, {"properties": {}}),
        (QUERY | {"$schema": "http://json-schema.org/draft-07/schema#"}, QUERY),
        ({"$ref": "#/$defs/Q", "$defs": {"Q": QUERY}}, QUERY | {"$defs": {"Q": QUERY}}),
        ({"allOf": [QUERY, {"properties": {"b": TEXT}}]}, QUERY | {"properties": {"query": TEXT, "b": TEXT}}),
        (
            {"oneOf": [QUERY, {"properties": {"query": {"type": "null"}}}]},
            {"properties": {"query": {"anyOf": [TEXT, {"type": "null"}]}}},
        ),
        (
            {"properties": {"default": {"type": "array"}, "b": {"default": {"type": "array"}}}},
            {"properties": {"default": {"type": "array", "items": {}}, "b": {"default": {"type": "array"}}}},
        ),
    ],
)
def test_a_schema_becomes_a_plain_object_that_takes_the_same_arguments(schema, rest):
    assert acceptable(schema) == {"type": "object"} | rest
    jsonschema.validate({"query": "x"}, acceptable(schema))


@QUICK
@given(st.dictionaries(st.sampled_from(KEYS.split()), JUNK, max_size=5))
def test_any_schema_gets_an_object_at_its_root_and_is_left_as_it_was(schema):
    before = copy.deepcopy(schema)
    sent = json.loads(json.dumps(acceptable(schema)))
    assert (sent["type"], type(sent["properties"]), schema) == ("object", dict, before)
    assert not {"anyOf", "oneOf", "allOf", "$ref"} & sent.keys()
