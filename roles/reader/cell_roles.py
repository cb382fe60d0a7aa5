"""Classifies a table's cells as headers, row labels and figures.

Cells of one visual column need not share a grid column, since a currency sign or a bracket may have a cell of its
own in some rows. Figures are therefore gathered into columns of their own, and headers are assigned to those. A header
that recurs lower down starts a new block.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.headers import placed_headers
from swarm.state.document import Cell, CellRole, Row, Unit
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled
from swarm.state.table import is_unit_heading
from swarm.state.text.quantities import Quantity, find_scale, read_figures
from swarm.state.text.times import period_of

words = patterns("tables")

_YEAR = compiled(r"(?:19|20)\d\d")
_THOUSANDS_MARK = compiled(r"\(?\D{0,4}000['’]?s?\)?")
_NOTE_NUMBER = compiled(r"\d{1,2}(?:\.\d)?(?: ?\(?[a-z]\)?)?")
_KEY_LETTER = compiled(r"\(?[a-z]\)?")
_WORD = compiled(r"[^\W\d]{2}")
_MAX_HEADER_ROWS = 8


class _ReadRow(Struct):
    index: int
    row: Row
    quantities: list[Quantity | None]


def with_roles(unit: Unit) -> Unit:
    """A table that has its roles is returned as it is."""
    if not unit.rows or unit.rows[0].cells[0].role:
        return unit
    rows: dict[int, Row] = {}
    top = " ".join(cell.span.of(unit.text) for row in unit.rows[:2] for cell in row.cells[:1])
    titles: dict[int, str] = {}
    for number, (header, body) in enumerate(() if words.exhibit_list.search(top) else _split(unit)):
        # A column of notes stays one under a later header that leaves it blank.
        titles = {column: title for column, title in titles.items() if words.reference.fullmatch(title.strip(". "))}
        titles |= {at: cell.span.of(unit.text) for read in header for cell in read.row.cells for at in _columns(cell)}
        rows |= _block(unit, number, header, body, titles)
    rows |= {index: _without_figures(_read_row(unit, index)) for index in range(len(unit.rows)) if index not in rows}
    return replace(unit, rows=tuple(rows[index] for index in range(len(unit.rows))))


def _read_row(unit: Unit, index: int) -> _ReadRow:
    return _ReadRow(index, unit.rows[index], [_read(unit, cell) for cell in unit.rows[index].cells])


def _split(unit: Unit) -> Iterator[tuple[list[_ReadRow], list[_ReadRow]]]:
    header: list[_ReadRow] = []
    body: list[_ReadRow] = []
    between: list[_ReadRow] = []  # Rows without figures since the last row that had some.
    for index in range(len(unit.rows)):
        read = _read_row(unit, index)
        if not _has_figures(unit, read, header if body else between, at_top=not body):
            between.append(read)
            continue
        if between:
            heads = _header_rows(unit, between, header, at_top=not body)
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
    found = read_figures(unit.text, cell, unit.notation)
    is_date = (
        found
        and not cell.span.of(unit.text).isdigit()
        and found[0].value_to
        and period_of(cell.span.of(unit.text), unit.notation)
    )
    return found[0] if found and not is_date else None


def _is_year(text: str, quantity: Quantity) -> bool:
    return bool(_YEAR.match(text, quantity.span.start)) and quantity.value < 2100 and quantity.step == 1


def _has_figures(unit: Unit, read: _ReadRow, above: list[_ReadRow], *, at_top: bool) -> bool:
    """Whether the row holds data. Numbers in a header are years, or the bands of a scale such as "31-60"."""
    text, cells = unit.text, read.row.cells
    numbers = [q for cell, q in zip(cells, read.quantities, strict=True) if q and (cell.column or len(cells) == 1)]
    if not numbers:
        first = read.quantities[0]
        is_blank = len(cells) > 1 and all(words.no_figure.fullmatch(cell.span.of(text)) for cell in cells[1:])
        return bool(above and (is_blank or (first and not _is_year(text, first))))
    if at_top and cells[0].column and any(_heads_a_column(unit, cell) for cell in cells):
        return False  # Models or share classes, beside "Total" or "£000".
    years = [int(q.value) for q in numbers if _is_year(text, q)]
    if len(years) < len(numbers):
        plain = sum(q.value_to is None and q.bound is None and not _is_year(text, q) for q in numbers)
        banded = any(q.value_to is not None for q in numbers) and plain * 2 < len(cells) - 1
        return not (at_top and not above and (banded or len(years) > plain))
    if cells[0].column or len(cells) == 1:
        return False
    label = cells[0].span.of(text)
    if words.period_part.search(label) or find_scale(text, cells[0].span, unit.notation):
        return False
    if read.quantities[0]:
        return bool(above)
    # Beside a label, a number such as 2019 may as well be an amount.
    in_sequence = len(set(years)) > 1 and max(years) - min(years) < len(set(years))
    dated_above = any(_YEAR.search(row.row.span.of(text)) for row in above[-_MAX_HEADER_ROWS:])
    if at_top:
        return dated_above and not in_sequence
    return not (in_sequence and dated_above)


def _heads_a_column(unit: Unit, cell: Cell) -> bool:
    said = cell.span.of(unit.text)
    return bool(words.bare_total.fullmatch(said) or _THOUSANDS_MARK.fullmatch(said)) and cell.column > 1


def _header_rows(unit: Unit, rows: list[_ReadRow], previous: list[_ReadRow], *, at_top: bool) -> int:
    """How many of the rows that lead up to a row of figures are header rows. The rest open sections."""
    text = unit.text
    known = {row.row.span.of(text) for row in previous}

    def is_header(read: _ReadRow) -> bool:
        cells = read.row.cells
        over_figures = [cell.span.of(text) for cell in cells if cell.column]
        if at_top:
            return bool(over_figures)
        if len(cells) == 1 and previous:
            return False
        repeated = read.row.span.of(text) in known
        is_dated = all(period_of(said, unit.notation) for said in over_figures)
        # A bare sign may be all that is printed of an empty amount.
        has_units = all(len(said) > 1 and is_unit_heading(said, unit.notation) for said in over_figures)
        return bool(over_figures) and (repeated or cells[0].column > 0 or is_dated or has_units)

    return max((count for count, read in enumerate(rows, 1) if is_header(read)), default=0)


def _series(cells: list[Cell]) -> list[range]:
    """The narrowest figures mark out the columns, and wider ones fall into them."""
    counts = Counter((cell.width, cell.column) for cell in cells)
    taken: set[int] = set()
    series = []
    for width, column in sorted(counts, key=lambda extent: (extent[0], -counts[extent], extent[1])):
        columns = range(column, column + width)
        if taken.isdisjoint(columns):
            taken.update(columns)
            series.append(columns)
    return sorted(series, key=lambda columns: columns.start)


def _columns(cell: Cell) -> range:
    return range(cell.column, cell.column + cell.width)


def _block(
    unit: Unit, block: int, header: list[_ReadRow], body: list[_ReadRow], titles: dict[int, str]
) -> dict[int, Row]:
    text = unit.text
    worded = _second_stub(text, body)
    skipped = _not_quantities(text, titles, body) | dict.fromkeys(worded, False)
    cells = [
        cell
        for read in body
        for cell, quantity in zip(read.row.cells, read.quantities, strict=True)
        if quantity and cell.column not in skipped
    ]
    series = _series(cells)
    if not series or (len(series) == 1 and _lists_pages(text, body)):
        return {read.index: _without_figures(read) for read in (*header, *body)}
    series_at = {column: number for number, columns in enumerate(series) for column in columns}
    rows = placed_headers(unit, {read.index: read.row for read in header}, series)
    for read in body:
        placed: list[Cell] = []
        taken: set[int] = set()
        for index, (cell, quantity) in enumerate(zip(read.row.cells, read.quantities, strict=True)):
            number = next((series_at[column] for column in reversed(_columns(cell)) if column in series_at), None)
            said, title = cell.span.of(text), titles.get(cell.column, "")
            role: CellRole = "note" if cell.column in skipped else "text"
            if quantity and number is not None and cell.column not in skipped and number not in taken:
                role = "figure"
                taken.add(number)
            elif not quantity and index and words.unit_column.fullmatch(title):
                role, number = "unit", None
            elif cell.column < series[0].start or len(read.row.cells) == 1:
                is_key = not index and _KEY_LETTER.fullmatch(said) and read.quantities[1:2] == [None]
                names = _names_its_row(
                    said, title, numeric=bool(quantity) and cell.column not in worded, first=not index
                )
                role, number = "stub" if names and not is_key else "note", None
            elif number is None:
                has_label = any(other.role == "stub" for other in placed)
                is_date = words.period_column.fullmatch(title) and period_of(said, unit.notation)
                if (
                    is_date or skipped.get(cell.column) or not (series[0].start or quantity or has_label)
                ):  # Labels on the right.
                    role = "stub"
            placed.append(replace(cell, role=role, series=() if number is None else (number,)))
        rows[read.index] = replace(read.row, cells=tuple(placed))
    return {index: replace(row, block=block) for index, row in rows.items()}


def _without_figures(read: _ReadRow) -> Row:
    """Its numbers are years, ids or pages."""
    cells = zip(read.row.cells, read.quantities, strict=True)
    return replace(read.row, cells=tuple(replace(cell, role="note" if found else "text") for cell, found in cells))


def _names_its_row(said: str, title: str, *, numeric: bool, first: bool) -> bool:
    if words.no_figure.fullmatch(said) or (words.reference.fullmatch(title.strip(". ")) and (numeric or not first)):
        return False
    return first or not numeric or bool(words.period_column.fullmatch(title))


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
            named = bool(words.year_column.search(title)) and not _YEAR.search(title)
            if named or column == 0 or (len(quantities) > 2 and not _YEAR.search(title)):
                skipped[column] = bool(words.period_column.fullmatch(title))
        elif (words.reference.fullmatch(title) and not any(q.unit or "," in q.span.of(text) for q in quantities)) or (
            column and not title and _lists_notes(text, column, numbers, titles, len(body))
        ):
            skipped[column] = False
        elif column == 0 and len(numbers) > 1:
            worded = len(quantities) < filled[0] or (not title and filled[1] > 2 * len(numbers.get(1, ())))
            if worded or _is_stub(title, quantities):
                skipped[column] = False
    return skipped


def _second_stub(text: str, body: list[_ReadRow]) -> list[int]:
    """The second column, if it has mostly words, and so names the rows even where it has a band or a grade."""
    cells = [(c, q) for read in body for c, q in zip(read.row.cells, read.quantities, strict=True) if c.column == 1]
    worded = sum(
        not q and bool(_WORD.search(said := c.span.of(text))) and not words.no_figure.fullmatch(said) for c, q in cells
    )
    has_more = any(q and c.column > 1 for read in body for c, q in zip(read.row.cells, read.quantities, strict=True))
    is_needed = 2 * sum(not read.row.cells[0].column for read in body) < len(body)
    return [1] if has_more and is_needed and 2 * worded > len(cells) else []


def _lists_notes(text: str, column: int, numbers: dict[int, list[Quantity]], titles: dict[int, str], rows: int) -> bool:
    """A few small numbers under no header, before columns of figures that have headers and larger numbers."""
    others = [other for other in numbers if other != column]
    if not others or column > min(others) or not all(map(titles.get, others)) or len(numbers[column]) == rows:
        return False
    is_small = all(_NOTE_NUMBER.fullmatch(quantity.span.of(text)) for quantity in numbers[column])
    return is_small and any(abs(quantity.value) >= 100 for quantity in numbers[min(others)])


def _lists_pages(text: str, body: list[_ReadRow]) -> bool:
    """A table of contents: rising page numbers beside the names of parts."""
    pages = [quantity for read in body if (quantity := read.quantities[-1])]
    above = text[: body[0].row.span.start]
    if len(pages) < (2 if words.contents_heading.search(above) else 4) or not all(
        page.span.of(text).lstrip(".").isdecimal() and page.value < 2000 for page in pages
    ):
        return False
    rising = all(a <= b for a, b in pairwise(int(page.span.of(text).lstrip(".")) for page in pages))
    return rising and any(words.contents.search(said) for said in (above, *(r.row.span.of(text) for r in body[:5])))


def _is_stub(title: str, quantities: list[Quantity]) -> bool:
    """A first column of numbers names its rows if it counts them or sorts them into bands."""
    counting = all(quantity.value == number for number, quantity in enumerate(quantities, 1))
    return counting or any(q.value_to is not None for q in quantities) or bool(words.year_column.search(title))
