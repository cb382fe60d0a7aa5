"""Logs, blobs and keys in one SQLite file. Each write is one statement, so processes can share it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio.lowlevel

from swarm.bus.ports import BusError, Conflict, MissingBlob, sha256

FORMAT_VERSION = 1
_CREATE = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE logs (name TEXT, position INTEGER, data BLOB NOT NULL, PRIMARY KEY (name, position));
CREATE TABLE blobs (scope TEXT, digest TEXT, data BLOB NOT NULL, PRIMARY KEY (scope, digest));
CREATE TABLE keys (grp TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (grp, key));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._translated():
            self._connection = sqlite3.connect(path, timeout=60, isolation_level=None)
            [(version,)] = self._connection.execute("PRAGMA user_version")
            if version == 0:
                self._connection.executescript(_CREATE)
            self._connection.execute("PRAGMA synchronous = NORMAL")
        if version > FORMAT_VERSION:
            self.close()
            raise BusError(f"{path} has format {version}, and this version reads {FORMAT_VERSION}. Upgrade factswarm.")

    async def run(self, statement: str, *values: object) -> list[Any]:
        await anyio.lowlevel.checkpoint_if_cancelled()
        with self._translated():
            return self._connection.execute(statement, values).fetchall()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise BusError(f"Cannot use the database {self._path}: {error}.") from error


class SqliteLogs:
    def __init__(self, database: Database) -> None:
        self._run = database.run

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
        return await self._run("SELECT position, data FROM logs WHERE name = ? ORDER BY position", name)

    async def delete(self, name: str) -> None:
        await self._run("DELETE FROM logs WHERE name = ?", name)


class SqliteBlobs:
    def __init__(self, database: Database) -> None:
        self._run = database.run

    async def put(self, scope: str, data: bytes) -> str:
        digest = sha256(data)
        await self._run("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", scope, digest, data)
        return digest

    async def get(self, scope: str, digest: str) -> bytes:
        rows = await self._run("SELECT data FROM blobs WHERE scope = ? AND digest = ?", scope, digest)
        if not rows or sha256(rows[0][0]) != digest:
            raise MissingBlob(f"The blob {scope}/{digest} is missing or altered.")
        return bytes(rows[0][0])

    async def delete(self, scope: str) -> None:
        await self._run("DELETE FROM blobs WHERE scope = ?", scope)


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
        await self._run("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", group, key, value)
        return await self.get(group, key) == value

    async def clear(self, group: str) -> None:
        await self._run("DELETE FROM keys WHERE grp = ?", group)

    async def names(self, group: str) -> list[str]:
        return [key for (key,) in await self._run("SELECT key FROM keys WHERE grp = ? ORDER BY key", group)]
