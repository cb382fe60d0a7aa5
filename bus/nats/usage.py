"""How much of its storage a fleet uses, and the closing of a queue."""

import math
from contextlib import suppress
from typing import Any

from nats.js.errors import APIError, NotFoundError

from swarm.bus.nats.connection import Server

_LEAST, _MOST = 16.0, 50.0  # Powers of two between which a server's limit is looked for.
_PRECISION = 0.03  # In the same measure, which is 2%.


class NatsStorage:
    def __init__(self, server: Server, guarded: Server, max_bytes: int | None) -> None:
        self._server, self._accounts = server, {server, guarded}
        self._max_bytes = max_bytes
        self._found: tuple[int, int | None] | None = None  # With the count of reconnects when it was.

    async def usage(self) -> tuple[int, int | None]:
        """If a stream or an account is nearer to a limit of its own, the whole counts as that full."""
        used, reserved, limits = 0, 0, list[tuple[int, int]]()
        for account in self._accounts:
            streams = [s for s in (await account.api("STREAM.LIST"))["streams"] or () if _name(s) in account.streams]
            used += sum(stream["state"]["bytes"] for stream in streams)
            reserved += sum(max(stream["config"]["max_bytes"], 0) for stream in streams)
            limits += [
                (s["state"]["bytes"], s["config"]["max_bytes"]) for s in streams if s["config"]["discard"] == "new"
            ]
            info = await account.api("INFO")
            limits += [
                (tier["storage"], tier["limits"]["max_storage"]) for tier in (info, *info.get("tiers", {}).values())
            ]
        limits = [(part, most) for part, most in limits if most > 0]
        # One server holds streams to what they reserve, and a cluster to that or what they use.
        limit = self._max_bytes or await self._server_limit(max(reserved, used * self._server.is_cluster))
        if (limit := limit or max((most for _, most in limits), default=None)) is None:
            return used, None
        return max([used, *(part * limit // most for part, most in limits)]), limit

    async def set_open(self, queue: str, is_open: bool) -> None:
        with self._server.translated(name := self._server.name(queue)):
            config = (await self._server.js.stream_info(name)).config
            if (config.max_msg_size != 1) != is_open:
                await self._server.js.update_stream(config.evolve(max_msg_size=-1 if is_open else 1))

    async def _server_limit(self, taken: int) -> int | None:
        """A server tells it only to its system account. But it refuses a stream that would reserve more."""
        reconnects = self._server.client.stats["reconnects"]
        if self._found is None or self._found[0] != reconnects:
            low, high = _LEAST, _MOST
            await self._drop_probe()
            while high - low > _PRECISION:
                middle = (low + high) / 2
                low, high = (middle, high) if await self._may_reserve(math.floor(2**middle)) else (low, middle)
            self._found = reconnects, math.floor(2**low) + taken if low > _LEAST else None
        return self._found[1]

    async def _may_reserve(self, size: int) -> bool:
        server = self._server
        with server.translated():
            try:
                await server.js.add_stream(
                    name=server.name("probe"), subjects=[server.subject("probe")], max_bytes=size
                )
            except APIError:
                return False
        await self._drop_probe()
        return True

    async def _drop_probe(self) -> None:
        with self._server.translated(), suppress(NotFoundError):
            await self._server.js.delete_stream(self._server.name("probe"))


def _name(stream: Any) -> str:
    return str(stream["config"]["name"])
