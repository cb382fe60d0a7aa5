"""A task's clock, which leaves out the time that the task waits for its turn, a hold or an approval."""

import time
from collections.abc import Iterable, Set

from swarm.coordinator.state_machine import RESEND_MARGIN_SECONDS
from swarm.coordinator.task_state import Run
from swarm.runtime.context import Context

MAX_WAIT_SECONDS = 3600.0


class TaskClock:
    def __init__(self, context: Context, run: Run, spent: float) -> None:
        self.rate = 1.0  # How much of each second counts.
        self._context, self._run = context, run
        self._spent, self._since = spent, time.monotonic()
        self._progress = spent, self._since  # When the task last logged anything but a repeated job: by both clocks.
        self._sent: dict[str, float] = {}  # By job: the Unix time.
        self._queued: dict[str, float] = {}  # By job: when it was last known to be in its queue.

    @property
    def spent(self) -> float:
        return self._spent + self.rate * (time.monotonic() - self._since)

    @property
    def idle_seconds(self) -> float:
        return self.spent - self._progress[0]

    @property
    def still_seconds(self) -> float:
        """Since its last progress, waits included."""
        return time.monotonic() - self._progress[1]

    def progressed(self) -> None:
        self._progress = self.spent, time.monotonic()

    def sent(self, jobs: Iterable[str]) -> None:
        self._sent = {job: at for job, at in self._sent.items() if job in self._run.open}
        self._sent |= dict.fromkeys(jobs, time.time())

    def not_lost(self) -> frozenset[str]:
        """The jobs that have not had their time since they left the queue."""
        now, run = time.monotonic(), self._run
        known = ((job, at, run.open[job].job.role) for job, at in self._queued.items() if job in run.open)
        return frozenset(
            job for job, at, role in known if now < at + run.role(role).timeout_seconds + RESEND_MARGIN_SECONDS
        )

    def adjust(self, running: Set[str], of_calls: float | None) -> None:
        """`running` has the jobs with a heartbeat. `of_calls` is the rate by its calls alone, if it has any."""
        now, run, context = time.monotonic(), self._run, self._context
        queued = [job for job in run.open if job not in running and self._is_queued(job)]
        self._queued = {job: at for job, at in self._queued.items() if job in run.open} | dict.fromkeys(queued, now)
        rates = [] if of_calls is None else [of_calls]
        if run.open:
            # With no worker, or after so long, it is no longer other tasks that it waits for.
            is_behind = len(context.running) + context.others > 1 and all(
                context.is_served(e.job.role) for e in run.open.values()
            )
            is_patient = self.still_seconds < MAX_WAIT_SECONDS
            rates.append(0.0 if len(queued) == len(run.open) and is_behind and is_patient else 1.0)
        elif run.research.waiting and run.is_idle:
            rates.append(0.0)
        self._spent, self._since, self.rate = self.spent, now, max(rates, default=1.0)

    def _is_queued(self, job: str) -> bool:
        """A queue is served in order. On one machine no job is lost, so one without a heartbeat waits."""
        entry = self._run.open[job]
        oldest = self._context.queued_since.get(entry.job.role)
        return not entry.retrying and (
            self._context.is_local or (oldest is not None and oldest <= self._sent.get(job, 0))
        )
