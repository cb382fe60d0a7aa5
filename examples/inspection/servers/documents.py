"""An MCP server that adds Markdown documents to one folder and replaces none: `python documents.py FOLDER`."""

import sys
from pathlib import Path
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

server = MCPServer("documents")


@server.tool()
def save(name: Annotated[str, Field(pattern=r"^\w[\w-]{0,60}\.md$")], text: str) -> str:
    """Save a new document under a name such as stock-2025-01-31.md."""
    folder = Path(sys.argv[1])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ToolError(f"Cannot save {name}: {error.strerror}.") from error
    return f"The document {name} was saved."


server.run()
