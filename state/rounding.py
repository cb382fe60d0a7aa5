"""The true values that a printed number may stand for, and how two printed numbers differ."""

from decimal import Decimal

from swarm.state.facts import Claim

_ABOUT = Decimal("0.05")  # How far from its number "about" may lie.
_ENDLESS = Decimal("Infinity")


def may_be_equal(a: Claim, b: Claim, *, signless: bool = False) -> bool:
    """Whether one true value could be printed both ways. With `signless`, either may also be the other's negative."""
    (low, high), (other_low, other_high) = interval(a), interval(b)
    return (low < other_high and other_low < high) or (signless and low < -other_low and -other_high < high)


def round_step(claim: Claim) -> Decimal:
    """The last place that is not a trailing zero: 100 for "1,200"."""
    exponent = claim.value.normalize().as_tuple().exponent
    return max(claim.step, Decimal(1).scaleb(exponent)) if isinstance(exponent, int) else claim.step


def interval(claim: Claim) -> tuple[Decimal, Decimal]:
    ends = claim.value, claim.value if claim.value_to is None else claim.value_to
    low, high = min(ends) - claim.step / 2, max(ends) + claim.step / 2
    if claim.bound == "about":
        margin = max(abs(claim.value) * _ABOUT, round_step(claim) / 2)
        return low - margin, high + margin
    if claim.bound is None:
        return low, high
    # "Fell by more than 5%" is below -5.
    upward = (claim.bound in ("more_than", "at_least")) == (claim.value >= 0)
    return (low, _ENDLESS) if upward else (-_ENDLESS, high)


def size_interval(claim: Claim) -> tuple[Decimal, Decimal]:
    """The interval of the number without its sign."""
    low, high = interval(claim)
    return (-high, -low) if claim.value < 0 else (low, high)


def size_gap(a: Claim, b: Claim) -> Decimal:
    return abs(abs(a.value) - abs(b.value))


def is_mistyping(typed: str, meant: str) -> bool:
    """Whether two runs of digits differ in just one of them, or in the order of two neighbours."""
    if len(typed) != len(meant):
        return False
    wrong = [at for at in range(len(typed)) if typed[at] != meant[at]]
    return len(wrong) == 1 or (len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(typed) == sorted(meant))
