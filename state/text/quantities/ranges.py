"""Neighbouring readings that are one quantity: the ends of a range, or the parts of 3万5千."""

import re
from dataclasses import replace

from swarm.state.text import currencies
from swarm.state.text.folding import any_of
from swarm.state.text.quantities import chinese, english
from swarm.state.text.quantities.quantity import Reading, scaled_by

_REACH = 60
_DASH = re.compile(r" ?(?:[-–—~]|--) ?")
_TO = re.compile(r"-? to |-to-|至|到", re.IGNORECASE)
_ROUGHLY = r"(?:(?:about|approximately|around|roughly|nearly|almost|just|only|another|a further|over|more than) )?"
_BETWEEN = re.compile(rf"\bbetween {_ROUGHLY}\Z", re.IGNORECASE)
_FROM = re.compile(rf"(?:\bfrom {_ROUGHLY}|[从由][^，,。]{{0,10}})\Z", re.IGNORECASE)
_RANGING = re.compile(r"\b(?:rang(?:e|es|ed|ing)|var(?:y|ies|ied|ying)|anywhere|spans?|aged)\b[^.;]*\Z", re.IGNORECASE)
_CHANGED = re.compile(
    rf"(?:\b{any_of(english.ROSE | english.FELL)} (?:[a-z]+ ){{0,3}}?(?:by )?(?<!of ){_ROUGHLY}"
    rf"|{any_of(chinese.ROSE | chinese.FELL)}了?)\Z",
    re.IGNORECASE,
)
_A_CHANGE_OF = re.compile(r"\b(?:increase|decrease|rise|fall|decline|drop|,? or)(?: of| by)? \Z", re.IGNORECASE)
_FORECAST = re.compile(r"\b(?:expect|forecast|project|anticipat|will\b)|预计", re.IGNORECASE)
_SMALL_CHANGE = re.compile(r"又?零?")


def join(readings: list[Reading], text: str) -> list[Reading]:
    joined: list[Reading] = []
    for reading in readings:
        last = joined[-1] if joined else None
        if last is None or last.value_to is not None or reading.start - last.end > len(" and "):
            joined.append(reading)
        else:
            joined[-1:] = _pair(last, reading, text)
    return joined


def _pair(low: Reading, high: Reading, text: str) -> list[Reading]:
    gap = text[low.end : high.start]
    if _SMALL_CHANGE.fullmatch(gap) and (whole := _compound(low, high)):
        return [whole]
    before = text[max(0, low.start - _REACH) : low.start]
    dashed = _DASH.fullmatch(gap)
    if not (dashed or _TO.fullmatch(gap) or (gap.lower() == " and " and _BETWEEN.search(before))):
        return [low, high]
    if low.unit and high.unit and low.unit != high.unit:
        return [low, high]
    if low.unit and not high.unit and (low.unit not in currencies.MONEY or not (dashed or high.power)):
        return [low, high]
    if _TO.fullmatch(gap):
        if _FROM.search(before) and not _RANGING.search(before):
            return [_sharing(low, high, falling=True), high]
        if _is_change_then_level(before, high):
            return [low, high]
    shared = _sharing(low, high, falling=False)
    if shared.value >= high.value:
        return [] if gap in ("-", "–") and low.bare and high.bare else [low, high]  # "won 3-1" is a score.
    step = min(scaled_by(shared.step, shared.power), scaled_by(high.step, high.power)).scaleb(-shared.power)
    return [replace(shared, end=high.end, step=step, value_to=high.value)]


def _is_change_then_level(before: str, high: Reading) -> bool:
    """ "rose $3 million to $21 million" gives a change and a level; "will rise 3% to 4%" gives a range."""
    if _FORECAST.search(before) and high.unit == "%":
        return False
    return bool(_CHANGED.search(before) or (high.unit != "%" and _A_CHANGE_OF.search(before)))


def _sharing(low: Reading, high: Reading, *, falling: bool) -> Reading:
    """In "5 to 7 million" the first number borrows the scale. In "$900 to $1.2 million" it does not."""
    limit = high.number * 10 if falling else high.number
    borrows = not low.power and high.number / 1000 < low.number < limit
    if low.unit and low.unit not in currencies.CODES:
        borrows = False
    return replace(low, unit=low.unit or high.unit, power=high.power if borrows else low.power)


def _compound(first: Reading, second: Reading) -> Reading | None:
    """1亿2000万元, or 两美元又三美分."""
    if first.unit == "USD" and second.unit == "cent" and not first.power and 0 < second.value < 100:
        second = replace(second, unit="USD", power=-2)
    elif first.unit or first.power <= second.power or not 0 < second.value < scaled_by(first.step, first.power):
        return None
    elif second.value < 10 and not second.power:  # 3万5 is 35,000.
        second = replace(second, power=first.power - 1)
    number = (first.value + second.value.copy_sign(first.value)).scaleb(-second.power)
    return replace(second, start=first.start, number=number)
