"""What the process that draws crops is asked, and what it answers."""

import msgspec

from swarm.state.document import Span

Box = tuple[float, float, float, float]  # Left, top, right and bottom.


class Wanted(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    page: int
    numbers: list[Span]  # In the source's text.
    setting: list[Span]  # To be in the picture too, if they stand near.


class Order(msgspec.Struct, frozen=True, kw_only=True):
    wanted: list[Wanted]  # The most important first.
    pages: dict[int, tuple[int, str]]  # Where each starts in the source's text, and its text.
    room: int  # Bytes.
    seconds: float


class Crop(msgspec.Struct, frozen=True, kw_only=True):
    image: bytes  # WebP.
    size: tuple[int, int]  # Pixels.
    boxes: dict[int, list[Box]]  # By a number's offset, one for each of its lines, as shares of the picture.
