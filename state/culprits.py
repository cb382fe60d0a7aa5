"""Scores each number of a failed check as the likely culprit, using the task's other checks.

A check gives, for each of its numbers, the value that would mend it. The wrong number is the one whose change would
mend the other checks that it fails too, would break none that it passes, and gives a value that is printed elsewhere.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from decimal import Decimal
from functools import cached_property
from math import exp, log

from msgspec import Struct

from swarm.state.checks import PlacedCheck, Witnesses
from swarm.state.facts import Place, Sighting
from swarm.state.formulas import FORMULA
from swarm.state.interval import Interval, exactly, is_mistyping
from swarm.state.value_index import ValueIndex
from swarm.state.weights import strength, weights

REPEATS = ("conflict", "unit")  # These kinds cite every mention of a figure. The others are arithmetic.
# These are often computed from the very figure that is wrong, so they vouch less.
_DERIVED = ("change", "share", "ratio", "interval", FORMULA)
_MAX_COMPARED = 12  # Checks, or cells of a row, that are looked at for one number.
_FAR = 1.0  # As a natural logarithm: a figure and its earlier draft are seldom further apart.


class Suspect(Struct, frozen=True):
    """One number of one failed check."""

    places: tuple[Place, ...]
    mend: Interval | None
    fails: int  # The other checks that the same change would mend.
    passes: int  # The sums and repeats that it would break.
    is_repeated: bool
    is_mend_stated: int  # The more digits bear that out, the higher.
    is_far: bool  # No slip and no earlier draft would give such a change.
    signs: dict[str, float]  # All of this and more, by the names under `culprit` in weights.toml.

    @property
    def score(self) -> float:
        table = weights().culprit
        return sum(table[name] * value for name, value in self.signs.items())

    @property
    def is_cleared(self) -> bool:
        return not self.fails and bool(self.passes or (self.is_repeated and not self.is_mend_stated))


class Suspects:
    def __init__(
        self, checks: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting], against: Set[str] = frozenset()
    ) -> None:
        self._against = against  # The sources of a tie-out, whose numbers are never suspects.
        self._checks = checks
        self._sightings = sightings
        self._known: dict[int, list[Suspect]] = {}

    def of(self, placed: PlacedCheck) -> list[Suspect]:
        """The numbers that could mend it. Those of a check that names none are all suspects."""
        if id(placed) not in self._known:
            mends = _mends(placed)
            figures = [at for at in placed.places if (at[0] in mends or not mends) and at[0][0] not in self._against]
            own = set(placed.all_places)
            self._known[id(placed)] = [self._suspect(at, mends.get(at[0]), placed, own) for at in figures]
        return self._known[id(placed)]

    def likeliest(self, placed: PlacedCheck) -> tuple[Suspect, float]:
        """With its probability. The value settles a tie before the place does, so that moving text changes nothing."""
        suspects = self.of(placed)
        best = max(suspects, key=lambda one: (round(one.score, 6), -abs(self._sightings[one.places[0]].claim.value)))
        top = best.score
        return best, 1 / sum(exp(one.score - top) for one in suspects)

    def witnesses(self, placed: PlacedCheck) -> Witnesses:
        if not (check := placed.check).mends:
            return {}
        suspects = self.of(placed)
        open_ones = [one for one in suspects if not one.is_cleared]
        return {
            "fails_again": max(one.fails * (one.fails > one.passes) for one in suspects),
            "mend_is_stated": max((one.is_mend_stated for one in open_ones if not one.is_repeated), default=0),
            "rest_borne_out": 0 < len(open_ones) < len(placed.places) and not all(one.is_far for one in open_ones),
            "stands_alone": check.kind in REPEATS and any(not (one.is_repeated or one.passes) for one in suspects),
            "swapped_digits": check.kind not in REPEATS and any(one.signs["swapped_digits"] for one in open_ones),
            "all_borne_out": not open_ones,
            "no_near_mend": all(one.is_far for one in open_ones or suspects),
        }

    def _suspect(self, at: tuple[Place, ...], mend: Interval | None, placed: PlacedCheck, own: set[Place]) -> Suspect:
        place, check = at[0], placed.check
        sighting = self._sightings[place]
        value, step = sighting.claim.value, sighting.claim.step
        others = [other for other in self._by_place.get(place, [])[:_MAX_COMPARED] if other is not placed]
        agreeing = [
            other
            for other in others
            if not other.check.passed and _agree(mend, self._mends_of(other).get(place), step)
            if not own.issuperset(other.all_places) and not (check.kind in REPEATS and other.check.kind in REPEATS)
        ]
        mend = min(
            filter(None, [mend, *(self._mends_of(other).get(place) for other in agreeing)]),
            key=lambda interval: interval.width,
            default=None,
        )
        passed = [other for other in others if other.check.passed and self._would_break(other, sighting, mend)]
        passes = sum(other.check.kind not in _DERIVED for other in passed)
        repeated = self._values.states(Interval.around(value, step), sighting, besides=own)
        is_mend_stated = self._values.states(mend, sighting, besides=own) if mend else 0
        distance, slipped = _distance(value, mend, step) if mend else (0.0, 0)
        is_stated = check.stated in check.figures and placed.places[check.figures.index(check.stated)] == at
        signs = {
            "fails": strength(len(agreeing)),
            "passes": strength(passes),
            "passes_derived": strength(len(passed) - passes),
            "repeated": strength(repeated),
            "mend_is_stated": strength(is_mend_stated),
            "distance": min(distance, 3.0),
            "far": distance > _FAR,
            "swapped_digits": slipped == 2,
            "one_digit": slipped == 1,
            "result": is_stated and check.kind == "sum",
            "derived": is_stated and check.kind in _DERIVED,
            "in_text": sighting.cell is None,
            "nearer_its_row": self._nearer_its_row(sighting, mend) if mend else 0.0,
        }
        return Suspect(at, mend, len(agreeing), passes, bool(repeated), is_mend_stated, distance > _FAR, signs)

    def _would_break(self, passed: PlacedCheck, sighting: Sighting, mend: Interval | None) -> bool:
        """ "$5.7 billion" bears out 5,712 and 5,721 alike."""
        if mend is None:
            return True
        if passed.check.kind not in REPEATS:
            shift, claim = abs(mend.value - sighting.claim.value), sighting.claim
            return shift > (2 * claim.step if passed.check.kind == "sum" else abs(claim.value) / 50)
        claims = (self._sightings[at[0]].claim for at in passed.places if sighting.evidence.place not in at)
        return any(not abs(Interval.of(claim)).meets(abs(exactly(mend.value))) for claim in claims)

    def _nearer_its_row(self, sighting: Sighting, mend: Interval) -> float:
        """Above 0 if the mend lies nearer than the printed value to the same figure for another period."""
        value, step = sighting.claim.value, sighting.claim.step
        others = [other for other in self._rows.get(_row(sighting), ())[:_MAX_COMPARED] if other is not sighting]
        if not (sighting.cell and others):
            return 0.0
        floor = max(step, abs(value) / 20)
        now, mended = (min(abs(size - other.claim.value) for other in others) + floor for size in (value, mend.value))
        return max(-2.0, min(2.0, log(now / mended)))

    def _mends_of(self, placed: PlacedCheck) -> dict[Place, Interval]:
        if id(placed) not in self._all_mends:
            self._all_mends[id(placed)] = _mends(placed)
        return self._all_mends[id(placed)]

    @cached_property
    def _all_mends(self) -> dict[int, dict[Place, Interval]]:
        return {}

    @cached_property
    def _failing(self) -> set[Place]:
        return {place for placed in self._checks if not placed.check.passed for place in placed.all_places}

    @cached_property
    def _by_place(self) -> dict[Place, list[PlacedCheck]]:
        found: dict[Place, list[PlacedCheck]] = {place: [] for place in self._failing}
        for placed in self._checks:
            for place in self._failing.intersection(placed.all_places):
                found[place].append(placed)
        return found

    @cached_property
    def _values(self) -> ValueIndex:
        return ValueIndex(self._sightings.values())

    @cached_property
    def _rows(self) -> dict[tuple[object, ...], list[Sighting]]:
        units = {self._sightings[place].unit for place in self._failing}
        rows: defaultdict[tuple[object, ...], list[Sighting]] = defaultdict(list)
        for sighting in self._sightings.values():
            if sighting.cell and sighting.unit in units and sighting.claim.value:
                rows[_row(sighting)].append(sighting)
        return rows


def _row(sighting: Sighting) -> tuple[object, ...]:
    claim = sighting.claim
    return sighting.evidence.source, sighting.unit, sighting.cell and sighting.cell[0], claim.subject, claim.unit


def _mends(placed: PlacedCheck) -> dict[Place, Interval]:
    mends = dict(placed.check.mends)
    pairs = zip(placed.check.figures, placed.places, strict=False)
    return {place: mends[figure] for figure, at in pairs if figure in mends for place in at}


def _agree(first: Interval | None, second: Interval | None, step: Decimal) -> bool:
    return abs(first).meets(abs(second), step / 2) if first and second else first is second


def _distance(value: Decimal, mend: Interval, step: Decimal) -> tuple[float, int]:
    """How far a slip or an earlier draft would have had to go, and the number of digits if it is a typing error."""
    if not value or mend.value * value <= 0:
        return (0.5 if value and abs(mend).meets(abs(exactly(value))) else 3.0), 0
    typed, meant = (f"{abs(size) / step:.0f}" for size in (value, mend.value))
    if len(typed) > 1 and is_mistyping(typed, meant):
        return 0.0, sum(map(str.__ne__, typed, meant)) * (
            len(typed) > 2 or mend.width <= 2 * step or typed == meant[::-1]
        )
    if typed.rstrip("0") == meant.rstrip("0"):
        return 0.0, 0  # A slip of scale.
    return abs(log(mend.value / value)), 0
