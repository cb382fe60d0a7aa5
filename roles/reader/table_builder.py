"""Builds a table from HTML, Word or slide cells, and tells data tables from layout tables."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.blocks import Table, TableCell, TableRow
from swarm.roles.reader.grid import MAX_SPAN, cell_text, is_figure, may_repeat, tidy
from swarm.roles.reader.inner_columns import with_inner_columns_folded
from swarm.roles.reader.stacked_rows import unstacked
from swarm.roles.reader.styled_lines import Item, StyledLine
from swarm.state.precompiled import compiled

_MAX_HANGING = 64  # Cells that reach down into later rows at one time.
_MAX_CELL = 400  # A longer text is a passage.
_MAX_HEADING = 120
_NUMBERED = compiled(r"(\d\d?(?:\.\d\d?){0,2}(?:\. ?| ))(?=[^\W\d_]{2})(?![^\W\d_]+ \d{4}\b)")  # And no date.
_ITEM_MARK = compiled(r"[^\w$€£%]|o|\(?\w{1,2}\)|\w{1,2}\.|[⁰¹²³⁴-⁹⁽⁾*†‡]{1,6}|\[\w{1,2}\]")


class GridCell(Struct, eq=False, dict=True):
    column: int
    width: int
    last_row: int
    items: list[Item] = []

    @property
    def lines(self) -> list[StyledLine]:
        return [item for item in self.items if isinstance(item, StyledLine)]

    @cached_property
    def text(self) -> str:
        return cell_text([line.text for line in self.lines])


class TableBuilder:
    def __init__(self) -> None:
        self.rows: list[list[GridCell]] = []
        self._hanging: list[GridCell] = []  # From rows above, right to left.
        self._reaching_down: list[GridCell] = []
        self._column = 0

    def open_row(self) -> None:
        self._reaching_down = [cell for cell in self._reaching_down if cell.last_row >= len(self.rows)]
        self._hanging = sorted(self._reaching_down, key=lambda cell: -cell.column)
        self.rows.append([])
        self._column = 0

    def open_cell(self, colspan: str | None, rowspan: str | None) -> list[Item]:
        """Place the next cell, and return the list that takes its content."""
        if not self.rows:
            self.open_row()
        row = self.rows[-1]
        while self._hanging and self._hanging[-1].column <= self._column:
            above = self._hanging.pop()
            if above.column == self._column and _is_label(above):
                row.append(above)
            self._column = max(self._column, above.column + above.width)
        cell = GridCell(self._column, span_of(colspan), len(self.rows) + span_of(rowspan) - 2)
        if cell.last_row >= len(self.rows) and len(self._reaching_down) < _MAX_HANGING:
            self._reaching_down.append(cell)
        row.append(cell)
        self._column += cell.width
        return cell.items

    def finish(self) -> list[Item]:
        return items_of([filled for row in self.rows if (filled := [cell for cell in row if cell.items])])


def items_of(rows: list[list[GridCell]]) -> list[Item]:
    """A table, or the text that it arranges. No cell is empty."""
    if not any(isinstance(item, Table) for row in rows for cell in row for item in cell.items):
        split = [part for row in rows for part in split_row(row)]
        if not _is_layout(split):
            return [table_of([_as_row(row) for row in split])]
    return [item for row in rows for item in _as_text(row)]


def table_of(rows: list[TableRow]) -> Table:
    return with_inner_columns_folded(tidy(rows))


def split_row(row: list[GridCell]) -> list[list[GridCell]]:
    """The row, or the rows that are stacked in its cells."""
    if len(row[0].items) < 2 or len(parts := unstacked([[line.text for line in cell.lines] for cell in row])) < 2:
        return [row]
    looks = [{line.text: line for line in cell.lines} for cell in row]
    return [
        [
            replace(cell, items=[replace(lines.get(text) or cell.lines[0], text=text)])
            for cell, lines, text in zip(row, looks, texts, strict=True)
            if text
        ]
        for texts in parts
    ]


def numbered_heading(row: list[GridCell]) -> StyledLine | None:
    """A row that is only a number and a title in bold type, such as "4 Tangible fixed assets"."""
    title = row[-1].items[0]
    if len(row) > 2 or not isinstance(title, StyledLine) or not title.bold or any(len(cell.items) > 1 for cell in row):
        return None
    text = " ".join(cell.text for cell in row)
    number = _NUMBERED.match(text)
    if not number or len(text) > _MAX_HEADING or (len(row) == 2 and row[0].text != number[1].strip()):
        return None
    return replace(title, text=f"{number[1].strip()} {text[number.end() :]}")


def span_of(attribute: str | None) -> int:
    if attribute is None:
        return 1
    digits = attribute.strip()[:6]
    return min(max(int(digits), 1), MAX_SPAN) if digits.isdecimal() else 1


def _is_label(cell: GridCell) -> bool:
    line = cell.items[0] if len(cell.items) == 1 else None
    return isinstance(line, StyledLine) and may_repeat(line.text)


def _is_layout(rows: list[list[GridCell]]) -> bool:
    cells = [cell for row in rows for cell in row]
    if any(is_figure(cell.text) for row in rows for cell in row[1:]):
        return False
    if all(len(row) == 1 or is_list_item(row) for row in rows):
        return sum(is_figure(row[0].text) for row in rows if len(row) == 1) < 2
    has_passages = any(len(cell.text) > _MAX_CELL or any(line.level for line in cell.lines) for cell in cells)
    return has_passages or len(rows) == 1


def is_list_item(row: list[GridCell]) -> bool:
    return len(row) == 2 and bool(_ITEM_MARK.fullmatch(row[0].text))


def _as_text(row: list[GridCell]) -> list[Item]:
    if heading := numbered_heading(row):
        return [heading]
    items = [item for cell in row for item in cell.items]
    lines = [item for item in items if isinstance(item, StyledLine)]
    if len(row) == len(items) == len(lines) == 2 and all(line.bold for line in lines):
        return [replace(lines[0], text=f"{row[0].text} {row[1].text}")]  # A heading beside its number.
    if is_list_item(row) and len(row[0].items) == 1 and isinstance(first := items[1], StyledLine):
        return [replace(first, text=f"{_as_mark(row[0].text)} {first.text}", bold=False), *items[2:]]
    return items


def _as_mark(mark: str) -> str:
    """A dash would be read as the sign of a number after it."""
    return "•" if len(mark) == 1 and mark in "-–—−+o" else mark


def _as_row(row: list[GridCell]) -> TableRow:
    cells = [TableCell(cell.text, cell.column, cell.width) for cell in row]
    return TableRow(cells, indent=round(row[0].lines[0].indent), page=row[-1].lines[0].page)
