"""Collects the visible text from the parser's events. It builds no tree, so nothing recurses."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from swarm.roles.reader.html.boxes import Box, Content
from swarm.roles.reader.html.styles import PAGE_WIDTH, Style, StyleSheet
from swarm.roles.reader.html.tables import OpenTable
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.line_breaks import is_mid_sentence
from swarm.roles.reader.marks import as_seen, raised
from swarm.roles.reader.styled_lines import SPACE_WIDTH, StyledLine
from swarm.state.failure import JobError
from swarm.state.precompiled import compiled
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
_ALIGNMENTS = {"center": "center", "caption": "center", "table": "left"}
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_MAX_NESTED_TABLES = 16  # Deeper ones are read as text.
_MIN_BOX = 0.12  # Of the page. A narrower inline box that opens a line holds a bullet or a number.
_TABLE_PARTS = frozenset({"table", "tr", "td", "th"})
_FULL_ROW = 1.02
_PADDING = compiled(r"(?:(?<=\w)|(?<=[\d)]\.)|(?<=\)))\x01+(?=[\w(])")  # Not between a figure and its signs.
_MAX_DEPTH = 20_000  # The parser looks through all open elements for each stray end tag.


class _Look(NamedTuple):
    """What an element's text inherits."""

    bold: bool = False
    italic: bool = False
    alignment: str = "left"
    size: float = 0.0
    indent: float = 0.0
    raised: bool = False
    preformatted: bool = False
    level: int | None = None


class _Element(Struct):
    look: _Look
    content: list[Content]  # Where its own goes.
    table: OpenTable | None = None  # The innermost that it is in.
    depth: int = 0  # In tables and boxes.
    block: int = 0  # The number of the innermost block, which may be itself.
    is_block: bool = False
    opens_table: bool = False
    break_after: bool = False
    is_row: bool = False
    is_padded: bool = False  # An inline box of a fixed width, which sets the next word apart.
    is_head: bool = False  # Of a table.
    side_by_side: OpenTable | None = None  # Its latest children, while they stand beside each other.
    first_line: int = 0  # How many lines came before it.
    section: tuple[int, int] | None = None  # Of the heading that it opens with: the tag's level, and the true one.
    outer_section: tuple[int, int] | None = None  # The same for the nearest element around it.

    def end_side_by_side(self) -> None:
        if self.side_by_side:
            self.content += self.side_by_side.finish()
            self.side_by_side = None


