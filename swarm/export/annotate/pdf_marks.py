"""Draws the annotations of one PDF page. Lengths are points from the top left corner of the page as shown."""

import re
import uuid
import zlib
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name

from swarm.export.annotate.messages import AUTHOR, Comment, MarkKind
from swarm.export.page.crop_messages import Rect, union
from swarm.roles.reader.pdf.annotations import OWN
from swarm.roles.reader.pdf.frame import Frame, upright

Stroke = list[tuple[float, float]]
Colour = tuple[float, float, float]
LEGEND_HEIGHT = 9
_TYPE_SIZE, _MARK_SIZE = 6.5, 4.2
_PRINTS = 4  # A flag.
_RING = [(0.5, 0.1), (0.78, 0.22), (0.9, 0.5), (0.78, 0.78), (0.5, 0.9), (0.22, 0.78), (0.1, 0.5), (0.22, 0.22)]
_TICK = [(0.0, 0.55), (0.32, 0.9), (1.0, 0.05)]
# In a unit square. They differ in shape, so that a copy in grey can be read too.
_MARKS: dict[MarkKind, tuple[Colour, list[Stroke]]] = {
    "agreed": ((0.11, 0.55, 0.3), [_TICK]),
    "unchecked": ((0.85, 0.52, 0.0), [[*_RING, _RING[0]]]),
    "disputed": ((0.8, 0.14, 0.1), [[(0.5, 0.1), (0.95, 0.9), (0.05, 0.9), (0.5, 0.1)]]),
    "ticked": ((0.12, 0.34, 0.7), [_TICK, [(0.0, 1.15), (1.0, 1.15)]]),
}
_TINTS: dict[str, Colour] = {"error": (1.0, 0.66, 0.62), "warning": (1.0, 0.87, 0.4)}


class PageMarks:
    def __init__(self, pdf: pikepdf.Pdf, page: Any, frame: Frame, at: str) -> None:
        self._pdf, self.page, self._frame = pdf, page, frame
        self._at = f"D:{re.sub('[-:T]', '', at)}"
        self._numbers = count()
        left, top, right, _ = frame.edges
        self._origin, self._width = (left, top), right - left

    def marks(self, kind: MarkKind, boxes: Iterable[Rect]) -> pikepdf.Object:
        """One annotation for all, or a viewer's list of comments would drown in them."""
        colour = _MARKS[kind][0]
        sized = ((right, top, min(_MARK_SIZE, 0.6 * (bottom - top))) for _, top, right, bottom in boxes)
        strokes = [
            stroke for right, top, size in sized for stroke in _strokes(kind, right + 0.6, top - 0.3 * size, size)
        ]
        area = union((x - 1, y - 1, x + 1, y + 1) for stroke in strokes for x, y in stroke)
        paths = [[value for point in stroke for value in self._own(*point)] for stroke in strokes]
        return self._annotation("Ink", area, _drawn(colour, strokes), C=colour, InkList=paths, BS=Dictionary(W=0.6))

    def comment(self, comment: Comment) -> list[pikepdf.Object]:
        """With its pop-up. That on a number with no box is a note in the margin."""
        boxes = [(a - 1, b - 1, c + 1, d + 1) for a, b, c, d in comment.boxes]
        down = 20 + 14 * (next(self._numbers) % 50)
        left, top, right, bottom = union(boxes or [(8, down, 20, down + 12)])
        tint = _TINTS[comment.severity]
        fills = " ".join(
            f"{a:.2f} {b:.2f} {c - a:.2f} {d - b:.2f} re" for a, b, c, d in boxes or [(left, top, right, bottom)]
        )
        tag = _text(comment.tag, right + 0.8, top + 4, _MARKS["disputed"][0])
        corners = [self._own(x, y) for a, b, c, d in boxes for x, y in ((a, b), (c, b), (a, d), (c, d))]
        note = self._annotation(
            "Highlight" if boxes else "Text",
            (left, top - 2, right + 2 + 0.6 * _TYPE_SIZE * len(comment.tag), bottom),
            f"/Multiply gs {_colour(tint)} rg {fills} f {tag}",
            C=tint,
            Contents=comment.text,
            **({"QuadPoints": [value for corner in corners for value in corner]} if boxes else {}),
        )
        edge = max(0, min(right + 8, self._width - 270))
        window = self._frame.own((edge, bottom + 4, edge + 260, bottom + 160))
        note.Popup = self._pdf.make_indirect(Dictionary(Type=Name.Annot, Subtype=Name.Popup, Rect=window, Parent=note))
        return [note, note.Popup]

    def legend(self, entries: Mapping[MarkKind, str], top: float) -> pikepdf.Object:
        left = x = min(36, self._width / 20)
        parts = []
        for kind, words in entries.items():
            parts += [_drawn(_MARKS[kind][0], _strokes(kind, x + 2, top + 2.2, _MARK_SIZE))]
            parts += [_text(words, x + 9, top + 6.6, (0.35, 0.35, 0.35))]
            x += 18 + _TYPE_SIZE * len(words) * (0.46 if words.isascii() else 1)
        paper = f"1 g {left:.2f} {top} {x - left:.2f} {LEGEND_HEIGHT} re f"
        return self._annotation("Stamp", (left, top, x, top + LEGEND_HEIGHT), " ".join([paper, *parts]))

    def _annotation(self, kind: str, area: Rect, drawing: str, **entries: object) -> pikepdf.Object:
        (cos, sin), (x, y), rect = self._frame.direction, self._own(0, 0), self._frame.own(area)
        look = self._pdf.make_stream(
            zlib.compress(f"{cos} {sin} {sin} {-cos} {x} {y} cm {drawing}".encode()),
            Filter=Name.FlateDecode,
            Type=Name.XObject,
            Subtype=Name.Form,
            BBox=rect,
            Resources=_resources(drawing),
        )
        about = {"NM": f"{OWN}{uuid.uuid4().hex}", "T": AUTHOR, "M": self._at, "F": _PRINTS, "P": self.page}
        entries |= {"Type": Name.Annot, "Subtype": Name(f"/{kind}"), "Rect": rect, "AP": Dictionary(N=look), **about}
        return self._pdf.make_indirect(Dictionary({f"/{key}": value for key, value in entries.items()}))

    def _own(self, x: float, y: float) -> tuple[float, float]:
        x, y = upright(x + self._origin[0], y + self._origin[1], self._frame.direction)
        return round(x, 2), round(y, 2)


