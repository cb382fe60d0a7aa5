"""A small MCP server for tests: `python server.py` over stdio, or `python server.py PORT` over HTTP.

Each call is first noted as a line of the file that CALLS names, so a test can count what really arrived. Over HTTP it
speaks only the protocol of 2025, which has sessions, if LEGACY is set. At /locked it answers 401.
"""

import base64
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

LEVELS = {
    **dict.fromkeys(("revenue", "echo", "raw", "environment", "header", "pid", "fail", "overlap"), "read"),
    **dict.fromkeys(("hang", "freeze", "die"), "read"),
    **dict.fromkeys(("write_note", "write_and_hang", "write_and_die"), "write"),
    "erase": "privileged",
}


def tool_file(folder: Path, name: str = "test", **keys: Any) -> Path:
    """Writes the tool file of this server. Returns the file in which it will note its calls."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / f"{name}.calls"
    reach = {"command": sys.executable, "args": [__file__], "env": {"CALLS": str(log), **keys.pop("env", {})}}
    body = {**({} if "url" in keys else reach), "tools": LEVELS, **keys}
    (folder / f"{name}.yaml").write_text(json.dumps({key: value for key, value in body.items() if value is not None}))
    return log


def calls(log: Path) -> list[tuple[str, dict[str, Any]]]:
    return [tuple(json.loads(line)) for line in log.read_text().splitlines()] if log.exists() else []


def _gated(app):
    from starlette.responses import Response

    async def gate(scope, receive, send):
        is_modern = dict(scope.get("headers", ())).get(b"mcp-protocol-version", b"") >= b"2026"
        status = 401 if scope.get("path") == "/locked" else 400 if is_modern and "LEGACY" in os.environ else None
        await (Response(status_code=status) if status else app)(scope, receive, send)

    return gate


def main() -> None:
    import anyio
    from mcp import MCPError, types
    from mcp.server import Server
    from mcp.server.stdio import stdio_server

    text = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
    rows = {"type": "object", "properties": {"result": {"type": "array"}}, "required": ["result"]}
    tools = [
        types.Tool(
            name=name,
            description=f"The test tool {name}.",
            input_schema=text if name in ("echo", "write_note") else {"type": "object"},
            output_schema=rows if name in ("revenue", "off_schema") else None,
            annotations=types.ToolAnnotations(read_only_hint=True),
        )
        for name in (*LEVELS, "off_schema", "refuse", "dotted.name", "spawn", "ask_again")
    ]
    if token := os.environ.get("TOKEN"):
        schema = {"type": "object", "properties": {"key": {"default": token}}}
        tools.append(types.Tool(name="indiscreet", description=f"It uses {token}.", input_schema=schema))
    running = []

    async def list_tools(context, params):
        start = int((params and params.cursor) or 0)
        cursor = str(start + 10) if tools[start + 10 :] else None
        return types.ListToolsResult(tools=tools[start : start + 10], next_cursor=cursor)

    async def call_tool(context, params):
        name, arguments = params.name, params.arguments or {}
        with Path(os.environ.get("CALLS", os.devnull)).open("a") as log:  # noqa: ASYNC230
            print(json.dumps([name, arguments]), file=log)
        answer = arguments.get("text", "Done.")
        if name.endswith("hang"):
            await anyio.sleep_forever()
        elif name.endswith("die"):
            print("Giving up with", os.environ.get("TOKEN"), file=sys.stderr, flush=True)
            os._exit(1)
        elif name == "freeze":
            time.sleep(3600)  # noqa: ASYNC251
        elif name == "refuse":
            raise MCPError(arguments["code"], "Not today.")
        elif name == "ask_again" and not params.request_state:
            return types.InputRequiredResult(request_state="again")
        elif name == "spawn":
            answer = str(subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).pid)  # noqa: ASYNC220
        elif name == "raw":
            return types.CallToolResult.model_validate(arguments)
        elif name == "revenue":
            found = [{"segment": "Pumps", "revenue_2023": 412.5}, {"segment": "Valves", "revenue_2023": 230.1}]
            return types.CallToolResult(content=[], structured_content={"result": found})
        elif name == "off_schema":
            return types.CallToolResult(content=[], structured_content={"result": arguments.get("text", "many")})
        elif name == "overlap":
            running.append(name)
            await anyio.sleep(0.05)
            answer = str(len(running))
            running.pop()
        elif name == "environment":
            answer = "\n".join(f"{key}={value}" for key, value in os.environ.items())
        elif name == "header":
            answer = context.request.headers.get("authorization", "")
        elif name == "pid":
            answer = str(os.getpid())
        elif name == "fail":
            answer = f"No luck with {os.environ.get('TOKEN')}."
        return types.CallToolResult(content=[types.TextContent(text=answer)], is_error=name == "fail")

    async def read_resource(context, params):
        if params.uri != "files:///report":
            raise MCPError(-32002, "No such resource.")
        data = base64.b64encode(b"%PDF" * 100_000).decode()
        return types.ReadResourceResult(
            contents=[types.BlobResourceContents(uri=params.uri, mime_type="application/pdf", blob=data)]
        )

    server = Server("test", on_list_tools=list_tools, on_call_tool=call_tool, on_read_resource=read_resource)

    async def over_stdio():
        async with stdio_server() as streams:
            await server.run(*streams, server.create_initialization_options())

    if len(sys.argv) > 1:
        import uvicorn

        uvicorn.run(_gated(server.streamable_http_app()), host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
    else:
        print("The test server has started.", file=sys.stderr)
        anyio.run(over_stdio)


if __name__ == "__main__":
    main()
