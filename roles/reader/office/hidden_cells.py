"""Decides which hidden rows and columns belong to a sheet's tables.

A total usually counts what is hidden, so leaving that out would make it look wrong. The exception is what the
visible formulas reach across and do not count, as SUBTOTAL does with rows that a filter hides.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from swarm.roles.reader.office.formulas import Formulas, is_total, may_skip_rows, references
from swarm.state.formulas import CellAddress, Range
from swarm.state.precompiled import compiled

_SKIPS_HIDDEN = compiled(r"SUBTOTAL\( *1\d\d|AGGREGATE\( *\d+ *, *[1357]")


class Uncounted(NamedTuple):
    rows: set[int]
    columns: set[int]
    partial_totals: list[CellAddress]  # They skip hidden rows that must stay, because other totals count them.


def uncounted(formulas: Formulas, *, filtered: bool) -> Uncounted:
    rows, columns = formulas.hidden_rows, formulas.hidden_columns
    reached: tuple[list[Range], list[Range]] = [], []
    counted: tuple[list[Range], list[Range]] = [], []
    totalled: list[Range] = []
    skipping: dict[CellAddress, list[Range]] = {}
    for place in formulas.texts if rows or columns else ():
        is_repeat = place in formulas.origins and not may_skip_rows(formulas.texts[place])
        if is_repeat or place[0] in rows or place[1] in columns:
            continue
        formula = formulas.plain(place)
        areas = list(references(formula))
        for axis in (0, 1):
            reached[axis].extend((min(area[axis][0], place[axis]), max(area[axis][1], place[axis])) for area in areas)
        counted[1].extend(area[1] for area in areas)
        own = [area[0] for area in areas]
        if not (rows and may_skip_rows(formula) and _skips_hidden(formulas, place, filtered=filtered)):
            counted[0].extend(own)
            totalled += own if is_total(formula) or ("SUM" in formula and "/" not in formula) else ()
        elif is_total(formula):
            skipping[place] = own
    skipped = _within(rows, (span for spans in skipping.values() for span in spans))
    disputed = sorted(skipped & _within(rows, totalled))
    return Uncounted(
        (_within(rows, reached[0]) - _within(rows, counted[0]) | skipped).difference(disputed),
        _within(columns, reached[1]) - _within(columns, counted[1]),
        [
            place
            for place, spans in skipping.items()
            if any(bisect_left(disputed, low) < bisect_right(disputed, high) for low, high in spans)
        ],
    )


def _skips_hidden(formulas: Formulas, place: CellAddress, *, filtered: bool) -> bool:
    """A file does not say whether a filter or a person hid a row, so the saved value decides where it can."""
    saved, results = formulas.values.get(place), (formulas.result(place, formulas.hidden_rows), formulas.result(place))
    skips, counts = (saved is not None and it is not None and math.isclose(saved, it, abs_tol=1e-5) for it in results)
    if skips or counts:
        return not counts
    formula = formulas.texts[place]
    return bool(_SKIPS_HIDDEN.search(formula)) or (filtered and "SUBTOTAL(" in formula)


def _within(numbers: set[int], ranges: Iterable[Range]) -> set[int]:
    ordered = sorted(numbers)
    changes = [0] * (len(ordered) + 1)
    for low, high in ranges:
        changes[bisect_left(ordered, low)] += 1
        changes[bisect_right(ordered, high)] -= 1
    return {number for number, depth in zip(ordered, accumulate(changes), strict=False) if depth > 0}
