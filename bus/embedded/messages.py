"""Queues and notices within one process. After a crash the log, not the queue, says what is still to do."""

import itertools
import math
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio
import anyio.lowlevel
from anyio.streams.memory import MemoryObjectSendStream

from swarm.bus.ports import Consumer, Delivery, Keys, QueueLayout


class _Queue:
    def __init__(self) -> None:
        self.messages: dict[int, _Message] = {}  # Not yet acknowledged, oldest first.
        self.wakers: dict[str | None, anyio.Event] = {}  # By the subject that consumers wait for.

    def wake(self, subject: str) -> None:
        for key in (subject, None):
            if waker := self.wakers.pop(key, None):
                waker.set()


@dataclass
class _Message:
    queue: _Queue
    serial: int
    subject: str
    data: bytes
    deliveries: int = 0
    holder: object = None

    async def ack(self) -> None:
        self.queue.messages.pop(self.serial, None)

    async def touch(self) -> None:
        """Nothing to do: a consumer keeps its messages for as long as it is open."""

    async def release(self) -> None:
        self.holder = None
        self.queue.wake(self.subject)


@dataclass
class _Consumer:
    queue: _Queue
    subject: str | None

    async def pull(self, most: int) -> list[Delivery]:
        await anyio.lowlevel.checkpoint()
        while True:
            free = (m for m in self.queue.messages.values() if m.holder is None and self.subject in (None, m.subject))
            if taken := list(itertools.islice(free, most)):
                for message in taken:
                    message.holder = self
                    message.deliveries += 1
                return [*taken]
            await self.queue.wakers.setdefault(self.subject, anyio.Event()).wait()


class LocalQueues:
    def __init__(self, layout: QueueLayout) -> None:
        self._by_name = {name: _Queue() for name in layout}
        self._by_token = {token: self._by_name[name] for name, tokens in layout.items() for token in tokens}
        self._serials = itertools.count()

    async def publish(self, subject: str, data: bytes) -> None:
        queue, serial = self._capturing(subject), next(self._serials)
        queue.messages[serial] = _Message(queue, serial, subject, data)
        queue.wake(subject)

    @asynccontextmanager
    async def consume(self, queue: str, subject: str | None = None) -> AsyncIterator[Consumer]:
        consumer = _Consumer(self._by_name[queue], subject)
        try:
            yield consumer
        finally:
            for message in consumer.queue.messages.values():
                if message.holder is consumer:
                    await message.release()

    async def waiting(self, token: str) -> list[str]:
        return sorted(
            {m.subject for m in self._capturing(token).messages.values() if m.subject.startswith(f"{token}.")}
        )

    async def peek(self, subject: str) -> bytes | None:
        return next((m.data for m in self._capturing(subject).messages.values() if m.subject == subject), None)

    def _capturing(self, subject: str) -> _Queue:
        return self._by_token[subject.partition(".")[0]]


class LocalNotices:
    """Listeners hear only this process. What is kept goes to the database, where other processes find it."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._listeners: defaultdict[str, list[MemoryObjectSendStream[tuple[str, bytes]]]] = defaultdict(list)

    async def broadcast(self, subject: str, data: bytes) -> None:
        for pattern in (subject, f"{subject.rpartition('.')[0]}.*"):
            for listener in self._listeners.get(pattern, ()):
                listener.send_nowait((subject, data))

    async def keep(self, subject: str, data: bytes) -> None:
        await self._keys.put("kept", subject, data)
        await self.broadcast(subject, data)

    async def kept(self, subject: str) -> bytes | None:
        return await self._keys.get("kept", subject)

    async def forget(self, subject: str) -> None:
        await self._keys.delete("kept", subject)

    @asynccontextmanager
    async def listen(self, *subjects: str) -> AsyncIterator[AsyncIterator[tuple[str, bytes]]]:
        send, receive = anyio.create_memory_object_stream[tuple[str, bytes]](math.inf)
        for subject in subjects:
            self._listeners[subject].append(send)
        try:
            with send, receive:
                yield receive
        finally:
            for subject in subjects:
                self._listeners[subject].remove(send)
                if not self._listeners[subject]:
                    del self._listeners[subject]
