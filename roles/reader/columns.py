"""Parses fixed-width tables in plain text. A Chinese character is two columns wide."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from swarm.roles.reader.blocks import Table, TableCell, TableRow
from swarm.roles.reader.grid import is_figure
from swarm.roles.reader.line_breaks import width
from swarm.state.precompiled import compiled

_MAX_HEADER = 4  # Lines.
_MAX_LABELS = 3  # Lines without figures between two rows.
_MAX_LABEL = 70
_CURRENCY = r"[$€£¥￥]"
# Words that single spaces join. A currency sign reaches across any number of them to its figure.
_PHRASE = compiled(rf"(?:{_CURRENCY} +(?=[-–—(\d]))?[^\s│]+(?: (?!{_CURRENCY}  )[^\s│]+)*")
_LEADER = compiled(r"(?:\. ?){3,}|…{2,}")
_AMOUNT = compiled(rf"(?:{_CURRENCY} *)?\S+")
_MEASURE = compiled(r"[-+(]?[$€£¥]?\d[\d.,]* ?[a-z]{1,3}\)?", re.IGNORECASE)
_LIST_MARK = compiled(r"[-*+•–]|\(?\d{1,2}[.)]|\d{1,2}(?:\.\d{1,2})+")

Extent = tuple[int, int]


class _Phrase(Struct):
    text: str
    start: int  # In the source.
    left: int  # In columns of the screen.
    right: int


def fixed_width_tables(source: str, lines: Sequence[tuple[int, int, int]]) -> Iterator[tuple[range, Table]]:
    """Each table with the indexes of its lines. A line is its start, its end and its page."""
    rows = [_phrases(source, start, end) for start, end, _ in lines]
    done = 0
    for body in _bodies(rows):
        filled = [rows[index] for index in body if _has_figures(rows[index])]
        if len(filled) < 2 or not (columns := _columns(filled)):
            continue
        first = body.start
        while first > max(done, body.start - _MAX_LABELS) and _is_label(rows[first - 1], columns[0][0]):
            first -= 1
        top = first
        while top > max(done, first - _MAX_HEADER) and _is_header(rows[top - 1], columns, is_nearest=top == first):
            top -= 1
        taken = range(top if top < first else body.start, body.stop)
        cells = [_cells(rows[index], columns, is_header=index < first) for index in taken]
        for index in range(first - taken.start - 1):
            _spread(cells[index], cells[index + 1], len(columns))
        yield taken, Table([TableRow(row, rows[i][0].left, lines[i][2]) for i, row in zip(taken, cells, strict=True)])
        done = body.stop


def _phrases(source: str, start: int, end: int) -> list[_Phrase]:
    while start and source[start - 1] in " \u3000\xa0":
        start -= 1
    line = _LEADER.sub(lambda dots: " " * len(dots.group()), source[start:end]).replace("\xa0", " ")
    if "\t" in line or "|" in line:
        return []
    phrases: list[_Phrase] = []
    at = column = 0
    for found in _PHRASE.finditer(line):
        # Wide figures leave only one space between them. Without separators, they may be one number's groups.
        parts = list(_AMOUNT.finditer(line, *found.span()))
        apart = all(is_figure(part.group()) and re.search("[.,]", part.group()) for part in parts)
        for part in parts if apart else [found]:
            left = column + width(line[at : part.start()])
            at, column = part.end(), left + width(part.group())
            phrases.append(_Phrase(source[start + part.start() : start + at], start + part.start(), left, column))
    return phrases


def _is_value(text: str) -> bool:
    return is_figure(" ".join(text.split())) or bool(_MEASURE.fullmatch(text))


def _has_figures(row: list[_Phrase]) -> bool:
    if len(row) == 2 and _LIST_MARK.fullmatch(row[0].text) and not _is_value(row[0].text):
        return False
    return any(_is_value(phrase.text) for phrase in row[1:])


def _bodies(rows: list[list[_Phrase]]) -> Iterator[range]:
    """From a line with figures to the last that follows it with only a few labels between."""
    first = last = None
    for index, row in enumerate(rows):
        if last is not None and first is not None and not _has_figures(row):
            edge = next(phrase.left for phrase in rows[last][1:] if _is_value(phrase.text))
            if index == last + 1 and len(row) == 1 and _is_value(row[0].text) and row[0].right > edge:
                yield range(first, index + 1)  # A total with no label.
                first = last = None
            elif index - last > _MAX_LABELS or not _is_label(row, edge):
                yield range(first, last + 1)
                first = last = None
        elif _has_figures(row):
            first, last = index if first is None else first, index
    if first is not None and last is not None:
        yield range(first, last + 1)


def _is_label(row: list[_Phrase], edge: int) -> bool:
    if len(row) != 1 or row[0].text.endswith((".", "。")):
        return False
    return row[0].right <= min(edge, _MAX_LABEL)


def _columns(rows: list[list[_Phrase]]) -> list[Extent]:
    """The columns after the labels, or none if the cells do not line up."""
    edge = min(row[1].left for row in rows)
    columns: list[Extent] = []
    cells = [row if row[0].right > edge and _is_value(row[0].text) else row[1:] for row in rows]
    for left, right in sorted({(phrase.left, phrase.right) for row in cells for phrase in row}):
        if columns and left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], right)
        else:
            columns.append((left, right))
    places = [[_covered(phrase, columns).start for phrase in row] for row in cells]
    if any(len(set(row)) < len(row) for row in places) or len(columns) > 1.5 * max(map(len, places)):
        return []
    return columns


def _covered(phrase: _Phrase, columns: list[Extent]) -> range:
    first = bisect_right(columns, phrase.left, key=lambda column: column[1])
    return range(first, bisect_left(columns, phrase.right, key=lambda column: column[0]))


def _is_header(row: list[_Phrase], columns: list[Extent], *, is_nearest: bool) -> bool:
    if not row or row[-1].text.endswith("。") or (row[-1].text.endswith(".") and row[-1].text.count(" ") > 2):
        return False
    if len(row) > 1:
        return bool(_covered(row[-1], columns)) or row[-1].left > columns[0][0] or is_nearest
    return row[0].left > columns[0][0] * 0.75 and row[0].right > columns[0][0]


def _cells(row: list[_Phrase], columns: list[Extent], *, is_header: bool) -> list[TableCell]:
    cells: list[TableCell] = []
    for index, phrase in enumerate(row):
        covered = _covered(phrase, columns)
        free = cells[-1].column + cells[-1].width if cells else 0
        is_outside = phrase.left < columns[0][0] * 0.75 or (not covered and len(row) > len(columns))
        if not index and (is_outside if is_header else not (covered and _is_value(phrase.text))):
            column, span = 0, 1
        elif is_header and len(row) - (bool(cells) and cells[0].column == 0) == len(columns):
            column, span = max(free, 1), 1
        else:
            nearest = covered.start if covered else _nearest(phrase, columns, covered.start)
            column = max(nearest + 1, free)
            span = max(covered.stop + 1 - column, 1)
        cells.append(TableCell(phrase.text, column, span, phrase.start))
    return cells


def _nearest(phrase: _Phrase, columns: list[Extent], after: int) -> int:
    beside = range(max(after - 1, 0), min(after + 1, len(columns)))
    return min(beside, key=lambda index: abs(sum(columns[index]) - phrase.left - phrase.right))


def _spread(upper: list[TableCell], lower: list[TableCell], count: int) -> None:
    """A header over a group of columns is centred on them, and is rarely as wide as they are."""
    heads = [cell for cell in upper if cell.column]
    below = [cell.text for cell in lower if cell.column]
    if not heads or len(below) != count or count % len(heads):
        return
    size = count // len(heads)
    groups = [below[start : start + size] for start in range(0, count, size)]
    fits = all(n * size < cell.column <= (n + 1) * size for n, cell in enumerate(heads))
    if fits and (all(a == b for a, b in pairwise(groups)) if len(heads) > 1 else all(map(str.isdigit, below))):
        for number, cell in enumerate(heads):
            cell.column, cell.width = number * size + 1, size
