"""Tests whether two figures differ by a typing error or a slip of scale."""

from decimal import Decimal

from swarm.state.facts import Claim, Sighting
from swarm.state.interval import is_mistyping, significant_digits
from swarm.state.lang import patterns
from swarm.state.text.quantities import scale_of

_SLIPS = tuple(
    Decimal(10) ** power for power in (3, 4, 6, 8)
)  # Thousands and millions, and their Chinese counterparts.


def mistyped_digits(printed: Decimal, true: Decimal, step: Decimal) -> int:
    """How many digits they have before their last zeros, if one is changed or two neighbours are swapped. Else 0."""
    typed, meant = (f"{abs(value) / step + Decimal('1e-9'):.0f}" for value in (printed, true))
    while len(typed) > 1 and len(meant) > 1 and typed[-1] == meant[-1] == "0":
        typed, meant = typed[:-1], meant[:-1]
    width = max(len(typed), len(meant))
    if len(typed) != len(meant) and width > 2:
        return 0
    return width if is_mistyping(typed.zfill(width), meant.zfill(width)) else 0


def is_swapped(printed: Decimal, true: Decimal, step: Decimal) -> bool:
    """Whether they have the same digits, in any order."""
    return sorted(f"{abs(printed) / step:.0f}") == sorted(f"{abs(true) / step:.0f}")


def lent_scale(sighting: Sighting) -> Decimal:
    return next(filter(None, (scale_of(context.text) for context in sighting.evidence.context)), Decimal(1))


def has_scale(sighting: Sighting) -> bool:
    """Whether its scale is stated. That of a bare number may stand out of reach, as a report's "in thousands" does."""
    return (
        sighting.claim.step > 1
        or lent_scale(sighting) > 1
        or bool(patterns("rows").own_scale.search(sighting.evidence.text))
    )


def has_same_digits(a: Claim, b: Claim) -> bool:
    """At different scales."""
    return _factor(*sorted((a, b), key=lambda claim: abs(claim.value))) is not None


def slip_between(a: Sighting, b: Sighting) -> Decimal | None:
    """The factor, if the two have the same digits at scales that are both stated."""
    small, large = sorted((a.claim, b.claim), key=lambda claim: abs(claim.value))
    if (
        min(map(significant_digits, (small, large))) < 2
        or "%" in (small.unit, large.unit)
        or not (has_scale(a) and has_scale(b))
    ):
        return None
    return _factor(small, large)


def _factor(small: Claim, large: Claim) -> Decimal | None:
    for factor in _SLIPS:
        if 2 * abs(abs(small.value) * factor - abs(large.value)) <= max(small.step * factor, large.step):
            return factor
    return None
