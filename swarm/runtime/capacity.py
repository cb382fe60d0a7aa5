"""Decides how many more tasks a fleet can open. The rest wait in the intake queue, where they cost nothing."""

import math
from collections.abc import Callable

import anyio

from swarm.metrics.survey import Survey
from swarm.protocol import OPEN_KEYS
from swarm.runtime.context import Context
from swarm.runtime.storage import ADMIT_SHARE

FIRST_POLL, LAST_POLL = 0.02, 0.25  # Seconds.
REPORT_SECONDS = 4.0  # After so long, what a task stored shows in the report on the storage.
CALLERS = 8  # Tasks that may stand in line for calls. So many keep the slots full, and more would only slow the first.
PARKED_FACTOR = 16  # With those that are parked, so many times fleet.max_running_tasks may be open.


class Capacity:
    def __init__(self, context: Context, parked: Callable[[], int]) -> None:
        """`parked` counts the whole fleet's tasks that use neither a worker nor a call."""
        self.survey: Survey | None = None
        self._context, self._parked = context, parked
        self._ended: dict[str, float] = {}

    async def room(self) -> int:
        """It waits until there is some."""
        pause = FIRST_POLL
        while (room := await self._room()) <= 0:  # noqa: ASYNC110
            await anyio.sleep(pause := min(1.5 * pause, LAST_POLL))
        return math.ceil(room / self._coordinators)

    @property
    def _coordinators(self) -> int:
        return max(len(self.survey.coordinators), 1) if self.survey else 1

    async def _room(self) -> int:
        context, most = self._context, self._context.config.settings.fleet.max_running_tasks
        if context.limiter.waiting >= max(2, CALLERS // self._coordinators):
            return 0
        unfinished = set(await context.bus.guarded.names(OPEN_KEYS))
        slots = min(most - len(unfinished) + self._parked(), PARKED_FACTOR * most - len(unfinished))
        return slots and min(slots, self._in_storage(unfinished, slots), await self._at_workers(slots))

    def _in_storage(self, unfinished: set[str], wanted: int) -> int:
        expected = self._context.expected_bytes
        now = anyio.current_time()
        self._ended = {task_id: self._ended.get(task_id, now) for task_id in expected.keys() - unfinished}
        for task_id in [task_id for task_id, at in self._ended.items() if now - at > REPORT_SECONDS]:
            del expected[task_id]
        if not (self.survey and (report := self.survey.storage) and report.limit):
            return wanted
        free = ADMIT_SHARE * report.limit - report.used - self._coordinators * sum(expected.values())
        return 0 if free <= 0 else wanted if free > report.limit / 2 and free > 1e9 else 1

    async def _at_workers(self, wanted: int) -> int:
        """Enough jobs are queued to keep each worker busy, and to tell an autoscaler that more workers would help."""
        depths = await self._context.bus.queues.waiting("jobs")
        workers = [worker for worker in (self.survey.workers if self.survey else ()) if not worker.draining]
        window = self._context.config.settings.dispatch.window
        for role in {role for worker in workers for role in worker.roles}:
            processes, depth = sum(w.processes for w in workers if role in w.roles), depths.get(f"jobs.{role}", 0)
            if role == "reader":  # Each task begins with such a job.
                wanted = min(wanted, 2 * (processes + 1) - depth)
            elif role != "researcher" and depth >= window * (processes + 1):  # A tool only waits.
                return 0
        return wanted