def _strokes(kind: MarkKind, left: float, top: float, size: float) -> list[Stroke]:
    return [[(left + x * size, top + y * size) for x, y in stroke] for stroke in _MARKS[kind][1]]


def _drawn(colour: Colour, strokes: Iterable[Stroke]) -> str:
    points = (f"{x:.2f} {y:.2f} {'l' if n else 'm'}" for stroke in strokes for n, (x, y) in enumerate(stroke))
    return f"{_colour(colour)} RG 0.6 w 1 J 1 j {' '.join(points)} S"


def _text(text: str, x: float, y: float, colour: Colour) -> str:
    font, encoding = ("Latin", "ascii") if text.isascii() else ("Han", "utf-16-be")
    look, place = f"{_colour(colour)} rg /{font} {_TYPE_SIZE} Tf", f"1 0 0 -1 {x:.2f} {y:.2f} Tm"
    return f"BT {look} {place} <{text.encode(encoding).hex()}> Tj ET"


def _colour(colour: Colour) -> str:
    return " ".join(map(str, colour))


def _resources(drawing: str) -> Dictionary:
    """Every viewer has these two fonts, or stands in for them."""
    fonts = Dictionary(Latin=Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica))
    if "/Han" in drawing:
        song = Name("/STSong-Light")
        shape: dict[str, Any] = {
            "Flags": 6,
            "FontBBox": [0, -200, 1000, 900],
            "ItalicAngle": 0,
            "Ascent": 880,
            "Descent": -120,
        }
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType0,
            BaseFont=song,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="GB1", Supplement=2),
            FontDescriptor=Dictionary(Type=Name.FontDescriptor, FontName=song, CapHeight=880, StemV=80, **shape),
        )
        fonts.Han = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=song,
            Encoding=Name("/UniGB-UCS2-H"),
            DescendantFonts=Array([glyphs]),
        )
    return Dictionary(Font=fonts, ExtGState=Dictionary(Multiply=Dictionary(BM=Name.Multiply)))
