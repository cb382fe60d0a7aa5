"""What a table's row says that a figure in a sentence should be: a cell, or the change between two."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from swarm.roles.aligner.likeness import has_scale, lent_scale
from swarm.roles.aligner.lines import Line
from swarm.roles.aligner.mentions import Mention, indexes_of
from swarm.roles.aligner.messages import against_row
from swarm.roles.aligner.runs import Said
from swarm.state.checks import Check, Severity, failed
from swarm.state.interval import Interval
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.text.quantities import RATIO_UNITS

_UNSAID = tuple(Decimal(10) ** power for power in (0, 3, 6, 9))
_HAN_UNSAID = tuple(Decimal(10) ** power for power in (0, 4, 8))


@dataclass(frozen=True, slots=True)
class Expected:
    value: Decimal  # Without its sign, at the sentence's scale.
    slack: Decimal  # How far the rounding of the cells may move it.
    cells: tuple[Mention, ...]  # One, or the later and then the earlier.
    scale: Decimal = Decimal(1)  # One that the table or the sentence leaves unsaid.

    @property
    def period(self) -> Period | None:
        return self.cells[0].period

    def miss(self, said: Said) -> Decimal:
        """By how much the figure is outside it. Not above 0 if they agree."""
        return abs(Interval.of(said.claim)).gap(Interval.around(self.value, 2 * self.slack))

    def is_for(self, period: Period | None) -> bool:
        return is_same_time(self.period, period)

    def passed(self, said: Said) -> Check:
        return Check(kind=self._kind, passed=True, figures=indexes_of(said, *self.cells))

    def failed(self, said: Said, line: Line, severity: Severity) -> Check:
        message = against_row(said, line.subject, self.cells, self.value)
        return failed(self._kind, indexes_of(said, *self.cells), message, severity, said.index)

    @property
    def _kind(self) -> str:
        return "change" if len(self.cells) > 1 else "conflict"


def is_same_time(a: Period | None, b: Period | None) -> bool:
    return bool(a and b and a.may_be(b))


def expected(said: Said, line: Line) -> list[Expected]:
    """For every period of the line, and every scale that it may have."""
    unit = said.claim.unit
    cells = [cell for cell in (line.changes if said.is_change else line.cells) if _units_fit(unit, cell.claim.unit)]
    found = [
        Expected(abs(cell.claim.value) * scale, cell.claim.step * scale / 2, (cell,), scale)
        for cell in cells
        for scale in _scales(said, cell)
    ]
    return [*found, *_changes(said, line)] if said.is_change else found


def _changes(said: Said, line: Line) -> Iterator[Expected]:
    for later, earlier in permutations(line.cells, 2):
        new, old = later.claim, earlier.claim
        if not (later.period and earlier.period and new.unit == old.unit and _follows(later.period, earlier.period)):
            continue
        gap, slack = abs(new.value - old.value), (new.step + old.step) / 2
        if said.claim.unit == "%" and new.unit not in RATIO_UNITS:
            if new.value * old.value > 0:
                margin = (slack + gap / abs(old.value) * old.step / 2) / (abs(old.value) - old.step / 2)
                yield Expected(100 * gap / abs(old.value), 100 * margin, (later, earlier))
        elif new.unit == "%" and said.claim.unit in RATIO_UNITS:
            factor = 100 if said.claim.unit == "bps" else 1
            yield Expected(gap * factor, slack * factor, (later, earlier))
        elif _units_fit(said.claim.unit, new.unit):
            yield from (Expected(gap * s, slack * s, (later, earlier), s) for s in _scales(said, later))


def _follows(new: Period, old: Period) -> bool:
    return new > old and new.year - old.year <= 1 and new.months == old.months


def _units_fit(said: str | None, cell: str | None) -> bool:
    return said == cell or (cell is None and said not in RATIO_UNITS)


def _scales(said: Said, cell: Mention) -> list[Decimal]:
    """Of those that a table may have left unsaid, the ones that bring it near the sentence's figure."""
    if said.claim.unit in RATIO_UNITS:
        return [Decimal(1)]
    if not has_scale(said.sighting):  # A report "in thousands" may mean its sentences too.
        return list({Decimal(1): None, 1 / lent_scale(cell.sighting): None})
    if has_scale(cell.sighting):
        return [Decimal(1)]
    scales = _HAN_UNSAID if has_han(cell.subject) else _UNSAID
    return [scale for scale in scales if cell.claim.step * scale <= said.claim.step * 10]
