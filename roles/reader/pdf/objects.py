"""Lists a page's objects in paint order, in page coordinates."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import byref
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.frame import Rect

Colour = tuple[int, int, int, int]  # Red, green, blue and opacity, up to 255.

TEXT, PATH, IMAGE = pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE
_GLYPH = 12  # Points: the most that one glyph of running text is wide.


@dataclass(slots=True, eq=False)
class Painted:
    handles: list[Any]  # Several for a run of text that the file sets glyph by glyph.
    kind: int
    order: int
    bounds: Rect
    fill: Colour | None  # None for a path that is only stroked.
    is_stroked: bool
    form: "Form | None"  # The innermost that holds it.

    @property
    def handle(self) -> Any:
        return self.handles[0]


@dataclass(slots=True, eq=False)
class Form:
    """A group of objects that is painted as one."""

    handle: Any
    matrix: Any  # From its objects' coordinates to the page's.
    outer: "Form | None"


def painted(page: Any) -> list[Painted]:
    found: list[Painted] = []
    corners, colour, modes = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)(), (ctypes.c_int * 2)()
    x0, y0, x1, y1 = (byref(corners, 4 * n) for n in range(4))
    red, green, blue, alpha = (byref(colour, 4 * n) for n in range(4))
    fills, strokes = byref(modes), byref(modes, 4)

    get_kind, get_bounds, get_fill = raw_calls.object_kind, raw_calls.object_bounds, raw_calls.object_fill

    def walk(handles: Iterable[Any], form: Form | None) -> None:
        run: Painted | None = None
        run_colour, low, high, end = b"", 0.0, 0.0, 0.0
        for handle in handles:
            kind = get_kind(handle)
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                count = pdfium.FPDFFormObj_CountObjects(handle)
                inner, run = Form(handle, matrix_of(handle, form), form), None
                walk((pdfium.FPDFFormObj_GetObject(handle, index) for index in range(count)), inner)
                continue
            get_bounds(handle, x0, y0, x1, y1)
            left, bottom, right, top = form.matrix.on_rect(*corners[:]) if form else corners[:]
            is_filled = get_fill(handle, red, green, blue, alpha)
            is_next = end - 1 < left < end + _GLYPH / 2 and right - left < _GLYPH and low - 3 < bottom < high
            if run and kind == TEXT and is_next and bytes(colour) == run_colour:
                run.handles.append(handle)
                end = right
                if bottom < low:
                    low = bottom
                if top > high:
                    high = top
                run.bounds = run.bounds[0], low, end, high
                continue
            fill: Any = tuple(colour[:]) if is_filled else (0, 0, 0, 255)
            is_path = kind == PATH and raw_calls.path_mode(handle, fills, strokes)
            fill = None if is_path and not modes[0] else fill
            bounds = left, bottom, right, top
            found.append(Painted([handle], kind, len(found), bounds, fill, bool(is_path and modes[1]), form))
            run = found[-1] if kind == TEXT and right - left < _GLYPH else None
            run_colour, low, high, end = bytes(colour), bottom, top, right

    walk((raw_calls.page_object(page, index) for index in range(pdfium.FPDFPage_CountObjects(page))), None)
    return found


def matrix_of(handle: Any, form: Form | None) -> Any:
    """From an object's own coordinates to the page's."""
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(handle, raw)
    return PdfMatrix.from_raw(raw).multiply(form.matrix) if form else PdfMatrix.from_raw(raw)


def address(handle: Any) -> int:
    """pdfium gives a new handle for an object each time, but this stays the same."""
    return ctypes.addressof(handle.contents) if handle else 0


@contextmanager
def switched(objects: Iterable[Painted], *, on: bool) -> Iterator[None]:
    """Have pdfium paint these, or leave them out, for a while."""
    handles = [handle for item in objects for handle in item.handles]
    for handle in handles:
        pdfium.FPDFPageObj_SetIsActive(handle, on)
    try:
        yield
    finally:
        for handle in handles:
            pdfium.FPDFPageObj_SetIsActive(handle, not on)


def area(rect: Rect) -> float:
    return max(rect[2] - rect[0], 0) * max(rect[3] - rect[1], 0)


def overlap(a: Rect, b: Rect) -> Rect:
    """Of no area if they do not meet."""
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def holds_middle(outer: Rect, inner: Rect) -> bool:
    return outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2] and outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
