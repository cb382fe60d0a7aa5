"""Finds the columns and rows of a borderless table. Column 0 holds the labels."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.layout import Extent, PdfLine, PdfPhrase, boxes_of, extent_of

MAX_COLUMNS = 60


class _Row(Struct):
    cells: dict[int, TableCell]
    first: PdfLine  # Of its label, if it has one.
    last: PdfLine

    @property
    def label(self) -> str:
        return self.cells[0].text if 0 in self.cells else ""

    @property
    def is_label_only(self) -> bool:
        return list(self.cells) == [0]


class _Fit(NamedTuple):
    pitch: float  # The least distance between two rows of figures.
    widest: float  # The right edge of the longest label.


def columns_of(rows: list[PdfLine]) -> list[Extent]:
    """Empty if the rows do not line up."""
    phrases = [(_core(phrase), number) for number, row in enumerate(rows) for phrase in row.phrases[1:]]
    columns: list[Extent] = []
    users: list[set[int]] = []
    # Narrow first, so that a cell that spans two columns cannot fuse them.
    for extent, row in sorted(phrases, key=lambda pair: pair[0].width):
        met = covered(extent, columns)
        rows_met = [users[index] for index in met]
        if len(met) == 1:
            columns[met.start] = extent_of(extent, columns[met.start])
            users[met.start].add(row)
        elif not met or len(joined := set[int]().union(*rows_met)) == sum(map(len, rows_met)):
            columns[met.start : met.stop] = [extent_of(extent, *columns[met.start : met.stop])]
            users[met.start : met.stop] = [{row, *joined} if met else {row}]
        if len(columns) > MAX_COLUMNS:
            return []
    for index in range(len(columns) - 1, 0, -1):
        # A centred dash beside right-aligned numbers.
        is_near = columns[index].left - columns[index - 1].right < 1.2 * rows[0].size
        if is_near and users[index].isdisjoint(users[index - 1]):
            columns[index - 1] = extent_of(columns[index - 1], columns.pop(index))
            users[index - 1] |= users.pop(index)
    labels = [Extent(row.left, row.phrases[0].right) for row in rows if _is_label(row.phrases[0], columns[0])]
    if not labels:
        return []
    stub = extent_of(*labels)
    return [Extent(stub.left, min(stub.right, columns[0].left)), *columns]


def covered(extent: Extent, columns: list[Extent]) -> range:
    """The columns that the extent overlaps. If none, an empty range at the place where it would stand."""
    start = bisect_right(columns, extent.left, key=lambda column: column.right)
    return range(start, max(start, bisect_left(columns, extent.right, key=lambda column: column.left)))


def nearest(extent: Extent, columns: list[Extent]) -> int:
    """Of the columns of figures."""
    return min(range(1, len(columns)), key=lambda index: abs(columns[index].centre - extent.centre))


def beneath(extent: Extent, columns: list[Extent]) -> range:
    """The columns of figures that the extent overlaps, or else the nearest."""
    met = covered(extent, columns)
    return range(max(met.start, 1), met.stop) or range(near := nearest(extent, columns), near + 1)


def _core(phrase: PdfPhrase) -> Extent:
    """Without a currency sign, which may stand far to the left, even under the column before."""
    has_sign = phrase.is_value and len(phrase.words) > 1 and known.CURRENCY.fullmatch(phrase.words[0].text)
    return Extent(phrase.words[1].left if has_sign else phrase.left, phrase.right)


def _is_label(phrase: PdfPhrase, first_figures: Extent) -> bool:
    if phrase.is_value:
        return phrase.right <= first_figures.left
    return phrase.left < first_figures.left - phrase.words[0].size


def continues_label(before: str, after: str) -> bool:
    """Whether the wording alone shows that these are two lines of one label."""
    if before.endswith((":", "：")) or known.MARKER.fullmatch(after.split(" ", 1)[0]):
        return False
    is_open = before.count("(") + before.count("（") > before.count(")") + before.count("）")
    starts_small = after[0].islower() and not after[1:2].isupper() and not known.PART.match(after)
    return is_open or starts_small or known.OPEN_ENDED.search(before[-12:]) is not None


def body_rows(lines: list[PdfLine], columns: list[Extent], page: int) -> list[TableRow]:
    """Empty if two figures of one line fall into the same column."""
    rows: list[_Row] = []
    for line in lines:
        if (cells := _cells(line, columns)) is None:
            return []
        rows.append(_Row(cells, line, line))
    starts = [p.left for line in lines for p in line.phrases[1:]]
    label_limit = min(starts, default=columns[1].left)
    full = [row.first.baseline for row in rows if not row.is_label_only]
    pitch = min((b - a for a, b in pairwise(full)), default=0)
    widest = max((row.first.phrases[0].right for row in rows if row.label), default=0)
    joined: list[_Row] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        if joined and _is_one_row(joined[-1], row, following, label_limit, _Fit(pitch, widest)):
            _absorb(joined[-1], row)
        else:
            joined.append(row)
    indents = _indents([row.first for row in joined if row.label])
    return [
        TableRow([row.cells[key] for key in sorted(row.cells)], indents[row.first.left] if row.label else 0, page)
        for row in joined
    ]


def _cells(line: PdfLine, columns: list[Extent]) -> dict[int, TableCell] | None:
    cells: dict[int, TableCell] = {}
    has_figure: set[int] = set()
    for position, phrase in enumerate(line.phrases):
        extent = _core(phrase)
        if (position == 0 and _is_label(phrase, columns[1])) or extent.right <= columns[0].right:
            met = range(1)
        else:
            met = beneath(extent, columns)
        last = next(reversed(cells.values()), None)
        if last and met.start < last.column + last.width:
            if phrase.is_value and last.column in has_figure:
                return None
            last.text += f" {phrase.text}"
            last.boxes += boxes_of(phrase.words)
            continue
        cells[met.start] = TableCell(phrase.text, met.start, len(met), boxes=boxes_of(phrase.words))
        if phrase.is_value:
            has_figure.add(met.start)
    return cells


def _is_one_row(above: _Row, row: _Row, following: _Row | None, label_limit: float, fit: _Fit) -> bool:
    size = row.first.size
    distance = (row.first.baseline - above.last.baseline) / size
    shared = [key for key in row.cells if key in above.cells]
    if any(key and known.VALUE.fullmatch(side.cells[key].text) for key in shared for side in (above, row)):
        return False
    if distance < 0.8:  # Figures centred beside a label of two lines.
        return True
    if distance > 1.6:
        return False
    if not row.label:  # More of a wrapped text, or figures a line below their label.
        has_figures = any(phrase.is_value for phrase in row.first.phrases)
        if above.is_label_only:
            return has_figures and not above.label.endswith((":", "："))
        return not has_figures and len(shared) == len(row.cells)
    if not above.label or above.label.endswith((":", "：")) or row.first.left < above.first.left - 1:
        return False
    label = above.last.phrases[0]
    is_full = label.right + _first_word_width(row.first) + size > label_limit > label.right - size
    # The lines of one label stand closer than any two rows.
    if distance * size < fit.pitch - 1 and distance < 1.35 and label.words[0].italic == row.first.words[0].italic:
        is_rest = row.first.phrases[0].right < label.right + size
        is_full = is_full or (is_rest and label.right + _first_word_width(row.first) + size > fit.widest)
    is_full = is_full and label.words[0].bold == row.first.phrases[0].words[0].bold
    if above.is_label_only:
        is_date = known.YEAR.fullmatch(above.label[-4:]) is not None
        return continues_label(above.label, row.label) or (is_full and not is_date)
    if not row.is_label_only:
        return False
    is_nearer_above = following is None or following.first.baseline - row.first.baseline > (distance + 0.15) * size
    return continues_label(above.label, row.label) or (is_full and is_nearer_above and not row.label.endswith(":"))


def _first_word_width(line: PdfLine) -> float:
    word = line.phrases[0].words[0]
    return word.size if known.CJK.match(word.text) else word.right - word.left


def _absorb(above: _Row, row: _Row) -> None:
    if row.label and not above.label:
        above.first = row.first
    above.last = row.last
    for key, cell in row.cells.items():
        if key in above.cells:
            above.cells[key].text = join([above.cells[key].text, cell.text])
            above.cells[key].boxes += cell.boxes
        else:
            above.cells[key] = cell
    for cell, following in pairwise(above.cells[key] for key in sorted(above.cells)):
        cell.width = min(cell.width, following.column - cell.column)


def _indents(lines: list[PdfLine]) -> dict[float, int]:
    """By left edge: in points, with edges that differ only by rounding made equal. A centred title has none."""
    indents: dict[float, int] = {}
    level = float("-inf")
    margin = min((line.left for line in lines), default=0)
    for line in sorted(lines, key=lambda line: line.left):
        level = line.left if line.left - level > 2 else level
        is_title = len(line.phrases) == 1 and line.left - margin > 12 * line.size
        indents[line.left] = round(margin if is_title else level)
    return indents
