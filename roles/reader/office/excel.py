"""Parses an Excel workbook: each visible sheet under its name."""

import re
from collections import Counter
from collections.abc import Iterator

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed
from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.conventions import decimal_mark
from swarm.roles.reader.office.archive import Package, is_true, opened
from swarm.roles.reader.office.cells import Sheet
from swarm.roles.reader.office.embedded import Embedded
from swarm.roles.reader.office.formulas import address
from swarm.roles.reader.office.placeholder_zeros import false_zeros
from swarm.roles.reader.office.shapes import shape_lines, without_alternatives
from swarm.roles.reader.office.workbook import Workbook
from swarm.roles.reader.sheet import sheet_blocks
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.notation import DecimalMark
from swarm.state.work import ReadLimits

_UNNAMED = compiled(rf"{lexicon('office').source('unnamed_sheet')} ?\d*", re.IGNORECASE)
_MISSING_SHEET = "has sheets whose content is missing ({}); open it and save it again."
_UNREAD_SHAPES = "has text boxes that could not be read ({}); open it and save it again."
_NOTE_NUMBERS = compiled(r"[1-9]\d?(?:,[1-9]\d?)+")
_MAX_TITLE = 120


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    with opened(data, limits, "workbook (.xlsx)") as package:
        return read_package(package)


def read_package(package: Package, mark: DecimalMark | None = None) -> Parsed:
    """`mark` is that of the file in which this one is embedded."""
    workbook = Workbook(package)
    sheets = list(_sheets(workbook))
    # A number that is held has no decimal mark of its own, so it takes that of the numbers that are typed.
    typed = (text for sheet in sheets for text in sheet.typed() if not _NOTE_NUMBERS.fullmatch(text))
    mark = mark or decimal_mark("\n".join(typed)) or "."
    zeros = false_zeros([sheet.formulas for sheet in sheets], awaits_calculation=workbook.awaits_calculation)
    parsed = Parsed([], decimal_mark=mark if any(sheet.has_marked_numbers for sheet in sheets) else None)
    openings: list[str | None] = []
    for sheet, own_zeros in zip(sheets, zeros, strict=True):
        if blocks := [*sheet_blocks(sheet.rows(own_zeros, mark)), *_floating(package, sheet, mark)]:
            # The heading keeps one sheet's scale from reaching the next.
            if not package.depth and (openings or not _UNNAMED.fullmatch(sheet.name)):
                parsed.blocks.append(Heading(" ".join(sheet.name.split()) or "—", 2, address=(sheet.name, "A1")))
            parsed.blocks += blocks
            openings.append(_opening(blocks[0]))
    if openings:
        title, count = Counter(openings).most_common(1)[0]
        parsed.title = title if count > len(openings) / 2 else None
    parsed.omissions = package.omissions()
    return parsed


def _sheets(workbook: Workbook) -> Iterator[Sheet]:
    """A workbook that is embedded shows only a range of the sheet that was last open."""
    package, numbers = workbook.package, 0
    for tab in [workbook.tabs[workbook.active]] if package.depth else workbook.tabs:
        if tab.is_visible and tab.part not in package:
            package.omit(_MISSING_SHEET, tab.name)
        elif tab.is_visible:
            yield (sheet := Sheet(workbook, tab, numbers, workbook.window if package.depth else None))
            numbers = sheet.numbers


def _floating(package: Package, sheet: Sheet, mark: DecimalMark) -> list[Block]:
    """Text boxes, SmartArt and embedded files. A chart only repeats cells, unless it is all that an object shows."""
    embedded = Embedded(package, lambda: mark)
    tags = ("{*}relIds", "{*}chart") if package.depth and not sheet.numbers else ("{*}relIds",)
    blocks: list[Block] = []
    for part in package.linked(sheet.part, "drawing"):
        with package.or_omit(_UNREAD_SHAPES, sheet.name):
            for anchor in without_alternatives(package.xml(part)):
                if any(is_true(shape.get("hidden")) for shape in anchor.iterfind("*/*/{*}cNvPr")):
                    continue
                row, column = (int(anchor.findtext(f"{{*}}from/{{*}}{axis}") or 0) + 1 for axis in ("row", "col"))
                place = (sheet.name, address((row, column)))
                blocks += (Paragraph(line.text, addresses=[(0, place)]) for line in shape_lines(anchor, 0))
                blocks += (block for link in anchor.iter(*tags) for block in embedded.blocks(part, link, 0))
    return blocks + [block for link in sheet.objects.values() for block in embedded.blocks(sheet.part, link, 0)]


def _opening(block: Block) -> str | None:
    """A sheet's first line, if it may be a title."""
    if not isinstance(block, Paragraph) or len(block.text) > _MAX_TITLE or len(block.addresses) > 1:
        return None
    return None if states_scale(block.text) or block.text.endswith((".", "。", ":", "：")) else block.text
