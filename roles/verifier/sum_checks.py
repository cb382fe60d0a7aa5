"""Turns a sum into one check for each track, with the message, witnesses and mends of a failure."""

from collections.abc import Iterator
from decimal import Decimal
from math import log10

from swarm.roles.verifier.messages import like, stated_as
from swarm.roles.verifier.precision import is_exact
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series, SeriesFigure, is_rate
from swarm.roles.verifier.sums import RunningSum, Sum
from swarm.state.checks import Check, Mends, Witnesses, failed
from swarm.state.interval import Interval
from swarm.state.lang import patterns
from swarm.state.lang.messages import Text, text
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.text.notation import DecimalMark, Rounding
from swarm.state.text.times import find_periods

words = patterns("tables")
said = patterns("relations")

_SPELLED_OUT = 6  # The most parts that a message lists one by one.
_MAX_SUSPECTS = 200  # In a longer list, no part is singled out.
_SAMPLE = 12  # Tracks that are looked at for the witnesses of another.
_STRAY_MARK = compiled(r"\d\.\d{3},\d{3}")  # Such a number has no sure value: its point is likely a comma.


def checks_of(found: Sum, series: Series, scope: Scope) -> Iterator[Check]:
    for track in sorted([*found.held, *found.missed]):
        terms = [found.total.terms[track], *(term for _, term in found.terms(track))]
        figures = tuple(sorted(term.index for term in terms))
        is_counted = (
            bool(found.gaps[track])
            and is_called_total(found, series)
            and is_exact(series, found.total, track, terms, scope.unit)
        )
        if track in found.missed or (is_counted and not _shows_rounding(found, track)):
            witnesses = {"exact_counts": is_counted, **_support(found, track, series), **_doubts(found, track, series)}
            witnesses |= {"garbled": scope.unit.decimal_mark == "." and any(_STRAY_MARK.search(t.text) for t in terms)}
            witnesses |= {} if is_counted else _rounding(found.tally(track), scope.unit.notation.rounding)
            message = _message(found, track, series, scope.unit.decimal_mark)
            yield failed("sum", figures, message, witnesses, stated=terms[0].index, mends=_mends(found, track))
        elif len(terms) > 2:
            yield Check(kind="sum", passed=True, figures=figures)


def is_roll_forward(found: Sum) -> bool:
    first, last = found.parts[0].item.label, found.total.label
    is_dated = said.dated_balance.search(first) and said.dated_balance.search(last) and _days(first) != _days(last)
    return bool(is_dated or (words.opening.search(first) and words.closing.search(last)))


def _days(label: str) -> list[Period]:
    return [period for _, period in find_periods(label)]


def is_called_total(found: Sum, series: Series) -> bool:
    return bool((words.total if series.noun == "row" else said.total_column).search(found.total.label))


def _shows_rounding(found: Sum, track: int) -> bool:
    return abs(found.gaps[track]) <= found.total.terms[track].step or any(
        found.gaps[other] for other in found.held if other != track
    )


def _support(found: Sum, track: int, series: Series) -> Witnesses:
    others = [found.tally(other) for other in found.held[:_SAMPLE] if other != track]
    telling = [tally for tally in others if tally.count > 1]
    # A large term beside small ones fits its total by chance, so the digits of the second largest count.
    digits = sum(log10(1 + tally.second / (2 * abs(tally.gap) + tally.total.step)) for tally in telling)
    holds = len(telling) + max(0, len(found.held) - _SAMPLE)
    opens = found.parts[0].item is series.items[0] or found.parts[0].item.section is not None
    return {
        "holds_in_columns" if series.noun == "row" else "holds_in_rows": holds,
        "holds_nowhere": not telling,
        "many_digits": int(digits / 2),
        "holds_exactly": bool(telling) and not any(tally.gap for tally in others),
        "called_total": is_called_total(found, series),
        "known_formula": found.is_known or is_roll_forward(found),
        "set_off": not found.total.label and bool(found.parts[0].item.label) and series.noun == "row",
        "called_result": bool(words.result.search(found.total.label)),
        "closed_list": _is_whole_table(found, series) and bool(words.bare_total.fullmatch(found.total.label)),
        "whole_section": opens and not any(part.item.section for part in found.parts[1:]),
    }


