"""Table rows with the horizontal position of each cell, so that rows of different tables can be compared.

Places are shares of the page's width.
"""

from enum import Enum, auto
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from swarm.roles.reader.grid import is_figure
from swarm.roles.reader.line_breaks import width
from swarm.roles.reader.pages import is_page_number
from swarm.roles.reader.styled_lines import StyledLine
from swarm.roles.reader.table_builder import GridCell, is_list_item, numbered_heading

CHARACTER = 0.011  # The usual width of one.
LABEL_ZONE = 0.3  # Labels start left of this, and figures and their headers end right of it.
_MAX_LABEL = 160
_MIN_SENTENCE = 40
_USUAL_COLUMN = 0.1
_MAX_COLUMN = 0.17
_OFF_CENTRE = 0.2

Extent = tuple[float, float]


class Frame(Struct, eq=False):
    """What the rows of one table share."""

    edges: list[float] = []  # Of its columns.
    is_measured: bool = False  # The page gives their widths.
    rows: int = 0  # That are not empty.

    def measure(self, widths: list[tuple[int, int, float]], count: int, extent: Extent) -> None:
        """`widths` has the first column, the span and the width of each cell that declares one."""
        known: list[float | None] = [None] * count
        for column, span, whole in sorted(widths, key=lambda declared: declared[1]):
            covered = range(column, min(column + span, count))
            unknown = [index for index in covered if known[index] is None]
            rest = max(whole - sum(known[index] or 0 for index in covered), 0)
            for index in unknown:
                known[index] = rest / len(unknown)
        missing = known.count(None)
        self.is_measured = missing < count and missing <= 1 + count // 2
        if not self.is_measured:
            usual = min(_USUAL_COLUMN, (1 - LABEL_ZONE) / count)
            known, missing = [None, *[usual] * (count - 1)], 1
        spare = max(1 - sum(share or 0 for share in known), 0) / max(missing, 1)
        edges = list(accumulate((spare if share is None else share for share in known), initial=0.0))
        left, right = extent
        self.edges = [left + (right - left) * edge / (edges[-1] or 1) for edge in edges]


class StripKind(Enum):
    FIGURES = auto()
    HEADER = auto()  # Words over the columns of figures.
    LABEL = auto()
    TEXT = auto()
    HEADING = auto()


class Strip(Struct, eq=False, dict=True):
    cells: list[GridCell]  # Those with text.
    frame: Frame
    is_declared_header: bool = False

    @property
    def page(self) -> int:
        return self.cells[-1].lines[0].page

    def extent(self, cell: GridCell) -> Extent:
        return self.frame.edges[cell.column], self.frame.edges[cell.column + cell.width]

    def alignment(self, cell: GridCell) -> str:
        line = cell.lines[0]
        if not self.frame.is_measured and cell.column:
            return "right"
        return "right" if line.flush_right else "centre" if line.centred else "left"

    def ink(self, cell: GridCell) -> Extent:
        """About where the text of a cell stands."""
        left, right = self.extent(cell)
        length = min(right - left, CHARACTER * max(width(line.text) for line in cell.lines))
        start = {"left": left, "centre": (left + right - length) / 2, "right": right - length}[self.alignment(cell)]
        return start, start + length

    def is_label(self, cell: GridCell) -> bool:
        if cell.column != self.cells[0].column or (cell.column and self.alignment(cell) != "left"):
            return False
        return self.ink(cell)[0] < LABEL_ZONE

    @cached_property
    def figures(self) -> list[GridCell]:
        return [cell for cell in self.cells if is_figure(cell.text) and not self.is_label(cell)]

    @cached_property
    def kind(self) -> StripKind:
        last = self.cells[-1]
        if self.is_declared_header and len(self.cells) > 1:
            return StripKind.HEADER
        if len(self.cells) == 1 and self.frame.rows == 1 and is_page_number(last.text) and self._is_title(last):
            return StripKind.TEXT
        if any(is_figure(cell.text) and not self.is_label(cell) for cell in reversed(self.cells)):
            return StripKind.FIGURES
        if numbered_heading(self.cells) or (len(self.cells) == 1 and last.lines[0].level):
            return StripKind.HEADING
        if len(self.cells) == 1 or is_list_item(self.cells):
            if is_prose(last.text):
                return StripKind.TEXT
            is_label = len(self.cells) > 1 or self.is_label(last) or self._is_title(last)
            return StripKind.LABEL if is_label else StripKind.HEADER
        return StripKind.LABEL if self._is_cut_label() else StripKind.HEADER

    def _is_title(self, cell: GridCell) -> bool:
        left, right = self.extent(cell)
        is_wide = right - left > _MAX_COLUMN
        return is_wide and self.alignment(cell) == "centre" and abs(left + right - 1) < _OFF_CENTRE

    def _is_cut_label(self) -> bool:
        first, last = self.cells[0], self.cells[-1]
        goes_on = last.text[0].islower() and last.text.endswith(":")
        return len(self.cells) == 2 and goes_on and self.is_label(first) and self.alignment(last) == "left"


def is_prose(text: str) -> bool:
    return len(text) > _MAX_LABEL or (width(text) > _MIN_SENTENCE and text.endswith((".", "。")))


def kind_of(node: Strip | StyledLine) -> StripKind:
    if isinstance(node, Strip):
        return node.kind
    if node.level or numbered_heading([GridCell(0, 1, 0, [node])]):
        return StripKind.HEADING
    return (
        StripKind.TEXT
        if node.preformatted or node.text.endswith((".", "。")) or is_prose(node.text)
        else StripKind.LABEL
    )
