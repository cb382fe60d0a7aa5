"""Arithmetic on the ranges that printed numbers stand for."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from swarm.roles.verifier.passages.sentences import Figure
from swarm.state.rounding import interval

_THOUSAND = Decimal(1000)
_VAST = Decimal("1e30")  # Stands in for the open end of "more than 5", as infinity cannot be divided by itself.


@dataclass(frozen=True, slots=True)
class Range:
    low: Decimal
    value: Decimal  # What the numbers give as printed.
    high: Decimal

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.value + other.value, self.high + other.high)

    def __neg__(self) -> "Range":
        return Range(-self.high, -self.value, -self.low)

    def __sub__(self, other: "Range") -> "Range":
        return self + -other

    def __abs__(self) -> "Range":
        size = -self if self.value < 0 else self
        return Range(max(size.low, Decimal(0)), size.value, max(size.high, -size.low))

    def __mul__(self, factor: int | Decimal) -> "Range":
        return Range(self.low * factor, self.value * factor, self.high * factor)

    def over(self, base: "Range") -> "Range | None":
        """None if the base may be zero or less."""
        if base.low <= 0:
            return None
        ends = [end / divisor for end in (self.low, self.high) for divisor in (base.low, base.high)]
        return Range(min(ends), self.value / base.value, max(ends))

    def meets(self, other: "Range", slack: Decimal = Decimal(0)) -> bool:
        return self.low - slack <= other.high and other.low - slack <= self.high


def exactly(value: int | Decimal) -> Range:
    return Range(Decimal(value), Decimal(value), Decimal(value))


def range_of(figure: Figure) -> Range:
    """Basis points count as hundredths of a point."""
    claim = figure.claim
    low, high = interval(claim)
    if claim.step == 1 and abs(claim.value) > 10 * _THOUSAND and not claim.value % _THOUSAND:
        low, high = min(low, claim.value - 500), max(high, claim.value + 500)  # "$211,000" is in thousands.
    found = Range(max(low, -_VAST), claim.value, min(high, _VAST))
    return found * Decimal("0.01") if claim.unit == "bps" else found


def total_of(figures: Iterable[Figure]) -> Range:
    return sum(map(range_of, figures), exactly(0))
