"""The check that a table's totals are the sums of their parts, within what rounding allows."""

import re
from collections.abc import Iterator

from swarm.roles.verifier.lines import Series
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.sums import Sum
from swarm.roles.verifier.wording import like, stated_as
from swarm.state.checks import Check
from swarm.state.document import DecimalMark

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
            message, chinese = _messages(found, track, series, mark)
            yield Check(
                kind="sum",
                passed=False,
                figures=figures,
                stated=found.total.terms[track].figure,
                severity="warning" if garbled else found.severity,
                message=message,
                chinese=chinese,
            )
        elif len(terms) > 1:
            yield Check(kind="sum", passed=True, figures=figures)


def _messages(found: Sum, track: int, series: Series, mark: DecimalMark) -> tuple[str, str]:
    total, tally, terms = found.total.terms[track], found.tally(track), found.terms(track)
    english, chinese = stated_as(series, found.total.label, track, total)
    if len(terms) > _SPELLED_OUT:
        parts = f"its {len(terms)} {series.noun}s come to"
        parts_zh = f"{len(terms)} {'行' if series.noun == 'row' else '列'}之和为"
    else:
        signed = [(part.value(term), term) for part, term in terms if term.value]
        steps = [f"{'-' if value < 0 else '+'} {like(abs(value), term, mark)}" for value, term in signed]
        written = " ".join(steps)
        parts = parts_zh = f"{written[2:] if written[0] == '+' else '-' + written[2:]} ="
    computed, gap = like(tally.value, total, mark), like(abs(tally.gap), total, mark)
    return (
        f"{english}, but {parts} {computed}, a difference of {gap}.",
        f"{chinese}，但 {parts_zh} {computed}，相差 {gap}。",
    )
