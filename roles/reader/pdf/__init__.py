"""Parses a PDF into blocks, from the positions of its characters and ruled lines.

Each page goes through `pages` (which holds the pdfium calls), `running_headers`, `flow`, `tables` and `prose`. Then
`continuations` rejoins what a page break cut, `headings` finds the sections, and `outline` makes the blocks.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from threading import Lock

import msgspec
import pypdfium2
import zstandard

from swarm.roles.reader import READER_VERSION, ocr
from swarm.roles.reader.blocks import Parsed
from swarm.roles.reader.pdf.continuations import Part, extend
from swarm.roles.reader.pdf.flow import Item, flows
from swarm.roles.reader.pdf.layout import Loss, Page, PdfLine, PlacedTable, extent_of
from swarm.roles.reader.pdf.orphan_headers import adopt_header
from swarm.roles.reader.pdf.outline import blocks_and_title
from swarm.roles.reader.pdf.pages import read_pages, text_pages
from swarm.roles.reader.pdf.prose import PdfPassage, Printed, passages
from swarm.roles.reader.pdf.running_headers import without_furniture
from swarm.roles.reader.pdf.side_by_side import apart
from swarm.roles.reader.pdf.tables import with_tables
from swarm.state.failure import JobError
from swarm.state.work import LaidOut, PagesInput, ReadLimits

_PDFIUM = Lock()  # It is not safe in two threads at once, even on different documents.
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_MAX_LISTED = 10  # Pages.
_OMISSIONS = {
    Loss.FONT: "has text on {} in a font that does not say which characters it draws. Export it again to have it read.",
    Loss.COMMENT: "has comments with numbers on {}, which were not read.",
}


def count_pages(data: bytes) -> int:
    with _PDFIUM, closing(_open(data)) as document:
        return len(document)


def lay_out(job: PagesInput, data: bytes) -> LaidOut:
    """A range of pages, for `parse` to go on from."""
    with _PDFIUM, closing(_open(data)) as document:
        pages = list(text_pages(document, range(max(job.first, 1), min(job.last, len(document)) + 1)))
    return LaidOut(laid_out=zstandard.compress(msgspec.msgpack.encode((READER_VERSION, pages)), 1))


def parse(data: bytes, limits: ReadLimits, ranges: Iterable[LaidOut] = ()) -> Parsed:
    """Raises JobError with the code encrypted, damaged, too_large or no_text."""
    known = {page.number: page for laid_out in ranges for page in _pages_of(laid_out)}
    parts: list[Part] = []
    lost: dict[Loss, list[int]] = {loss: [] for loss in Loss}
    recognised: list[int] = []
    before: tuple[list[Item], Page] | None = None  # The flow that ends `parts`.
    with _PDFIUM, closing(_open(data)) as document:
        count = len(document)
        if count > limits.max_pages:
            raise JobError(
                "too_large",
                f"it has {count:,} pages and the limit is {limits.max_pages:,}; split it, or raise limits.max_pages",
            )
        for page in without_furniture(read_pages(document, limits, known), count):
            if page.recognised:
                recognised.append(page.number)
            for loss in page.losses:
                lost[loss].append(page.number)
            for flow in _flows(page):
                items = list(with_tables(flow, page.rules, page.number))
                following = list(_parts(items, flow, page))
                if before and following:
                    adopt_header(parts, *before, following[0])
                extend(parts, following)
                before = items, page
            if aside := list(_turned_parts(page)):
                before = None
                parts += aside
        stated_title = _stated_title(document)
    if not parts and lost[Loss.PICTURE]:
        remedy = "OCR found none within limits.max_ocr_pages" if ocr.is_available() else ocr.HOW_TO_ENABLE
        raise JobError("no_text", f"it is a scan with no text; {remedy}")
    if not parts and lost[Loss.FONT]:
        raise JobError("no_text", "its fonts do not say which characters they draw; export it again")
    if not parts:
        raise JobError("no_text", "its pages are blank; check that it is the right file, or export it again")
    blocks, title = blocks_and_title(parts, stated_title)
    omissions = [message.format(_listed(lost[loss])) for loss, message in _OMISSIONS.items() if lost[loss]]
    return Parsed(blocks, title, count, lost[Loss.PICTURE], ocr_pages=recognised, omissions=omissions)


def _pages_of(part: LaidOut) -> list[Page]:
    """None if another version laid them out."""
    with suppress(msgspec.DecodeError, zstandard.ZstdError):
        version, pages = msgspec.msgpack.decode(zstandard.decompress(part.laid_out), type=tuple[int, list[Page]])
        if version == READER_VERSION:
            return pages
    return []


def _listed(pages: list[int]) -> str:
    more = f" and {len(pages) - _MAX_LISTED} more" if len(pages) > _MAX_LISTED else ""
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages[:_MAX_LISTED]))}{more}"


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(data)
        document.init_forms()
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise JobError("encrypted", "it is encrypted; save a copy without the password and use that") from error
        raise JobError("damaged", "it is damaged or not a PDF; download or export it again") from error
    return document


def _stated_title(document: pypdfium2.PdfDocument) -> str:
    try:
        return str(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _flows(page: Page) -> Iterator[list[Item]]:
    return (part for flow in flows([*page.lines, *page.tables]) for part in apart(flow))


def _turned_parts(page: Page) -> Iterator[Part]:
    """Text that runs another way than the rest of its page heads nothing there, unless it brings a table."""
    for turned in page.turned:
        found = [
            part
            for flow in _flows(turned)
            for part in _parts(list(with_tables(flow, turned.rules, page.number)), flow, turned)
        ]
        if any(isinstance(part, PlacedTable) for part in found):
            yield from found
        else:
            yield from (
                PdfPassage(part.lines, size=0, bold=False, italic=False)
                for part in found
                if isinstance(part, PdfPassage)
            )
    if page.slanted:
        yield PdfPassage([Printed(page.slanted, page.number, [])], size=0, bold=False, italic=False)


def _parts(placed: list[Item], flow: list[Item], page: Page) -> Iterator[Part]:
    margins = extent_of(*flow)
    for _, run in groupby(placed, key=type):
        items = list(run)
        yield from passages([item for item in items if isinstance(item, PdfLine)], margins, page.number)
        yield from (item for item in items if isinstance(item, PlacedTable))
