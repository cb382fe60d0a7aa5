"""Fleet membership. Each process renews a key that describes it, and the key expires when it stops."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import anyio
import msgspec

from swarm.bus.ports import TOUCH_SECONDS, Bus, Unavailable
from swarm.protocol import SCHEMA, Malformed, decode

Kind = Literal["worker", "coordinator"]
RENEW_SECONDS = 2 * TOUCH_SECONDS


class Member(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    kind: Kind
    id: str
    host: str = ""
    pid: int = 0
    roles: tuple[str, ...] = ()
    shards: tuple[int, ...] = ()
    all_shards: int = 16  # In its fleet.
    busy: int = 0  # A worker's jobs, or a coordinator's tasks.
    processes: int = 2  # How many jobs in code a worker does at once.
    key: str = ""  # A worker's public key, for what only it may read.
    draining: bool = False
    parked: int = 0  # A coordinator's tasks that have nothing to do until a hold ends or someone decides.
    paused: bool = False  # As this coordinator sees the fleet.
    held: dict[str, int] = {}  # How many of a coordinator's tasks have calls that wait, by the reason.


class Presence(msgspec.Struct, frozen=True):
    bus: Bus
    describe: Callable[[], Member]

    async def renew(self) -> None:
        member = self.describe()
        with suppress(Unavailable):
            await self.bus.members.put(member.kind, member.id, msgspec.json.encode(member))

    async def keep(self) -> None:
        """Until it is cancelled. Then an empty value says that the process has left."""
        try:
            while True:
                await self.renew()
                await anyio.sleep(RENEW_SECONDS)
        finally:
            member = self.describe()
            with anyio.move_on_after(1, shield=True), suppress(Unavailable):
                await self.bus.members.put(member.kind, member.id, b"")


def this_process(kind: Kind) -> Member:
    return Member(kind=kind, id=secrets.token_hex(6), host=socket.gethostname(), pid=os.getpid())


async def alive(bus: Bus, kind: Kind) -> list[Member]:
    found = []
    for name in await bus.members.names(kind):
        with suppress(Malformed):
            found.append(decode(await bus.members.get(kind, name) or b"", Member))
    return found


def serving(workers: list[Member], role: str) -> int:
    return sum(role in worker.roles and not worker.draining for worker in workers)
