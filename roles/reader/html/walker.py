"""Follows the parser's events and collects what a browser would show. No tree is built, so nothing recurses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from swarm.roles.reader.html.styles import Style, StyleSheet
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.marks import as_seen, raised
from swarm.roles.reader.styled import SPACE_WIDTH, Item, Line
from swarm.roles.reader.table_builder import TableBuilder
from swarm.roles.reader.wrapping import is_mid_sentence
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

# fmt: off
_UNSEEN = frozenset({
    "script", "style", "title", "template", "noscript", "svg", "iframe", "select", "nav", "del", "s", "strike", "rt",
    "annotation", "ix:header", "ix:hidden",
})
_BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr",
    "li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
})
# fmt: on
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_MAX_NESTED_TABLES = 16  # Deeper ones are read as text.
_MAX_DEPTH = 20_000  # The parser looks through all open elements for each stray end tag.


class _Look(NamedTuple):
    """What an element's text inherits."""

    bold: bool = False
    italic: bool = False
    centred: bool = False
    size: float = 0.0
    indent: float = 0.0
    raised: bool = False
    preformatted: bool = False
    level: int | None = None


@dataclass(slots=True)
class _Element:
    look: _Look
    items: list[Item]  # Where its content goes.
    table: TableBuilder | None = None  # The innermost that it is in.
    depth: int = 0  # In tables.
    is_block: bool = False
    opens_table: bool = False
    break_after: bool = False


class Walker:
    """A target for lxml's HTML parser."""

    def __init__(self, limits: ReadLimits) -> None:
        self.items: list[Item] = []
        self.title: str | None = None
        self.page = 1
        self.has_page_breaks = False
        self._limits = limits
        self._numbers = 0
        self._sheet = StyleSheet()
        self._open = [_Element(_Look(), self.items)]
        self._unseen_depth = 0
        self._unseen_text: list[str] = []
        self._runs: list[tuple[str, _Look]] = []  # Of the line so far.
        self._page_has_content = False
        self._breaks = 0  # Page breaks that wait for content to start the new page.
        self._after_line_break = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) + self._unseen_depth > _MAX_DEPTH:
            raise JobError("damaged", f"over {_MAX_DEPTH:,} tags are left open; save the page again from a browser")
        style = self._sheet.style(tag, attributes)
        if self._unseen_depth or tag in _UNSEEN or style.hidden or "hidden" in attributes:
            self._unseen_depth += 1
            return
        parent = self._open[-1]
        is_block = tag in _BLOCKS if style.block is None or tag in ("td", "th", "tr", "table") else style.block
        if is_block or style.break_before or style.break_after:
            self._end_line()
        elif tag == "br":
            self._line_break()
        if style.break_before:
            self._break_page()
        self._page_has_content |= tag == "img"
        element = _Element(_look(parent.look, tag, style, is_block), parent.items, parent.table, parent.depth, is_block)
        element.break_after = style.break_after
        if tag == "table":
            element.depth += 1
            element.opens_table = element.depth <= _MAX_NESTED_TABLES
            element.table = TableBuilder() if element.opens_table else None
        elif tag == "tr" and element.table:
            element.table.open_row()
        elif tag in ("td", "th") and element.table:
            element.items = element.table.open_cell(attributes.get("colspan"), attributes.get("rowspan"))
        self._open.append(element)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._end_unseen(tag)
            return
        element = self._open[-1]
        if element.is_block or element.break_after:
            self._end_line()
        if element.opens_table and element.table:
            element.items += element.table.finish()
        if element.break_after:
            self._break_page()
        if len(self._open) > 1:
            self._open.pop()

    def data(self, text: str) -> None:
        if self._unseen_depth:
            self._unseen_text.append(text)
        else:
            self._runs.append((text, self._open[-1].look))
            self._after_line_break &= text.isspace()

    def close(self) -> None:
        self._end_line()

    def _end_unseen(self, tag: str) -> None:
        self._unseen_depth -= 1
        text, self._unseen_text = "".join(self._unseen_text), []
        if tag == "style":
            self._sheet.add(text)
        elif tag == "title" and not self._unseen_depth and not self.title:
            self.title = " ".join(text.split()) or None

    def _line_break(self) -> None:
        """One <br> may be a wrap in mid-sentence; it ends the line after a bold label, or when it is the second."""
        look = self._open[-1].look
        if look.preformatted:
            self._runs.append(("\n", look))
        elif self._after_line_break or (self._runs and self._runs[-1][1].bold and not look.bold):
            self._end_line()
        else:
            self._runs.append(("\0", look))
            self._after_line_break = True

    def _break_page(self) -> None:
        # A break after one element and a break before the next are the same break.
        self.has_page_breaks = True
        self._breaks += self._page_has_content
        self._page_has_content = False

    def _end_line(self) -> None:
        runs, self._runs, self._after_line_break = self._runs, [], False
        looks = [look for text, look in runs if text.strip("\0 \n\t\xa0") and not look.raised]
        whole = as_seen("".join(raised(text) if look.raised else text for text, look in runs))
        if not whole.replace("\0", "").strip():
            return
        self._numbers = check_numbers(whole, self._limits, self._numbers)
        self.page, self._breaks, self._page_has_content = self.page + self._breaks, 0, True
        check_pages(self.page, self._limits)
        first = looks[0] if looks else runs[0][1]
        spaces = whole[: len(whole) - len(whole.lstrip())]
        indent = first.indent + SPACE_WIDTH * (len(spaces) - sum(map(spaces.count, " \n\t")))
        bold, italic = all(look.bold for look in looks), all(look.italic for look in looks)
        for text in [whole] if first.preformatted else _lines(whole):
            line = Line(
                text, self.page, first.level, bold, italic, first.centred, first.size, indent, first.preformatted
            )
            self._open[-1].items.append(line)


def _look(outer: _Look, tag: str, style: Style, is_block: bool) -> _Look:
    return _Look(
        bold=(outer.bold or tag in ("b", "strong")) if style.bold is None else style.bold,
        italic=(outer.italic or tag in ("i", "em")) if style.italic is None else style.italic,
        centred=(outer.centred or tag == "center") if style.centred is None else style.centred,
        size=style.size or outer.size,
        indent=style.indent + (0.0 if tag in ("td", "th") else outer.indent),
        raised=not is_block and (outer.raised or style.raised or tag == "sup"),
        preformatted=outer.preformatted or tag == "pre",
        level=_LEVELS.get(tag, outer.level),
    )


def _lines(text: str) -> list[str]:
    """Split at each <br> that is not a wrap in mid-sentence."""
    lines: list[list[str]] = []
    for part in text.split("\0"):
        if not (line := " ".join(part.split())):
            continue
        if lines and is_mid_sentence(lines[-1][-1], line):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(parts) for parts in lines]
