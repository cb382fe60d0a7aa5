"""An opening balance and the movements after it give the closing balance.

The labels show this sum, so a lone column is checked too. There it fails only if no choice of signs, and no leaving out
of subtotals, makes it hold.
"""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import SeriesItem, is_rate
from swarm.roles.verifier.sum_checks import checks_of, is_roll_forward
from swarm.roles.verifier.sums import Part, Sum, add_up
from swarm.state.checks import Check
from swarm.state.lang import patterns

words = patterns("tables")
said = patterns("relations")

_MOVEMENTS = 12
_ANY_SIGNS = 7  # The most movements for which every reading is tried.
_PROVISIONS = """
| Provisions | 2024 |
|---|---|
| Opening balance | 1,840 |
| Additions | 615 |
| Payments | (472) |
| Closing balance | {} |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series, found in scope.sums:
        if is_roll_forward(found):
            yield from checks_of(found, series, scope)
    known = {found.total.terms[t].index for _, found in scope.sums for t in (*found.held, *found.missed)}
    for series in scope.series:
        for start, end in _runs(series.items):
            opening, *movements, closing = series.items[start : end + 1]
            tracks = [
                track
                for track, term in closing.terms.items()
                if track in opening.terms and series.tracks[track].additive and not series.tracks[track].change
                if not (term.percent or term.per_share or said.revalued.search(series.tracks[track].label))
            ]
            signed = any(term.value < 0 for item in movements for term in item.terms.values())
            parts = [Part(item, cost=not signed and bool(said.outflow.search(item.label))) for item in movements]
            found = add_up(closing, [Part(opening), *parts], series.tracks, tracks)
            found.is_known = True
            before = series.items[max(0, start - 2) : start]
            found.missed = [track for track in found.missed if not _is_a_price(found, track)]
            off = len(found.missed)
            found.missed = [track for track in found.missed if not _has_a_reading(found, track, before)]
            moves = any(said.inflow.search(item.label) for item in movements)
            if off > 1 or not (found.held or (moves and len(movements) > 1)):
                found.missed = []  # Some movements are not shown.
            found.missed = [track for track in found.missed if closing.terms[track].index not in known]
            yield from checks_of(found, series, scope)


def _runs(items: list[SeriesItem]) -> Iterator[tuple[int, int]]:
    """The index of each opening balance and of its closing one, which may open the next run."""
    start = None
    for index, item in enumerate(items):
        dated = bool(said.dated_balance.search(item.label))
        opens = bool(words.opening.search(item.label))
        closes = not opens and (dated or bool(words.closing.search(item.label)))
        if said.part_of_balance.search(item.label):
            start = None
        elif closes and start is not None and 1 < index - start <= _MOVEMENTS + 1:
            unbroken = not any(is_rate(other.label) or other.section for other in items[start + 1 : index + 1])
            if unbroken:
                yield start, index
        if (opens or closes) and not said.part_of_balance.search(item.label):
            start = index if opens or dated else None


def _is_a_price(found: Sum, track: int) -> bool:
    """Beside numbers of shares stand their average prices, which are all of one size."""
    values = [term.value for _, term in found.terms(track) if term.value]
    return bool(values) and max(values) < 3 * min(values) and found.total.terms[track].value * 5 < 6 * max(values)


def _has_a_reading(found: Sum, track: int, before: list[SeriesItem]) -> bool:
    """A cash flow statement gives the net movement above the opening balance."""
    tally = found.tally(track)
    opening, *values = [term.value for _, term in found.terms(track)] or [Decimal(0)]
    above = [term.value for item in before if (term := item.terms.get(track)) and said.change.search(item.label)]
    movements = [value for value in (*values, *above) if value]
    if (
        not any(values)
        or len(movements) > _ANY_SIGNS
        or len({term.step for _, term in found.terms(track) if term.value}) > 1
    ):
        return True
    sums = {opening}
    for value in movements:
        sums |= {partial + signed for partial in sums for signed in (value, -value)}
    return any(abs(partial - tally.total.value) <= tally.tolerance for partial in sums)


RULE = Rule(table=check, examples=(Example(_PROVISIONS, "1,983", "1,893"),))
