"""The client of one MCP server: restarts, concurrency, timeouts and permissions.

Every use has two parts. The first sends nothing that acts: it waits for room, asks the server for its tools, and
starts it anew if it does not answer. A failure there may be retried. The second is the call, and from then on a
write that gets no answer has an unknown outcome.
"""

import hashlib
import re
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING

import anyio
from anyio.abc import TaskGroup

from swarm.config.tool_files import ToolFile
from swarm.roles.tools.results import as_error, as_output
from swarm.roles.tools.schemas import misfit
from swarm.roles.tools.secrets import hidden, hidden_within
from swarm.roles.tools.session import Session
from swarm.state.failure import JobError
from swarm.state.tools import Permission, ToolInput, ToolOutput, ToolSpec

if TYPE_CHECKING:
    from mcp.types import CallToolResult, Tool

READY_SECONDS = 25.0  # For the first part. A tool's job has 30 s beyond the tool's own timeout.
IDLE_ANSWER_SECONDS = 5.0
LINK_SECONDS, MAX_LINKS = 15.0, 3
_DESCRIPTION_CHARACTERS = 1000
_LEVELS = ("read", "write", "privileged")


class Server:
    def __init__(self, name: str, file: ToolFile, tasks: TaskGroup, max_document: int) -> None:
        self._max_document = max_document
        self.name = name
        self.file = file
        self._tasks = tasks
        self._room = anyio.Semaphore(file.concurrency)
        self._connection: Session | None = None
        self._is_closed = False

    async def specs(self) -> list[ToolSpec]:
        """Raises JobError."""
        offered = await self._ready(anyio.current_time() + READY_SECONDS)
        names = [tool.name for tool in offered.tools]
        if missing := [name for name in self.file.tools or () if name not in names]:
            problem = f"The server {self.name} has no tool {', '.join(missing)}. It has: {', '.join(names)[:500]}."
            raise JobError("bad_tool_file", problem)
        return [
            ToolSpec(
                name=name,
                server=self.name,
                description=hidden(tool.description or tool.title or "", self.file.secrets())[:_DESCRIPTION_CHARACTERS],
                input_schema=hidden_within(tool.input_schema, self.file.secrets()),
                permission=self.file.level(tool.name) or "write",
                timeout_seconds=self.file.timeout_seconds,
                retries=self.file.retries,
            )
            for name, tool in self._allowed(offered).items()
        ]

    def permission(self, wanted: ToolInput) -> Permission:
        """The tool's level, by the file alone. Raises JobError if the tool is not allowed or not approved."""
        levels = {full_name(self.name, name): self.file.level(name) for name in self.file.tools or ()}
        level = levels.get(wanted.tool) if levels else self.file.permission
        if level is None:
            raise JobError("unknown_tool", f"The file of the server {self.name} does not allow {wanted.tool}.")
        if _LEVELS.index(level) > _LEVELS.index(wanted.approved):
            raise JobError("not_approved", f"{wanted.tool} has the level {level}, and the call has {wanted.approved}.")
        return level

    async def call(self, wanted: ToolInput) -> tuple[ToolOutput, bytes]:
        """One attempt. Raises JobError."""
        is_read = self.permission(wanted) == "read"
        deadline = anyio.current_time() + READY_SECONDS
        async with AsyncExitStack() as stack:
            with anyio.CancelScope(deadline=deadline) as waiting:
                await stack.enter_async_context(self._room)
            if waiting.cancelled_caught:
                problem = f"The server {self.name} had no room for {READY_SECONDS:g} s. Raise concurrency in its file."
                raise JobError("server_busy", problem, retry=True)
            connection = await self._ready(deadline)
            if (tool := self._allowed(connection).get(wanted.tool)) is None:
                raise JobError("unknown_tool", f"The server {self.name} does not have {wanted.tool}.")
            if problem_found := misfit(tool.input_schema, wanted.arguments):
                raise JobError(
                    "bad_arguments", f"Its arguments are wrong. {hidden(problem_found, self.file.secrets())}"
                )
            return await self._send(connection, tool, wanted, is_read)

    def close(self) -> None:
        self._is_closed = True
        if self._connection:
            self._connection.retire()

    async def _send(
        self, connection: Session, tool: "Tool", wanted: ToolInput, is_read: bool
    ) -> tuple[ToolOutput, bytes]:
        from mcp import MCPError
        from mcp.types import INVALID_PARAMS

        try:
            with connection.calling() as client, anyio.fail_after(self.file.timeout_seconds):
                # The client sends a call again when a server asks for that. Its session never does.
                result = await (client if is_read else client.session).call_tool(tool.name, wanted.arguments)
        except TimeoutError:
            code, problem = "timeout", f"{wanted.tool} gave no answer in {self.file.timeout_seconds:g} s."
        except Exception as error:
            if isinstance(error, MCPError) and error.code == INVALID_PARAMS:
                return as_error(str(error), self.file), b""
            code, problem = "server_failed", f"The server {self.name} failed in the call: {connection.explain(error)}"
        else:
            await self._follow_links(connection, result)
            about = tool.output_schema, wanted.arguments, self.file, self._max_document
            return await anyio.to_thread.run_sync(as_output, result, *about)
        raise JobError(code if is_read else "unknown_outcome", problem, retry=is_read)

    async def _follow_links(self, connection: Session, result: "CallToolResult") -> None:
        """Only the server itself is asked for what it links to. A link that it does not serve stays a link.

        A longer list is one to choose from, and not the answer.
        """
        from mcp.types import EmbeddedResource

        links = [block for block in result.content if block.type == "resource_link"]
        with connection.calling() as client, anyio.move_on_after(LINK_SECONDS):
            for link in links if len(links) <= MAX_LINKS and not result.is_error else ():
                with suppress(Exception):
                    if (link.size or 0) <= self._max_document:
                        found = (await client.read_resource(link.uri)).contents
                        result.content += [EmbeddedResource(resource=resource) for resource in found]

    async def _ready(self, deadline: float) -> Session:
        """A connection that has just listed its tools."""
        with anyio.CancelScope(deadline=deadline):
            if (old := self._connection) and old.settled.is_set() and not old.is_retired:
                # A server that does one thing at a time is silent while it works.
                with (
                    suppress(Exception),
                    anyio.move_on_after(IDLE_ANSWER_SECONDS + old.calls * self.file.timeout_seconds),
                ):
                    await old.list_tools()
                    if not old.is_retired:
                        return old
                old.retire()
            if self._is_closed:
                raise JobError("server_down", f"The file of the server {self.name} has just changed.", retry=True)
            if self._connection is None or self._connection.is_retired:
                self._connection = Session(self.file, self._tasks)
            new = self._connection
            await new.settled.wait()
            if new.is_retired:
                problem = new.problem or "It was stopped."
                raise JobError("server_down", f"The server {self.name} is not available: {problem}", retry=True)
            return new
        raise JobError("server_down", f"The server {self.name} was not ready in {READY_SECONDS:g} s.", retry=True)

    def _allowed(self, connection: Session) -> dict[str, "Tool"]:
        return {full_name(self.name, tool.name): tool for tool in connection.tools if self.file.level(tool.name)}


def full_name(server: str, tool: str) -> str:
    """SERVER__TOOL. A name that a provider would refuse is rewritten, and a hash keeps it apart from its like."""
    name = f"{server}__{tool}"
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if safe == name and len(name) <= 64:
        return name
    return f"{safe[:55]}_{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
