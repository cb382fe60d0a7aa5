"""Detects scanned pages, and reads them with RapidOCR and the models in its package."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from statistics import median
from typing import Any

from PIL import Image

from swarm.roles.reader.line_breaks import width
from swarm.roles.reader.pdf.frame import Frame
from swarm.roles.reader.pdf.graphics import PICTURE_SHARE, picture_share
from swarm.roles.reader.pdf.layout import Word
from swarm.roles.reader.pdf.objects import IMAGE, Painted, switched
from swarm.state.precompiled import compiled

_MAX_STAMP = 800  # Characters printed on a scan that fills its page, and fewer on a smaller one.
_GLANCE = 800  # Pixels on the longer side, at which lines of type still stand apart.
_MIN_LINES = 4
_PIXELS = 2000  # On the longer side, which is the most that the engine looks at.
_TYPE_SHARE = 0.75  # Of the height of the box that the engine draws around a line.
_WORD = compiled(r"\S+")
# The engine tends to see a space, or a full-width mark, where a separator stands between digits.
_SPLIT_NUMBER = compiled(r"(?<=\d)(?:(?:, |，)(?=\d{3}(?!\d))|(\. |．)(?=\d))")


def is_scan(page: Any, objects: list[Painted], characters: int) -> bool:
    """Whether the page has little text of its own, and its pictures show lines of ink on paper, as no photo does."""
    share = min(picture_share(objects, page.get_bbox()), 1)
    if share < PICTURE_SHARE or characters > _MAX_STAMP * share:
        return False
    with switched((item for item in objects if item.kind != IMAGE), on=False):
        picture = page.render(scale=_GLANCE / max(page.get_size()), grayscale=True).to_pil().convert("L")
    # The edges of a scan are often black.
    picture = picture.crop(
        (picture.width // 20, picture.height // 50, picture.width * 19 // 20, picture.height * 49 // 50)
    )
    shades = picture.histogram()
    paper = max(range(160, 256), key=shades.__getitem__)
    if sum(shades[: paper - 30]) > 0.3 * share * sum(shades):
        return False
    ink = picture.point([255] * (paper - 50) + [0] * (306 - paper))
    rows = ink.resize((1, ink.height), Image.Resampling.BOX).tobytes()
    rules = min(row for row in rows if row) if any(rows) else 0  # What the upright lines of a table add to every row.
    heights = [len(list(run)) for is_inked, run in groupby(rows, key=lambda row: row > min(rules, 4)) if is_inked]
    return sum(2 < height < _GLANCE / 30 for height in heights) >= _MIN_LINES


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR  # It is optional.

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})


def recognise(page: Any, frame: Frame) -> list[Word]:
    """`frame` is the page as it is shown."""
    scale = _PIXELS / max(page.get_size())
    result = _engine()(page.render(scale=scale).to_pil().convert("RGB"))
    if not getattr(result, "txts", None):
        return []
    boxes = [(box / scale).tolist() for box in result.boxes]  # Corners, clockwise from the top left.
    usual = median(box[3][1] - box[0][1] for box in boxes)
    # A page is rarely scanned straight, and its long lines show by how much.
    slope = median([(b[1] - a[1]) / (b[0] - a[0]) for a, b, *_ in boxes if b[0] - a[0] > 8 * usual] or [0])
    lines = zip(boxes, result.txts, strict=True)
    return [word for box, text in lines for word in _words(text, box, usual, slope, frame)]


def _words(text: str, box: list[list[float]], usual: float, slope: float, frame: Frame) -> Iterator[Word]:
    text = _SPLIT_NUMBER.sub(lambda found: "." if found[1] else ",", text.strip())
    x, y = (sum(corner[axis] for corner in box) / 4 for axis in (0, 1))
    height = box[3][1] - box[0][1]
    # Boxes vary with the letters in them, so only a clear difference is one of type size.
    size = _TYPE_SHARE * (height if height > 1.5 * usual else usual)
    length = max(box[1][0] - box[0][0] - size / 3, 1)
    left, advance = frame.edges[0] + x + slope * y - length / 2, length / max(width(text), 1)
    for word in _WORD.finditer(text):
        start = left + advance * width(text[: word.start()])
        end = start + advance * width(word.group())
        baseline = frame.edges[1] + y - slope * x + size / 3
        yield Word(word.group(), start, end, baseline, size, bold=False, italic=False, spaced=True, frame=frame)
