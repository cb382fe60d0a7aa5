"""Separates tables that stand side by side."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec.structs import replace

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.flow import Item, sides
from swarm.roles.reader.pdf.layout import PdfLine, PlacedTable

_MIN_ROWS = 3
_MAX_INDENT = 25  # Points.
_MAX_SEAMS = 3  # That are tried.

Texts = list[list[str]]  # The cells of each row.


def apart(flow: list[Item]) -> Iterator[list[Item]]:
    """The flow, cut so that each such table has one of its own."""
    for seam in _seams([item for item in flow if isinstance(item, PdfLine)]):
        bands = list(_bands(flow, seam))
        halves = [None if is_cut else _halves(band, seam) for is_cut, band in bands]
        if any(halves):
            for is_whole, run in groupby(zip(bands, halves, strict=True), key=lambda pair: pair[1] is None):
                if is_whole:
                    yield [item for (_, band), _ in run for item in band]
                else:
                    yield from (part for _, pair in run for half in pair or () for part in apart(half))
            return
    yield [
        part
        for item in flow
        for part in (_ruled_apart(item) if isinstance(item, PlacedTable) and item.ruled else [item])
    ]


def _bands(flow: list[Item], seam: float) -> Iterator[tuple[bool, list[Item]]]:
    """Runs of items, each with whether it is to be left whole. What follows the last figures is."""
    for crosses, run in groupby(flow, key=lambda item: _crosses(item, seam)):
        band = list(run)
        rows = [n for n, it in enumerate(band, 1) if isinstance(it, PdfLine) and it.phrases[-1].is_value]
        end = 0 if crosses else max(rows, default=0)
        yield from ((is_whole, part) for is_whole, part in ((False, band[:end]), (True, band[end:])) if part)


def _seams(lines: list[PdfLine]) -> list[float]:
    """Just left of where labels start that follow a figure and have figures of their own."""
    starts = [
        word.left
        for line in lines
        if len(line.phrases) > 2 and line.phrases[-1].is_value
        for before, word in pairwise(line.words)
        if (word.text[0].isalpha() or word.text == line.phrases[0].text) and known.VALUE.fullmatch(before.text)
        if word.left > line.phrases[1].left and not 0.2 < (word.left - before.right) / word.size < 0.35 * word.spaced
    ]
    rows = [
        line for line in lines if len(line.phrases) > 1 and line.phrases[-1].is_value and not line.phrases[0].is_value
    ]
    starts += [row.left for above, row in pairwise(rows) if above.right < row.left]
    common = [x for x, count in Counter(map(round, starts)).most_common(_MAX_SEAMS) if count > 1]
    return sorted({min(x for x in starts if usual - _MAX_INDENT < x) - 0.2 for usual in common})


def _crosses(item: Item, seam: float) -> bool:
    if isinstance(item, PlacedTable):
        return True
    # Prose has a space at the seam now and then.
    return any(word.left < seam < word.right for word in item.words) or any(
        a.right <= seam <= b.left and b.text[0].islower() and not known.VALUE.fullmatch(a.text)
        for phrase in item.phrases
        for a, b in pairwise(phrase.words)
    )


def _halves(band: list[Item], seam: float) -> list[list[Item]] | None:
    halves = sides(band, seam)
    left, right = ([[p.text for p in line.phrases] for line in half if isinstance(line, PdfLine)] for half in halves)
    rows = [
        [round(it.baseline) for it in half if isinstance(it, PdfLine) and it.phrases[-1].is_value] for half in halves
    ]
    unmatched = min(sum(all(abs(y - other) > 1 for other in b) for y in a) for a, b in (rows, rows[::-1]))
    return halves if _are_two(left, right, are_staggered=unmatched > 2) else None


def _are_two(left: Texts, right: Texts, *, are_staggered: bool) -> bool:
    """Each side has labels and figures, and they repeat a header, keep their own rows or each have a total."""
    labels = [[row[0] for row in side if len(row) > 1 and known.VALUE.fullmatch(row[-1])] for side in (left, right)]
    if any(len(own) < _MIN_ROWS or len(set(own)) < 0.7 * len(own) for own in labels):
        return False
    if any(2 * sum(map(_is_name, own)) <= len(own) for own in labels) and labels[0] != labels[1]:
        return False
    heads = [{tuple(row[-2:]) for row in side[:4] if len(row) > 1} for side in (left, right)]
    lasts = [{row[-1] for row in side[:3] if len(row) == 2} for side in (left, right)]
    shared = [text for pair in heads[0] & heads[1] for text in pair] + list(lasts[0] & lasts[1])
    repeats = any(known.YEAR.fullmatch(text) or not known.VALUE.fullmatch(text) for text in shared)
    return repeats or are_staggered or all(any(map(known.TOTAL.search, own)) for own in labels)


def _is_name(text: str) -> bool:
    """Not a date, a code or a unit, with which a table fills a column of its own."""
    is_worded = sum(map(str.isalpha, text)) > 3 or known.CJK.match(text) is not None
    return is_worded and not text[0].isdigit() and not known.HAS_YEAR.search(text)


def _ruled_apart(table: PlacedTable) -> list[PlacedTable]:
    half, odd = divmod(len(table.columns), 2)
    seam = half + odd  # An odd column in the middle is a spacer.
    if half < 2 or any(cell.column < seam < cell.column + cell.width for row in table.body[1:] for cell in row.cells):
        return [table]
    if any(cell.column == half for row in table.body for cell in row.cells) and odd:
        return [table]
    left, right = (
        [
            TableRow(cells, row.indent * (start == 0), row.page)
            for row in table.body
            if (cells := _within(row, start, stop))
        ]
        for start, stop in ((0, seam), (seam, len(table.columns)))
    )
    texts = [[[cell.text for cell in row.cells] for row in side] for side in (left, right)]
    if not _are_two(*texts, are_staggered=False):
        return [table]
    return [
        replace(table, body=left, columns=table.columns[:seam]),
        replace(table, body=right, columns=table.columns[seam:]),
    ]


def _within(row: TableRow, start: int, stop: int) -> list[TableCell]:
    cells = (cell for cell in row.cells if start <= cell.column < stop)
    return [replace(cell, column=cell.column - start, width=min(cell.width, stop - cell.column)) for cell in cells]
