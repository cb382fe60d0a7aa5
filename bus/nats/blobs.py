"""Blobs in the object store, in the layout that every NATS client reads and writes.

The library's own calls are not used. Its reads need the right to create consumers, with which a login can have a stream
delivered to any subject. Its writes purge an earlier copy under whoever is reading that.
"""

import base64
import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from swarm.bus.nats.connection import Server
from swarm.bus.ports import Conflict, MissingBlob, sha256

SMALL_BYTES = 16_000


class _Object(msgspec.Struct, kw_only=True):
    name: str
    bucket: str = ""
    nuid: str = ""
    size: int = 0
    chunks: int = 0
    digest: str = ""
    mtime: str = ""
    deleted: bool = False


class NatsBlobs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._bucket = server.name("blobs")
        self._stream = f"OBJ_{self._bucket}"

    async def put(self, scope: str, data: bytes) -> str:
        digest, step = sha256(data), self._server.inline_bytes
        name = f"{scope}/{digest}"
        subject = self._described(name)
        # A small one is seldom there already, and costs less to write again than to look for.
        position, stored = await self._find(subject) if len(data) > SMALL_BYTES else (0, None)
        if stored is None:
            nuid, starts = f"{scope}.{secrets.token_hex(8)}", range(0, len(data), step)
            for start in starts:
                await self._server.store(self._chunks(nuid), data[start : start + step])
            described = _Object(
                name=name,
                bucket=self._bucket,
                nuid=nuid,
                size=len(data),
                chunks=len(starts),
                digest=f"SHA-256={base64.urlsafe_b64encode(bytes.fromhex(digest)).decode()}",
                mtime=datetime.now(UTC).isoformat(),
            )
            while stored is None:
                try:
                    await self._server.store(subject, msgspec.json.encode(described), after=position)
                    break
                except Conflict:  # Another put the same bytes, or left the marker of a deleted object.
                    position, stored = await self._find(subject)
        return digest

    async def get(self, scope: str, digest: str) -> bytes:
        name, chunks, position = f"{scope}/{digest}", list[bytes](), 0
        if stored := (await self._find(self._described(name)))[1]:
            while len(chunks) < stored.chunks:
                chunk = await self._server.message(self._stream, self._chunks(stored.nuid), after=position)
                if not (chunk and chunk.seq):
                    break
                position = chunk.seq
                chunks.append(chunk.data or b"")
            if sha256(data := b"".join(chunks)) == digest:
                return data
        raise MissingBlob(f"The blob {name} is missing or altered.")

    async def size(self, scope: str, digest: str) -> int:
        _, stored = await self._find(self._described(f"{scope}/{digest}"))
        return stored.size if stored else 0

    async def discard(self, scope: str, digests: Collection[str]) -> None:
        for digest in digests:
            stored = (await self._find(subject := self._described(f"{scope}/{digest}")))[1]
            if stored and re.fullmatch(rf"{scope}\.[0-9a-f]+", stored.nuid):  # Its writer may have named any chunks.
                await self._server.purge(self._stream, subject)
                await self._server.purge(self._stream, self._chunks(stored.nuid))

    async def scopes(self) -> set[str]:
        return set((await self._scopes()).values())

    async def delete(self, *scopes: str) -> None:
        doomed = set(scopes)
        for scope in scopes:
            await self._server.free(self._stream, self._chunks(f"{scope}.*"))
        for subject, scope in (await self._scopes()).items() if scopes else ():
            if scope in doomed:
                stored = (await self._find(subject))[1]
                if stored and stored.nuid.isalnum():  # Another client's.
                    await self._server.free(self._stream, self._chunks(stored.nuid))
                await self._server.purge(self._stream, subject)

    async def _scopes(self) -> dict[str, str]:
        """By the subject that describes each object."""
        found = {}
        for subject in await self._server.subjects(self._stream, f"$O.{self._bucket}.M.*"):
            with suppress(ValueError):
                found[subject] = base64.urlsafe_b64decode(subject.rpartition(".")[2] + "==").decode().partition("/")[0]
        return found

    async def _find(self, subject: str) -> tuple[int, _Object | None]:
        if (message := await self._server.message(self._stream, subject)) is None:
            return 0, None
        with suppress(msgspec.DecodeError, UnicodeError):
            if not (stored := msgspec.json.decode(message.data or b"", type=_Object)).deleted:
                return message.seq or 0, stored
        return message.seq or 0, None

    def _described(self, name: str) -> str:
        return f"$O.{self._bucket}.M.{base64.urlsafe_b64encode(name.encode()).decode()}"

    def _chunks(self, nuid: str) -> str:
        return f"$O.{self._bucket}.C.{nuid}"
