"""One MCP session, over stdio or HTTP. A task of its own holds it open, as the SDK requires."""

import logging
import os
import shutil
import sys
import sysconfig
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import anyio
from anyio.abc import TaskGroup

from swarm.config.tool_files import ToolFile, filled
from swarm.roles.tools import supervisor
from swarm.roles.tools.secrets import hidden

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import Tool

START_SECONDS = 300.0  # A first start may download the server. It goes on when its callers have given up.
MAX_PAGES = 100
_MAX_EVENT_BYTES = 128 * 2**20
_KEPT_STDERR_BYTES = 16_384
_QUOTING_LOGGERS = ("mcp.client", "mcp.shared", "client", "httpx2", "httpcore2")  # They quote URLs and replies.


class Session:
    client: "Client"

    def __init__(self, file: ToolFile, tasks: TaskGroup) -> None:
        self.tools: list[Tool] = []
        self.settled = anyio.Event()  # It has started, or failed to.
        self.problem: str | None = None
        self.calls = 0  # In flight.
        self.is_retired = False
        self._file = file
        self._scope = anyio.CancelScope()
        self._stderr = b""
        self._status: int | None = None
        tasks.start_soon(self._hold)

    async def list_tools(self) -> None:
        tools, cursor = [], None
        for _ in range(MAX_PAGES):
            page = await self.client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                self.tools = tools
                return
        raise ValueError(f"its list of tools has more than {MAX_PAGES} pages")

    @contextmanager
    def calling(self) -> Iterator["Client"]:
        self.calls += 1
        try:
            yield self.client
        finally:
            self.calls -= 1
            if self.is_retired:
                self.retire()

    def retire(self) -> None:
        """It ends with its last call, since that may be a write."""
        self.is_retired = True
        if not self.calls:
            self._scope.cancel()

    def explain(self, error: BaseException) -> str:
        """The error and the server's last words, without secrets."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        secrets = self._file.secrets()
        text = " ".join(hidden(str(error) or type(error).__name__, secrets).split())[:300].rstrip(".")
        if self._status:
            text += f" (HTTP {self._status})"
        last_words = " ".join(hidden(self._stderr.decode(errors="replace"), secrets).split())[-300:]
        return f"{text}. Its last output: {last_words}" if last_words else f"{text}."

    async def _hold(self) -> None:
        try:
            with self._scope:
                await self._open_and_wait()
        except Exception as error:  # It must not reach the worker's task group.
            self.problem = self.explain(error)
        finally:
            self.problem = self.problem or "It did not answer."
            self.is_retired = True
            self.settled.set()

    async def _open_and_wait(self) -> None:
        from mcp import Client

        for name in _QUOTING_LOGGERS:
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._scope.deadline = anyio.current_time() + START_SECONDS
        async with AsyncExitStack() as stack:
            transport = await (self._over_http(stack) if self._file.url else self._over_stdio(stack))
            self.client = await stack.enter_async_context(Client(transport, cache=None, validate_tool_results=False))
            await self.list_tools()
            self._scope.deadline = float("inf")
            self.settled.set()
            await anyio.sleep_forever()

    async def _over_http(self, stack: AsyncExitStack) -> Any:
        import httpx2
        from mcp.client.streamable_http import streamable_http_client

        async def note_status(response: httpx2.Response) -> None:
            if response.request.method == "POST":  # The SDK's error does not tell 401 from 500.
                self._status = response.status_code if response.is_error else None

        http = httpx2.AsyncClient(
            headers={name: filled(value) for name, value in self._file.headers.items()},
            timeout=httpx2.Timeout(None, connect=10),
            event_hooks={"response": [note_status]},
        )
        return streamable_http_client(
            filled(self._file.url or ""),
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=_MAX_EVENT_BYTES,
            keep_open_on_network_error=True,
        )

    async def _over_stdio(self, stack: AsyncExitStack) -> Any:
        from mcp import StdioServerParameters, stdio_client

        file = self._file
        command = [_program(file), *(_at_home(str(argument)) for argument in file.args)]
        process = StdioServerParameters(
            command=sys.executable,
            args=["-I", "-S", supervisor.__file__, str(os.getpid()), *command],
            env={name: filled(value) for name, value in file.env.items()},
            cwd=file.cwd,
        )
        return stdio_client(process, await stack.enter_async_context(self._keeping_stderr()))

    @asynccontextmanager
    async def _keeping_stderr(self) -> AsyncIterator[TextIO]:
        async def drain() -> None:
            while True:
                await anyio.wait_readable(source)
                self._stderr = (self._stderr + os.read(source.fileno(), 65_536))[-_KEPT_STDERR_BYTES:]

        read_end, write_end = os.pipe()
        with os.fdopen(read_end, "rb") as source, os.fdopen(write_end, "w") as sink:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(drain)
                yield sink
                tasks.cancel_scope.cancel()


def _program(file: ToolFile) -> str:
    """Our own environment comes first, so `python` is one that has the MCP library, even under systemd."""
    command = _at_home(file.command or "")
    if "/" in command:
        return command  # The process looks for it from its own folder.
    folders = os.pathsep.join((sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)))
    if found := shutil.which(command, path=folders):
        return os.path.abspath(found)  # noqa: PTH100  # A link to Python must not be followed out of its environment.
    hint = "; its arguments go under args" if " " in command else ""
    raise FileNotFoundError(f"The command {command.split()[0]} is not on PATH{hint}")


def _at_home(text: str) -> str:
    return os.path.expanduser(text) if text.startswith("~/") else text  # noqa: PTH111
