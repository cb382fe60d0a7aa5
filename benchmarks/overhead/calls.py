"""The CPU and the wall time of a call, beside a bare loop and LangGraph, which send the very same requests."""

import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from corpus import report
from model import Model
from runs import BUDGET, SWARM, Fleet, fresh, model_options

HERE = Path(__file__).resolve().parent
SYSTEMS = {"embedded": "factswarm, embedded", "nats": "factswarm over NATS", "bare": "bare SDK", "graph": "LangGraph"}
HEAD = (
    "Units | Latency ms | System | Calls | CPU s | Without a model | ms per call | × bare | Total ms per call "
    "| Wall s | × bare | nats-server ms per call"
)


@dataclass(frozen=True)
class Used:
    cpu: float
    wall: float
    server: float | None = None  # The CPU of nats-server, which is not in `cpu`.


def rows(model: Model, args: Namespace) -> Iterator[str]:
    pythons = {"bare": sys.executable, "graph": _langgraph(args.venv) if "graph" in args.systems else ""}
    ours = [name for name in SYSTEMS if name in args.systems and name not in pythons] or ["embedded"]
    others = [name for name in pythons if name in args.systems or name == "bare"]
    _swarm("embedded", 1, model_options(model.url, 1))  # So that no measured run compiles bytecode.
    for name in others:
        _other(name, pythons[name], model.url, 1, model.requests[:1])
    idle = {name: _other(name, pythons[name], model.url, 1, []) for name in others}
    for units, cases in groupby(args.cases, key=lambda case: case[0]):
        idle |= {name: _swarm(name, units, []) for name in ours}
        for _, latency in cases:
            used, counts = {}, {}
            for name in ours:
                model.reset(latency)
                used[name] = _swarm(name, units, model_options(model.url, args.concurrency))
                counts[name] = len(requests := model.requests)
            for name in others:
                model.reset(latency)
                used[name] = _other(name, pythons[name], model.url, args.concurrency, requests)
                counts[name] = len(model.requests)
            cost = {name: 1000 * (used[name].cpu - idle[name].cpu) / counts[name] for name in used}
            for name, its in used.items():
                calls, server = counts[name], (its.server or 0) - (idle[name].server or 0)
                yield (
                    f"{units:,} | {latency} | {SYSTEMS[name]} | {calls:,} | {its.cpu:.1f} | {idle[name].cpu:.1f} "
                    f"| {cost[name]:.2f} | {cost[name] / cost['bare']:.2f} | {1000 * its.cpu / calls:.2f} "
                    f"| {its.wall:.1f} | {its.wall / used['bare'].wall:.2f} "
                    f"| {'' if its.server is None else f'{1000 * server / calls:.2f}'}"
                )


def _swarm(system: str, units: int, options: Sequence[str]) -> Used:
    """A fleet's wall time starts when it is up. Its CPU is that of its whole life, and of the client."""
    with fresh(report(units)) as run:
        fleet = Fleet(run, options) if system == "nats" else None
        command = ["submit", "--wait"] if fleet else ["run", *BUDGET, *options]
        started = time.monotonic()
        cpu = run.wait(run.start(*SWARM, *command, "report.md", "--out", "out"))
        wall = time.monotonic() - started
        if fleet:
            cpu += sum(run.wait(process, stop=True) for process in (*fleet.workers, fleet.coordinator))
        server = run.wait(fleet.server, stop=True) if fleet else None
        run.result()
        return Used(cpu, wall, server)


def _other(system: str, python: str, url: str, concurrency: int, requests: Sequence[bytes]) -> Used:
    with fresh() as run:
        (run.folder / "requests.jsonl").write_bytes(b"\n".join(requests))
        started = time.monotonic()
        cpu = run.wait(run.start(python, HERE / f"{system}.py", url, concurrency, "requests.jsonl"))
        return Used(cpu, time.monotonic() - started)


def _langgraph(venv: Path) -> str:
    """The Python of an environment of its own, with the same release of the SDK as ours."""
    python = str(venv.absolute() / "bin" / "python")
    if not Path(python).exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    wanted = ["-r", str(HERE / "requirements.txt"), f"openai=={version('openai')}"]
    subprocess.run([python, "-m", "pip", "install", "-q", *wanted], check=True, stdout=sys.stderr)
    return python
