"""Parses fully ruled tables, whose lines alone give the rows, columns and spans."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from msgspec import Struct

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.layout import Extent, PdfLine, PlacedTable, RuleLine, Word, boxes_of
from swarm.roles.reader.pdf.lines import lines_of

_SLACK = 3.0  # Rules this close meet, or are one double rule.
_MAX_CROSSINGS = 250_000  # More is a map or graph paper.


class _Box(Struct):
    left: float
    right: float
    words: list[Word] = []
    lines: list[PdfLine] = []


def ruled_tables(
    words: list[Word], horizontal: list[RuleLine], vertical: list[RuleLine], page: int
) -> tuple[list[PlacedTable], list[Word]]:
    """The tables, and the words that stand in none."""
    tables: list[PlacedTable] = []
    if len(horizontal) * len(vertical) > _MAX_CROSSINGS:
        return tables, words
    for across, down in _frames(horizontal, vertical):
        xs = _distinct([rule.at for rule in down] + [min(r.start for r in across), max(r.end for r in across)])
        ys = _distinct([rule.at for rule in across] + [min(r.start for r in down), max(r.end for r in down)])
        if len(xs) < 3 or len(ys) < 2:
            continue
        rows, rest = _fill(_boxes(xs, ys, across, down), xs, ys, words)
        if (found := _tables(rows, ys[0], page)) and not _is_fragment(rows, rest):
            tables += found
            words = rest
    return tables, words


def _is_fragment(rows: list[list[_Box]], outside: list[Word]) -> bool:
    """Whether the rules frame only some columns of a table, so that its labels or its figures stand beside them."""
    filled = [lines for row in rows if (lines := [box.lines[0] for box in row if box.lines])]
    left, right = min(lines[0].left for lines in filled), max(lines[-1].right for lines in filled)
    outside = sorted(outside, key=lambda word: word.baseline)
    if len(filled) == 1:  # Perhaps one tier of a header.
        last = max(line.baseline for row in rows for box in row for line in box.lines)
        under = (it for it in outside if 0 < it.baseline - last < 2 * it.size and left - it.size < it.left < right)
        if sum(known.VALUE.fullmatch(word.text) is not None for word in under) > 1:
            return True
    cut = 0
    for first, *_ in filled:
        start, stop = (bisect_left(outside, first.baseline + by, key=lambda word: word.baseline) for by in (-1, 1))
        before = [word for word in outside[start:stop] if word.right < left]
        after = min((word for word in outside[start:stop] if word.left > right), key=lambda w: w.left, default=None)
        lacks_label = before and first.phrases[0].is_value and not known.YEAR.fullmatch(first.text)
        cut += bool(lacks_label or (after and known.VALUE.fullmatch(after.text)))
    return 2 * cut >= len(filled)


def _frames(horizontal: list[RuleLine], vertical: list[RuleLine]) -> list[tuple[list[RuleLine], list[RuleLine]]]:
    """Sets of rules that touch, the smallest first so that a border round the page takes no table's words."""
    owner = list(range(len(horizontal)))

    def root(index: int) -> int:
        while owner[index] != index:
            owner[index] = index = owner[owner[index]]
        return index

    levels = [rule.at for rule in horizontal]
    anchored: list[tuple[int, RuleLine]] = []
    for rule in vertical:
        near = range(bisect_left(levels, rule.start - _SLACK), bisect_right(levels, rule.end + _SLACK))
        met = [i for i in near if horizontal[i].start - _SLACK <= rule.at <= horizontal[i].end + _SLACK]
        for index in met[1:]:
            owner[root(index)] = root(met[0])
        if met:
            anchored.append((met[0], rule))
    frames: dict[int, tuple[list[RuleLine], list[RuleLine]]] = defaultdict(lambda: ([], []))
    for index, rule in enumerate(horizontal):
        frames[root(index)][0].append(rule)
    for index, rule in anchored:
        frames[root(index)][1].append(rule)
    return sorted((frame for frame in frames.values() if frame[1]), key=lambda f: f[0][-1].at - f[0][0].at)


