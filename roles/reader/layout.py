"""Joins a parser's blocks into the stored text, and records the offset of each."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from swarm.roles.reader.blocks import Address, Block, Heading, Paragraph, Parsed, Table, TableCell, TableRow, WordBox
from swarm.state.document import Box, Cell, Origin, Row, Span
from swarm.state.formulas import HeldNumbers

CELL_SEPARATOR = " | "
_MAX_BLANK_CELLS = 20  # Shown in one gap of a row. It keeps the text of a sparse table in proportion to its cells.


class Placed(Struct, frozen=True):
    """A block in the stored text."""

    kind: Literal["heading", "paragraph", "table"]
    span: Span
    level: int = 0
    rows: tuple[Row, ...] = ()
    held: HeldNumbers = ()


class Layout(Struct, frozen=True):
    text: str
    page_starts: tuple[int, ...]
    blocks: list[Placed]
    origins: list[Origin] = []
    boxes: list[Box] = []


def lay_out(parsed: Parsed) -> Layout:
    if parsed.verbatim:
        blocks = [_in_place(block) for block in parsed.blocks]
        return Layout(parsed.verbatim.text, tuple(parsed.verbatim.page_starts), blocks)
    writer = _Writer(pages=parsed.pages)
    writer.turn_to(1, at=0)
    blocks = [writer.block(block) for block in parsed.blocks]
    writer.write("\n")
    writer.turn_to(parsed.pages, at=writer.length)
    return Layout("".join(writer.parts), tuple(writer.page_starts), blocks, writer.origins, writer.boxes)


def _in_place(block: Block) -> Placed:
    def span(of: Heading | Paragraph | TableCell) -> Span:
        assert of.start is not None
        return Span(of.start, of.start + len(of.text))

    if isinstance(block, Table):
        return _table([Row(tuple(Cell(span(c), c.column, c.width) for c in r.cells), r.indent) for r in block.rows])
    return _prose(block, span(block))


def _prose(block: Heading | Paragraph, span: Span) -> Placed:
    return Placed("heading", span, block.level) if isinstance(block, Heading) else Placed("paragraph", span)


def _table(rows: list[Row], held: HeldNumbers = ()) -> Placed:
    return Placed("table", Span(rows[0].span.start, rows[-1].span.end), rows=tuple(rows), held=held)


def _held(table: Table) -> HeldNumbers:
    """None of them, unless there is a formula to check."""
    held = tuple((r, c, cell.held) for r, row in enumerate(table.rows) for c, cell in enumerate(row.cells) if cell.held)
    return held if any(number.kind == "sum" or number.patterns for _, _, number in held) else ()


class _Writer(Struct):
    pages: int
    parts: list[str] = []
    length: int = 0
    page_starts: list[int] = []
    origins: list[Origin] = []
    boxes: list[Box] = []

    def write(self, text: str, address: Address | None = None, boxes: Sequence[WordBox] = ()) -> Span:
        if address:
            self.origins.append(Origin(self.length, None, *address))
        end = 0
        for word, rect in boxes:
            if (start := text.find(word, end)) >= 0:
                end = start + len(word)
                self.boxes.append(Box(self.length + start, self.length + end, *rect))
        self.parts.append(text)
        self.length += len(text)
        return Span(self.length - len(text), self.length)

    def turn_to(self, page: int | None, at: int) -> None:
        """Start every page up to `page`. A page with no text starts where the next one does."""
        self.page_starts.extend([at] * (min(page or 0, self.pages) - len(self.page_starts)))

    def block(self, block: Block) -> Placed:
        if self.length:
            self.write("\n\n")
        if isinstance(block, Table):
            return _table([self._row(row, first=index == 0) for index, row in enumerate(block.rows)], _held(block))
        self.turn_to(block.page, at=self.length)
        span = self.write(block.text, block.address if isinstance(block, Heading) else None, block.boxes)
        if isinstance(block, Paragraph):
            self.origins += (Origin(span.start + offset, None, *address) for offset, address in block.addresses)
            for page, offset in enumerate(block.page_breaks, start=(block.page or 1) + 1):
                self.turn_to(page, at=span.start + offset)
        return _prose(block, span)

    def _row(self, row: TableRow, *, first: bool) -> Row:
        if not first:
            self.write("\n")
        self.turn_to(row.page, at=self.length)
        cells: list[Cell] = []
        column = 0
        for cell in row.cells:
            blanks = min(max(cell.column - column, 0), _MAX_BLANK_CELLS)
            self.write((CELL_SEPARATOR if cells else "") + "| " * blanks)
            span = self.write(cell.text, cell.address, cell.boxes)
            cells.append(Cell(span, cell.column, cell.width, cell.shown_scale, cell.shown_places))
            column = cell.column + cell.width
        return Row(tuple(cells), row.indent)
