"""Queues as work-queue streams with durable pull consumers, and notices as core NATS messages."""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

import anyio
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig
from nats.js.errors import NotFoundError

from swarm.bus.nats.connection import NO_STREAM, Server, unsubscribe
from swarm.bus.nats.pull_consumer import Puller
from swarm.bus.ports import TOUCH_SECONDS, Conflict, Consumer, QueueLayout, Unavailable

ACK_SECONDS = 6 * TOUCH_SECONDS


class NatsQueues:
    def __init__(self, server: Server, layout: QueueLayout) -> None:
        self._server = server
        self._streams = {token: server.name(queue) for queue, tokens in layout.items() for token in tokens}

    async def publish(self, subject: str, data: bytes) -> None:
        await self._server.store(self._server.subject(subject), data)

    async def publish_alone(self, subject: str, data: bytes) -> None:
        with suppress(Conflict):
            await self._server.store(self._server.subject(subject), data, after=0)

    async def publish_all(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """The receipt for the last stands for all that went before it on the same connection."""
        client = self._server.client
        connection = client.stats["reconnects"]
        with self._server.translated():
            for subject, data in messages[:-1]:
                await client.publish(self._server.subject(subject), data)
        if messages:
            await self.publish(*messages[-1])
        if client.stats["reconnects"] != connection:
            raise Unavailable("The connection to NATS broke.")

    @asynccontextmanager
    async def consume(self, queue: str, subject: str | None = None) -> AsyncIterator[Consumer]:
        server, durable = self._server, _durable(subject or queue)
        config = ConsumerConfig(
            durable_name=durable,
            filter_subject=subject and server.subject(subject),
            ack_policy=AckPolicy.EXPLICIT,
            ack_wait=ACK_SECONDS,
            max_ack_pending=-1,  # The dispatch window bounds the work; this would cap the whole fleet.
        )
        puller = Puller(server, server.name(queue), durable)
        with server.translated(server.name(queue)):
            try:
                await server.js.consumer_info(server.name(queue), durable)
            except NotFoundError as error:
                if error.err_code == NO_STREAM:
                    raise
                await server.js.add_consumer(server.name(queue), config)
            subscription = await server.client.subscribe(f"{puller.inbox}.*", cb=puller.hear)
        try:
            yield puller
        finally:
            await unsubscribe(subscription)  # Or an open pull would strand the next message until its ack wait ends.
            with anyio.move_on_after(1, shield=True), suppress(Unavailable):
                for delivery in puller.arrived:
                    await delivery.release()

    async def size(self, queue: str) -> int:
        with self._server.translated(self._server.name(queue)):
            return (await self._server.js.stream_info(self._server.name(queue))).state.messages

    async def waiting(self, token: str) -> dict[str, int]:
        subjects = await self._server.subjects(self._streams[token], self._server.subject(f"{token}.>"))
        return {self._server.relative(subject): count for subject, count in subjects.items()}

    async def peek(self, subject: str, *, untaken: bool = False) -> bytes | None:
        stream, taken = self._streams[subject.partition(".")[0]], None
        if untaken:
            with self._server.translated(), suppress(NotFoundError):
                taken = (await self._server.js.consumer_info(stream, _durable(subject))).delivered
        return await self._server.data(stream, self._server.subject(subject), after=taken.stream_seq if taken else 0)

    async def withdraw(self, subject: str, which: Callable[[bytes], bool] | None = None) -> None:
        await self._server.delete(self._streams[subject.partition(".")[0]], self._server.subject(subject), which)


class NatsNotices:
    def __init__(self, server: Server, kept: str) -> None:
        self._server = server
        self._stream = server.name(kept)

    async def broadcast(self, subject: str, data: bytes) -> None:
        with self._server.translated():
            await self._server.client.publish(self._server.subject(subject), data)

    async def keep(self, subject: str, data: bytes) -> None:
        with suppress(Conflict):
            await self._server.store(self._server.subject(subject), data, after=0)

    async def kept(self, subject: str) -> bytes | None:
        return await self._server.data(self._stream, self._server.subject(subject))

    async def forget(self, subject: str) -> None:
        await self._server.free(self._stream, self._server.subject(subject))

    @asynccontextmanager
    async def listen(self, *subjects: str) -> AsyncIterator[AsyncIterator[tuple[str, bytes]]]:
        send, receive = anyio.create_memory_object_stream[tuple[str, bytes]](math.inf)

        async def forward(message: Msg) -> None:
            send.send_nowait((self._server.relative(message.subject), message.data))

        subscriptions = []
        with send, receive:
            try:
                with self._server.translated():
                    for subject in subjects:
                        subscriptions.append(
                            await self._server.client.subscribe(self._server.subject(subject), cb=forward)
                        )
                yield receive
            finally:
                for subscription in subscriptions:
                    await unsubscribe(subscription)


def _durable(subject: str) -> str:
    return subject.replace(".", "_")
