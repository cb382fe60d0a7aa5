"""The monitor: the stop conditions of a task, and its completeness."""

import math
from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

STALL_ROUNDS = 2


class Stop(StrEnum):
    GOAL_MET = "goal_met"
    BUDGET_EXHAUSTED = "budget_exhausted"
    STALLED = "stalled"
    CANCELLED = "cancelled"
    FAILED = "failed"


class Coverage(Struct, frozen=True, kw_only=True):
    fields: int
    fields_filled: int
    units: int  # A source or page that could not be read counts as one, and so does a comparison that is still due.
    units_processed: int

    @property
    def is_whole(self) -> bool:
        return self.fields_filled == self.fields and self.units_processed == self.units


def check_time(spent: float, max_seconds: float) -> tuple[Stop, str] | None:
    if spent < max_seconds:
        return None
    return Stop.BUDGET_EXHAUSTED, f"The time limit of {max_seconds:g} s ran out; raise budget.max_seconds."


def check_round(
    coverage: Coverage, new_facts: Sequence[int], max_rounds: int, unfunded: str | None = None
) -> tuple[Stop, str] | None:
    """After a round. `new_facts` has a count for each round so far; `unfunded` says why a call was not made."""
    if coverage.is_whole:
        also = " and every required field is filled" if coverage.fields else ""
        return Stop.GOAL_MET, f"Every source was processed{also}."
    if unfunded:
        return Stop.BUDGET_EXHAUSTED, unfunded
    # A stall comes before the round limit, because more rounds would not have helped.
    if len(new_facts) >= STALL_ROUNDS and not any(new_facts[-STALL_ROUNDS:]):
        return Stop.STALLED, "Gaps remain that further rounds did not close."
    if len(new_facts) >= max_rounds:
        return Stop.BUDGET_EXHAUSTED, f"The round limit of {max_rounds} was reached; raise budget.max_rounds."
    return None


def completeness(coverage: Coverage, stop: Stop) -> float:
    """The share of fields filled times the share of units processed, rounded down. It is 1 only at the goal."""
    if stop is Stop.GOAL_MET:
        return 1.0
    filled = coverage.fields_filled / coverage.fields if coverage.fields else 1
    processed = coverage.units_processed / coverage.units if coverage.units else 0
    return min(math.floor(filled * processed * 10_000 + 1e-6), 9_999) / 10_000


def needs_review(stop: Stop, complete: float, threshold: float) -> bool:
    return stop is Stop.STALLED or complete < threshold
