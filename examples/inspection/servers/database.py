"""An MCP server that reads one SQLite database and cannot change it: `python database.py FILE`."""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

MAX_ROWS = 200
MAX_SECONDS = 10
# A read-only connection would still allow ATTACH and VACUUM INTO, which create files.
READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
server = MCPServer("database")


@server.tool()
def tables() -> str:
    """The definitions of all tables and views."""
    rows = query("SELECT sql FROM sqlite_master WHERE type IN ('table', 'view')")["rows"]
    return "\n\n".join(" ".join(sql.split()) for [sql] in rows)


@server.tool()
def query(sql: str) -> dict[str, Any]:
    """Run one SQLite SELECT."""
    deadline = time.monotonic() + MAX_SECONDS
    try:
        with closing(sqlite3.connect(f"{Path(sys.argv[1]).absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)
            database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            cursor = database.execute(sql)
            columns, rows = [column[0] for column in cursor.description or ()], cursor.fetchmany(MAX_ROWS + 1)
    except sqlite3.Error as error:
        raise ToolError(f"SQLite says: {error}.") from error
    if len(rows) > MAX_ROWS:
        raise ToolError(f"That gives more than {MAX_ROWS} rows. Count them, or add a LIMIT.")
    return {"columns": columns, "rows": [["(binary)" if isinstance(c, bytes) else c for c in row] for row in rows]}


server.run()
