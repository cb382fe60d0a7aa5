"""The values that a table line offers: a cell, or the difference, growth, share, sum or ratio of two."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, permutations
from operator import itemgetter
from typing import Literal

from msgspec import Struct

from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker.line_index import LineIndex, TableLine
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.roles.aligner.typos import has_scale, lent_scale, mistyped_digits
from swarm.state.facts import Claim
from swarm.state.interval import Interval, exactly, growth, share, significant_digits, total
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.quantities.units import conversion

Form = Literal["cell", "difference", "growth", "share", "sum", "ratio"]
_Worked = tuple[Form, float, tuple[AlignerFigure, ...], TableLine | None]

NEAR = 3.0  # A value further off than this factor is taken for another figure, unless its digits are alike.
_UNSAID, _HAN_UNSAID = (1, 10**3, 10**6, 10**9), (1, 10**4, 10**8)
_LATEST = 6  # Periods of a line whose changes are tried, besides those that the sentence names.
_MAX_TOTALS = 2
_TALLEST = 200
_MAX_PAIRED = 8
SCALED = ("cell", "difference", "sum")


class Option(Struct, eq=False):
    line: TableLine
    form: Form
    cells: tuple[AlignerFigure, ...]  # One; the later and the earlier; the part and the whole; or those added.
    scale: Decimal  # To the sentence's own, where the table or the sentence leaves one unsaid.
    other: TableLine | None = None  # That of the second cell, if it has another.
    fits: bool = False
    odds: float = 0.0  # That the number means this, whatever its value, as a logarithm.
    features: dict[str, float] = {}
    is_shortlisted: bool = False  # By its words alone. The others are scored only if their value fits.

    @property
    def period(self) -> Period | None:
        return self.cells[0].period

    def is_turned_by(self, phrase: NumberPhrase) -> bool:
        """Whether it is a change between two figures above zero, and the sentence's word says the other way."""
        new, old = self.cells[0].claim.value, self.cells[-1].claim.value
        is_change = phrase.is_change and self.form in ("difference", "growth") and not self.other
        return is_change and min(phrase.claim.value, new, old) > 0 and (new - old) * phrase.way < 0

    @property
    def value(self) -> Interval:
        """Without its sign."""
        first, last = Interval.of(self.cells[0].claim), Interval.of(self.cells[-1].claim)
        if self.form == "share" and self.cells[0].claim.step == 1 and not self.line.has_scale:
            first, last = exactly(first.value), exactly(last.value)  # 3 of 12 are counted, and not rounded.
        match self.form:
            case "cell":
                return abs(first) * self.scale
            case "difference":
                return abs(first - last) * self.scale
            case "sum":
                return abs(total(Interval.of(cell.claim) for cell in self.cells)) * self.scale
            case "growth":
                return growth(first, last) or exactly(0)
        percent = share(first, last) or exactly(0)
        return percent if self.form == "share" else percent * Decimal("0.01")


