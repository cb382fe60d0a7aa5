"""Detects the zeros that programs save for formulas which they cannot calculate."""

from collections.abc import Sequence

from swarm.roles.reader.office.formulas import Formulas, may_skip_rows
from swarm.state.formulas import CellAddress

# Excel gives 0 for a difference that is only the error of its floating point, which grows with the terms.
_MIN_NOISE, _MAX_NOISE = 1e-8, 1e-3


def false_zeros(sheets: Sequence[Formulas], *, awaits_calculation: bool) -> list[list[CellAddress]]:
    """For each sheet. A zero that its own cells refute is false, and one that they confirm is true.

    Any other is false if two of three signs agree: the workbook asks to be calculated, some zero is refuted, and
    no formula has another value.
    """
    tested = [_tested(formulas) for formulas in sheets]
    some_refuted = any(refuted for refuted, _ in tested)
    all_zero = not any(formulas.values.get(place) for formulas in sheets for place in formulas.texts)
    is_doubted = sum((awaits_calculation, some_refuted, all_zero)) > 1
    return [
        sorted(cell for place in (refuted + untested if is_doubted else refuted) for cell in formulas.filled(place))
        for formulas, (refuted, untested) in zip(sheets, tested, strict=True)
    ]


def _tested(formulas: Formulas) -> tuple[list[CellAddress], list[CellAddress]]:
    """The zeros that are refuted, and those that could not be tested."""
    refuted: list[CellAddress] = []
    untested: list[CellAddress] = []
    unknown = {place for place in formulas.texts if not formulas.values.get(place)}
    for place in [place for place in formulas.texts if formulas.values.get(place) == 0]:
        result = formulas.result(place, formulas.hidden_rows if may_skip_rows(formulas.texts[place]) else (), unknown)
        if result is not None and abs(result) < _MIN_NOISE:
            unknown.remove(place)
        else:
            (refuted if result is not None and abs(result) > _MAX_NOISE else untested).append(place)
    return refuted, untested
