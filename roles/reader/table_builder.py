"""A table in HTML, Word or a slide: where its cells stand, and whether it holds data or only arranges text."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from swarm.roles.reader.blocks import Table, TableCell, TableRow
from swarm.roles.reader.grid import MAX_SPAN, cell_text, is_figure, may_repeat, tidy
from swarm.roles.reader.styled import Item, Line

_MAX_HANGING = 64  # Cells that reach down into later rows at one time.
_MAX_CELL = 400  # A longer text is a passage.
_ITEM_MARK = re.compile(r"[^\w$€£%]|o|\(?\w{1,2}\)|\w{1,2}\.|[⁰¹²³⁴-⁹⁽⁾*†‡]{1,6}|\[\w{1,2}\]")


@dataclass
class _Cell:
    column: int
    width: int
    last_row: int
    items: list[Item] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [item for item in self.items if isinstance(item, Line)]

    @cached_property
    def text(self) -> str:
        return cell_text([line.text for line in self.lines])


class TableBuilder:
    def __init__(self) -> None:
        self._rows: list[list[_Cell]] = []
        self._hanging: list[_Cell] = []  # From rows above, right to left.
        self._reaching_down: list[_Cell] = []
        self._column = 0

    def open_row(self) -> None:
        self._reaching_down = [cell for cell in self._reaching_down if cell.last_row >= len(self._rows)]
        self._hanging = sorted(self._reaching_down, key=lambda cell: -cell.column)
        self._rows.append([])
        self._column = 0

    def open_cell(self, colspan: str | None, rowspan: str | None) -> list[Item]:
        """Place the next cell, and return the list that takes its content."""
        if not self._rows:
            self.open_row()
        row = self._rows[-1]
        while self._hanging and self._hanging[-1].column <= self._column:
            above = self._hanging.pop()
            if above.column == self._column and _is_label(above):
                row.append(above)
            self._column = max(self._column, above.column + above.width)
        cell = _Cell(self._column, _span(colspan), len(self._rows) + _span(rowspan) - 2)
        if cell.last_row >= len(self._rows) and len(self._reaching_down) < _MAX_HANGING:
            self._reaching_down.append(cell)
        row.append(cell)
        self._column += cell.width
        return cell.items

    def finish(self) -> list[Item]:
        rows = [filled for row in self._rows if (filled := [cell for cell in row if cell.items])]
        if _is_layout(rows):
            return [item for row in rows for item in _as_text(row)]
        return [tidy([_as_row(row) for row in rows])]


def _span(attribute: str | None) -> int:
    digits = (attribute or "").strip()[:6]
    return min(max(int(digits), 1), MAX_SPAN) if digits.isdecimal() else 1


def _is_label(cell: _Cell) -> bool:
    line = cell.items[0] if len(cell.items) == 1 else None
    return isinstance(line, Line) and may_repeat(line.text)


def _is_layout(rows: list[list[_Cell]]) -> bool:
    cells = [cell for row in rows for cell in row]
    if any(isinstance(item, Table) for cell in cells for item in cell.items):
        return True
    if any(is_figure(cell.text) for row in rows for cell in row[1:]):
        return False
    if all(len(row) == 1 or _is_list_item(row) for row in rows):
        return sum(is_figure(row[0].text) for row in rows if len(row) == 1) < 2
    has_passages = any(len(cell.text) > _MAX_CELL or any(line.level for line in cell.lines) for cell in cells)
    return has_passages or len(rows) == 1


def _is_list_item(row: list[_Cell]) -> bool:
    return len(row) == 2 and bool(_ITEM_MARK.fullmatch(row[0].text))


def _as_text(row: list[_Cell]) -> list[Item]:
    items = [item for cell in row for item in cell.items]
    lines = [item for item in items if isinstance(item, Line)]
    if len(row) == len(items) == len(lines) == 2 and all(line.bold for line in lines):
        return [replace(lines[0], text=f"{row[0].text} {row[1].text}")]  # A heading beside its number.
    if _is_list_item(row) and len(row[0].items) == 1 and isinstance(first := items[1], Line):
        return [replace(first, text=f"{_as_mark(row[0].text)} {first.text}", bold=False), *items[2:]]
    return items


def _as_mark(mark: str) -> str:
    """A dash would be read as the sign of a number after it."""
    return "•" if len(mark) == 1 and mark in "-–—−+o" else mark


def _as_row(row: list[_Cell]) -> TableRow:
    cells = [TableCell(cell.text, cell.column, cell.width) for cell in row]
    return TableRow(cells, indent=round(row[0].lines[0].indent), page=row[-1].lines[0].page)
