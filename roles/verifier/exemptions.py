"""Exempts columns that a total does not apply to, such as averages, and judges sums that hold nowhere."""

from decimal import Decimal
from itertools import permutations
from math import prod

from swarm.roles.verifier.series import Series, SeriesItem, is_rate
from swarm.roles.verifier.sums import Sum
from swarm.state.lang import patterns
from swarm.state.text.tokens import normalise

words = patterns("tables")
said = patterns("relations")

_NEAR = Decimal("1.4")
_SAMPLE = 8  # Tracks, or parts, that an excuse looks at.


def is_exempt(found: Sum, track: int, series: Series) -> bool:
    """For a sum that holds in other tracks."""
    return (
        _is_an_average(found, track, series)
        or _is_a_quotient(found, track)
        or abs(found.total.terms[track].value + found.tally(track).value) <= found.tally(track).tolerance
        or _mixes_measures(found, track)
        or _is_revalued(found, track, series)
        or _is_another_measure(found, track)
        or (series.tracks[track].change and _is_signed_by_effect(found, track))
    )


def _is_revalued(found: Sum, track: int, series: Series) -> bool:
    """A number of awards rolls forward. Their value does not, as the price moves too."""
    last = found.total.label
    if not (said.dated_balance.search(last) or words.closing.search(last)):
        return False
    mine, *held = (said.revalued.search(series.tracks[t].label) for t in (track, *found.held[:_SAMPLE]))
    return bool(mine) and not any(held)


def _is_another_measure(found: Sum, track: int) -> bool:
    """Small figures with decimals, beside large whole ones, are rates."""
    mine = found.tally(track)
    others = [found.tally(held) for held in found.held[:_SAMPLE]]
    return all(mine.total.step < other.total.step and mine.largest * 10 < other.largest for other in others)


def _is_signed_by_effect(found: Sum, track: int) -> bool:
    """A change is often signed as favourable or not, so a lower cost is a plus."""
    tally = found.tally(track)
    values = [term.value for _, term in found.terms(track)]
    if len(values) > _SAMPLE:
        return False
    sums = {Decimal(0)}
    for value in values:
        sums = {partial + signed for partial in sums for signed in (value, -value)}
    return any(abs(partial - tally.total.value) <= tally.tolerance for partial in sums)


def _is_an_average(found: Sum, track: int, series: Series) -> bool:
    """Where tracks measure different things, a total that lies among similar parts is their average or level."""
    if series.noun == "row" and len({_kind(series.tracks[t].label) for t in (track, *found.held[:_SAMPLE])}) == 1:
        return False
    total = found.total.terms[track].value
    values = [term.value for _, term in found.terms(track) if term.value]
    adds_all = all(part.sign > 0 and not part.cost for part in found.parts)  # A difference is small by nature.
    is_far_from_a_sum = adds_all and len(values) > 2 and sum(values) >= 2 * total > 0
    is_alike = total / _NEAR <= min(values) and max(values) <= total * _NEAR
    return min(values) <= total <= max(values) and (is_alike or (is_far_from_a_sum and series.noun == "row"))


def _is_a_quotient(found: Sum, track: int) -> bool:
    """Such as sales per order: in the total and in its parts it is one track divided by another, at some scale."""
    items = [found.total, *(part.item for part, term in found.terms(track)[:_SAMPLE] if term.value)]

    def divides(item: SeriesItem, above: int, below: int, scale: Decimal) -> bool:
        own, a, b = (item.terms.get(t) for t in (track, above, below))
        return bool(own and a and b and b.value and abs(a.value / b.value * scale - own.value) <= own.step)

    scales = [Decimal(10) ** power for power in (0, 2, 3, 4, 6, -3)]
    pairs = permutations(found.held[:_SAMPLE], 2)
    return any(all(divides(item, *pair, scale) for item in items) for pair in pairs for scale in scales)


def _kind(label: str) -> str:
    return "".join(filter(str.isalpha, words.filler.sub("", label)))


