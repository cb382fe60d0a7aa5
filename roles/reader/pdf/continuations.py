"""Rejoins paragraphs and tables that continue in the next column or on the next page."""

from itertools import takewhile

from msgspec.structs import replace

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.layout import Extent, PlacedTable
from swarm.roles.reader.pdf.prose import PdfPassage
from swarm.state.table import is_unit_heading

Part = PdfPassage | PlacedTable

_MAX_LABELS_AT_BREAK = 2
_MAX_FOOTNOTES = 8
_MAX_ASIDES = 24  # The parts of the figures that a paragraph flows round.


def extend(parts: list[Part], following: list[Part]) -> None:
    """Add the parts of the next flow."""
    first = following[0] if following else None
    if isinstance(first, PdfPassage) and (index := _open_passage(parts, first)) is not None:
        # Footnotes and figures that cut the paragraph in two go before it.
        parts.append(last := parts.pop(index))
        assert isinstance(last, PdfPassage)
        last.lines += first.lines
        last.runs_on = first.runs_on
        rest = following[1:]
    else:
        rest = following[_continue_table(parts, following) :]
    for part in rest:
        # Nothing stands between the pieces of a table whose rules or spacing are broken.
        is_cut = parts and _is_next_piece(parts[-1], part)
        if not (is_cut and _continue_table(parts, [part])):
            parts.append(part)


def _is_next_piece(table: Part, rest: Part) -> bool:
    if not (isinstance(table, PlacedTable) and isinstance(rest, PlacedTable)):
        return False
    if rest.header:
        return _changes_units(table, rest)
    return abs(rest.right - table.right) < 3 and _texts(rest.body[0]) != _texts(table.body[0])


def _changes_units(table: PlacedTable, rest: PlacedTable) -> bool:
    """A row such as "pence | pence" under the same columns leaves the rest of their header in force."""
    ours, theirs = table.columns[1:], rest.columns[1:]
    units = [cell.text for row in rest.header for cell in row.cells if cell.column]
    is_under = len(ours) == len(theirs) and all(map(Extent.overlaps, ours, theirs))
    is_repeated = len(set(units)) < len(units)  # "Number | £m" is the whole header of another table.
    return bool(table.header) and is_under and is_repeated and all(map(is_unit_heading, units))


def _open_passage(parts: list[Part], first: PdfPassage) -> int | None:
    """The index of the passage that `first` continues."""
    for index in range(len(parts) - 1, max(len(parts) - _MAX_FOOTNOTES - 2, -1), -1):
        part, last = parts[index], parts[-1]
        if not (isinstance(part, PdfPassage) and isinstance(last, PdfPassage)):
            break
        if part.size > 0.92 * first.size:
            keeps_page_order = part is last or part.lines[0].page == last.lines[-1].page
            if keeps_page_order and _runs_into(part, first):
                return index
            break
    return _interrupted(parts, first) if first.lines[0].text[0].islower() and first.size and not first.tabular else None


def _interrupted(parts: list[Part], first: PdfPassage) -> int | None:
    """The same, for a passage that starts in mid-sentence after a figure."""
    pages = set()
    for index in range(len(parts) - 1, max(len(parts) - _MAX_ASIDES, 0) - 1, -1):
        part = parts[index]
        if isinstance(part, PlacedTable):
            pages.add(part.body[-1].page)
        elif part.bold or part.italic or abs(part.size - first.size) > 0.03 * first.size:
            pages.add(part.lines[-1].page)
        else:
            return (
                index
                if pages == {part.lines[0].page} and len(part.lines[-1].text) > 15 and _runs_into(part, first)
                else None
            )
    return None


def _runs_into(last: PdfPassage, first: PdfPassage) -> bool:
    before, after = last.lines[-1].text, first.lines[0].text
    if abs(last.size - first.size) > 0.08 * last.size or last.bold != first.bold or known.BULLET.match(after):
        return False
    if known.SENTENCE_END.search(before[-6:]) or first.lines[0].page > last.lines[-1].page + 1:
        return False
    return after[0].islower() or (last.runs_on and not first.indented and not first.centred)


