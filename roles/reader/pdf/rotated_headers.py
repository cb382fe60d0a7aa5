"""Reads column headers that are printed vertically."""

from msgspec.structs import replace

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.frame import Frame, Rect, upright_rect
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.layout import Word
from swarm.roles.reader.pdf.lines import lines_of

_MAX_WORDS = 200
_REACH = 4  # Font sizes from a heading down to the first figures.


def set_upright(turned: list[Word], others: list[Word]) -> list[Word]:
    """Each as one narrow word among the `others`. None, unless all stand in a row above columns of figures."""
    lines = lines_of(turned) if others and len(turned) <= _MAX_WORDS else []
    if len(lines) < 2 or any(len(line.phrases) > 1 for line in lines):
        return []
    groups = [[lines[0]]]
    for line in lines[1:]:
        if line.baseline - groups[-1][-1].baseline > 1.35 * line.size:
            groups.append([])
        groups[-1].append(line)
    frame, size = others[0].frame, lines[0].size
    rects = [
        _moved(
            (min(it.left for it in own), own[0].baseline - size, max(it.right for it in own), own[-1].baseline),
            turned[0].frame,
            frame,
        )
        for own in groups
    ]
    foot = max(rect[3] for rect in rects)
    below = [word for word in others if 0 < word.baseline - foot < _REACH * size and known.VALUE.fullmatch(word.text)]
    heads = sum(
        any(word.left - size < right and left < word.right + size for word in below) for left, _, right, _ in rects
    )
    if heads < max(2, len(groups) - 1):
        return []
    return [
        replace(
            own[0].words[0],
            text=join([line.text for line in own]),
            left=left + size / 3,
            right=right - size / 3,
            baseline=foot,
            frame=frame,
        )
        for own, (left, _, right, _) in zip(groups, rects, strict=True)
    ]


def _moved(rect: Rect, source: Frame, target: Frame) -> Rect:
    return upright_rect(upright_rect(rect, source.direction), target.direction)
