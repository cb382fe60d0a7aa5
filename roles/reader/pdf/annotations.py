"""Flattens form fields, text boxes, stamps and other annotations into the page."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as pdfium
from msgspec import Struct

from swarm.roles.reader.pdf.frame import Rect
from swarm.roles.reader.pdf.vocabulary import DIGIT

OWN = "factswarm-"  # Opens the name of each annotation in an annotated copy. Those are no part of the report.
_TYPED = (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT)
_PAINTED = (*_TYPED, pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_SQUARE)
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_COMB = 1 << 24  # A field with a box for each character, which would read as several numbers.


class Annotations(Struct):
    is_changed: bool = False  # The page must be loaded again.
    typed: list[tuple[str, Rect]] = []  # The text that did not become part of the page.
    has_comment: bool = False  # With a number, in a note that opens on a click.


def flatten(page: Any) -> Annotations:
    """Make the annotations that a viewer paints part of the page, in memory."""
    found = Annotations()
    for annotation in _annotations(page):
        is_own = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"NM").startswith(OWN)
        kind = pdfium.FPDF_ANNOT_UNKNOWN if is_own else pdfium.FPDFAnnot_GetSubtype(annotation)
        is_painted = kind in _PAINTED and not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN
        if kind == pdfium.FPDF_ANNOT_TEXT:
            found.has_comment |= (
                DIGIT.search(_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")) is not None
            )
        elif is_painted and (text := _unpainted_text(page, annotation, kind)):
            rect = pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(annotation, rect)
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            found.typed.append((text, (left, bottom, right, top)))
            is_painted = False
        if not is_painted:
            pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
        found.is_changed |= is_painted
    if found.is_changed:
        # Flattening overlooks the boxes that a page inherits.
        box = page.get_bbox()
        page.set_mediabox(*box)
        page.set_cropbox(*box)
        pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
    return found


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium.FPDFPage_GetAnnot(page, index):
            yield annotation
            pdfium.FPDFPage_CloseAnnot(annotation)


def _unpainted_text(page: Any, annotation: Any, kind: int) -> str:
    """The text of one that leaves its painting to the viewer, or paints it in a comb."""
    is_bare = kind in _TYPED and not pdfium.FPDFAnnot_GetObjectCount(annotation)
    if kind == pdfium.FPDF_ANNOT_FREETEXT:
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents") if is_bare else ""
    form = page.formenv
    if not form or pdfium.FPDFAnnot_GetFormFieldType(form, annotation) != pdfium.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    flags = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation)
    is_wanted = (is_bare or flags & _COMB) and not flags & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation) if is_wanted else ""


def _string(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace").strip()
