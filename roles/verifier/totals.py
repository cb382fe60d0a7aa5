"""The check that a table's totals are the sums of their parts, within what rounding allows."""

import re
from collections.abc import Iterator

from swarm.roles.verifier.lines import Series
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.sums import Sum
from swarm.roles.verifier.wording import like, stated_as
from swarm.state.checks import Check, failed
from swarm.state.lang.messages import Text, text
from swarm.state.text.notation import DecimalMark

_SPELLED_OUT = 6  # The most parts that a message lists one by one.
_STRAY_MARK = re.compile(r"\d\.\d{3},\d{3}")  # Such a number has no sure value: its point is likely a comma.


def check_totals(scope: Scope) -> Iterator[Check]:
    for series, found in scope.sums:
        yield from checks_of(found, series, scope.unit.decimal_mark)


def checks_of(found: Sum, series: Series, mark: DecimalMark) -> Iterator[Check]:
    for track in sorted([*found.held, *found.missed]):
        terms = [term for _, term in found.terms(track)]
        figures = tuple(sorted(term.figure for term in (*terms, found.total.terms[track])))
        if track in found.missed:
            garbled = mark == "." and any(_STRAY_MARK.search(t.text) for t in (*terms, found.total.terms[track]))
            severity = "warning" if garbled else found.severity
            yield failed(
                "sum", figures, _message(found, track, series, mark), severity, found.total.terms[track].figure
            )
        elif len(terms) > 1:
            yield Check(kind="sum", passed=True, figures=figures)


def _message(found: Sum, track: int, series: Series, mark: DecimalMark) -> Text:
    total, tally, terms = found.total.terms[track], found.tally(track), found.terms(track)
    if len(terms) > _SPELLED_OUT:
        parts = text(f"its_{series.noun}s", count=len(terms))
    else:
        signed = [(part.value(term), term) for part, term in terms if term.value]
        written = " ".join(f"{'-' if value < 0 else '+'} {like(abs(value), term, mark)}" for value, term in signed)
        parts = text("as_is", value=f"{written[2:] if written[0] == '+' else '-' + written[2:]} =")
    start, computed = stated_as(series, found.total.label, track, total), like(tally.value, total, mark)
    return text("cell_sum", start=start, parts=parts, computed=computed, gap=like(abs(tally.gap), total, mark))
