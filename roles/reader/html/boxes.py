"""Rebuilds rows and columns from absolutely positioned text."""

from collections.abc import Iterator
from itertools import groupby
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.grid import is_figure
from swarm.roles.reader.html.strips import LABEL_ZONE, Frame, Strip, is_prose
from swarm.roles.reader.html.styles import PAGE_WIDTH
from swarm.roles.reader.line_breaks import width
from swarm.roles.reader.styled_lines import StyledLine
from swarm.roles.reader.table_builder import GridCell

_SAME_LINE = 3.0  # Points.
_USUAL_SIZE = 10.0


class Box(Struct):
    """In points from the top left of what it is placed in."""

    origin: int  # Names that.
    left: float
    top: float
    width: float
    content: list["Content"] = []


Content = Box | Strip | StyledLine


def flowed(content: list[Content]) -> list[Strip | StyledLine]:
    nodes: list[Strip | StyledLine] = []
    for origin, group in groupby(content, key=lambda node: node.origin if isinstance(node, Box) else None):
        if origin is None:
            nodes += (node for node in group if not isinstance(node, Box))
        else:
            nodes += _arranged([leaf for box in group if isinstance(box, Box) for leaf in _leaves(box)])
    return nodes


def _leaves(box: Box) -> Iterator[Box]:
    """The box, and those within it placed on the page."""
    if own := [node for node in box.content if not isinstance(node, Box)]:
        yield replace(box, content=list(own))
    for inner in box.content:
        if isinstance(inner, Box):
            yield from _leaves(replace(inner, left=box.left + inner.left, top=box.top + inner.top))


def _arranged(boxes: list[Box]) -> Iterator[Strip | StyledLine]:
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: (_page(box), box.top)):
        if rows and box.top - rows[-1][0].top <= _SAME_LINE and _page(box) == _page(rows[-1][0]):
            rows[-1].append(box)
        else:
            rows.append([box])
    if any(sum(is_prose(_cell(box, 0).text) for box in row) > 1 for row in rows):
        rows = [[box] for box in boxes]  # Prose in columns, whose order the markup has.
    rows = _with_labels_lowered(rows)
    whole = max([PAGE_WIDTH, *(box.left + _width(box) for box in boxes)])
    for row in rows:
        if any(isinstance(node, Strip) for box in row for node in box.content):
            yield from (node for box in row for node in box.content if not isinstance(node, Box))
        else:
            yield _strip(row, whole)


def _with_labels_lowered(rows: list[list[Box]]) -> list[list[Box]]:
    """The figures of a label that wraps stand beside its last line."""
    lowered: list[list[Box]] = []
    for row in rows:
        row.sort(key=lambda box: box.left)
        if lowered and len(lowered[-1]) == 1 and _reaches(lowered[-1][0], row[0]):
            lowered[-1] += row
        else:
            lowered.append(row)
    return lowered


def _reaches(label: Box, figure: Box) -> bool:
    if not label.width or figure.left < label.left + label.width - _SAME_LINE or not is_figure(_cell(figure, 0).text):
        return False
    lines = _cell(label, 0).lines
    height = sum(ceil(_length(line) / label.width) * (line.size or _USUAL_SIZE) for line in lines)
    return 0 < figure.top - label.top < height


def _strip(row: list[Box], whole: float) -> Strip:
    edges = [0.0]
    cells = []
    for index, box in enumerate(row):
        right = box.left + _width(box)
        if index + 1 < len(row):
            right = min(right, row[index + 1].left)
        edges += box.left / whole, right / whole
        cells.append(_cell(box, 2 * index + 1))
        if box.left > LABEL_ZONE * whole and is_figure(cells[-1].text) and not box.width:
            # With no width given, the box is as wide as its digits, and a column's figures end at one edge.
            cells[-1].items = [replace(line, flush_right=True) for line in cells[-1].lines]
    return Strip(cells, Frame(edges, is_measured=True, rows=1))


def _cell(box: Box, column: int) -> GridCell:
    return GridCell(column, 1, 0, [node for node in box.content if isinstance(node, StyledLine)])


def _page(box: Box) -> int:
    first = box.content[0]
    return 0 if isinstance(first, Box) else first.page


def _width(box: Box) -> float:
    return box.width or max(map(_length, _cell(box, 0).lines), default=0.0)


def _length(line: StyledLine) -> float:
    return width(line.text) * (line.size or _USUAL_SIZE) / 2
