"""The shape of a table: which rows are headers, which cells are figures, and what stands above each figure.

Cells of one visual column need not share a grid column, since a currency sign or a bracket may have a cell of its
own in some rows. Figures are therefore gathered into lanes, and headers are assigned to lanes. A header that recurs
lower down starts a new block with lanes of its own.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_headers import Header, assign_headers
from swarm.state.document import Cell, Row, Span, Unit
from swarm.state.text.quantities import Quantity, find_scale, read_cell
from swarm.state.text.times import period_of

_YEAR = re.compile(r"(?:19|20)\d\d")
_THOUSANDS_MARK = re.compile(r"\(?\D{0,4}000s?\)?")
_MAX_HEADER_ROWS = 8


@dataclass(slots=True)
class Figure:
    position: tuple[int, int]  # The index of its row, and of its cell in that row.
    cell: Cell
    quantity: Quantity


@dataclass(slots=True)
class Line:
    """A row below the header. One with no figures opens a section."""

    index: int
    indent: int
    labels: list[Span] = field(default_factory=list)  # The cells that name it.
    figures: dict[int, Figure] = field(default_factory=dict)  # By lane.
    words: dict[int, Span] = field(default_factory=dict)  # By lane: text where a figure could stand, such as "n/a".
    unit_cell: Span | None = None  # Its cell in a column of units.


@dataclass(slots=True)
class Block:
    headers: list[Header]  # By lane.
    corner: list[Span]  # Header cells that stand over the labels.
    lines: list[Line]


@dataclass(slots=True)
class _ReadRow:
    index: int
    row: Row
    quantities: list[Quantity | None]


def blocks_of(unit: Unit) -> list[Block]:
    """The table's blocks from top to bottom; none if no cell is a figure."""
    blocks: list[Block] = []
    header: list[_ReadRow] = []
    for new_header, body in _split(unit):
        header = new_header or header
        if block := _block(unit.text, header, body):
            blocks.append(block)
    return blocks


def _split(unit: Unit) -> Iterator[tuple[list[_ReadRow], list[_ReadRow]]]:
    header: list[_ReadRow] = []
    body: list[_ReadRow] = []
    between: list[_ReadRow] = []  # Rows without figures since the last row that had some.
    for index, row in enumerate(unit.rows):
        read = _ReadRow(index, row, [_read(unit, cell) for cell in row.cells])
        if not _has_figures(unit.text, read, header if body else between, at_top=not body):
            between.append(read)
            continue
        if between:
            heads = _header_rows(unit.text, between, header, at_top=not body)
            if heads and body:
                yield header, body
                body = []
            header = between[:heads][-_MAX_HEADER_ROWS:] or header
            body += between[heads:]
            between = []
        body.append(read)
    if body:
        yield header, body + between


def _read(unit: Unit, cell: Cell) -> Quantity | None:
    if _THOUSANDS_MARK.fullmatch(cell.span.of(unit.text)):
        return None
    return read_cell(unit.text, cell.span, unit.decimal_mark)


def _is_year(text: str, quantity: Quantity) -> bool:
    return bool(_YEAR.match(text, quantity.span.start)) and quantity.value < 2100 and quantity.step == 1


def _has_figures(text: str, read: _ReadRow, above: list[_ReadRow], *, at_top: bool) -> bool:
    """Whether the row holds data. Numbers in a header are years, or the bands of a scale such as "31-60"."""
    cells = read.row.cells
    numbers = [q for cell, q in zip(cells, read.quantities, strict=True) if q and (cell.column or len(cells) == 1)]
    if not numbers:
        first = read.quantities[0]
        return bool(above and first and not _is_year(text, first))
    years = [int(q.value) for q in numbers if _is_year(text, q)]
    if len(years) < len(numbers):
        plain = sum(q.value_to is None and q.bound is None and not _is_year(text, q) for q in numbers)
        banded = any(q.value_to is not None for q in numbers) and plain * 2 < len(cells) - 1
        return not (at_top and not above and (banded or len(years) > plain))
    if cells[0].column or len(cells) == 1:
        return False
    label = cells[0].span.of(text)
    if words.PERIOD_PART.search(label) or find_scale(text, cells[0].span):
        return False
    if read.quantities[0]:
        return bool(above)
    # Beside a label, a number such as 2019 may as well be an amount.
    in_sequence = len(set(years)) > 1 and max(years) - min(years) < len(set(years))
    dated_above = any(_YEAR.search(row.row.span.of(text)) for row in above[-_MAX_HEADER_ROWS:])
    if at_top:
        return dated_above and not in_sequence
    return not (in_sequence and dated_above)


def _header_rows(text: str, rows: list[_ReadRow], previous: list[_ReadRow], *, at_top: bool) -> int:
    """How many of the rows that lead up to a row of figures are header rows. The rest open sections."""
    known = {row.row.span.of(text) for row in previous}

    def is_header(read: _ReadRow) -> bool:
        cells = read.row.cells
        over_figures = [cell.span.of(text) for cell in cells if cell.column]
        if at_top:
            return bool(over_figures)
        if len(cells) == 1 and previous:
            return False
        repeated = read.row.span.of(text) in known
        return bool(over_figures) and (repeated or cells[0].column > 0 or all(map(period_of, over_figures)))

    return max((count for count, read in enumerate(rows, 1) if is_header(read)), default=0)


