"""What more workers add, and whether a fleet's processes keep memory that they no longer need."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
from corpus import report
from model import Model
from runs import SWARM, Fleet, Run, fresh, model_options, resident_mb

from swarm import Client

CALLS_PER_WORKER, LATENCY_MS = 2, 200
TASKS_AT_ONCE, STAGES = 16, 5
HUNG, TIMEOUT_SECONDS = 64, 4
WORKERS_HEAD = "Workers | Calls | Calls per s | × one worker"
TASKS_HEAD = "Finished tasks | Coordinator MB | Worker MB"
HUNG_HEAD = "Wave | Hung calls | Worker MB before | At most | After"


def workers(model: Model, args: Namespace) -> Iterator[str]:
    """The rate is that of the middle half of the calls, when every worker has loaded its SDK and has work."""
    rates = []
    for count in (1, args.workers):
        model.reset(LATENCY_MS)
        with fresh(report(args.units_per_worker * count)) as run:
            Fleet(run, model_options(model.url, args.concurrency, f"worker.calls={CALLS_PER_WORKER}"), count)
            _submit(run)
        calls = len(model.arrivals)
        first, last = calls // 4, 3 * calls // 4
        rates.append((last - first) / (model.arrivals[last] - model.arrivals[first]))
        yield f"{count} | {calls:,} | {rates[-1]:.1f} | {rates[-1] / rates[0]:.2f}"


def tasks(model: Model, args: Namespace) -> Iterator[str]:
    """Each task is one unit of its own, with the model."""
    with fresh() as run:
        fleet, each = Fleet(run, model_options(model.url, args.concurrency)), max(1, args.tasks // STAGES)
        for done in range(each, args.tasks + 1, each):
            model.reset(0)
            anyio.run(_finish, fleet.url, run.folder, iter(range(done - each, done)))
            yield f"{done:,} | {resident_mb(fleet.coordinator):.1f} | {resident_mb(fleet.workers[0]):.1f}"


def hung(model: Model, args: Namespace) -> Iterator[str]:
    """A wave is a task in the middle of which some calls are never answered. They time out and are tried again."""
    with fresh() as run, ThreadPoolExecutor(1) as thread:
        limits = (f"roles.{role}.timeout_seconds={TIMEOUT_SECONDS}" for role in ("extractor", "verifier"))
        [worker] = Fleet(run, model_options(model.url, args.concurrency, *limits)).workers
        for wave in range(args.waves + 1):  # The first has none, and sets the baseline.
            (run.folder / "report.md").write_text(report(2 * HUNG, seed=wave), encoding="utf-8")
            model.reset(LATENCY_MS, range(2 * HUNG, 3 * HUNG) if wave else range(0))
            sizes, task = [resident_mb(worker)], thread.submit(_submit, run)
            while not task.done():
                time.sleep(0.1)
                sizes.append(resident_mb(worker))
            task.result()
            yield f"{wave} | {len(model.hang)} | {sizes[0]:.1f} | {max(sizes):.1f} | {sizes[-1]:.1f}"


def _submit(run: Run) -> None:
    run.wait(run.start(*SWARM, "submit", "--wait", "report.md", "--out", "out"))
    run.result()


async def _finish(url: str, folder: Path, seeds: Iterator[int]) -> None:
    async def work(client: Client) -> None:
        for seed in seeds:
            (path := folder / f"{seed}.md").write_text(report(1, seed), encoding="utf-8")
            if (result := await client.wait(await client.submit(path))).stop != "goal_met":
                sys.exit(f"A task was not completed: {result.reason}")

    async with Client(url) as client:
        await anyio.gather(*(work(client) for _ in range(TASKS_AT_ONCE)))
