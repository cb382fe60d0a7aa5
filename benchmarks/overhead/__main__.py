"""What the swarm itself costs, against a model on loopback. Prints Markdown tables. Needs Linux and nats-server.

Usage: python benchmarks/overhead [--parts calls --cases 1000:200 ...]
"""

import argparse
import os
import platform
import time
from pathlib import Path

import burst
import calls
import fleet
import platformdirs
import spend
import takeover
from model import Model

CASES = [(1000, 0), (1000, 200), (10_000, 0), (10_000, 200)]
PARTS = {
    "calls": ("The cost of a call", calls.HEAD, calls.rows),
    "spend": ("A report with a model that takes 2 s", spend.HEAD, spend.rows),
    "workers": ("More workers, when the model's latency is the limit", fleet.WORKERS_HEAD, fleet.workers),
    "tasks": ("Memory over many tasks", fleet.TASKS_HEAD, fleet.tasks),
    "hung": ("Memory and hung calls", fleet.HUNG_HEAD, fleet.hung),
    "burst": ("A burst of tasks", burst.HEAD, burst.rows),
    "takeover": ("A coordinator dies", takeover.HEAD, takeover.rows),
}


def case(text: str) -> tuple[int, int]:
    units, latency = map(int, text.split(":"))
    return units, latency


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="the tables to make")
    add("--concurrency", type=int, default=64, help="calls in flight")
    add("--cases", nargs="+", type=case, default=CASES, metavar="UNITS:MS", help="calls: sizes and model latencies")
    add("--systems", nargs="+", choices=calls.SYSTEMS, default=list(calls.SYSTEMS), help="calls: bare always runs")
    add("--venv", type=Path, default=platformdirs.user_cache_path("factswarm") / "langgraph", help="for LangGraph")
    add("--reports", nargs="+", type=Path, default=[], help="spend: the files to run")
    add("--workers", type=int, default=8, help="workers: how many to hold against one")
    add("--units-per-worker", type=int, default=50, help="workers: the size of the task")
    add("--tasks", type=int, default=2000, help="tasks: how many")
    add("--waves", type=int, default=3, help="hung: how many times calls hang")
    add("--burst", type=int, default=200, help="burst: how many tasks")
    add("--takeover-units", nargs="+", type=int, default=[1000], help="takeover: the size of the task")
    args, model = parser.parse_args(), Model()
    print(f"Python {platform.python_version()}, {len(os.sched_getaffinity(0))} cores, concurrency {args.concurrency}.")
    for part in args.parts:
        (title, head, rows), started = PARTS[part], time.monotonic()
        print(f"\n## {title}\n\n| {head} |\n|{'---|' * (head.count('|') + 1)}", flush=True)
        for row in rows(model, args):
            print(f"| {row} |", flush=True)
        print(f"\nThis took {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
