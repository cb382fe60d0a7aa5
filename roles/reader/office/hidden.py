"""Which hidden rows and columns of a sheet belong to its tables.

A total usually counts what is hidden, so leaving that out would make it look wrong. The exception is what the
visible formulas reach across and do not count, as SUBTOTAL does with rows that a filter hides.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from openpyxl.utils import column_index_from_string

Range = tuple[int, int]  # Both ends count.

_CELL = r"\$?([A-Z]{1,3})\$?(\d{1,7})"
_REFERENCE = re.compile(rf"(?<![\w!:$]){_CELL}(?::{_CELL})?(?![\w(])")
_SKIPS_HIDDEN = re.compile(r"SUBTOTAL\( *1\d\d|AGGREGATE\( *\d+, *[1357]")


def uncounted(
    formulas: dict[tuple[int, int], str], rows: set[int], columns: set[int], *, filtered: bool
) -> tuple[set[int], set[int]]:
    """Of the hidden `rows` and `columns`, those to leave out. `formulas` are by row and column."""
    reached: tuple[list[Range], list[Range]] = [], []
    counted: tuple[list[Range], list[Range]] = [], []
    for place, formula in formulas.items() if rows or columns else ():
        if place[0] in rows or place[1] in columns:
            continue
        skips_rows = bool(_SKIPS_HIDDEN.search(formula)) or (filtered and "SUBTOTAL(" in formula)
        for reference in _references(formula):
            for axis, (low, high) in enumerate(reference):
                reached[axis].append((min(low, place[axis]), max(high, place[axis])))
                if axis or not skips_rows:
                    counted[axis].append((low, high))
    return (
        _within(rows, reached[0]) - _within(rows, counted[0]),
        _within(columns, reached[1]) - _within(columns, counted[1]),
    )


def _references(formula: str) -> Iterator[tuple[Range, Range]]:
    for left, top, right, bottom in _REFERENCE.findall(formula):
        yield (int(top), int(bottom or top)), (column_index_from_string(left), column_index_from_string(right or left))


def _within(numbers: set[int], ranges: Iterable[Range]) -> set[int]:
    ordered = sorted(numbers)
    changes = [0] * (len(ordered) + 1)
    for low, high in ranges:
        changes[bisect_left(ordered, low)] += 1
        changes[bisect_right(ordered, high)] -= 1
    return {number for number, depth in zip(ordered, accumulate(changes), strict=False) if depth > 0}
