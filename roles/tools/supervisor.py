"""Supervises a stdio MCP server, so that neither it nor its children outlive the worker.

The SDK ends a server only while the worker lives, and ends the server's children only if the server resists. This
runs as a script, `python keeper.py WORKER_PID COMMAND...`, at the head of the process group that the SDK makes.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

POLL_SECONDS = 0.5
GRACE_SECONDS = 2.0


def keep(worker: int, command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # The server gets it too, and its end is ours.
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
    try:
        os.close(0)  # Each side must see the other's end of a pipe close.
        os.close(1)
        while os.getppid() == worker and not _ends(server, POLL_SECONDS):
            pass
        if not _ends(server, GRACE_SECONDS):
            os.killpg(os.getpid(), signal.SIGTERM)
            _ends(server, GRACE_SECONDS)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


def _ends(server: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        server.wait(seconds)
    return server.returncode is not None


if __name__ == "__main__":
    keep(int(sys.argv[1]), sys.argv[2:])
