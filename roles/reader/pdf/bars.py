"""Detects the bars of a chart and their data labels. Unlike shading, bars have lengths that follow the numbers."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from statistics import median_low

from msgspec import Struct

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.layout import Extent, Patch, Word
from swarm.state.precompiled import compiled

_MIN_BARS = 3
_MAX_BARS = 200  # Of one thickness on one page.
_THICKNESS = (4, 90)  # Points.
_GAPS = (2, 120)  # Between the bars of one row: stacked, or else each series on an axis of its own.
_DIGITS = compiled(r"\d+(?:\.\d+)?")


class Bar(Struct, eq=False):
    along: Extent  # Its length. In a chart of columns this runs down the page.
    across: Extent
    colour: object
    word: Word | None = None


def place(word: Word, *, is_column: bool) -> tuple[Extent, Extent]:
    """Along the bars, and across them."""
    x, y = Extent(word.left, word.right), Extent(word.baseline - 0.75 * word.size, word.baseline + 0.1 * word.size)
    return (y, x) if is_column else (x, y)


def magnitude(word: Word) -> float:
    """Only to compare with a length: the extractor reads the value."""
    found = _DIGITS.search(word.text.replace(",", ""))
    return float(found[0]) if found else 0


def bar_charts(patches: list[Patch], numbers: list[Word], *, is_column: bool) -> Iterator[list[Bar]]:
    """The bars of each chart that have a number."""
    alike: defaultdict[int, list[Bar]] = defaultdict(list)
    for patch in sorted(patches, key=lambda it: (it.x if is_column else it.y).width):
        bar = Bar(patch.y, patch.x, patch.colour) if is_column else Bar(patch.x, patch.y, patch.colour)
        if _THICKNESS[0] < bar.across.width < _THICKNESS[1]:
            thickness = round(bar.across.width)
            alike[thickness - 1 if thickness - 1 in alike else thickness].append(bar)
    placed: list[tuple[Extent, Extent, Word]] = []
    for bars in alike.values():
        if len(bars) <= _MAX_BARS and _vary(bars):
            placed = placed or sorted(
                ((*place(it, is_column=is_column), it) for it in numbers), key=lambda it: it[1].centre
            )
            for gap in _GAPS:
                for chart in filter(_vary, _clusters(bars, gap)):
                    if _number(chart, placed):
                        yield [bar for bar in chart if bar.word]
                        bars = [bar for bar in bars if bar not in chart]


def _vary(bars: list[Bar]) -> bool:
    """The shading of a table ends at the same few places in row after row."""
    return len({round(bar.along.width) for bar in bars}) >= max(_MIN_BARS, len(bars) / 3)


def _clusters(bars: list[Bar], gap: float) -> list[list[Bar]]:
    """Bars that continue one another or lie side by side."""
    found: list[list[Bar]] = []
    for bar in sorted(bars, key=lambda it: it.across):
        reach = Extent(bar.along.left - gap, bar.along.right + gap)
        near = [
            any(bar.across.left - it.across.right < 3 * bar.across.width and reach.overlaps(it.along) for it in cluster)
            for cluster in found
        ]
        joined = [it for cluster, is_near in zip(found, near, strict=True) if is_near for it in cluster]
        found = [*(cluster for cluster, is_near in zip(found, near, strict=True) if not is_near), [*joined, bar]]
    return found


def _number(bars: list[Bar], numbers: list[tuple[Extent, Extent, Word]]) -> bool:
    """Give each bar its number, if most of them are to one scale."""
    near: list[tuple[float, Bar, Word]] = []
    for bar in bars:
        start, stop = (
            bisect_left(numbers, at, key=lambda it: it[1].centre) for at in (bar.across.left, bar.across.right)
        )
        for along, _, word in numbers[start:stop]:
            gap = max(along.left - bar.along.right, bar.along.left - along.right, 0)
            if gap < 1.6 * word.size:
                near.append((gap + (not bar.along.holds(along.centre)), bar, word))
    near.sort(key=lambda it: it[0])
    closest = {bar: word for _, bar, word in reversed(near) if magnitude(word)}
    if len(closest) < _MIN_BARS:
        return False
    scale = median_low(bar.along.width / magnitude(word) for bar, word in closest.items())
    taken: set[int] = set()

    def pair(candidates: list[tuple[float, Bar, Word]]) -> None:
        for _, bar, word in candidates:
            if bar.word is None and id(word) not in taken:
                bar.word = word
                taken.add(id(word))

    pair([it for it in near if _fits(it[1], it[2], scale)])
    if len({bar.word.text for bar in bars if bar.word}) < _MIN_BARS or len(taken) < 0.7 * len(closest):
        for bar in bars:
            bar.word = None
        return False
    # A number that disagrees with its bar is just what an audit is after.
    pair([it for it in near if not known.YEAR.fullmatch(it[2].text)])
    return True


def _fits(bar: Bar, word: Word, scale: float) -> bool:
    rounding = 0 if "." in word.text else min(0.6 * scale, 4)
    return abs(bar.along.width - scale * magnitude(word)) < 1 + 0.03 * bar.along.width + rounding
