"""An index of sightings by value, to find where else a figure is printed."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable
from decimal import Decimal

from swarm.state.facts import Place, Sighting
from swarm.state.interval import Interval, significant_digits
from swarm.state.text.labels import Terms, loose_terms
from swarm.state.text.quantities import RATIO_UNITS

_MAX_MATCHES = 60  # A value that is printed more often than this says nothing.
_NEEDED = 5  # Digits that two figures must share if nothing else ties them.


class ValueIndex:
    def __init__(self, sightings: Iterable[Sighting]) -> None:
        exact = (found for found in sightings if found.claim.value and not found.claim.is_vague)
        self._sorted = sorted(exact, key=_size)
        self._sizes = list(map(_size, self._sorted))

    def states(self, value: Interval, like: Sighting, *, besides: Container[Place]) -> int:
        """Above 0 if another place gives this value for what `like` is about: by how many digits that beats chance."""
        size, step = abs(value), like.claim.step
        if not size.value or size.width > 20 * step:
            return 0
        half = min(step, size.width) / 2
        exact = self._between(size.value - half, size.value + half)
        near = self._between(size.low, size.high) if size.width > step else []
        shared = (
            _shared_digits(found, size, like, is_exact)
            for is_exact, matches in ((True, exact), (False, near))
            for found in matches
            if found.evidence.place not in besides
        )
        return max(0, max(shared, default=0) - _NEEDED + 1)

    def _between(self, low: Decimal, high: Decimal) -> list[Sighting]:
        start, end = bisect_left(self._sizes, low), bisect_right(self._sizes, high)
        return self._sorted[start:end] if end - start <= _MAX_MATCHES else []


def _size(sighting: Sighting) -> Decimal:
    return abs(sighting.claim.value)


def _shared_digits(found: Sighting, size: Interval, like: Sighting, is_exact: bool) -> int:
    """The digits that match, and more for a shared name or period."""
    first, second = found.claim, like.claim
    if (first.unit in RATIO_UNITS) != (second.unit in RATIO_UNITS):
        return 0
    if found.unit == like.unit and not (found.cell and like.cell and found.cell[0] != like.cell[0]):
        return 0  # A copy of its own table or sentence, or its own row.
    periods = first.meaning.stated_period, second.meaning.stated_period
    # A closing balance is the next year's opening one.
    years = abs(periods[0].year - periods[1].year) if periods[0] and periods[1] else None
    names = _name(found), _name(like)
    named = 2 if names[0] and names[0] == names[1] else not names[0].isdisjoint(names[1])
    digits = min(significant_digits(first), (size.value / second.step).adjusted() + 1) - (not is_exact)
    return digits + named + (years == 0) - (years is not None and years > 1) if digits > 1 else 0


def _name(sighting: Sighting) -> Terms:
    return loose_terms(" ".join(sighting.claim.meaning.path[-1:]))
