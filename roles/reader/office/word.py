"""Word documents, as they read once every tracked change is accepted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.parser import parse_xml

from swarm.roles.reader.blocks import Parsed, Table, TableCell, TableRow
from swarm.roles.reader.grid import is_figure, may_repeat, tidy
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.marks import as_seen, raised
from swarm.roles.reader.office.archive import RELATION, opened
from swarm.roles.reader.office.charts import chart_blocks
from swarm.roles.reader.office.word_styles import Properties, Styles, W, is_on, number, value
from swarm.roles.reader.styled import SPACE_WIDTH, Item, Line, item_blocks
from swarm.roles.reader.table_builder import TableBuilder
from swarm.roles.reader.wrapping import is_mid_sentence
from swarm.state.work import ReadLimits

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # A second copy, for old readers.
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart"
_UNSEEN = {f"{W}del", f"{W}moveFrom", f"{W}rt", _FALLBACK}
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}
_PAGES = re.compile(rb"<Pages>(\d{1,6})<")


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    with opened(data, limits, "Word document (.docx)") as archive:
        document = docx.Document(archive)
        walker = _Walker(document, limits)
        items = [*walker.items(document.element.body), *walker.take_notes()]
        with ZipFile(archive) as parts:
            stated = _PAGES.search(parts.read("docProps/app.xml")) if "docProps/app.xml" in parts.namelist() else None
    # Pages are known only if the breaks add up to the count that Word saved. A template says 1 whatever follows.
    pages = walker.page if stated and int(stated[1]) == walker.page > 1 else 0
    check_pages(pages, limits)
    return Parsed(list(item_blocks(items)), pages=pages)


def _within(parent: Any, *tags: str) -> Iterator[Any]:
    """The outermost elements with these tags, through links, content controls and insertions."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


