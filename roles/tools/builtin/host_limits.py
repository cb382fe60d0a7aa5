"""Limits the concurrency and rate of one worker's requests to each host."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import anyio
from msgspec import Struct, field

from swarm.state.failure import JobError


class _Host(Struct):
    places: anyio.Semaphore
    door: anyio.Lock = field(default_factory=anyio.Lock)
    opens_at: float = 0.0
    callers: int = 0

    def leave(self) -> None:
        self.callers -= 1


class HostLimiter:
    """First come, first served. A host is remembered only while it has callers, or until its spacing has passed."""

    def __init__(self, at_once: int, spacing_seconds: float) -> None:
        self._at_once, self._spacing = at_once, spacing_seconds
        self.hosts: dict[str, _Host] = {}

    @asynccontextmanager
    async def turn(self, name: str, patience_seconds: float) -> AsyncIterator[None]:
        """Raises JobError: busy."""
        now = anyio.current_time()
        self.hosts = {key: host for key, host in self.hosts.items() if host.callers or host.opens_at > now}
        host = self.hosts.setdefault(name, _Host(anyio.Semaphore(self._at_once)))
        host.callers += 1
        async with AsyncExitStack() as held:
            held.callback(host.leave)
            with anyio.move_on_after(patience_seconds) as waiting:
                await held.enter_async_context(host.places)
                async with host.door:
                    await anyio.sleep_until(host.opens_at)
                    host.opens_at = anyio.current_time() + self._spacing
            if waiting.cancelled_caught:
                way_out = "try later, raise tools.fetch.per_host or lower tools.fetch.spacing_seconds"
                raise JobError("busy", f"too many requests are waiting for {name}; {way_out}", retry=True)
            yield
