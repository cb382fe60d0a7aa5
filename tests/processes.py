"""Real processes for tests: the `swarm` command and nats-server."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile
from pathlib import Path

import anyio
import pytest
from prometheus_client.parser import text_string_to_metric_families

from swarm import Client
from swarm.cli.handlers.up import is_listening

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "annual-report.pdf"
SWARM = [sys.executable, "-P", "-m", "swarm"]
HURRIED = [sys.executable, "-P", str(ROOT / "tests" / "hurried.py")]
# For the first coordinator, which creates the consumers: a dead worker's jobs go to another in half the time.
SOON_REDELIVERED = {"swarm.bus.nats.messages:ACK_SECONDS": 3}
CALL_EACH = "roles.extractor.max_output_tokens=200"  # It leaves room for one label in a call.
ONE_BY_ONE = ("--set", CALL_EACH)
PATIENCE = 90  # Only a broken test waits this long.


def lacking(message):
    """For a program that is missing. In CI none may be."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


def swarm(*args, **options):
    return subprocess.run([*SWARM, *map(str, args)], capture_output=True, text=True, timeout=PATIENCE, **options)


def swarm_json(*args):
    """The lines that a command prints with --json."""
    done = swarm(*args, "--json")
    assert done.returncode != 4, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def texts_in(folder):
    """Of every file in an output folder, and of every part of its workbook."""
    with zipfile.ZipFile(Path(folder, "facts.xlsx")) as book:
        parts = [book.read(name).decode() for name in book.namelist()]
    return [*parts, *(path.read_text() for path in Path(folder).rglob("*.*") if path.suffix != ".xlsx")]


def eventually(probe):
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def await_status(task_id, holds):
    """Asking with one command after another would take the task's processor."""

    async def wait():
        async with Client() as client:
            with anyio.fail_after(PATIENCE):
                while not any(status.task_id == task_id and holds(status) for status in await client.tasks()):  # noqa: ASYNC110
                    await anyio.sleep(0.05)

    anyio.run(wait)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def scrape(port):
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as reply:
        families = text_string_to_metric_families(reply.read().decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def children_of(pid):
    rows = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    return [int(child) for child, parent in map(str.split, rows.splitlines()) if int(parent) == pid]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def essence(result):
    """A result without what differs between two runs of one task: its id, times and where the files were."""
    if isinstance(result, list):
        return [essence(item) for item in result]
    if isinstance(result, dict):
        return {k: essence(v) for k, v in result.items() if k not in ("task_id", "at", "accessed", "location")}
    return result


def name_of(number):
    return "".join(chr(97 + int(digit)) for digit in f"{number:04}").capitalize()


def passages(count, first=0):
    """So many units of prose, each with one number."""
    return "".join(
        f"## {name_of(n)}\n\n{name_of(n)} output was {n + 100} tonnes in 2023.\n\n" for n in range(first, first + count)
    )


def long_report(sections=300):
    """Text with many different units, one total that is wrong and one figure that is contradicted."""
    parts = ["# Depot survey", "Revenue was $4.2 million in 2023."]
    for n in range(sections):
        name = name_of(n)
        total = 3 * n + 300 + (50 if n == 7 else 0)
        parts.append(f"## Depot {name}\n\nThe {name} depot shipped {1000 + n:,} tonnes in 2023.")
        parts.append(f"| {name} staff | 2023 |\n|---|---|\n| {name} drivers | {n + 100} |")
        parts[-1] += f"\n| {name} packers | {2 * n + 200} |\n| Total {name} staff | {total} |"
    return "\n\n".join([*parts, "# Depot survey", "Revenue was $4.8 million in 2023."]) + "\n"


class NatsServer:
    def __init__(self, program, store, *options, host="127.0.0.1"):
        self.host, self.port = host, free_port()
        self.url = f"nats://{host}:{self.port}"
        self.store = store
        self._command = [program, "-a", host, "-p", str(self.port), *(options or ["-js", "-sd", str(store)])]

    def start(self):
        self.process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        eventually(lambda: is_listening(self.port, self.host))

    def kill(self):
        self.process.kill()
        self.process.wait()


class Fleet:
    def __init__(self, folder, stack):
        self._folder = folder
        self._stack = stack
        self._logs = {}

    def start(self, *args, within=(), constants=None):
        command = [*HURRIED, json.dumps(constants)] if constants else SWARM
        log = self._folder / f"process-{len(self._logs)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen([*within, *command, *map(str, args)], stdout=file, stderr=file)
        self._logs[process] = log
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def ready(self, *args, **options):
        process = self.start(*args, **options)
        self.wait_for(process, "is ready")
        return process

    def wait_for(self, process, words):
        eventually(lambda: words in self.log(process) or process.poll() is not None)
        assert words in self.log(process)

    def log(self, process):
        return self._logs[process].read_text()
