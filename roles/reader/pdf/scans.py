"""The words of a page that is only a picture, recognised by RapidOCR with the models in its package."""

import re
from collections.abc import Iterator
from functools import cache
from statistics import median
from typing import Any

from rapidocr import RapidOCR

from swarm.roles.reader.pdf.layout import Word
from swarm.roles.reader.wrapping import width

_PIXELS = 2000  # On the longer side, which is the most that the engine looks at.
_TYPE_SHARE = 0.75  # Of the height of the box that the engine draws around a line.
_WORD = re.compile(r"\S+")
# The engine tends to see a space, or a full-width mark, where a separator stands between digits.
_SPLIT_NUMBER = re.compile(r"(?<=\d)(?:(?:, |，)(?=\d{3}(?!\d))|(\. |．)(?=\d))")


@cache
def _engine() -> Any:
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})


def recognise(page: Any) -> list[Word]:
    """In points from the top left corner of the page as it is shown."""
    scale = _PIXELS / max(page.get_size())
    result = _engine()(page.render(scale=scale).to_pil().convert("RGB"))
    if not getattr(result, "txts", None):
        return []
    boxes = [(box / scale).tolist() for box in result.boxes]  # Corners, clockwise from the top left.
    usual = median(box[3][1] - box[0][1] for box in boxes)
    # A page is rarely scanned straight, and its long lines show by how much.
    slope = median([(b[1] - a[1]) / (b[0] - a[0]) for a, b, *_ in boxes if b[0] - a[0] > 8 * usual] or [0])
    return [word for box, text in zip(boxes, result.txts, strict=True) for word in _words(text, box, usual, slope)]


def _words(text: str, box: list[list[float]], usual: float, slope: float) -> Iterator[Word]:
    text = _SPLIT_NUMBER.sub(lambda found: "." if found[1] else ",", text.strip())
    x, y = (sum(corner[axis] for corner in box) / 4 for axis in (0, 1))
    height = box[3][1] - box[0][1]
    # Boxes vary with the letters in them, so only a clear difference is one of type size.
    size = _TYPE_SHARE * (height if height > 1.5 * usual else usual)
    length = max(box[1][0] - box[0][0] - size / 3, 1)
    left, advance = x + slope * y - length / 2, length / max(width(text), 1)
    for word in _WORD.finditer(text):
        start = left + advance * width(text[: word.start()])
        end = start + advance * width(word.group())
        yield Word(word.group(), start, end, y - slope * x + size / 3, size, bold=False, italic=False, spaced=True)
