"""Parses a sheet's formulas, and tests whether a saved value can be their result.

Nothing that is worked out here becomes a figure. It tells which saved values and hidden rows to trust, and what a
typed number would be if it had the formula of its neighbours.
"""

import ast
import math
import operator
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from swarm.state.formulas import Area, CellAddress, Range

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_CELL = r"\$?([A-Z]{1,3})\$?(\d{1,7})"
_REFERENCE = re.compile(rf"(?<![\w!:$])(?:{_CELL}(?::{_CELL})?|\$?([A-Z]{{1,3}}):\$?([A-Z]{{1,3}}))(?![\w(])")
_IN_BRACKETS = r"\[((?:'.|[^\[\]'])*+)\]"
_TABLE_REFERENCE = re.compile(rf"(?<![\w.])([\w.]*+)(\[(?:'.|[^\[\]']|{_IN_BRACKETS})*+\])")
_NAME = re.compile(r"(?<![\w.!$])[^\W\d][\w.]*+(?![(!\[])")
_SUM = re.compile(r"(?:SUM\(|SUBTOTAL\( *(?:10)?9 *,|(?:_xlfn\.)?AGGREGATE\( *9 *, *\d *,)([A-Z\d$:, ]+)\)")
_ARITHMETIC = re.compile(r"[-+*/()\d.e ]+")
_MAY_SKIP = re.compile(r"SUBTOTAL\(|AGGREGATE\(")
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_MAX_FORMULA = 8192  # Excel's own limit.
_VISITS = 20  # For each cell of the sheet, so that long running totals cannot take quadratic time.


class _Table(NamedTuple):
    rows: Range  # Without its header and totals.
    columns: dict[str, int]


