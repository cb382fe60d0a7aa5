"""`Quantity`, a parsed number with its scale and unit, and its partial form during parsing."""

from decimal import Decimal

import msgspec

from swarm.state.document import Span
from swarm.state.facts import Bound, Claim
from swarm.state.text.currencies import resolved
from swarm.state.text.normal_form import Folded
from swarm.state.text.notation import Notation


class Quantity(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    span: Span  # Sign, currency, digits, scale and unit, but no word of a bound.
    value: Decimal  # With sign and scale applied.
    step: Decimal  # The last printed place, scaled.
    value_to: Decimal | None = None
    bound: Bound | None = None
    unit: str | None = None
    scaled: bool = False  # It has a scale of its own, so a caption cannot lend it one.
    part: str = ""  # In a cell of several numbers: "main", "whole" after a slash, "spread" after ±, "low" or "high".

    @property
    def is_vague(self) -> bool:
        return self.bound is not None or self.value_to is not None

    def moved(self, by: int) -> "Quantity":
        return msgspec.structs.replace(self, span=Span(self.span.start + by, self.span.end + by))

    def claim(self, scale: Decimal = Decimal(1)) -> Claim:
        """With no labels yet. `scale` is one that a header lends it."""
        return Claim(
            value=self.value * scale,
            step=self.step * scale,
            value_to=None if self.value_to is None else self.value_to * scale,
            bound=self.bound,
            unit=self.unit,
        )


class PartialQuantity(msgspec.Struct):
    """A quantity while it is being read. Offsets count in the folded text."""

    start: int
    end: int
    number: Decimal  # As printed, with its sign and without its scale.
    step: Decimal
    power: int = 0  # The scale, as a power of ten.
    unit: str | None = None
    bound: Bound | None = None
    value_to: Decimal | None = None

    @property
    def value(self) -> Decimal:
        return scaled_by(self.number, self.power)

    @property
    def bare(self) -> bool:
        return self.unit is None and not self.power

    def quantity(self, folded: Folded, notation: Notation) -> Quantity:
        return Quantity(
            span=folded.span(self.start, self.end),
            value=self.value,
            step=scaled_by(self.step, self.power),
            value_to=self.value_to,
            bound=self.bound,
            unit=resolved(self.unit, notation),
            scaled=self.power != 0,
        )


def scaled_by(number: Decimal, power: int) -> Decimal:
    """The number times a power of ten, without an exponent or a negative zero."""
    return Decimal(f"{(number or abs(number)).scaleb(power):f}")
