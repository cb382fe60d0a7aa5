"""A table's time series for one subject, and the series that two tables share.

"Europe" in one table is "Europe: Net sales" in the next, and no list of words could know every such pair. The numbers
tell: the two agree to the digit in some period.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from swarm.roles.aligner.figures import AlignerFigure
from swarm.state.facts import Sighting
from swarm.state.interval import significant_digits
from swarm.state.period import Period

_CROWD = 8  # Series compared for one value, which keeps the work linear.
_MAX_LENGTH = 24  # Periods.
_TELLING = 3  # Digits.

Pairs = list[tuple[AlignerFigure, AlignerFigure]]  # One for each period that two series share.
_Series = dict[Period | None, AlignerFigure]


class TimeSeries:
    def __init__(self, sightings: Sequence[Sighting]) -> None:
        self._all = list(_series(sightings))
        self._of = {cell.index: series for series in self._all for cell in series.values()}

    def twins(self) -> Iterator[Pairs]:
        by_value: defaultdict[tuple[Period | None, Decimal], list[int]] = defaultdict(list)
        for number, series in enumerate(self._all):
            for when, cell in series.items():
                if significant_digits(cell.claim) >= _TELLING:
                    by_value[when, abs(cell.claim.value)].append(number)
        for first, second in sorted({pair for found in by_value.values() for pair in combinations(found[:_CROWD], 2)}):
            pairs = _shared(self._all[first], self._all[second])
            if pairs[0][0].table != pairs[0][1].table:
                yield pairs

    def other_periods(self, a: AlignerFigure, b: AlignerFigure) -> Pairs:
        pairs = _shared(self._of.get(a.index, {}), self._of.get(b.index, {}))
        return [(x, y) for x, y in pairs if x.index != a.index and y.index != b.index]


def _shared(first: _Series, second: _Series) -> Pairs:
    return [(cell, second[when]) for when, cell in first.items() if when in second]


def _series(sightings: Sequence[Sighting]) -> Iterator[_Series]:
    """Along a row or down a column. A subject that recurs for a period goes by its rows."""
    subjects: defaultdict[tuple[object, ...], list[AlignerFigure]] = defaultdict(list)
    for index, sighting in enumerate(sightings):
        claim = sighting.claim
        if sighting.cell and claim.period and claim.value and claim.unit != "%":
            cell = AlignerFigure(index, sighting, claim)
            subjects[cell.table, claim.subject, claim.basis].append(cell)
    for cells in subjects.values():
        rows: defaultdict[int, list[AlignerFigure]] = defaultdict(list)
        is_one = len(set(map(_when, cells))) == len(cells)
        for cell in cells:
            rows[0 if is_one else cell.row_index].append(cell)
        for row in rows.values():
            if 1 < len(row) == len(by_period := {_when(cell): cell for cell in row}) <= _MAX_LENGTH:
                yield by_period


def _when(cell: AlignerFigure) -> Period | None:
    """A day or twelve months go by their year."""
    period = cell.period
    return period.whole_year if period and (period.months or 12) == 12 else period
