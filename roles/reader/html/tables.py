"""Collects the cells of one table while the parser goes through it, and hands on its rows."""

from collections.abc import Iterator
from dataclasses import replace

from swarm.roles.reader.blocks import TableCell
from swarm.roles.reader.grid import is_figure, signs_joined
from swarm.roles.reader.html.boxes import Content, flowed
from swarm.roles.reader.html.strips import Frame, Strip
from swarm.roles.reader.html.styles import PAGE_WIDTH, Length, Style
from swarm.roles.reader.styled import Line
from swarm.roles.reader.table_builder import GridCell, TableBuilder, span_of

_MAX_COLUMNS = 200  # Widths mean little in a wider table.


class OpenTable:
    def __init__(self, style: Style | None = None) -> None:
        self._builder = TableBuilder()
        self._content: dict[GridCell, list[Content]] = {}  # Of the open row.
        self._nested: dict[GridCell, list[Content]] = {}
        self._columns = 1
        self._data_cells: set[GridCell] = set()
        self._widths: dict[tuple[int, int], float] = {}  # By first column and span.
        self._declared_columns = 0
        self._share = style.width.share(PAGE_WIDTH) if style and style.width else None
        self._margin = style.indent / PAGE_WIDTH if style else 0.0
        self.filled = 0.0  # How much of the table's width the cells of the open row take.

    def declare_columns(self, span: str | None, width: Length | None) -> None:
        if width:
            for _ in range(min(span_of(span), _MAX_COLUMNS - self._declared_columns)):
                self._widths[self._declared_columns, 1] = self.share(width)
                self._declared_columns += 1

    def share(self, width: Length | None) -> float:
        return width.share(PAGE_WIDTH * (self._share or 1)) if width else 0.0

    def open_row(self) -> None:
        self._end_row()
        self._builder.open_row()
        self.filled = 0.0

    def open_cell(
        self, width: Length | None, colspan: str | None = None, rowspan: str | None = None, *, is_header: bool = False
    ) -> list[Content]:
        self._builder.open_cell(colspan, rowspan)
        cell = self._builder.rows[-1][-1]
        if width:
            self._widths.setdefault((cell.column, cell.width), self.share(width))
        self.filled += self.share(width)
        self._columns = max(self._columns, cell.column + cell.width)
        if not is_header:
            self._data_cells.add(cell)
        return self._content.setdefault(cell, [])

    def finish(self) -> Iterator[Content]:
        """A row that holds other tables only arranges them."""
        frame = self._frame()
        self._end_row()
        nested = self._nested
        for row in self._builder.rows:
            cells = [cell for cell in row if cell.items or cell in nested]
            if any(cell in nested for cell in cells):
                yield from (node for cell in cells for node in nested.get(cell, cell.lines))
            elif cells:
                frame.rows += 1
                yield Strip(cells, frame, self._data_cells.isdisjoint(cells))

    def _end_row(self) -> None:
        for cell, content in self._content.items():
            if not content:
                continue
            nodes = flowed(content)
            if len(nodes) == 1 and isinstance(nodes[0], Strip):
                nodes = [_as_line(nodes[0])]
            cell.items += [node for node in nodes if isinstance(node, Line)]
            if len(cell.items) < len(nodes):
                self._nested[cell] = list(nodes)
        self._content = {}

    def _frame(self) -> Frame:
        frame = Frame()
        count = self._columns
        widths = [(*place, width) for place, width in self._widths.items() if sum(place) <= _MAX_COLUMNS]
        share = self._share
        if share is None and self._widths:
            # A table is as wide as its columns, if they all say.
            single = [width for (_, span), width in self._widths.items() if span == 1]
            share = sum(single) if len(single) == count else None
        frame.measure(widths, count, (self._margin, self._margin + (share or 1 - self._margin)))
        return frame


def _as_line(strip: Strip) -> Strip | Line:
    """A table inside a cell may hold no more than one figure and its signs."""
    joined = signs_joined([TableCell(cell.text, cell.column, cell.width) for cell in strip.cells])
    if len(joined) > 1 or not (is_figure(joined[0].text) or len(strip.cells[0].lines) == 1):
        return strip
    return replace(strip.cells[-1].lines[0], text=joined[0].text)
