"""A row or column that is worked out from two others, and how far the table bears that out.

A header says that a column is a change or a share, but seldom of what. So each likely pair is tried on a sample, and
the one that holds best is taken. A few misses are then errors, while many show that the column is something else.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import log10
from typing import NamedTuple

from swarm.roles.verifier.lines import Series, Term
from swarm.state.checks import Check, Severity

_SAMPLE = 24
_MOST_TRACKS = 400  # More are a list of records, which has no derived ones.


class Trio(NamedTuple):
    label: str  # Of the stated figure's item.
    stated: Term
    first: Term  # The new value, or the part.
    second: Term  # The old value, or the whole.

    @property
    def figures(self) -> tuple[int, ...]:
        return tuple(sorted((self.stated.figure, self.first.figure, self.second.figure)))


# The digits to which a trio holds, negative if it misses, or None if it shows nothing.
Test = Callable[[Trio], float | None]
MISS = -1.0


@dataclass(frozen=True, slots=True)
class Relation:
    series: Series
    track: int
    first: int
    second: int
    shift: int = 0  # How many items further on the second figure stands.
    wholes: tuple[int, ...] = ()  # Or, for each item, the item in which it stands.

    def trios(self, indexes: Iterable[int]) -> Iterator[Trio]:
        items = self.series.items
        for index in indexes:
            other = self.wholes[index] if self.wholes else index + self.shift
            if 0 <= other < len(items):
                terms = items[index].terms
                first, second = terms.get(self.first), items[other].terms.get(self.second)
                if first and second and first is not second:
                    yield Trio(items[index].label, terms[self.track], first, second)


@dataclass(slots=True)
class Fit:
    relation: Relation
    held: list[Trio]
    missed: list[Trio]
    weight: float

    @property
    def severity(self) -> Severity:
        return "error" if len(self.missed) <= max(1, len(self.held) // 3) else "warning"

    def passes(self, kind: str) -> Iterator[Check]:
        return (Check(kind=kind, passed=True, figures=trio.figures) for trio in self.held)


def both_ways(all_series: Iterable[Series]) -> Iterator[Series]:
    for series in all_series:
        if series.noun == "row":
            yield series
            if len(series.items) <= _MOST_TRACKS:
                yield series.turned


def filled(series: Series, track: int) -> list[int]:
    return [index for index, item in enumerate(series.items) if track in item.terms]


def fit(relation: Relation, test: Test, indexes: Iterable[int]) -> Fit:
    found = Fit(relation, [], [], 0.0)
    for trio in relation.trios(indexes):
        if (weight := test(trio)) is not None:
            (found.missed if weight < 0 else found.held).append(trio)
            found.weight += max(weight, 0)
    return found


def best_fit(relations: Iterable[Relation], test: Test, indexes: list[int]) -> Fit | None:
    """Coarse figures fit almost anything, so digits count and not rows. Of relations that fit alike, the first."""
    fits = (fit(relation, test, indexes[:_SAMPLE]) for relation in relations)
    best = max((f for f in fits if f.held), key=lambda f: round(f.weight - len(f.missed) / 2, 1), default=None)
    return fit(best.relation, test, indexes) if best and len(indexes) > _SAMPLE else best


def agreement(stated: float, step: float, exact: float, slack: float) -> float | None:
    """`slack` is how far rounding may move `exact`. A figure that was cut off and not rounded shows nothing."""
    gap = abs(abs(stated) - abs(exact)) * (1 - 1e-9)
    if gap <= slack + step / 2:
        return log10(1 + abs(stated) / (2 * slack + step))
    return MISS if gap > slack + step else None


def quotient(part: Term, whole: Term) -> tuple[float, float]:
    """In percent, and how far the rounding of both may move it. The whole is not nil."""
    ratio = float(part.value / whole.value)
    slack = (float(part.step) + abs(ratio) * float(whole.step)) / float(2 * abs(whole.value) - whole.step)
    return 100 * ratio, 100 * slack


def is_dash(term: Term) -> bool:
    """In a derived column a dash stands for "not meaningful" as often as for nil."""
    return not term.value and "0" not in term.text
