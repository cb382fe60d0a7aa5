"""Roles emit checks, passed or failed. Findings are derived from all of a task's checks together."""

from collections.abc import Iterable
from typing import Literal

import msgspec

from swarm.state.decisions import Decision
from swarm.state.facts import Evidence, Place
from swarm.state.lang.messages import Text

Severity = Literal["error", "warning"]


class Check(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    kind: str
    passed: bool
    figures: tuple[int, ...]  # Exactly the numbers that take part, as indexes into the job's list.
    severity: Severity = "error"  # If it failed.
    message: str = ""  # If it failed: one plain-text sentence.
    chinese: str = ""  # The same, for a report in Chinese.
    stated: int | None = None  # The figure that the others should have given, if there is such a one.


def failed(
    kind: str, figures: Iterable[int], said: Text, severity: Severity = "error", stated: int | None = None
) -> Check:
    return Check(
        kind=kind,
        passed=False,
        figures=tuple(figures),
        severity=severity,
        message=said.en,
        chinese=said.zh,
        stated=stated,
    )


class PlacedCheck(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A check whose numbers all passed the gate."""

    check: Check
    places: tuple[tuple[Place, ...], ...]  # For each figure, every place at which its unit stands.


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    severity: Severity
    message: str
    evidence: tuple[Evidence, ...]
    culprit: Evidence | None = None  # The number that the checks point at, if they point at one.
    also: tuple[str, ...] = ()  # The other checks that fail with it.
    twin_id: str | None = None  # Its id whenever the same mistake also stands elsewhere.
    decision: Decision | None = None  # Only with a baseline, which the client applies. None is stored with the task.

    @property
    def is_dismissed(self) -> bool:
        return self.decision is not None and self.decision.verdict == "dismissed"
