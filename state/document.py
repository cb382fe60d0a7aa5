"""`Document`, a parsed source: its text, and the units that the roles work on.

A unit does not know where it stands. Its text is a run of pieces copied from the source (the headings above
it, a table's caption, its own body) and every offset inside it counts from the start of that text. A placement
says where each piece stands in one source, so a unit that occurs twice is processed once and cited twice.
"""

from bisect import bisect_right
from operator import attrgetter
from typing import Literal, TypedDict

import msgspec
import xxhash

from swarm.state.formulas import HeldNumbers
from swarm.state.text.notation import PLAIN, DecimalMark, Notation, Rounding

# A `default` is what the whole source says far from the unit: its period, or the scale of its tables.
PieceKind = Literal["title", "default", "heading", "caption", "body"]
# A stub names its row, and a corner stands over the stubs. A note refers to something, as a page number does.
CellRole = Literal["header", "corner", "stub", "note", "unit", "figure", "text"]
_START = attrgetter("start")


class Span(msgspec.Struct, frozen=True, array_like=True, order=True, gc=False):
    start: int  # Code points, not bytes.
    end: int  # Exclusive.

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start <= other.end <= self.end


class Piece(msgspec.Struct, frozen=True, array_like=True, gc=False):
    kind: PieceKind
    span: Span


