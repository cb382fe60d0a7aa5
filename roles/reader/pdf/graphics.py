"""Reads a page's ruled lines, filled shapes and images."""

import ctypes
from itertools import pairwise

import pypdfium2.raw as pdfium
from msgspec import Struct

from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.frame import Direction, Rect, upright, upright_rect
from swarm.roles.reader.pdf.layout import Extent, Patch, RuleLine
from swarm.roles.reader.pdf.objects import IMAGE, PATH, Painted, area, matrix_of, overlap

_THIN = 2.5  # A filled shape up to this thick is a rule; a thicker one is shading.
_OUTLINED_TEXT_POINTS = 500  # So many points of curves on a page with no text are lettering or a chart.
_WHITE = 250
PICTURE_SHARE = 0.1  # Of the page's area. Less is a logo.

Point = tuple[float, float]


class Drawings(Struct):
    horizontal: list[RuleLine] = []
    vertical: list[RuleLine] = []
    patches: list[Patch] = []

    def add(self, a: Point, b: Point) -> None:
        (left, right), (top, bottom) = sorted((a[0], b[0])), sorted((a[1], b[1]))
        if bottom - top <= _THIN < right - left:
            self.horizontal.append(RuleLine((top + bottom) / 2, left, right))
        elif right - left <= _THIN < bottom - top:
            self.vertical.append(RuleLine((left + right) / 2, top, bottom))


def read_drawings(objects: list[Painted], direction: Direction) -> Drawings:
    found = Drawings()
    for path in objects:
        if path.kind != PATH:
            continue
        if not _is_pale(path):
            outlines = _trace(path, direction, found)
        else:
            outlines = _trace(path, direction, Drawings()) if raw_calls.segment_count(path.handle) > 6 else []
        if path.fill and min(path.fill[:3]) < _WHITE:
            # One path may hold all the bars of a series.
            for left, top, right, bottom in outlines or [upright_rect(path.bounds, direction)]:
                found.patches.append(Patch(Extent(left, right), Extent(top, bottom), path.fill))
    return Drawings(_merged(found.horizontal), _merged(found.vertical), found.patches)


def picture_share(objects: list[Painted], page: Rect) -> float:
    return sum(area(overlap(item.bounds, page)) for item in objects if item.kind == IMAGE) / max(area(page), 1)


def has_picture(objects: list[Painted], page: Rect) -> bool:
    counts = (raw_calls.segment_count(it.handle) for it in objects if it.kind == PATH and not _is_pale(it))
    return picture_share(objects, page) > PICTURE_SHARE or sum(n for n in counts if n > 8) > _OUTLINED_TEXT_POINTS


def _is_pale(path: Painted) -> bool:
    """The shading of a narrow spacer cell has the shape of a rule, but not its colour."""
    return not path.is_stroked and (path.fill is None or sum(path.fill[:3]) > 3 * 208)


def _trace(path: Painted, direction: Direction, found: Drawings) -> list[Rect]:
    """Add the path's rules to `found`, and return the bounds of its parts if they are all straight."""
    matrix = matrix_of(path.handle, path.form)
    x, y = ctypes.c_float(), ctypes.c_float()
    into_x, into_y = ctypes.byref(x), ctypes.byref(y)
    strokes: list[list[Point]] = [[]]
    curves = 0
    for index in range(raw_calls.segment_count(path.handle)):
        segment = raw_calls.path_segment(path.handle, index)
        kind = raw_calls.segment_kind(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            curves += 1
            if curves > 24:  # More than rounded corners need.
                return []
        if kind != pdfium.FPDF_SEGMENT_LINETO:
            strokes.append([])
        raw_calls.segment_point(segment, into_x, into_y)
        point = matrix.on_point(x.value, y.value)
        strokes[-1].append(upright(point[0], point[1], direction))
    outlines: list[Rect] = []
    for points in strokes:
        if path.is_stroked:
            for a, b in pairwise(points):
                found.add(a, b)
        if len(points) > 2 and not curves:
            xs, ys = zip(*points, strict=True)
            outlines.append((min(xs), min(ys), max(xs), max(ys)))
            if not path.is_stroked:
                found.add(outlines[-1][:2], outlines[-1][2:])
    return outlines


def _merged(rules: list[RuleLine]) -> list[RuleLine]:
    """Join the pieces in which a rule is drawn, often one for each cell."""
    levels: list[list[RuleLine]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > 1:
            levels.append([])
        levels[-1].append(rule)
    merged: list[RuleLine] = []
    for level in levels:
        at = level[0].at
        for rule in sorted(level, key=lambda rule: rule.start):
            if merged and merged[-1].at == at and rule.start <= merged[-1].end + 1.6:
                merged[-1].end = max(merged[-1].end, rule.end)
            else:
                merged.append(RuleLine(at, rule.start, rule.end))
    return merged
