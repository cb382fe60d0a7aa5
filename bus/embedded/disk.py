"""The folder of a store: who may read it, how full its disk is, and the room that is kept for removing tasks."""

import shutil
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 1_000_000  # SQLite must write to its journal before it can free anything.
_HEADROOM = 4 * RESERVE_BYTES  # No task is given this, or it would use up a reserve that was just released.


def make_private(path: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # Another user's is theirs to set.
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def private_folder(path: Path) -> Path:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)
    make_private(path)
    return path


class Disk:
    def __init__(self, database: Path) -> None:
        self._database, self._reserve = database, database.with_name(".reserve")
        if self._free() < RESERVE_BYTES:
            self._reserve.unlink(missing_ok=True)
        if not database.exists():  # Closing a descriptor would free the locks of another connection in this process.
            database.touch(mode=0o600)
        for suffix in ("", "-wal", "-shm"):
            make_private(database.with_name(database.name + suffix))

    async def usage(self) -> tuple[int, int | None]:
        """It is asked before a task is stored, so this is when the reserve is made."""
        if not self._reserve.exists() and self._free() > _HEADROOM:
            with suppress(OSError):
                self._reserve.write_bytes(bytes(RESERVE_BYTES))
        used = self._database.stat().st_size
        return used, used + max(0, self._free() - _HEADROOM)

    async def set_open(self, queue: str, is_open: bool) -> None:
        """Nothing to do: only this process sends to its queues, and it asks for `usage` first."""

    def _free(self) -> int:
        return shutil.disk_usage(self._database.parent).free
