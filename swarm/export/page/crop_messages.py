"""The request and reply of the crop process."""

from collections.abc import Iterable

import msgspec

Rect = tuple[float, float, float, float]  # Left, top, right and bottom.


def union(boxes: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


class CropArea(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    page: int
    numbers: dict[int, list[Rect]]  # By a number's offset, its boxes on the page as shown. None may be known.
    setting: list[Rect]  # To be in the picture too, if they stand near.


class CropRequest(msgspec.Struct, frozen=True, kw_only=True):
    wanted: list[CropArea]  # The most important first.
    room: int  # Bytes.
    seconds: float


class Crop(msgspec.Struct, frozen=True, kw_only=True):
    image: bytes  # WebP.
    size: tuple[int, int]  # Pixels.
    boxes: dict[int, list[Rect]]  # By a number's offset, one for each of its lines, as shares of the picture.
