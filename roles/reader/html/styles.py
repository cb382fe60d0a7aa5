"""The little of CSS that changes what a page says: what is hidden, raised, bold or indented, and where pages break."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

_POINTS = {"pt": 1.0, "px": 0.75, "": 0.75, "em": 10.0, "rem": 10.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "%": 0.1}
_LENGTH = re.compile(r"(-?\d{0,4}\.?\d{1,6})([a-z%]*)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_BREAKS = ("always", "page", "left", "right")
_MAX_RULES = 8  # Kept for one selector.


@dataclass(frozen=True, slots=True)
class Style:
    """What an element declares. None is inherited. Lengths are in points."""

    hidden: bool
    raised: bool
    bold: bool | None
    italic: bool | None
    centred: bool | None
    size: float | None
    indent: float
    block: bool | None
    break_before: bool
    break_after: bool


@lru_cache(maxsize=4096)
def style_of(declarations: str) -> Style:
    pairs = (part.partition(":") for part in declarations.lower().replace("!important", "").split(";"))
    css = {name.strip(): value.strip() for name, _, value in pairs}
    weight = css.get("font-weight") or ("bold" if "bold" in css.get("font", "") else None)
    display = css.get("display")
    lifted = css.get("position") == "relative" and (_points(css.get("top")) < -1 or _points(css.get("bottom")) > 1)
    return Style(
        hidden=display == "none" or css.get("visibility") == "hidden",
        raised=css.get("vertical-align") == "super" or lifted,
        bold=weight in ("bold", "bolder", "600", "700", "800", "900") if weight else None,
        italic=css["font-style"] == "italic" if "font-style" in css else None,
        centred=css["text-align"] == "center" if "text-align" in css else None,
        size=_points(css.get("font-size")) or None,
        indent=_left(css, "padding") + _left(css, "margin") + _points(css.get("text-indent")),
        block={"block": True, "inline": False}.get(display or ""),
        break_before=css.get("page-break-before", css.get("break-before")) in _BREAKS,
        break_after=css.get("page-break-after", css.get("break-after")) in _BREAKS,
    )


def _points(length: str | None) -> float:
    found = _LENGTH.fullmatch(length or "")
    return float(found.group(1)) * _POINTS.get(found.group(2), 0.0) if found else 0.0


def _left(css: Mapping[str, str], box: str) -> float:
    sides = css.get(box, "").split() or ["0"]
    return _points(css.get(f"{box}-left") or sides[3 if len(sides) > 3 else min(1, len(sides) - 1)])


class StyleSheet:
    """The page's own rules whose selector is one tag, class or id."""

    def __init__(self) -> None:
        self._rules: dict[str, list[str]] = {}

    def add(self, css: str) -> None:
        opened: list[str] = []
        parts = _BRACE.split(_COMMENT.sub("", css))
        for text, brace in zip(parts[::2], parts[1::2], strict=False):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                selectors = opened.pop()
                # Inside @media, only page breaks count: what a narrow screen hides is still in the document.
                kept = ";".join(part for part in text.split(";") if "break-" in part) if opened else text
                for selector in selectors.split(","):
                    rules = self._rules.setdefault(selector.strip(), [])
                    rules[:] = [*rules[1 - _MAX_RULES :], kept]

    def style(self, tag: str, attributes: Mapping[str, str]) -> Style:
        own = attributes.get("style", "")
        if "align" in attributes:
            own = f"text-align:{attributes['align']};{own}"
        if not self._rules:
            return style_of(own)
        classes = [f"{prefix}.{name}" for prefix in ("", tag) for name in attributes.get("class", "").split()]
        selectors = (tag, *classes, f"#{attributes.get('id')}")
        return style_of(";".join([*(rule for selector in selectors for rule in self._rules.get(selector, ())), own]))
