"""PowerPoint decks: each slide under its title, with its shapes in reading order and then the speaker's notes."""

from collections.abc import Iterable, Iterator
from typing import Any

from pptx import Presentation

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed, Table
from swarm.roles.reader.limits import check_pages
from swarm.roles.reader.marks import as_seen, raised
from swarm.roles.reader.office.archive import RELATION, opened, parse_part
from swarm.roles.reader.office.charts import chart_blocks
from swarm.roles.reader.styled import SPACE_WIDTH, Line
from swarm.roles.reader.table_builder import TableBuilder
from swarm.roles.reader.wrapping import are_entries
from swarm.state.work import ReadLimits

_FURNITURE = ("sldNum", "dt", "ftr", "hdr")
_PICTURE_SHARE = 0.25  # Of the slide. Less is a logo.
_POINT = 12_700  # In the file's unit of length.
_LEVEL_INDENT = 18  # Points.
_MAX_CUTS = 40
_MAX_TITLE = 100


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    with opened(data, limits, "presentation (.pptx)") as archive:
        deck: Any = Presentation(archive)
        check_pages(len(deck.slides), limits)
        parsed = Parsed([], pages=len(deck.slides), has_slides=True)
        for page, slide in enumerate(deck.slides, start=1):
            if slide.element.get("show") in ("0", "false"):
                continue
            title = slide.shapes.title
            heading = "" if title is None else " ".join(line.text for line in _lines(title.element, page))
            body = list(_shapes((shape for shape in slide.shapes if shape != title), page))
            if not heading and not body and _is_picture(slide, deck):
                parsed.unread_pages.append(page)
            if not heading and len(body) > 1 and isinstance(first := body[0], Paragraph) and _may_head(first.text):
                heading, body = first.text, body[1:]
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
                body += (Paragraph(line.text, page) for line in _lines(notes.element, page))
            if heading or body:
                # Without a heading of its own, a slide would take the scope and scale of the one before.
                is_cover = not parsed.blocks and title is not None and heading and _placeholder(title) == "ctrTitle"
                if heading or parsed.blocks:
                    parsed.blocks.append(Heading(heading or "—", 1 if is_cover else 2, page))
                parsed.blocks += body
    return parsed


def _placeholder(shape: Any) -> str | None:
    found = shape.element.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get("type")


def _may_head(line: str) -> bool:
    """Many decks set their titles in plain text boxes."""
    return len(line) <= _MAX_TITLE and line[0].isalpha() and not line.endswith((".", "。", ":", "："))


def _is_picture(slide: Any, deck: Any) -> bool:
    pictures = (shape for shape in slide.shapes if shape.element.find(".//{*}blip") is not None)
    area = sum((shape.width or 0) * (shape.height or 0) for shape in pictures)
    return bool(area > _PICTURE_SHARE * (deck.slide_width or 0) * (deck.slide_height or 0))


def _shapes(shapes: Iterable[Any], page: int) -> Iterator[Block]:
    boxes = [
        (shape.left or 0, shape.top or 0, shape.width or 0, shape.height or 0, blocks)
        for shape in shapes
        if _placeholder(shape) not in _FURNITURE and (blocks := list(_shape(shape, page)))
    ]
    for *_, blocks in _in_order(boxes, _MAX_CUTS):
        yield from blocks


def _in_order(boxes: list[Any], cuts: int) -> list[Any]:
    """Column by column where a gutter runs all the way down, so that a caption stays with the table under it."""
    for axis in (0, 1) if cuts else ():
        boxes = sorted(boxes, key=lambda box: box[axis])
        reach = 0
        for index, box in enumerate(boxes):
            if index and box[axis] >= reach:
                return _in_order(boxes[:index], cuts - 1) + _in_order(boxes[index:], cuts - 1)
            reach = max(reach, box[axis] + 0.9 * box[axis + 2])  # Frames often overlap where their text does not.
    return sorted(boxes, key=lambda box: (box[1], box[0]))


def _shape(shape: Any, page: int) -> Iterator[Block]:
    element = shape.element
    if element.tag.endswith("}grpSp"):
        yield from _shapes(shape.shapes, page)
    elif (table := element.find(".//{*}tbl")) is not None:
        yield from _table(table, page)
    elif (chart := element.find(".//{*}graphicData/{*}chart")) is not None:
        yield from chart_blocks(shape.part.related_part(chart.get(f"{RELATION}id")).blob, page)
    else:
        if (diagram := element.find(".//{*}graphicData/{*}relIds")) is not None:
            xml = shape.part.related_part(diagram.get(f"{RELATION}dm")).blob
            element = parse_part(xml)
        yield from (Paragraph(line.text, page) for line in _lines(element, page))


def _table(table: Any, page: int) -> Iterator[Block]:
    builder = TableBuilder()
    for row in table.iterfind("{*}tr"):
        builder.open_row()
        for cell in row.iterfind("{*}tc"):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                builder.open_cell(cell.get("gridSpan"), cell.get("rowSpan")).extend(_lines(cell, page))
    for item in builder.finish():
        yield item if isinstance(item, Table) else Paragraph(item.text, page)


def _lines(element: Any, page: int) -> Iterator[Line]:
    for paragraph in element.iterfind(".//{*}p"):
        whole = as_seen("".join(map(_text, paragraph.iterchildren("{*}r", "{*}br", "{*}fld"))))
        own = paragraph.find("{*}pPr")
        indent = 0 if own is None else int(own.get("marL", 0)) / _POINT + int(own.get("lvl", 0)) * _LEVEL_INDENT
        indent += SPACE_WIDTH * (len(whole) - len(whole.lstrip()))
        lines: list[str] = []
        for line in filter(None, (" ".join(part.split()) for part in whole.split("\n"))):
            if lines and not are_entries(lines[-1], line) and not (lines[-1][-1].isdigit() and line[0].isdigit()):
                lines[-1] += f" {line}"
            else:
                lines.append(line)
        yield from (Line(line, page, indent=indent) for line in lines)


def _text(run: Any) -> str:
    if run.tag.endswith("}br"):
        return "\n"
    found = run.find("{*}rPr")
    look = {} if found is None else found.attrib
    if run.get("type") == "slidenum" or look.get("strike", "noStrike") != "noStrike":
        return ""
    text: str = run.findtext("{*}t") or ""
    return raised(text) if float(look.get("baseline", "0").rstrip("%")) > 0 else text
