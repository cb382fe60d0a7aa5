"""One worksheet's cells, as Excel shows them.

This uses openpyxl's parser directly. Its worksheets make an object for every place in a merged range or in the
sheet's stated size, and give either a formula or its value.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.grid import MAX_SPAN, cell_text, may_repeat
from swarm.roles.reader.limits import check_numbers
from swarm.roles.reader.marks import as_seen, raised
from swarm.roles.reader.office.formats import shown_date, shown_number
from swarm.roles.reader.office.hidden import uncounted
from swarm.state.work import ReadLimits

NO_VALUE = "#N/A"
_LAST_COLUMN = 16_384
_TITLE_ROWS = 3
_INDENT = 3  # One level of a cell's indent, in spaces.
# Built-in formats that only East Asian editions define, and that openpyxl does not know.
_ASIAN_DATES = {27: "y年m月", 57: "y年m月", 31: "y年m月d日", 28: "m月d日", 58: "m月d日", 30: "m-d-y"}

Place = tuple[int, int]  # A row and a column, counted from 1.


@dataclass(frozen=True, slots=True)
class _Style:
    code: str
    indent: int
    centred_across: bool
    asian_date: str | None


class Sheet:
    def __init__(self, worksheet: Any, limits: ReadLimits, numbers: int) -> None:
        """`numbers` have been seen on earlier sheets."""
        self.name: str = worksheet.title
        self.numbers = numbers
        self.has_marked_numbers = False  # Some are written here with a point or a comma.
        self.uncalculated: list[str] = []  # Cells with a formula and no saved value.
        self._worksheet = worksheet
        self._styles: dict[int, _Style] = {}
        self._rows: dict[int, dict[int, TableCell]] = {}
        self._indents: dict[Place, int] = {}
        self._formulas: dict[Place, str] = {}
        with worksheet._get_source() as source:
            epoch = worksheet.parent.epoch
            dates = worksheet.parent._date_formats
            parser = WorkSheetParser(source, worksheet._shared_strings, True, epoch, dates, rich_text=True)
            self._parse_cell, parser.parse_cell = parser.parse_cell, self._with_formula
            for _, cells in parser.parse():
                self.numbers = check_numbers(" ".join(self._add(cells)), limits, self.numbers)
        self._drop_links(parser)
        self._merge(parser)
        self._drop_hidden(parser)

    def rows(self) -> Iterator[TableRow]:
        """With one empty row for each gap."""
        for number in sorted(self._rows):
            if number - 1 not in self._rows:
                yield TableRow([])
            if columns := sorted(self._rows[number]):
                cells = [self._rows[number][column] for column in columns]
                yield TableRow(cells, self._indents.get((number, columns[0]), 0))

    def _with_formula(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = self._parse_cell(element)
        if (formula := element.find(FORMULA_TAG)) is not None:
            self._formulas[cell["row"], cell["column"]] = formula.text or ""
            gives_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            if cell["value"] is None and not gives_empty_text:
                cell["value"] = NO_VALUE
                self.uncalculated.append(f"{get_column_letter(cell['column'])}{cell['row']}")
        return cell

    def _add(self, cells: list[dict[str, Any]]) -> Iterator[str]:
        spreading: TableCell | None = None
        for cell in cells:
            row, column, style = cell["row"], cell["column"], self._style(cell["style_id"])
            if cell["value"] is None:
                if spreading and style.centred_across and spreading.column + spreading.width == column - 1:
                    spreading.width += 1
                continue
            shown = as_seen(self._shown(cell["value"], style))
            if text := cell_text(shown.replace("_x000D_", "").split("\n")):
                added = TableCell(text, column - 1, address=(self.name, f"{get_column_letter(column)}{row}"))
                self._rows.setdefault(row, {})[column] = added
                if indent := style.indent * _INDENT + len(shown) - len(shown.lstrip()):
                    self._indents[row, column] = indent
                spreading = added if style.centred_across else None
                yield text

    def _style(self, number: int) -> _Style:
        if number not in self._styles:
            cell = ReadOnlyCell(self._worksheet, 1, 1, None, style_id=number)
            aligned, asian_date = cell.alignment, _ASIAN_DATES.get(cell.style_array.numFmtId)
            across = aligned.horizontal == "centerContinuous"
            self._styles[number] = _Style(cell.number_format, int(aligned.indent), across, asian_date)
        return self._styles[number]

    def _shown(self, value: object, style: _Style) -> str:
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            if style.asian_date:
                return shown_date(from_excel(value, self._worksheet.parent.epoch), style.asian_date)
            text = shown_number(value, style.code)
            self.has_marked_numbers |= "." in text or "," in text
            return text
        if isinstance(value, date | time | timedelta):
            return shown_date(value, style.code)
        if isinstance(value, CellRichText):
            return "".join(raised(str(run)) if _is_raised(run) else str(run) for run in value)
        return str(value)

    def _drop_links(self, parser: Any) -> None:
        """A link such as "Back to contents" beside a title would make that a table's row."""
        for link in parser.hyperlinks.hyperlink:
            column, row, *_ = range_boundaries(link.ref)
            cells = self._rows.get(row, {}) if row <= _TITLE_ROWS else {}
            is_beside_a_title = len(cells) == 2 and column == max(cells)
            if link.location and is_beside_a_title and not any(map(str.isdigit, cells[column].text)):
                del cells[column]

    def _merge(self, parser: Any) -> None:
        numbers = sorted(self._rows)
        for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
            left, top, right, bottom = merged.bounds
            if (cell := self._rows.get(top, {}).get(left)) is None:
                continue
            cell.width = min(right - left + 1, MAX_SPAN)
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                row = self._rows[number]
                for column in range(left, left + cell.width):
                    row.pop(column, None)
                if number == top or (row and may_repeat(cell.text)):
                    row[left] = TableCell(cell.text, cell.column, cell.width, address=cell.address)

    def _drop_hidden(self, parser: Any) -> None:
        rows = {int(number) for number, row in parser.row_dimensions.items() if _is_hidden(row)}
        spans = (column for column in parser.column_dimensions.values() if _is_hidden(column))
        columns = {n for span in spans for n in range(int(span["min"]), min(int(span["max"]), _LAST_COLUMN) + 1)}
        rows, columns = uncounted(self._formulas, rows, columns, filtered=hasattr(parser, "auto_filter"))
        for number, cells in self._rows.items() if rows or columns else ():
            kept = {n: cell for n, cell in cells.items() if n not in columns or cell.width > 1}
            self._rows[number] = {} if number in rows else kept


def _is_hidden(attributes: dict[str, str]) -> bool:
    return attributes.get("hidden") in ("1", "true")


def _is_raised(run: object) -> bool:
    return isinstance(run, TextBlock) and run.font.vertAlign == "superscript"
