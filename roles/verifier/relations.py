"""Finds the two rows or columns that a derived one comes from, and how well the relation fits.

A header says that a column is a change or a share, but seldom of what. So each likely pair is tried on a sample, and
the one that holds best is taken.
"""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from math import log10
from typing import NamedTuple

from msgspec import Struct

from swarm.roles.verifier.series import Series, SeriesFigure
from swarm.state.checks import Check, Mends, Witnesses
from swarm.state.interval import Interval
from swarm.state.text.quantities import is_nil_mark

_SAMPLE = 24
_HOPELESS = 5  # Misses with no hit, after which a relation is given up.
_MAX_TRACKS = 400  # More are a list of records, which has no derived ones.


class Trio(NamedTuple):
    label: str  # Of the stated figure's item.
    stated: SeriesFigure
    first: SeriesFigure  # The new value, or the part.
    second: SeriesFigure  # The old value, or the whole.

    @property
    def figures(self) -> tuple[int, ...]:
        return tuple(sorted((self.stated.index, self.first.index, self.second.index)))

    def mends(self, stated: Interval | None, first: Interval | None, second: Interval | None) -> Mends:
        """From what each would have to be as it is printed."""
        pairs = zip((self.stated, self.first, self.second), (stated, first, second), strict=True)
        return {term.index: mend and mend * term.scale for term, mend in pairs}


# The digits to which a trio holds, negative if it misses, or None if it shows nothing.
Test = Callable[[Trio], float | None]
MISS = -1.0


class Relation(Struct, frozen=True):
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


class Fit(Struct):
    relation: Relation
    held: list[Trio]
    missed: list[Trio]
    weight: float

    def passes(self, kind: str) -> Iterator[Check]:
        return (Check(kind=kind, passed=True, figures=trio.figures) for trio in self.held)

    def witnesses(self, trio: Trio, exact: Interval) -> Witnesses:
        """For one of its misses, whose stated figure should have been `exact`."""
        stated = trio.stated
        gap, room = abs(exact).gap(abs(stated.interval)), stated.step
        return {
            "holds_in_rows" if self.relation.series.noun == "row" else "holds_in_columns": len(self.held),
            "holds_nowhere": not self.held,
            "many_digits": int(self.weight / 2),
            "fails_elsewhere": len(self.missed) - 1,
            "nearly_holds": gap <= 2 * room,
            "slight_miss": gap <= 2 * room or gap * 50 < abs(stated.value),
        }


def both_ways(all_series: Iterable[Series]) -> Iterator[Series]:
    for series in all_series:
        if series.noun == "row":
            yield series
            if len(series.items) <= _MAX_TRACKS:
                yield series.turned


def filled(series: Series, track: int) -> list[int]:
    return [index for index, item in enumerate(series.items) if track in item.terms]


def fit(relation: Relation, test: Test, indexes: Iterable[int]) -> Fit:
    found = Fit(relation, [], [], 0.0)
    for trio in relation.trios(indexes):
        if (weight := test(trio)) is not None:
            (found.missed if weight < 0 else found.held).append(trio)
            found.weight += max(weight, 0)
            if not found.held and len(found.missed) == _HOPELESS:
                break
    return found


def best_fit(relations: Iterable[Relation], test: Test, indexes: list[int]) -> Fit | None:
    """Coarse figures fit almost anything, so digits count and not rows. Of relations that fit alike, the first."""
    fits = (fit(relation, test, indexes[:_SAMPLE]) for relation in relations)
    best = max((f for f in fits if f.held), key=lambda f: round(f.weight - len(f.missed) / 2, 1), default=None)
    return fit(best.relation, test, indexes) if best and len(indexes) > _SAMPLE else best


def agreement(stated: SeriesFigure, exact: Interval | None) -> float | None:
    """Of their sizes. A figure that was cut off and not rounded shows nothing."""
    if exact is None:
        return None
    gap = abs(exact).gap(abs(stated.interval))
    if gap <= 0:
        return log10(1 + abs(stated.value) / (exact.width + stated.step))
    return MISS if 2 * gap > stated.step else None


def quotient(part: Interval, whole: Interval, times: int | Decimal = 1) -> Interval | None:
    """With its sign. None if the whole may be nil."""
    ratio = (part if whole.value > 0 else -part).over(abs(whole))
    return ratio and ratio * times


def is_dash(term: SeriesFigure) -> bool:
    """In a derived column a dash stands for "not meaningful" as often as for nil."""
    return is_nil_mark(term.text, term.value)
