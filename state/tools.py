"""The data types of tools: their specifications, inputs and outputs."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from swarm.state.failure import Failure
from swarm.state.task import Sha256

Permission = Literal["read", "write", "privileged"]
ToolName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}\Z")]  # What both providers take as a function's name.
SEARCH, FETCH, CALCULATE, SOURCES = "web_search", "fetch", "calculate", "search_sources"  # The built-in tools.


class ToolSpec(msgspec.Struct, frozen=True, kw_only=True):
    """It holds no command, address or secret: those stay in the config of the worker that runs it."""

    name: ToolName  # SERVER__TOOL, or the name of a built-in tool.
    server: str  # The name of its tool file. A built-in tool is its own server.
    description: str
    input_schema: dict[str, Any]
    permission: Permission = "write"
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 15.0
    retries: Annotated[int, Meta(ge=0, le=20)] = 2


class ListInput(msgspec.Struct, frozen=True, kw_only=True):
    servers: tuple[str, ...] | None = None  # None for all that the worker has.


class Listed(msgspec.Struct, frozen=True, kw_only=True):
    tools: tuple[ToolSpec, ...] = ()
    down: dict[str, Failure] = {}  # By server.


class ToolInput(msgspec.Struct, frozen=True, kw_only=True):
    tool: ToolName
    arguments: dict[str, Any]
    approved: Permission = "read"  # A worker refuses a tool that its own config puts at a higher level.
    approved_at: float = 0.0  # Unix time.
    fresh: bool = False  # The task has written something, so no cached result will do.


class Hit(msgspec.Struct, frozen=True, kw_only=True):
    url: str
    title: str = ""
    snippet: str = ""


class ToolOutput(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A search gives `hits`, and a calculation or the tool's own error gives `text`. All else is a file to read."""

    text: str = ""
    is_error: bool = False
    hits: tuple[Hit, ...] = ()
    blob: Sha256 | None = None
    suffix: str = ""  # Chooses the file's reader, such as ".md".
    title: str | None = None
    is_cut: bool = False  # At the tool's output cap.
    age_seconds: float = 0.0  # Of a result that came from the cache.


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


OWN_SOURCES = ToolSpec(
    name=SOURCES,
    server=SOURCES,
    description="Search the task's own files and every page read so far, by keywords.",
    input_schema=object_schema(query={"type": "string"}),
    permission="read",
)
