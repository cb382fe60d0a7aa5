"""Finds the objects under and over each text, and renders parts of a page to test visibility."""

import ctypes
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageChops

from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.frame import Rect
from swarm.roles.reader.pdf.objects import (
    IMAGE,
    PATH,
    TEXT,
    Colour,
    Form,
    Painted,
    address,
    area,
    holds_middle,
    overlap,
    switched,
)

_BAND = 16  # Points. Shapes are filed by the bands of the page that they reach into.
_MAX_BANDS = 200
_MAX_IN_BAND = 100  # More is a map, and only the last are held against the text.
MAX_TRIALS = 1000  # Texts of one page that are painted to see whether they show.
_SCALE = 2  # Pixels to a point.
_MAX_PIXELS = 2000  # On either side.
_FAINT = 12  # Of 255. The eye misses a smaller difference.
_SCAN_SHARE = 0.1  # Of the page's area.
_WHITE = (255, 255, 255, 255)
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_LAYER_TAG = "OC\0".encode("utf-16-le")


def difference(before: Image.Image, after: Image.Image) -> Image.Image:
    return ImageChops.difference(before, after).convert("L").point([0] * _FAINT + [255] * (256 - _FAINT))


def part_of(picture: Image.Image, whole: Rect, part: Rect) -> Image.Image:
    """A little narrower than `part`, to keep the neighbours out."""
    scale, inset = _scale(whole), 0.15 * (part[2] - part[0])
    left, top, right, bottom = (
        part[0] + inset - whole[0],
        whole[3] - part[3],
        part[2] - inset - whole[0],
        whole[3] - part[1],
    )
    width, height = picture.size
    x, y = min(max(int(left * scale), 0), width), min(max(int(top * scale), 0), height)
    return picture.crop(
        (x, y, min(max(math.ceil(right * scale), x), width), min(max(math.ceil(bottom * scale), y), height))
    )


def _scale(rect: Rect) -> float:
    return min(_SCALE, _MAX_PIXELS / max(rect[2] - rect[0], rect[3] - rect[1], 1))


def is_unpainted(text: Painted) -> bool:
    return raw_calls.text_mode(text.handle) in _UNPAINTED or (text.fill is not None and text.fill[3] < _FAINT)


def _is_alike(a: Colour, b: Colour) -> bool:
    return abs(a[0] - b[0]) < _FAINT and abs(a[1] - b[1]) < _FAINT and abs(a[2] - b[2]) < _FAINT


