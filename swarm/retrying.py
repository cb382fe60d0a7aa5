"""Ride out a bus that is restarting."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

import anyio

from swarm.bus.ports import Unavailable

T = TypeVar("T")
Args = TypeVarTuple("Args")
PAUSE_SECONDS = 1.0
log = logging.getLogger(__name__)


async def until_available(work: Callable[[*Args], Awaitable[T]], *args: *Args) -> T:
    """Start `work` again for as long as the bus does not answer. It must be safe to repeat."""
    while True:
        try:
            return await work(*args)
        except Unavailable as error:
            log.warning("%s Trying again.", error)
            await anyio.sleep(PAUSE_SECONDS)
