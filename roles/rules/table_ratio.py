"""A figure per share or per head, an average or a ratio is one row of its table divided by another.

Earnings per share are known by their names. For any other ratio the two terms are those that fit its other columns to
many digits, in whatever scales they are printed.
"""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from math import log10

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.relations import Fit, Relation, Trio, agreement, both_ways, filled, fit, is_dash, quotient
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series, SeriesFigure
from swarm.state.checks import Check, failed
from swarm.state.interval import Interval
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

words = patterns("tables")
said = patterns("relations")

_NEAR = 16  # Tracks among which its terms are looked for.
_MAX_RATIOS = 12
_PROBES = 3  # Items in which a pair must first fit once.
_POWERS = (-6, -3, 0, 3, 4, 6, 9)
# Digits of agreement needed to believe in a relation.
_NAMED, _UNNAMED = 1.2, 4.5
_EARNINGS = """
| (in millions, except per share) | 2024 | 2023 |
|---|---|---|
| Net income | 6,747 | 6,379 |
| Weighted average shares, diluted | 1,310 | 1,342 |
| Diluted earnings per share | {} | 4.75 |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series in both_ways(scope.series):
        names = _names(series)
        ratios = [track for track, name in enumerate(names) if _is_ratio(series, track, name)]
        for track in ratios[:_MAX_RATIOS]:
            rest = (t for t in range(len(names)) if t not in ratios and not series.tracks[t].change)
            near = sorted(rest, key=lambda t: abs(t - track))[:_NEAR]
            indexes = [n for n in filled(series, track) if not said.change.search(series.items[n].label)]
            fits = [
                (found, times, is_named)
                for relation, times in _likely(series, track, near, indexes)
                for is_named in [_is_earnings(names, relation)]
                if (found := fit(relation, partial(_test, times=times), indexes)).weight
                >= (_NAMED if is_named else _UNNAMED)
                if len(found.held) >= len(found.missed) + (not is_named)
            ]
            if fits:
                yield from _checks(*max(fits, key=lambda one: (-len(one[0].missed), one[2], one[0].weight)), scope)


def _names(series: Series) -> list[str]:
    return [f"{track.section} {track.label}" for track in series.tracks]


def _is_ratio(series: Series, track: int, name: str) -> bool:
    if not said.quotient.search(name) or words.shares.search(name) or said.change.search(name):
        return False
    return any((term := item.terms.get(track)) and not term.percent for item in series.items[:_PROBES])


def _is_earnings(names: list[str], relation: Relation) -> bool:
    ratio, earnings, shares = (names[track] for track in (relation.track, relation.first, relation.second))
    kinds = [{word.casefold() for word in said.dilution.findall(name)} for name in (ratio, shares)]
    is_alike = not all(kinds) or not kinds[0].isdisjoint(kinds[1])
    return bool(
        said.earnings_per_share.search(ratio)
        and said.earnings.search(earnings)
        and words.shares.search(shares)
        and is_alike
    )


def _likely(series: Series, track: int, near: list[int], indexes: list[int]) -> list[tuple[Relation, Decimal]]:
    """The pairs whose quotient has the ratio's digits in some item. A quick look in floating point finds them."""
    found: dict[tuple[int, int, int], None] = {}
    for terms in (series.items[index].terms for index in indexes[:_PROBES]):
        stated = terms[track]
        logs = {t: _log(terms[t]) for t in near if t in terms and terms[t].value and not terms[t].percent}
        goal, room = _log(stated) if stated.value else (0.0, -9.0)
        for first, (above, loose) in logs.items():
            for second, (below, slack) in logs.items():
                power = round(off := goal - above + below)
                if abs(off - power) <= room + loose + slack and power in _POWERS and first != second:
                    found[first, second, power] = None
    return [(Relation(series, track, first, second), Decimal(10) ** power) for first, second, power in found]


def _log(term: SeriesFigure) -> tuple[float, float]:
    """And how far rounding may move it."""
    size = float(abs(term.value))
    return log10(size), log10(1 + 0.6 * float(term.play) / size)


def _ratio(trio: Trio, times: Decimal) -> Interval | None:
    return quotient(trio.first.interval, trio.second.interval, times)


def _test(trio: Trio, times: Decimal) -> float | None:
    return None if any(map(is_dash, trio[1:])) else agreement(trio.stated, _ratio(trio, times))


def _checks(found: Fit, times: Decimal, is_named: bool, scope: Scope) -> Iterator[Check]:
    yield from found.passes("ratio")
    for trio, exact in ((trio, exact) for trio in found.missed if (exact := _ratio(trio, times))):
        stated = trio.stated
        due, write = rounded(exact.value, stated), partial(like, term=stated, mark=scope.unit.decimal_mark)
        message = text(
            "cell_sum",
            start=stated_as(found.relation.series, trio.label, found.relation.track, stated),
            parts=f"{printed(trio.first)} / {printed(trio.second)} =",
            computed=write(due),
            gap=write(abs(abs(due) - abs(stated.value))),
        )
        ratio = abs(stated.interval) * (1 / times)
        above = ratio.times(trio.second.interval).signed_like(trio.first.value)
        mends = trio.mends(exact.signed_like(stated.value), above, quotient(abs(trio.first.interval), ratio))
        is_total = bool(words.total.search(trio.label)) or trio.first.value < 0  # A loss is not diluted.
        witnesses = {**found.witnesses(trio, exact), "known_formula": is_named, "other_base": is_total}
        yield failed("ratio", trio.figures, message, witnesses, stated=stated.index, mends=mends)


RULE = Rule(table=check, examples=(Example(_EARNINGS, "5.15", "5.51"),))
