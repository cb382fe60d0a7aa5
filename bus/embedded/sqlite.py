"""Logs, blobs, keys and the cache in one SQLite file. Each write is one transaction, so processes can share it."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import anyio.lowlevel
import zstandard

from swarm.bus.ports import BusError, Conflict, MissingBlob, sha256

FORMAT_VERSION = 2
PACK_BYTES = 16_000  # A blob above this is compressed.
QUICK_BYTES = 4_000_000  # And above this less tightly, in half the time.
_PAGES_AT_ONCE = 64
_CREATE = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE logs (name TEXT, position INTEGER, data BLOB NOT NULL, PRIMARY KEY (name, position));
CREATE TABLE blobs (scope TEXT, digest TEXT, data BLOB NOT NULL, PRIMARY KEY (scope, digest));
CREATE TABLE keys (grp TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (grp, key));
CREATE TABLE cache (position INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, value BLOB NOT NULL);
PRAGMA user_version = 1;
COMMIT;
"""
# A blob that has a size is compressed.
_TO_VERSION_2 = "BEGIN; ALTER TABLE blobs ADD COLUMN size INTEGER; PRAGMA user_version = 2; COMMIT;"


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._translated():
            self._connection = sqlite3.connect(path, timeout=60, isolation_level=None)
            [(version,)] = self._connection.execute("PRAGMA user_version")
            if version == 0:
                self._connection.executescript(_CREATE)
            if version < 2:
                self._connection.executescript(_TO_VERSION_2)
            self._connection.execute("PRAGMA synchronous = NORMAL")
        if version > FORMAT_VERSION:
            self.close()
            raise BusError(f"{path} has format {version}, and this version reads {FORMAT_VERSION}. Upgrade factswarm.")

    async def run(self, statement: str, *values: object) -> list[Any]:
        await anyio.lowlevel.checkpoint_if_cancelled()
        with self._translated():
            return self._connection.execute(statement, values).fetchall()

    async def run_all(self, *batches: tuple[str, Iterable[Sequence[object]]]) -> None:
        """Each statement once for each of its rows of values."""
        await anyio.lowlevel.checkpoint_if_cancelled()
        with self._translated(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            for statement, rows in batches:
                self._connection.executemany(statement, rows)

    async def free(self, statement: str, *values: object) -> None:
        """Deletes, and gives the room back in steps that need little of it, since the disk may be full."""
        await anyio.lowlevel.checkpoint_if_cancelled()
        run = self._connection.execute
        with self._translated():
            # Cutting the pages off the file erases them. Overwriting them first would copy each into the journal.
            self._connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = FAST")
            run(statement, values)
            while run("PRAGMA freelist_count").fetchone()[0]:
                self._connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE}); PRAGMA wal_checkpoint")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            way_out = " Make room, as with `swarm rm`." * ("full" in str(error))
            raise BusError(f"Cannot use the database {self._path}: {error}.{way_out}") from error


class SqliteLogs:
    def __init__(self, database: Database) -> None:
        self._run, self._free = database.run, database.free

    async def append(self, name: str, data: bytes, *, after: int) -> int:
        await self._run(
            "INSERT INTO logs SELECT ?1, ?2 + 1, ?3"
            " WHERE ?2 = (SELECT coalesce(max(position), 0) FROM logs WHERE name = ?1)",
            name,
            after,
            data,
        )
        if not await self._run(
            "SELECT 1 FROM logs WHERE name = ? AND position = ? AND data = ?", name, after + 1, data
        ):
            raise Conflict(f"The log {name} no longer ends at {after}.")
        return after + 1

    async def read(self, name: str) -> list[tuple[int, bytes]]:
        return await self._run("SELECT position, CAST(data AS BLOB) FROM logs WHERE name = ? ORDER BY position", name)

    async def delete(self, name: str) -> None:
        await self._free("DELETE FROM logs WHERE name = ?", name)


