"""Adds comments, a mark beside each number and a legend to a PDF. All are annotations, and no page is redrawn."""

import io
from collections import defaultdict
from collections.abc import Set
from contextlib import closing
from typing import Any

import pikepdf
import pypdfium2

from swarm.export.annotate.messages import Comment, Copy, CopyRequest
from swarm.export.annotate.pdf_marks import LEGEND_HEIGHT, PageMarks
from swarm.export.annotate.pdf_update import appended
from swarm.roles.reader.pdf.annotations import OWN
from swarm.roles.reader.pdf.frame import Frame
from swarm.state.failure import JobError

_GLANCE = 400  # Pixels, on the longer side of a page.
_EDGE = 16  # Points that a printer may not reach.
_INK = [255] * 235 + [0] * 21  # For each shade of grey.


def annotate(data: bytes, order: CopyRequest) -> Copy:
    comments: defaultdict[int, list[Comment]] = defaultdict(list)
    for comment in order.comments:
        comments[comment.page or 1].append(comment)
    try:
        with (
            pikepdf.open(io.BytesIO(data), inherit_page_attributes=False) as pdf,
            closing(pypdfium2.PdfDocument(data)) as shown,
        ):
            if len(pdf.pages) != len(shown):
                raise JobError("damaged", "its list of pages is damaged; export it again")
            changed = [
                item
                for number, page in enumerate(pdf.pages, 1)
                for item in _withdraw(page.obj, {comment.text for comment in comments.get(number, ())}, order.outdated)
            ]
            for number in sorted(comments.keys() | order.marks.keys()):
                with closing(shown[number - 1]) as drawn:
                    changed.append(page := pdf.pages[number - 1].obj)
                    _mark(PageMarks(pdf, page, Frame.as_shown(drawn), order.at), drawn, number, comments[number], order)
            copy, message = _saved(pdf, data, changed)
    except pikepdf.PdfError as error:
        raise JobError("damaged", "it is damaged; export it again") from error
    return Copy(data=copy, comments=len(order.comments), message=message)


def _withdraw(page: Any, current: Set[str], outdated: str) -> list[pikepdf.Object]:
    """An earlier copy's marks go, and so do its comments unless they hold or have replies. Returns what changed."""
    earlier = _annotations(page)
    answered = {item.IRT.objgen for item in earlier if isinstance(item.get("/IRT"), pikepdf.Dictionary)}
    own = [item for item in earlier if str(item.get("/NM", "")).startswith(OWN) and item.is_indirect]
    stale = [item for item in own if str(item.get("/Contents", "")) not in current]
    if not stale:
        return []
    gone = {item.objgen for item in stale} - answered
    gone |= {item.Popup.objgen for item in stale if item.objgen in gone and "/Popup" in item}
    page.Annots = pikepdf.Array([item for item in earlier if item.objgen not in gone])
    for item in (left := [item for item in stale if item.objgen in answered]):
        item.Contents = f"{outdated}\n{str(item.get('/Contents', '')).removeprefix(outdated).lstrip()}"
    return [page, *left]


def _annotations(page: Any) -> list[Any]:
    return [item for item in page.get("/Annots") or () if isinstance(item, pikepdf.Dictionary)]


def _mark(marks: PageMarks, drawn: Any, number: int, comments: list[Comment], order: CopyRequest) -> None:
    kept = _annotations(marks.page)
    said = {str(item.get("/Contents", "")) for item in kept}
    kinds = order.marks.get(number, {})
    legend = {kind: text for kind, text in order.legend.items() if kind in ("agreed", "unchecked", *kinds)}
    beneath = [*(marks.marks(*pair) for pair in kinds.items()), marks.legend(legend, _blank_strip(drawn))]
    above = [item for comment in comments if comment.text not in said for item in marks.comment(comment)]
    marks.page.Annots = pikepdf.Array([*beneath, *kept, *above])  # So that the marks cover no link.


def _blank_strip(page: Any) -> float:
    """The top of the lowest one in the outer tenths of the page that has room for the legend, or else the very top."""
    height = page.get_height()
    scale = _GLANCE / max(page.get_size())
    with closing(page.render(scale, grayscale=True, draw_annots=False)) as bitmap:
        rows = bitmap.to_pil().convert("L").point(_INK).getprojection()[1]
    lowest, reach = int(height - _EDGE - LEGEND_HEIGHT), int(height / 10)
    tops = (*range(lowest, lowest - reach, -2), *range(_EDGE, reach, 2))
    return next((y for y in tops if not any(rows[int(y * scale) : int((y + LEGEND_HEIGHT) * scale) + 1])), 0)


def _saved(pdf: pikepdf.Pdf, original: bytes, changed: list[pikepdf.Object]) -> tuple[bytes, str | None]:
    """A signature covers the bytes of the original, so those must open the copy."""
    is_signed = b"/ByteRange" in original
    if not changed:
        return original, None
    if is_signed and not pdf.is_encrypted and not pdf.get_warnings():
        return appended(pdf, original, changed), None
    pdf.save(
        file := io.BytesIO(),
        encryption=pdf.is_encrypted,
        fix_metadata_version=False,
        compress_streams=False,
        stream_decode_level=None if pdf.is_encrypted else pikepdf.StreamDecodeLevel.none,
    )
    return file.getvalue(), "The original's signature does not hold for the copy." if is_signed else None
