"""An MCP server that posts {"text": ...} to the webhook at WEBHOOK_URL."""

import os

import httpx2
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import INTERNAL_ERROR

server = MCPServer("notify", log_level="WARNING")


@server.tool()
def send(text: str) -> str:
    """Send the team a short message."""
    try:
        reply = httpx2.post(os.environ["WEBHOOK_URL"], json={"text": text}, timeout=10)
    except httpx2.ConnectError as error:
        raise ToolError("The webhook cannot be reached, so nothing was sent.") from error
    except httpx2.HTTPError as error:
        # A ToolError says that nothing happened, and the model may then ask again. Here the message may be out.
        raise MCPError(INTERNAL_ERROR, "The webhook did not answer.") from error
    if reply.is_server_error:
        raise MCPError(INTERNAL_ERROR, f"The webhook failed with HTTP {reply.status_code}.")
    if not reply.is_success:
        raise ToolError(f"The webhook refused the message with HTTP {reply.status_code}.")
    return "The notification was sent."


server.run()
