"""Many tasks that are sent at once, beside one that has the fleet to itself."""

import time
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime

import anyio
from corpus import report
from model import Model
from runs import Fleet, Run, fresh, model_options

from swarm import Client

HEAD = "Tasks | Finished | The first, s | The median, s | The last, s | Calls | Calls that no result used"
UNITS, LATENCY_MS = 10, 1000


def rows(model: Model, args: Namespace) -> Iterator[str]:
    """Each has 30 s. A first task starts the child processes and finds the model's pace, and is not shown."""
    options = model_options(model.url, args.concurrency, "budget.max_seconds=30", "cache.enabled=false")
    with fresh() as run:
        fleet = Fleet(run, options)
        for wave, count in enumerate((1, 1, args.burst)):
            model.reset(LATENCY_MS)
            ends, finished, used = anyio.run(_send, run, fleet.url, wave, count)
            times = " | ".join(f"{ends[index]:.1f}" for index in (0, count // 2, -1))
            if wave:
                yield f"{count} | {finished} | {times} | {len(model.arrivals):,} | {len(model.arrivals) - used}"


async def _send(run: Run, url: str, wave: int, count: int) -> tuple[list[float], int, int]:
    paths = [anyio.Path(run.folder, f"{wave}-{number}.md") for number in range(count)]
    for path in paths:
        await path.write_text(report(UNITS), encoding="utf-8")
    async with Client(url) as client:
        began = time.time()
        ids = [await client.submit(str(path)) for path in paths]
        results = [await client.wait(task_id) for task_id in ids]
        ended = [(await client.status(task_id)).ended or "" for task_id in ids]
    finished = [result for result in results if result.stop == "goal_met" and not result.gaps]
    ends = sorted(datetime.fromisoformat(at).timestamp() - began for at in ended)
    return ends, len(finished), sum(result.usage.calls for result in finished)