class Options:
    def __init__(self, lines: LineIndex) -> None:
        self._lines = lines
        self._known: dict[tuple[object, ...], list[_Worked]] = {}

    def of(self, phrase: NumberPhrase, line: TableLine, partners: Sequence[TableLine] = ()) -> Iterator[Option]:
        """Those that lie near its value. `partners` are the lines that the sentence names along with this one."""
        claim, unit = phrase.claim, line.cells[0].claim.unit
        size, is_rate = abs(float(claim.value)), claim.unit in RATIO_UNITS
        if claim.unit == "times":
            kinds = ["cells"] * (unit in (None, "times")) + ["ratios"]
        elif unit in RATIO_UNITS:
            kinds = ["changes" if phrase.is_change or claim.unit != "%" else "cells"] * is_rate
            kinds += ["rates"] * (claim.unit == "%" and phrase.compares)
        elif is_rate:
            kinds = ["rates" if phrase.is_change or phrase.compares else "shares"] * (claim.unit == "%")
            kinds += ["changes" if claim.unit == "pp" else "cells"] * (not unit and max(line.sizes) <= 100)
        else:
            kinds = ["changes" if phrase.is_change else "cells"] * are_alike(claim, line.cells[0].claim)
        worked = [one for kind in kinds for one in self._worked(line, kind, phrase.years)]
        for other in partners if kinds else ():
            worked += _paired(phrase, line, other, kinds, known={one[3] for one in worked})
        scales = scales_of(phrase, line) if worked else ()
        for form, value, cells, second in worked:
            for scale in scales if form in SCALED else (1,):
                ratio = value * scale / size
                if 1 / NEAR < ratio < NEAR or (0.1 < ratio < 10 and _is_mistyped(phrase, value * scale)):
                    option = Option(line, form, cells, Decimal(str(scale)), second)
                    if abs(ratio - 1) * size <= _room(phrase, option, value * scale):
                        option.fits = abs(Interval.of(claim)).meets(option.value)
                    yield option

    def _worked(self, line: TableLine, kind: str, years: frozenset[int]) -> list[_Worked]:
        key = line, kind, len(line.cells) > 2 and kind in ("changes", "rates") and years
        if key not in self._known:
            self._known[key] = [one for one in self._work_out(line, kind, years) if one[1]]
        return self._known[key]

    def _work_out(self, line: TableLine, kind: str, years: frozenset[int]) -> Iterator[_Worked]:
        if kind in ("cells", "changes"):
            yield from (("cell", size, (cell,), None) for cell, size in zip(line.cells, line.sizes, strict=True))
        for later, earlier in _changes(line, years) if kind in ("changes", "rates") else ():
            new, old = float(later.claim.value), float(earlier.claim.value)
            if kind == "changes":
                yield "difference", abs(new - old), (later, earlier), None
            elif new * old > 0:
                yield "growth", abs(new / old - 1) * 100, (later, earlier), None
        for whole in self._wholes(line) if kind == "shares" else ():
            for cell, base in _side_by_side(line, whole):
                if base.claim.value > cell.claim.value > 0:
                    yield "share", 100 * float(cell.claim.value / base.claim.value), (cell, base), whole

    def _wholes(self, line: TableLine) -> list[TableLine]:
        """The totals and the revenue that stand nearest in its column, its column's head, and its row's total."""

        def is_larger(other: TableLine) -> bool:
            return other.cells[0].claim.unit not in RATIO_UNITS and other.sizes[0] > line.sizes[0]

        column, start = self._lines.in_column(line), line.cells[0].index
        totals = [o for o in column[:_TALLEST] if (o.is_total or o.entry == "revenue") and is_larger(o)]
        totals.sort(key=lambda other: (other.cells[0].index < start, abs(other.cells[0].index - start)))
        heads = [column[0]] * all(column[0].sizes[0] >= other.sizes[0] for other in column[:_TALLEST])
        widest = max(self._lines.in_row(line), key=lambda other: other.sizes[0])
        others = [*heads, *[widest] * (widest.columns < line.columns)]
        return list(dict.fromkeys([*totals[:_MAX_TOTALS], *filter(is_larger, others)]))


def partners_in(named: Sequence[TableLine], said: Terms) -> dict[TableLine, list[TableLine]]:
    """Lines of one row or column, where the sentence has words that tell each from the other."""
    partners: defaultdict[TableLine, list[TableLine]] = defaultdict(list)
    for line, other in permutations(named[:_MAX_PAIRED], 2):
        a, b = line.cells[0], other.cells[0]
        is_beside = line.table == other.table and (line.header == other.header or a.row_index == b.row_index)
        if (
            is_beside
            and a.claim.unit == b.claim.unit
            and all(not own or own & said for own in (line.terms - other.terms, other.terms - line.terms))
        ):
            partners[line].append(other)
    return partners


