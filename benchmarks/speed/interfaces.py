"""Wall time through each way in, on a small report and on one with ten times the sections of a large one."""

import socket
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import anyio
import docx
import httpx2
from mcp import ClientSession, StdioServerParameters, stdio_client

from benchmarks.overhead.runs import SWARM, Run, fresh
from benchmarks.scaling import report
from benchmarks.speed.local import audit
from swarm.cli.handlers.up import is_listening

SECTIONS = (2, 100, 1000)


def measure(options: Namespace) -> Iterator[tuple[str, float]]:
    ways = {"run": _plain, "tie-out": _tie_out, "--annotate": _annotated, "serve": _served, "mcp": _by_agent}
    for way, timed in ways.items():
        for sections in SECTIONS:
            with fresh(report(sections)) as run:
                yield f"{way}, {sections:,} sections: wall s", timed(run, run.folder / "report.md")


def _plain(run: Run, source: Path) -> float:
    return audit(run, source).wall


def _tie_out(run: Run, source: Path) -> float:
    sentences = (line for line in source.read_text().splitlines() if line.endswith("."))
    (run.folder / "draft.md").write_text("\n\n".join(sentences))
    return audit(run, "draft.md", "--against", source).wall


def _annotated(run: Run, source: Path) -> float:
    """Each paragraph has a mistake."""
    document = docx.Document()
    for number, line in enumerate(line for line in source.read_text().splitlines() if line.endswith(".")):
        document.add_paragraph(f"{line} Its costs rose 50% from ${200 + number} million to ${220 + number} million.")
    document.save(str(run.folder / "report.docx"))
    return audit(run, "report.docx", "--annotate").wall


def _served(run: Run, source: Path) -> float:
    """From the upload to the report's page, on a server that is up."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    run.env["SWARM_SERVE_TOKEN"] = token = "a-token-for-this-benchmark"
    server = run.start(*SWARM, "serve", "--port", port)
    while server.poll() is None and not is_listening(port):
        time.sleep(0.05)
    headers = {"Authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600, trust_env=False) as client:
        started = time.monotonic()
        task = client.post("/tasks", files={"files": (source.name, source.read_bytes())}).raise_for_status().json()
        while (page := client.get(f"/tasks/{task['id']}/files/report.html")).status_code == httpx2.codes.CONFLICT:
            time.sleep(0.05)
        page.raise_for_status()
        return time.monotonic() - started


def _by_agent(run: Run, source: Path) -> float:
    async def call() -> float:
        server = StdioServerParameters(command=SWARM[0], args=[*SWARM[1:], "mcp", str(run.folder)], env=run.env)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            started = time.monotonic()
            reply = await session.call_tool("audit", {"paths": [str(source)]})
            if "goal_met" not in repr(reply):
                raise SystemExit(f"The audit did not finish in one call: {reply}")
            return time.monotonic() - started

    return anyio.run(call)
