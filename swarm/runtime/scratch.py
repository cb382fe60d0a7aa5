"""Removes the blobs that only carried a job's input or output, once the task has ended."""

from collections.abc import Iterable

from swarm.bus.ports import Blobs
from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run


class Scratch:
    """It knows only of what one runner saw. The rest stays until the task is removed."""

    def __init__(self, blobs: Blobs, run: Run) -> None:
        self._blobs, self._run = blobs, run
        self._used: set[str] = set()
        self._unjudged: dict[str, str] = {}

    def sent(self, job: Job, blob: str) -> None:
        if not job.is_call:
            self._used.add(blob)

    def returned(self, job: str, blob: str | None) -> None:
        self._unjudged[job] = "" if job in self._unjudged else blob or ""  # Of two results, either may have counted.

    def appended(self, events: Iterable[ev.Event]) -> None:
        """A worker may name any blob, so one counts only if it turned out to be the job's output."""
        for event in events:
            if isinstance(event, ev.JobDone) and event.job not in self._run.research.queued:
                self._used.add(self._unjudged.get(event.job, ""))
        self._unjudged.clear()

    async def discard(self) -> None:
        run = self._run
        kept = {"", *(source.blob for source in run.opened.sources), *(read.blob for read in run.read.values())}
        if doomed := self._used - kept:
            await self._blobs.discard(run.task_id, doomed)
