"""Tells a child process that is frozen from one that is busy.

The parent sends a signal, which the interpreter answers from its handler in C, even while a library holds its lock.
"""

import os
import signal
from contextlib import suppress

import anyio

PING = signal.SIGURG  # It is ignored until the child has its handler.
PING_SECONDS = 1.0
MAX_UNANSWERED = 8  # Pings are counted and not seconds, since the parent may have been frozen too.


def answer_pings(descriptor: int) -> None:
    def answer(*_: object) -> None:
        """For when a role's own event loop has taken the wakeup descriptor."""
        with suppress(OSError):
            os.write(descriptor, b".")

    os.set_blocking(descriptor, False)
    os.set_inheritable(descriptor, False)
    signal.signal(PING, answer)
    signal.siginterrupt(PING, False)
    signal.set_wakeup_fd(descriptor, warn_on_full_buffer=False)


async def until_frozen(pid: int, descriptor: int) -> None:
    unanswered = 0
    while unanswered < MAX_UNANSWERED:
        await anyio.sleep(PING_SECONDS)
        try:
            unanswered = 0 if os.read(descriptor, 4096) else unanswered + 1
        except BlockingIOError:
            unanswered += 1
        with suppress(ProcessLookupError):
            os.kill(pid, PING)