def _paired(
    phrase: NumberPhrase, line: TableLine, other: TableLine, kinds: list[str], known: set[TableLine | None]
) -> Iterator[_Worked]:
    is_first = line.cells[0].index < other.cells[0].index
    for cells in _side_by_side(line, other):
        first, second = (float(cell.claim.value) for cell in cells)
        if min(first, second) <= 0 or first == second:
            continue
        if is_first and phrase.compares and not {"cells", "changes"}.isdisjoint(kinds):
            yield "difference", abs(first - second), cells, other
        if is_first and "cells" in kinds and not phrase.compares:
            yield "sum", first + second, cells, other
        if "rates" in kinds and phrase.compares:
            yield "growth", abs(first / second - 1) * 100, cells, other
        if "ratios" in kinds:
            yield "ratio", first / second, cells, other
        if "shares" in kinds and first < second and other not in known:
            yield "share", 100 * first / second, cells, other


def _side_by_side(line: TableLine, other: TableLine) -> list[tuple[AlignerFigure, AlignerFigure]]:
    theirs = {cell.period: cell for cell in other.cells}
    return [(cell, theirs[cell.period]) for cell in line.cells if cell.period in theirs]


def _changes(line: TableLine, years: frozenset[int]) -> Iterator[tuple[AlignerFigure, AlignerFigure]]:
    """From one year to the next, or from a year that the sentence names."""
    dated = sorted(((cell.period, cell) for cell in line.cells if cell.period), key=itemgetter(0), reverse=True)
    dated = [(p, cell) for n, (p, cell) in enumerate(dated) if n < _LATEST or years & {p.year, p.year + 1}]
    for (new, later), (old, earlier) in combinations(dated[: 2 * _LATEST], 2):
        is_span = old.year in years and (new.year in years or later is dated[0][1])
        if new > old and (new.year - old.year <= 1 or is_span) and new.months == old.months and not later.is_change:
            yield later, earlier


def are_alike(a: Claim, b: Claim) -> bool:
    """Whether their units let them be one figure. A table may leave its own unsaid."""
    if not (a.unit and b.unit) or a.unit == b.unit:
        return bool(a.unit) or b.unit not in RATIO_UNITS
    if a.unit in RATIO_UNITS or b.unit in RATIO_UNITS:
        return a.unit in RATIO_UNITS and b.unit in RATIO_UNITS
    return not (is_currency(a.unit) or is_currency(b.unit))


def scales_of(phrase: AlignerFigure, line: TableLine) -> tuple[float, ...]:
    """The factors that may take the line's figures to the scale of the sentence."""
    is_scaled = phrase.has_scale if isinstance(phrase, NumberPhrase) else has_scale(phrase.sighting)
    if phrase.claim.unit in RATIO_UNITS:
        return (100,) if phrase.claim.unit == "bps" and line.cells[0].claim.unit != "bps" else (1,)
    if (factor := conversion(line.cells[0].claim.unit, phrase.claim.unit)) and factor != 1:
        return (factor,)
    if not line.has_scale:
        return (_HAN_UNSAID if has_han(line.subject) else _UNSAID) if is_scaled else (1,)
    # A report "in thousands" may mean its sentences too, which then print their figures as its tables do.
    lent = lent_scale(line.cells[0].sighting)
    return (1, 1 / float(lent)) if not is_scaled and phrase.claim.step * lent == line.cells[0].claim.step != 1 else (1,)


def _room(phrase: NumberPhrase, option: Option, value: float) -> float:
    """More than rounding can ever explain, so that the exact test is spared for most."""
    if phrase.claim.is_vague or option.form not in SCALED:
        return value + abs(float(phrase.claim.value))
    return float(phrase.claim.step + 2 * option.cells[0].claim.step * option.scale)


def _is_mistyped(phrase: NumberPhrase, value: float) -> bool:
    return (
        significant_digits(phrase.claim) > 1
        and mistyped_digits(phrase.claim.value, Decimal(value), phrase.claim.step) > 1
    )
