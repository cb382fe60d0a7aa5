"""Lists a page's objects in paint order, in page coordinates."""

import ctypes
import struct
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import byref
from functools import cache
from itertools import chain, islice, repeat
from typing import Any

import pypdfium2.raw as pdfium
from msgspec import Struct
from pypdfium2 import PdfMatrix

from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.frame import Rect

Colour = tuple[int, int, int, int]  # Red, green, blue and opacity, up to 255.

TEXT, PATH, IMAGE = pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE
_GLYPH, _GAP = 12.0, 6.0  # Points: the most that one glyph of running text is wide, and stands from the last.
_AT_ONCE = 512  # Objects that are asked about in one loop.
_BLACK = 0, 0, 0, 255


class Painted(Struct, eq=False):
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


class Form(Struct, eq=False):
    """A group of objects that is painted as one."""

    handle: Any
    matrix: Any  # From its objects' coordinates to the page's.
    outer: "Form | None"


def painted(page: Any) -> list[Painted]:
    found: list[Painted] = []
    modes = (ctypes.c_int * 2)()
    fills, strokes = byref(modes), byref(modes, 4)

    def walk(handles: Iterator[Any], form: Form | None) -> None:
        run: list[Any] = []  # The handles of the last object found, while further glyphs may join it.
        run_colour: Any = None
        low = high = end = 0.0

        def close_run() -> None:
            if len(run) > 1:
                found[-1].bounds = found[-1].bounds[0], low, end, high

        for handle, kind, bounds, colour, is_filled in chain.from_iterable(_properties(handles)):
            left, bottom, right, top = bounds = form.matrix.on_rect(*bounds) if form else bounds
            is_glyph = kind == TEXT and right - left < _GLYPH
            if is_glyph and run and end - 1 < left < end + _GAP and low - 3 < bottom < high and colour == run_colour:
                run.append(handle)
                end = right
                if bottom < low:
                    low = bottom
                if top > high:
                    high = top
                continue
            close_run()
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                run, count = [], pdfium.FPDFFormObj_CountObjects(handle)
                inner = Form(handle, matrix_of(handle, form), form)
                walk(map(pdfium.FPDFFormObj_GetObject, repeat(handle), range(count)), inner)
                continue
            is_path = kind == PATH and raw_calls.path_mode(handle, fills, strokes)
            fill = None if is_path and not modes[0] else colour if is_filled else _BLACK
            found.append(Painted([handle], kind, len(found), bounds, fill, bool(is_path and modes[1]), form))
            run = found[-1].handles if is_glyph else []
            run_colour, low, high, end = colour, bottom, top, right
        close_run()

    walk(map(raw_calls.page_object, repeat(page), range(pdfium.FPDFPage_CountObjects(page))), None)
    return found


def _properties(handles: Iterator[Any]) -> Iterator[Iterable[tuple[Any, int, Rect, Colour, int]]]:
    """Each handle with its kind, bounds, fill and whether it has one. A file may have an object for every glyph."""
    numbers, places = _slots()
    while some := list(islice(handles, _AT_ONCE)):
        ctypes.memset(numbers, 0, len(numbers))
        deque(map(raw_calls.object_bounds, some, *places), 0)
        bounds = struct.iter_unpack("4f", numbers.raw)
        ctypes.memset(numbers, 0, len(numbers))
        filled = list(map(raw_calls.object_fill, some, *places))
        colours = struct.iter_unpack("4I", numbers.raw)
        yield zip(some, map(raw_calls.object_kind, some), bounds, colours, filled, strict=False)


@cache
def _slots() -> tuple[Any, list[list[Any]]]:
    """Room for four numbers of each object, and the address of each. The lock on pdfium guards it too."""
    numbers = ctypes.create_string_buffer(16 * _AT_ONCE)
    return numbers, [[byref(numbers, at) for at in range(first, len(numbers), 16)] for first in (0, 4, 8, 12)]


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