def _doubts(found: Sum, track: int, series: Series) -> Witnesses:
    tally, terms = found.tally(track), found.terms(track)
    items = [found.total, *(part.item for part in found.parts[:_MAX_SUSPECTS])]
    against = [p for p in found.parts if p.sign < 0 and not p.cost and not said.deduction.search(p.item.label)]
    filled = [sum(other in item.terms for item in items) for other in found.held[:_SAMPLE]]
    label, unexplained = series.tracks[track].label, sum(found.gaps[other] for other in found.bare)
    # One list of figures that ends in "Total" can be read in no other way, and round ones equal its miss by chance.
    is_whole = _is_whole_table(found, series) and len(found.parts) > 2 and not against
    is_plain = is_whole and is_called_total(found, series) and not tally.gap % (10 * tally.total.step)
    return {
        "fails_elsewhere": len(found.missed) - (track in found.missed),
        "one_term": (tally.count < 2) + 2 * (len(terms) < 2),
        "nil_total": not tally.total.value,
        "fitted_signs": 0 if found.is_known else len(against),
        "miss_is_printed": not is_plain and _is_printed(found, track, series),
        "miss_is_a_subtotal": not is_plain and _is_a_run(tally, [p.value(term) for p, term in terms[:_MAX_SUSPECTS]]),
        "memo_items": bool(found.bare)
        and bool(words.total.search(label) or abs(tally.gap - unexplained) <= tally.tolerance),
        "unproven_part": bool(found.held) and any(term.value and not found.proves(part) for part, term in terms),
        "blank_cell": bool(filled) and sum(track in item.terms for item in items) < min(filled),
        "unnamed_signed": bool(against)
        and not (is_called_total(found, series) or words.result.search(found.total.label)),
        "rates": _are_rates(label, tally.total) + any(is_rate(item.label) for item in items[1:]),
        "mixed_places": len({term.step for _, term in terms if term.value} | {tally.total.step}) > 1,
        "change_column": series.tracks[track].change,
    }


def _is_whole_table(found: Sum, series: Series) -> bool:
    return len(found.parts) + 1 == len(series.items) and len(series.tracks) == 1


def _are_rates(label: str, total: SeriesFigure) -> bool:
    return (total.percent or "%" in label) and abs(abs(total.value) - 100) > 25


def _rounding(tally: RunningSum, declared: Rounding | None) -> Witnesses:
    room, size = max(tally.tolerance, tally.total.step), max(tally.largest, abs(tally.total.value))
    is_slight = abs(tally.gap) <= 2 * room or (abs(tally.gap) <= 12 * room and abs(tally.gap) * 500 < size)
    return {
        "nearly_holds": abs(tally.gap) <= 2 * room,
        "slight_miss": is_slight,
        "declared_rounding": abs(tally.gap) <= 2 * room and declared == "rounded",
        "declared_cutting": is_slight and declared == "truncated",
    }


def _is_printed(found: Sum, track: int, series: Series) -> int:
    """2 if the miss is a figure of its own track, or twice one, and 1 if it is one of a neighbouring track."""
    tally = found.tally(track)
    gap, step = abs(tally.gap), tally.total.step
    near = min(tally.tolerance, step) if gap > 200 * step else 0
    for tracks, count in (((track,), 2), ((track - 1, track + 1), 1)):
        terms = (term for item in series.items[:_MAX_SUSPECTS] for t in tracks if (term := item.terms.get(t)))
        sizes = (abs(term.value) * times for term in terms for times in range(1, count + 1))
        if (count > 1 or gap >= 20 * step) and any(abs(size - gap) <= near for size in sizes):
            return count if gap >= 100 * step else 1
    return 0


def _is_a_run(tally: RunningSum, values: list[Decimal]) -> bool:
    """Whether the excess is the sum of some neighbouring parts."""
    sums, running = [Decimal(0)], Decimal(0)
    for value in filter(None, values):
        running += value
        sums.append(running)
    starts = {partial: at for at, partial in reversed(list(enumerate(sums)))}
    is_telling = abs(tally.gap) >= 20 * tally.total.step
    return is_telling and any(starts.get(partial + tally.gap, at) < at - 1 for at, partial in enumerate(sums))


def _mends(found: Sum, track: int) -> Mends:
    tally, terms = found.tally(track), found.terms(track)
    width = 2 * tally.tolerance
    mends = {tally.total.index: Interval.around(tally.value, width) * tally.total.scale}
    for part, term in terms if len(terms) <= _MAX_SUSPECTS else ():
        way = -1 if part.value(term) * term.value < 0 else 1
        mends[term.index] = Interval.around(term.value + way * tally.gap, width) * term.scale
    return mends


def _message(found: Sum, track: int, series: Series, mark: DecimalMark) -> Text:
    total, tally, terms = found.total.terms[track], found.tally(track), found.terms(track)
    if len(terms) > _SPELLED_OUT:
        parts = text(f"its_{series.noun}s", count=len(terms))
    elif tally.count < 2:
        parts = text("its_one_part")
    else:
        signed = [(part.value(term), term) for part, term in terms if term.value]
        written = " ".join(f"{'-' if value < 0 else '+'} {like(abs(value), term, mark)}" for value, term in signed)
        parts = text("as_is", value=f"{written[2:] if written[0] == '+' else '-' + written[2:]} =")
    start, computed = stated_as(series, found.total.label, track, total), like(tally.value, total, mark)
    return text("cell_sum", start=start, parts=parts, computed=computed, gap=like(abs(tally.gap), total, mark))
