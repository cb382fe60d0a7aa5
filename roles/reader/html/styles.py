"""The subset of CSS that affects the text: hidden, superscript, bold, and line and page breaks."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from msgspec import Struct

from swarm.state.precompiled import compiled

PAGE_WIDTH = 500.0  # Points, between the margins.
_POINTS = {"pt": 1.0, "px": 0.75, "": 0.75, "em": 10.0, "rem": 10.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "%": 0.1}
_LENGTH = compiled(r"(-?\d{0,6}\.?\d{1,20})([a-z%]*)")
_BREAKS = ("always", "page", "left", "right")
_MAX_RULES = 8  # Kept for one selector.


class Length(NamedTuple):
    amount: float
    is_share: bool  # Or else it is in points.

    def share(self, whole: float) -> float:
        return self.amount if self.is_share else self.amount / whole


class Style(Struct, frozen=True):
    """What an element declares. None is inherited. Lengths are in points."""

    hidden: bool
    raised: bool
    bold: bool | None
    italic: bool | None
    alignment: str | None
    size: float | None
    indent: float
    block: bool | None
    break_before: bool
    break_after: bool
    width: Length | None
    is_cell: bool
    floats: bool
    is_inline_block: bool
    clears: bool
    is_row: bool
    left: float | None  # Only if it is taken out of the flow.
    top: float | None


@lru_cache(maxsize=4096)
def style_of(declarations: str) -> Style:
    pairs = (part.partition(":") for part in declarations.lower().replace("!important", "").split(";"))
    css = {name.strip(): value.strip() for name, _, value in pairs}
    weight = css.get("font-weight") or ("bold" if "bold" in css.get("font", "") else None)
    display, position = css.get("display", ""), css.get("position")
    lifted = position == "relative" and (_points(css.get("top")) < -1 or _points(css.get("bottom")) > 1)
    width = _length(css.get("width"))
    # Two offsets with no position mean that a rule with a selector that is not read here gives it.
    is_placed = position == "absolute" or (position is None and "left" in css and "top" in css)
    left, top = _place(css) if is_placed else (None, None)
    return Style(
        hidden=display == "none" or css.get("visibility") == "hidden",
        raised=css.get("vertical-align") == "super" or lifted,
        bold=weight in ("bold", "bolder", "600", "700", "800", "900") if weight else None,
        italic=css["font-style"] == "italic" if "font-style" in css else None,
        alignment=css.get("text-align"),
        size=_points(css.get("font-size")) or None,
        indent=_left(css, "padding") + _left(css, "margin") + _points(css.get("text-indent")),
        block={"block": True, "inline": False}.get(display),
        break_before=css.get("page-break-before", css.get("break-before")) in _BREAKS,
        break_after=css.get("page-break-after", css.get("break-after")) in _BREAKS,
        width=width if width and width.amount > 0 else None,
        is_cell=display == "table-cell",
        floats=css.get("float") == "left",
        is_inline_block=display == "inline-block",
        clears=css.get("clear") in ("left", "both"),
        is_row=display in ("flex", "table-row")
        and "column" not in css.get("flex-direction", "") + css.get("flex-flow", ""),
        left=left,
        top=top,
    )


def _place(css: Mapping[str, str]) -> tuple[float | None, float | None]:
    left, right, width = (
        length.share(PAGE_WIDTH) * PAGE_WIDTH if (length := _length(css.get(name))) else None
        for name in ("left", "right", "width")
    )
    if left is None and right is not None:
        left = PAGE_WIDTH - right - (width or 0)
    top = _points(css["top"]) if "top" in css else -_points(css["bottom"]) if "bottom" in css else None
    return left, top


def _length(text: str | None) -> Length | None:
    if not (found := _LENGTH.fullmatch(text or "")):
        return None
    return Length(float(found[1]) / 100, is_share=True) if found[2] == "%" else Length(_points(text), is_share=False)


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
        for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                self._keep(rule.prelude, _written(rule.content))
            elif rule.type == "at-rule" and rule.content:
                # Inside @media, only page breaks count: what a narrow screen hides is still in the document.
                for inner in tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True):
                    parts = _written(inner.content).split(";") if inner.type == "qualified-rule" else []
                    if breaks := [part for part in parts if "break-" in part]:
                        self._keep(inner.prelude, ";".join(breaks))

    def _keep(self, selectors: Iterable[Any], declarations: str) -> None:
        for selector in _written(selectors).split(","):
            rules = self._rules.setdefault(selector.strip(), [])
            rules[:] = [*rules[1 - _MAX_RULES :], declarations]

    def style(self, tag: str, attributes: Mapping[str, str]) -> Style:
        own = attributes.get("style", "")
        if "align" in attributes and tag != "table":
            own = f"text-align:{attributes['align']};{own}"
        if "width" in attributes:
            own = f"width:{attributes['width']};{own}"
        if not self._rules:
            return style_of(own)
        classes = [f"{prefix}.{name}" for prefix in ("", tag) for name in attributes.get("class", "").split()]
        selectors = (tag, *classes, f"#{attributes.get('id')}")
        return style_of(";".join([*(rule for selector in selectors for rule in self._rules.get(selector, ())), own]))


def _written(tokens: Iterable[Any]) -> str:
    """What is in brackets says nothing that is read here, and can be nested without end."""
    return "".join(
        "()" if token.type.endswith(("block", "function", "error")) else token.serialize() for token in tokens
    )
