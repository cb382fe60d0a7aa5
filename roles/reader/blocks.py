"""The blocks that every format's parser returns: headings, paragraphs and tables.

No text here has a line break, or white space at either end.
"""

from dataclasses import dataclass, field

from swarm.state.formulas import HeldNumber
from swarm.state.text.notation import DecimalMark

Address = tuple[str, str]  # A sheet's name and a cell, such as "B7".
# A word with a digit, and its left, top, right and bottom as in `Box`. A text lists them in the order of its words.
WordBox = tuple[str, tuple[float, float, float, float]]


@dataclass(slots=True)
class Heading:
    text: str
    level: int  # 1 is the outermost.
    page: int | None = None  # Counted from 1.
    start: int | None = None  # Where it stands in `Verbatim.text`, if there is one.
    address: Address | None = None
    boxes: list[WordBox] = field(default_factory=list)


@dataclass(slots=True)
class Paragraph:
    text: str
    page: int | None = None
    page_breaks: list[int] = field(default_factory=list)  # Offsets in `text` at which each further page starts.
    start: int | None = None  # Where it stands in `Verbatim.text`, if there is one.
    addresses: list[tuple[int, Address]] = field(default_factory=list)  # Each with its offset in `text`.
    boxes: list[WordBox] = field(default_factory=list)


@dataclass(slots=True)
class TableCell:
    text: str  # Never empty: an empty cell is left out.
    column: int  # Counted from 0.
    width: int = 1
    start: int | None = None  # Where it stands in `Verbatim.text`, if there is one.
    address: Address | None = None
    shown_scale: int = 0  # As in `Cell`.
    shown_places: int = 0
    boxes: list[WordBox] = field(default_factory=list)
    held: HeldNumber | None = None  # Only on a sheet that has formulas.


@dataclass(slots=True)
class TableRow:
    cells: list[TableCell]  # Left to right; never empty.
    indent: int = 0  # Of the row's label. Only the order matters, and only within one table.
    page: int | None = None


@dataclass(slots=True)
class Table:
    rows: list[TableRow]  # Header rows included: the extractor tells them from the rest.


Block = Heading | Paragraph | Table


@dataclass(slots=True)
class Verbatim:
    """A source that is its own layout, so that offsets match the user's file. Every block gives its `start`."""

    text: str
    page_starts: list[int]


@dataclass(slots=True)
class Parsed:
    blocks: list[Block]  # In reading order.
    title: str | None = None
    pages: int = 0  # 0 for a source without pages.
    unread_pages: list[int] = field(default_factory=list)  # Pages that are only a picture.
    verbatim: Verbatim | None = None
    lines: list[str] = field(default_factory=list)  # The text on each line of a file that people read by line.
    ocr_pages: list[int] = field(default_factory=list)
    has_slides: bool = False
    omissions: list[str] = field(default_factory=list)
    decimal_mark: DecimalMark | None = None  # If the format settles it.
