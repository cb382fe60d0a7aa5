"""Draws crops, in a child process. Lengths are points from the top left corner of the page, turned upright."""

import io
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import msgspec
import pypdfium2

from swarm.page.drawn import Box, Crop, Order, Wanted
from swarm.page.locating import Squeezed, locate
from swarm.roles.reader.pdf.words import main_direction
from swarm.state.document import Span

SCALE = 2.0  # Pixels to a point.
MOST_PIXELS = 1400  # On either side.
ABOVE, BELOW, MARGIN = 28, 22, 8
NEAR = 330  # How far above its numbers a table's head may stand and be shown.
FEW_CHARACTERS = 20  # A scan may bear a stamp, and keeps the turn that its file gives it.
_UPRIGHT = {(1, 0): 0, (0, 1): 90, (-1, 0): 180, (0, -1): 270}  # The turn that text in each direction needs.
_GRID = 100_000  # pdfium gives places on a device only in whole pixels.


def draw(work: str, data: bytes, pdf: bytes) -> bytes:
    """A crop for each that is wanted, or null if its page cannot be drawn, until the room or the time is used up."""
    order = msgspec.json.decode(data, type=Order)
    crops: dict[str, Crop | None] = {}
    room, deadline = order.room, time.monotonic() + order.seconds
    sheets: dict[int, _Sheet] = {}
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        for wanted in order.wanted:
            try:
                with closing(document[wanted.page - 1]) as page:
                    if wanted.page not in sheets:
                        sheets[wanted.page] = _Sheet(page, *order.pages[wanted.page])
                    crops[wanted.name] = crop = _crop(page, sheets[wanted.page], wanted)
                    room -= len(crop.image)
            except (pypdfium2.PdfiumError, ValueError):
                crops[wanted.name] = None
            if room <= 0 or time.monotonic() > deadline:
                break
    return msgspec.json.encode(crops)


class _Sheet:
    def __init__(self, page: Any, start: int, text: str) -> None:
        with closing(page.get_textpage()) as own:
            if own.count_chars() > FEW_CHARACTERS:
                page.set_rotation(_UPRIGHT[main_direction(own.raw)])
        width, height = page.get_size()
        self.whole: Box = (0, 0, width, height)
        characters = list(_characters(page))
        self.boxes = [box for _, box in characters]
        by_line = [index for line in _lines(range(len(characters)), self.boxes) for index in line]
        # As the file lists them, which keeps columns of prose apart, and as they stand, which keeps rows together.
        self._orders = [Squeezed((i, characters[i][0]) for i in way) for way in (range(len(characters)), by_line)]
        self._stored = Squeezed(enumerate(text, start))

    def find(self, span: Span) -> list[Box]:
        lines = _lines(locate(span, self._stored, self._orders), self.boxes)
        return [_union(self.boxes[index] for index in line) for line in lines]


def _characters(page: Any) -> Iterator[tuple[str, Box]]:
    width, height = page.get_size()
    # The page may be turned or cropped. Three corners give the map from its own coordinates to these.
    to_page = pypdfium2.PdfPosConv(page, (0, 0, _GRID, _GRID, 0)).to_page
    (x0, y0), (x1, y1), (x2, y2) = to_page(0, 0), to_page(_GRID, 0), to_page(0, _GRID)

    def shown(x: float, y: float) -> tuple[float, float]:
        x, y = x - x0, y - y0
        return (x * (x1 - x0) + y * (y1 - y0)) / width, (x * (x2 - x0) + y * (y2 - y0)) / height

    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            if 0x20 < (code := pypdfium2.raw.FPDFText_GetUnicode(text, index)) <= 0x10FFFF:
                left, bottom, right, top = text.get_charbox(index, loose=True)
                (a, b), (c, d) = shown(left, bottom), shown(right, top)
                if 0 <= a + c <= 2 * width and 0 <= b + d <= 2 * height and not chr(code).isspace():
                    yield chr(code), (min(a, c), min(b, d), max(a, c), max(b, d))


def _lines(indexes: Iterable[int], boxes: Sequence[Box]) -> list[list[int]]:
    lines: list[list[int]] = []
    reach = -math.inf
    for index in sorted(indexes, key=lambda index: boxes[index][1] + boxes[index][3]):
        _, top, _, bottom = boxes[index]
        if (middle := (top + bottom) / 2) > reach:
            lines.append([])
            reach = middle + (bottom - top) / 2
        lines[-1].append(index)
    return [sorted(line, key=lambda index: boxes[index][0]) for line in lines]


def _union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _frame(sheet: _Sheet, numbers: list[Box], setting: list[Box]) -> Box:
    """Whole lines, from a little above the numbers or their table's head to a little below them."""
    _, top, _, bottom = _union(numbers)
    top = min([top - ABOVE, *(box[1] - MARGIN for box in setting if top - NEAR < box[1] < top)])
    left, top, right, bottom = _union(box for box in sheet.boxes if box[3] > top and box[1] < bottom + BELOW)
    above = max((box[3] for box in sheet.boxes if box[3] <= top), default=0)
    below = min((box[1] for box in sheet.boxes if box[1] >= bottom), default=sheet.whole[3])
    return (
        max(0, left - MARGIN),
        max(above, top - MARGIN),
        min(sheet.whole[2], right + MARGIN),
        min(below, bottom + MARGIN),
    )


def _crop(page: Any, sheet: _Sheet, wanted: Wanted) -> Crop:
    """The whole page, unless every number was found in it."""
    found = {span.start: boxes for span in wanted.numbers if (boxes := sheet.find(span))}
    left, top, right, bottom = _, _, width, height = sheet.whole
    if len(found) == len(wanted.numbers):
        numbers = [box for boxes in found.values() for box in boxes]
        left, top, right, bottom = _frame(sheet, numbers, [box for span in wanted.setting for box in sheet.find(span)])
    across, down = right - left, bottom - top
    scale = min(SCALE, MOST_PIXELS / max(across, down, 1))
    with closing(page.render(scale, crop=(left, height - bottom, width - right, top))) as bitmap:
        picture, file = bitmap.to_pil(), io.BytesIO()
        picture.save(file, "WEBP", quality=70, method=1)

    def share(box: Box) -> Box:
        a, b, c, d = (box[0] - left) / across, (box[1] - top) / down, (box[2] - left) / across, (box[3] - top) / down
        return round(a, 4), round(b, 4), round(c, 4), round(d, 4)

    boxes_by_start = {start: list(map(share, boxes)) for start, boxes in found.items()}
    return Crop(image=file.getvalue(), size=picture.size, boxes=boxes_by_start)
