"""What a line of a table says that a number in a sentence may be: a cell, the change between two, or a share."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations
from typing import Literal

from swarm.roles.aligner.likeness import lent_scale, mistyped_digits
from swarm.roles.aligner.linker.lines import Line, Lines
from swarm.roles.aligner.linker.phrases import Phrase
from swarm.roles.aligner.mentions import Mention
from swarm.state.interval import Interval, exactly, growth, share
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.text.quantities import RATIO_UNITS

Form = Literal["cell", "difference", "growth", "share"]
_Worked = tuple[Form, float, tuple[Mention, ...]]

NEAR = 3.0  # A value further off than this factor is taken for another figure, unless its digits are alike.
_UNSAID, _HAN_UNSAID = (1, 10**3, 10**6, 10**9), (1, 10**4, 10**8)
_MAX_PERIODS = 8
_MAX_TOTALS = 2
_TALLEST = 200


@dataclass(slots=True, eq=False)
class Option:
    line: Line
    form: Form
    cells: tuple[Mention, ...]  # One; or the later and the earlier; or the part and the whole.
    scale: Decimal  # To the sentence's own, where the table or the sentence leaves one unsaid.
    fits: bool = False
    odds: float = 0.0  # That the number means this, whatever its value, as a logarithm.

    @property
    def period(self) -> Period | None:
        return self.cells[0].period

    @property
    def value(self) -> Interval:
        """Without its sign."""
        first, last = Interval.of(self.cells[0].claim), Interval.of(self.cells[-1].claim)
        if self.form == "cell":
            return abs(first) * self.scale
        if self.form == "difference":
            return abs(first - last) * self.scale
        return (growth(first, last) if self.form == "growth" else share(first, last)) or exactly(0)


class Options:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._known: dict[tuple[Line, str], list[_Worked]] = {}

    def of(self, phrase: Phrase, line: Line) -> Iterator[Option]:
        """Those that lie near its value."""
        claim, unit = phrase.claim, line.cells[0].claim.unit
        size, is_rate = abs(float(claim.value)), claim.unit in RATIO_UNITS
        if unit in RATIO_UNITS:
            worked = (
                self._worked(line, "changes" if phrase.is_change or claim.unit != "%" else "cells") if is_rate else []
            )
        elif is_rate:
            worked = self._worked(line, "rates" if phrase.is_change else "shares") if claim.unit == "%" else []
            worked = [*worked, *(self._worked(line, "cells") if not unit and max(line.sizes) <= 100 else ())]
        else:
            is_alike = not unit or not claim.unit or unit == claim.unit
            worked = self._worked(line, "changes" if phrase.is_change else "cells") if is_alike else []
        scales = _scales(phrase, line) if worked else ()
        for form, value, cells in worked:
            for scale in scales if form in ("cell", "difference") else (1,):
                ratio = value * scale / size
                if 1 / NEAR < ratio < NEAR or (0.1 < ratio < 10 and _is_mistyped(phrase, value * scale)):
                    option = Option(line, form, cells, Decimal(str(scale)))
                    if abs(ratio - 1) * size <= _room(phrase, option, value * scale):
                        option.fits = abs(Interval.of(claim)).meets(option.value)
                    yield option

    def _worked(self, line: Line, kind: str) -> list[_Worked]:
        if (line, kind) not in self._known:
            self._known[line, kind] = [one for one in self._work_out(line, kind) if one[1]]
        return self._known[line, kind]

    def _work_out(self, line: Line, kind: str) -> Iterator[_Worked]:
        if kind in ("cells", "changes"):
            yield from (("cell", size, (cell,)) for cell, size in zip(line.cells, line.sizes, strict=True))
        for later, earlier in _changes(line) if kind in ("changes", "rates") else ():
            new, old = float(later.claim.value), float(earlier.claim.value)
            if kind == "changes":
                yield "difference", abs(new - old), (later, earlier)
            elif new * old > 0:
                yield "growth", abs(new / old - 1) * 100, (later, earlier)
        for whole in self._wholes(line) if kind == "shares" else ():
            bases = {cell.period: cell for cell in whole.cells}
            for cell, size in zip(line.cells, line.sizes, strict=True):
                if (base := bases.get(cell.period)) and base.claim.value > cell.claim.value > 0:
                    yield "share", 100 * size / float(base.claim.value), (cell, base)

    def _wholes(self, line: Line) -> list[Line]:
        """The totals and the revenue that stand nearest in its column."""
        rivals = self._lines.in_table(line)
        found = [
            other
            for other in (rivals if len(rivals) <= _TALLEST else ())
            if other is not line and (other.is_total or other.entry == "revenue") and other.columns == line.columns
            if other.cells[0].claim.unit not in RATIO_UNITS and other.sizes[0] > line.sizes[0]
        ]
        start = line.cells[0].index
        return sorted(found, key=lambda other: (other.cells[0].index < start, abs(other.cells[0].index - start)))[
            :_MAX_TOTALS
        ]


def _changes(line: Line) -> Iterator[tuple[Mention, Mention]]:
    for later, earlier in permutations(line.cells[:_MAX_PERIODS], 2):
        new, old = later.period, earlier.period
        if new and old and new > old and new.year - old.year <= 1 and new.months == old.months and not later.is_change:
            yield later, earlier


def _scales(phrase: Phrase, line: Line) -> tuple[float, ...]:
    if phrase.claim.unit in RATIO_UNITS:
        return (100,) if phrase.claim.unit == "bps" and line.cells[0].claim.unit != "bps" else (1,)
    if not line.has_scale:
        return (_HAN_UNSAID if has_han(line.subject) else _UNSAID) if phrase.has_scale else (1,)
    # A report "in thousands" may mean its sentences too, which then print their figures as its tables do.
    lent = lent_scale(line.cells[0].sighting)
    return (
        (1, 1 / float(lent))
        if not phrase.has_scale and phrase.claim.step * lent == line.cells[0].claim.step != 1
        else (1,)
    )


def _room(phrase: Phrase, option: Option, value: float) -> float:
    """More than rounding can ever explain, so that the exact test is spared for most."""
    if phrase.claim.is_vague or option.form in ("growth", "share"):
        return value + abs(float(phrase.claim.value))
    return float(phrase.claim.step + 2 * option.cells[0].claim.step * option.scale)


def _is_mistyped(phrase: Phrase, value: float) -> bool:
    return mistyped_digits(phrase.claim.value, Decimal(value), phrase.claim.step) > 1
