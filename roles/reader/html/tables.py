"""Collects the cells of one HTML table during parsing."""

from collections.abc import Iterator

from msgspec.structs import replace

from swarm.roles.reader.blocks import TableCell
from swarm.roles.reader.grid import signs_joined
from swarm.roles.reader.html.boxes import Content, flowed
from swarm.roles.reader.html.strips import Frame, Strip
from swarm.roles.reader.html.styles import PAGE_WIDTH, Length, Style
from swarm.roles.reader.styled_lines import StyledLine
from swarm.roles.reader.table_builder import GridCell, TableBuilder, span_of

_MAX_COLUMNS = 200  # Widths mean little in a wider table.


class OpenTable:
    def __init__(self, style: Style | None = None) -> None:
        self._builder = TableBuilder()
        self._content: dict[GridCell, list[Content]] = {}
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
        for cell in self._builder.rows[-1] if self._builder.rows else ():
            if cell.last_row >= len(self._builder.rows):  # The builder repeats it if it is a label.
                cell.items = [node for node in self._content[cell][:2] if isinstance(node, StyledLine)]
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
        content = {cell: flowed(nodes) for cell, nodes in self._content.items() if nodes}
        given: set[GridCell] = set()
        for row in self._builder.rows:
            cells = [cell for cell in row if content.get(cell)]
            parts = [_as_lines(content[cell], is_alone=len(cells) == 1) for cell in cells]
            if any(isinstance(node, Strip) for nodes in parts for node in nodes):
                yield from (node for cell in cells if cell not in given for node in content[cell])
                given.update(cells)
            elif cells:
                for cell, nodes in zip(cells, parts, strict=True):
                    cell.items = [node for node in nodes if isinstance(node, StyledLine)]
                frame.rows += 1
                yield Strip(cells, frame, self._data_cells.isdisjoint(cells))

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


def _as_lines(nodes: list[Strip | StyledLine], *, is_alone: bool) -> list[Strip | StyledLine]:
    """A table of one row, in a cell beside others, only sets a figure apart from its signs or a label from a mark."""
    strip = nodes[0]
    if is_alone or len(nodes) > 1 or isinstance(strip, StyledLine) or any(len(cell.items) > 1 for cell in strip.cells):
        return nodes
    joined = signs_joined([TableCell(cell.text, cell.column, cell.width) for cell in strip.cells])
    return [replace(strip.cells[-1].lines[0], text=cell.text) for cell in joined]
