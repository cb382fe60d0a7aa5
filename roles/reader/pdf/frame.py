"""Converts between page, upright-text and display coordinates."""

from typing import Any

import msgspec

# The cosine and sine of the direction in which text runs, in the page's own coordinates.
Direction = tuple[int, int]
Rect = tuple[float, float, float, float]  # The least x and y, then the greatest.

_SHOWN = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}  # The direction that each rotation makes upright.


def upright(x: float, y: float, direction: Direction) -> tuple[float, float]:
    """From the page's own coordinates, and also back to them."""
    cos, sin = direction
    return x * cos + y * sin, x * sin - y * cos


def upright_rect(rect: Rect, direction: Direction) -> Rect:
    (a, b), (c, d) = upright(rect[0], rect[1], direction), upright(rect[2], rect[3], direction)
    return min(a, c), min(b, d), max(a, c), max(b, d)


class Frame(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A page, turned so that the text of one direction is upright."""

    direction: Direction
    shown_direction: Direction
    box: Rect  # In its own coordinates.

    @classmethod
    def as_shown(cls, page: Any) -> "Frame":
        direction = _SHOWN[page.get_rotation()]
        return cls(direction, direction, page.get_bbox())

    @property
    def edges(self) -> Rect:
        return upright_rect(self.box, self.direction)

    @property
    def rotation(self) -> int:
        """In degrees clockwise."""
        return next(degrees for degrees, direction in _SHOWN.items() if direction == self.direction)

    def own(self, shown: Rect) -> Rect:
        """From the page as shown to its own coordinates."""
        x, y, _, _ = upright_rect(self.box, self.shown_direction)
        return upright_rect((shown[0] + x, shown[1] + y, shown[2] + x, shown[3] + y), self.shown_direction)

    def shown(self, rect: Rect) -> Rect:
        """From the top left corner of the page as a viewer shows it."""
        if self.direction != self.shown_direction:
            rect = upright_rect(upright_rect(rect, self.direction), self.shown_direction)
        x, y, _, _ = upright_rect(self.box, self.shown_direction)
        return rect[0] - x, rect[1] - y, rect[2] - x, rect[3] - y
