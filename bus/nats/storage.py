"""Logs and the cache in streams of their own, and keys and leases in key-value buckets."""

import asyncio
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress

from nats.js.api import ConsumerConfig, DeliverPolicy

from swarm.bus.nats.connection import Server, unsubscribe
from swarm.bus.ports import Conflict, Unavailable

AT_ONCE = 64  # Requests for keys.
MAX_SEEN = 1000  # Keys.
SHORT_LOG = 200  # Entries that are asked for one by one. A consumer is faster, but costs a cluster much to create.


class NatsLogs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._stream = server.name("log")

    async def append(self, name: str, data: bytes, *, after: int) -> int:
        subject = self._server.subject(f"log.{name}")
        try:
            return await self._server.store(subject, data, after=after)
        except (Conflict, Unavailable):
            # A publish that timed out may be stored, and a refusal may be of our own earlier copy.
            stored = await self._server.message(self._stream, subject, after=after)
            if stored and stored.seq and stored.data == data:
                return stored.seq
            raise

    async def read(self, name: str) -> list[tuple[int, bytes]]:
        subject, position, entries = self._server.subject(f"log.{name}"), 0, []
        while (message := await self._server.message(self._stream, subject, after=position)) and message.seq:
            position = message.seq
            entries.append((position, message.data or b""))
            if len(entries) == SHORT_LOG:
                return entries + await self._rest(subject, position)
        return entries

    async def _rest(self, subject: str, position: int) -> list[tuple[int, bytes]]:
        server, entries = self._server, list[tuple[int, bytes]]()
        last = await server.message(self._stream, subject)
        config = ConsumerConfig(deliver_policy=DeliverPolicy.BY_START_SEQUENCE, opt_start_seq=position + 1)
        with server.translated():
            reader = await server.js.subscribe(subject, stream=self._stream, config=config, ordered_consumer=True)
            try:
                while last and position < (last.seq or 0):
                    message = await reader.next_msg(timeout=10)
                    position = message.metadata.sequence.stream
                    entries.append((position, message.data))
            finally:
                await unsubscribe(reader)
        return entries

    async def delete(self, name: str) -> None:
        await self._server.free(self._stream, self._server.subject(f"log.{name}"))


class NatsCache:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._stream = server.name("replies")

    async def get(self, key: str) -> bytes | None:
        with self._server.translated():  # Any replica may answer a direct get, which costs half as much.
            reply = await self._server.client.request(f"$JS.API.DIRECT.GET.{self._stream}.{self._subject(key)}", b"", 5)
        return reply.data or None

    async def put(self, values: Mapping[str, bytes]) -> None:
        with self._server.translated():
            for key, value in values.items():
                await self._server.client.publish(self._subject(key), value)

    async def delete(self, keys: Collection[str]) -> None:
        for key in keys:
            await self._server.purge(self._stream, self._subject(key))

    def _subject(self, key: str) -> str:
        return self._server.subject(f"replies.{key}")


class NatsKeys:
    """A key is deleted by a purge. The marker that a bucket's own delete leaves would stay, and be listed, for ever."""

    def __init__(self, server: Server, bucket: str) -> None:
        self._server = server
        self._prefix, self._stream = f"$KV.{server.name(bucket)}", f"KV_{server.name(bucket)}"
        self._seen: dict[tuple[str, str], tuple[int, bytes]] = {}  # Of late, which spares a swap its read.

    async def get(self, group: str, key: str) -> bytes | None:
        return (await self.revision(group, key))[1]

    async def put(self, group: str, key: str, value: bytes) -> None:
        await self._server.store(self._subject(group, key), value)

    async def claim(self, group: str, key: str, value: bytes) -> bool:
        return await self.swap(group, key, None, value) or await self.get(group, key) == value

    async def swap(self, group: str, key: str, old: bytes | None, new: bytes) -> bool:
        seen_at, seen = self._seen.pop((group, key), (0, None))
        if seen_at and seen == old and await self.follow(group, key, seen_at, new):
            return True
        position, value = (0, None) if old is None else await self.revision(group, key)
        return value == old and bool(await self.follow(group, key, position, new))

    async def delete(self, group: str, key: str, *, before: int | None = None) -> None:
        await self._server.purge(self._stream, self._subject(group, key), before=before)

    async def clear(self, group: str) -> None:
        await self.delete(group, ">")

    async def names(self, group: str) -> list[str]:
        subjects = await self._server.subjects(self._stream, self._subject(group, ">"))
        return sorted(subject.removeprefix(self._subject(group, "")) for subject in subjects)

    async def items(self, group: str) -> dict[str, bytes]:
        names, found = await self.names(group), dict[str, bytes]()
        for start in range(0, len(names), AT_ONCE):
            some = names[start : start + AT_ONCE]
            values = await asyncio.gather(*(self.get(group, name) for name in some))
            found |= {name: value for name, value in zip(some, values, strict=True) if value is not None}
        return found

    async def revision(self, group: str, key: str) -> tuple[int, bytes | None]:
        message = await self._server.message(self._stream, self._subject(group, key))
        return self._saw(group, key, message.seq or 0, message.data or b"") if message else (0, None)

    async def follow(self, group: str, key: str, revision: int, value: bytes) -> int:
        """The new revision, or 0 if the key is no longer at this one."""
        with suppress(Conflict):
            position = await self._server.store(self._subject(group, key), value, after=revision)
            return self._saw(group, key, position, value)[0]
        return 0

    def _saw(self, group: str, key: str, revision: int, value: bytes) -> tuple[int, bytes]:
        if len(self._seen) >= MAX_SEEN:
            self._seen.clear()
        self._seen[group, key] = revision, value
        return revision, value

    def _subject(self, group: str, key: str) -> str:
        return f"{self._prefix}.{group}.{key}"


class NatsLeases:
    """A lease is a key that holds its owner's token, in a bucket whose keys expire."""

    _GROUP = "held"

    def __init__(self, keys: NatsKeys) -> None:
        self._keys = keys
        self._token = secrets.token_hex(8).encode()
        self._revisions: dict[str, int] = {}

    async def take(self, name: str) -> bool:
        revision = await self._keys.follow(self._GROUP, name, self._revisions.pop(name, 0), self._token)
        if not revision:  # It may have expired, or be ours from a renewal whose answer was lost.
            stored, holder = await self._keys.revision(self._GROUP, name)
            if holder in (None, self._token):
                revision = await self._keys.follow(self._GROUP, name, stored, self._token)
        if revision:
            self._revisions[name] = revision
        return bool(revision)

    async def release(self, name: str) -> None:
        self._revisions.pop(name, None)
        revision, holder = await self._keys.revision(self._GROUP, name)
        if holder == self._token:
            await self._keys.delete(self._GROUP, name, before=revision + 1)

    async def is_held(self, name: str) -> bool:
        return await self._keys.get(self._GROUP, name) is not None

    async def held(self) -> list[str]:
        return await self._keys.names(self._GROUP)
