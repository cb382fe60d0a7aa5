"""Finds the elements of a Word document that print a span of its stored text.

The reader joins, repeats and reorders what it finds. So the two texts are compared by their letters and digits alone,
and a number is found by as much of its surroundings as they share.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

from swarm.roles.reader.blocks import Table
from swarm.roles.reader.office.archive import Package
from swarm.roles.reader.office.word import Walker
from swarm.roles.reader.office.word_styles import W
from swarm.roles.reader.styled_lines import Item

_LETTER = re.compile(r"[^\W_]")
_SURROUNDINGS = ((60, 60), (20, 20), (60, 0), (0, 60), (8, 8), (20, 0), (0, 20), (8, 0), (0, 8), (3, 3))


class Point(NamedTuple):
    part: str
    element: Any
    offset: int  # In its text.


class _Recorder(Walker):
    def __init__(self, package: Package, body: Any) -> None:
        super().__init__(package, body)
        self.printed: list[tuple[str, Any, str]] = []

    def _text(self, element: Any, font: str | None) -> str:
        if (text := super()._text(element, font)) and element.tag != f"{W}ruby":
            self.printed.append((self._part, element, text))
        return text

    def _linked(self, link: Any) -> list[Item]:
        for item in (items := super()._linked(link)):
            texts = (cell.text for row in item.rows for cell in row.cells) if isinstance(item, Table) else [item.text]
            self.printed.append((self._part, link, " ".join(texts)))
        return items


class _Letters:
    def __init__(self, text: str) -> None:
        self.offsets = [found.start() for found in _LETTER.finditer(text)]
        plain = {ord(c): unicodedata.normalize("NFKC", c)[0] for c in set(text)}  # The reader raises a note's digits.
        self.text = "".join(_LETTER.findall(text)).translate(plain)

    def starts(self, wanted: str) -> list[int]:
        found = [self.text.find(wanted)]
        while found[-1] >= 0:
            found.append(self.text.find(wanted, found[-1] + 1))
        return found[:-1]


class Places:
    def __init__(self, package: Package, body: Any, stored: str) -> None:
        recorder = _Recorder(package, body)
        recorder.items(body)
        list(recorder.take_notes())
        self._printed = recorder.printed
        self._starts = [0, *accumulate(len(text) for _, _, text in self._printed)]
        self._whole, self._stored_text = "".join(text for _, _, text in self._printed), stored
        self._own, self._stored = _Letters(self._whole), _Letters(stored)

    def of(self, start: int, end: int) -> tuple[Point, Point] | None:
        """Before its first character, and after its last."""
        first, stop = (bisect_left(self._stored.offsets, offset) for offset in (start, end))
        if first == stop or (at := self._match(first, stop)) is None:
            return None
        left, right = self._own.offsets[at], self._own.offsets[at + stop - first - 1] + 1
        before = self._stored_text[start : self._stored.offsets[first]]
        after = self._stored_text[self._stored.offsets[stop - 1] + 1 : end]
        left -= len(before) * self._whole.endswith(before, 0, left)
        right += len(after) * self._whole.startswith(after, right)
        last = self._point(right - 1)
        return self._point(left), last._replace(offset=last.offset + 1)

    def _match(self, first: int, stop: int) -> int | None:
        """Of passages that are alike, the one with the same rank, or else the one that stands as far in."""
        for before, after in _SURROUNDINGS:
            opening = max(first - before, 0)
            wanted = self._stored.text[opening : stop + after]
            if found := self._own.starts(wanted):
                alike, expected = self._stored.starts(wanted), opening * len(self._own.text) / len(self._stored.text)
                nearest = min(found, key=lambda at: abs(at - expected))
                return (found[alike.index(opening)] if len(alike) == len(found) else nearest) + first - opening
        return None

    def _point(self, offset: int) -> Point:
        part, element, _ = self._printed[index := bisect_right(self._starts, offset) - 1]
        return Point(part, element, offset - self._starts[index])
