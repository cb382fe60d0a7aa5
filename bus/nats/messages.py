"""Queues as work-queue streams with durable pull consumers, and notices as core NATS messages."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Self

import anyio
import nats.errors
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, RetentionPolicy

from swarm.bus.nats.connection import Server, translated
from swarm.bus.ports import TOUCH_SECONDS, Consumer, Delivery, QueueLayout

ACK_SECONDS = 6 * TOUCH_SECONDS
PULL_SECONDS = 1.0  # Short, because a pull that is open across a server restart waits its time out.


@dataclass
class _Delivery:
    message: Msg
    subject: str
    data: bytes
    deliveries: int

    async def ack(self) -> None:
        with translated():
            await self.message.ack()

    async def touch(self) -> None:
        with translated():
            await self.message.in_progress()

    async def release(self) -> None:
        with translated():
            await self.message.nak()


@dataclass
class _Consumer:
    server: Server
    subscription: JetStreamContext.PullSubscription

    async def pull(self, most: int) -> list[Delivery]:
        with translated(), suppress(TimeoutError):
            return [
                _Delivery(message, self.server.relative(message.subject), message.data, message.metadata.num_delivered)
                for message in await self.subscription.fetch(most, timeout=PULL_SECONDS)
            ]
        return []


class NatsQueues:
    def __init__(self, server: Server, layout: QueueLayout) -> None:
        self._server = server
        self._streams = {token: server.name(queue) for queue, tokens in layout.items() for token in tokens}

    @classmethod
    async def create(cls, server: Server, layout: QueueLayout) -> Self:
        for queue, tokens in layout.items():
            await server.ensure_stream(queue, tokens, retention=RetentionPolicy.WORK_QUEUE)
        return cls(server, layout)

    async def publish(self, subject: str, data: bytes) -> None:
        with translated():
            await self._server.js.publish(self._server.subject(subject), data)

    @asynccontextmanager
    async def consume(self, queue: str, subject: str | None = None) -> AsyncIterator[Consumer]:
        server, durable = self._server, (subject or queue).replace(".", "_")
        config = ConsumerConfig(
            durable_name=durable,
            filter_subject=subject and server.subject(subject),
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ACK_SECONDS,
            max_ack_pending=-1,  # The dispatch window bounds the work; this would cap the whole fleet.
        )
        with translated():
            await server.js.add_consumer(server.name(queue), config)
            subscription = await server.js.pull_subscribe_bind(durable, server.name(queue))
        try:
            yield _Consumer(server, subscription)
        finally:
            await _unsubscribe(subscription)  # Or an open pull would strand the next message until its ack wait ends.

    async def waiting(self, token: str) -> list[str]:
        subjects = await self._server.subjects(self._streams[token], self._server.subject(f"{token}.>"))
        return [self._server.relative(subject) for subject in subjects]

    async def peek(self, subject: str) -> bytes | None:
        stream = self._streams[subject.partition(".")[0]]
        message = await self._server.message(stream, self._server.subject(subject), after=0)
        return (message.data or b"") if message else None


class NatsNotices:
    def __init__(self, server: Server, stream: str) -> None:
        self._server = server
        self._stream = stream

    @classmethod
    async def create(cls, server: Server, kept: str) -> Self:
        await server.ensure_stream(kept, (kept,), max_msgs_per_subject=1, allow_direct=True)
        return cls(server, server.name(kept))

    async def broadcast(self, subject: str, data: bytes) -> None:
        with translated():
            await self._server.client.publish(self._server.subject(subject), data)

    async def keep(self, subject: str, data: bytes) -> None:
        with translated():
            await self._server.js.publish(self._server.subject(subject), data)

    async def kept(self, subject: str) -> bytes | None:
        message = await self._server.message(self._stream, self._server.subject(subject), after=0)
        return (message.data or b"") if message else None

    async def forget(self, subject: str) -> None:
        await self._server.purge(self._stream, self._server.subject(subject))

    @asynccontextmanager
    async def listen(self, *subjects: str) -> AsyncIterator[AsyncIterator[tuple[str, bytes]]]:
        send, receive = anyio.create_memory_object_stream[tuple[str, bytes]](math.inf)

        async def forward(message: Msg) -> None:
            send.send_nowait((self._server.relative(message.subject), message.data))

        subscriptions = []
        with send, receive:
            try:
                with translated():
                    for subject in subjects:
                        subscriptions.append(
                            await self._server.client.subscribe(self._server.subject(subject), cb=forward)
                        )
                yield receive
            finally:
                for subscription in subscriptions:
                    await _unsubscribe(subscription)


async def _unsubscribe(subscription: Subscription | JetStreamContext.PullSubscription) -> None:
    with anyio.move_on_after(1, shield=True), suppress(nats.errors.Error):
        await subscription.unsubscribe()
