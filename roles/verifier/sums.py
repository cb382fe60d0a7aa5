"""`Sum`: one way to add items up to a total, and the tracks in which it holds."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import log10

from msgspec import Struct

from swarm.roles.verifier.series import SeriesFigure, SeriesItem, Track
from swarm.state.interval import Interval

ZERO = Decimal(0)
_NIL = Interval.around(ZERO)


class Part(Struct, frozen=True):
    item: SeriesItem
    sign: int = 1
    cost: bool = False  # It is subtracted whether or not it is printed as a negative.

    def value(self, term: SeriesFigure) -> Decimal:
        return -abs(term.value) if self.cost else self.sign * term.value


class RunningSum(Struct):
    """The running sum in one track."""

    total: SeriesFigure
    value: Decimal = ZERO
    slack: Decimal = ZERO  # Twice what the parts' rounding can amount to.
    largest: Decimal = ZERO
    second: Decimal = ZERO  # The next largest.
    count: int = 0  # Of the parts that are not zero.
    broken: bool = False

    def add(self, part: Part, track: int) -> None:
        term = part.item.terms.get(track)
        if term is None:
            self.broken |= track in part.item.unknown
        elif term.value and term.per_share != self.total.per_share:
            self.broken = True
        elif term.value and belongs(term, self.total):
            self.value += part.value(term)
            self.slack += term.play
            if (size := abs(term.value)) > self.second:
                self.largest, self.second = max(self.largest, size), min(self.largest, size)
            self.count += 1

    @property
    def gap(self) -> Decimal:
        return self.total.value - self.value

    @property
    def tolerance(self) -> Decimal:
        return (self.slack + (self.total.play if self.total.value else 0)) / 2

    @property
    def holds(self) -> bool:
        return Interval.around(self.value, self.slack).meets(self.total.interval if self.total.value else _NIL)

    @property
    def weight(self) -> float:
        """The number of digits to which the sum holds: how unlikely it is to hold by chance."""
        if self.count < 2:
            return 0.0
        step = min(self.total.step, self.slack / self.count)
        size = min(max(self.largest, abs(self.total.value)), 100 * self.second)  # Small terms hardly move a large one.
        return max(0.0, log10(size / (2 * abs(self.gap) + step)))


class Sum(Struct):
    total: SeriesItem
    parts: Sequence[Part]
    held: list[int] = []  # Tracks.
    missed: list[int] = []
    weight: float = 0.0
    gaps: dict[int, Decimal] = {}  # By track.
    bare: list[int] = []  # Tracks that have a total and none of its parts.
    is_known: bool = False  # The names of its rows give the sum and its signs.

    def terms(self, track: int) -> list[tuple[Part, SeriesFigure]]:
        total = self.total.terms[track]
        found = ((part, part.item.terms.get(track)) for part in self.parts)
        return [(part, term) for part, term in found if term and belongs(term, total)]

    def proves(self, part: Part) -> bool:
        """Whether the part is other than nil somewhere that the sum holds."""
        return any(term.value for track in self.held if (term := part.item.terms.get(track)))

    def tally(self, track: int) -> RunningSum:
        tally = RunningSum(self.total.terms[track])
        for part in self.parts:
            tally.add(part, track)
        return tally


def belongs(term: SeriesFigure, total: SeriesFigure) -> bool:
    """A percentage among amounts is a remark on them, not one of them."""
    return term.percent == total.percent


class Adder:
    """Adds parts one at a time, so that all the runs that end at one total cost one pass."""

    def __init__(self, total: SeriesItem, tracks: Sequence[Track], chosen: Iterable[int]) -> None:
        self._total = total
        self._tracks = tracks
        self._tallies = {track: RunningSum(total.terms[track]) for track in chosen}

    def add(self, part: Part) -> None:
        for track, tally in self._tallies.items():
            tally.add(part, track)

    def any_holds(self) -> bool:
        return any(tally.count > 1 and tally.holds for tally in self._tallies.values())

    def result(self, parts: Sequence[Part]) -> Sum:
        found = Sum(self._total, parts)
        tallies = {track: tally for track, tally in self._tallies.items() if not tally.broken}
        shares_add_up = any(t.total.percent and t.count > 1 and t.holds for t in tallies.values())
        for track, tally in tallies.items():
            if tally.total.percent and self._tracks[track].change:
                continue
            found.gaps[track] = tally.gap
            if tally.holds:
                if tally.count:
                    found.held.append(track)
                    found.weight += tally.weight
            elif tally.count and (shares_add_up or not tally.total.percent):
                found.missed.append(track)
            elif not tally.count:
                found.bare.append(track)
        return found


def add_up(total: SeriesItem, parts: Sequence[Part], tracks: Sequence[Track], chosen: Iterable[int]) -> Sum:
    adder = Adder(total, tracks, chosen)
    for part in parts:
        adder.add(part)
    return adder.result(parts)
