"""The back end that needs no server: queues in this process, and one SQLite file that processes share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from swarm.bus.embedded.disk import Disk, private_folder
from swarm.bus.embedded.leases import FileLeases
from swarm.bus.embedded.messages import LocalNotices, LocalQueues
from swarm.bus.embedded.sqlite import Database, SqliteBlobs, SqliteCache, SqliteKeys, SqliteLogs
from swarm.bus.ports import Bus, BusError, QueueLayout
from swarm.config.models import Cache


@asynccontextmanager
async def open_embedded(folder: Path, layout: QueueLayout, cache: Cache | None = None) -> AsyncIterator[Bus]:
    try:
        leases = FileLeases(private_folder(folder / "locks"))
        with leases.guard():  # SQLite does not wait for a rival while it switches a new file to WAL.
            disk = Disk(folder / "swarm.db")
            database = Database(folder / "swarm.db")
    except OSError as error:
        raise BusError(f"Cannot use the folder {folder}: {error.strerror}. Set SWARM_HOME to another.") from error
    with closing(database), closing(leases):
        keys = SqliteKeys(database)
        yield Bus(
            queues=LocalQueues(layout),
            notices=LocalNotices(keys),
            logs=SqliteLogs(database),
            blobs=SqliteBlobs(database),
            keys=keys,
            starts=keys,
            members=keys,
            guarded=keys,
            cache=SqliteCache(database, (cache or Cache()).max_bytes),
            leases=leases,
            storage=disk,
            trouble=lambda: None,
            inline_bytes=8_000_000,
        )
