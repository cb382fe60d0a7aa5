"""Finds a page's reading order, including text in several columns.

A gutter is an x that lines of prose stay clear of. Whatever crosses it cuts the page into bands, and a band
with prose beside the gutter is read one side after the other.
"""

from collections import Counter
from collections.abc import Sequence

from swarm.roles.reader.pdf.layout import Extent, PdfLine, PdfPhrase, PlacedTable, extent_of
from swarm.roles.reader.pdf.lines import lines_of

Item = PdfLine | PlacedTable
Band = tuple[list[Item], int]  # With how many lines of prose stand beside the gutter; 0 if it is not to be split.


def flows(items: Sequence[Item], splits_left: int = 3) -> list[list[Item]]:
    if not items:
        return []
    ordered = sorted(items, key=lambda item: item.baseline)
    whole = extent_of(*items)
    choices = [(gutter, _bands(ordered, gutter, whole)) for gutter in _gutters(ordered, whole) if splits_left]
    gutter, bands = max(choices, key=lambda choice: sum(prose for _, prose in choice[1]), default=(0.0, []))
    if sum(prose for _, prose in bands) < 5:
        return [ordered]
    found: list[list[Item]] = []
    unsplit: list[Item] = []
    for band, prose in bands:
        if not prose:
            unsplit += band
            continue
        found += [unsplit] if unsplit else []
        unsplit = []
        for side in sides(band, gutter):
            found += flows(side, splits_left - 1)
    return [*found, unsplit] if unsplit else found


def _is_prose(phrase: PdfPhrase) -> bool:
    return phrase.right - phrase.left > 11 * phrase.words[0].size


def _prose_in(items: list[Item]) -> list[PdfPhrase]:
    return [phrase for item in items if isinstance(item, PdfLine) for phrase in item.phrases if _is_prose(phrase)]


def _gutters(items: list[Item], whole: Extent) -> list[float]:
    prose = _prose_in(items)
    low, high = whole.left + 0.2 * whole.width, whole.right - 0.2 * whole.width
    starts = Counter(round(phrase.left) - 5.0 for phrase in prose if low < phrase.left < high)
    gutters = [x for x, count in starts.most_common(3) if count > 1]
    # Prose with a table or a chart to its right.
    ends = [phrase.right for phrase in prose if low < phrase.right < whole.left + 0.55 * whole.width]
    return [*gutters, max(ends) + 2] if len(ends) > 4 else gutters


def _crosses(item: Item, gutter: float, has_prose: bool) -> bool:
    if not item.left < gutter < item.right:
        return False
    if isinstance(item, PlacedTable) or any(phrase.left < gutter < phrase.right for phrase in item.phrases):
        return True
    # Figures level with a label on the other side are a row of a table as wide as the page.
    right = [phrase for phrase in item.phrases if phrase.left >= gutter]
    is_level = abs(right[0].words[0].baseline - item.phrases[0].words[0].baseline) < 0.1 * item.size
    if right[0].is_value:
        return is_level and right[-1].is_value and not any(map(_is_prose, right))
    first = item.phrases[0]
    is_label = (
        first.text[0].isupper() and first.right < gutter - (7 if has_prose and _is_prose(first) else 2) * item.size
    )
    return is_level and is_label and any(phrase.is_value for phrase in right)


def _bands(items: list[Item], gutter: float, whole: Extent) -> list[Band]:
    bands: list[Band] = []
    clear: list[Item] = []
    # Most lines of prose start in mid-sentence, and few labels do.
    starts = [phrase.text[0] for phrase in _prose_in(items) if phrase.right < gutter]
    has_prose = 5 * sum(map(str.islower, starts)) > 2 * len(starts)
    for item in items:
        if _crosses(item, gutter, has_prose):
            bands += [(clear, _prose_beside(clear, gutter, whole)), ([item], 0)]
            clear = []
        else:
            clear.append(item)
    return [*bands, (clear, _prose_beside(clear, gutter, whole))]


def _prose_beside(band: list[Item], gutter: float, whole: Extent) -> int:
    if not any(item.left < gutter for item in band) or not any(item.right > gutter for item in band):
        return 0
    if _is_statement(band, gutter):
        return 0
    prose = _prose_in(band)
    left = sum(p.right <= gutter and p.right - p.left > 0.7 * min(gutter - whole.left, whole.width / 3) for p in prose)
    right = sum(p.left >= gutter and p.right - p.left > 0.7 * min(whole.right - gutter, whole.width / 3) for p in prose)
    # Short labels level with prose are a table of definitions, and long ones level with figures a statement.
    shared = sum(isinstance(item, PdfLine) and item.left < gutter < item.right and _is_level(item) for item in band)
    return left + right if min(left, right) > 1 or (max(left, right) > 4 and 3 * shared < max(left, right)) else 0


def _is_statement(band: list[Item], gutter: float) -> bool:
    """Whether labels stand on the left and bare figures on the right, even if a little above or below them."""
    lines = [item for item in band if isinstance(item, PdfLine)]
    labels = [line.phrases[0].text for line in lines if line.left < gutter]
    right = [own for line in lines if (own := [phrase for phrase in line.phrases if phrase.left >= gutter])]
    bare = sum(all(phrase.is_value for phrase in own) for own in right)
    return 2 * bare > len(right) and 5 * sum(label[0].islower() for label in labels) < 2 * len(labels)


def _is_level(line: PdfLine) -> bool:
    return abs(line.phrases[0].words[0].baseline - line.phrases[-1].words[0].baseline) < 0.02 * line.size


def sides(band: list[Item], gutter: float) -> list[list[Item]]:
    words = [word for item in band if isinstance(item, PdfLine) for word in item.words]
    tables = [item for item in band if isinstance(item, PlacedTable)]
    return [
        [*lines_of(w for w in words if (w.left < gutter) == left), *(t for t in tables if (t.left < gutter) == left)]
        for left in (True, False)
    ]