def _mixes_measures(found: Sum, track: int) -> bool:
    units = {term.unit for _, term in found.terms(track)} | {found.total.terms[track].unit}
    return len(units - {None}) > 1


def unproven(found: Sum, series: Series, *, alone: bool) -> Sum | None:
    """A sum that no track bears out, if it is still worth reporting. `alone` says that its parts are all there is."""
    if not found.missed or found.weight or len(found.parts) < 2:
        return None
    if not all(_has_no_other_reading(found, track, series, alone=alone) for track in found.missed):
        return None
    if len(found.missed) == 1 or all(_is_a_slip_of_the_pen(found, track) for track in found.missed):
        return found
    # A total that is off in several tracks mostly has parts that are not shown.
    return found if alone and len(found.missed) <= 3 and words.bare_total.fullmatch(found.total.label) else None


def _is_a_slip_of_the_pen(found: Sum, track: int) -> bool:
    """One wrong digit makes a gap such as 300, and two swapped digits one such as 270."""
    tally = found.tally(track)
    digits = int("".join(map(str, tally.gap.normalize().as_tuple().digits)))
    precise = len(tally.total.value.normalize().as_tuple().digits) >= 4
    return precise and (digits < 10 or (digits < 100 and digits % 9 == 0))


def _has_no_other_reading(found: Sum, track: int, series: Series, *, alone: bool) -> bool:
    total = found.total.terms[track]
    terms = [term for _, term in found.terms(track)]
    if len(terms) < len(found.parts) or found.tally(track).count < 2 or is_rate(found.total.label):
        return False
    if len({(term.unit, term.scale) for term in (*terms, total) if term.value and term.unit}) > 1:
        return False
    labels = [part.item.label for part in found.parts]
    has_rate_or_result = any(said.rate_name.search(label) or words.headline.fullmatch(label) for label in labels)
    if has_rate_or_result or _has_breakdown(found, series):
        return False
    tally = found.tally(track)
    if (tally.gap > 0 and words.selection.search(series.context)) or not _names_its_parts(found, series, alone=alone):
        return False
    if series.noun == "column" and abs(prod(term.value for term in terms) - total.value) <= total.step:
        return False  # Quantity times price.
    # A cost printed without its sign, or a subtotal that is not called one.
    fits_if_negated = any(abs(tally.gap + 2 * term.value) <= tally.tolerance for term in terms if term.value)
    if fits_if_negated and any(map(said.deduction.search, labels)):
        return False
    return not (_is_an_average(found, track, series) or _holds_subtotal([term.value for term in terms], tally.gap))


def _has_breakdown(found: Sum, series: Series) -> bool:
    uneven = len({part.item.indent for part in found.parts}) > 1
    return uneven or any(words.of_which.match(item.label) for item in series.items[:200])


def _names_its_parts(found: Sum, series: Series, *, alone: bool) -> bool:
    """Whether the label is just "Total", or the total of what the section, header or rows are said to be."""
    if words.bare_total.fullmatch(found.total.label):
        return alone or found.total is not series.items[-1]
    if not words.total.match(found.total.label) and not said.total_ending.search(found.total.label):
        return False
    if alone and words.thereafter.search(found.parts[-1].item.label):
        return True  # A schedule that runs to the end of time leaves nothing out.
    what = normalise(words.total.sub("", found.total.label))
    section = found.parts[0].item.section
    if not alone:
        return what == normalise(section or "")
    named = normalise(" ".join([section or "", series.context, *(track.label for track in series.tracks[:20])]))
    labels = [normalise(part.item.label) for part in found.parts]
    return what in named or all(what in label for label in labels) or found.total is series.items[-1]


def _holds_subtotal(values: list[Decimal], gap: Decimal) -> bool:
    """Whether the excess is one of the parts, and that part is the sum of its neighbours."""
    if -gap not in values:
        return False
    at = values.index(-gap)
    for side in (values[:at][::-1], values[at + 1 :]):
        running = Decimal(0)
        for count, value in enumerate(side, 1):
            running += value
            if count > 1 and running == -gap:
                return True
    return False
