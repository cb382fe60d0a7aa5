"""Logs in a stream, blobs in the object store, keys and leases in key-value buckets."""

import base64
import io
import secrets
from contextlib import suppress
from typing import Self

import anyio
from nats.js.api import Header, ObjectMeta, ObjectMetaOptions
from nats.js.errors import APIError, KeyNotFoundError, KeyWrongLastSequenceError, NotFoundError
from nats.js.kv import KeyValue
from nats.js.object_store import ObjectStore

from swarm.bus.nats.connection import Server, translated
from swarm.bus.ports import TOUCH_SECONDS, Conflict, MissingBlob, sha256

LEASE_SECONDS = 5 * TOUCH_SECONDS
WRONG_SEQUENCE = (10071, 10158, 10164)


class NatsLogs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._stream = server.name("log")

    @classmethod
    async def create(cls, server: Server) -> Self:
        await server.ensure_stream("log", ("log",))
        return cls(server)

    async def append(self, name: str, data: bytes, *, after: int) -> int:
        subject = self._server.subject(f"log.{name}")
        fence = {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(after)}
        with translated():
            try:
                return (await self._server.js.publish(subject, data, headers=fence)).seq
            except (APIError, TimeoutError) as error:
                # A publish that timed out may be stored, and a refusal may be of our own earlier copy.
                stored = await self._server.message(self._stream, subject, after=after)
                if stored and stored.seq and stored.data == data:
                    return stored.seq
                if stored or getattr(error, "err_code", None) in WRONG_SEQUENCE:
                    raise Conflict(f"The log {name} no longer ends at {after}.") from error
                raise

    async def read(self, name: str) -> list[tuple[int, bytes]]:
        subject, position, entries = self._server.subject(f"log.{name}"), 0, []
        while (message := await self._server.message(self._stream, subject, after=position)) and message.seq:
            position = message.seq
            entries.append((position, message.data or b""))
        return entries

    async def delete(self, name: str) -> None:
        await self._server.purge(self._stream, self._server.subject(f"log.{name}"))


class NatsBlobs:
    def __init__(self, server: Server, store: ObjectStore) -> None:
        self._server = server
        self._store = store

    @classmethod
    async def create(cls, server: Server) -> Self:
        with translated():
            try:
                return cls(server, await server.js.object_store(server.name("blobs")))
            except NotFoundError:
                return cls(server, await server.js.create_object_store(server.name("blobs")))

    async def put(self, scope: str, data: bytes) -> str:
        digest = sha256(data)
        name = f"{scope}/{digest}"
        with translated():
            try:
                await self._store.get_info(name)  # Putting it again would purge the chunks under a reader.
            except NotFoundError:
                options = ObjectMetaOptions(max_chunk_size=self._server.inline_bytes)
                await self._store.put(name, data, ObjectMeta(name=name, options=options))
        return digest

    async def get(self, scope: str, digest: str) -> bytes:
        name, buffer = f"{scope}/{digest}", io.BytesIO()
        with translated(), suppress(NotFoundError):
            size = (await self._store.get_info(name)).size or 0
            with anyio.fail_after(15 + size / 500_000):  # A read hangs if the object is purged meanwhile.
                await self._store.get(name, writeinto=buffer)  # Without a buffer the library takes quadratic time.
            if sha256(buffer.getvalue()) == digest:
                return buffer.getvalue()
        raise MissingBlob(f"The blob {name} is missing or altered.")

    async def delete(self, scope: str) -> None:
        bucket = self._server.name("blobs")
        for subject in await self._server.subjects(f"OBJ_{bucket}", f"$O.{bucket}.M.>"):
            name = base64.urlsafe_b64decode(subject.rpartition(".")[2] + "==").decode(errors="replace")
            if name.startswith(f"{scope}/"):
                with translated(), suppress(NotFoundError):
                    await self._store.delete(name)
                await self._server.purge(f"OBJ_{bucket}", subject)  # The marker that a delete leaves.


class NatsKeys:
    def __init__(self, server: Server, bucket: KeyValue) -> None:
        self._server = server
        self._bucket = bucket
        self._name = server.name("keys")

    @classmethod
    async def create(cls, server: Server) -> Self:
        return cls(server, await server.ensure_bucket("keys"))

    async def get(self, group: str, key: str) -> bytes | None:
        with translated(), suppress(KeyNotFoundError):
            return (await self._bucket.get(f"{group}.{key}")).value or b""
        return None

    async def put(self, group: str, key: str, value: bytes) -> None:
        with translated():
            await self._bucket.put(f"{group}.{key}", value)

    async def delete(self, group: str, key: str) -> None:
        # The bucket's own delete leaves a marker for ever, which `names` would have to read past.
        await self._server.purge(f"KV_{self._name}", f"$KV.{self._name}.{group}.{key}")

    async def claim(self, group: str, key: str, value: bytes) -> bool:
        with translated(), suppress(KeyWrongLastSequenceError):
            await self._bucket.create(f"{group}.{key}", value)
            return True
        return await self.get(group, key) == value

    async def clear(self, group: str) -> None:
        await self.delete(group, ">")

    async def names(self, group: str) -> list[str]:
        prefix = f"$KV.{self._name}.{group}."
        subjects = await self._server.subjects(f"KV_{self._name}", f"{prefix}>")
        return [subject.removeprefix(prefix) for subject in subjects]


class NatsLeases:
    """A lease is a key that holds its owner's token, in a bucket whose keys expire."""

    def __init__(self, bucket: KeyValue) -> None:
        self._bucket = bucket
        self._token = secrets.token_hex(8).encode()

    @classmethod
    async def create(cls, server: Server) -> Self:
        return cls(await server.ensure_bucket("leases", ttl=LEASE_SECONDS))

    async def take(self, name: str) -> bool:
        entry = await self._entry(name)
        if entry and entry.value != self._token:
            return False
        with translated(), suppress(KeyWrongLastSequenceError):
            if entry:
                with suppress(KeyWrongLastSequenceError):  # It expired just now, so it may still be free.
                    await self._bucket.update(name, self._token, last=entry.revision)
                    return True
            await self._bucket.create(name, self._token)
            return True
        return False

    async def release(self, name: str) -> None:
        entry = await self._entry(name)
        if entry and entry.value == self._token:
            with translated():
                await self._bucket.delete(name, last=entry.revision)

    async def is_held(self, name: str) -> bool:
        return await self._entry(name) is not None

    async def _entry(self, name: str) -> KeyValue.Entry | None:
        with translated(), suppress(KeyNotFoundError):
            return await self._bucket.get(name)
        return None
