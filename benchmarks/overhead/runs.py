"""Starts the processes of one run in a fresh folder, and reads what they used. Linux only."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from swarm.cli.handlers.up import find_nats_server, is_listening

SWARM = (sys.executable, "-P", "-m", "swarm")
BUDGET = ("--set", "budget.max_tokens=10000000000")


class Usage(NamedTuple):
    wall: float
    cpu: float  # With the children's.
    megabytes: float  # The peak of the largest process.


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        own = ("NATS_", "SWARM_", "OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.env |= {"SWARM_HOME": str(folder / "home"), "no_proxy": "127.0.0.1"}
        self.live: list[subprocess.Popen[bytes]] = []

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("ab") as log:
            self.live.append(
                subprocess.Popen([*map(str, command)], cwd=self.folder, env=self.env, stdout=log, stderr=log)
            )
        return self.live[-1]

    def wait(self, process: subprocess.Popen[bytes], *, stop: bool = False, may_find: bool = False) -> float:
        """Its CPU seconds, with those of its children."""
        if stop:
            os.kill(process.pid, signal.SIGTERM)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        self.live.remove(process)
        self._peak_mb = used.ru_maxrss / 1e3
        if process.returncode not in ((0, 1, 3) if may_find else (0,)) and not stop:
            sys.exit(f"{process.args} ended with {process.returncode}:\n{(self.folder / 'log').read_text()[-3000:]}")
        return used.ru_utime + used.ru_stime

    def timed(self, *command: object) -> Usage:
        started, process = time.monotonic(), self.start(*command)
        seconds = self.wait(process, may_find=True)
        return Usage(time.monotonic() - started, seconds, self._peak_mb)

    def result(self) -> dict[str, Any]:
        """A run that left work undone would look cheap."""
        result: dict[str, Any] = json.loads((self.folder / "out" / "result.json").read_bytes())
        if result["stop"] != "goal_met" or result["gaps"]:
            sys.exit(f"The task was not completed: {result['reason']} {result['gaps'][:3]}")
        return result


class Fleet:
    """A server, a coordinator and workers that each serve every role."""

    def __init__(self, run: Run, options: Sequence[str], workers: int = 1) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = probe.getsockname()
        self.url = run.env["NATS_URL"] = f"nats://127.0.0.1:{address[1]}"
        program = find_nats_server() or sys.exit("Install nats-server.")
        self.server = run.start(program, "-js", "-a", address[0], "-p", address[1], "-sd", run.folder / "nats")
        while self.server.poll() is None and not is_listening(address[1]):
            time.sleep(0.02)
        self.coordinator = run.start(*SWARM, "coordinator", *BUDGET, *options)
        self.workers = [run.start(*SWARM, "worker", "--role", "all", *options) for _ in range(workers)]
        _await_rest([self.coordinator, *self.workers])


@contextmanager
def fresh(report: str = "", code: Path | None = None) -> Iterator[Run]:
    """`code` is another checkout, to run in place of the one that is installed."""
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder))
        run.env |= {"PYTHONPATH": str(code)} if code else {}
        (run.folder / "report.md").write_text(report, encoding="utf-8")
        try:
            yield run
        finally:
            for process in run.live[::-1]:
                process.terminate()
                try:
                    process.wait(10)
                except subprocess.TimeoutExpired:
                    process.kill()


def model_options(url: str, concurrency: int, *more: str, call_each: bool = True) -> list[str]:
    """With `call_each`, every passage has a call to itself, as it is asked for a statement."""
    more += ("prompts.statements=1",) * call_each
    settings = ("model=local:mock", f"providers.local.base_url={url}", f"calls.concurrency={concurrency}", *more)
    return [word for setting in settings for word in ("--set", setting)]


def resident_mb(process: subprocess.Popen[bytes]) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_so_far(pid: int) -> float:
    """Of a live process and its children."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:15]
    children = [child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(cpu_so_far(int(child)) for child in children)


def _await_rest(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    """Until they have started up, and wait for work."""
    quiet = 0
    while quiet < 10:
        time.sleep(0.05)
        if ended := [process.args for process in processes if process.poll() is not None]:
            sys.exit(f"{ended[0]} did not start.")
        states = {Path(f"/proc/{process.pid}/stat").read_text().rpartition(") ")[2][0] for process in processes}
        quiet = quiet + 1 if states == {"S"} else 0