class Cell(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A cell that is not empty. It covers the columns from `column` up to `column + width`."""

    span: Span
    column: int
    width: int = 1
    shown_scale: int = 0  # 3 if its text is what a spreadsheet holds, while its number format shows thousands.
    shown_places: int = 0  # The decimals shown of that scale.
    role: CellRole | None = None  # None if the reader gave none, as one of a user's own need not.
    series: tuple[int, ...] = ()  # The columns of figures that it stands in or over, counted within its block.


class Row(msgspec.Struct, frozen=True, array_like=True, gc=False):
    cells: tuple[Cell, ...]  # Left to right; never empty.
    indent: int = 0  # Of the row's label. Only the order matters, and only within one table.
    block: int | None = None  # A header that recurs lower down starts a new block. None in a table with no figures.
    is_unsure: bool = False  # A header whose cells may reach over other columns than those that they were given.

    @property
    def span(self) -> Span:
        return Span(self.cells[0].span.start, self.cells[-1].span.end)


class Unit(msgspec.Struct, frozen=True, kw_only=True):
    """A few sentences or one whole table, with the context that it inherits."""

    text: str  # The pieces, joined by newlines.
    pieces: tuple[Piece, ...]  # The title, headings from the outermost in, captions, and last the one body.
    rows: tuple[Row, ...] = ()  # Empty for prose.
    decimal_mark: DecimalMark = "."
    notation: Notation = PLAIN
    basis: tuple[str, ...] = ()  # Of all its figures, where only the other sections of its source show it.
    # Only for a workbook's table with formulas to check. Unset, it is no part of the digest.
    held: HeldNumbers | msgspec.UnsetType = msgspec.UNSET

    def __post_init__(self) -> None:
        if self.decimal_mark != self.notation.decimal_mark:  # A user's own reader need give only the mark.
            notation = msgspec.structs.replace(self.notation, decimal_mark=self.decimal_mark)
            msgspec.structs.force_setattr(self, "notation", notation)

    @property
    def body(self) -> Span:
        return self.pieces[-1].span

    @property
    def context(self) -> tuple[str, ...]:
        """Its headings from the outermost in, and then its captions."""
        return tuple(piece.span.of(self.text) for piece in self.pieces if piece.kind in ("heading", "caption"))

    def digest(self) -> str:
        """The unit's id: equal for units with the same text, shape and inherited context."""
        return xxhash.xxh3_128_hexdigest(msgspec.json.encode(self))


class Placement(msgspec.Struct, frozen=True, array_like=True, gc=False):
    unit: str
    starts: tuple[int, ...]  # Where each of the unit's pieces starts in the source's text.

    def locate(self, unit: Unit, span: Span) -> Span | None:
        """Where a span of the unit stands in the source, or None if it lies in no single piece."""
        for index in range(len(self.starts) - 1, -1, -1):  # The body first.
            if (own := unit.pieces[index].span).start <= span.start <= span.end <= own.end:
                shift = self.starts[index] - own.start
                return Span(span.start + shift, span.end + shift)
        return None


class Origin(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where the stored text from `start` up to the next origin stands in the user's file."""

    start: int
    line: int | None = None
    sheet: str | None = None
    cell: str | None = None


class Box(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where the stored text from `start` up to `end` is drawn: in points from the top left of its page as shown."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


class Section(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A heading with all that stands under it."""

    heading: Span
    end: int
    parent: int | None  # An index into the document's sections.


class Conventions(msgspec.Struct, frozen=True, kw_only=True):
    """What a source's figures rest on. None stands for what the source does not show."""

    language: str
    decimal_mark: DecimalMark
    date_order: Literal["day_first", "month_first"] | None = None
    year_end: int | None = None  # The month.
    period: str | None = None  # The code of the one that it reports on.
    scale: int | None = None  # That most of its tables count in.
    currency: str | None = None
    rounding: Rounding | None = None


class Position(TypedDict):
    """The fields of `Evidence` that say where to look."""

    page: int | None
    sheet: str | None
    cell: str | None
    slide: int | None
    line: int | None
    ocr: bool


class Document(msgspec.Struct, frozen=True, kw_only=True):
    title: str | None
    text: str  # With "\n" line ends. All evidence counts code points in this.
    page_starts: tuple[int, ...] = ()  # The offset at which each page starts; empty for a source without pages.
    unread_pages: tuple[int, ...] = ()  # Pages, counted from 1, that are only a picture.
    ocr_pages: tuple[int, ...] = ()  # Pages whose text was recognised in a picture.
    has_slides: bool = False  # Its pages are slides.
    origins: tuple[Origin, ...] = ()  # In order.
    sections: tuple[Section, ...] = ()  # In order.
    summaries: tuple[Span, ...] = ()  # The parts that sum it up, in order and apart from each other.
    conventions: Conventions | None = None
    boxes: tuple[Box, ...] = ()  # In order. For a PDF: one for each word that has a digit.
    omissions: tuple[str, ...] = ()  # What else could not be read, each a sentence that goes on from the file's name.
    units: dict[str, Unit]  # By digest, in order of first occurrence.
    placements: tuple[Placement, ...]  # In reading order.

    def page_at(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def heading_at(self, offset: int) -> str | None:
        """That of the innermost section."""
        index: int | None = bisect_right(self.sections, offset, key=lambda section: section.heading.start) - 1
        while index is not None and index >= 0 and self.sections[index].end <= offset:
            index = self.sections[index].parent
        return None if index is None or index < 0 else self.sections[index].heading.of(self.text)

    def position(self, offset: int) -> Position:
        page = self.page_at(offset)
        index = bisect_right(self.origins, offset, key=_START)
        origin = self.origins[index - 1] if index else Origin(0)
        slide, ocr = page if self.has_slides else None, page in self.ocr_pages
        return Position(page=page, sheet=origin.sheet, cell=origin.cell, slide=slide, line=origin.line, ocr=ocr)

    def is_sound(self) -> bool:
        """Whether every unit has a place, and each of its pieces is the source's own text there."""
        if {placement.unit for placement in self.placements} != self.units.keys():
            return False
        for placement in self.placements:
            unit = self.units[placement.unit]
            if not unit.pieces or len(unit.pieces) != len(placement.starts):
                return False
            for piece, start in zip(unit.pieces, placement.starts, strict=True):
                if start < 0 or not self.text.startswith(piece.span.of(unit.text), start):
                    return False
        return True
