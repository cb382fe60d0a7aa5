"""Refuses new tasks before the storage is full, so that there is room for those that run and for `swarm rm`."""

import logging

import msgspec

from swarm.bus.ports import Bus, Full
from swarm.errors import SwarmError
from swarm.metrics.survey import storage_report
from swarm.protocol import STORAGE_KEY, StorageReport
from swarm.state.phrases import megabytes

REFUSE_SHARE = 0.8  # From here on no task is taken.
ADMIT_SHARE = 0.9  # Those that were taken start only if they are expected to end below this.
_FULL_SHARE = 0.99
_GROWTH, _MAX_GROWTH, _LEAST_GROWTH = 11, 200_000_000, 200_000
_DENSE_GROWTH, _MAX_DENSE_GROWTH = 150, 20_000_000
log = logging.getLogger(__name__)


def growth(source_bytes: int) -> int:
    """What a task is expected to store besides its sources. A small file may be all numbers, and a very large one is
    mostly pictures."""
    dense = min(_DENSE_GROWTH * source_bytes, _MAX_DENSE_GROWTH)
    return max(dense, min(_GROWTH * source_bytes, _MAX_GROWTH)) + _LEAST_GROWTH


def described(report: StorageReport) -> str:
    if not report.limit:
        return megabytes(report.used)
    refusal = "; new tasks are refused until some are removed" * (report.share >= REFUSE_SHARE)
    refusal += ", and running ones stand still" * (report.share >= _FULL_SHARE)
    return f"{report.share:.0%} of {megabytes(report.limit)}{refusal}"


class StorageWatch:
    """One coordinator of a fleet runs it."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._was_open: bool | None = None

    async def look(self) -> None:
        used, limit = await self._bus.storage.usage()
        report = StorageReport(used=used, limit=limit)
        await self._bus.storage.set_open("intake", is_open := report.share < REFUSE_SHARE)
        if not is_open and self._was_open is not False:
            log.error("The storage is %.0f%% full, so new tasks are refused. Remove some.", 100 * report.share)
        self._was_open = is_open
        await self._bus.keys.put(*STORAGE_KEY, msgspec.json.encode(report))


class UploadGuard:
    """A client's. The fleet's report is a moment old, so what was sent since then is added."""

    def __init__(self, bus: Bus, *, is_local: bool) -> None:
        self._bus, self._is_local = bus, is_local
        self._report: StorageReport | None = None
        self._sent = 0

    async def admit(self, size: int) -> None:
        """Raises Full or SwarmError if a task with sources of this size must be refused."""
        if self._is_local:
            used, limit = await self._bus.storage.usage()
            if limit is not None and limit - used < (needed := 2 * (size + growth(size))):  # With SQLite's journal.
                lack = f"has {megabytes(limit - used)} free, and the task may need {megabytes(needed)}"
                raise SwarmError(f"The disk of SWARM_HOME {lack}. Make room, as with `swarm rm`.")
            return
        if (report := await storage_report(self._bus)) != self._report:
            self._report, self._sent = report, 0
        # The text that is read from a file is about as large again.
        if (
            report
            and report.limit
            and 2 * size >= (room := int(REFUSE_SHARE * report.limit) - report.used - self._sent)
        ):
            lack = f"it needs about {megabytes(2 * size)}, and {megabytes(max(room, 0))} is left for new tasks"
            if 2 * size >= REFUSE_SHARE * report.limit:
                raise Full(f"it is too large for the storage: {lack}. Give NATS more")
            raise Full(f"its storage is nearly full: {lack}. Remove tasks with `swarm rm`, or give NATS more")
        self._sent += size
