"""A task's log: batches of events, each entry chained to the one before by SHA-256.

An entry's hash covers the previous hash and the exact bytes of its body. A body whose events would not fit in a
message names a blob instead, and the blob's name is the hash of those events.
"""

import secrets
from collections.abc import Sequence

import msgspec

from swarm.bus.ports import Bus, MissingBlob, sha256
from swarm.coordinator.events import Event
from swarm.protocol import NULL

FORMAT_VERSION = 1


class LogError(Exception):
    """The log cannot be trusted, or cannot be read by this version."""


class _Version(msgspec.Struct):
    version: int


class _Entry(msgspec.Struct, kw_only=True):
    version: int
    hash: str
    body: msgspec.Raw


class _Body(msgspec.Struct, kw_only=True):
    writer: str  # Makes rivals' entries differ, so that a writer can tell its own when it reads back.
    at: str
    spent: float
    events: msgspec.Raw = NULL
    blob: str | None = None


class TaskLog:
    def __init__(self, bus: Bus, task_id: str) -> None:
        self._bus = bus
        self._task_id = task_id
        self._writer = secrets.token_hex(8)
        self._position = 0
        self._hash = ""
        self.spent = 0.0  # The task's clock at the last entry.

    async def read(self) -> list[Event]:
        """Every event so far, with the chain checked. Later appends follow the last entry that this saw."""
        self._position, self._hash, self.spent = 0, "", 0.0
        events: list[Event] = []
        for number, (position, data) in enumerate(await self._bus.logs.read(self._task_id), 1):
            try:
                events += await self._take(data)
            except (msgspec.DecodeError, UnicodeError, MissingBlob, LogError) as error:
                raise LogError(f"Entry {number} in the log of task {self._task_id} cannot be used: {error}") from error
            self._position = position
        return events

    async def append(self, events: Sequence[Event], *, at: str, spent: float) -> None:
        """Raises Conflict if another writer got there first."""
        body = _Body(writer=self._writer, at=at, spent=spent)
        encoded = msgspec.json.encode(events)
        if len(encoded) > self._bus.inline_bytes:
            body.blob = await self._bus.blobs.put(self._task_id, encoded)
        else:
            body.events = msgspec.Raw(encoded)
        data = msgspec.json.encode(body)
        entry = _Entry(version=FORMAT_VERSION, hash=self._link(data), body=msgspec.Raw(data))
        self._position = await self._bus.logs.append(self._task_id, msgspec.json.encode(entry), after=self._position)
        self._hash, self.spent = entry.hash, spent

    async def _take(self, data: bytes) -> list[Event]:
        if (version := msgspec.json.decode(data, type=_Version).version) != FORMAT_VERSION:
            raise LogError(f"it has format {version}, and this version reads {FORMAT_VERSION}. Upgrade factswarm.")
        entry = msgspec.json.decode(data, type=_Entry)
        if entry.hash != self._link(bytes(entry.body)):
            raise LogError("its hash does not match, so the log was altered.")
        body = msgspec.json.decode(entry.body, type=_Body)
        self._hash, self.spent = entry.hash, body.spent
        encoded = await self._bus.blobs.get(self._task_id, body.blob) if body.blob else body.events
        return msgspec.json.decode(encoded, type=list[Event])

    def _link(self, body: bytes) -> str:
        return sha256(self._hash.encode() + body)