class Scene:
    def __init__(self, page: Any, objects: list[Painted]) -> None:
        self._page = page
        self.bounds: Rect = page.get_bbox()
        self._band = max(_BAND, (self.bounds[3] - self.bounds[1]) / _MAX_BANDS)
        self._texts = [item for item in objects if item.kind == TEXT and item.bounds[0] < item.bounds[2]]
        self._shapes = self._filed([item for item in objects if item.kind != TEXT and item.fill and item.fill[3]], 3)
        self._print: dict[int, list[Painted]] | None = None
        self._clips: dict[int, Rect] = {}
        self._form_clips: dict[Form | None, Rect] = {None: self.bounds}
        self._tag = ctypes.create_string_buffer(len(_LAYER_TAG))
        self._tag_size, self._length = ctypes.c_ulong(len(_LAYER_TAG)), ctypes.c_ulong()

    def _filed(self, objects: list[Painted], least: float) -> dict[int, list[Painted]]:
        """Those that are over `least` points wide and high, the last painted first."""
        bands: defaultdict[int, list[Painted]] = defaultdict(list)
        for item in reversed(objects):
            left, bottom, right, top = overlap(item.bounds, self.bounds)
            if right - left > least < top - bottom:
                for band in range(int(bottom // self._band), int(top // self._band) + 1):
                    if len(bands[band]) < _MAX_IN_BAND:
                        bands[band].append(item)
        return bands

    def _near(self, bands: dict[int, list[Painted]], rect: Rect) -> list[Painted]:
        """Those that the middle line of `rect` passes through."""
        left, y, right = rect[0], (rect[1] + rect[3]) / 2, rect[2]
        level = bands.get(int(y // self._band), ()) if math.isfinite(y) else ()
        return [item for item in level if (b := item.bounds)[0] < right and left < b[2] and b[1] < y < b[3]]

    def suspects(self) -> Iterator[Painted]:
        shown: dict[Form, bool] = {}
        for text in self._texts:
            if self._is_suspect(text):
                yield text
            elif text.form and area(text.bounds):
                # A form's own layer cannot be asked for, so its first text speaks for the rest.
                if text.form not in shown:
                    shown[text.form] = len(shown) > MAX_TRIALS or self.shows(text)
                if not shown[text.form]:
                    yield text

    def _is_suspect(self, text: Painted) -> bool:
        if is_unpainted(text) or self._is_clipped(text) or self._is_in_layer(text):
            return True
        ground: Colour | None = _WHITE
        for shape in self._near(self._shapes, text.bounds) if self._shapes else ():
            if shape.order > text.order:
                if min(shape.bounds[2], text.bounds[2]) - max(shape.bounds[0], text.bounds[0]) > 1:
                    return True
            elif holds_middle(shape.bounds, text.bounds):
                ground = shape.fill if shape.kind == PATH else None
                break
        return bool(ground and text.fill and _is_alike(ground, text.fill))

    def _is_in_layer(self, text: Painted) -> bool:
        for index in range(raw_calls.mark_count(text.handle)):
            mark = raw_calls.object_mark(text.handle, index)
            raw_calls.mark_name(mark, self._tag, self._tag_size, ctypes.byref(self._length))
            if self._length.value == len(_LAYER_TAG) and self._tag.raw == _LAYER_TAG:
                return True
        return False

    def _is_clipped(self, text: Painted) -> bool:
        left, bottom, right, top = text.bounds
        clip = self._clip(text.handle, text.form)
        return left < clip[0] - 3 or right > clip[2] + 3 or not clip[1] <= (bottom + top) / 2 <= clip[3]

    def _clip(self, handle: Any, form: Form | None) -> Rect:
        if form and form not in self._form_clips:
            self._form_clips[form] = self._clip(form.handle, form.outer)
        rect, clip = self._form_clips[form], raw_calls.object_clip(handle)
        for path in range(raw_calls.clip_count(clip)):
            # Objects under one clip share its points.
            if (key := address(raw_calls.clip_segment(clip, path, 0))) not in self._clips:
                self._clips[key] = _clip_bounds(clip, path)
            rect = overlap(rect, form.matrix.on_rect(*self._clips[key]) if form else self._clips[key])
        return rect

    def is_pictured(self, text: Painted) -> bool:
        """Whether it is unpainted on a picture, or lies under one that is large enough to be a scan."""
        pictures = [shape for shape in self._near(self._shapes, text.bounds) if shape.kind == IMAGE]
        if is_unpainted(text):
            return bool(pictures)
        return any(it.order > text.order and area(it.bounds) > _SCAN_SHARE * area(self.bounds) for it in pictures)

    def is_lettered(self, text: Painted) -> bool:
        """Whether a picture or outlines show something in its place, and no other text does."""
        shapes = self._near(self._shapes, text.bounds)
        if not any(it.kind == IMAGE or pdfium.FPDFPath_CountSegments(it.handle) > 8 for it in shapes):
            return False
        darkest, lightest = self.picture(text.bounds).convert("L").getextrema()
        is_printed = any(other is not text and not is_unpainted(other) for other in self._texts_at(text.bounds))
        return bool(lightest - darkest > 5 * _FAINT) and not is_printed  # type: ignore[operator]

    def is_overprinted(self, text: Painted, box: Rect) -> bool:
        return any(other.order > text.order and holds_middle(other.bounds, box) for other in self._texts_at(box))

    def _texts_at(self, rect: Rect) -> list[Painted]:
        if self._print is None:
            self._print = self._filed(self._texts, 0)
        return self._near(self._print, rect)

    def shows(self, text: Painted) -> bool:
        with switched([text], on=False):
            without = self.picture(text.bounds)
        return difference(without, self.picture(text.bounds)).getbbox() is not None

    def picture(self, rect: Rect) -> Image.Image:
        """That part of the page, not turned. What lies outside the crop box stays white."""
        scale = _scale(rect)
        width, height = (max(math.ceil((rect[n + 2] - rect[n]) * scale), 1) for n in (0, 1))
        # pdfium applies the matrix after its own, from the page to the page as shown, so that one is undone first.
        left, bottom, right, top = self.bounds
        a, b, c, d, x, y = (
            (1, 0, 0, 1, left, top),
            (0, -1, 1, 0, left, bottom),
            (-1, 0, 0, -1, right, bottom),
            (0, 1, -1, 0, right, top),
        )[self._page.get_rotation() // 90]
        matrix = pdfium.FS_MATRIX(*(scale * it for it in (a, b, c, d, x - rect[0], rect[3] - y)))
        seen = overlap(rect, self.bounds)
        edges = seen[0] - rect[0], rect[3] - seen[3], seen[2] - rect[0], rect[3] - seen[1]
        with closing(pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGR)) as bitmap:
            bitmap.fill_rect(_WHITE, 0, 0, width, height)
            pdfium.FPDF_RenderPageBitmapWithMatrix(
                bitmap, self._page, matrix, pdfium.FS_RECTF(*(scale * it for it in edges)), 0
            )
            picture: Image.Image = bitmap.to_pil().copy()
        return picture


def _clip_bounds(clip: Any, path: int) -> Rect:
    x, y = ctypes.c_float(), ctypes.c_float()
    xs, ys = [], []
    for index in range(pdfium.FPDFClipPath_CountPathSegments(clip, path)):
        raw_calls.segment_point(raw_calls.clip_segment(clip, path, index), ctypes.byref(x), ctypes.byref(y))
        xs.append(x.value)
        ys.append(y.value)
    return min(xs, default=0), min(ys, default=0), max(xs, default=0), max(ys, default=0)