class Formulas:
    def __init__(self, sheet: str, names: dict[str, str]) -> None:
        self.values: dict[CellAddress, float] = {}  # Of all the cells that hold a number.
        self.others: set[CellAddress] = set()  # The cells that hold anything else.
        self.texts: dict[CellAddress, str] = {}  # A cell that shares another's formula has the text of that one.
        self.origins: dict[CellAddress, CellAddress] = {}  # For such a cell, where that formula stands.
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self._own_sheet = re.compile(rf"(?<![\w\]])(?:{re.escape(sheet)}|'{re.escape(sheet)}')!")
        self._names = names
        self._tables: dict[str, _Table] = {}
        self._shared: dict[str, CellAddress] = {}
        self._arrays: dict[CellAddress, str] = {}
        self._visits = 0
        self._last_row = 0

    def add(self, place: CellAddress, formula: Any) -> None:
        self.texts[place] = (formula.text or "")[:_MAX_FORMULA]
        if formula.get("t") == "array":
            self._arrays[place] = formula.get("ref", "")
        if formula.get("t") == "shared" and (origin := self._shared.setdefault(formula.get("si"), place)) != place:
            self.texts[place], self.origins[place] = self.texts[origin], origin

    def add_table(self, table: Any) -> None:
        left, top, _, bottom = range_boundaries(table.get("ref"))
        rows = top + int(table.get("headerRowCount", 1)), bottom - int(table.get("totalsRowCount", 0))
        columns = {each.get("name").upper(): at for at, each in enumerate(table.iter("{*}tableColumn"), start=left)}
        self._tables[table.get("displayName", "").upper()] = _Table(rows, columns)

    def filled(self, place: CellAddress) -> list[CellAddress]:
        """The cells whose values a formula gives. Of an array's, only the first has the formula."""
        with suppress(LookupError):
            for area in references(self._arrays.get(place, "")):
                return [cell for cell in self._places(area) if cell in self.values]
        return [place]

    def plain(self, place: CellAddress) -> str:
        """The formula, with cells in place of the names of ranges and of the columns of tables."""
        text = self.texts[place]
        if origin := self.origins.get(place):
            text = _moved(text, origin, place)
        if "[" in text:
            text = _TABLE_REFERENCE.sub(lambda found: self._table_cells(found, place), text)
        if self._names:
            text = _NAME.sub(lambda found: self._names.get(found[0].upper(), found[0])[:100], text)
        return self._own_sheet.sub("", text)

    def moved(self, source: CellAddress, place: CellAddress) -> str:
        """The plain formula of `source`, as if it were copied to `place`. Empty if it cannot be."""
        origin = self.origins.get(source, source)
        return _moved(self.plain(origin), origin, place)

    def array_cells(self) -> set[CellAddress]:
        return {cell for place in self._arrays for cell in self.filled(place)}

    def filled_in(self, formula: str) -> list[list[CellAddress]] | None:
        """For each of its references, the cells that are not empty. None if there are too many to visit.

        A whole column is looked up in or counted, so it is left out.
        """
        areas = (area for area in references(formula) if area[0] != (1, LAST_ROW))
        with suppress(LookupError):
            return [[at for at in self._places(area) if at in self.values or at in self.others] for area in areas]
        return None

    def result(
        self,
        place: CellAddress,
        without: Container[int] = (),
        unknown: Container[CellAddress] = (),
        *,
        formula: str = "",
    ) -> float | None:
        """Of sums and arithmetic, `without` some rows. None for any other formula, or if it needs an `unknown` cell.

        `formula` is a plain one to take in place of the cell's own.
        """

        def total(cells: str, *, skips_text: bool) -> str:
            places = [cell for area in references(cells) for cell in self._places(area) if cell != place]
            if any(cell in unknown or (not skips_text and cell in self.others) for cell in places):
                raise LookupError
            return f"({math.fsum(self.values.get(cell, 0) for cell in places if cell[0] not in without)!r})"

        try:
            text = _SUM.sub(lambda found: total(found[1], skips_text=True), formula or self.plain(place))
            text = _REFERENCE.sub(lambda found: "?" if ":" in found[0] else total(found[0], skips_text=False), text)
            return _evaluated(ast.parse(text.strip(), mode="eval").body) if _ARITHMETIC.fullmatch(text) else None
        except (LookupError, SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
            return None

    def _places(self, area: Area) -> Iterator[CellAddress]:
        self._last_row = self._last_row or max((row for row, _ in self.values), default=1)
        rows, columns = range(area[0][0], min(area[0][1], self._last_row) + 1), range(area[1][0], area[1][1] + 1)
        if self._visits + len(rows) * len(columns) > _VISITS * len(self.values) + LAST_COLUMN:
            raise LookupError
        self._visits += len(rows) * len(columns)
        return ((row, column) for row in rows for column in columns)

    def _table_cells(self, reference: re.Match[str], place: CellAddress) -> str:
        """Sales[Cost], [Cost], Sales[[#This Row],[Cost]] or Sales[[Q1]:[Q4]]."""
        around = (it for it in self._tables.values() if place[1] in it.columns.values() and _is_in(place[0], it.rows))
        table = self._tables.get(reference[1].upper()) if reference[1] else next(around, None)
        items = [re.sub("'(.)", r"\1", item).upper() for item in re.findall(_IN_BRACKETS, reference[2])]
        names = [item.removeprefix("@") for item in items if not item.startswith("#")]
        if table is None or not table.columns or not all(name in table.columns for name in names):
            return "?"
        columns = [table.columns[name] for name in names] or list(table.columns.values())
        in_own_row = "#THIS ROW" in items or reference[2].startswith("[@")
        after = table.rows[1] + 1
        top, bottom = (place[0], place[0]) if in_own_row else (after, after) if "#TOTALS" in items else table.rows
        return ":".join(dict.fromkeys((address((top, min(columns))), address((bottom, max(columns))))))


def address(place: CellAddress) -> str:
    return f"{get_column_letter(place[1])}{place[0]}"


def references(formula: str) -> Iterator[Area]:
    """To the formula's own sheet."""
    for left, top, right, bottom, first, last in _REFERENCE.findall(formula):
        rows = sorted((int(top), int(bottom or top))) if top else (1, LAST_ROW)
        columns = sorted(map(column_index_from_string, (left or first, right or left or last)))
        yield (rows[0], rows[1]), (columns[0], columns[1])


def may_skip_rows(formula: str) -> bool:
    return bool(_MAY_SKIP.search(formula))


def is_total(formula: str) -> bool:
    """Whether it does nothing but add and subtract cells."""
    return not _REFERENCE.sub("", _SUM.sub("", formula)).strip("+- ")


def is_one_sum(formula: str) -> bool:
    """Whether it is the sum of one range, and nothing else."""
    found = _SUM.fullmatch(formula.strip("+ "))
    return bool(found and _REFERENCE.fullmatch(found[1].strip()))


def _moved(formula: str, origin: CellAddress, place: CellAddress) -> str:
    try:
        moved = _translator(formula, origin).translate_formula(
            row_delta=place[0] - origin[0], col_delta=place[1] - origin[1]
        )
    except (TokenizerError, TranslatorError, IndexError, ValueError):
        return ""
    return str(moved[1:])


@lru_cache(maxsize=256)
def _translator(formula: str, origin: CellAddress) -> Any:
    return Translator(f"={formula}", address(origin))


def _is_in(row: int, rows: Range) -> bool:
    """A table's totals are in the row after its data."""
    return rows[0] <= row <= rows[1] + 1


def _evaluated(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int(value) | float(value)):
            return float(value)
        case ast.UnaryOp(op=sign, operand=operand):
            return -_evaluated(operand) if isinstance(sign, ast.USub) else _evaluated(operand)
        case ast.BinOp(left=left, op=operation, right=right):
            return float(_OPERATORS[type(operation)](_evaluated(left), _evaluated(right)))
    raise ValueError("It is not arithmetic.")
