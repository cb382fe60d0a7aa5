"""Parses a PowerPoint deck: each slide's title, its shapes in reading order, and the speaker's notes."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from zipfile import ZipFile

from pptx import Presentation

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed, Table
from swarm.roles.reader.limits import check_pages
from swarm.roles.reader.office.archive import RELATION, Package, links_of, opened
from swarm.roles.reader.office.embedded import Embedded, mark_of
from swarm.roles.reader.office.shapes import shape_lines, without_alternatives
from swarm.roles.reader.table_builder import TableBuilder
from swarm.state.work import ReadLimits

Follow = Callable[[Any, int], list[Block]]  # From a link on a page to its content.

_SLIDE_PARTS = ("officeDocument", "slide", "slideLayout", "slideMaster", "notesSlide")
_MISSING_SLIDE = "has slides whose content is missing ({}); open it and save it again."
_FURNITURE = ("sldNum", "dt", "ftr", "hdr")
_PICTURE_SHARE = 0.25  # Of the slide. Less is a logo.
_MAX_CUTS = 40
_MAX_TITLE = 100


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    with opened(data, limits, "presentation (.pptx)") as package:
        return read_package(package)


def read_package(package: Package) -> Parsed:
    deck: Any = Presentation(_slides_only(package))
    entries = deck.element.findall("{*}sldIdLst/{*}sldId")
    check_pages(len(entries), package.limits)
    slides: dict[int, tuple[str, Any]] = {}  # By page, with their parts.
    for page, entry in enumerate(entries, start=1):
        with package.or_omit(_MISSING_SLIDE, f"slide {page}"):
            slides[page] = package.target(package.main, entry), deck.part.related_slide(entry.get(f"{RELATION}id"))
    roots = [without_alternatives(slide.element) for _, slide in slides.values()]
    embedded = Embedded(package, lambda: mark_of(roots))
    parsed = Parsed([], pages=len(entries), has_slides=True)
    for page, (part, slide) in slides.items():
        if slide.element.get("show") in ("0", "false"):
            continue
        title = slide.shapes.title
        heading = "" if title is None else " ".join(line.text for line in shape_lines(title.element, page))
        body = list(_shapes((shape for shape in slide.shapes if shape != title), page, partial(embedded.blocks, part)))
        if not heading and not body and _is_picture(slide, deck):
            parsed.unread_pages.append(page)
        if not heading and len(body) > 1 and isinstance(first := body[0], Paragraph) and _may_head(first.text):
            heading, body = first.text, body[1:]
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            body += (Paragraph(line.text, page) for line in shape_lines(notes.element, page))
        if heading or body:
            # Without a heading of its own, a slide would take the scope and scale of the one before.
            is_cover = not parsed.blocks and title is not None and heading and _placeholder(title) == "ctrTitle"
            if heading or parsed.blocks:
                parsed.blocks.append(Heading(heading or "—", 1 if is_cover else 2, page))
            parsed.blocks += body
    parsed.omissions = package.omissions()
    return parsed


def _slides_only(package: Package) -> io.BytesIO:
    """A copy for python-pptx, which would inflate and parse every other part too."""
    parts, waiting = {"[Content_Types].xml", links_of("")}, [""]
    while waiting:
        found = set(package.linked(waiting.pop(), *_SLIDE_PARTS)) - parts
        parts.update(found, map(links_of, found))
        waiting += found
    with ZipFile(copy := io.BytesIO(), "w") as archive:
        for part in filter(package.__contains__, parts):
            archive.writestr(part, package.read(part))
    return copy


def _placeholder(shape: Any) -> str | None:
    found = shape.element.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get("type")


def _may_head(line: str) -> bool:
    """Many decks set their titles in plain text boxes."""
    return len(line) <= _MAX_TITLE and line[0].isalpha() and not line.endswith((".", "。", ":", "："))


def _is_picture(slide: Any, deck: Any) -> bool:
    pictures = (shape for shape in slide.shapes if shape.element.find(".//{*}blip") is not None)
    area = sum(width * height for _, _, width, height in map(_box, pictures))
    return bool(area > _PICTURE_SHARE * (deck.slide_width or 0) * (deck.slide_height or 0))


def _shapes(shapes: Iterable[Any], page: int, follow: Follow) -> Iterator[Block]:
    boxes = [
        (*_box(shape), blocks)
        for shape in shapes
        if _placeholder(shape) not in _FURNITURE and (blocks := list(_shape(shape, page, follow)))
    ]
    for *_, blocks in _in_order(boxes, _MAX_CUTS):
        yield from blocks


def _box(shape: Any) -> tuple[int, ...]:
    try:
        return tuple(length or 0 for length in (shape.left, shape.top, shape.width, shape.height))
    except (KeyError, AttributeError):  # It takes its place from a layout that is missing, or is ink, which has none.
        return 0, 0, 0, 0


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


def _shape(shape: Any, page: int, follow: Follow) -> Iterator[Block]:
    element = shape.element
    if element.tag.endswith("}grpSp"):
        yield from _shapes(shape.shapes, page, follow)
    elif (table := element.find(".//{*}tbl")) is not None:
        yield from _table(table, page)
    elif (link := next(element.iter("{*}chart", "{*}relIds", "{*}oleObj"), None)) is not None:
        yield from follow(link, page)
    else:
        yield from (Paragraph(line.text, page) for line in shape_lines(element, page))


def _table(table: Any, page: int) -> Iterator[Block]:
    builder = TableBuilder()
    for row in table.iterfind("{*}tr"):
        builder.open_row()
        for cell in row.iterfind("{*}tc"):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                builder.open_cell(cell.get("gridSpan"), cell.get("rowSpan")).extend(shape_lines(cell, page))
    for item in builder.finish():
        yield item if isinstance(item, Table) else Paragraph(item.text, page)