def _lanes(cells: list[Cell]) -> list[range]:
    """The narrowest figures mark out the lanes, and wider ones fall into them."""
    counts = Counter((cell.width, cell.column) for cell in cells)
    taken: set[int] = set()
    lanes = []
    for width, column in sorted(counts, key=lambda extent: (extent[0], -counts[extent], extent[1])):
        lane = range(column, column + width)
        if taken.isdisjoint(lane):
            taken.update(lane)
            lanes.append(lane)
    return sorted(lanes, key=lambda lane: lane.start)


def _columns(cell: Cell) -> range:
    return range(cell.column, cell.column + cell.width)


def _block(text: str, header: list[_ReadRow], body: list[_ReadRow]) -> Block | None:
    titles = {column: cell.span.of(text) for read in header for cell in read.row.cells for column in _columns(cell)}
    skipped = _not_quantities(text, titles, body)
    cells = [
        cell
        for read in body
        for cell, quantity in zip(read.row.cells, read.quantities, strict=True)
        if quantity and cell.column not in skipped
    ]
    if not cells:
        return None
    lanes = _lanes(cells)
    if len(lanes) == 1 and _lists_pages(text, body):
        return None
    lane_at = {column: number for number, lane in enumerate(lanes) for column in lane}
    lines = []
    for read in body:
        line = Line(read.index, read.row.indent)
        for index, (cell, quantity) in enumerate(zip(read.row.cells, read.quantities, strict=True)):
            lane = next((lane_at[column] for column in reversed(_columns(cell)) if column in lane_at), None)
            title = titles.get(cell.column, "")
            if quantity and lane is not None and cell.column not in skipped and lane not in line.figures:
                line.figures[lane] = Figure((read.index, index), cell, quantity)
            elif not quantity and index and words.UNIT_COLUMN.fullmatch(title):
                line.unit_cell = cell.span
            elif cell.column < lanes[0].start or len(read.row.cells) == 1:
                if _names_its_row(cell.span.of(text), title, numeric=bool(quantity), first=not index):
                    line.labels.append(cell.span)
            elif lane is not None:
                line.words[lane] = cell.span
            elif skipped.get(cell.column) or not (lanes[0].start or quantity or line.labels):  # Labels on the right.
                line.labels.append(cell.span)
        lines.append(line)
    headers, corner = assign_headers(text, [read.row for read in header], lanes)
    return Block(headers, corner, lines)


def _names_its_row(said: str, title: str, *, numeric: bool, first: bool) -> bool:
    if words.NO_FIGURE.fullmatch(said) or (words.REFERENCE.fullmatch(title.strip(". ")) and (numeric or not first)):
        return False
    return first or not numeric or bool(words.PERIOD_COLUMN.fullmatch(title))


def _not_quantities(text: str, titles: dict[int, str], body: list[_ReadRow]) -> dict[int, bool]:
    """Columns of years, ids or note references, each with whether it dates its rows."""
    numbers: dict[int, list[Quantity]] = {}
    filled: Counter[int] = Counter()
    for read in body:
        for cell, quantity in zip(read.row.cells, read.quantities, strict=True):
            filled[cell.column] += 1
            if quantity:
                numbers.setdefault(cell.column, []).append(quantity)
    skipped = {}
    for column, quantities in numbers.items():
        title = titles.get(column, "").strip(". ")
        if all(_is_year(text, quantity) for quantity in quantities):
            named = bool(words.YEAR_COLUMN.search(title)) and not _YEAR.search(title)
            if named or column == 0 or (len(quantities) > 2 and not _YEAR.search(title)):
                skipped[column] = bool(words.PERIOD_COLUMN.fullmatch(title))
        elif words.REFERENCE.fullmatch(title) and not any(q.unit or "," in q.span.of(text) for q in quantities):
            skipped[column] = False
        elif column == 0 and len(numbers) > 1:
            worded = len(quantities) < filled[0] or (not title and filled[1] > 2 * len(numbers.get(1, ())))
            if worded or _is_stub(title, quantities):
                skipped[column] = False
    return skipped


def _lists_pages(text: str, body: list[_ReadRow]) -> bool:
    """A table of contents: rising page numbers beside the names of parts."""
    pages = [quantity for read in body if (quantity := read.quantities[-1])]
    if len(pages) < 4 or not all(page.span.of(text).lstrip(".").isdecimal() and page.value < 2000 for page in pages):
        return False
    rising = all(a <= b for a, b in pairwise(int(page.span.of(text).lstrip(".")) for page in pages))
    above = text[: body[0].row.span.start]
    return rising and any(words.CONTENTS.search(said) for said in (above, *(r.row.span.of(text) for r in body[:5])))


def _is_stub(title: str, quantities: list[Quantity]) -> bool:
    """A first column of numbers names its rows if it counts them or sorts them into bands."""
    counting = all(quantity.value == number for number, quantity in enumerate(quantities, 1))
    return counting or any(q.value_to is not None for q in quantities) or bool(words.YEAR_COLUMN.search(title))
