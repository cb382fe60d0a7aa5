"""In a workbook, a number that is typed among like formulas is what their formula would give there.

Sums and plain arithmetic are worked out from the saved values. Any other formula gives at most a warning, and only if
it stands on both sides. Actuals beside a forecast, opening values, and rates among totals are meant to be typed.
"""

from collections.abc import Iterator
from statistics import fmean

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import is_rate
from swarm.roles.verifier.sheet_cells import SheetCell, reference
from swarm.state.checks import Check, failed
from swarm.state.formulas import FORMULA, Pattern
from swarm.state.lang import patterns
from swarm.state.lang.messages import text
from swarm.state.phrases import clip
from swarm.state.text.times import find_periods

words = patterns("tables")

_MAX_QUOTED = 80  # Characters of a formula.
_SALES = """
| Sales | 2022 | 2023 | 2024 |
|---|---|---|---|
| Coast | 1,120 | 1,205 | 1,310 |
| Inland | 398 | 431 | 452 |
| Islands | 77 | 84 | 96 |
| Total | =SUM(B2:B4) | {} | =SUM(D2:D4) |
"""


def check(scope: Scope) -> Iterator[Check]:
    for cell in scope.sheet_cells.values():
        found = [pattern for pattern in cell.held.patterns if not _is_meant(cell, pattern, scope)]
        if not found:
            continue
        fitting = [pattern for pattern in found if pattern.result is not None and cell.shows(pattern.result)]
        pattern = min(fitting or found, key=lambda one: (one.result is None, not one.is_enclosed))
        inputs = [scope.sheet_cells[place].term.index for place in pattern.inputs if place in scope.sheet_cells]
        figures = tuple(sorted({cell.term.index, *inputs}))
        if fitting:
            yield Check(kind=FORMULA, passed=True, figures=figures)
        elif not _mends_the_formula(cell, inputs, scope):
            yield _failed(cell, pattern, figures, scope)


def _is_meant(cell: SheetCell, pattern: Pattern, scope: Scope) -> bool:
    """Whether its line is of another kind than those that have the formula."""
    axis = int(pattern.neighbours[0][0] == cell.held.place[0])
    label = cell.labels[axis]
    others = [scope.sheet_cells[place] for place in pattern.neighbours if place in scope.sheet_cells]
    if not others or all(other.term.percent != cell.term.percent for other in others):
        return True
    if is_rate(label) and not any(is_rate(other.labels[axis]) for other in others):
        return True
    values = [scope.sheet_cells[place].held.value for place in pattern.inputs if place in scope.sheet_cells]
    if pattern.is_chain and (words.opening.search(label) or (pattern.is_total and any(map(cell.shows, values)))):
        return True
    if pattern.is_total:
        # A level, such as a headcount, is that of the last period or the average.
        is_level = len(values) > 2 and (cell.shows(values[-1]) or cell.shows(fmean(values)))
        return is_level and not (pattern.result is not None and cell.shows(pattern.result))
    basis, *bases = (scope.candidates[one.term.index].claim.basis for one in (cell, *others))
    is_apart = basis not in bases or (not pattern.is_enclosed and bool(find_periods(label)))
    return is_apart or any(
        kind.search(label) and not any(kind.search(other.labels[axis]) for other in others)
        for kind in (words.total, words.actual)
    )


def _mends_the_formula(cell: SheetCell, inputs: list[int], scope: Scope) -> bool:
    """Whether it is the right total of more parts than the formula has, so that the formula is what is wrong."""
    return any(parts > set(inputs) for parts in scope.held_totals.get(cell.term.index, ()))


def _failed(cell: SheetCell, pattern: Pattern, figures: tuple[int, ...], scope: Scope) -> Check:
    formula, stated = " ".join(pattern.formula.split()), cell.term.index
    said = {
        "start": cell.opening(),
        "cell": reference(cell.held.place),
        "first": reference(pattern.neighbours[0]),
        "second": reference(pattern.neighbours[1]),
        "formula": clip(formula, _MAX_QUOTED),
    }
    if pattern.result is None:
        witnesses = {"formulas_around": 1, "not_worked_out": 1}
        return failed(FORMULA, [stated], text("typed_among_formulas", **said), witnesses, stated=stated)
    message = text("typed_over_formula", **said, **cell.miss(pattern.result, scope.unit.decimal_mark))
    witnesses = {"formula_differs": 1, "formulas_around": pattern.is_enclosed}
    return failed(FORMULA, figures, message, witnesses, stated=stated, mends=cell.mends(pattern.result))


RULE = Rule(table=check, examples=(Example(_SALES, "1,720", "1,702", is_workbook=True),))
