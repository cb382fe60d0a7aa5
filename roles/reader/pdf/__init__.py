"""PDF to blocks, from the positions of characters and rules.

Each page goes through `words` and `drawings` (all that touches pdfium), `grids`, `lines`, `furniture`, `flow`,
`tables` and `prose`. Then `joining` mends what a page break cut, and `outline` finds the headings.
"""

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from threading import Lock
from typing import Any

import pypdfium2

from swarm.roles.reader import ocr
from swarm.roles.reader.blocks import Parsed
from swarm.roles.reader.pdf.drawings import read_drawings
from swarm.roles.reader.pdf.flow import Item, flows
from swarm.roles.reader.pdf.furniture import without_furniture
from swarm.roles.reader.pdf.grids import ruled_tables
from swarm.roles.reader.pdf.joining import Part, extend
from swarm.roles.reader.pdf.layout import Line, Page, PlacedTable, extent_of
from swarm.roles.reader.pdf.lines import lines_of
from swarm.roles.reader.pdf.outline import blocks_and_title
from swarm.roles.reader.pdf.prose import Passage, passages
from swarm.roles.reader.pdf.stranded import adopt_header
from swarm.roles.reader.pdf.tables import with_tables
from swarm.roles.reader.pdf.words import main_direction, read_words, upright
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

_PDFIUM = Lock()  # It is not safe in two threads at once, even on different documents.
_MAX_STAMP = 4  # Characters. A scan may have had a page number printed on it.
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    """Raises JobError with the code encrypted, damaged, too_large or no_text."""
    parts: list[Part] = []
    unread: list[int] = []
    recognised: list[int] = []
    before: tuple[list[Item], Page] | None = None  # The flow that ends `parts`.
    with _PDFIUM, closing(_open(data)) as document:
        count = len(document)
        if count > limits.max_pages:
            raise JobError(
                "too_large",
                f"it has {count:,} pages and the limit is {limits.max_pages:,}; split it, or raise limits.max_pages",
            )
        for page in without_furniture(_pages(document, limits), count):
            if page.recognised:
                recognised.append(page.number)
            if page.has_picture and not (page.lines or page.tables):
                unread.append(page.number)
            for flow in flows([*page.lines, *page.tables]):
                items = list(with_tables(flow, page.rules, page.number))
                following = list(_parts(items, flow, page))
                if before and following:
                    adopt_header(parts, *before, following[0])
                extend(parts, following)
                before = items, page
            if page.sideways:
                before = None
                parts.append(Passage([(page.sideways, page.number)], size=0, bold=False, italic=False))
        stated_title = _stated_title(document)
    if not parts and unread:
        remedy = "OCR found none within limits.max_ocr_pages" if ocr.is_available() else ocr.HOW_TO_ENABLE
        raise JobError("no_text", f"it is a scan with no text; {remedy}")
    if not parts:
        raise JobError("no_text", "its pages are blank; check that it is the right file, or export it again")
    blocks, title = blocks_and_title(parts, stated_title)
    return Parsed(blocks, title, count, unread, ocr_pages=recognised)


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise JobError("encrypted", "it is encrypted; save a copy without the password and use that") from error
        raise JobError("damaged", "it is damaged or not a PDF; download or export it again") from error


def _stated_title(document: pypdfium2.PdfDocument) -> str:
    try:
        return str(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _pages(document: pypdfium2.PdfDocument, limits: ReadLimits) -> Iterator[Page]:
    scans_left = limits.max_ocr_pages if ocr.is_available() else 0
    for number in range(1, len(document) + 1):
        try:
            with closing(document[number - 1]) as page, closing(page.get_textpage()) as text_page:
                left, bottom, right, top = page.get_bbox()
                direction = main_direction(text_page.raw)
                words, sideways = read_words(text_page.raw, direction)
                drawn = read_drawings(page.raw, direction, (right - left) * (top - bottom))
                if scans_left and drawn.has_picture and sum(len(word.text) for word in words) <= _MAX_STAMP:
                    scans_left -= 1
                    if scan := _recognised(page, number):
                        yield scan
                        continue
        except pypdfium2.PdfiumError as error:
            raise JobError("damaged", f"its page {number} is damaged; download or export it again") from error
        tables, words = ruled_tables(words, drawn.horizontal, drawn.vertical, number)
        xs, ys = zip(upright(left, bottom, direction), upright(right, top, direction), strict=True)
        edges = min(xs), max(xs), min(ys), max(ys)
        yield Page(number, *edges, lines_of(words), tables, drawn.horizontal, sideways, drawn.has_picture)


def _recognised(page: Any, number: int) -> Page | None:
    from swarm.roles.reader.pdf.scans import recognise  # It needs the optional engine.

    width, height = page.get_size()
    lines = lines_of(recognise(page))
    return Page(number, 0, width, 0, height, lines, has_picture=True, recognised=True) if lines else None


def _parts(placed: list[Item], flow: list[Item], page: Page) -> Iterator[Part]:
    margins = extent_of(*flow)
    for _, run in groupby(placed, key=type):
        items = list(run)
        yield from passages([item for item in items if isinstance(item, Line)], margins, page.number)
        yield from (item for item in items if isinstance(item, PlacedTable))