def _distinct(positions: list[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _SLACK:
            kept.append(position)
    return kept


def _walls(rules: list[RuleLine], at: list[float], along: list[float]) -> set[tuple[int, int]]:
    """The pairs (line in `at`, interval of `along`) that a rule covers."""
    middles = [(a + b) / 2 for a, b in pairwise(along)]
    return {
        (bisect_right(at, rule.at) - 1, interval)
        for rule in rules
        for interval in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }


def _boxes(xs: list[float], ys: list[float], across: list[RuleLine], down: list[RuleLine]) -> list[list[_Box]]:
    """The box at each place of the grid. One that spans several places stands in them all."""
    sides, lids = _walls(down, xs, ys), _walls(across, ys, xs)
    grid: list[list[_Box]] = []
    for row in range(len(ys) - 1):
        edges = [0, *(column for column in range(1, len(xs) - 1) if (column, row) in sides), len(xs) - 1]
        grid.append([])
        for start, end in pairwise(edges):
            box = _Box(xs[start], xs[end])
            if row and (row, start) not in lids:
                above = grid[row - 1][start]
                box = above if (above.left, above.right) == (box.left, box.right) else box
            grid[row] += [box] * (end - start)
    return grid


def _fill(
    grid: list[list[_Box]], xs: list[float], ys: list[float], words: list[Word]
) -> tuple[list[list[_Box]], list[Word]]:
    """The boxes that start in each row, holding their words, and the words outside."""
    rest = []
    for word in words:
        row = bisect_right(ys, word.baseline - 0.3 * word.size) - 1
        column = bisect_right(xs, (word.left + word.right) / 2) - 1
        if 0 <= row < len(grid) and 0 <= column < len(xs) - 1:
            grid[row][column].words.append(word)
        else:
            rest.append(word)
    seen: set[int] = set()
    rows: list[list[_Box]] = []
    for places in grid:
        fresh = {id(box): box for box in places if id(box) not in seen}
        seen.update(fresh)
        rows.append(list(fresh.values()))
    return rows, rest


def _tables(rows: list[list[_Box]], top: float, page: int) -> list[PlacedTable]:
    """No tables, if the rules do not part the cells: then the positions of the words are the better guide."""
    for row in rows:
        for box in row:
            box.lines = lines_of(box.words)
    rows = [row for row in rows if any(box.lines for box in row)]
    if not any(sum(bool(box.lines) for box in row) > 1 for row in rows):
        return []
    if any(sum(map(_crowding, row)) > 1 for row in rows):
        return []
    return [_table(part, top, page) for part in _parts(rows)]


def _table(rows: list[list[_Box]], top: float, page: int) -> PlacedTable:
    edges = sorted({edge for row in rows for box in row for edge in (box.left, box.right)})
    labels = [row[0] for row in rows if row[0].lines]
    are_centred = 2 * sum(map(_is_centred, labels)) > len(labels)
    body = []
    for row in rows:
        boxes = [box for box in row if box.lines]
        spans = [(bisect_left(edges, box.left), bisect_left(edges, box.right)) for box in boxes]
        cells = [
            TableCell(
                _text(box), start, stop - start, boxes=boxes_of(word for line in box.lines for word in line.words)
            )
            for box, (start, stop) in zip(boxes, spans, strict=True)
        ]
        label = boxes[0].lines[0]
        indent = round(2 * (label.left - boxes[0].left) / label.size - 0.25)
        if are_centred or (_is_centred(boxes[0]) and (row is rows[0] or indent > 7)):
            indent = 0
        body.append(TableRow(cells, indent if indent > 1 else 0, page))
    return PlacedTable([], body, [Extent(*pair) for pair in pairwise(edges)], top, ruled=True)


def _parts(rows: list[list[_Box]]) -> list[list[list[_Box]]]:
    """One frame may hold several tables: a new one starts where the columns shift."""
    parts: list[list[list[_Box]]] = [[]]
    edges: set[float] = set()
    for row in rows:
        own = {edge for box in row for edge in (box.left, box.right)}
        is_whole = sum(box.right - box.left for box in row) > max(edges, default=0) - min(edges, default=0) - 1
        if is_whole and not (own <= edges or edges <= own):
            has_title = len(parts[-1]) > 1 and len(parts[-1][-1]) == 1
            parts.append([parts[-1].pop()] if has_title else [])
            edges = set()
        edges |= own
        parts[-1].append(row)
    return parts


def _text(box: _Box) -> str:
    texts = [line.text for line in box.lines]
    return "".join(texts) if _is_one_number(box) else join(texts)


def _is_one_number(box: _Box) -> bool:
    """Its lines spell a number, which has groups of digits or is too long for the box."""
    text, first = "".join(line.text for line in box.lines), box.lines[0]
    is_full = len(first.text) > 6 and box.right - box.left - (first.right - first.left) < 2 * first.size
    return known.WHOLE_NUMBER.fullmatch(text) is not None and (is_full or "," in text[:-3] or first.text in "-−")


def _crowding(box: _Box) -> int:
    """How many more figures or headings the box holds than the one that a cell would."""
    phrases = [phrase for line in box.lines for phrase in line.phrases]
    if len(phrases) < 2 or _is_one_number(box):
        return 0
    figures = sum(phrase.is_value and not known.YEAR.fullmatch(phrase.text) for phrase in phrases)
    headings = max(sum(phrase.text[0].isupper() for phrase in line.phrases) for line in box.lines)
    return max(figures - 1 if 2 * figures >= len(phrases) else 0, headings - 2, 0)


def _is_centred(box: _Box) -> bool:
    line = box.lines[0]
    return line.left - box.left > line.size and abs(line.left - box.left - (box.right - line.right)) < 2
