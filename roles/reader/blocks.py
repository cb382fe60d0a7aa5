"""The blocks that every format's parser returns: headings, paragraphs and tables.

No text here has a line break, or white space at either end.
"""

from msgspec import Struct

from swarm.state.formulas import HeldNumber
from swarm.state.text.notation import DecimalMark

Address = tuple[str, str]  # A sheet's name and a cell, such as "B7".
# A word with a digit, and its left, top, right and bottom as in `Box`. A text lists them in the order of its words.
WordBox = tuple[str, tuple[float, float, float, float]]


class Heading(Struct):
    text: str
    level: int  # 1 is the outermost.
    page: int | None = None  # Counted from 1.
    start: int | None = None  # Where it stands in `Verbatim.text`, if there is one.
    address: Address | None = None
    boxes: list[WordBox] = []


class Paragraph(Struct):
    text: str
    page: int | None = None
    page_breaks: list[int] = []  # Offsets in `text` at which each further page starts.
    start: int | None = None  # Where it stands in `Verbatim.text`, if there is one.
    addresses: list[tuple[int, Address]] = []  # Each with its offset in `text`.
    boxes: list[WordBox] = []


class TableCell(Struct):
    text: str  # Never empty: an empty cell is left out.
    column: int  # Counted from 0.
    width: int = 1
    start: int | None = None  # Where it stands in `Verbatim.text`, if there is one.
    address: Address | None = None
    shown_scale: int = 0  # As in `Cell`.
    shown_places: int = 0
    boxes: list[WordBox] = []
    held: HeldNumber | None = None  # Only on a sheet that has formulas.


class TableRow(Struct):
    cells: list[TableCell]  # Left to right; never empty.
    indent: int = 0  # Of the row's label. Only the order matters, and only within one table.
    page: int | None = None


class Table(Struct):
    rows: list[TableRow]  # Header rows included: the extractor tells them from the rest.


Block = Heading | Paragraph | Table


class Verbatim(Struct):
    """A source that is its own layout, so that offsets match the user's file. Every block gives its `start`."""

    text: str
    page_starts: list[int]


class Parsed(Struct):
    blocks: list[Block]  # In reading order.
    title: str | None = None
    pages: int = 0  # 0 for a source without pages.
    unread_pages: list[int] = []  # Pages that are only a picture.
    verbatim: Verbatim | None = None
    lines: list[str] = []  # The text on each line of a file that people read by line.
    ocr_pages: list[int] = []
    has_slides: bool = False
    omissions: list[str] = []
    decimal_mark: DecimalMark | None = None  # If the format settles it.
