"""Work over NATS, by one coordinator and one worker that have already run a task."""

import json
import subprocess
from argparse import Namespace
from pathlib import Path

import anyio
import nats

from benchmarks.overhead.runs import SWARM, Fleet, Run, cpu_so_far, fresh
from benchmarks.scaling import report
from benchmarks.speed.local import Figures, small_files

TASKS = 300


def one_pdf(options: Namespace, code: Path | None) -> Figures:
    with fresh(report(20), code) as run:
        coordinator, worker, server = _spent(run, options.pdf, "--id", "timed")
        status = subprocess.run([*SWARM, "status", "timed", "--json"], env=run.env, capture_output=True, check=True)
        stored = anyio.run(_stored, run.env["NATS_URL"])
        on_disk = sum(path.stat().st_size for path in (run.folder / "nats").rglob("*.blk"))
        return {
            "The PDF: jobs": json.loads(status.stdout)["jobs"]["done"],
            "The PDF: the coordinator's CPU s": coordinator,
            "The PDF: the worker's CPU s": worker,
            "The PDF: the server's CPU s": server,
            "The PDF: the coordinator's share, %": 100 * coordinator / (coordinator + worker + server),
            "The PDF: bytes in JetStream per byte": stored / options.pdf.stat().st_size,
            "The PDF: the same on disk, until NATS compacts": on_disk / options.pdf.stat().st_size,
        }


def small_tasks(options: Namespace, code: Path | None) -> Figures:
    with fresh(report(20), code) as run:
        spent = _spent(run, "--each", small_files(run.folder / "many", TASKS))
        parts = zip(("the coordinator's", "the worker's", "the server's", "all"), (*spent, sum(spent)), strict=True)
        return {f"A small task: {whose} CPU ms": 1000 * seconds / TASKS for whose, seconds in parts}


async def _stored(url: str) -> int:
    async with await nats.connect(url) as connection:
        return sum(stream.state.bytes for stream in await connection.jetstream().streams_info())


def _spent(run: Run, *arguments: object) -> list[float]:
    fleet = Fleet(run, ())
    processes = fleet.coordinator, fleet.workers[0], fleet.server
    run.timed(*SWARM, "submit", "--wait", "report.md", "--id", "warm")
    run.timed(*SWARM, "rm", "warm")
    before = [cpu_so_far(process.pid) for process in processes]
    run.timed(*SWARM, "submit", "--wait", *arguments)
    return [cpu_so_far(process.pid) - earlier for process, earlier in zip(processes, before, strict=True)]
