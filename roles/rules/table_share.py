"""A share or a margin in a table is its part divided by its whole.

The whole is the total, the revenue or the row at 100% that fits the other rows best. Margins and the effective tax rate
are known by their names, so one column is enough for them.
"""

from collections.abc import Iterator
from itertools import permutations

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.percentages import is_share, measure_of
from swarm.roles.verifier.relations import (
    Fit,
    Relation,
    Trio,
    agreement,
    best_fit,
    both_ways,
    filled,
    fit,
    is_dash,
    quotient,
)
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series
from swarm.state.checks import Check, Witnesses, failed
from swarm.state.dictionary import MARGINS, Dictionary
from swarm.state.interval import Interval, for_share
from swarm.state.lang import patterns
from swarm.state.lang.messages import text
from swarm.state.text.notation import DecimalMark

words = patterns("tables")
said = patterns("relations")

# By their names in the field dictionary: a ratio, its part and its whole.
_RATIOS = MARGINS | {"tax rate": ("income tax expense", "income before taxes")}
_NEAR = 4  # Tracks among which the part is looked for.
_WHOLES = 6  # Totals that are tried as the whole of a column.
_BELIEVED = 3.0  # Digits of agreement needed where the labels do not say what is divided by what.
_STATEMENT = 40  # Rows among which another whole is looked for.
_RESEARCH = """
| | 2024 | 2023 | 2022 |
|---|---|---|---|
| Revenue | 9,140 | 8,312 | 7,650 |
| Research | 1,371 | 1,164 | 995 |
| % of revenue | {} | 14.0% | 13.0% |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series in both_ways(scope.series):
        shares = [track for track in range(len(series.tracks)) if is_share(series, track)]
        if not shares or len(shares) == len(series.tracks):
            continue
        amounts = [track for track in range(len(series.tracks)) if track not in shares]
        names = [measure_of(track.label, scope.dictionary) for track in series.tracks]
        wholes = list(_wholes(series, scope.dictionary)) if series.noun == "row" else []
        # The change in a margin may be in points, in percent, or one change over another.
        names_change = said.change.search if series.noun == "column" else said.change.fullmatch
        changes = {index for index, item in enumerate(series.items) if names_change(item.label)}
        for track in shares:
            indexes = [index for index in filled(series, track) if index not in changes]
            found = best_fit(_relations(series, track, amounts, names, wholes), _test, indexes)
            if found and found.weight >= _BELIEVED and len(found.held) > max(1, 2 * len(found.missed) - 1):
                is_named = found.relation == _by_labels(series, track, amounts, names)
                yield from _checks(found, {"known_formula": is_named}, scope.unit.decimal_mark)
            elif (labelled := _by_labels(series, track, amounts, names)) and not (found and not found.missed):
                found = fit(labelled, _test, indexes)
                # A margin that never fits may be of an adjusted profit, or of other revenue.
                sure = bool(found.held) or (names[track] in _RATIOS and len(found.missed) == 1)
                if sure and len(found.missed) <= max(1, len(found.held)):
                    plain = found.held or names[track] == "gross margin"
                    yield from _checks(found, {"known_formula": 1, "other_basis": not plain}, scope.unit.decimal_mark)
            elif found and labelled == found.relation:
                yield from found.passes("share")


def _wholes(series: Series, dictionary: Dictionary) -> Iterator[tuple[int, ...]]:
    """Ways to give each item its whole: one for all, or the next total, or the last one."""
    items = series.items
    hundreds = [i for i, item in enumerate(items) if any(t.percent and t.value == 100 for t in item.terms.values())]
    totals = [i for i, item in enumerate(items) if not item.label or words.total.search(item.label)]
    sales = [i for i, item in enumerate(items[:20]) if measure_of(item.label, dictionary) == "revenue"]
    for whole in list(dict.fromkeys([*hundreds[:2], *sales, len(items) - 1, 0, *totals]))[:_WHOLES]:
        yield (whole,) * len(items)
    for marks in filter(lambda marks: len(marks) > 1, (set(hundreds), set(totals))):
        for order in (range(len(items) - 1, -1, -1), range(len(items))):
            nearest, last = [-1] * len(items), -1
            for index in order:
                nearest[index] = last = index if index in marks else last
            yield tuple(nearest)


def _relations(
    series: Series, track: int, amounts: list[int], names: list[str | None], wholes: list[tuple[int, ...]]
) -> Iterator[Relation]:
    if labelled := _by_labels(series, track, amounts, names):
        yield labelled
    near = sorted(amounts, key=lambda t: (t > track + 1, abs(t - track), t))[:_NEAR]
    yield from (Relation(series, track, part, part, wholes=whole) for part in near for whole in wholes)
    sales = [t for t in amounts if names[t] == "revenue"][:2]
    yield from (Relation(series, track, *pair) for pair in permutations(dict.fromkeys([*near, *sales, amounts[0]]), 2))


def _by_labels(series: Series, track: int, amounts: list[int], names: list[str | None]) -> Relation | None:
    """The relation that the labels spell out, if each of them stands in the table just once."""
    if series.noun == "column" and said.of_revenue.search(series.tracks[track].label) and track - 1 in amounts:
        parts, whole = [track - 1], "revenue"
    elif ratio := _RATIOS.get(names[track] or ""):
        # In American statements "gross margin" is also the amount.
        parts, whole = [t for t in amounts if names[t] in (ratio[0], names[track])], ratio[1]
        if any(words.bases.search(other.label) for other in series.tracks):
            return None
    else:
        return None
    wholes = [t for t in amounts if names[t] == whole]
    return Relation(series, track, parts[0], wholes[0]) if len(parts) == len(wholes) == 1 and parts != wholes else None


def _share(trio: Trio) -> Interval | None:
    return quotient(trio.first.interval, trio.second.interval, 100 * trio.first.scale / trio.second.scale)


def _test(trio: Trio) -> float | None:
    stated = trio.stated
    if not trio.second.value or not trio.first.value or is_dash(stated) or trio.first.percent or trio.first.per_share:
        return None
    weight = agreement(stated, exact := _share(trio))
    if exact and weight and weight < 0:
        # One share is often moved by a last place, so that they all add up to 100.
        return None if abs(exact).meets(abs(stated.interval), stated.step) or stated.value == 100 else weight
    return weight


def _checks(found: Fit, witnesses: Witnesses, mark: DecimalMark) -> Iterator[Check]:
    yield from found.passes("share")
    for trio, actual in ((trio, actual) for trio in found.missed if (actual := _share(trio))):
        stated, division = trio.stated, f"{printed(trio.first)} / {printed(trio.second)}"
        exact = rounded(actual.value, stated)
        share, gap = like(exact, stated, mark, "%"), like(abs(abs(exact) - abs(stated.value)), stated, mark, "")
        start = stated_as(found.relation.series, trio.label, found.relation.track, stated)
        message = text("cell_share", start=start, division=division, share=share, gap=gap)
        percent = stated.interval * (trio.second.scale / trio.first.scale)
        mends = trio.mends(
            actual.signed_like(stated.value), *for_share(trio.first.interval, trio.second.interval, percent)
        )
        seen = {**found.witnesses(trio, actual), **witnesses, "fits_another": _fits_another_whole(found, trio)}
        yield failed("share", trio.figures, message, seen, stated=stated.index, mends=mends)


def _fits_another_whole(found: Fit, trio: Trio) -> bool:
    """A cost may be given as a share of its own line of revenue, among shares of all revenue."""
    series, track = found.relation.series, found.relation.second
    wholes = (term for item in series.items[:_STATEMENT] if (term := item.terms.get(track)) and term is not trio.first)
    return any((_test(trio._replace(second=whole)) or 0) > 1 for whole in wholes)


RULE = Rule(table=check, examples=(Example(_RESEARCH, "15.0%", "18.0%"),))
