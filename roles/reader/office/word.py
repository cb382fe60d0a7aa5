"""Parses a Word document, with every tracked change accepted."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from swarm.roles.reader.blocks import Heading, Parsed, Table
from swarm.roles.reader.grid import is_figure, may_repeat
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.line_breaks import is_mid_sentence
from swarm.roles.reader.marks import raised
from swarm.roles.reader.office.archive import Package, opened
from swarm.roles.reader.office.embedded import Embedded, mark_of
from swarm.roles.reader.office.equations import MATH, equation_text
from swarm.roles.reader.office.symbols import in_font, joined
from swarm.roles.reader.office.tab_stops import with_tabbed_tables
from swarm.roles.reader.office.word_styles import Properties, Styles, W, is_on, number, value
from swarm.roles.reader.styled_lines import SPACE_WIDTH, Item, StyledLine, item_blocks
from swarm.roles.reader.table_builder import TableBuilder
from swarm.state.work import ReadLimits

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # A second copy, for old readers.
_LINKS = (
    "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart",
    "{http://schemas.microsoft.com/office/drawing/2014/chartex}chart",
    "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds",
    "{urn:schemas-microsoft-com:office:office}OLEObject",
    f"{W}objectEmbed",
    f"{W}objectLink",
)
_EQUATIONS = (f"{MATH}oMath", f"{MATH}oMathPara")
_UNSEEN = {f"{W}del", f"{W}moveFrom", f"{W}rt", _FALLBACK}
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}
_PAGES = re.compile(rb"<Pages>(\d{1,6})<")
_UNREAD_NOTES = "has notes whose text is missing or damaged ({}); open it and save it again."
_RAISED = 4  # Half points above the line.


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    with opened(data, limits, "Word document (.docx)") as package:
        return read_package(package)


def read_package(package: Package) -> Parsed:
    (body,) = package.xml(package.main).iterfind(f"{W}body")
    walker = Walker(package, body)
    items = [*walker.items(body), *walker.take_notes()]
    stated = _PAGES.search(package.read("docProps/app.xml")) if "docProps/app.xml" in package else None
    # Pages are known only if the breaks add up to the count that Word saved. A template says 1 whatever follows.
    pages = walker.page if stated and int(stated[1]) == walker.page > 1 else 0
    check_pages(pages, package.limits)
    return Parsed(list(item_blocks(items)), pages=pages, omissions=package.omissions())


def _entries(package: Package, kind: str) -> Iterator[tuple[str, Any]]:
    """The styles or the notes, each with its part. A broken part has none: a note is missed where it is cited."""
    for part in package.linked(package.main, f"{kind}s"):
        with suppress(SyntaxError):
            yield from ((part, entry) for entry in package.xml(part).iterfind(W + kind))


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements with these tags, through links, content controls and insertions."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


class Walker:
    def __init__(self, package: Package, body: Any) -> None:
        self.page = 1
        self._page_has_content = False
        self._package = package
        self._part = package.main  # The one that is being read.
        self._embedded = Embedded(package, lambda: mark_of([body]))
        self._styles = Styles(style for _, style in _entries(package, "style"))
        self._numbers = 0
        self._notes = {
            (kind, value(note, "id")): (part, note)
            for kind in _NOTES.values()
            for part, note in _entries(package, kind)
        }
        self._cited: set[tuple[str, str | None]] = set()
        self._waiting: list[tuple[str, str, Any]] = []  # Notes, after their marks and parts.

    def items(self, parent: Any, *, with_notes: bool = True) -> list[Item]:
        items: list[Item] = []
        readers = {f"{W}p": self._paragraph, f"{W}tbl": self._table, f"{W}altChunk": self._linked}
        readers[f"{MATH}oMathPara"] = self._paragraph
        for element in _within(parent, *readers):
            items += readers[element.tag](element)
            # A note follows its text, but does not come between a table and its caption.
            if with_notes and items and (isinstance(items[-1], Table) or items[-1].text.endswith((".", "。", *"¹²³"))):
                items += self.take_notes()
        return list(with_tabbed_tables(items))

    def take_notes(self) -> Iterator[Item]:
        waiting, self._waiting = self._waiting, []
        for mark, part, note in waiting:
            page, self._part = self.page, part
            for index, item in enumerate(self.items(note, with_notes=False)):
                yield replace(item, text=f"{mark} {item.text}") if isinstance(item, StyledLine) and not index else item
            self.page, self._part = page, self._package.main

    def _paragraph(self, paragraph: Any) -> list[Item]:
        own, page = self._styles.of_paragraph(paragraph), self.page
        runs: list[tuple[str, Properties]] = []
        floating: list[Any] = []
        for run in _within(paragraph, f"{W}r", *_EQUATIONS):
            look = self._styles.of_run(run, own)
            if run.tag in _EQUATIONS:
                runs.append((equation_text(run), look))
            elif not any(is_on(look.get(tag)) for tag in ("vanish", "strike", "dstrike")):
                font = value(look.get("rFonts"), "ascii")
                runs.append(("".join(self._text(child, font) for child in run), look))
                floating += _within(run, f"{W}txbxContent", *_LINKS)
        line = next((_height(look) for text, look in runs if text.strip()), 0)
        whole = joined((text, _is_raised(look, line)) for text, look in runs)
        self._numbers = check_numbers(whole, self._package.limits, self._numbers)
        looks = [look for text, look in runs if text.strip() and not _is_raised(look, line)]
        is_contents = self._styles.name(own).startswith("toc ")
        items: list[Item] = [] if is_contents else list(_lines(whole, self._look(own, looks, page)))
        for element in floating:
            items += self._linked(element) if element.tag in _LINKS else self.items(element, with_notes=False)
        return items

    def _look(self, own: Properties, runs: list[Properties], page: int) -> StyledLine:
        indent = own.get("ind")
        twips = sum(number(indent, side) for side in ("left", "start", "firstLine")) - number(indent, "hanging")
        hundredths = sum(number(indent, side) for side in ("leftChars", "firstLineChars"))
        may_head = bool(runs) and self._styles.name(own) != "caption"
        return StyledLine(
            "",
            page,
            level=self._styles.level(own),
            bold=may_head and all(is_on(run.get("b")) for run in runs),
            italic=may_head and all(is_on(run.get("i")) for run in runs),
            centred=value(own.get("jc")) == "center",
            size=number(runs[0].get("sz"), per_point=2) / 2 if runs else 0,
            indent=twips / 20 or hundredths / 10,
        )

    def _text(self, element: Any, font: str | None) -> str:
        """A form feed stands for a new page."""
        if element.tag == f"{W}lastRenderedPageBreak" or (element.tag == f"{W}br" and value(element, "type") == "page"):
            # Word may record a break that was typed a second time, where the new page starts.
            turns, self._page_has_content = self._page_has_content, False
            self.page += turns
            return "\f" * turns + ("\n" if element.tag == f"{W}br" else "")
        self._page_has_content |= element.tag != f"{W}rPr"
        if element.tag == f"{W}t":
            return in_font(element.text or "", font)
        if element.tag in _NOTES:
            return self._cite(_NOTES[element.tag], value(element, "id"))
        if element.tag == f"{W}ruby":
            return "".join(self._text(text, font) for text in _within(element, f"{W}t"))
        return _CHARACTERS.get(element.tag) or _chosen(element)

    def _cite(self, kind: str, name: str | None) -> str:
        """The mark of a note, which then waits for its place."""
        if (kind, name) in self._cited:
            return ""
        self._cited.add((kind, name))
        mark = raised(str(len(self._cited)))
        if note := self._notes.get((kind, name)):
            self._waiting.append((mark, *note))
        else:
            self._package.omit(_UNREAD_NOTES, f"{kind} {len(self._cited)}")
        return mark

    def _linked(self, link: Any) -> list[Item]:
        return [
            block
            if isinstance(block, Table)
            else StyledLine(block.text, self.page, level=block.level if isinstance(block, Heading) else None)
            for block in self._embedded.blocks(self._part, link, self.page)
        ]

    def _table(self, table: Any) -> list[Item]:
        builder = TableBuilder()
        labels: dict[int, list[Item]] = {}  # By column, for the cells that are merged with the one above.
        cells: list[list[Item]] = []
        for row in _within(table, f"{W}tr"):
            if row.find(f"{W}trPr/{W}del") is not None:
                continue
            builder.open_row()
            if column := number(row.find(f"{W}trPr/{W}gridBefore")):
                builder.open_cell(str(column), None)
            # Each cell of a row that a page break cuts records that break.
            start = last = self.page, self._page_has_content
            for cell in _within(row, f"{W}tc"):
                width = max(1, number(cell.find(f"{W}tcPr/{W}gridSpan")))
                self.page, self._page_has_content = start
                content = self.items(cell, with_notes=False)
                last = max(last, (self.page, self._page_has_content))
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                if merge is not None and value(merge) != "restart":
                    content = labels.get(column, [])
                is_label = all(isinstance(item, StyledLine) and may_repeat(item.text) for item in content)
                labels[column] = content if is_label else []
                cells.append(builder.open_cell(str(width), None))
                cells[-1] += (_moved(item, max(last[0], start[0])) for item in content)
                column += width
            self.page, self._page_has_content = last
        nested: list[Item] = []
        if sum(isinstance(item, StyledLine) and is_figure(item.text) for cell in cells for item in cell) > 1:
            # A table with figures of its own is not just a frame for the tables inside it, which then follow it.
            for content in cells:
                nested += (item for item in content if isinstance(item, Table))
                content[:] = [item for item in content if isinstance(item, StyledLine)]
        return [*builder.finish(), *nested]


def _moved(item: Item, page: int) -> Item:
    """Word records the break before a row in its first cell only."""
    return (
        replace(item, page=page) if isinstance(item, StyledLine) and item.page < page and not item.page_breaks else item
    )


def _chosen(element: Any) -> str:
    """A symbol, or the choice in a form's list."""
    if element.tag == f"{W}sym":
        character = chr(int(value(element, "char") or "20", 16))
        return "" if unicodedata.category(character) == "Cs" else in_font(character, value(element, "font"))
    if element.tag == f"{W}fldChar" and (choices := element.findall(f".//{W}listEntry")):
        chosen = number(element.find(f".//{W}result"))
        return "".join(value(choice) or "" for choice in choices[chosen : chosen + 1])
    return ""


def _height(run: Properties) -> int:
    return number(run["position"], per_point=2) if "position" in run else 0


def _is_raised(run: Properties, line: int) -> bool:
    """`line` is the height of the paragraph's first run, since a whole line may be shifted."""
    return value(run.get("vertAlign")) == "superscript" or _height(run) - max(line, 0) >= _RAISED


def _lines(text: str, look: StyledLine) -> Iterator[StyledLine]:
    """Split at each line break that is not a wrap in mid-sentence. Tabs are kept."""
    parts: list[str] = []
    for part in text.split("\n"):
        if parts and part.strip() and is_mid_sentence(parts[-1].rstrip(), part.lstrip()):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    page = look.page
    for part in parts:
        margin = part[: len(part) - len(part.lstrip())]
        if pieces := re.sub(r"[^\S\t\f]+", " ", part.strip()):
            first, *rest = pieces.split("\f")
            breaks = tuple(accumulate(map(len, [first, *rest])))[:-1]
            indent = look.indent + SPACE_WIDTH * len(margin.replace("\f", "").expandtabs())
            text = "".join([first, *rest])
            yield replace(look, text=text, page=page + margin.count("\f"), indent=indent, page_breaks=breaks)
        page += part.count("\f")
