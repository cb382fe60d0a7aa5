"""Renders crops in a child process. Lengths are points from the top left corner of the page."""

import io
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import msgspec
import pypdfium2
from PIL import Image

from swarm.export.page.crop_messages import Crop, CropArea, CropRequest, Rect, union
from swarm.roles.reader.pdf.frame import Frame, upright_rect
from swarm.roles.reader.pdf.words import direction_at

SCALE = 2.0  # Pixels to a point.
MAX_PIXELS = 1400  # On either side.
ABOVE, BELOW, MARGIN = 28, 22, 8
NEAR = 330  # How far above its numbers a table's head may stand and be shown.
_INK = [255] * 200 + [0] * 56  # For each shade of grey.


def draw(work: str, data: bytes, pdf: bytes) -> bytes:
    """A crop for each that is wanted, or null if its page cannot be drawn, until the room or the time is used up."""
    order = msgspec.json.decode(data, type=CropRequest)
    crops: dict[str, Crop | None] = {}
    room, deadline = order.room, time.monotonic() + order.seconds
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        document.init_forms()
        for wanted in order.wanted:
            try:
                with closing(document[wanted.page - 1]) as page:
                    crops[wanted.name] = crop = _crop(page, _upright(page, wanted))
                    room -= len(crop.image)
            except (pypdfium2.PdfiumError, ValueError):
                crops[wanted.name] = None
            if room <= 0 or time.monotonic() > deadline:
                break
    return msgspec.json.encode(crops)


def _upright(page: Any, wanted: CropArea) -> CropArea:
    """Turn the page so that the first number can be read, and the boxes with it."""
    first = next((box for boxes in wanted.numbers.values() for box in boxes), None)
    shown = Frame.as_shown(page)
    if first is None or (direction := direction_at(page, shown.own(first))) in (None, shown.direction):
        return wanted
    turned = Frame(direction, direction, shown.box)
    page.set_rotation(turned.rotation)

    def moved(boxes: list[Rect]) -> list[Rect]:
        return [turned.shown(upright_rect(shown.own(box), turned.direction)) for box in boxes]

    numbers = {start: moved(boxes) for start, boxes in wanted.numbers.items()}
    return msgspec.structs.replace(wanted, numbers=numbers, setting=moved(wanted.setting))


def _frame(picture: Image.Image, scale: float, wanted: CropArea) -> tuple[int, int, int, int]:
    """In pixels: whole lines, from a little above the numbers or their table's head to a little below them."""
    numbers = union(box for boxes in wanted.numbers.values() for box in boxes)
    top = min([numbers[1], *(box[1] for box in wanted.setting if numbers[1] - NEAR < box[1])]) - ABOVE
    ink = picture.convert("L").point(_INK)
    rows, margin = ink.getprojection()[1], round(MARGIN * scale)
    upper = _blank_row(rows, round(top * scale), -2 * margin)
    lower = _blank_row(rows, round((numbers[3] + BELOW) * scale), 2 * margin)
    inked = ink.crop((0, upper, ink.width, lower)).getbbox() or (0, 0, ink.width, lower - upper)
    a, b, c, d = union([(inked[0], upper + inked[1], inked[2], upper + inked[3]), _scaled(numbers, scale)])
    return (
        max(round(a) - margin, 0),
        max(round(b) - margin, upper),
        min(round(c) + margin, ink.width),
        min(round(d) + margin, lower),
    )


def _blank_row(rows: Sequence[int], start: int, reach: int) -> int:
    """The nearest row of pixels that cuts no line of text."""
    near = range(start, start + reach, -1 if reach < 0 else 1)
    return min(max(next((y for y in near if 0 <= y < len(rows) and not rows[y]), start), 0), len(rows))


def _scaled(box: Rect, scale: float) -> Rect:
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale


def _crop(page: Any, wanted: CropArea) -> Crop:
    """The whole page, unless every number has a box."""
    is_whole = not all(wanted.numbers.values())
    width, height = page.get_size()
    scale = min(SCALE, MAX_PIXELS / max(width, height if is_whole else height / 2, 1))
    with closing(page.render(scale)) as bitmap:
        whole, file = bitmap.to_pil(), io.BytesIO()
        left, top, *_ = frame = (0, 0, *whole.size) if is_whole else _frame(whole, scale, wanted)
        picture = whole.crop(frame)
        picture.save(file, "WEBP", quality=70, method=1)

    def share(box: Rect) -> Rect:
        (a, b, c, d), (across, down) = _scaled(box, scale), picture.size
        a, b, c, d = (a - left) / across, (b - top) / down, (c - left) / across, (d - top) / down
        return round(a, 4), round(b, 4), round(c, 4), round(d, 4)

    boxes = {start: list(map(share, own)) for start, own in wanted.numbers.items() if own}
    return Crop(image=file.getvalue(), size=picture.size, boxes=boxes)
