"""What stands around a numeral and belongs to it: sign, currency, scale and unit."""

import re
from decimal import Decimal

from swarm.state.text import currencies
from swarm.state.text.folding import HAN, any_of, has_han
from swarm.state.text.quantities import chinese, english
from swarm.state.text.quantities.quantity import Reading

RATIOS = english.RATIOS | chinese.RATIOS
DURATIONS = english.DURATIONS | chinese.DURATIONS
UNITS = RATIOS | DURATIONS | english.MEASURES | chinese.MEASURES | currencies.NAMES
UNITS |= {word: word for word in sorted(chinese.COUNTERS)}
SCALES = english.SCALES | english.SHORT_SCALES | chinese.SCALES
_WORD_END = r"(?!(?<=[A-Za-z])[A-Za-z0-9])"

_REACH = 16  # No prefix is longer.
_MINUS = r"(?:(?<![A-Za-z0-9%)\-–.,'/])[-–+]|\b(?i:minus|negative)[- ]|(?<![担胜肩抱])负|零下)"
_PREFIX = re.compile(
    rf"(?P<outer>{_MINUS})?"
    rf"(?:(?:(?<![A-Za-z])|(?![A-Za-z]))(?P<currency>{any_of(currencies.SIGNS_BEFORE)}) ?(?P<inner>[-–])?)?"
    rf"(?P<bracket>\( ?)?(?P<parts>{any_of(chinese.PARTS_OF)})?\Z"
)
_SCALE = re.compile(
    rf"(?P<more>[多余])?[- \u202f]?(?!{chinese.KILO}|百分)(?P<word>(?ai:{any_of(SCALES)}))(?:(?<=[a-z])s)?{_WORD_END}"
)
_MONEY_SCALE = re.compile(rf"(?: (?=[MBK]|m\b))?(?P<word>(?ai:{any_of(english.MONEY_SCALES)}))(?![A-Za-z0-9&]|-[A-Z])")
_COUNT_SCALE = re.compile(r"(?P<word>k|[KMB](?= [a-z])|m(?= [a-z]{3,}s\b| people\b))(?![A-Za-z0-9])")
_EXPONENT = re.compile(r" ?[×x] ?10(?:\^|(?=-))(-?[0-9]{1,2})(?![0-9])|[eE]([-+][0-9]{1,2})(?![0-9])")
_UNIT = re.compile(
    rf"(?P<more>[多余])?(?:[- \u202f]?(?:(?P<symbol>{any_of(english.SYMBOLS)})|(?P<word>(?ai:{any_of(UNITS)}))"
    rf"|(?P<sign>{any_of(currencies.SIGNS)})(?! ?\(?[0-9]))|(?P<letter>{any_of(english.LETTERS)})){_WORD_END}"
)
_TENTHS = re.compile(rf"(?!{any_of(chinese.NOT_TENTHS)})(?:成(?P<half>[半一二三四五六七八九](?![{HAN}]))?|折)")
CLOSE = re.compile(r" ?\)")


def attach(reading: Reading, text: str, floor: int) -> None:
    """Grow a reading of a bare numeral over its affixes. Nothing before `floor` is free to take."""
    prefix = _PREFIX.search(text, max(floor, reading.start - _REACH), reading.start)
    assert prefix is not None  # Every part of it is optional.
    if prefix["bracket"] and not _is_accounting_negative(reading, prefix, text):
        _attach_suffixes(reading, text)
        return
    reading.start = prefix.start()
    if prefix["bracket"] and (close := CLOSE.match(text, reading.end)):
        reading.end = close.end()
    if prefix["bracket"] or prefix["inner"] or prefix["outer"] not in (None, "+"):
        reading.number = reading.number.copy_negate()
    if prefix["parts"]:
        reading.unit, reading.power = "%", chinese.PARTS_OF[prefix["parts"]]
        return
    if prefix["currency"]:
        reading.unit = currencies.SIGNS_BEFORE[prefix["currency"]]
    _attach_suffixes(reading, text)
    if reading.unit == "¥" and has_han(text[max(0, reading.start - _REACH) : reading.end + _REACH]):
        reading.unit = "CNY"


def _is_accounting_negative(reading: Reading, prefix: re.Match[str], text: str) -> bool:
    """Brackets are a minus in "$(5)", "(5)%" and "(5) million". Around a whole quantity they are an aside."""
    close = CLOSE.match(text, reading.end)
    if prefix["currency"]:
        return bool(close or _SCALE.match(text, reading.end))
    if not close:
        return False
    unit = _UNIT.match(text, close.end())
    is_ratio = unit is not None and (unit["word"] or "").lower() in english.RATIOS
    scale = _SCALE.match(text, close.end())
    return is_ratio or (scale is not None and scale["word"].isascii())


def _attach_suffixes(reading: Reading, text: str) -> None:
    if reading.unit is None and (tenths := _TENTHS.match(text, reading.end)) and _attach_tenths(reading, tenths):
        return
    _attach_scale(reading, text)
    found = _UNIT.match(text, reading.end)
    if not found:
        return
    unit = (
        found["symbol"]
        or UNITS.get((found["word"] or "").lower())
        or currencies.SIGNS.get(found["sign"])
        or english.LETTERS[found["letter"]]
    )
    # After "$5" only a fuller name of the currency belongs to it: "$5 CAD", but not "$5 days later".
    if reading.unit is None or unit == reading.unit or (reading.unit == "USD" and unit in currencies.CODES):
        reading.unit = reading.unit if reading.unit and found["word"] in ("元", "dollars") else unit
    elif found["word"] != "元":
        return
    reading.end = found.end()
    if found["more"]:
        reading.bound = "more_than"


def _attach_scale(reading: Reading, text: str) -> None:
    if exponent := _EXPONENT.match(text, reading.end):
        reading.power, reading.end = int(exponent[1] or exponent[2]), exponent.end()
    elif scale := _SCALE.match(text, reading.end):
        reading.power, reading.end = SCALES[scale["word"].lower()], scale.end()
        if scale["more"]:
            reading.bound = "more_than"
        if (larger := _SCALE.match(text, reading.end)) and SCALES[larger["word"].lower()] > reading.power:
            reading.power, reading.end = reading.power + SCALES[larger["word"].lower()], larger.end()
    elif letter := (_MONEY_SCALE if reading.unit else _COUNT_SCALE).match(text, reading.end):
        is_name = not reading.unit and letter["word"] == "K" and reading.number <= 10  # "4K video", "10K filing".
        if not is_name:
            reading.power, reading.end = english.MONEY_SCALES[letter["word"].lower()], letter.end()


def _attach_tenths(reading: Reading, tenths: re.Match[str]) -> bool:
    """三成 is 30%, and 三成五 35%. 八折 is 80% of a price, and 75折 75%."""
    is_discount = tenths[0] == "折"
    if not 0 < reading.number <= (99 if is_discount else 10):
        return False
    if extra := tenths["half"]:
        reading.number += Decimal("0." + chinese.DIGITS.get(extra, "5"))
        reading.step = Decimal("0.1")
    reading.unit, reading.power, reading.end = "%", int(reading.number <= 10), tenths.end()
    return True
