"""The check that a table's totals are the sums of their parts, within what rounding allows."""

import re
from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.verifier.lines import Series, Term
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.structure import sums_in
from swarm.roles.verifier.sums import Sum
from swarm.state.checks import Check
from swarm.state.document import DecimalMark

_SPELLED_OUT = 6  # The most parts that a message lists one by one.
_FOUR_DIGITS = re.compile(r"\d{4}")
_SWAP_MARKS = str.maketrans(",.", ".,")


def check_totals(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        yield from _totals(series, scope.unit.decimal_mark)


def _totals(series: Series, mark: DecimalMark) -> Iterator[Check]:
    for found in sums_in(series):
        for track in sorted([*found.held, *found.missed]):
            terms = [term for _, term in found.terms(track)]
            figures = tuple(sorted(term.figure for term in (*terms, found.total.terms[track])))
            if track in found.missed:
                message = _message(found, track, series, mark)
                yield Check(kind="sum", passed=False, figures=figures, severity=found.severity, message=message)
            elif len(terms) > 1:
                yield Check(kind="sum", passed=True, figures=figures)


def _message(found: Sum, track: int, series: Series, mark: DecimalMark) -> str:
    total, tally, terms = found.total.terms[track], found.tally(track), found.terms(track)
    row, column = found.total.label, series.tracks[track].label
    if series.noun == "column":
        row, column = column, row
    name = (f'"{row}"' if row else "The total") + (f' under "{column}"' if column else "")
    if len(terms) > _SPELLED_OUT:
        parts = f"its {len(terms)} {series.noun}s come to"
    else:
        signed = [(part.value(term), term) for part, term in terms if term.value]
        steps = [f"{'-' if value < 0 else '+'} {_like(abs(value), term, mark)}" for value, term in signed]
        written = " ".join(steps)
        parts = f"{written[2:] if written[0] == '+' else '-' + written[2:]} ="
    computed, gap = _like(tally.value, total, mark), _like(abs(tally.gap), total, mark)
    return f"{name} is stated as {' '.join(total.text.split())}, but {parts} {computed}, a difference of {gap}."


def _like(value: Decimal, term: Term, mark: DecimalMark) -> str:
    """The value, written in the manner of the term."""
    ungrouped = abs(term.value) >= 1000 and bool(_FOUR_DIGITS.search(term.text.partition(mark)[0]))
    written = f"{value:f}" if ungrouped else f"{value:,f}"
    return (written.translate(_SWAP_MARKS) if mark == "," else written) + ("%" if term.unit == "%" else "")
