"""Excel workbooks: each visible sheet under its name."""

import re
import warnings
from collections import Counter

from openpyxl import load_workbook

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed
from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.office.archive import opened
from swarm.roles.reader.office.cells import Sheet
from swarm.roles.reader.sheet import sheet_blocks
from swarm.state.work import ReadLimits

_UNNAMED = re.compile(r"(?:sheet|工作表|tabelle|feuil|hoja) ?\d*", re.IGNORECASE)
_MAX_TITLE = 120


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    parsed = Parsed([])
    openings: list[str | None] = []
    numbers = 0
    # openpyxl warns of each feature that it would lose on saving.
    with opened(data, limits, "workbook (.xlsx)") as archive, warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(archive, read_only=True, keep_links=False, rich_text=True)
        for worksheet in workbook.worksheets:
            if worksheet.sheet_state != "visible":
                continue
            sheet = Sheet(worksheet, limits, numbers)
            numbers = sheet.numbers
            if blocks := sheet_blocks(sheet.rows()):
                # The heading keeps one sheet's scale from reaching the next.
                if openings or not _UNNAMED.fullmatch(sheet.name):
                    parsed.blocks.append(
                        Heading(" ".join(sheet.name.split()) or "Sheet", 2, address=(sheet.name, "A1"))
                    )
                parsed.blocks += blocks
                openings.append(_opening(blocks[0]))
            if sheet.has_marked_numbers:
                parsed.decimal_mark = "."
            if sheet.uncalculated:
                parsed.omissions.append(_uncalculated(sheet))
    if openings:
        title, count = Counter(openings).most_common(1)[0]
        parsed.title = title if count > len(openings) / 2 else None
    return parsed


def _opening(block: Block) -> str | None:
    """A sheet's first line, if it may be a title."""
    if not isinstance(block, Paragraph) or len(block.text) > _MAX_TITLE or len(block.addresses) > 1:
        return None
    return None if states_scale(block.text) or block.text.endswith((".", "。", ":", "：")) else block.text


def _uncalculated(sheet: Sheet) -> str:
    first, *others = sheet.uncalculated
    cells = f"{sheet.name}!{first}" + (f" and {len(others):,} more" if others else "")
    return f"has formulas with no saved value ({cells}); open it in a spreadsheet program and save it again."
