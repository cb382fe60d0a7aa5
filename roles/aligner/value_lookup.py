"""Indexes the sources' figures by value, for a tie-out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker.features import same_period
from swarm.roles.aligner.linker.line_index import LineIndex
from swarm.roles.aligner.linker.words import name_in
from swarm.state.interval import Interval, significant_digits
from swarm.state.text.currencies import is_currency
from swarm.state.text.quantities import RATIO_UNITS

_MOST = 400  # Figures of about one value that are tried.
# By the digits that two figures share: how much of the shorter name the other must have, and how much of the longer.
_NEEDED = {1: (1.0, 0.6), 2: (1.0, 0.45), 3: (0.7, 0.3), 4: (0.3, 0.0), 5: (0.01, 0.0)}


class Equals:
    def __init__(self, mentions: Iterable[AlignerFigure], lines: LineIndex) -> None:
        self._lines = lines
        self._mentions = sorted(mentions, key=lambda one: abs(one.claim.value))
        self._sizes = [abs(one.claim.value) for one in self._mentions]

    def of(self, mention: AlignerFigure) -> AlignerFigure | None:
        """The best named. The fewer digits they share, the more of their words must agree."""
        size = abs(Interval.of(mention.claim))
        low, high = (size.value, size.value) if mention.claim.is_vague else (size.low, size.high)
        start, end = bisect_left(self._sizes, low), bisect_right(self._sizes, high)
        found = (one for one in self._mentions[start : min(end, start + _MOST)] if _may_be_one(mention, one))
        score, best = max(((self._score(mention, one), one) for one in found), key=lambda p: p[0], default=(0, None))
        return best if score else None

    def _score(self, a: AlignerFigure, b: AlignerFigure) -> float:
        names = [_names(a), _names(b)]
        shares = [
            max(self._lines.share(name, theirs[-1]) for name in ours[:-1]) for ours, theirs in (names, names[::-1])
        ]
        digits = max(1, min(5, *(significant_digits(one.claim) for one in (a, b))))
        (shorter, longer), timely = _NEEDED[digits], same_period(a.period, b.period)
        if digits < 4 and a.claim.meaning.basis != b.claim.meaning.basis:
            return 0
        is_enough = max(shares) >= shorter and max(0, min(shares)) >= longer and timely >= (-1 if digits > 2 else 0)
        return (2 + sum(shares) + timely / 2 + b.in_table / 10) * is_enough


def _names(mention: AlignerFigure) -> tuple[frozenset[str], ...]:
    """Its own label, that with its section, and last all that is said of it."""
    meaning = mention.claim.meaning
    narrowing = meaning.texts("column", "qualifier")
    around = meaning.texts("heading", "scope") + [mention.sighting.evidence.quote] * (not mention.in_table)
    return (
        name_in(*meaning.path[-1:], *narrowing),
        name_in(*meaning.path[-2:], *narrowing),
        name_in(*meaning.path, *narrowing, *around),
    )


def _may_be_one(a: AlignerFigure, b: AlignerFigure) -> bool:
    first, second = a.claim.signed, b.claim.signed
    units = first.unit, second.unit
    is_bare = None in units and not any(unit in RATIO_UNITS for unit in units)
    is_turned = a.is_change and b.is_change and first.value * second.value < 0
    is_same_range = (first.value_to, first.bound) == (second.value_to, second.bound) or not first.value_to
    has_unit = units[0] == units[1] or (is_bare and (a.in_table or b.in_table or not any(map(is_currency, units))))
    return has_unit and is_same_range and not is_turned
