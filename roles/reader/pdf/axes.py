"""Detects the tick labels on chart axes, which are dropped."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.bars import magnitude, place
from swarm.roles.reader.pdf.layout import Word

_MIN_TICKS = 4


def ticks(numbers: list[Word], words: list[Word]) -> list[Word]:
    """Numbers that rise evenly, at even distances. Those of a table have labels or figures in line with them."""
    upright = [run for side in ("left", "right") for run in _runs(numbers, side)]
    level = [run for run in _runs(numbers, "baseline") if not all(map(magnitude, run))]
    own = {id(word) for run in upright for word in run}
    others = sorted((word for word in words if id(word) not in own), key=lambda it: it.baseline) if own or level else []
    found: list[Word] = []
    for run in upright:
        offsets = Counter(
            offset for tick in run for offset in {round(it.baseline - tick.baseline) for it in _near(tick, others, 0.8)}
        )
        if 2 * max(offsets.values(), default=0) <= len(run):
            found += run
    for run in level:
        first = run[0]
        has_label = any(0 < first.left - it.right < 6 * first.size for it in _near(first, others, 0.1))
        figures = [it for it in _near(first, others, 2.5) if it not in run and known.VALUE.fullmatch(it.text)]
        heads = sum(any(it.left < tick.right and tick.left < it.right for it in figures) for tick in run)
        if not has_label and 2 * heads < len(run):
            found += run
    return found


def _near(word: Word, words: list[Word], sizes: float) -> list[Word]:
    """Those of `words`, from the top down, that stand about as high in type of about its size."""
    low, high = (word.baseline + way * sizes * word.size for way in (-1, 1))
    near = words[
        bisect_left(words, low, key=lambda it: it.baseline) : bisect_left(words, high, key=lambda it: it.baseline)
    ]
    return [it for it in near if abs(it.size - word.size) < 0.15 * word.size]


def _runs(numbers: list[Word], edge: str) -> Iterator[list[Word]]:
    """Among the numbers that share this edge, from the least up."""
    is_upright = edge != "baseline"
    aligned: defaultdict[int, list[Word]] = defaultdict(list)
    for word in sorted(numbers, key=lambda it: getattr(it, edge)):
        at = round(getattr(word, edge))
        aligned[next((near for near in (at - 2, at - 1) if near in aligned), at)].append(word)

    def position(word: Word) -> float:
        return place(word, is_column=is_upright)[0].centre * (-1 if is_upright else 1)

    for column in aligned.values():
        pairs = pairwise(sorted(column, key=position)) if len(column) >= _MIN_TICKS else ()
        for step, group in groupby(pairs, key=lambda pair: round(_signed(pair[1]) - _signed(pair[0]), 6)):
            steps = list(group)
            run, distances = [steps[0][0], *(b for _, b in steps)], [position(b) - position(a) for a, b in steps]
            is_even = max(distances) - min(distances) < 1 + 0.1 * min(distances)
            if (
                step > 0 and len(run) >= _MIN_TICKS and is_even and (step != 1 or not all(map(magnitude, run)))
            ):  # Else years.
                yield run


def _signed(word: Word) -> float:
    return -magnitude(word) if word.text.lstrip("$€£¥")[0] in "-−–(" else magnitude(word)
