"""A task's append-only log: batches of events in a SHA-256 hash chain.

An entry's hash covers the previous hash and the exact bytes of its body. A body whose events would not fit in a
message names a blob instead, and the blob's name is the hash of those events. The prompts and replies that its
events name by hash lie beside them in the same way, which spares a call several round trips.
"""

import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress

import msgspec
import zstandard

from swarm.bus.ports import Bus, MissingBlob, sha256
from swarm.coordinator.events import Event
from swarm.protocol import NULL

FORMAT_VERSION = 2  # It adds `is_packed`.
PACK_BYTES = 16_000  # Events that are longer are compressed.
UNDECODABLE = msgspec.DecodeError, UnicodeError, RecursionError, zstandard.ZstdError


class LogError(Exception):
    """The log cannot be trusted, or cannot be read by this version."""


class _Version(msgspec.Struct):
    version: int


class Sealed(msgspec.Struct, kw_only=True):
    """An entry as it is stored."""

    version: int
    hash: str
    body: msgspec.Raw

    def hash_after(self, previous: str) -> str:
        return _link(previous, bytes(self.body))


class _Body(msgspec.Struct, kw_only=True):
    writer: str  # Makes rivals' entries differ, so that a writer can tell its own when it reads back.
    at: str
    spent: float
    events: msgspec.Raw = NULL
    blob: str | None = None
    is_packed: bool = False  # Then the blob is compressed with Zstandard, or `events` is the same in base64.
    texts: msgspec.Raw = NULL  # An object of Requests and Replies, by the SHA-256 of their JSON.
    texts_blob: str | None = None
    cached: tuple[str, ...] = ()  # The keys that the task is adding to the cache, so that they can go with it.


class LogEntry(msgspec.Struct, frozen=True):
    number: int  # From 1.
    at: str  # The time of day.
    spent: float  # The task's clock.
    events: list[Event]
    texts: dict[str, msgspec.Raw]  # Requests and Replies, by the SHA-256 of their JSON.


class TaskLog:
    def __init__(self, bus: Bus, task_id: str) -> None:
        self._bus = bus
        self._task_id = task_id
        self._writer = secrets.token_hex(8)
        self._position = 0
        self._hash = ""
        self.spent = 0.0  # The task's clock at the last entry.
        self.at = ""  # And the time of day.

    @property
    def head(self) -> str:
        """The hash of the last entry that this saw, which covers all before it."""
        return self._hash

    async def read(self) -> list[Event]:
        """Every event so far, with the chain checked. Later appends follow the last entry that this saw."""
        return [event async for entry in self.entries(texts=False) for event in entry.events]

    async def entries(self, *, texts: bool = True) -> AsyncIterator[LogEntry]:
        """Raises LogError at the first that cannot be used."""
        self._position, self._hash, self.spent = 0, "", 0.0
        for number, (position, data) in enumerate(await self._bus.logs.read(self._task_id), 1):
            try:
                body = self._take(data)
                events = msgspec.json.decode(await self._events(body), type=list[Event])
                kept = await self._fetched(body.texts, body.texts_blob) if texts else NULL
                named = msgspec.json.decode(kept, type=dict[str, msgspec.Raw] | None) or {}
            except (*UNDECODABLE, MissingBlob, LogError) as error:
                raise LogError(f"Entry {number} in the log of task {self._task_id} cannot be used: {error}") from error
            self._position = position
            yield LogEntry(number, body.at, body.spent, events, named)

    async def cached(self) -> set[str]:
        """An entry that cannot be read names none, so that a damaged task can still be removed."""
        keys: set[str] = set()
        for _, data in await self._bus.logs.read(self._task_id):
            with suppress(*UNDECODABLE):
                keys.update(msgspec.json.decode(msgspec.json.decode(data, type=Sealed).body, type=_Body).cached)
        return keys

    async def append(
        self,
        events: Sequence[Event],
        *,
        at: str,
        spent: float,
        texts: Mapping[str, msgspec.Raw] | None = None,
        cached: Sequence[str] = (),
    ) -> None:
        """Raises Conflict if another writer got there first."""
        body = _Body(writer=self._writer, at=at, spent=spent, cached=tuple(cached))
        if len(encoded := msgspec.json.encode(events)) > PACK_BYTES:
            body.is_packed, packed = True, zstandard.compress(encoded)
            body.events, body.blob = await self._placed(msgspec.json.encode(packed), packed)
        else:
            body.events, body.blob = await self._placed(encoded)
        body.texts, body.texts_blob = await self._placed(msgspec.json.encode(texts or None))
        data = msgspec.json.encode(body)
        entry = Sealed(version=FORMAT_VERSION, hash=_link(self._hash, data), body=msgspec.Raw(data))
        self._position = await self._bus.logs.append(self._task_id, msgspec.json.encode(entry), after=self._position)
        self._hash, self.spent = entry.hash, spent

    async def _placed(self, encoded: bytes, as_blob: bytes = b"") -> tuple[msgspec.Raw, str | None]:
        if len(encoded) > self._bus.inline_bytes:
            return NULL, await self._bus.blobs.put(self._task_id, as_blob or encoded)
        return msgspec.Raw(encoded), None

    async def _events(self, body: _Body) -> bytes | msgspec.Raw:
        data = await self._fetched(body.events, body.blob)
        if body.is_packed:
            return zstandard.decompress(bytes(data) if body.blob else msgspec.json.decode(data, type=bytes))
        return data

    async def _fetched(self, inline: msgspec.Raw, blob: str | None) -> bytes | msgspec.Raw:
        return await self._bus.blobs.get(self._task_id, blob) if blob else inline

    def _take(self, data: bytes) -> _Body:
        if not 1 <= (version := msgspec.json.decode(data, type=_Version).version) <= FORMAT_VERSION:
            raise LogError(f"it has format {version}, and this version reads {FORMAT_VERSION}. Upgrade factswarm.")
        entry = msgspec.json.decode(data, type=Sealed)
        if entry.hash != entry.hash_after(self._hash):
            raise LogError("its hash does not match, so the log was altered.")
        body = msgspec.json.decode(entry.body, type=_Body)
        self._hash, self.spent, self.at = entry.hash, body.spent, body.at
        return body


def _link(previous: str, body: bytes) -> str:
    return sha256(previous.encode() + body)
