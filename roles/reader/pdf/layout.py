"""The geometry types of a page. Lengths are points, x grows rightwards and y downwards, with the text upright."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from enum import Enum

import msgspec

from swarm.roles.reader.blocks import TableRow, WordBox
from swarm.roles.reader.pdf.frame import Frame
from swarm.roles.reader.pdf.vocabulary import DIGIT


class Word(msgspec.Struct, array_like=True, gc=False):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    italic: bool
    spaced: bool  # The file has white space before it.
    frame: Frame


def boxes_of(words: Iterable[Word]) -> list[WordBox]:
    boxes: list[WordBox] = []
    for word in words:
        if not word.text.isalpha() and DIGIT.search(word.text):
            top, bottom = word.baseline - 0.9 * word.size, word.baseline + 0.25 * word.size
            a, b, c, d = word.frame.shown((word.left, top, word.right, bottom))
            boxes.append((word.text.removesuffix("-"), (round(a, 1), round(b, 1), round(c, 1), round(d, 1))))
    return boxes


class PdfPhrase(msgspec.Struct, array_like=True, gc=False):
    """Words of one line that stand close together: a line of prose, or a table cell's share of the line."""

    words: list[Word]
    text: str
    is_value: bool  # A number, or what a table prints in place of one.

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def extent(self) -> "Extent":
        return Extent(self.left, self.right)


class PdfLine(msgspec.Struct):
    phrases: list[PdfPhrase]  # Left to right; never empty.
    baseline: float
    size: float
    bold: bool
    italic: bool

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return self.phrases[-1].right

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]


class RuleLine(msgspec.Struct, order=True):
    """A drawn line. A horizontal one lies at y = `at` and runs from x = `start` to `end`; a vertical one likewise."""

    at: float
    start: float
    end: float


def rules_between(rules: list[RuleLine], low: float, high: float) -> list[RuleLine]:
    return rules[bisect_left(rules, low, key=lambda r: r.at) : bisect_right(rules, high, key=lambda r: r.at)]


class Extent(msgspec.Struct, order=True):
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    def holds(self, x: float) -> bool:
        return self.left < x < self.right

    def overlaps(self, other: "Extent | PdfPhrase") -> bool:
        return self.left < other.right and other.left < self.right


class Patch(msgspec.Struct):
    """A filled shape."""

    x: Extent
    y: Extent
    colour: object


class PlacedTable(msgspec.Struct):
    header: list[TableRow]
    body: list[TableRow]
    columns: list[Extent]
    baseline: float  # Of its first line.
    ruled: bool = False  # Then its header rows, if it has any, are the first of `body`.
    is_chart: bool = False

    @property
    def left(self) -> float:
        return self.columns[0].left

    @property
    def right(self) -> float:
        return self.columns[-1].right


class Loss(Enum):
    """What a page shows and could not be read."""

    PICTURE = "picture"
    FONT = "font"
    COMMENT = "comment"


class Page(msgspec.Struct):
    number: int
    left: float
    right: float
    top: float
    bottom: float
    lines: list[PdfLine]
    tables: list[PlacedTable] = []  # The fully ruled ones. Their words are not in `lines`.
    rules: list[RuleLine] = []  # Horizontal, from the top down.
    turned: list["Page"] = []  # The page again for each other direction that text runs in.
    slanted: str = ""  # Text that runs along neither edge.
    losses: set[Loss] = set()
    recognised: bool = False  # Its words come from OCR.


def extent_of(*things: Extent | PdfLine | PlacedTable) -> Extent:
    return Extent(min(thing.left for thing in things), max(thing.right for thing in things))
