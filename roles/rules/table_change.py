"""A change follows from the two figures that it compares, be it an amount, a percentage, points or basis points.

The pair that fits the other rows best is taken. Sizes are compared, since a change may be signed as favourable or not,
and a lone sign that goes against its column is at most a warning. Growth at constant prices or currency is not tested.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations
from typing import Literal

from swarm.roles.extractor.table_labels import bare_name
from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.relations import (
    MISS,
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
from swarm.state.checks import Check, Mends, Witnesses, failed
from swarm.state.interval import Interval, exactly, for_change, for_growth
from swarm.state.lang import patterns
from swarm.state.lang.messages import text
from swarm.state.period import Period
from swarm.state.text.notation import DecimalMark
from swarm.state.text.times import period_of

words = patterns("tables")
said = patterns("relations")

Form = Literal["amount", "percent", "bps"]

_NEAR = 8  # Tracks among which the two that are compared are looked for.
_STATEMENT = 80  # The most items among which the part and the whole of a margin are looked for.
_SHIFTS = (1, -1, 4, -4, 2, -2)  # From a period to the one before, or to the same quarter a year earlier.
# Digits of agreement needed to believe in a relation.
_NAMED = 1.0
_UNNAMED = 3.0
_HUNDRED = exactly(100)
_SALES = """
| | 2024 | 2023 | Change |
|---|---|---|---|
| Coast | 1,310 | 1,205 | 8.7% |
| Inland | 452 | 431 | {} |
| Isles | 77 | 90 | (14.4)% |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series in both_ways(scope.series):
        taken: set[tuple[frozenset[int], int]] = set()
        compared: set[tuple[int, int, int, Form]] = set()
        for found in sorted(_fits(series), key=lambda found: len(found.missed) > len(found.held) // 2):
            at = found.relation
            tracks, pair = (frozenset((at.track, at.first, at.second)), at.shift), (at.first, at.second, at.shift)
            if tracks in taken:
                continue  # Any of three figures is the difference of the other two.
            taken.add(tracks)
            # A second column of the same kind for the same pair is on another basis.
            is_new = (*pair, form := _usual_form(found)) not in compared
            failures = list(_failures(found, form, scope.unit.decimal_mark)) if is_new else []
            failing = {frozenset(failure.figures) for failure in failures}  # A lost sign passes by its size.
            yield from (made for made in found.passes("change") if frozenset(made.figures) not in failing)
            yield from failures
            compared.add((*pair, form))


def _fits(series: Series) -> Iterator[Fit]:
    labels = [track.label for track in series.tracks]
    named = {track for track, label in enumerate(labels) if _names_a_change(label, series)}
    down = series.noun == "row"
    if all(any(way.fullmatch(label.strip()) for label in labels) for way in (said.up_alone, said.down_alone)):
        return  # "Increase" and "Decrease" side by side are the answers to a question, or two kinds of movement.
    if not (named or (down and said.change.search(series.head))):
        return
    periods = [period_of(label) for label in labels]
    # A header that spans several columns may have been read over only one of them.
    unnamed = [t for t in range(2, len(labels)) if down and t not in named]
    for track in sorted([*named, *unnamed], key=lambda t: (t not in named, periods[t] is not None, t)):
        label = labels[track]
        if said.other_basis.search(label) or said.other_basis_column.search(label):
            continue
        if track not in named and periods[track] and min(abs(track - t) for t in (*named, len(labels))) > 2:
            continue
        indexes = filled(series, track)
        sources = [t for t in range(len(labels)) if t != track and (t not in named or periods[t])]
        dated = [t for t in sources if periods[t]]
        found = best_fit(_relations(series, track, sources, periods, shifts=track in named), _test, indexes)
        if found and _is_believed(found, named=track in named or (_is_bare(label) and not periods[track])):
            yield found
        elif down and len(indexes) == 1 and len(dated) == 2 and _is_plain(label) and len(labels) <= 4:
            old, new = sorted(dated, key=lambda t: str(periods[t]))
            if periods[old] != periods[new]:
                yield fit(Relation(series, track, new, old), _test, indexes)


def _names_a_change(label: str, series: Series) -> bool:
    """Among rows, "Change in inventories" is an item like any other."""
    if not said.change.search(label):
        return False
    return series.noun == "row" or _is_plain(label) or "%" in label or bool(said.growth.search(label))


def _is_plain(label: str) -> bool:
    return bool(said.change.search(label)) and _is_bare(said.change.sub("", label))


def _is_bare(label: str) -> bool:
    """Whether it says no more than "Amount", "%" or the like."""
    return not any(map(str.isalpha, words.filler.sub("", said.change_filler.sub("", bare_name(label)))))


def _relations(
    series: Series, track: int, sources: list[int], periods: list[Period | None], *, shifts: bool
) -> Iterator[Relation]:
    near = sorted(sources, key=lambda t: (abs(t - track), t))[: _NEAR if series.noun == "row" else 4]
    for new, old in permutations(sorted(near), 2):
        later, earlier = periods[new], periods[old]
        if not (later and earlier and later.year < earlier.year):
            yield Relation(series, track, new, old)
    if shifts and sum(period_of(item.label) is not None for item in series.items[:6]) > 1:
        yield from (Relation(series, track, t, t, shift) for t in near[:4] if t < track for shift in _SHIFTS)


def _is_believed(found: Fit, *, named: bool) -> bool:
    held, missed = len(found.held), len(found.missed)
    if held == 1:
        label = found.relation.series.tracks[found.relation.track].label
        return missed <= 1 and _is_plain(label) and found.weight >= _NAMED + 0.2 * missed
    return held > missed and found.weight >= (_NAMED if named else _UNNAMED)


def _forms(trio: Trio) -> tuple[Form, ...]:
    """Rates change by points or by percent, whatever the header says, and a column may mix amounts with percentages."""
    stated, rates = trio.stated, trio.first.percent and trio.second.percent
    if stated.unit == "bps":
        return ("bps",)
    if stated.unit == "pp":
        return ("amount",)
    if "%" in stated.text and not (rates or said.rate.search(trio.label) or "%" in trio.label):
        return ("percent",)
    return ("amount", "percent", "bps") if rates else ("amount", "percent")


def _exact(trio: Trio, form: Form) -> Interval | None:
    new, old = trio.first.interval, trio.second.interval
    if form != "percent":
        return (new - old) * 100 if form == "bps" else new - old
    if not (ratio := quotient(new, old, 100)):
        return None
    return ratio - _HUNDRED if old.value > 0 else _HUNDRED - ratio


def _weight(trio: Trio, form: Form) -> float | None:
    stated, exact = trio.stated.value, _exact(trio, form)
    weight = agreement(trio.stated, exact)
    if form == "percent" and exact and weight and weight < 0:
        # There is no agreed way to state a change from a profit to a loss, and some stop counting at 100.
        crosses = trio.first.value * trio.second.value <= 0
        is_capped = abs(stated) in (100, 999) and abs(exact.value) > abs(stated)
        return None if crosses or is_capped else weight
    return weight


def _test(trio: Trio) -> float | None:
    first_has_sign, second_has_sign = "%" in trio.first.text, "%" in trio.second.text
    if is_dash(trio.stated) or (first_has_sign != second_has_sign and second_has_sign != trio.first.percent):
        return None
    weights = [_weight(trio, form) for form in _forms(trio)]
    best = max((weight for weight in weights if weight is not None), default=None)
    if best is None or best >= 0:
        return best
    amounts_only = not trio.stated.percent and abs(trio.stated.value) >= 1000
    excused = None in weights and not amounts_only and (weights[0] is None or trio.stated.percent)
    return None if excused or said.other_basis.search(trio.label) else best


def _form_of(trio: Trio) -> Form:
    return max(_forms(trio), key=lambda form: -2 if (weight := _weight(trio, form)) is None else weight)


def _usual_form(found: Fit) -> Form:
    forms = [_form_of(trio) for trio in found.held[:50]]
    return max(forms, key=forms.count) if forms else "percent" if _stated_in_percent(found) else "amount"


def _stated_in_percent(found: Fit) -> bool:
    return any(trio.stated.percent for trio in found.missed)


def _failures(found: Fit, usual: Form, mark: DecimalMark) -> Iterator[Check]:
    series = found.relation.series
    # A caption may put the whole table on another basis, unless a column of its own has that.
    doubt = said.other_basis.search(series.context) and not said.other_basis.search(series.head)
    for trio in found.missed:
        forms = _forms(trio)
        form = usual if usual in forms and not trio.first.percent else forms[0]
        if _weight(trio, form) is not None and not _is_ratio_of_changes(found.relation, trio):
            yield from _failure(found, trio, form, {"other_basis": bool(doubt) and not found.held}, mark)
    signed = [t for t in found.held if min(t.first.value, t.second.value) > 0 and t.first.value != t.second.value]
    against = [t for t in signed if t.stated.value * (t.first.value - t.second.value) < 0]
    if len(against) == 1 and len(signed) > 3 and not said.deduction.search(against[0].label):
        costs = [trio for trio in signed if said.deduction.search(trio.label)]
        if costs or not any(words.result.search(trio.label) for trio in signed):  # Else it may be the one cost.
            yield from _failure(found, against[0], _form_of(against[0]), {"sign_by_effect": 1}, mark)


def _is_ratio_of_changes(relation: Relation, trio: Trio) -> bool:
    """A margin's formula is often copied into the change column, where it divides one change by another."""
    items = relation.series.items
    if len(items) > _STATEMENT or not (trio.first.percent or said.rate.search(trio.label)):
        return False
    ratios = {relation.first: trio.first, relation.second: trio.second, relation.track: trio.stated}
    rows = [item.terms for item in items if all(t in item.terms and item.terms[t].value for t in ratios)]
    return any(
        all(
            agreement(ratio, quotient(part[track].interval, whole[track].interval, 100)) != MISS
            for track, ratio in ratios.items()
        )
        for part, whole in permutations(rows, 2)
    )


def _mends(trio: Trio, form: Form, exact: Interval, found: Fit) -> Mends:
    """A column may sign its changes as favourable or not."""
    new, old = trio.first.interval, trio.second.interval
    is_turned = sum(t.stated.value * (t.first.value - t.second.value) < 0 for t in found.held) * 2 > len(found.held)
    change = -trio.stated.interval if is_turned else trio.stated.interval
    stated = -exact if is_turned else exact
    if form == "percent":
        return trio.mends(stated, *for_growth(new, old, change if old.value > 0 else -change))
    return trio.mends(stated, *for_change(new, old, change * Decimal("0.01") if form == "bps" else change))


def _failure(found: Fit, trio: Trio, form: Form, doubts: Witnesses, mark: DecimalMark) -> Iterator[Check]:
    relation, stated, new, old = found.relation, trio.stated, printed(trio.first), printed(trio.second)
    if not (change := _exact(trio, form)):
        return
    exact = rounded(change.value, stated)
    by_size = abs(abs(exact) - abs(stated.value))
    difference = abs(exact - stated.value) if _test(trio) != MISS else by_size
    points = form == "amount" and (trio.first.percent or stated.percent)
    unit = "in_bps" if form == "bps" else "in_points" if points or form == "percent" else "as_is"
    size = text("in_percent" if form == "percent" else unit, value=like(abs(exact), stated, mark, ""))
    gap = text(unit, value=like(difference, stated, mark, ""))
    message = text(
        "cell_change",
        start=stated_as(relation.series, trio.label, relation.track, stated),
        old=old,
        new=new,
        way=text("a_decrease" if exact < 0 else "an_increase"),
        size=size,
        ending=text("spaced_difference", gap=gap) if by_size else text("sign_differs"),
    )
    label = relation.series.tracks[relation.track].label
    witnesses = {
        **found.witnesses(trio, change),
        **({} if by_size else {"nearly_holds": 0, "slight_miss": 0}),
        **doubts,
        "called_change": _is_plain(label),
        "other_periods": not _are_two_periods(relation, trio),
        "rates": trio.first.percent or bool(said.rate.search(trio.label)),
        "change_of_sign": trio.first.value * trio.second.value <= 0,
    }
    mends = _mends(trio, form, change, found)
    yield failed("change", trio.figures, message, witnesses, stated=stated.index, mends=mends)


def _are_two_periods(relation: Relation, trio: Trio) -> bool:
    """ "Increase" may be an answer in a survey, and "Difference" that between two groups."""
    if relation.shift:
        return period_of(trio.label) is not None
    new, old = (period_of(relation.series.tracks[track].label) for track in (relation.first, relation.second))
    return new != old


RULE = Rule(table=check, examples=(Example(_SALES, "4.9%", "9.4%"),))
