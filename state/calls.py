"""The request, reply and faults of a model call, and its worst-case use of tokens."""

from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from swarm.state.tool_schemas import acceptable

# For the chat template and whatever a provider wraps around a schema.
MARGIN_TOKENS = 400
# For the instructions that a provider adds when there are tools (Anthropic lists up to 675), and around each tool.
TOOLS_MARGIN_TOKENS, TOOL_MARGIN_TOKENS = 1000, 40
Count = Annotated[int, Meta(ge=0, le=10**12)]


class Fault(StrEnum):
    """Why a call brought no usable reply."""

    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"  # Turned away for now: 503 or 529.
    UNREACHABLE = "unreachable"  # The request never left.
    SERVER_ERROR = "server_error"  # Any other 5xx, a dropped connection, or a 200 that is not the API's reply.
    TIMEOUT = "timeout"
    LOST = "lost"  # Its worker died.
    KEY = "key"  # Missing or rejected.
    QUOTA = "quota"
    SETTING = "setting"  # An unknown provider or model, or a parameter that it does not take.
    REJECTED = "rejected"  # Any other 4xx.
    OVERFLOW = "overflow"  # The request does not fit in the context.
    TRUNCATED = "truncated"  # The reply was cut off at the output cap.
    REFUSAL = "refusal"
    EMPTY = "empty"
    BAD_REPLY = "bad_reply"  # Text that is not the JSON that was asked for.
    UNFUNDED = "unfunded"  # Never sent, for want of budget.


# What would let a failed call succeed. The coordinator applies the first two, and the worker the rest.
Remedy = Literal[
    "room_to_think",
    "text_tools",
    "no_temperature",
    "other_cap_field",
    "simpler_json",
    "lower_cap",
    "responses",
    "no_thinking",
]


class Function(msgspec.Struct, frozen=True, kw_only=True):
    """A tool as a model is offered it."""

    name: str
    description: str
    parameters: dict[str, Any]  # JSON Schema.


class FunctionCall(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    arguments: str  # Meant to be JSON, and kept as the model wrote it.


class Request(msgspec.Struct, frozen=True, kw_only=True):
    """It names a provider but no endpoint or key: those come from the config of the worker that makes the call."""

    model: str  # PROVIDER:NAME
    system: str  # Spells out the reply's shape, so it is enough without `reply_schema`.
    user: str
    reply_schema: dict[str, Any]  # JSON Schema with no $ref, every object closed and every field required.
    structured: Literal["schema", "json", "prompt"] = "schema"
    max_output_tokens: int
    cap_field: Literal["max_tokens", "max_completion_tokens"] | None = None  # None leaves it to the endpoint's kind.
    temperature: float | None = None  # None is not sent, here and below.
    effort: str | None = None
    tools: tuple[Function, ...] = ()  # For native tool calls. `structured` is then "prompt".


class Tokens(msgspec.Struct, frozen=True, array_like=True):
    input: Count = 0  # With those that the provider read from its cache or wrote to it.
    output: Count = 0  # With reasoning.

    @property
    def total(self) -> int:
        return self.input + self.output


class Reply(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str = ""  # Raw, and kept for the trace even if there is a fault.
    calls: tuple[FunctionCall, ...] = ()
    tokens: Tokens | None = None  # Zero if the provider turned the call away. None if nobody knows what it used.
    version: str | None = None  # The model's name as the provider reports it.
    fault: Fault | None = None
    message: str = ""  # A sentence about the fault. It may reach the report, so it has none of the provider's words.
    detail: str = ""  # The provider's own error message, shortened and without the key.
    retry_after: Annotated[float, Meta(ge=0)] | None = None  # Seconds.
    remedy: Remedy | None = None


def offered(tool: Function, schema_key: str = "parameters") -> dict[str, Any]:
    """As it is sent."""
    return {"name": tool.name, "description": tool.description, schema_key: acceptable(tool.parameters)}


def input_bytes(request: Request) -> int:
    schema = msgspec.json.encode(request.reply_schema) if request.structured == "schema" else b""
    tools = sum(len(msgspec.json.encode(offered(tool))) for tool in request.tools)
    return len(request.system.encode()) + len(request.user.encode()) + len(schema) + tools


def worst_case(request: Request) -> Tokens:
    """No tokenizer makes more than one token of a byte."""
    tools = TOOLS_MARGIN_TOKENS + TOOL_MARGIN_TOKENS * len(request.tools) if request.tools else 0
    return Tokens(input_bytes(request) + MARGIN_TOKENS + tools, request.max_output_tokens)


def price(tokens: Tokens, per_million_in: float | None, per_million_out: float | None) -> Decimal | None:
    if per_million_in is None or per_million_out is None:
        return None
    return (tokens.input * Decimal(str(per_million_in)) + tokens.output * Decimal(str(per_million_out))) / 1_000_000


class BadReply(Exception):
    """The message can be shown to the model. It may quote the reply, so it stays out of the report."""
