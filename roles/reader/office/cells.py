"""Reads one worksheet's cells as Excel displays them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.grid import MAX_SPAN, cell_text, may_repeat
from swarm.roles.reader.limits import check_numbers
from swarm.roles.reader.office.archive import is_true, tag_of
from swarm.roles.reader.office.dates import is_date, shown_date
from swarm.roles.reader.office.formats import Shown, shown_number, with_mark
from swarm.roles.reader.office.formula_patterns import Patterns
from swarm.roles.reader.office.formulas import LAST_COLUMN, LAST_ROW, Formulas, address
from swarm.roles.reader.office.hidden_cells import uncounted
from swarm.roles.reader.office.symbols import joined, superscript
from swarm.roles.reader.office.workbook import Style, Tab, Text, Workbook, X, runs_of, text_of
from swarm.roles.reader.stacked_rows import unstacked
from swarm.state.formulas import CellAddress
from swarm.state.text.notation import DecimalMark

NO_VALUE = "#N/A"
_UNCALCULATED = "has formulas with no saved value ({}); open it in a spreadsheet program and save it again."
_PARTIAL = "has totals that were not read ({}), as they skip hidden rows that others count; show all rows and save it."
_NO_FORMAT = "has numbers whose formats are missing ({}), so dates and percentages may read as plain numbers."
_TAGS = tuple(X + tag for tag in ("row", "col", "mergeCell", "hyperlink", "autoFilter", "oleObject"))
_TITLE_ROWS = 3
_INDENT = 3  # One level of a cell's indent, in spaces.
_PLAIN = Style()


class Sheet:
    def __init__(self, workbook: Workbook, tab: Tab, numbers: int, window: str | None) -> None:
        """`numbers` have been seen on earlier sheets. `window` is the range to read, if not the whole sheet."""
        self.name, self.part = tab.name, tab.part
        self.numbers = numbers
        self.has_marked_numbers = False  # Some are written here with a point or a comma.
        self.formulas = Formulas(tab.name, workbook.names)
        self.objects: dict[str, Any] = {}  # The elements that link to embedded files, by the part that they link to.
        self._workbook = workbook
        self._package = workbook.package
        self._window = range_boundaries(window) if window else (1, 1, LAST_COLUMN, LAST_ROW)
        self._rows: dict[int, dict[int, TableCell]] = {}
        self._indents: dict[CellAddress, int] = {}
        self._lines: dict[CellAddress, list[str]] = {}  # Of the cells that have several.
        self._merged: list[str] = []
        self._is_filtered = False
        self._row = 0
        for element in self._package.stream(tab.part, *_TAGS):
            self._take(element)
        for part in self._package.linked(tab.part, "table"):
            table = self._package.xml(part)
            self.formulas.add_table(table)
            self._is_filtered |= table.find(f"{X}autoFilter/{X}filterColumn") is not None

    def typed(self) -> Iterator[str]:
        """The cells that hold text."""
        cells = (self._rows.get(row, {}).get(column) for row, column in self.formulas.others)
        return (cell.text for cell in cells if cell)

    def rows(self, false_zeros: Sequence[CellAddress], mark: DecimalMark) -> Iterator[TableRow]:
        """With one empty row for each gap."""
        for row, column in self.formulas.values if mark != "." else ():
            if cell := self._rows.get(row, {}).get(column):
                cell.text = with_mark(cell.text, mark)
        for row, column in false_zeros:
            if cell := self._rows.get(row, {}).get(column):
                self._rows[row][column] = TableCell(NO_VALUE, cell.column, cell.width, address=cell.address)
            self._omit(_UNCALCULATED, (row, column))
        self._merge()
        self._drop_hidden()
        if self.formulas.texts and not self._package.depth:
            patterns = Patterns(self.formulas, false_zeros)
            for row, cells in self._rows.items():
                for column, cell in cells.items():
                    cell.held = patterns.held((row, column))
        for number in sorted(self._rows):
            if number - 1 not in self._rows:
                yield TableRow([])
            if self._rows[number]:
                yield from self._unstacked(number)

    def _unstacked(self, number: int) -> Iterator[TableRow]:
        """A row, or the rows that were typed as the lines of its cells."""
        places = [(number, column) for column in sorted(self._rows[number])]
        cells, indent = [self._rows[number][column] for _, column in places], self._indents.get(places[0], 0)
        if not any(place in self._lines for place in places):
            yield TableRow(cells, indent)
            return
        for texts in unstacked(
            [self._lines.get(place, [cell.text]) for place, cell in zip(places, cells, strict=True)]
        ):
            yield TableRow([replace(cell, text=text) for cell, text in zip(cells, texts, strict=True) if text], indent)

    def _take(self, element: Any) -> None:
        match tag_of(element):
            case "row":
                self._row = int(float(element.get("r", self._row + 1)))
                if is_true(element.get("hidden")):
                    self.formulas.hidden_rows.add(self._row)
                self.numbers = check_numbers(" ".join(self._add(element)), self._package.limits, self.numbers)
            case "col" if is_true(element.get("hidden")):
                last = min(int(element.get("max")), LAST_COLUMN)
                self.formulas.hidden_columns.update(range(max(int(element.get("min")), 1), last + 1))
            case "mergeCell":
                self._merged.append(element.get("ref"))
            case "hyperlink" if element.get("location"):
                self._drop_link(element.get("ref"))
            case "autoFilter":
                self._is_filtered = True
            case "oleObject":
                self.objects[self._package.target(self.part, element)] = element.makeelement(
                    "oleObject", element.attrib
                )

    def _add(self, cells: Any) -> Iterator[str]:
        spreading: TableCell | None = None
        left, top, right, bottom = self._window
        column = 0
        for cell in cells.iterchildren(f"{X}c"):
            style = self._workbook.styles.get(cell.get("s", "0"), _PLAIN)
            row, column = coordinate_to_tuple(cell.get("r")) if cell.get("r") else (self._row, column + 1)
            shown = self._shown(cell, (row, column), style) if len(cell) else None
            if shown is None:
                if spreading and style.centred_across and spreading.column + spreading.width == column - 1:
                    spreading.width += 1
            elif top <= row <= bottom and left <= column <= right and (text := cell_text(shown.text.split("\n"))):
                added = TableCell(text, column - 1, address=(self.name, address((row, column))))
                added.shown_scale, added.shown_places = shown.scale, shown.places
                self._rows.setdefault(row, {})[column] = added
                if "\n" in shown.text:
                    self._lines[row, column] = shown.text.split("\n")
                if indent := style.indent * _INDENT + len(shown.text) - len(shown.text.lstrip()):
                    self._indents[row, column] = indent
                spreading = added if style.centred_across else None
                yield text

    def _shown(self, cell: Any, place: CellAddress, style: Style) -> Shown | None:
        children = {child.tag: child for child in cell}
        kind, saved = cell.get("t", "n"), children.get(f"{X}v")
        value = "" if saved is None else saved.text or ""
        if (formula := children.get(f"{X}f")) is not None:
            self.formulas.add(place, formula)
            gives_empty_text = kind == "str" and saved is not None
            if not value and not gives_empty_text and f"{X}is" not in children:
                self._omit(_UNCALCULATED, place)
                return Shown(NO_VALUE)
        if kind != "n":
            self.formulas.others.add(place)
        if f"{X}is" in children:
            return _text(text_of(children[f"{X}is"]), style)
        if not value.strip():
            return None
        match kind:
            case "s":
                return _text(self._workbook.strings[int(value)], style)
            case "b":
                return Shown(str(is_true(value)).upper())
            case "d":
                code, epoch = style.code if is_date(style.code) else "yyyy-mm-dd", self._workbook.epoch
                return Shown(shown_date(to_excel(from_ISO8601(value), epoch), code, epoch))
            case "n":
                if not self._workbook.styles and cell.get("s", "0") != "0":
                    self._omit(_NO_FORMAT, place)
                return self._number(value, place, style)
        return _text(((value, None),), style)

    def _number(self, written: str, place: CellAddress, style: Style) -> Shown:
        try:
            value = self.formulas.values[place] = float(written)
        except ValueError:
            return Shown(written)
        if is_date(style.code):
            return Shown(shown_date(value, style.code, self._workbook.epoch))
        shown = shown_number(value, style.code)
        self.has_marked_numbers |= "." in shown.text or "," in shown.text
        is_note_mark = style.font.is_raised and len(shown.text.strip("()")) == 1
        return Shown(superscript(shown.text)) if is_note_mark else shown

    def _omit(self, message: str, place: CellAddress) -> None:
        left, top, right, bottom = self._window
        if top <= place[0] <= bottom and left <= place[1] <= right:
            self._package.omit(message, f"{self.name}!{address(place)}")

    def _drop_link(self, area: str) -> None:
        """A link such as "Back to contents" beside a title would make that a table's row."""
        column, row, *_ = range_boundaries(area)
        cells = self._rows.get(row, {}) if row and row <= _TITLE_ROWS else {}
        if len(cells) == 2 and column == max(cells) and not any(map(str.isdigit, cells[column].text)):
            del cells[column]

    def _merge(self) -> None:
        numbers = sorted(self._rows)
        for left, top, right, bottom in map(range_boundaries, self._merged):
            if (cell := self._rows.get(top, {}).get(left)) is None:
                continue
            cell.width = min(right - left + 1, MAX_SPAN)
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                row = self._rows[number]
                for column in range(left, left + cell.width):
                    row.pop(column, None)
                if number == top or (row and may_repeat(cell.text)):
                    row[left] = replace(cell)

    def _drop_hidden(self) -> None:
        rows, columns, partial_totals = uncounted(self.formulas, filtered=self._is_filtered)
        for row, column in partial_totals:
            self._rows.get(row, {}).pop(column, None)
            self._omit(_PARTIAL, (row, column))
        for number, cells in self._rows.items() if rows or columns else ():
            kept = {n: cell for n, cell in cells.items() if n not in columns or cell.width > 1}
            self._rows[number] = {} if number in rows else kept


def _text(text: Text, style: Style) -> Shown:
    return Shown(joined(runs_of(text, style.font)))
