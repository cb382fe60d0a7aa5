"""The formulas behind the numbers of a workbook's table. Rows and columns are the sheet's own, counted from 1."""

from typing import Literal

import msgspec

CellAddress = tuple[int, int]  # A row and a column.
Range = tuple[int, int]  # Both ends count.
Area = tuple[Range, Range]  # Its rows and its columns.
# A `sum` is one SUM of one range, and a `total` adds and subtracts cells in any other way.
FormulaKind = Literal["sum", "total", "other"]

FORMULA = "formula"  # The kind of a check that rests on these.


class Pattern(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The formula that a typed number would have, if it were like the cells beside it."""

    formula: str  # Without "=".
    result: float | None  # None if it cannot be worked out.
    inputs: tuple[CellAddress, ...]
    neighbours: tuple[CellAddress, ...]  # The two nearest that have it.
    is_total: bool
    is_chain: bool  # It builds on other cells of the row or column that it fills.
    is_enclosed: bool  # It stands on both sides.


class HeldNumber(msgspec.Struct, frozen=True, array_like=True, gc=False):
    place: CellAddress
    value: float  # As saved, before its format.
    kind: FormulaKind | None = None  # None if it is typed.
    areas: tuple[Area, ...] = ()  # What its formula refers to, if that is a total or has a range.
    patterns: tuple[Pattern, ...] = ()  # At most one for its row and one for its column.


HeldNumbers = tuple[tuple[int, int, HeldNumber], ...]  # Each after the index of its row, and of its cell in that row.
