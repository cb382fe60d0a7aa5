"""Removes the line numbers of manuscripts and court papers."""

from collections import defaultdict
from itertools import pairwise

from swarm.roles.reader.pdf.layout import PdfLine, Word
from swarm.roles.reader.pdf.lines import lines_of

_MIN_NUMBERS = 4
_STEPS = (1, 5, 10)


def without_line_numbers(lines: list[PdfLine]) -> list[PdfLine]:
    numbers = {id(word) for end in (0, -1) for word in _in_margin(lines, end)}
    return lines_of(word for line in lines for word in line.words if id(word) not in numbers) if numbers else lines


def _in_margin(lines: list[PdfLine], end: int) -> list[Word]:
    """Numbers at this end of the lines that count evenly, outside all other text, while that text flows past them."""
    outer = [(index, line.phrases[end].words[end]) for index, line in enumerate(lines)]
    columns: defaultdict[tuple[bool, int], list[tuple[int, Word]]] = defaultdict(list)
    for index, word in outer:
        if word.text.isdecimal() and len(word.text) < 5:
            columns[False, round(word.left / 2)].append((index, word))
            columns[True, round(word.right / 2)].append((index, word))
    column = max(columns.values(), key=len, default=[])
    steps = {int(b.text) - int(a.text) for (_, a), (_, b) in pairwise(column)}
    if len(column) < _MIN_NUMBERS - (steps != {1}) or len(steps) > 1 or (step := steps.pop()) not in _STEPS:
        return []
    numbers = [word for _, word in column]
    own = set(map(id, numbers))
    beside = lines[column[0][0] : column[-1][0] + 1]
    rests = [(line, [word for word in line.words if id(word) not in own]) for line in beside]
    texts = [words for _, words in rests if words]
    numbered = {id(words) for line, words in rests if len(words) < len(line.words)}
    clearance = 0.6 * numbers[0].size
    if end:
        is_outside = all(words[-1].right + clearance < numbers[0].left for words in texts)
    else:
        is_outside = all(words[0].left - clearance > numbers[-1].right for words in texts)
    if not (texts and is_outside) or len(beside) < 0.6 * step * (len(numbers) - 1):
        return []
    # Numbered rows and items each start afresh, and a table has gaps between its cells.
    flowing = sum(
        len(above) > 5 and _is_unbroken(above) and (below[0].text[0].islower() or above[-1].text[-1] in ",，、")
        for above, below in pairwise(texts)
        if id(below) in numbered
    )
    counts_lines = step > 1 or len(beside) < 1.5 * len(numbers) or len(numbers) > 20
    return numbers if counts_lines and 4 * flowing >= min(len(numbers), len(texts)) - 1 and flowing else []


def _is_unbroken(words: list[Word]) -> bool:
    return all(b.left - a.right < 1.5 * a.size for a, b in pairwise(words))
