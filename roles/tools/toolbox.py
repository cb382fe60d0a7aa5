"""A worker's tools: the built-in ones, and those of the MCP servers in its tool files."""

import time

import anyio
import msgspec
from anyio.abc import TaskGroup

from swarm.config.settings import Settings
from swarm.config.tool_files import ToolFile, read_tool_files
from swarm.config.validation import ConfigError
from swarm.roles.tools.builtin import SWITCHES, BuiltIn
from swarm.roles.tools.cache import Result, ResultCache
from swarm.roles.tools.server import Server
from swarm.state.failure import Failure, JobError
from swarm.state.tools import SEARCH, Listed, ToolInput, ToolSpec


class Toolbox:
    """`settings` must be the operator's. A server starts on first use and ends when `tasks` is cancelled."""

    def __init__(self, settings: Settings, tasks: TaskGroup) -> None:
        self._folder = settings.tools.folder
        self._tasks, self._max_bytes = tasks, settings.limits.max_bytes
        self._built_in = BuiltIn(settings)
        self._cache = ResultCache(settings.tools.cache_seconds)
        self._servers: dict[str, Server] = {}

    async def list(self, servers: tuple[str, ...] | None) -> Listed:
        """The tools of these servers, or of all. One that cannot be used goes in `down`."""
        built_in = {spec.server: spec for spec in self._built_in.specs()}
        found: dict[str, tuple[ToolSpec, ...]] = {}
        down: dict[str, Failure] = {}
        try:
            files = self._files()
        except JobError as error:
            files, down["tools.folder"] = {}, error.failure

        async def ask(name: str) -> None:
            try:
                found[name] = tuple(await self._server(name, files).specs())
            except JobError as error:
                down[name] = error.failure

        names = dict.fromkeys((*built_in, *files) if servers is None else servers)
        async with anyio.create_task_group() as asking:
            for name in names:
                if name in files or name not in built_in:
                    asking.start_soon(ask, name)
        own = (spec for name, spec in built_in.items() if name in names)
        tools = (*own, *(spec for name in names for spec in found.get(name, ())))
        return Listed(tools=tools, down=dict(sorted(down.items())))

    async def call(self, wanted: ToolInput) -> Result:
        """One attempt. The bytes are a file to read as a source. Raises JobError.

        For a write, a failure that may be retried means that the request never left.
        """
        name, is_of_server, _ = wanted.tool.partition("__")
        try:
            server = self._server(name, self._files()) if is_of_server else None
        except JobError as error:  # Only under this code is it known that nothing was sent.
            raise JobError("unknown_tool", error.failure.message) from None
        if server and server.permission(wanted) != "read":
            try:
                return await server.call(wanted)
            finally:
                self._cache.clear()  # One server may read what another writes.
        key, asked_at = _key(wanted), time.time()
        if not wanted.fresh and (cached := self._cache.get(key)):
            return cached
        result = await (server.call(wanted) if server else self._built_in.call(wanted.tool, wanted.arguments))
        self._cache.put(key, result, asked_at)
        return result

    def _files(self) -> dict[str, ToolFile | ConfigError]:
        """Read at every use, so that a level that was raised holds at once."""
        try:
            files = read_tool_files(self._folder)
        except ConfigError as error:
            raise JobError("bad_tool_file", str(error)) from None
        for name in [name for name, server in self._servers.items() if files.get(name) != server.file]:
            self._servers.pop(name).close()
            self._cache.clear()
        return files

    def _server(self, name: str, files: dict[str, ToolFile | ConfigError]) -> Server:
        if (file := files.get(name)) is None:
            problem = f"There is no file {name}.yaml in tools.folder. It has: {', '.join(files) or 'none'}."
            raise JobError("unknown_server", f"{name} is off. See {SWITCHES[name]}." if name in SWITCHES else problem)
        if isinstance(file, ConfigError):
            raise JobError("bad_tool_file", str(file))
        if name not in self._servers:
            self._servers[name] = Server(name, file, self._tasks, self._max_bytes)
        return self._servers[name]


def _key(wanted: ToolInput) -> bytes:
    if wanted.tool == SEARCH and isinstance(query := wanted.arguments.get("query"), str):
        return msgspec.json.encode((SEARCH, query.casefold().split()))
    return msgspec.json.encode((wanted.tool, wanted.arguments), order="sorted")
