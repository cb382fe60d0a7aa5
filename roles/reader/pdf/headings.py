"""Detects headings and their levels, by numbering or else by font."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.continuations import Part
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.prose import PdfPassage

MAX_HEADING = 160
LARGER = 1.15  # Than the body's type, to stand out from it.
_MAX_FIGURE_PARTS = 12
_MAX_PAGES_APART = 40  # Two headings that count on from each other.


class _Heading(Struct, eq=False):
    index: int
    passage: PdfPassage
    rank: tuple[float, ...]  # Greater is further out.
    before: "_Heading | None" = None  # The one that it counts on from.
    has_next: bool = False


def body_size_of(parts: list[Part]) -> float:
    sizes: Counter[float] = Counter()
    for part in parts:
        if isinstance(part, PdfPassage):
            sizes[round(part.size, 1)] += sum(len(line.text) for line in part.lines)
    return max(sizes, key=lambda size: sizes[size], default=0.0)


def heading_levels(parts: list[Part], body_size: float) -> dict[int, int]:
    """By their index among the parts. 1 is the outermost."""
    captions = set(_in_figures(parts, body_size))
    headings = [
        _Heading(index, part, rank)
        for index, part in enumerate(parts)
        if isinstance(part, PdfPassage) and index not in captions
        if (rank := _rank(part, body_size, is_numbered=_is_numbered_line(parts, index, body_size)))
    ]
    _link(headings)
    levels: dict[int, int] = {}
    path: list[_Heading] = []
    for heading in headings:
        if heading.before in path:
            del path[path.index(heading.before) :]
        else:
            while path and path[-1].rank <= heading.rank and not _holds(path[-1], heading):
                path.pop()
        path.append(heading)
        levels[heading.index] = len(path)
    return levels


def _holds(outer: _Heading, inner: _Heading) -> bool:
    """What stands between "Note 3" and "Note 4" is part of the first, unless its type is plainly larger."""
    return outer.has_next and inner.passage.size < LARGER * outer.passage.size and not inner.before


def _link(headings: list[_Heading]) -> None:
    """Find the heading that each one counts on from: of the same form and type, and one less or continued."""
    latest: dict[tuple[object, ...], tuple[int, _Heading]] = {}
    for heading in headings:
        first = heading.passage.lines[0]
        if found := known.NUMBERING.match(first.text):
            number = int(found["digits"]) if found["digits"] else ord(found["sign"] or found["letter"])
            form = _form(found), heading.rank[:3]
            last, before = latest.get(form, (0, None))
            if before and 0 <= number - last <= 1 and first.page - before.passage.lines[0].page < _MAX_PAGES_APART:
                heading.before, before.has_next = before, True
            latest[form] = number, heading


def _form(numbering: re.Match[str]) -> tuple[str, str, bool]:
    return numbering["lead"].lower(), numbering["end"], bool(numbering["digits"])


def _in_figures(parts: list[Part], body_size: float) -> Iterator[int]:
    """The passages from a figure's title to the line that names its source. They head none of the text after it."""
    for index, source in enumerate(parts):
        if not (isinstance(source, PdfPassage) and any(known.SOURCE.match(line.text) for line in source.lines)):
            continue
        for after, part in enumerate(parts[index : index + 4], index):  # The publisher's name may close it.
            if not (isinstance(part, PdfPassage) and part.size < 1.05 * source.size < body_size):
                break
            yield after
        for before in range(index - 1, max(index - _MAX_FIGURE_PARTS, -1), -1):
            if isinstance(part := parts[before], PdfPassage):
                is_body = not part.bold and not part.italic and part.size > 0.95 * body_size
                has_subtitle = isinstance(below := parts[before + 1], PdfPassage) and below.size < 0.9 * body_size
                if (
                    is_body
                    or part.size > (1.3 if has_subtitle else LARGER) * body_size
                    or part.lines[0].page != source.lines[0].page
                ):
                    break
                yield before
                if part.bold and part.size > 0.9 * body_size:
                    break


def _is_numbered_line(parts: list[Part], index: int, body_size: float) -> bool:
    """A line such as "(b) Deferred tax" in plain type, which is neither a footnote nor an item of a list."""
    before, part, after = parts[index - 1], parts[index], parts[min(index + 1, len(parts) - 1)]
    assert isinstance(part, PdfPassage)
    text = part.lines[0].text
    found = known.NUMBERING.match(text)
    if not found or not (found["end"] or found["sign"]) or part.size < 0.97 * body_size:
        return False
    if not text[found.end() : found.end() + 1].isupper() or known.OPEN_ENDED.search(text[-12:]):
        return False
    twins = (known.NUMBERING.match(other.lines[0].text) for other in (before, after) if isinstance(other, PdfPassage))
    if any(twin and _form(twin) == _form(found) for twin in twins):
        return False
    return not (isinstance(before, PdfPassage) and before.lines[-1].text.endswith(":"))


def _rank(passage: PdfPassage, body_size: float, *, is_numbered: bool) -> tuple[float, ...] | None:
    """None for a paragraph. A line that states an amount is always one, so that the amount is read."""
    if len(passage.lines) > 3 or passage.lines[0].page != passage.lines[-1].page or passage.tabular:
        return None
    text = join([line.text for line in passage.lines])
    if len(text) > MAX_HEADING or (passage.size < 0.8 * body_size and not passage.bold):
        return None
    if sum(char.isalpha() for char in text) < 2 or (
        text[0].islower() and not text[1].isupper() and not known.NUMBERING.match(text)
    ):
        return None
    numbering = next((n for n, pattern in enumerate(known.NUMBERED_HEADINGS) if pattern.match(text)), None)
    is_aside = (
        text[0] in "(（%" and numbering is None and not (is_numbered or (passage.bold and known.NUMBERING.match(text)))
    )
    if is_aside or known.FIGURE_CAPTION.match(text) or known.SCALE.search(text):
        return None
    if known.AMOUNT.search(text) or known.BULLET.match(text):
        return None
    if text.endswith((".", "。", ",", "，", ";", "；")) and not known.ABBREVIATION.search(text):
        return None
    is_short = len(passage.lines) == 1 and len(text) < 80 and not text.endswith((":", "："))
    is_capitals = text.isupper() and not known.CJK.search(text)
    is_marked = is_short and (
        passage.italic or is_capitals or is_numbered or (numbering is not None and len(text) < 30)
    )
    if not (passage.bold or passage.size > LARGER * body_size or is_marked):
        return None
    if numbering is not None:
        return (2 - numbering / 10, 0)
    is_centred = passage.centred and passage.size > 0.95 * body_size
    return (is_centred, round(passage.size), passage.bold, is_capitals, not passage.italic)
