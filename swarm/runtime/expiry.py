"""Deletes tasks older than `fleet.retention_seconds`, and uploads that belong to no task."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import msgspec

from swarm.bus.ports import Bus
from swarm.protocol import EXPIRED_KEYS, OPEN_KEYS, STATUS_KEYS, Expired, Malformed, TaskStatus, decode
from swarm.runtime.context import timestamp
from swarm.runtime.records import erase, forget_expired
from swarm.state.task import TASK_ID

MAX_INTERVAL_SECONDS = 600.0
UPLOAD_SECONDS = 3600.0  # For how long a client may take between its first upload and its task.
NOTICE_SECONDS = 90 * 24 * 3600.0  # For how long it is remembered that a task expired.
log = logging.getLogger(__name__)


class Expiry:
    def __init__(self, bus: Bus, seconds: float, is_mine: Callable[[str], bool]) -> None:
        """`is_mine` says whether a task is this coordinator's to remove, now."""
        self.interval = min(seconds / 2, MAX_INTERVAL_SECONDS)
        self._bus = bus
        self._seconds = seconds
        self._is_mine = is_mine
        self._unowned: dict[str, float] = {}  # Since when each scope of blobs has been seen without a task.

    async def sweep(self) -> None:
        bus, erased = self._bus, []
        # In this order, because a task moves from the queue to the statuses.
        scopes, waiting = await bus.blobs.scopes(), await bus.queues.waiting("tasks")
        known = await bus.keys.names(STATUS_KEYS)
        for task_id in filter(self._is_mine, known):
            if await self._has_expired(task_id) and self._is_mine(task_id):
                await erase(bus, task_id)
                erased.append(task_id)
        now, strays = time.monotonic(), scopes.difference(known, (name.partition(".")[2] for name in waiting))
        self._unowned = {scope: self._unowned.get(scope, now) for scope in strays if re.fullmatch(TASK_ID, scope)}
        stale = [scope for scope, since in self._unowned.items() if now - since >= UPLOAD_SECONDS]
        await bus.blobs.delete(*erased, *filter(self._is_mine, stale))
        for task_id in erased:
            await self._leave_notice(task_id)
        for task_id in filter(self._is_mine, await bus.keys.names(EXPIRED_KEYS)):
            if time.time() - float(await bus.keys.get(EXPIRED_KEYS, task_id) or 0) > NOTICE_SECONDS:
                await forget_expired(bus, task_id)
        if erased:
            log.info("%d finished task(s) expired.", len(erased))

    async def _leave_notice(self, task_id: str) -> None:
        """Without it, a late reader would take the missing result for one that is still to come."""
        bus, digest = self._bus, None
        with suppress(Malformed):
            digest = decode(await bus.keys.get(STATUS_KEYS, task_id) or b"", TaskStatus).digest
        await bus.keys.put(EXPIRED_KEYS, task_id, str(time.time()).encode())
        notice = Expired(task_id=task_id, digest=digest, expired=timestamp())
        await bus.notices.keep(f"done.{task_id}", msgspec.json.encode(notice))
        await bus.keys.delete(STATUS_KEYS, task_id)

    async def _has_expired(self, task_id: str) -> bool:
        """Workers can write a status, so the guarded key has the last word on whether a task runs."""
        with suppress(Malformed, ValueError):
            status = decode(await self._bus.keys.get(STATUS_KEYS, task_id) or b"", TaskStatus)
            if status.ended and time.time() - datetime.fromisoformat(status.ended).timestamp() >= self._seconds:
                return await self._bus.guarded.get(OPEN_KEYS, task_id) is None
        return False
