"""Joins neighbouring numbers into one quantity: the ends of a range, or the parts of a Chinese amount."""

import re
from functools import cache

from msgspec.structs import replace

from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.text import currencies
from swarm.state.text.quantities.quantity import PartialQuantity, scaled_by

_REACH = 60
_MAX_LINK = 8  # Characters between the ends of a range.
_DASH = compiled(r" ?(?:[-–—~]|--) ?")


class _Patterns:
    def __init__(self, language: str) -> None:
        source = lexicon("numbers", language).source
        self.to, self.and_, self.small_change, self.looks_ahead = (
            compiled(source(key), re.IGNORECASE) for key in ("to", "between_and", "small_change", "looks_ahead")
        )
        self.between, self.from_, self.ranging, self.changed_by, self.a_change_of = (
            compiled(source(key) + r"\Z", re.IGNORECASE)
            for key in ("between", "from", "ranging", "changed_by", "a_change_of")
        )


_patterns = cache(_Patterns)


def join(readings: list[PartialQuantity], text: str, language: str) -> list[PartialQuantity]:
    joined: list[PartialQuantity] = []
    for reading in readings:
        last = joined[-1] if joined else None
        if last is None or last.value_to is not None or reading.start - last.end > _MAX_LINK:
            joined.append(reading)
        else:
            joined[-1:] = _pair(last, reading, text, _patterns(language))
    return joined


def _pair(low: PartialQuantity, high: PartialQuantity, text: str, patterns: _Patterns) -> list[PartialQuantity]:
    gap = text[low.end : high.start]
    if patterns.small_change.fullmatch(gap) and (whole := _compound(low, high)):
        return [whole]
    if gap == " (" and text[high.end : high.end + 1] == ")" and high.bare and _is_comparative(low, high):
        return [low, replace(high, unit=low.unit, power=low.power)]
    before = text[max(0, low.start - _REACH) : low.start]
    dashed = _DASH.fullmatch(gap)
    if not (dashed or patterns.to.fullmatch(gap) or (patterns.and_.fullmatch(gap) and patterns.between.search(before))):
        return [low, high]
    if low.unit and high.unit and low.unit != high.unit:
        return [low, high]
    if low.unit and not high.unit and (low.unit not in currencies.MONEY or not (dashed or high.power)):
        return [low, high]
    if patterns.to.fullmatch(gap):
        if patterns.from_.search(before) and not patterns.ranging.search(before):
            return [_sharing(low, high, falling=True), high]
        if _is_change_then_level(before, high, patterns):
            return [low, high]
    shared = _sharing(low, high, falling=False)
    if shared.value >= high.value:
        return [] if gap in ("-", "–") and low.bare and high.bare else [low, high]  # "won 3-1" is a score.
    step = min(scaled_by(shared.step, shared.power), scaled_by(high.step, high.power)).scaleb(-shared.power)
    return [replace(shared, end=high.end, step=step, value_to=high.value)]


def _is_comparative(now: PartialQuantity, then: PartialQuantity) -> bool:
    """Nordic reports write "SEK 1,234 m (1,100)". A percentage beside a count has other digits."""
    is_amount = now.unit in currencies.MONEY or now.unit == "%"
    return (
        is_amount
        and now.step == then.step
        and abs(now.number) / 20 < abs(then.number) < abs(now.number) * 20
        and (now.unit != "%" or now.step < 1)
    )


def _is_change_then_level(before: str, high: PartialQuantity, patterns: _Patterns) -> bool:
    """ "rose $3 million to $21 million" gives a change and a level; "will rise 3% to 4%" gives a range."""
    if patterns.looks_ahead.search(before) and high.unit == "%":
        return False
    return bool(patterns.changed_by.search(before) or (high.unit != "%" and patterns.a_change_of.search(before)))


def _sharing(low: PartialQuantity, high: PartialQuantity, *, falling: bool) -> PartialQuantity:
    """In "5 to 7 million" the first number borrows the scale. In "$900 to $1.2 million" it does not."""
    limit = high.number * 10 if falling else high.number
    borrows = not low.power and high.number / 1000 < low.number < limit
    if low.unit and not currencies.is_currency(low.unit):
        borrows = False
    return replace(low, unit=low.unit or high.unit, power=high.power if borrows else low.power)


def _compound(first: PartialQuantity, second: PartialQuantity) -> PartialQuantity | None:
    """A larger place and a smaller one, each with its own digits, or dollars and cents."""
    if first.unit == "USD" and second.unit == "cent" and not first.power and 0 < second.value < 100:
        second = replace(second, unit="USD", power=-2)
    elif first.unit or first.power <= second.power or not 0 < second.value < scaled_by(first.step, first.power):
        return None
    elif second.value < 10 and not second.power:  # A last lone digit fills the next place.
        second = replace(second, power=first.power - 1)
    number = (first.value + second.value.copy_sign(first.value)).scaleb(-second.power)
    return replace(second, start=first.start, number=number)
