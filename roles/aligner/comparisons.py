"""Builds the failed check for two figures that differ, with its witnesses."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from msgspec.structs import replace

from swarm.roles.aligner.figures import AlignerFigure, indexes_of
from swarm.roles.aligner.typos import is_swapped, mistyped_digits
from swarm.state.checks import Check, Witnesses, failed
from swarm.state.facts import Sighting
from swarm.state.interval import Interval, significant_digits, size_gap
from swarm.state.lang.messages import Text, text
from swarm.state.meaning import RESTATED
from swarm.state.text.quantities import RATIO_UNITS


def conflict(
    readings: Sequence[Sequence[AlignerFigure]], said: Text, witnesses: Witnesses, kind: str = "conflict"
) -> Check:
    """`readings` has the mentions of each value, the most precise first. Only a value stated once can be a slip."""
    mends = {}
    for reading in readings:
        if len(reading) == 1:
            rival = max((other for other in readings if other is not reading), key=len)[0].sighting.claim
            mends[reading[0].index] = Interval.of(rival).signed_like(reading[0].sighting.claim.value)
    figures = indexes_of(*(mention for reading in readings for mention in reading))
    return failed(kind, figures, said, {**witnesses, "both_repeated": not mends}, mends=mends)


def value_witnesses(a: AlignerFigure, b: AlignerFigure) -> Witnesses:
    step, gap = max(a.claim.step, b.claim.step), size_gap(a.claim, b.claim)
    typed = mistyped_digits(a.claim.value, b.claim.value, step) if gap >= 9 * step else 0
    is_turned = a.is_change and b.is_change and a.claim.value == -b.claim.value
    return {
        "like_digits": max(0, typed - 2),
        "swapped_digits": typed > 1 and is_swapped(a.claim.value, b.claim.value, step),
        "size_agrees": is_turned,
        "slight_miss": not (typed or is_turned) and gap * 30 < abs(a.claim.value),
        "nearly_holds": not is_turned and gap <= 3 * step and gap * 10 < abs(a.claim.value),
        "far_off": not (typed or within(a, b, Decimal("2.6"))),
        "rates": a.claim.unit in RATIO_UNITS,
        "few_digits": min(significant_digits(m.claim) for m in (a, b)) < 3,
        "restated": is_restated(a) != is_restated(b),
        "one_entity": bool(a.entity) != bool(b.entity),
    }


def is_restated(mention: AlignerFigure) -> bool:
    return RESTATED in mention.claim.meaning.basis


def within(a: AlignerFigure, b: AlignerFigure, factor: int | Decimal) -> bool:
    smaller, larger = sorted((abs(a.claim.value), abs(b.claim.value)))
    return larger <= smaller * factor


def is_cut_short(a: AlignerFigure, b: AlignerFigure) -> bool:
    """Figures are often cut short, or nudged by one in the last place so that a table adds up."""
    coarse, fine = sorted((a.claim, b.claim), key=lambda claim: -claim.step)
    is_cut = 0 < abs(fine.value) - abs(coarse.value) < coarse.step and significant_digits(coarse) > 1
    return is_cut or (size_gap(coarse, fine) <= coarse.step and abs(coarse.value) >= 100 * coarse.step)


def as_one(checks: Iterable[Check], sightings: Sequence[Sighting]) -> Check:
    """A table that is restated, or has the wrong caption, is one matter, however many of its figures moved.

    The latest and largest of them stands for the rest.
    """
    claims = {check: sightings[check.figures[0]].claim for check in checks}
    first = max(claims, key=lambda check: (claims[check].period or "", abs(claims[check].value)))
    if not (more := len(claims) - 1):
        return first
    key = "with_more" if more == 1 else "with_many_more"
    said = text(key, text=Text(first.message[:-1], first.chinese[:-1]), count=more)
    figures = tuple(sorted({index for check in claims for index in check.figures}))
    return replace(first, figures=figures, message=said.en, chinese=said.zh, mends=())
