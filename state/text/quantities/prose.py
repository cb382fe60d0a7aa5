"""Find the quantities in running text.

The text is folded to one spelling, and dates, references and the like are masked. Each numeral that is left grows
over its sign, currency, scale and unit. Last, neighbours join into ranges and take their bounds.
"""

import re
from decimal import Decimal

from swarm.state.document import DecimalMark, Span
from swarm.state.text.folding import any_of, fold
from swarm.state.text.quantities import chinese, english, lookalikes, numerals
from swarm.state.text.quantities.affixes import attach
from swarm.state.text.quantities.bounds import bound_of
from swarm.state.text.quantities.numerals import ONE, Numeral
from swarm.state.text.quantities.quantity import Quantity, Reading
from swarm.state.text.quantities.ranges import join

_LARGE = any_of(english.SCALES)
_NUMERAL = re.compile(
    rf"(?P<digits>{numerals.DIGITS})|(?P<english>{numerals.ENGLISH})|(?P<chinese>{numerals.CHINESE}|(?<=百分之)百)"
    rf"|(?P<article>(?i:\b(?:half an?|a half|a)(?=[- ]{_LARGE}\b)|\b(?:half a|a) dozen\b))"
)
# Where one may start. A search skips ahead quickly only to a leading class of characters.
_STARTS = re.compile(
    rf"[0-9.百十{''.join(chinese.DIGITS)}ZOTFSENHAzotfsenha](?<![A-Za-z]{{2}})"
    rf"(?<=(?=[^A-Za-z]|{numerals.NUMBER_WORD}|(?i:half a|a[- ](?:half|dozen|{_LARGE}))).)"
)
_SPACED = re.compile(r"[1-9][0-9]{0,2}(?: [0-9]{3}){1,6}(?:[.,][0-9]{1,6})?(?![0-9]|[.,][0-9])")
_SURELY_SPACED = re.compile(r" 0|,| [0-9]{3} ")
_AND_A_HALF = re.compile(r"[- ]and[- ](?:a|one)[- ]half\b| ?½", re.IGNORECASE)
_DOZEN = re.compile(r" dozen\b", re.IGNORECASE)
_DIGIT = f"[0-9{''.join(chinese.DIGITS)}]"
_SMALL_COINS = re.compile(rf"(?:({_DIGIT})[角毛])?(?:零?({_DIGIT})分(?![钟之]))?")
_HALF = re.compile("半(?![年导岛径])")
_ARTICLE_UNITS = chinese.COUNTERS | {"year", "day", "week", "两", "里"}
_TO_FOLLOWS = re.compile(f"[至到]{_DIGIT}|[至到]十")


def scan(text: str, within: Span, decimal_mark: DecimalMark) -> list[Quantity]:
    """Every quantity in `text[within]`, in order. Spans count in `text` and never overlap."""
    folded = fold(text, within)
    readings = join(_readings(folded.text, decimal_mark), folded.text)
    for reading in readings:
        reading.bound = bound_of(reading, folded.text)
    return [reading.quantity(folded) for reading in readings]


def _readings(text: str, decimal_mark: DecimalMark) -> list[Reading]:
    readings: list[Reading] = []
    masked: bytearray | None = None
    position = 0
    for start in _STARTS.finditer(text):
        if start.start() < position or not (found := _NUMERAL.match(text, start.start())):
            continue
        masked = masked or lookalikes.mask(text)
        position = found.end()
        if masked[found.start()]:
            continue
        floor = readings[-1].end if readings else 0
        if found["digits"]:
            reading = _in_digits(found, floor, decimal_mark)
        elif found["chinese"]:
            reading = _in_chinese(found, floor)
        else:
            reading = _in_english(found, floor)
        if reading:
            _add_small_parts(reading, text)
            readings.append(reading)
            position = reading.end
    return readings


def _in_digits(found: re.Match[str], floor: int, decimal_mark: DecimalMark) -> Reading | None:
    text = found.string
    # A plain space also parts two numbers, so it groups digits only where something else says so.
    spaced = _SPACED.match(text, found.start())
    after_currency = text[max(0, found.start() - 2) : found.start()].strip().endswith(("$", "€", "£"))
    if spaced and (decimal_mark == "," or after_currency or _SURELY_SPACED.search(spaced[0])):
        found = spaced
    reading = _grown(numerals.from_digits(found[0], decimal_mark), text, found.start(), found.end(), floor)
    if reading is None or lookalikes.is_name_or_year(reading, text):
        return None
    is_list = decimal_mark == "." and reading.bare and reading.step < 1 and re.fullmatch(r"\d+,\d+", found[0])
    return None if is_list else reading


def _in_english(found: re.Match[str], floor: int) -> Reading | None:
    text, end = found.string, found.end()
    if found["article"]:
        number = Decimal("0.5") if "half" in found[0].lower() else ONE
        numeral = (Decimal(int(number * 12)), ONE) if "dozen" in found[0].lower() else (number, min(number, ONE))
    else:
        numeral = numerals.from_english(found[0])
        if dozen := _DOZEN.match(text, end):
            numeral, end = (numeral[0] * 12, ONE), dozen.end()
    reading = _grown(numeral, text, found.start(), end, floor)
    return None if reading is None or lookalikes.is_pronoun(reading, text) else reading


def _in_chinese(found: re.Match[str], floor: int) -> Reading | None:
    """Chinese numerals are also parts of ordinary words, so they count only before a unit or a scale."""
    text, printed, end = found.string, found[0], found.end()
    if len(printed) > 1 and printed[-1] == "两":
        printed, end = printed[:-1], end - 1
    if text[end : end + 1] == "折" and len(printed) == 2 and set(printed) <= set(chinese.DIGITS):
        printed = "点".join(printed)  # 八五折
    if text[found.start() - 1 : found.start()] in ("几", "数", "第"):
        return None
    reading = Reading(found.start(), end, ONE, ONE)
    attach(reading, text, floor)
    if reading.bare and not _TO_FOLLOWS.match(text, end) and text[end : end + 1] not in ("成", "折"):
        return None
    if printed == "一" and reading.unit in _ARTICLE_UNITS and not reading.power:
        return None
    grown = _grown(numerals.from_chinese("一百" if printed == "百" else printed), text, found.start(), end, floor)
    return grown if grown and (not grown.bare or _TO_FOLLOWS.match(text, end)) else None


def _grown(numeral: Numeral | None, text: str, start: int, end: int, floor: int) -> Reading | None:
    if numeral is None:
        return None
    reading = Reading(start, end, *numeral)
    if half := _AND_A_HALF.match(text, end):
        reading.number, reading.step, reading.end = reading.number + Decimal("0.5"), Decimal("0.1"), half.end()
    attach(reading, text, floor)
    return reading


def _add_small_parts(reading: Reading, text: str) -> None:
    """The 六角三分 of 五十元六角三分, and the 半 of 三斤半."""
    if reading.unit is None or reading.power or reading.step < 1 or text[reading.end - 1].isascii():
        return
    coins = _SMALL_COINS.match(text, reading.end) if reading.unit in ("CNY", "块") else None
    if coins and coins[0]:
        fraction = "".join(chinese.DIGITS.get(digit, digit) for digit in coins.groups("0"))
        reading.unit, reading.end = "CNY", coins.end()
    elif half := _HALF.match(text, reading.end):
        fraction, reading.end = "5", half.end()
    else:
        return
    reading.number += Decimal(f"0.{fraction}").copy_sign(reading.number)
    reading.step = ONE.scaleb(-len(fraction))
