"""A table by the roles of its cells: blocks of lines, with a header over each column of figures."""

from itertools import groupby

from msgspec import Struct

from swarm.state.document import Span, Unit
from swarm.state.lang import patterns
from swarm.state.text.notation import PLAIN, Notation
from swarm.state.text.quantities import Quantity, is_only_a_unit, read_figures


class Header(Struct):
    cells: list[Span] = []  # From the top down.
    certain: bool = True  # False if a header that may reach over this column could not be placed.


class CellFigure(Struct):
    position: tuple[int, int]  # The index of its row, and of its cell in that row.
    quantity: Quantity
    others: list[Quantity]  # Those that describe it in the same cell, as the 25.0 of "30 (25.0)" does.


class BodyLine(Struct):
    """A row below the header. One with no figures may open a section."""

    index: int
    indent: int
    labels: list[Span] = []  # The cells that name it.
    figures: dict[int, CellFigure] = {}  # By column.
    words: dict[int, Span] = {}  # By column: text where a figure could stand, such as "n/a".
    unit_cell: Span | None = None  # Its cell in a column of units.


class Block(Struct):
    headers: list[Header]  # By column.
    corner: list[Span] = []  # Header cells that stand over the labels.
    lines: list[BodyLine] = []


def is_unit_heading(text: str, notation: Notation = PLAIN) -> bool:
    """As "pence", "£m" and "Number" are. A row of these changes nothing else about the columns."""
    return is_only_a_unit(text, notation) or bool(patterns("tables").counted_in.fullmatch(text))


def blocks_of(unit: Unit) -> list[Block]:
    """From top to bottom; none if no cell is a figure."""
    blocks = []
    for number, group in groupby(enumerate(unit.rows), key=lambda pair: pair[1].block):
        if number is None:
            continue
        rows = list(group)
        count = 1 + max((column for _, row in rows for cell in row.cells for column in cell.series), default=-1)
        certain = not any(row.is_unsure for _, row in rows)
        block = Block([Header(certain=certain) for _ in range(count)])
        for index, row in rows:
            if row.cells[0].role in ("header", "corner"):
                block.corner += (cell.span for cell in row.cells if cell.role == "corner")
                for cell in row.cells:
                    for column in cell.series:
                        block.headers[column].cells.append(cell.span)
            else:
                block.lines.append(_line(unit, index))
        blocks += [block] if block.lines else []
    return blocks


def _line(unit: Unit, index: int) -> BodyLine:
    line = BodyLine(index, unit.rows[index].indent)
    for position, cell in enumerate(unit.rows[index].cells):
        if cell.role == "stub":
            line.labels.append(cell.span)
        elif cell.role == "unit":
            line.unit_cell = cell.span
        elif cell.series and cell.role == "figure" and (found := read_figures(unit.text, cell, unit.notation)):
            line.figures[cell.series[0]] = CellFigure((index, position), found[0], found[1:])
        elif cell.series:
            line.words[cell.series[0]] = cell.span
    return line
