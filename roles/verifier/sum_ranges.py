"""Finds a workbook's SUM formulas, with the run of figures that each closes and the SUMs beside it.

A line is one column of a table's figures (axis 0) or one row (axis 1). Places along it are the sheet's own numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from swarm.roles.verifier.series import is_rate
from swarm.roles.verifier.sheet_cells import SheetCell
from swarm.state.formulas import CellAddress, Range
from swarm.state.lang import patterns

words = patterns("tables")

_VISITS = 8  # For each place of a line, so that running totals cannot take quadratic time.
_MAX_BLANK = 1000  # Places that ranges may cover beyond a line's figures.


class RangeSum(Struct):
    cell: SheetCell
    axis: int
    line: dict[int, SheetCell]
    own: Range
    run: Range  # Its own range, and the parts next to that which no total counts.
    usual: Range | None = None  # That of most of the sums beside it, itself included.
    rivals: tuple[Range, ...] = ()  # The other range, if they have just two.

    def at(self, number: int) -> CellAddress:
        row, column = self.cell.held.place
        return (row, number) if self.axis else (number, column)

    def are_parts(self, span: Range) -> bool:
        cells = [self.line.get(number) for number in range(span[0], span[1] + 1)]
        return cells[0] is not None and all(_is_part(cell, self.cell, self.axis) for cell in cells if cell)


def range_sums(cells: Mapping[CellAddress, SheetCell]) -> Iterator[RangeSum]:
    for axis in (0, 1):
        sums = (cell for cell in cells.values() if cell.held.kind == "sum" and _spans(cell, axis))
        lines: dict[tuple[int, int], dict[int, SheetCell]] = {_line_of(cell, axis): {} for cell in sums}
        for place, cell in cells.items() if lines else ():
            if (line := lines.get(_line_of(cell, axis))) is not None:
                line[place[axis]] = cell
        beside: defaultdict[tuple[int, int], list[RangeSum]] = defaultdict(list)
        for found in (found for line in lines.values() for found in _sums_in(line, axis)):
            beside[_line_of(found.cell, 1 - axis)].append(found)
        for group in beside.values():
            counts = Counter(found.own for found in group)
            usual, count = counts.most_common(1)[0]
            for found in group:
                found.usual = usual if count > 1 and 2 * count > len(group) else None
                found.rivals = tuple(other for other in counts if other != found.own) if len(counts) == 2 else ()
            yield from group


def _line_of(cell: SheetCell, axis: int) -> tuple[int, int]:
    return id(cell.series), cell.held.place[1 - axis]


def _spans(cell: SheetCell, axis: int) -> list[Range]:
    """What its formula refers to in its own line."""
    across = cell.held.place[1 - axis]
    return [area[axis] for area in cell.held.areas if area[1 - axis] == (across, across)]


def _sums_in(line: dict[int, SheetCell], axis: int) -> Iterator[RangeSum]:
    spans = [span for cell in line.values() if cell.held.kind != "other" for span in _spans(cell, axis)]
    if sum(high - low + 1 for low, high in spans) > _VISITS * len(line) + _MAX_BLANK:
        return
    counted = {number for low, high in spans for number in range(low, high + 1)}
    order = sorted(line)
    for index, number in enumerate(order):
        total = line[number]
        if total.held.kind != "sum" or not _spans(total, axis):
            continue
        [(low, high)] = _spans(total, axis)
        if low <= number <= high:
            continue
        # From the total outwards: what lies before its range, in it, and beyond it.
        step = -1 if high < number else 1
        run, last, is_reached = [low, high], total, False
        for at in range(index + step, len(order) if step > 0 else -1, step):
            cell = line[here := order[at]]
            if low <= here <= high:
                last, is_reached = cell, True
                continue
            is_beyond = (here < low) == (step < 0)
            is_apart = _opens_section(last if step < 0 else cell, axis) and (is_beyond or last is not total)
            is_apart |= is_beyond and abs(here - last.held.place[axis]) > 1
            if here in counted or is_apart or not _is_part(cell, total, axis) or _is_inside(cell, line, low, axis):
                if not is_beyond:
                    run, is_reached = [low, high], True
                break
            run, last = [min(run[0], here), max(run[1], here)], cell
        if is_reached:
            yield RangeSum(total, axis, line, (low, high), (run[0], run[1]))


def _opens_section(cell: SheetCell, axis: int) -> bool:
    return axis == 0 and cell.series.items[cell.item].section is not None


def _is_inside(cell: SheetCell, line: dict[int, SheetCell], first: int, axis: int) -> bool:
    """Whether it is indented otherwise than the first part, as a detail of a part or a line over them is."""
    if axis or first not in line:
        return False
    return cell.series.items[cell.item].indent != cell.series.items[line[first].item].indent


def _is_part(cell: SheetCell, total: SheetCell, axis: int) -> bool:
    spans = _spans(cell, axis)
    if sum(high - low + 1 for low, high in spans) > 1 or cell.term.percent != total.term.percent:
        return False
    is_other_unit = cell.term.unit and total.term.unit and cell.term.unit != total.term.unit
    return not is_other_unit and _names_a_part(cell.labels[axis]) and not (axis == 0 and cell.is_of_which)


@lru_cache(maxsize=1024)
def _names_a_part(label: str) -> bool:
    return not (is_rate(label) or any(kind.search(label) for kind in (words.total, words.opening, words.beside_a_sum)))