class Walker:
    """A target for lxml's HTML parser."""

    def __init__(self, limits: ReadLimits) -> None:
        self.content: list[Content] = []
        self.title: str | None = None
        self.page = 1
        self.has_page_breaks = False
        self._limits = limits
        self._numbers = 0
        self._sheet = StyleSheet()
        self._open = [_Element(_Look(), self.content)]
        self._elements = 0
        self._lines = 0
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
        is_beside = self._stands_beside(tag, style, parent)
        is_placed = style.left is not None and parent.depth < _MAX_NESTED_TABLES and tag not in _TABLE_PARTS
        is_block = tag in _BLOCKS if style.block is None or tag in _TABLE_PARTS else style.block
        is_block = is_block or is_beside or is_placed
        if is_block or style.break_before or style.break_after:
            self._end_line()
        elif tag == "br":
            self._line_break()
        if (is_block or tag == "br") and not is_beside:
            parent.end_side_by_side()
        if style.break_before:
            self._break_page()
        self._page_has_content |= tag == "img"
        self._elements += 1
        element = _Element(
            _look(parent.look, tag, style, is_block),
            parent.content,
            parent.table,
            parent.depth,
            self._elements if is_block else parent.block,
            is_block,
            break_after=style.break_after,
            is_row=style.is_row and tag not in ("table", "tr"),
            is_padded=style.is_inline_block and style.width is not None,
            is_head=tag == "thead" or (parent.is_head and tag == "tr"),
            first_line=self._lines,
            outer_section=parent.section or parent.outer_section,
        )
        if is_placed:
            width = style.width.share(PAGE_WIDTH) * PAGE_WIDTH if style.width else 0.0
            box = Box(parent.block, style.left or 0, style.top or 0, width)
            parent.content.append(box)
            element.content, element.depth = box.content, parent.depth + 1
        elif is_beside:
            element.content, element.depth = _next_beside(parent, style), parent.depth + 1
        elif tag in _LEVELS:
            self._rank(element, parent, _LEVELS[tag])
        else:
            _enter_table_part(element, tag, style, attributes, is_head=parent.is_head)
        self._open.append(element)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._end_unseen(tag)
            return
        element = self._open[-1]
        if element.is_block or element.break_after:
            self._end_line()
        elif element.is_padded and self._runs:
            self._runs.append(("\1", element.look))
        element.end_side_by_side()
        if element.opens_table and element.table:
            element.content += element.table.finish()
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

    def _stands_beside(self, tag: str, style: Style, parent: _Element) -> bool:
        """Whether an element that is no part of a table is laid out as a cell."""
        if tag in _TABLE_PARTS or tag in ("img", "br") or parent.depth >= _MAX_NESTED_TABLES:
            return False
        if parent.is_row or style.is_cell or (style.floats and (style.width or tag in _BLOCKS)):
            return True
        if not style.is_inline_block or not style.width or any(text.strip() for text, _ in self._runs[-2:]):
            return False
        return parent.side_by_side is not None or (parent.table is None and style.width.share(PAGE_WIDTH) >= _MIN_BOX)

    def _rank(self, heading: _Element, parent: _Element, level: int) -> None:
        """Sections within sections may all open with the same tag."""
        outer = parent.outer_section
        opens_section = parent.first_line == self._lines and len(self._open) > 3  # The body is no section.
        if outer and outer[0] == level and opens_section:
            heading.look = heading.look._replace(level=min(outer[1] + 1, len(_LEVELS)))
        if opens_section:
            parent.section = level, heading.look.level or level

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
        if not self._runs:
            return
        runs, self._runs, self._after_line_break = self._runs, [], False
        looks = [look for text, look in runs if text.strip("\0\1 \n\t\xa0") and not look.raised]
        whole = as_seen("".join(raised(text) if look.raised else text for text, look in runs))
        if "\1" in whole:
            whole = _PADDING.sub(" ", whole).replace("\1", "")
        if not whole.replace("\0", "").strip():
            return
        self._numbers = check_numbers(whole, self._limits, self._numbers)
        self.page, self._breaks, self._page_has_content = self.page + self._breaks, 0, True
        check_pages(self.page, self._limits)
        first = looks[0] if looks else runs[0][1]
        spaces = whole[: len(whole) - len(whole.lstrip())]
        indent = first.indent + SPACE_WIDTH * (len(spaces) - sum(map(spaces.count, " \n\t")))
        bold, italic = all(look.bold for look in looks), all(look.italic for look in looks)
        element = self._open[-1]
        element.end_side_by_side()
        self._lines += 1
        centred, flush_right = first.alignment == "center", first.alignment == "right"
        look = first.level, bold, italic, centred, first.size, indent, first.preformatted
        texts = [whole] if first.preformatted else _lines(whole)
        element.content += (StyledLine(text, self.page, *look, flush_right=flush_right) for text in texts)


def _next_beside(parent: _Element, style: Style) -> list[Content]:
    table = parent.side_by_side = parent.side_by_side or OpenTable()
    if style.clears or (not (parent.is_row or style.is_cell) and table.filled + table.share(style.width) > _FULL_ROW):
        table.open_row()
    return table.open_cell(style.width)


def _enter_table_part(
    element: _Element, tag: str, style: Style, attributes: Mapping[str, str], *, is_head: bool
) -> None:
    if tag == "table":
        element.depth += 1
        element.opens_table = element.depth <= _MAX_NESTED_TABLES
        element.table = OpenTable(style) if element.opens_table else None
    elif not element.table:
        return
    elif tag == "tr":
        element.table.open_row()
    elif tag in ("col", "colgroup"):
        element.table.declare_columns(attributes.get("span"), style.width)
    elif tag in ("td", "th"):
        spans = attributes.get("colspan"), attributes.get("rowspan")
        element.content = element.table.open_cell(style.width, *spans, is_header=is_head or tag == "th")


def _look(outer: _Look, tag: str, style: Style, is_block: bool) -> _Look:
    return _Look(
        bold=(outer.bold or tag in ("b", "strong")) if style.bold is None else style.bold,
        italic=(outer.italic or tag in ("i", "em")) if style.italic is None else style.italic,
        alignment=style.alignment or _ALIGNMENTS.get(tag, outer.alignment),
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
