"""Detects model calls whose worker died or never started.

Before a worker makes a call it writes a marker for that attempt, which can be written only once. So when an attempt
goes silent, the marker settles what became of it. If the coordinator can write the marker itself, the call was never
made and never will be. If a worker has it, the call may have been billed.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from swarm.bus.ports import TOUCH_SECONDS, Bus
from swarm.coordinator import call_lifecycle
from swarm.coordinator import events as ev
from swarm.coordinator.task_state import Run
from swarm.protocol import JobMessage, Malformed, decode, marker_of
from swarm.runtime.call_dispatcher import Tell
from swarm.state.calls import Fault, Reply

SILENT_SECONDS = 4 * TOUCH_SECONDS  # Twice this without a heartbeat, and a worker counts as dead.
QUEUE_SECONDS = 15.0  # Beyond its deadline, for how long an attempt may wait for a worker.
WITHDRAWN = b"withdrawn"
LOST = Reply(fault=Fault.LOST, message="A worker died in the middle of a call.")


class _Seen(Struct):
    since: float
    checked: float
    was_begun: bool = False


class LostCalls:
    def __init__(self, bus: Bus, run: Run, *, is_local: bool, has_markers: bool) -> None:
        """Without `has_markers`, those of the calls now in flight may have expired, so they prove nothing."""
        self._bus = bus
        self._run = run
        self._is_local = is_local
        self._has_markers = has_markers
        self._seen: dict[tuple[str, int], _Seen] = {}
        self._inherited = {(call.job.id, call.attempt) for call in run.calls.in_flight()}
        self._due = 0.0

    async def look(self, tell: Tell, heartbeats: dict[str, float]) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + TOUCH_SECONDS / 2
        flying = {(call.job.id, call.attempt): call for call in self._run.calls.in_flight()}
        self._seen = {key: self._seen.get(key) or _Seen(now, now) for key in flying}
        for (job, attempt), seen in self._seen.items():
            if heartbeats.get(job, 0) > seen.checked:
                seen.checked, seen.was_begun = heartbeats[job], False
            is_inherited = (job, attempt) in self._inherited
            if not is_inherited and now - seen.checked < SILENT_SECONDS:
                continue
            self._inherited.discard((job, attempt))
            marker = self._marker(job, attempt)
            overdue = now - seen.since > self._run.role(flying[job, attempt].job.role).timeout_seconds + QUEUE_SECONDS
            if is_inherited and not self._has_markers:
                await tell(call_lifecycle.Answered(job, attempt, LOST))
            # One that an earlier coordinator logged may never have been published.
            elif (is_inherited or overdue) and await self._bus.starts.claim(*marker, WITHDRAWN):
                await self._dequeue(f"calls.{flying[job, attempt].job.role}", job)
                await tell(call_lifecycle.Unstarted(job, attempt))
            elif seen.was_begun or (is_inherited and self._is_local):
                await tell(call_lifecycle.Answered(job, attempt, LOST))
            else:
                seen.checked, seen.was_begun = now, await self._bus.starts.get(*marker) is not None

    async def withdraw(self, events: Sequence[ev.Event]) -> None:
        """So that the queued calls and writes of a task that was cut short never run."""
        for event in events:
            if isinstance(event, ev.CallEnded) and event.record.status == call_lifecycle.ABANDONED:
                await self._bus.starts.claim(*self._marker(event.job, event.record.attempt), WITHDRAWN)
            elif isinstance(event, ev.TaskStopped):
                for job in (job for job in self._run.dropped.values() if job.kind == "tool"):
                    await self._bus.starts.claim(*self._marker(job.id, 1), WITHDRAWN)

    async def clear_queues(self) -> None:
        """Of the jobs and calls of a task that was cut short."""
        for subject in {f"{'calls' if job.is_call else 'jobs'}.{job.role}" for job in self._run.dropped.values()}:
            await self._dequeue(subject)

    async def _dequeue(self, subject: str, job: str | None = None) -> None:
        def is_meant(data: bytes) -> bool:
            with suppress(Malformed):
                message = decode(data, JobMessage)
                return message.run == self._run.opened.run and job in (None, message.job)
            return False

        await self._bus.queues.withdraw(subject, is_meant)

    def _marker(self, job: str, attempt: int) -> tuple[str, str]:
        return marker_of(self._run.task_id, self._run.opened.run, job, attempt)
