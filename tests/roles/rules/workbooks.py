"""Real workbooks from Markdown tables whose cells may be formulas."""

import io
import re

import xlsxwriter
from openpyxl.utils import coordinate_to_tuple, range_boundaries

_NUMBER = re.compile(r"-?[\d,]+(?:\.(\d+))?(%?)")
_CELLS = re.compile(r"([A-Z]\d+):([A-Z]\d+)|[A-Z]\d+")
_FUNCTIONS = {
    "SUM": lambda *areas: sum(map(sum, areas)),
    "AVERAGE": lambda area: sum(area) / len(area),
    "MAX": max,
    "ROUND": round,
}


def workbook_from(markdown: str) -> bytes:
    """One sheet, with the table's header in row 1 and each formula's value saved. A line of text fills column A.

    Formulas may use arithmetic and the functions above. Two spaces more before a label indent it.
    """
    lines = [line.strip() for line in markdown.strip().splitlines() if not re.fullmatch(r"\s*\|[-:| ]*-[-:| ]*", line)]
    texts = {
        (row, column): cell.removeprefix(" ").rstrip()
        for row, line in enumerate(lines, start=1)
        for column, cell in enumerate(line.removeprefix("|").removesuffix("|").split("|"), start=1)
        if cell.strip()
    }

    def value(place):
        text = texts.get(place, "")
        if text.startswith("="):
            return eval(_CELLS.sub(cells, text[1:].replace("$", "")), dict(_FUNCTIONS))
        if found := _NUMBER.fullmatch(text):
            return float(text.replace(",", "").rstrip("%")) / (100 if found[2] else 1)
        return None

    def cells(found):
        if not found[1]:
            return f"({value(coordinate_to_tuple(found[0])) or 0})"
        left, top, right, bottom = range_boundaries(found[0])
        values = (value((row, column)) for row in range(top, bottom + 1) for column in range(left, right + 1))
        return repr([one for one in values if one is not None])

    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for (row, column), text in texts.items():
            number = value((row, column))
            if text.startswith("="):
                code = "#,##0" if round(number, 6) % 1 == 0 else "#,##0.00"
                sheet.write_formula(row - 1, column - 1, text, book.add_format({"num_format": code}), number)
            elif found := _NUMBER.fullmatch(text):
                code = ("#,##0" if "," in text else "0") + ("." + "0" * len(found[1]) if found[1] else "") + found[2]
                sheet.write_number(row - 1, column - 1, number, book.add_format({"num_format": code}))
            else:
                sheet.write_string(row - 1, column - 1, text)
    return out.getvalue()
