"""Sums attempts, times and costs by role, model and tool."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

import msgspec

from swarm.protocol import RoleTime
from swarm.state.calls import Fault

if TYPE_CHECKING:
    from swarm.history.trace.schema import Attempt, JobTrace


class Totals(msgspec.Struct, kw_only=True):
    jobs: int = 0
    failed: int = 0  # Jobs that brought nothing in the end.
    attempts: int = 0
    retries: int = 0
    timeouts: int = 0
    failures: dict[str, int] = {}  # By code: each failed attempt, and each job that failed without one.
    calls: int = 0
    cached_calls: int = 0
    unpriced_calls: int = 0  # They are missing from `cost`.
    input_tokens: int = 0
    output_tokens: int = 0
    unconfirmed_tokens: int = 0
    cost: Decimal | None = None
    queue_seconds: float = 0.0
    run_seconds: float = 0.0
    longest_held_seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.unconfirmed_tokens

    def add(self, job: "JobTrace", attempts: "Sequence[Attempt] | None" = None) -> None:
        """`attempts` are one model's share of the job, which counts as failed if the job fell back on another."""
        self.jobs += 1
        if attempts is None or attempts[-1] is job.attempts[-1]:
            self.failed += job.has_failed
        else:
            self.failed += bool(attempts[-1].failure)
        share = job.attempts if attempts is None else attempts
        self.retries += len({attempt.number for attempt in share}) - bool(share)
        for attempt in share:
            self._add(attempt)
        if attempts is None and job.failure and job.state in ("dropped", "refused"):
            self._count(job.failure.code)

    def add_done(self, time: RoleTime, held: float) -> None:
        """Jobs in code that took one attempt each."""
        self.jobs += time.attempts
        self.attempts += time.attempts
        self.queue_seconds += time.queue_seconds
        self.run_seconds += time.run_seconds
        self.longest_held_seconds = max(self.longest_held_seconds, held)

    def _add(self, attempt: "Attempt") -> None:
        self.attempts += 1
        self.queue_seconds += attempt.queue_seconds
        self.run_seconds += attempt.run_seconds
        self.longest_held_seconds = max(self.longest_held_seconds, attempt.held_seconds)
        if attempt.failure:
            self._count(attempt.failure.code)
        if charge := attempt.charge:
            self.calls += charge.calls
            self.cached_calls += charge.cached
            self.input_tokens += charge.tokens.input
            self.output_tokens += charge.tokens.output
            self.unconfirmed_tokens += charge.unconfirmed
            if charge.cost is None:
                self.unpriced_calls += charge.calls
            else:
                self.cost = charge.cost + (self.cost or 0)

    def _count(self, code: str) -> None:
        self.failures[str(code)] = self.failures.get(code, 0) + 1
        self.timeouts += code == Fault.TIMEOUT
