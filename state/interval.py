"""Interval arithmetic for rounded numbers, and tests of how two printed numbers differ."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

import msgspec

from swarm.state.facts import Claim

_ABOUT = Decimal("0.05")  # How far from its number "about" may lie.
_VAST = Decimal("1e30")  # Stands in for the open end of "more than 5", as infinity cannot be divided by itself.
_ZERO = Decimal(0)


class Interval(msgspec.Struct, frozen=True, array_like=True, gc=False):
    low: Decimal
    value: Decimal  # What the numbers give as printed.
    high: Decimal

    @classmethod
    def around(cls, value: Decimal, step: Decimal = _ZERO) -> "Interval":
        """Of a number that was rounded to `step`, or by default of an exact one."""
        return cls(value - step / 2, value, value + step / 2)

    @classmethod
    def of(cls, claim: Claim) -> "Interval":
        value, to = claim.value, claim.value if claim.value_to is None else claim.value_to
        low, high = min(value, to) - claim.step / 2, max(value, to) + claim.step / 2
        if claim.bound is None:
            return cls(low, value, high)
        if claim.bound == "about":
            margin = max(abs(value) * _ABOUT, round_step(claim) / 2)
            return cls(low - margin, value, high + margin)
        # "Fell by more than 5%" is below -5.
        upward = (claim.bound in ("more_than", "at_least")) == (value >= 0)
        return cls(low, value, _VAST) if upward else cls(-_VAST, value, high)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.value + other.value, self.high + other.high)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.value, -self.low)

    def __sub__(self, other: "Interval") -> "Interval":
        return self + -other

    def __abs__(self) -> "Interval":
        size = -self if self.value < 0 else self
        return Interval(max(size.low, _ZERO), size.value, max(size.high, -size.low))

    def __mul__(self, factor: int | Decimal) -> "Interval":
        """By a factor above zero."""
        return Interval(self.low * factor, self.value * factor, self.high * factor)

    def times(self, other: "Interval") -> "Interval":
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(ends), self.value * other.value, max(ends))

    def over(self, base: "Interval") -> "Interval | None":
        """None if the base may be zero or less."""
        if base.low <= 0:
            return None
        ends = [end / divisor for end in (self.low, self.high) for divisor in (base.low, base.high)]
        return Interval(min(ends), self.value / base.value, max(ends))

    @property
    def width(self) -> Decimal:
        return self.high - self.low

    def joined(self, other: "Interval") -> "Interval":
        """All that lies in or between the two."""
        return Interval(min(self.low, other.low), self.value, max(self.high, other.high))

    def signed_like(self, value: Decimal) -> "Interval":
        return -abs(self) if value < 0 else abs(self)

    def gap(self, other: "Interval") -> Decimal:
        """How far apart they lie. It is 0 if they touch, and below 0 if they overlap."""
        return max(self.low - other.high, other.low - self.high)

    def meets(self, other: "Interval", slack: Decimal = _ZERO) -> bool:
        return self.gap(other) <= slack


def exactly(value: int | Decimal) -> Interval:
    return Interval.around(Decimal(value))


def total(parts: Iterable[Interval]) -> Interval:
    return sum(parts, exactly(0))


def growth(new: Interval, old: Interval) -> Interval | None:
    """The size of the change in percent. None if the old value may be zero."""
    ratio = (new if old.value > 0 else -new).over(abs(old))
    return ratio and abs(ratio - exactly(1)) * 100


def share(part: Interval, base: Interval) -> Interval | None:
    """Its size in percent. None if the base may be zero."""
    ratio = abs(part).over(abs(base))
    return ratio and ratio * 100


Pair = tuple[Interval | None, Interval | None]


def for_change(new: Interval, old: Interval, change: Interval) -> Pair:
    """What each of the two would have to be for the change to be right, if the other is."""
    return old + change, new - change


def for_growth(new: Interval, old: Interval, percent: Interval) -> Pair:
    """The same, for a growth of their size."""
    factor = exactly(1) + percent * Decimal("0.01")
    return old.times(factor), new.over(factor)


def for_share(part: Interval, whole: Interval, percent: Interval) -> Pair:
    fraction = abs(percent) * Decimal("0.01")
    return whole.times(fraction).signed_like(part.value), abs(part).over(fraction)


def may_be_equal(a: Claim, b: Claim, *, signless: bool = False) -> bool:
    """Whether one true value could be printed both ways. With `signless`, either may also be the other's negative."""
    first, second = Interval.of(a), Interval.of(b)
    return first.gap(second) < 0 or (signless and first.gap(-second) < 0)


def round_step(claim: Claim) -> Decimal:
    """The last place that is not a trailing zero: 100 for "1,200"."""
    return max(claim.step, _last_place(claim.value))


@lru_cache(maxsize=16384)
def _last_place(value: Decimal) -> Decimal:
    exponent = value.normalize().as_tuple().exponent
    return Decimal(1).scaleb(exponent) if isinstance(exponent, int) else Decimal(0)


def significant_digits(claim: Claim) -> int:
    """Not counting the zeros at its end."""
    return (abs(claim.value) / round_step(claim)).adjusted() + 1 if claim.value else 0


def size_gap(a: Claim, b: Claim) -> Decimal:
    return abs(abs(a.value) - abs(b.value))


def is_mistyping(typed: str, meant: str) -> bool:
    """Whether two runs of digits differ in just one of them, or in the order of two neighbours."""
    if len(typed) != len(meant):
        return False
    wrong = [at for at in range(len(typed)) if typed[at] != meant[at]]
    return len(wrong) == 1 or (len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(typed) == sorted(meant))
