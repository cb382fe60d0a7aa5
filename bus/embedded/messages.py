"""Queues and notices within one process. After a crash the log, not the queue, says what is still to do."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

import anyio
import anyio.lowlevel
from anyio.streams.memory import MemoryObjectSendStream
from msgspec import Struct

from swarm.bus.ports import Consumer, Delivery, Keys, QueueLayout


class _Queue:
    def __init__(self) -> None:
        self.messages: dict[int, _Message] = {}  # Not yet acknowledged, oldest first.
        self.free: dict[int, _Message] = {}  # Those of them that no consumer holds.
        self.wakers: dict[str | None, anyio.Event] = {}  # By the subject that consumers wait for.

    def offer(self, message: "_Message") -> None:
        self.messages[message.serial] = self.free[message.serial] = message
        for key in (message.subject, None):
            if waker := self.wakers.pop(key, None):
                waker.set()


class _Message(Struct):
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
        self.queue.offer(self)


class _Consumer(Struct):
    queue: _Queue
    subject: str | None

    async def pull(self, most: int) -> list[Delivery]:
        await anyio.lowlevel.checkpoint()
        while True:
            free = (message for message in self.queue.free.values() if self.subject in (None, message.subject))
            if taken := list(itertools.islice(free, most)):
                for message in taken:
                    self.queue.free.pop(message.serial).holder = self
                    message.deliveries += 1
                return [*taken]
            await self.queue.wakers.setdefault(self.subject, anyio.Event()).wait()


class LocalQueues:
    def __init__(self, layout: QueueLayout) -> None:
        self._by_name = {name: _Queue() for name in layout}
        self._by_token = {token: self._by_name[name] for name, tokens in layout.items() for token in tokens}
        self._serials = itertools.count()

    async def publish(self, subject: str, data: bytes) -> None:
        queue = self._capturing(subject)
        queue.offer(_Message(queue, next(self._serials), subject, data))

    async def publish_alone(self, subject: str, data: bytes) -> None:
        if await self.peek(subject) is None:
            await self.publish(subject, data)

    async def publish_all(self, messages: Sequence[tuple[str, bytes]]) -> None:
        for subject, data in messages:
            await self.publish(subject, data)

    @asynccontextmanager
    async def consume(self, queue: str, subject: str | None = None) -> AsyncIterator[Consumer]:
        consumer = _Consumer(self._by_name[queue], subject)
        try:
            yield consumer
        finally:
            for message in consumer.queue.messages.values():
                if message.holder is consumer:
                    await message.release()

    async def size(self, queue: str) -> int:
        return len(self._by_name[queue].messages)

    async def waiting(self, token: str) -> dict[str, int]:
        return Counter(m.subject for m in self._capturing(token).messages.values() if m.subject.startswith(f"{token}."))

    async def peek(self, subject: str, *, untaken: bool = False) -> bytes | None:
        queue = self._capturing(subject)
        return next(
            (m.data for m in (queue.free if untaken else queue.messages).values() if m.subject == subject), None
        )

    async def withdraw(self, subject: str, which: Callable[[bytes], bool] | None = None) -> None:
        queue = self._capturing(subject)
        own = (message for message in queue.messages.values() if message.subject == subject)
        for serial in [message.serial for message in own if which is None or which(message.data)]:
            del queue.messages[serial]
            queue.free.pop(serial, None)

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
        await self._keys.claim("kept", subject, data)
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
