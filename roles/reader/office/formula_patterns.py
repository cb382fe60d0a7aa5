"""Finds the range that each cell sums, and the typed numbers that interrupt a run of like formulas.

Two formulas are alike if they are the same once both are moved to one cell. Moving is slow, so it comes after the tests
that need only a formula's outline, which is worked out once for all the cells that share it.
"""

import math
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from swarm.roles.reader.office.formulas import Formulas, is_one_sum, is_total, references
from swarm.state.formulas import CellAddress, FormulaKind, HeldNumber, Pattern
from swarm.state.precompiled import compiled

_CELLS = compiled(r"\$?[A-Z]{1,3}\$?\d+|\[[^\[\]]*\]|\s")
_FIXED = compiled(r"\$[A-Z]{1,3}\$\d+(?::\$[A-Z]{1,3}\$\d+)?")
_MAX_TYPED = 3  # In a row. A longer stretch is data.
_MAX_LIKE = 4  # Formulas that are looked at on each side.
_MAX_INPUTS = 200  # That a pattern names.


class _Outline(NamedTuple):
    kind: FormulaKind
    bare: str  # Without its cells.
    is_chain: tuple[bool, bool]  # Whether it refers to other rows, and to other columns, save for fixed cells.
    has_fixed: bool


class Patterns:
    def __init__(self, formulas: Formulas, false_zeros: Iterable[CellAddress]) -> None:
        self._formulas = formulas
        self._unknown = {*false_zeros, *(place for place in formulas.texts if place not in formulas.values)}
        self._arrays = formulas.array_cells()
        self._outlines: dict[CellAddress, _Outline] = {}

    def held(self, place: CellAddress) -> HeldNumber | None:
        formulas = self._formulas
        value = formulas.values.get(place)
        if value is None or not math.isfinite(value) or place in self._unknown:
            return None
        if place in self._arrays:
            return HeldNumber(place, value, "other")
        if place not in formulas.texts:
            return HeldNumber(place, value, patterns=tuple(filter(None, (self._pattern(place, a) for a in (0, 1)))))
        outline = self._outline(place)
        has_areas = outline.kind != "other" or ":" in outline.bare
        return HeldNumber(place, value, outline.kind, tuple(references(formulas.plain(place))) if has_areas else ())

    def _outline(self, place: CellAddress) -> _Outline:
        place = self._formulas.origins.get(place, place)
        if place not in self._outlines:
            formula = self._formulas.plain(place)
            areas = list(references(_FIXED.sub("", formula)))
            down, across = (any(area[axis] != (place[axis],) * 2 for area in areas) for axis in (0, 1))
            kind: FormulaKind = "sum" if is_one_sum(formula) else "total" if formula and is_total(formula) else "other"
            self._outlines[place] = _Outline(
                kind, _CELLS.sub("", formula), (down, across), bool(_FIXED.search(formula))
            )
        return self._outlines[place]

    def _pattern(self, place: CellAddress, axis: int) -> Pattern | None:
        """Down the column if `axis` is 0, and along the row if it is 1."""
        (before, typed_before), (after, typed_after) = self._side(place, axis, -1), self._side(place, axis, 1)
        if not (before or after):
            return None
        typed = 1 + typed_before + typed_after
        for sides in ((before, after), (before, []), ([], after)):
            if not self._is_run(sides, typed, axis):
                continue
            nearest = (sides[0] or sides[1])[0]
            formula = self._formulas.moved(nearest, place)
            like = self._like(sides[0], place, formula), self._like(sides[1], place, formula)
            if formula and self._is_run(like, typed, axis):
                return self._worked_out(place, formula, like, axis)
        return None

    def _side(self, place: CellAddress, axis: int, step: int) -> tuple[list[CellAddress], int]:
        """The formulas that come next, and the count of typed numbers before them."""
        texts, cell, typed = self._formulas.texts, _next(place, axis, step), 0
        while typed < _MAX_TYPED and cell not in texts and cell in self._formulas.values:
            cell, typed = _next(cell, axis, step), typed + 1
        found: list[CellAddress] = []
        while len(found) < _MAX_LIKE and cell in texts and cell not in self._arrays:
            found.append(cell)
            cell = _next(cell, axis, step)
        return found, typed

    def _like(self, cells: list[CellAddress], place: CellAddress, formula: str) -> list[CellAddress]:
        wanted = formula.replace(" ", "")
        return list(takewhile(lambda cell: self._formulas.moved(cell, place).replace(" ", "") == wanted, cells))

    def _is_run(self, sides: tuple[list[CellAddress], list[CellAddress]], typed: int, axis: int) -> bool:
        """Whether formulas are the rule there, and not one of two things that take turns or follow each other."""
        cells = sides[0] + sides[1]
        if len(cells) <= typed or typed > _MAX_TYPED:
            return False
        outline = self._outline(cells[0])
        if not all(sides):
            # Actuals and opening values stand at the end of a run, but a forecast builds on something outside its line.
            is_own = not outline.is_chain[axis] and not outline.has_fixed and typed == 1
            return is_own and (outline.kind != "other" or (axis == 0 and len(cells) > 2))
        if outline.bare != self._outline(sides[1][0]).bare:
            return False
        if len(cells) > 2:
            return True
        beyond = _next(sides[0][0], axis, -1), _next(sides[1][0], axis, 1)
        takes_turns = all(cell in self._formulas.values and cell not in self._formulas.texts for cell in beyond)
        return not outline.is_chain[axis] and not takes_turns

    def _worked_out(
        self, place: CellAddress, formula: str, like: tuple[list[CellAddress], list[CellAddress]], axis: int
    ) -> Pattern | None:
        formulas, is_enclosed = self._formulas, all(like)
        neighbours = (like[0][0], like[1][0]) if is_enclosed else tuple(sorted((like[0] or like[1])[:2]))
        if (areas := formulas.filled_in(formula)) is None:
            return None
        inputs = [cell for area in areas for cell in area]
        # A line with nothing to work on, such as a flat charge among quantities and prices, has to be typed.
        if not all(areas) or place in inputs or any(cell in self._unknown for cell in inputs):
            return None
        # Only a formula that gives its neighbour's saved value is understood.
        own, saved = formulas.result(neighbours[0]), formulas.values.get(neighbours[0])
        is_understood = own is not None and saved is not None and math.isclose(own, saved, abs_tol=1e-6)
        result = formulas.result(place, formula=formula) if is_understood else None
        if result is None or not math.isfinite(result):
            if is_understood or not is_enclosed:
                return None
            result = None
        elif not is_enclosed and len(inputs) < 2:
            return None
        outline = self._outline(neighbours[0])
        named = tuple(inputs[:_MAX_INPUTS])
        return Pattern(formula, result, named, neighbours, outline.kind != "other", outline.is_chain[axis], is_enclosed)


def _next(place: CellAddress, axis: int, step: int) -> CellAddress:
    return (place[0], place[1] + step) if axis else (place[0] + step, place[1])
