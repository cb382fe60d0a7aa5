"""Resolves the properties of a Word paragraph or run through its styles."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_HEADING = compiled(rf"{lexicon('office').source('heading_style')} ?([1-9])", re.IGNORECASE)
_MEASURE = compiled(r"(-?\d{1,9}(?:\.\d+)?)(pt|pc|pi|in|cm|mm)?")
_POINTS = {"pt": 1, "pc": 12, "pi": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}
_MAX_ANCESTORS = 12  # Styles may be based on each other in a ring.
_BODY_TEXT = 9  # As an outline level.

Properties = dict[str, Any]  # Elements by their tag, without its namespace.


def value(element: Any, attribute: str = "val") -> str | None:
    return None if element is None else element.get(W + attribute)


def number(element: Any, attribute: str = "val", *, per_point: int = 20) -> int:
    """A strict file may give a length with its unit, in place of a count of twentieths or halves of a point."""
    found = _MEASURE.match(value(element, attribute) or "")
    return int(float(found[1]) * (_POINTS[found[2]] * per_point if found[2] else 1)) if found else 0


def is_on(element: Any) -> bool:
    return element is not None and value(element) not in ("0", "false", "off")


class Styles:
    def __init__(self, styles: Iterable[Any]) -> None:
        self._styles = {value(style, "styleId"): style for style in styles}
        self._inherited: dict[tuple[str | None, str], Properties] = {}

    def of_paragraph(self, paragraph: Any) -> Properties:
        own = _children(paragraph.find(f"{W}pPr"))
        return self._of_style(value(own.get("pStyle")), "pPr") | own

    def of_run(self, run: Any, paragraph: Properties) -> Properties:
        own = _children(run.find(f"{W}rPr"))
        outer, inner = value(paragraph.get("pStyle")), value(own.get("rStyle"))
        return self._of_style(outer, "rPr") | self._of_style(inner, "rPr") | own

    def name(self, paragraph: Properties) -> str:
        style = self._styles.get(value(paragraph.get("pStyle")))
        return "" if style is None else (value(style.find(f"{W}name")) or "").lower()

    def level(self, paragraph: Properties) -> int | None:
        """A title is 1, and the headings are 2 to 6."""
        name = self.name(paragraph)
        if heading := _HEADING.fullmatch(name):
            return min(int(heading[1]) + 1, 6)
        if "outlineLvl" in paragraph and (outline := number(paragraph["outlineLvl"])) < _BODY_TEXT:
            return min(outline + 2, 6)
        return 1 if name == "title" else None

    def _of_style(self, name: str | None, kind: str) -> Properties:
        if (name, kind) not in self._inherited:
            chain = [_children(style.find(W + kind)) for style in self._ancestors(name)]
            self._inherited[name, kind] = {tag: child for each in reversed(chain) for tag, child in each.items()}
        return self._inherited[name, kind]

    def _ancestors(self, name: str | None) -> Iterator[Any]:
        for _ in range(_MAX_ANCESTORS):
            if name is None or (style := self._styles.get(name)) is None:
                return
            yield style
            name = value(style.find(f"{W}basedOn"))


def _children(element: Any) -> Properties:
    return {} if element is None else {str(child.tag).removeprefix(W): child for child in element}
