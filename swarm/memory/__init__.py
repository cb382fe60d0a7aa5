"""Memory between tasks, by namespace: passages that gave facts, trusted hosts and preferences.

No value is ever taken from here. A passage comes back as a source, and its numbers pass the gate again.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from swarm.bus.ports import Bus, Unavailable
from swarm.config.memory import Memory
from swarm.state.document import Document
from swarm.state.result import Result

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RecalledSource:
    name: str
    title: str | None
    location: str | None
    url: str | None
    accessed: str
    document: Document  # Of only the recalled units, each with its page, sheet, cell and line.


@dataclass(frozen=True)
class Recalled:
    sources: tuple[RecalledSource, ...] = ()  # The most relevant first.
    trusted: tuple[str, ...] = ()  # Hosts.
    preferences: tuple[str, ...] = ()


async def recall(bus: Bus, memory: Memory, question: str) -> Recalled:
    """Raises only Unavailable."""
    if memory.namespace:
        with _optional(f"Nothing was recalled from the memory {memory.namespace}"):
            from swarm.memory.lookup import relevant
            from swarm.memory.store import Store

            return await relevant(Store(bus, memory.namespace), memory, question)
    return Recalled()


async def remember(bus: Bus, memory: Memory, result: Result, documents: Mapping[str, Document]) -> None:
    """Safe to repeat. `documents` are by source id, and a source without one is left out. Raises only Unavailable."""
    if memory.namespace:
        with _optional(f"Task {result.task_id} was not added to the memory {memory.namespace}"):
            from swarm.memory.store import Store
            from swarm.memory.writer import learn

            await learn(Store(bus, memory.namespace), memory, result, documents)


@contextmanager
def _optional(consequence: str) -> Iterator[None]:
    """A task can do without its memory."""
    try:
        yield
    except Unavailable:
        raise
    except Exception as error:
        log.warning("%s: %s", consequence, error)
