"""`swarm mcp`: an MCP server over stdio with the tools audit, ask, status and facts."""

import logging
from itertools import count
from typing import Any

import anyio
import msgspec
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from swarm.client import Client
from swarm.errors import UsageError
from swarm.server.mcp.folders import Folders
from swarm.server.mcp.handlers import Handlers
from swarm.server.mcp.tools import ARGUMENTS, INSTRUCTIONS, listing
from swarm.state.phrases import clip

Context = ServerRequestContext[Any, Any]
log = logging.getLogger(__name__)


async def serve(client: Client, folders: Folders, *, uses_model: bool) -> None:
    """Until stdin closes. A task that is unfinished then is taken up when its status is next asked for."""

    async def list_tools(context: Context, params: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=listing(uses_model=uses_model))

    async def call_tool(context: Context, params: CallToolRequestParams) -> CallToolResult:
        return await _call(handlers, context, params)

    instructions = INSTRUCTIONS.format(", ".join(map(str, folders.roots)))
    server = Server("factswarm", instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool)
    async with client, anyio.create_task_group() as tasks, stdio_server() as (reading, writing):
        handlers = Handlers(client, folders, tasks)
        await server.run(reading, writing, server.create_initialization_options())
        tasks.cancel_scope.cancel()


async def _call(handlers: Handlers, context: Context, params: CallToolRequestParams) -> CallToolResult:
    if (kind := ARGUMENTS.get(params.name)) is None:
        return _error(f"There is no such tool. The tools are {', '.join(ARGUMENTS)}.")
    try:
        # Agents often write null for what they mean to leave out.
        asked = msgspec.convert({k: v for k, v in (params.arguments or {}).items() if v is not None}, kind)
    except msgspec.ValidationError as error:
        return _error(f"{clip(str(error), 200)}. `{params.name}` takes {', '.join(kind.__struct_fields__)}.")
    steps = count(1)
    try:
        reply = await handlers.call(asked, lambda line: context.session.report_progress(next(steps), None, line))
    except UsageError as error:
        return _error(str(error))
    except Exception:  # Its words may name paths outside the folders.
        log.exception("The tool %s failed.", params.name)
        return _error("The server failed. The cause is in its log, on stderr.")
    text = TextContent(type="text", text=msgspec.json.encode(reply).decode())
    return CallToolResult(content=[text], structured_content=msgspec.to_builtins(reply))


def _error(message: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=message)], is_error=True)
