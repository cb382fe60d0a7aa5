"""A p-value follows from the estimate and the standard error or confidence interval in its row.

Tests differ, so this is applied only where the normal approximation gives most other p-values of the column.
"""

from collections.abc import Iterator
from decimal import Decimal
from math import erfc, log, sqrt
from typing import NamedTuple

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.estimates import estimates_in
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series, SeriesFigure, SeriesItem
from swarm.state.checks import Check, failed
from swarm.state.interval import Interval, exactly
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

words = patterns("tables")
said = patterns("relations")

_FEWEST = 4  # Rows in which it must hold.
_REACH = 3  # Columns from an estimate to its p-value.
_Z = Decimal("3.92")  # The width of a 95% interval, in standard errors.
_LOOSELY = 0.03  # Of the test statistic, as samples are finite.
_MODEL = """
| | b (SE) | p |
|---|---|---|
| Age | 0.15 (0.06) | 0.012 |
| Single | 2.47 (1.74) | {} |
| Divorced | -2.72 (1.56) | 0.081 |
| Widowed | -1.08 (1.33) | 0.417 |
| Separated | -2.53 (2.12) | 0.233 |
"""


class _Test(NamedTuple):
    item: SeriesItem
    terms: tuple[SeriesFigure, ...]
    p: SeriesFigure
    due: Interval


def check(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        tracks = [t for t, track in enumerate(series.tracks) if said.p_column.search(track.label)]
        statistics = list(_statistics(series)) if tracks and series.noun == "row" else []
        for track in tracks:
            tests = [
                _Test(item, terms, p, _p_value(z))
                for item, at, terms, z in statistics
                if 0 < track - at <= _REACH and not any(at < other < track for other in tracks)
                if (p := item.terms.get(track)) and 0 <= p.value <= 1
            ]
            yield from _checks(tests, series, track, scope)


def _statistics(series: Series) -> Iterator[tuple[SeriesItem, int, tuple[SeriesFigure, ...], Interval]]:
    """Each estimate's row, its last column, its numbers, and its distance from no effect in standard errors."""
    for found in estimates_in(series):
        point, low, high = found.point.interval, found.low, found.high
        if (found.is_centred(geometric=True) and not found.is_centred(geometric=False)) or _is_ratio(
            series, found.track
        ):
            point, low, high = (
                map(_logarithm, (point, low, high)) if min(point.low, low.low) > 0 else (point, high, high)
            )
        if z := abs(point * _Z).over(high - low):
            yield found.item, found.track + len(found.ends) - 1, (found.point, *found.ends), z
    for item in series.items:
        for track, header in enumerate(series.tracks):
            pair = item.compound.get(track) or [t for t in (item.terms.get(track - 1), item.terms.get(track)) if t]
            is_plain = len(pair) == 2 and pair[1].value_to is None and said.standard_error.search(header.label)
            if is_plain and (z := abs(pair[0].interval).over(pair[1].interval)):
                yield item, track, tuple(pair), z


def _is_ratio(series: Series, track: int) -> bool:
    return bool(said.ratio_estimate.search(series.tracks[track].label))


def _logarithm(value: Interval) -> Interval:
    return Interval(*(Decimal(log(end)) for end in (value.low, value.value, value.high)))


def _p_value(z: Interval) -> Interval:
    ends = float(z.high) * (1 + _LOOSELY), float(z.value), float(z.low) * (1 - _LOOSELY)
    return Interval(*(Decimal(erfc(end / sqrt(2))) for end in ends))


def _checks(tests: list[_Test], series: Series, track: int, scope: Scope) -> Iterator[Check]:
    held = sum(test.due.meets(test.p.interval) for test in tests)
    for item, terms, p, due in tests if held >= max(_FEWEST, 3 * len(tests) / 4) else ():
        figures = tuple(sorted(term.index for term in (*terms, p)))
        if due.meets(p.interval):
            yield Check(kind="interval", passed=True, figures=figures)
        elif not due.meets(exactly(p.value), 2 * p.step):
            start, given = stated_as(series, item.label, track, p), ", ".join(map(printed, terms))
            message = text(
                "p_value", start=start, given=given, due=like(rounded(due.value, p), p, scope.unit.decimal_mark)
            )
            witnesses = {"holds_in_rows": held, "fails_elsewhere": len(tests) - held - 1, "other_test": 1}
            yield failed("interval", figures, message, witnesses, stated=p.index)


RULE = Rule(table=check, examples=(Example(_MODEL, "0.156", "0.016"),))
