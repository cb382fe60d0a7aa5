"""Removes running headers, footers and page numbers: text at a page's edge that recurs on nearby pages."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from statistics import median_low

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.layout import Page, PdfLine
from swarm.state.precompiled import compiled

_REACH = 6  # Pages on either side that are compared. No more than these are held in memory.
_DEPTH = 4  # Lines at each edge.
_MARGIN = 0.14  # Of the page's height.
_DIGITS = compiled(r"\d{1,9}")


class _Mark(Struct):
    shape: str  # The words in sorted order, since facing pages mirror them, without digits.
    numbers: list[int]
    baseline: float


class _Edges(Struct):
    page: Page
    head: list[_Mark]
    foot: list[_Mark]
    turned: list[_Mark]


def without_furniture(pages: Iterable[Page], count: int) -> Iterator[Page]:
    window: deque[_Edges | None] = deque([None] * _REACH, maxlen=2 * _REACH + 1)
    for latest in chain(map(_edges, pages), [None] * _REACH):
        window.append(latest)
        if len(window) > 2 * _REACH and (middle := window[_REACH]):
            others = [other for other in window if other and other is not middle]
            yield _stripped(middle, others, needed=2 if count > 3 else 1)


def _edges(page: Page) -> _Edges:
    turned = [line for layer in page.turned for line in layer.lines[:_DEPTH]]
    return _Edges(page, _marks(page.lines[:_DEPTH]), _marks(page.lines[: -_DEPTH - 1 : -1]), _marks(turned))


def _marks(lines: list[PdfLine]) -> list[_Mark]:
    return [
        _Mark(
            " ".join(sorted(_DIGITS.sub("#", line.text).split())),
            [int(digits) for digits in _DIGITS.findall(line.text)],
            line.baseline,
        )
        for line in lines
    ]


def _stripped(edges: _Edges, others: list[_Edges], needed: int) -> Page:
    page = edges.page
    margin = _MARGIN * (page.bottom - page.top)

    def recurs(mark: _Mark, at_head: bool) -> bool:
        # A web page printed to paper has its footers wherever the text ends.
        floats = not at_head and bool(mark.numbers)
        if not floats and page.top + margin < mark.baseline < page.bottom - margin:
            return False
        repeats = sum(
            any(
                _same(mark, twin, other.page.number - page.number, floats)
                for twin in (other.head if at_head else other.foot)
            )
            for other in others
        )
        return repeats >= needed

    def depth(lines: list[PdfLine], marks: list[_Mark], at_head: bool) -> int:
        found = 0
        for index, (line, mark) in enumerate(zip(lines, marks, strict=False)):
            in_margin = not page.top + margin < line.baseline < page.bottom - margin
            is_folio = known.PAGE_NUMBER.fullmatch(line.text) and not known.YEAR.fullmatch(line.text)
            is_centred = abs(line.left + line.right - page.left - page.right) < 4 * line.size
            if _is_content(line) or not ((is_folio and (in_margin or is_centred)) or recurs(mark, at_head)):
                break
            if index + 1 == len(lines) or _stands_apart(line, lines[index + 1]):
                found = index + 1
        return found

    head = depth(page.lines, edges.head, True)
    lines = page.lines[head:]
    lines = lines[: len(lines) - depth(lines[::-1], edges.foot, False)]
    lines[:0] = _first_title(edges, head, others)
    is_watermark = sum(other.page.slanted == page.slanted for other in others) >= needed
    turned = [_without_tabs(layer, others, needed) for layer in page.turned]
    return replace(page, lines=lines, turned=turned, slanted="" if is_watermark else page.slanted)


def _first_title(edges: _Edges, depth: int, others: list[_Edges]) -> list[PdfLine]:
    """A title in large type that page after page repeats does head the first of them."""
    lines = edges.page.lines
    earlier = {mark.shape for other in others if other.page.number < edges.page.number for mark in other.head}
    usual = median_low(line.size for line in lines) if lines else 0
    fresh = [line for line, mark in zip(lines[:depth], edges.head, strict=False) if mark.shape not in earlier]
    fresh = [line for line in fresh if len(line.phrases) == 1 and not known.PAGE_NUMBER.fullmatch(line.text)]
    fresh = [line for line in fresh if not known.CONTINUED.search(line.text[-20:])]
    return list(dropwhile(lambda line: line.size < 1.25 * usual or line.text[0].islower(), fresh))


def _without_tabs(turned: Page, others: list[_Edges], needed: int) -> Page:
    """A line or two that run another way may be a tab in the margin, or the running header of a sideways page."""
    if len(turned.lines) > _DEPTH:
        return turned
    shapes = [{mark.shape for mark in (*other.head, *other.foot, *other.turned)} for other in others]
    lines = [
        line
        for line, mark in zip(turned.lines, _marks(turned.lines), strict=True)
        if not known.PAGE_NUMBER.fullmatch(line.text)
        and (known.AMOUNT.search(line.text) or sum(mark.shape in own for own in shapes) < needed)
    ]
    return replace(turned, lines=lines)


def _same(mark: _Mark, twin: _Mark, pages_later: int, floats: bool) -> bool:
    if mark.shape != twin.shape:
        return False
    if sorted(mark.numbers) == sorted(twin.numbers):
        return abs(mark.baseline - twin.baseline) < 3
    gone, come = set(mark.numbers) - set(twin.numbers), set(twin.numbers) - set(mark.numbers)
    if len(gone) > 1 or len(come) > 1:
        return False
    counts_pages = 0 < (sum(twin.numbers) - sum(mark.numbers)) / pages_later <= 1
    return counts_pages and (floats or abs(mark.baseline - twin.baseline) < 3)


def _is_content(line: PdfLine) -> bool:
    """A caption or a row of a table recurs too, but the table needs it."""
    values = [phrase.text for phrase in line.phrases if phrase.is_value]
    has_figure = any(not known.PAGE_NUMBER.fullmatch(value) for value in values)
    return len(values) > 1 or has_figure or len(line.phrases) > 3 or known.SCALE.search(line.text) is not None


def _stands_apart(line: PdfLine, inner: PdfLine) -> bool:
    distance = abs(inner.baseline - line.baseline) / line.size
    may_be_same_table = len(inner.phrases) > 1 and (len(line.phrases) > 1 or line.phrases[0].is_value)
    return distance > (2.4 if may_be_same_table else 1.5)
