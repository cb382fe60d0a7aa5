"""Retries an operation until the bus is available again."""

import logging
import time
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import TypeVar, TypeVarTuple

import anyio

from swarm.bus.ports import Unavailable

T = TypeVar("T")
Args = TypeVarTuple("Args")
PAUSE_SECONDS = 1.0
QUIET_SECONDS = 10.0
log = logging.getLogger(__name__)


async def until_available(work: Callable[[*Args], Awaitable[T]], *args: *Args) -> T:
    """Start `work` again for as long as the bus does not answer. It must be safe to repeat."""
    while True:
        try:
            return await work(*args)
        except Unavailable as error:
            _warn(f"{error} Trying again.", int(time.monotonic() // QUIET_SECONDS))
            await anyio.sleep(PAUSE_SECONDS)


@lru_cache(maxsize=16)
def _warn(message: str, period: int) -> None:
    """Once in each period, because every loop of a process meets the same outage."""
    log.warning("%s", message)
