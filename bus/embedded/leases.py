"""Leases as file locks, which the kernel frees the moment their process dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


class FileLeases:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._held: dict[str, BinaryIO] = {}

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Exclude other processes for a moment, so that none locks a file that another is removing."""
        with (self._folder / ".guard").open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    async def take(self, name: str) -> bool:
        with self.guard():
            return name in self._held or self._lock(name)

    async def release(self, name: str) -> None:
        with self.guard():
            self._unlock(name)

    async def is_held(self, name: str) -> bool:
        with self.guard():
            if not self._lock(name):
                return True
            self._unlock(name)
            return False

    async def held(self) -> list[str]:
        return [path.name for path in sorted(self._folder.glob("[!.]*")) if await self.is_held(path.name)]

    def close(self) -> None:
        with self.guard():
            for name in list(self._held):
                self._unlock(name)

    def _lock(self, name: str) -> bool:
        file = (self._folder / name).open("wb")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return False
        self._held[name] = file
        return True

    def _unlock(self, name: str) -> None:
        if file := self._held.pop(name, None):
            (self._folder / name).unlink(missing_ok=True)
            file.close()
