"""`Check`, which a rule emits whether it passes or fails, and `Finding`, which a reader sees."""

from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec

from swarm.state.decisions import Decision, ReviewerNote
from swarm.state.facts import Evidence, Place
from swarm.state.interval import Interval
from swarm.state.lang.messages import Text

TIE_OUT = "tie-out"  # The code of the rule that holds a draft's figures against its sources.
BY_MODEL = "model-pair"  # And of the rule whose links a model makes.
Severity = Literal["error", "warning"]
Witnesses = Mapping[str, int]  # By their names in weights.toml: how many times each speaks.
Mends = Mapping[int, Interval | None]  # By figure: the values that it would need for the check to pass.


class Check(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    kind: str
    passed: bool
    figures: tuple[int, ...]  # Exactly the numbers that take part, as indexes into the job's list.
    rule: str | None = None  # Its code. A check without one is not weighed, and keeps the severity that it came with.
    # The rest are for a check that failed.
    severity: Severity = "error"
    message: str = ""  # One plain-text sentence.
    chinese: str = ""  # The same, for a report in Chinese.
    stated: int | None = None  # The figure that the others should have given, if there is such a one.
    witnesses: tuple[tuple[str, int], ...] = ()
    odds: float = 0.0  # The linker's log odds that its figures belong together.
    mends: tuple[tuple[int, Interval], ...] = ()


def failed(
    kind: str,
    figures: Iterable[int],
    said: Text,
    witnesses: Witnesses,
    *,
    stated: int | None = None,
    mends: Mends | None = None,
    odds: float = 0.0,
) -> Check:
    return Check(
        kind=kind,
        passed=False,
        figures=tuple(figures),
        message=said.en,
        chinese=said.zh,
        stated=stated,
        witnesses=speaking(witnesses),
        odds=round(odds, 2),
        mends=tuple((figure, mend) for figure, mend in (mends or {}).items() if mend),
    )


def speaking(witnesses: Witnesses) -> tuple[tuple[str, int], ...]:
    return tuple((name, int(count)) for name, count in witnesses.items() if count)


class PlacedCheck(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A check whose numbers all passed the gate."""

    check: Check
    places: tuple[tuple[Place, ...], ...]  # For each figure, every place at which its unit stands.

    @property
    def all_places(self) -> list[Place]:
        return [place for figure in self.places for place in figure]


class Agreement(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A check that passed."""

    kind: str
    rule: str | None
    places: tuple[Place, ...]


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    rule: str | None = None  # The code of the rule that its arithmetic comes from.
    severity: Severity
    message: str  # Which number is wrong, the arithmetic, and what speaks for it.
    arithmetic: str = ""  # The middle part alone.
    evidence: tuple[Evidence, ...]
    culprit: Evidence | None = None  # The number that the checks point at, if they point at one.
    stated: Evidence | None = None  # The number that the others should have given, such as a total.
    mend: str | None = None  # What the culprit would have to be, written as it is.
    also: tuple[str, ...] = ()  # The other checks that fail with it.
    explanation: str | None = None  # Words of the source by which a model sees a warning explained.
    twin_id: str | None = None  # An id that also covers the table or passage in which it stands.
    decision: Decision | None = None  # Only with a baseline, which the client applies. None is stored with the task.
    note: ReviewerNote | None = None  # The same, for a note without a verdict.

    @property
    def review(self) -> ReviewerNote | None:
        return self.decision or self.note

    @property
    def is_dismissed(self) -> bool:
        return self.decision is not None and self.decision.verdict == "dismissed"
