"""The cache of model replies, shared by all who share the bus. Only a coordinator writes it.

An entry is one key. A second key, whose name is all that it holds, gives the entry's age, size and task, so the oldest
can be evicted and a task's own removed without reading any value.
"""

import time
from contextlib import suppress

import msgspec

from swarm.bus.ports import Bus, sha256
from swarm.config.settings import Settings
from swarm.protocol import Malformed, decode
from swarm.state.calls import Reply, Request

ENTRIES, INDEX, VERSIONS = "replies", "replies-index", "model-versions"
KEPT_SHARE = 0.9  # Eviction goes this far below the bound, so that it does not run for every entry.


class _Entry(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    reply: Reply


def key_of(settings: Settings, role: str, request: Request) -> tuple[str, str]:
    """Of the model at its endpoint, and of the entry."""
    model = sha256(
        msgspec.json.encode(
            (request.model, settings.provider(request.model).endpoint(), settings.options(request.model).version)
        )
    )
    return model, sha256(msgspec.json.encode((model, role, request)))


class ReplyCache:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._keys = bus.keys
        self._unchecked: int | None = None  # Bytes that may be added before the size is looked at again.

    async def get(self, key: tuple[str, str]) -> Reply | None:
        """A name can move on to a newer model. Once any reply shows that, those of the older one no longer count."""
        if data := await self._keys.get(ENTRIES, key[1]):
            with suppress(Malformed):
                reply = decode(data, _Entry).reply
                if await self._keys.get(VERSIONS, key[0]) == msgspec.json.encode(reply.version):
                    return reply
        return None

    async def put(self, key: tuple[str, str], reply: Reply, task_id: str, max_bytes: int) -> None:
        data = msgspec.json.encode(_Entry(reply=reply))
        if len(data) > min(max_bytes, self._bus.inline_bytes):
            return
        await self._keys.put(VERSIONS, key[0], msgspec.json.encode(reply.version))
        await self._keys.put(INDEX, f"{time.time_ns():020}-{len(data)}-{key[1]}-{task_id}", b"1")
        await self._keys.put(ENTRIES, key[1], data)
        self._unchecked = (self._unchecked or 0) - len(data)
        if self._unchecked < 0:
            await self._evict(max_bytes)

    async def forget(self, task_id: str) -> None:
        """A reply may quote the task's sources."""
        for name in await self._keys.names(INDEX):
            if name.split("-", 3)[3] == task_id:
                await self._remove(name)

    async def _evict(self, max_bytes: int) -> None:
        sizes = {name: int(name.split("-")[1]) for name in await self._keys.names(INDEX)}
        total = sum(sizes.values())
        goal = max_bytes * KEPT_SHARE if total > max_bytes else total
        for name, size in sizes.items():
            if total <= goal:
                break
            await self._remove(name)
            total -= size
        self._unchecked = min(max_bytes - total, int(max_bytes * (1 - KEPT_SHARE)))  # Others may be adding too.

    async def _remove(self, name: str) -> None:
        await self._keys.delete(ENTRIES, name.split("-")[2])
        await self._keys.delete(INDEX, name)
