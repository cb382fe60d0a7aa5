"""How long a task stands still when its coordinator dies."""

import json
import signal
import subprocess
import time
from argparse import Namespace
from collections.abc import Iterator

from corpus import report
from model import Model
from runs import BUDGET, SWARM, Fleet, Run, fresh, model_options

from swarm.config.settings import Fleet as FleetSettings
from swarm.protocol import shard_of

HEAD = "Units | The coordinator gets | Seconds until calls go on"
SHARDS = FleetSettings().shards
TASK, LATENCY_MS, SETTLE_SECONDS = "task", 200, 2


def rows(model: Model, args: Namespace) -> Iterator[str]:
    """It dies halfway through the task's calls. Those that it had already sent arrive within SETTLE_SECONDS."""
    options = model_options(model.url, args.concurrency)
    for units in args.takeover_units:
        for blow in (signal.SIGKILL, signal.SIGSTOP):
            model.reset(LATENCY_MS)
            with fresh(report(units)) as run:
                pair = [Fleet(run, options).coordinator, run.start(*SWARM, "coordinator", *BUDGET, *options)]
                while len(holders := _holders(run)) < SHARDS or len(set(holders.values())) < 2:
                    time.sleep(0.2)
                victim = next(process for process in pair if process.pid == holders[shard_of(TASK, SHARDS)])
                run.wait(run.start(*SWARM, "submit", "report.md", "--id", TASK))
                _await_calls(model, units)
                victim.send_signal(blow)
                died = time.monotonic()
                time.sleep(SETTLE_SECONDS)
                _await_calls(model, len(model.arrivals) + 1)
                yield f"{units:,} | {blow.name} | {time.monotonic() - died:.1f}"
                victim.kill()


def _holders(run: Run) -> dict[int, int]:
    listed = subprocess.run([*SWARM, "workers", "--json"], env=run.env, capture_output=True, check=True).stdout
    return {shard: member["pid"] for member in map(json.loads, listed.splitlines()) for shard in member["shards"]}


def _await_calls(model: Model, count: int) -> None:
    while len(model.arrivals) < count:
        time.sleep(0.02)
