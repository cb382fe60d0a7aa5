"""Groups lines into paragraphs and possible headings."""

from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from msgspec import Struct

from swarm.roles.reader.blocks import WordBox
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.layout import Extent, PdfLine, boxes_of

_USUAL_LEADING = 1.3  # In font sizes.


class Printed(NamedTuple):
    """What is kept of a line."""

    text: str
    page: int
    boxes: list[WordBox]


class PdfPassage(Struct):
    lines: list[Printed]
    size: float
    bold: bool
    italic: bool
    centred: bool = False
    indented: bool = False  # Its first line, against the rest or the margin.
    runs_on: bool = False  # Its last line is full, so it may go on in the next column or page.
    tabular: bool = False  # Wide gaps part it, as they do the headings of columns.


def passages(lines: list[PdfLine], margins: Extent, page: int) -> list[PdfPassage]:
    found = []
    for block in _blocks(lines, margins):
        right = max(line.right for line in block)
        groups = [[block[0]]]
        for above, line in pairwise(block):
            if _starts_passage(above, line, right, margins):
                groups.append([])
            groups[-1].append(line)
        found += [_passage(group, margins, page) for group in groups]
    return found


def _blocks(lines: list[PdfLine], margins: Extent) -> list[list[PdfLine]]:
    """Runs of lines of one size with no extra space between them."""
    wrapped = [
        (line.baseline - above.baseline) / line.size
        for above, line in pairwise(lines)
        if above.right - above.left > 0.7 * margins.width and not known.SENTENCE_END.search(above.text[-6:])
    ]
    leading = min(median_low(wrapped), 3.2) if wrapped else _USUAL_LEADING
    blocks: list[list[PdfLine]] = []
    for line in lines:
        above = blocks[-1][-1] if blocks else None
        if above and abs(line.size - above.size) < 0.12 * line.size:
            limit = max(1.2 * leading, 1.7 if line.text[0].islower() else 1.4)
            if line.baseline - above.baseline < limit * line.size:
                blocks[-1].append(line)
                continue
        blocks.append([line])
    return blocks


def _is_full(line: PdfLine, right: float, following: PdfLine | None) -> bool:
    """Whether the next word would not have fitted on the line."""
    word = following.phrases[0].words[0] if following else None
    if word is None:
        return line.right + 7 * line.size > right
    needed = word.right - word.left if not known.CJK.search(word.text) else 0
    return line.right + needed + (1.5 if needed else 2.5) * line.size > right or line.right + 4 * line.size > right


def _is_tabular(line: PdfLine) -> bool:
    return any(b.left - a.right > 2.5 * line.size for a, b in pairwise(line.phrases))


def _starts_passage(above: PdfLine, line: PdfLine, right: float, margins: Extent) -> bool:
    first = line.phrases[0].words[0].text
    has_ended = known.SENTENCE_END.search(above.text[-6:]) is not None
    if known.BULLET.match(first) or _is_tabular(line) or (has_ended and known.MARKER.fullmatch(first)):
        return True
    if first[0].islower() and not has_ended:
        return False
    if first[0] == "(" and known.SCALE.search(line.text) and (above.bold or above.text.isupper()):
        return True
    if known.SOURCE.match(line.text) or (above.bold and line.bold and _counts(line)):
        return True
    if above.bold != line.bold and (above.bold or has_ended):
        return True
    is_wide = above.right - above.left > 0.5 * margins.width
    if not (is_wide and _is_full(above, right, line)):
        return has_ended or not known.OPEN_ENDED.search(above.text[-12:])
    if _is_centred(above, margins) and _is_centred(line, margins):
        return not _is_full(above, margins.right - (above.left - margins.left), line)
    return has_ended and line.left > above.left + 0.8 * line.size and not _is_item(above)


def _counts(line: PdfLine) -> bool:
    found = known.NUMBERING.match(line.text)
    return bool(found and found["end"])


def _is_item(line: PdfLine) -> bool:
    return known.MARKER.fullmatch(line.phrases[0].words[0].text) is not None


def _is_centred(line: PdfLine, margins: Extent) -> bool:
    inset = line.left - margins.left
    return inset > 3 * line.size and abs(inset - (margins.right - line.right)) < 3 * line.size


def _passage(lines: list[PdfLine], margins: Extent, page: int) -> PdfPassage:
    first, last = lines[0], lines[-1]
    margin = last.left if len(lines) > 1 else margins.left
    return PdfPassage(
        [Printed(line.text, page, boxes_of(line.words)) for line in lines],
        first.size,
        bold=all(line.bold for line in lines),
        italic=all(line.italic for line in lines),
        centred=all(_is_centred(line, margins) for line in lines),
        indented=first.left > margin + 0.8 * first.size,
        runs_on=_is_full(last, margins.right, None) and last.right - last.left > 12 * last.size,
        tabular=_is_tabular(first) and (len(first.phrases) > 2 or not known.NUMBERING.match(first.text)),
    )
