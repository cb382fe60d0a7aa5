"""The built-in tools: fetch, web search and calculate. All are read-only."""

from typing import Any

from swarm.config.settings import Settings
from swarm.roles.tools.builtin.arithmetic import evaluate
from swarm.roles.tools.builtin.host_limits import HostLimiter
from swarm.state.failure import JobError
from swarm.state.tools import CALCULATE, FETCH, SEARCH, ToolOutput, ToolSpec

SWITCHES = {SEARCH: "tools.searxng.base_url or tools.serper.key_env", FETCH: "urls.enabled"}  # What turns each on.
_ARGUMENTS = {SEARCH: "query", FETCH: "url", CALCULATE: "expression"}
_DESCRIPTIONS = {
    SEARCH: "Search the web with a few keywords.",
    FETCH: "Read the web page or document at a URL.",
    CALCULATE: "Exact arithmetic: + - * / ^ ( ) 5% round(x, 2) abs min max sum days(2023-01-31, 2024-03-01).",
}


class BuiltIn:
    """`settings` must be the operator's."""

    def __init__(self, settings: Settings) -> None:
        tools = settings.tools
        self._settings = settings
        self._turns = HostLimiter(tools.fetch.per_host, tools.fetch.spacing_seconds)
        self._specs = []
        if tools.searxng.base_url or tools.serper.key_env:
            self._specs.append(_spec(SEARCH, timeout_seconds=tools.search.timeout_seconds))
        if settings.urls.enabled is not False:
            self._specs.append(_spec(FETCH, timeout_seconds=tools.fetch.timeout_seconds))
        self._specs.append(_spec(CALCULATE))

    def specs(self) -> list[ToolSpec]:
        return list(self._specs)

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[ToolOutput, bytes]:
        """One attempt, under the tool's own deadline. The bytes are the file that `fetch` got. Raises JobError."""
        if all(spec.name != tool for spec in self._specs):
            raise JobError("unknown_tool", f"this worker has only {', '.join(spec.name for spec in self._specs)}")
        text = arguments.get(_ARGUMENTS[tool])
        if not isinstance(text, str) or not (text := text.encode(errors="replace").decode().strip()):
            raise JobError("bad_arguments", f"{tool} needs the argument {_ARGUMENTS[tool]}, as text")
        if tool == FETCH:
            from swarm.roles.tools.builtin.fetch import fetch_file

            return await fetch_file(text, self._settings, self._turns)
        if tool == SEARCH:
            from swarm.roles.tools.builtin.search import search

            return ToolOutput(hits=await search(text, self._settings.tools)), b""
        try:
            result = evaluate(text)
        except ValueError as error:
            return ToolOutput(text=str(error), is_error=True), b""
        return ToolOutput(text=f"{' '.join(text.removesuffix('=').split())} = {result:f}"), b""


def _spec(name: str, **limits: Any) -> ToolSpec:
    schema = {"type": "object", "properties": {_ARGUMENTS[name]: {"type": "string"}}, "required": [_ARGUMENTS[name]]}
    return ToolSpec(
        name=name, server=name, description=_DESCRIPTIONS[name], input_schema=schema, permission="read", **limits
    )