def _continue_table(parts: list[Part], following: list[Part]) -> int:
    """Join the table that ends `parts` with the one that starts `following`. Returns how many of those it took."""
    near = _MAX_LABELS_AT_BREAK + 1
    tail = next((n for n, part in enumerate(reversed(parts[-near:])) if isinstance(part, PlacedTable)), None)
    lead = next((n for n, part in enumerate(following[:near]) if isinstance(part, PlacedTable)), None)
    if tail is None or lead is None:
        return 0
    table, rest = parts[-1 - tail], following[lead]
    assert isinstance(table, PlacedTable) and isinstance(rest, PlacedTable)
    between = [part for part in (*parts[len(parts) - tail :], *following[:lead]) if isinstance(part, PdfPassage)]
    labels = [part for part in between if not known.CONTINUED.search(part.lines[-1].text[-20:])]
    if table.is_chart or rest.is_chart:
        return 0
    if table.ruled != rest.ruled or (rest.body[0].page or 0) > (table.body[-1].page or 0) + 1:
        return 0
    if labels and (rest.header or rest.ruled or not all(map(_is_label, labels))):
        return 0
    rows, places = _without_repeated_header(table, rest), _column_places(table, rest)
    if rows is None or places is None:
        return 0
    margin = min((row.indent for row in table.body if row.cells[0].column == 0), default=0)
    table.body += [
        TableRow([TableCell(it.text, 0, boxes=it.boxes)], margin, it.page) for part in labels for it in part.lines
    ]
    shift = 0 if table.ruled else _shift(table, rest, places)
    for row in rows:
        cells = [
            replace(
                cell, column=places[cell.column], width=places[cell.column + cell.width - 1] - places[cell.column] + 1
            )
            for cell in row.cells
        ]
        table.body.append(replace(row, cells=cells, indent=row.indent - shift))
    del parts[len(parts) - tail :]
    return lead + 1


def _is_label(passage: PdfPassage) -> bool:
    text = passage.lines[0].text
    return len(passage.lines) == 1 and len(text) < 80 and not text.endswith((".", "。"))


def _texts(row: TableRow) -> list[str]:
    return [cell.text for cell in row.cells]


def _without_repeated_header(table: PlacedTable, rest: PlacedTable) -> list[TableRow] | None:
    """None if `rest` has a header of its own."""
    if not table.ruled:
        if list(map(_texts, rest.header)) in ([], list(map(_texts, table.header))):
            return rest.body
        return rest.header + rest.body if _changes_units(table, rest) else None
    alike = (_texts(ours) == _texts(theirs) for ours, theirs in zip(table.body, rest.body, strict=False))
    repeated = sum(takewhile(bool, alike))
    others = [cell.text for cell in rest.body[0].cells if cell.column]
    has_figure = any(known.VALUE.fullmatch(text) and not known.YEAR.fullmatch(text) for text in others)
    return rest.body[repeated:] if repeated or has_figure or not others else None


def _column_places(table: PlacedTable, rest: PlacedTable) -> list[int] | None:
    """For each column of `rest`, the column of `table` that it continues."""
    ours, theirs = table.columns[1:], rest.columns[1:]
    if len(ours) == len(theirs):
        # Facing pages may shift the whole table.
        offsets = [b.right - a.right for a, b in zip(ours, theirs, strict=True)]
        if rest.header or (offsets and max(offsets) - min(offsets) < 12 and abs(offsets[0]) < 40):
            return list(range(len(table.columns)))
    places = [0]
    for column in theirs:
        met = [
            index for index, own in enumerate(ours, 1) if own.overlaps(column) and abs(own.right - column.right) < 12
        ]
        if len(met) != 1 or met[0] <= places[-1]:
            return None
        places += met
    return places


def _shift(table: PlacedTable, rest: PlacedTable, places: list[int]) -> int:
    """How far the page moved the labels. Closing brackets alone move the edge of a column a little."""
    shift = round(rest.right - table.columns[places[-1]].right)
    return shift if abs(shift) > 12 else 0
