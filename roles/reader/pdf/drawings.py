"""What is drawn on a page besides text: the rules that may frame a table, and whether there is a picture."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from swarm.roles.reader.pdf import direct
from swarm.roles.reader.pdf.layout import Rule
from swarm.roles.reader.pdf.words import Direction, upright

_THIN = 2.5  # A filled shape up to this thick is a rule; a thicker one is shading.
_OUTLINED_TEXT_CURVES = 500  # So many curve points on a page with no text are lettering or a chart.
_PICTURE_SHARE = 0.1  # Of the page's area. Less is a logo.

Point = tuple[float, float]


@dataclass(slots=True)
class Drawings:
    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    has_picture: bool = False

    def add(self, a: Point, b: Point) -> None:
        (left, right), (top, bottom) = sorted((a[0], b[0])), sorted((a[1], b[1]))
        if bottom - top <= _THIN < right - left:
            self.horizontal.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= _THIN < bottom - top:
            self.vertical.append(Rule((left + right) / 2, top, bottom))


def read_drawings(page: Any, direction: Direction, area: float) -> Drawings:
    found, picture_area, curves = Drawings(), 0.0, 0
    for shape, kind, outer in _shapes(page):
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _matrix(shape).multiply(outer).on_rect(0, 0, 1, 1)
            picture_area += (right - left) * (top - bottom)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            curves += _trace(shape, _matrix(shape).multiply(outer), direction, found)
    has_picture = picture_area > _PICTURE_SHARE * area or curves > _OUTLINED_TEXT_CURVES
    return Drawings(_merged(found.horizontal), _merged(found.vertical), has_picture)


def _shapes(page: Any) -> Iterator[tuple[Any, int, Any]]:
    """Every object but text, with its kind and the matrix of the forms that hold it."""
    holders = [(page, pdfium.FPDFPage_CountObjects, direct.page_object, PdfMatrix())]
    get_kind = direct.object_kind
    while holders:
        holder, count, get, outer = holders.pop()
        for index in range(count(holder)):
            shape = get(holder, index)
            kind = get_kind(shape)
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = _matrix(shape).multiply(outer)
                holders.append((shape, pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject, inner))
            elif kind != pdfium.FPDF_PAGEOBJ_TEXT:
                yield shape, kind, outer


def _matrix(shape: Any) -> Any:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(shape, matrix)
    return PdfMatrix.from_raw(matrix)


def _is_pale(path: Any) -> bool:
    """The shading of a narrow spacer cell has the shape of a rule, but not its colour."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    pdfium.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return red.value + green.value + blue.value > 3 * 208


def _trace(path: Any, matrix: Any, direction: Direction, found: Drawings) -> int:
    """Add the path's rules to `found`, and return how many curve points it has."""
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroked)
    if not stroked.value and _is_pale(path):
        return 0
    x, y = ctypes.c_float(), ctypes.c_float()
    strokes: list[list[Point]] = [[]]
    curves = 0
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = direct.path_segment(path, index)
        kind = direct.segment_kind(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            curves += 1
            if curves > 24:  # More than rounded corners need.
                return int(pdfium.FPDFPath_CountSegments(path))
        if kind != pdfium.FPDF_SEGMENT_LINETO:
            strokes.append([])
        direct.segment_point(segment, ctypes.byref(x), ctypes.byref(y))
        point = matrix.on_point(x.value, y.value)
        strokes[-1].append(upright(point[0], point[1], direction))
    for points in strokes:
        if stroked.value:
            for a, b in pairwise(points):
                found.add(a, b)
        elif len(points) > 2 and not curves:
            xs, ys = zip(*points, strict=True)
            found.add((min(xs), min(ys)), (max(xs), max(ys)))
    return curves


def _merged(rules: list[Rule]) -> list[Rule]:
    """Join the pieces in which a rule is drawn, often one for each cell."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > 1:
            levels.append([])
        levels[-1].append(rule)
    merged: list[Rule] = []
    for level in levels:
        at = level[0].at
        for rule in sorted(level, key=lambda rule: rule.start):
            if merged and merged[-1].at == at and rule.start <= merged[-1].end + 1.6:
                merged[-1].end = max(merged[-1].end, rule.end)
            else:
                merged.append(Rule(at, rule.start, rule.end))
    return merged