class _Walker:
    def __init__(self, document: Any, limits: ReadLimits) -> None:
        self.page = 1
        self._page_has_content = False
        self._part = document.part
        self._styles = Styles(document.styles.element)
        self._limits = limits
        self._numbers = 0
        self._notes = {
            (kind, value(note, "id")): note
            for relation in document.part.rels.values()
            for kind in _NOTES.values()
            if relation.reltype.endswith(f"/{kind}s")
            for note in parse_xml(relation.target_part.blob)
        }
        self._cited = 0
        self._waiting: list[tuple[str, Any]] = []  # Notes, with their marks.

    def items(self, parent: Any, *, with_notes: bool = True) -> list[Item]:
        items: list[Item] = []
        for element in _within(parent, f"{W}p", f"{W}tbl"):
            items += self._paragraph(element) if element.tag == f"{W}p" else self._table(element)
            # A note follows its text, but does not come between a table and its caption.
            if with_notes and items and (isinstance(items[-1], Table) or items[-1].text.endswith((".", "。", *"¹²³"))):
                items += self.take_notes()
        return list(_with_tabbed_tables(items))

    def take_notes(self) -> Iterator[Item]:
        waiting, self._waiting = self._waiting, []
        for mark, note in waiting:
            page = self.page
            for index, item in enumerate(self.items(note, with_notes=False)):
                yield replace(item, text=f"{mark} {item.text}") if isinstance(item, Line) and not index else item
            self.page = page

    def _paragraph(self, paragraph: Any) -> list[Item]:
        own, page = self._styles.of_paragraph(paragraph), self.page
        runs: list[tuple[str, Properties]] = []
        floating: list[Any] = []
        for run in _within(paragraph, f"{W}r"):
            look = self._styles.of_run(run, own)
            if not any(is_on(look.get(tag)) for tag in ("vanish", "strike", "dstrike")):
                runs.append(("".join(map(self._text, run)), look))
                floating += _within(run, f"{W}txbxContent", _CHART)
        groups = [(up, list(group)) for up, group in groupby(runs, key=lambda run: _is_raised(run[1]))]
        texts = ((up, "".join(text for text, _ in group)) for up, group in groups)
        whole = as_seen("".join(raised(text) if up else text for up, text in texts))
        self._numbers = check_numbers(whole, self._limits, self._numbers)
        looks = [look for text, look in runs if text.strip() and not _is_raised(look)]
        is_contents = self._styles.name(own).startswith("toc ")
        items: list[Item] = [] if is_contents else list(_lines(whole, self._look(own, looks, page)))
        for element in floating:
            items += self._chart(element) if element.tag == _CHART else self.items(element, with_notes=False)
        return items

    def _look(self, own: Properties, runs: list[Properties], page: int) -> Line:
        indent = own.get("ind")
        twips = sum(number(indent, side) for side in ("left", "start", "firstLine")) - number(indent, "hanging")
        hundredths = sum(number(indent, side) for side in ("leftChars", "firstLineChars"))
        may_head = bool(runs) and self._styles.name(own) != "caption"
        return Line(
            "",
            page,
            level=self._styles.level(own),
            bold=may_head and all(is_on(run.get("b")) for run in runs),
            italic=may_head and all(is_on(run.get("i")) for run in runs),
            centred=value(own.get("jc")) == "center",
            size=number(runs[0].get("sz")) / 2 if runs else 0,
            indent=twips / 20 or hundredths / 10,
        )

    def _text(self, element: Any) -> str:
        """A form feed stands for a new page."""
        if element.tag == f"{W}lastRenderedPageBreak" or (element.tag == f"{W}br" and value(element, "type") == "page"):
            # Word may record a break that was typed a second time, where the new page starts.
            turns, self._page_has_content = self._page_has_content, False
            self.page += turns
            return "\f" * turns + ("\n" if element.tag == f"{W}br" else "")
        self._page_has_content |= element.tag != f"{W}rPr"
        if (
            element.tag in _NOTES
            and (note := self._notes.pop((_NOTES[element.tag], value(element, "id")), None)) is not None
        ):
            self._cited += 1
            self._waiting.append((raised(str(self._cited)), note))
            return self._waiting[-1][0]
        return str(element.text or "") if element.tag == f"{W}t" else _CHARACTERS.get(element.tag, "")

    def _chart(self, chart: Any) -> Iterator[Item]:
        for block in chart_blocks(self._part.related_parts[chart.get(f"{RELATION}id")].blob, self.page):
            yield block if isinstance(block, Table) else Line(block.text, self.page)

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
                is_label = all(isinstance(item, Line) and may_repeat(item.text) for item in content)
                labels[column] = content if is_label else []
                cells.append(builder.open_cell(str(width), None))
                cells[-1] += (_moved(item, max(last[0], start[0])) for item in content)
                column += width
            self.page, self._page_has_content = last
        nested: list[Item] = []
        if sum(isinstance(item, Line) and is_figure(item.text) for cell in cells for item in cell) > 1:
            # A table with figures of its own is not just a frame for the tables inside it, which then follow it.
            for content in cells:
                nested += (item for item in content if isinstance(item, Table))
                content[:] = [item for item in content if isinstance(item, Line)]
        return [*builder.finish(), *nested]


def _moved(item: Item, page: int) -> Item:
    """Word records the break before a row in its first cell only."""
    return replace(item, page=page) if isinstance(item, Line) and item.page < page and not item.page_breaks else item


def _is_raised(run: Properties) -> bool:
    return value(run.get("vertAlign")) == "superscript"


def _lines(text: str, look: Line) -> Iterator[Line]:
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


def _with_tabbed_tables(items: list[Item]) -> Iterator[Item]:
    """Lines that tabs divide into a label and figures are a table."""
    for tabbed, group in groupby(items, key=lambda item: isinstance(item, Line) and "\t" in item.text):
        run = list(group)
        lines = [item for item in run if isinstance(item, Line)] if tabbed else []
        rows = [[text for part in line.text.split("\t") if (text := part.strip())] for line in lines]
        if sum(is_figure(row[-1]) for row in rows) < 2:
            yield from [replace(line, text=line.text.replace("\t", " ")) for line in lines] or run
            continue
        width = max(map(len, rows))
        table: list[TableRow] = []
        for line, row in zip(lines, rows, strict=True):
            # Tabs are typed until it looks right, so their number means nothing: figures line up from the right.
            cells = [TableCell(text, column) for column, text in enumerate(row, start=width - len(row))]
            if table and not is_figure(row[0]):
                cells[0].column = 0
            table.append(TableRow(cells, round(line.indent), line.page))
        yield tidy(table)
