"""Tells a unit's amounts from its dates and identifiers. An amount that gives no fact is unread."""

from collections.abc import Set

from swarm.state.document import Cell, Span, Unit
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled
from swarm.state.text.currencies import MONEY
from swarm.state.text.quantities import Quantity, read_figures, scan, unread_in
from swarm.state.text.times import period_of

_DIGIT = compiled(r"\d")
_SPREADSHEET_ERROR = compiled(r"#[A-Z]+/0!|Err: ?[0-9]{3}")
_NUMBER_WITH_MARKS = compiled(
    r"\W{0,3}(\d[\d.,' ]*\d|\d) ?[^\d]{0,6}|(?=(?:\D*\d){3})[\dOIl.,]{4,12}"
)  # Or with a letter for a digit.
_LARGE = 10_000  # A number of this size, with its digits in groups, is no part of a name.
_SENTENCE = 100  # A label with more characters than this is a sentence, and its numbers are quantities.


def amounts_in(unit: Unit, taken: Set[Span] = frozenset()) -> list[Span]:
    """In reading order, but for those that are `taken`."""
    text, notation = unit.text, unit.notation
    if not unit.rows:
        spans = [*(found.span for found in scan(text, unit.body, notation)), *unread_in(text, unit.body, notation)]
        return sorted(set(spans) - taken)
    spans = []
    cells = (cell for row in unit.rows for cell in row.cells if cell.span not in taken)
    for cell in (cell for cell in cells if _DIGIT.search(text, cell.span.start, cell.span.end)):
        if cell.role in ("figure", None):
            spans += [quantity.span for quantity in read_figures(text, cell, notation)]
        elif found := [*(q.span for q in amounts_in_words(unit, cell)), *_not_understood(unit, cell)]:
            spans += sorted(found)
    return [span for span in spans if span not in taken]


def amounts_in_words(unit: Unit, cell: Cell) -> list[Quantity]:
    """Of a cell that is no figure. In a label most numbers are part of a name, as in "Ages 18-29" or "4.5% notes"."""
    text, span = unit.text, cell.span
    is_label = cell.role != "text" and span.end - span.start <= _SENTENCE
    if cell.role in ("figure", "note", "unit") or (is_label and not _DIGIT.search(text, span.start, span.end)):
        return []
    found = [] if _SPREADSHEET_ERROR.fullmatch(text, span.start, span.end) else scan(text, span, unit.notation)
    if not is_label:
        return found
    sizes = {said.end() for said in patterns("tables").sample_size.finditer(text, span.start, span.end)}
    may_count = cell.role == "stub" and not patterns("tables").band.search(text, span.start, span.end)

    def is_amount(found: Quantity) -> bool:
        is_money = found.unit in MONEY and found.span.start > span.start
        is_count = not found.unit and found.value >= _LARGE and not found.span.of(text).isdigit()
        return may_count and (is_money or is_count) and not found.is_vague

    return [quantity for quantity in found if quantity.span.start in sizes or is_amount(quantity)]


def _not_understood(unit: Unit, cell: Cell) -> list[Span]:
    text, span, notation = unit.text, cell.span, unit.notation
    if cell.role != "text" or _SPREADSHEET_ERROR.fullmatch(text, span.start, span.end):
        return []
    # Where a figure should stand, a number with a few stray marks is no identifier.
    marked = cell.series and _NUMBER_WITH_MARKS.fullmatch(text, span.start, span.end)
    if marked and not scan(text, span, notation) and not period_of(span.of(text), notation):
        return [span]
    return unread_in(text, span, notation)