class SqliteBlobs:
    def __init__(self, database: Database) -> None:
        self._run, self._free = database.run, database.free

    async def put(self, scope: str, data: bytes) -> str:
        digest = sha256(data)
        packed = zstandard.compress(data, 1 if len(data) > QUICK_BYTES else 3) if len(data) > PACK_BYTES else data
        stored = (packed, len(data)) if len(packed) < len(data) else (data, None)
        await self._run("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", scope, digest, *stored)
        return digest

    async def get(self, scope: str, digest: str) -> bytes:
        statement = "SELECT CAST(data AS BLOB), size FROM blobs WHERE scope = ? AND digest = ?"
        for stored, size in await self._run(statement, scope, digest):
            with suppress(zstandard.ZstdError):
                if sha256(data := zstandard.decompress(stored) if size else bytes(stored)) == digest:
                    return data
        raise MissingBlob(f"The blob {scope}/{digest} is missing or altered.")

    async def size(self, scope: str, digest: str) -> int:
        statement = "SELECT coalesce(size, length(data)) FROM blobs WHERE scope = ? AND digest = ?"
        return sum(size for (size,) in await self._run(statement, scope, digest))

    async def discard(self, scope: str, digests: Collection[str]) -> None:
        statement = "DELETE FROM blobs WHERE scope = ? AND digest IN (SELECT value FROM json_each(?))"
        await self._free(statement, scope, json.dumps(list(digests)))

    async def scopes(self) -> set[str]:
        return {scope for (scope,) in await self._run("SELECT DISTINCT scope FROM blobs")}

    async def delete(self, *scopes: str) -> None:
        for scope in scopes:
            await self._free("DELETE FROM blobs WHERE scope = ?", scope)


class SqliteKeys:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def get(self, group: str, key: str) -> bytes | None:
        rows = await self._run("SELECT value FROM keys WHERE grp = ? AND key = ?", group, key)
        return rows[0][0] if rows else None

    async def put(self, group: str, key: str, value: bytes) -> None:
        await self._run("INSERT OR REPLACE INTO keys VALUES (?, ?, ?)", group, key, value)

    async def delete(self, group: str, key: str) -> None:
        await self._run("DELETE FROM keys WHERE grp = ? AND key = ?", group, key)

    async def claim(self, group: str, key: str, value: bytes) -> bool:
        return await self.swap(group, key, None, value) or await self.get(group, key) == value

    async def swap(self, group: str, key: str, old: bytes | None, new: bytes) -> bool:
        if old is None:
            return bool(await self._run("INSERT OR IGNORE INTO keys VALUES (?, ?, ?) RETURNING 1", group, key, new))
        statement = "UPDATE keys SET value = ? WHERE grp = ? AND key = ? AND value = ? RETURNING 1"
        return bool(await self._run(statement, new, group, key, old))

    async def clear(self, group: str) -> None:
        await self._run("DELETE FROM keys WHERE grp = ?", group)

    async def names(self, group: str) -> list[str]:
        return [key for (key,) in await self._run("SELECT key FROM keys WHERE grp = ? ORDER BY key", group)]

    async def items(self, group: str) -> dict[str, bytes]:
        return dict(await self._run("SELECT key, value FROM keys WHERE grp = ? ORDER BY key", group))


class SqliteCache:
    """A value's position counts the bytes that were put before it, so the bound is a range of positions."""

    _END = "coalesce((SELECT position + length(value) FROM cache ORDER BY position DESC LIMIT 1), 0)"

    def __init__(self, database: Database, max_bytes: int) -> None:
        self._database = database
        self._max_bytes = max_bytes

    async def get(self, key: str) -> bytes | None:
        rows = await self._database.run("SELECT value FROM cache WHERE key = ?", key)
        return rows[0][0] if rows else None

    async def put(self, values: Mapping[str, bytes]) -> None:
        await self._database.run_all(
            (f"INSERT OR REPLACE INTO cache VALUES ({self._END}, ?, ?)", values.items()),
            (f"DELETE FROM cache WHERE position < {self._END} - ?", [(self._max_bytes,)]),
        )

    async def delete(self, keys: Collection[str]) -> None:
        await self._database.run_all(("DELETE FROM cache WHERE key = ?", [(key,) for key in keys]))
