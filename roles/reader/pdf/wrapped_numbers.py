"""Rejoins numbers that wrapped inside a narrow column."""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.body import continues_label
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.layout import Word
from swarm.state.precompiled import compiled

_MAX_LINES = 6
_PIECE = compiled(r"[-−($€£¥]{0,2}[\d,.]{1,30}[)%]{0,2}|[)%]")
_MONEY = compiled(r"(?:,\d{3}\.|\.\d{3},)\d\d\)?$")  # No column of whole figures mixes the marks so.
_ENDING = compiled(r"([.,]\d+)?[)%]*$")


def with_stacks_joined(words: list[Word]) -> list[Word]:
    """Make one word of each number that fills three lines or more, on the line of its label."""
    pieces = [word for word in words if not word.text.isalpha() and _PIECE.fullmatch(word.text)]
    pieces.sort(key=lambda word: word.baseline)
    gone: set[int] = set()
    labels: list[float] = []
    for first in pieces:
        if id(first) in gone or len(first.text) < 4 or first.text[-1] in ")%":
            continue
        stack = [first]
        while (
            len(stack) < _MAX_LINES
            and len(stack[-1].text) >= len(first.text) - 1
            and (below := _below(stack[-1], pieces))
        ):
            stack.append(below)
        while len(stack) > 2 and not known.WHOLE_NUMBER.fullmatch("".join(word.text for word in stack)):
            stack.pop()
        if len(stack) > 2 and _MONEY.search(text := "".join(word.text for word in stack)):
            labels = labels or sorted(word.baseline for word in words if not _PIECE.fullmatch(word.text))
            level = labels[bisect_left(labels, first.baseline - 1) : bisect_left(labels, stack[-1].baseline + 1)]
            first.text, first.baseline = text, level[0] if level else first.baseline
            gone.update(map(id, stack[1:]))
    return [word for word in words if id(word) not in gone] if gone else words


def _below(word: Word, pieces: list[Word]) -> Word | None:
    start, stop = (
        bisect_left(pieces, word.baseline + by * word.size, key=lambda it: it.baseline) for by in (0.9, 1.45)
    )
    return next((it for it in pieces[start:stop] if it.left < word.right and word.left < it.right), None)


def with_digits_unwrapped(rows: list[TableRow]) -> list[TableRow]:
    """The rows are changed in place."""
    for cell in (cell for row in rows for cell in row.cells if cell.column and cell.text.count(" ") == 1):
        if _is_cut(*cell.text.split(" ")):
            cell.text = cell.text.replace(" ", "")
    pairs = [_pairs(above, row) for above, row in pairwise(rows)]
    is_cut = [any(_is_cut(start.text, end.text) for start, end in own) for own in pairs]
    endings: dict[int, Counter[str]] = {}
    for cell in (cell for row in rows for cell in row.cells if known.WHOLE_NUMBER.fullmatch(cell.text)):
        endings.setdefault(cell.column, Counter())[_ending(cell.text)] += 1
    for start, end in (pair for own, cut in zip(pairs, is_cut, strict=True) if cut for pair in own):
        endings.setdefault(start.column, Counter())[_ending(start.text + end.text)] += 1
    kept, wraps = rows[:1], any(is_cut)
    for above, row, own, cut in zip(rows, rows[1:], pairs, is_cut, strict=False):
        label = row.cells[0].text if row.cells[0].column == 0 else ""
        may_go_on = wraps or not label or continues_label(above.cells[0].text, label)
        is_end = cut or (may_go_on and own and all(_fits_better(*pair, endings, wraps=wraps) for pair in own))
        if is_end and above is kept[-1]:
            _absorb(above, row)
        else:
            kept.append(row)
    return kept


def _pairs(above: TableRow, row: TableRow) -> list[tuple[TableCell, TableCell]]:
    """Each figure of `row` with the one above it, if every such pair spells one number."""
    ends = [cell for cell in row.cells if cell.column and _PIECE.fullmatch(cell.text)]
    starts = {cell.column: cell for cell in above.cells} if ends else {}
    pairs = [(starts[end.column], end) for end in ends if end.column in starts]
    is_whole = len(pairs) == len(ends) and all(known.WHOLE_NUMBER.fullmatch(a.text + b.text) for a, b in pairs)
    has_room = all(
        cell.column in starts and (cell in ends or not known.VALUE.fullmatch(cell.text)) for cell in row.cells
    )
    return pairs if is_whole and has_room else []


def _is_cut(start: str, end: str) -> bool:
    """Whether the two spell a number, and one of them alone plainly does not."""
    if not (len(start) > 3 and _PIECE.fullmatch(start) and known.WHOLE_NUMBER.fullmatch(start + end)):
        return False
    is_list = start.endswith(",") and start.count(",") == 1
    mixes_marks = "," in start[-3:] and "." in end[-3:]
    return end[0] == "," or mixes_marks or not (is_list or known.WHOLE_NUMBER.fullmatch(start))


def _ending(number: str) -> str:
    """Its last mark and how many digits follow, such as ".00"."""
    found = _ENDING.search(number)
    return known.DIGIT.sub("0", found[1] or "") if found else ""


def _fits_better(start: TableCell, end: TableCell, endings: dict[int, Counter[str]], *, wraps: bool) -> bool:
    """Whether the two end as the column's other numbers do, and the first alone does not."""
    own, joined = _ending(start.text), _ending(start.text + end.text)
    counts = endings.get(start.column, Counter())
    is_long = len(start.text) > (3 if wraps else 6)
    return is_long and joined not in ("", own) and counts[joined] > (0 if wraps else max(counts[own] - 1, 0))


def _absorb(above: TableRow, row: TableRow) -> None:
    cells = {cell.column: cell for cell in above.cells}
    for end in row.cells:
        start = cells[end.column]
        is_figure = end.column and _PIECE.fullmatch(end.text)
        start.text = start.text + end.text if is_figure else join([start.text, end.text])
        start.boxes += end.boxes if row.page == above.page else []
