"""Code that the two APIs share. No SDK validates the body of a 200 reply, so every field is checked here."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

import msgspec

from swarm.state.calls import Fault, FunctionCall, Request, Tokens

if TYPE_CHECKING:
    import httpx2

_MAX_TOKENS = 10_000_000  # No single call uses more.
_MAX_NAME_LENGTH = 200


class ApiReply(msgspec.Struct, frozen=True):
    text: str | None  # None if the body is not this API's reply.
    tokens: Tokens | None
    fault: Fault | None  # From the reason that the provider gives for stopping.
    calls: tuple[FunctionCall, ...] = ()
    has_thought: bool = False


class Wire(msgspec.Struct, frozen=True):
    """How a request is put to one model."""

    more: Mapping[str, Any]  # Fields of the body.
    responses: bool = False


class Api(Protocol):
    """One SDK's client. Making one imports the SDK, which takes seconds. The SDK's exceptions pass through."""

    def __init__(self, base_url: str, key: str, http: "httpx2.AsyncClient") -> None: ...

    async def send(self, request: Request, wire: Wire) -> bytes: ...

    async def list_models(self) -> bytes: ...

    @staticmethod
    def read(body: object) -> ApiReply: ...


async def post(sdk: Any, path: str, body: dict[str, Any]) -> bytes:
    """Past the SDK's typed methods, which walk the whole request and build objects of the reply."""
    from httpx2 import Response

    return bytes((await sdk.post(path, cast_to=Response, content=msgspec.json.encode(body))).content)


async def get(sdk: Any, path: str) -> bytes:
    from httpx2 import Response

    return bytes((await sdk.get(path, cast_to=Response)).content)


def at(value: Any, *path: str | int) -> Any:
    """None if the path leads nowhere."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def text_of(content: object) -> str | None:
    """Of a string, of null, or of a list of blocks, among which reasoning is left out."""
    if isinstance(content, list):
        parts = [at(block, "text") for block in content if at(block, "type") in ("text", None)]
    else:
        parts = ["" if content is None else content]
    if not all(isinstance(part, str) for part in parts):
        return None
    return _storable("".join(parts))


def calls_of(found: Iterable[tuple[object, object]]) -> tuple[FunctionCall, ...]:
    """From names and arguments. What has no name is no call. Bad arguments are kept, for the model to correct."""
    return tuple(
        FunctionCall(name=_storable(name.strip()[:_MAX_NAME_LENGTH]), arguments=_storable(_as_json(arguments)))
        for name, arguments in found
        if isinstance(name, str) and name.strip()
    )


def _as_json(arguments: object) -> str:
    if arguments is None or isinstance(arguments, str):
        return arguments if arguments and arguments.strip() else "{}"  # Some servers send nothing for no arguments.
    try:
        return json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
    except RecursionError:
        return "null"


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()  # Without lone surrogates.


def usage(inputs: list[Any], output: Any, has_written: bool) -> Tokens | None:
    """None unless it is believable: every request has input, and text or a call takes output."""
    if not all(type(count) is int and 0 <= count <= _MAX_TOKENS for count in (*inputs, output)):
        return None
    return Tokens(sum(inputs), output) if sum(inputs) and (output or not has_written) else None
