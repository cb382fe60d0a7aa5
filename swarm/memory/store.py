"""Stores one namespace's entries on the bus, one key each, so that writers rarely conflict."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import anyio
import anyio.lowlevel
import anyio.to_thread
from msgspec.structs import replace

from swarm.bus.ports import Bus, BusError
from swarm.memory.entries import Entry, Unreadable, decode, encode, is_by_hand, merged

T = TypeVar("T")
IN_FLIGHT = 16
MAX_BYTES = 64 * 1024  # Of an entry without its vectors. Every entry is read for each question.
log = logging.getLogger(__name__)


class Store:
    def __init__(self, bus: Bus, namespace: str) -> None:
        self._keys, self._message_bytes = bus.guarded, bus.inline_bytes
        self._namespace = namespace
        self._group = f"memory.{namespace}"  # With a dot, which no task's id has: those name groups too.

    async def ids(self) -> list[str]:
        return await self._keys.names(self._group)

    async def entries(self) -> dict[str, Entry]:
        """Those that can be read, oldest first."""
        stored: dict[str, bytes] = {}

        async def fetch(key: str) -> None:
            if (data := await self._keys.get(self._group, key)) is not None:
                stored[key] = data

        def decoded() -> dict[str, Entry]:
            found = ((key, entry) for key, data in stored.items() if (entry := self._read(key, data)))
            return dict(sorted(found, key=lambda item: (item[1].at, item[0])))

        await each(fetch, await self.ids())
        return await anyio.to_thread.run_sync(decoded)

    async def add(self, new: Entry) -> Entry | None:
        """Merge it into the entry of the same id. None if the result is too large, or that entry is unreadable."""
        key, most = new.id, min(MAX_BYTES, self._message_bytes)
        while True:
            data = await self._keys.get(self._group, key)
            if (old := new if data is None else self._read(key, data)) is None:
                return None
            entry = merged(old, new)
            if (size := len(encode(replace(entry, vectors=None)))) > most:
                log.warning("A passage of %s bytes is not remembered: the limit is %s.", f"{size:,}", f"{most:,}")
                return None
            if (value := self._fitted(entry)) == data or await self._keys.swap(self._group, key, data, value):
                return entry

    async def update(self, old: Entry, new: Entry) -> None:
        """Does nothing if the entry has been changed or forgotten meanwhile."""
        await self._keys.swap(self._group, old.id, encode(old), self._fitted(new))

    async def trim(self, most: int) -> None:
        """Each writer trims after it has written, so the last one leaves no more than `most`."""
        if len(await self.ids()) > most:
            learnt = [key for key, entry in (await self.entries()).items() if not is_by_hand(entry)]
            await self.forget(learnt[:-most])

    async def forget(self, ids: Iterable[str]) -> None:
        await each(lambda key: self._keys.delete(self._group, key), ids)

    async def clear(self) -> None:
        await self._keys.clear(self._group)

    def _fitted(self, entry: Entry) -> bytes:
        data = encode(entry)
        return data if len(data) <= self._message_bytes else encode(replace(entry, vectors=None))

    def _read(self, key: str, data: bytes) -> Entry | None:
        try:
            return decode(data)
        except Unreadable as error:
            log.warning("The entry %s of the memory %s is skipped, as %s.", key, self._namespace, error)
            return None


async def each(work: Callable[[T], Awaitable[object]], items: Iterable[T]) -> None:
    """Several at a time. A failure of the bus is raised as it is, not in a group."""
    left = iter(items)

    async def drain() -> None:
        for item in left:
            await work(item)
            await anyio.lowlevel.checkpoint()  # The embedded back end never yields.

    try:
        async with anyio.create_task_group() as tasks:
            for _ in range(IN_FLIGHT):
                tasks.start_soon(drain)
    except* BusError as group:
        raise group.exceptions[0] from None
