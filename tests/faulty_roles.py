"""The real roles, except that the reader misbehaves on files that ask for it, and notes each file that it reads."""

import ctypes
import os
import re
import signal
from pathlib import Path

from swarm.roles.jobs import perform as real


def perform(role, payload, source):
    if role == "reader":
        with Path("reads").open("a") as reads:
            reads.write(f"{os.getpid()}\n")
        print("noise on stdout")
        if source.endswith(b"segfault"):
            ctypes.string_at(0)
        if source.endswith(b"raise"):
            raise KeyError("oops")
        if source.endswith(b"hang"):
            re.match(r"(a+)+b", "a" * 99)  # Holds the interpreter's lock, as a stuck parser might.
    return real(role, payload, source)


def kill_the_worker(*_):
    os.kill(os.getppid(), signal.SIGKILL)
    return []
