"""`swarm up`: starts and supervises nats-server, a coordinator and workers on this machine."""

import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import anyio

from swarm.bus.embedded.disk import private_folder
from swarm.cli.display import note, say
from swarm.config.settings import Login, Nats, Settings, mask_url
from swarm.errors import SwarmError, UsageError
from swarm.metrics.members import alive
from swarm.runtime import up_login
from swarm.runtime.backend import open_bus

HOST = "127.0.0.1"
START_SECONDS = 30.0
STOP_SECONDS = 10.0
STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
INSTALL_HINT = "nats-server is not installed. Install it with `apt install nats-server` or `brew install nats-server`."
Processes = dict[str, subprocess.Popen[bytes]]


def find_nats_server() -> str | None:
    """Debian puts it in /usr/sbin, which is not on an ordinary user's PATH."""
    return shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")


def is_listening(port: int, host: str = HOST) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def run_fleet(settings: Settings, port: int | None, metrics_port: int | None, options: list[str]) -> None:
    if (program := find_nats_server()) is None:
        raise SwarmError(INSTALL_HINT)
    port = port or _port_of(settings.nats.url)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    try:
        with ExitStack() as stack:  # Unwinds in reverse, so the server stops last.
            store = private_folder(up_login.folder())
            lock = stack.enter_context(_locked(store))
            if is_listening(port):
                raise UsageError(f"Port {port} is in use. Stop what listens there, or choose another with --port.")
            url, login = f"nats://{HOST}:{port}", stack.enter_context(up_login.announced(port))
            server = [program, "-js", "-a", HOST, "-p", str(port), "-sd", str(store), "-l", str(store / "server.log")]
            server += ["-c", str(_server_config(store, login, settings.nats))]
            running = stack.enter_context(_running({"nats-server": server}, lock, store / "port"))
            _wait_for_server(running, port, store)
            running = running | stack.enter_context(_running(_commands(settings, url, metrics_port, options), lock))
            anyio.run(_wait_for_coordinator, running, Settings(nats=Nats(url=url, prefix=settings.nats.prefix)))
            say(f"The swarm is up. In another terminal:\n\n  export NATS_URL={url}\n  swarm submit --wait FILE\n")
            say(
                f"Your own commands find its login. Other clients use nats://{login.user}:{login.password}@{HOST}:{port}"
            )
            while True:
                _check(running)
                time.sleep(0.2)
    except KeyboardInterrupt:
        note("The swarm has stopped. Unfinished tasks go on at the next `swarm up`.")


def _commands(settings: Settings, url: str, metrics_port: int | None, options: list[str]) -> dict[str, list[str]]:
    """With no login of their own, they find the one that was made."""
    commands = {"coordinator": ["coordinator"]} | {role: ["worker", "--role", role] for role in settings.roles}
    unset = (f"{section}.{name}=null" for section in ("nats", "nats.log") for name in Login.__struct_fields__)
    fixed = (f"nats.url={url}", f"worker.drain_seconds={STOP_SECONDS / 2}", *unset)
    for offset, command in enumerate(commands.values()):
        command[:0] = [sys.executable, "-P", "-m", "swarm"]
        command += [*options, *(word for item in fixed for word in ("--set", item))]
        command += ["--metrics-port", str(metrics_port + offset)] if metrics_port else []
    return commands


def _server_config(store: Path, made: Login, own: Login) -> Path:
    """A login that the user has set is let in too. A file keeps the passwords out of the list of processes."""
    logins = [made, own] if own.user not in (None, made.user) and own.password else [made]
    users = [{"user": login.user, "password": login.password} for login in logins]
    (path := store / "server.conf").touch(mode=0o600)
    path.write_text(json.dumps({"authorization": {"users": users}}, indent=1, ensure_ascii=False))
    return path


@contextmanager
def _locked(store: Path) -> Iterator[int]:
    """Every process that is started inherits the lock, so it is free only when the last of them has ended."""
    with (store / "lock").open("w") as file:
        deadline = time.monotonic() + STOP_SECONDS
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise UsageError(f"Another `swarm up` uses {store}. Stop it, or set SWARM_HOME to another folder.")
            time.sleep(0.1)
        yield file.fileno()


@contextmanager
def _running(commands: dict[str, list[str]], lock: int, stale: Path | None = None) -> Iterator[Processes]:
    """Each has a session of its own, so that Ctrl-C reaches only us and we choose the order of stopping.

    If we are killed, a shell that waits on a pipe from us stops them, and removes the file `stale`.
    """
    processes: Processes = {}
    watch = [
        "sh",
        "-c",
        'while read -r pid; do pids="$pids $pid"; done; rm -f "$1"; kill $pids',
        "sh",
        str(stale or ""),
    ]
    with subprocess.Popen(watch, stdin=subprocess.PIPE, start_new_session=True, pass_fds=[lock], text=True) as watcher:
        try:
            for name, command in commands.items():
                processes[name] = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, start_new_session=True, pass_fds=[lock]
                )
                print(processes[name].pid, file=watcher.stdin, flush=True)
            yield processes
        finally:
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)  # A second Ctrl-C must not leave any of them behind.
            _stop(processes)
            watcher.kill()


def _stop(processes: Processes) -> None:
    for process in processes.values():
        process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for process in processes.values():
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _check(processes: Processes, hint: str = "") -> None:
    for name, process in processes.items():
        if process.poll() is not None:
            raise SwarmError(f"The {name} process ended with status {process.returncode}, so the swarm stops.{hint}")


def _wait_for_server(processes: Processes, port: int, store: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not is_listening(port):
        _check(processes, f" See {store / 'server.log'}.")
        if time.monotonic() > deadline:
            raise SwarmError(f"nats-server did not start in {START_SECONDS:g} s. See {store / 'server.log'}.")
        time.sleep(0.05)


async def _wait_for_coordinator(processes: Processes, settings: Settings) -> None:
    async with open_bus(settings) as bus:
        while not await alive(bus, "coordinator"):
            _check(processes)
            await anyio.sleep(0.1)


def _port_of(url: str | None) -> int:
    try:
        parts = urlsplit(url if url and "://" in url else f"nats://{url or HOST}")
        if parts.hostname in (HOST, "localhost"):
            return parts.port or 4222
    except ValueError:
        pass
    raise UsageError(f"`swarm up` serves {HOST} only, but NATS_URL is {mask_url(url or '')}. Unset it, or give --port.")
