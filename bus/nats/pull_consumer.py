"""Keeps one pull request open on a durable consumer.

The library's `fetch` costs a round trip for each batch, and holds what it has until the batch is full or its time is
up. Here one request stays open, and its messages are handed on as they come.
"""

import time

import anyio
from msgspec import Struct
from nats.aio.msg import Msg

from swarm.bus.nats.connection import Server
from swarm.bus.ports import Delivery, Unavailable

PULL_SECONDS = 1.0  # Short, because a request that is open across a server restart is never answered.
SILENT_PULLS = 5  # Even an empty pull is answered, so after these the consumer may be gone.


class _Delivery(Struct):
    server: Server
    message: Msg
    subject: str
    data: bytes

    @property
    def deliveries(self) -> int:
        return self.message.metadata.num_delivered

    async def ack(self) -> None:
        await self._say(b"")

    async def touch(self) -> None:
        await self._say(Msg.Ack.Progress)

    async def release(self) -> None:
        await self._say(Msg.Ack.Nak)

    async def _say(self, word: bytes) -> None:
        with self.server.translated():
            await self.server.client.publish(self.message.reply, word)


class Puller:
    def __init__(self, server: Server, stream: str, durable: str) -> None:
        self.inbox = server.client.new_inbox()
        self.arrived: list[Delivery] = []
        self._server = server
        self._next = f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{durable}"
        self._news = anyio.Event()
        self._serial = self._owed = self._silent = 0
        self._expires = 0.0

    async def hear(self, message: Msg) -> None:
        if not message.subject.startswith(self.inbox):
            self.arrived.append(_Delivery(self._server, message, self._server.relative(message.subject), message.data))
            self._owed, self._silent = self._owed - 1, 0
        elif message.subject == f"{self.inbox}.{self._serial}" and (message.headers or {}).get("Status") == "408":
            self._owed = self._silent = 0  # Any other status waits its time out, so that it is not asked for in a loop.
        self._news.set()

    async def pull(self, most: int) -> list[Delivery]:
        if not self.arrived:
            self._news = anyio.Event()
            if self._owed <= 0 or time.monotonic() >= self._expires:
                await self._ask(most)
            with anyio.move_on_after(self._expires - time.monotonic()):
                await self._news.wait()
        taken, self.arrived = self.arrived[:most], self.arrived[most:]
        return taken

    async def _ask(self, most: int) -> None:
        if self._silent >= SILENT_PULLS:
            raise Unavailable("NATS does not answer a pull.")
        self._serial, self._owed, self._silent = self._serial + 1, most, self._silent + 1
        self._expires = time.monotonic() + 1.25 * PULL_SECONDS
        request = b'{"batch":%d,"expires":%d}' % (most, PULL_SECONDS * 1e9)
        with self._server.translated():
            await self._server.client.publish(self._next, request, f"{self.inbox}.{self._serial}")
