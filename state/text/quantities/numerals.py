"""A numeral, in digits or in words, to its exact value and the size of its last printed place."""

import re
from decimal import Decimal

from swarm.state.document import DecimalMark
from swarm.state.text.folding import any_of
from swarm.state.text.quantities import chinese, english

Numeral = tuple[Decimal, Decimal]  # The value and its step.
ONE = Decimal(1)
MAX_DIGITS = 21  # Leaves room for sums within the 28 digits of Decimal's default precision.
MAX_UNGROUPED_DIGITS = 15

DIGITS = r"(?:[0-9]++(?:[.,'\u202f][0-9]++)*+|(?<![\w.)%])\.[0-9]++)"
_MARKS = re.compile(r"[^0-9]")
_GROUPED = re.compile(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")  # The second is Indian.

_TO_99 = rf"(?:{any_of(english.TENS)}(?:[- ]{any_of(list(english.SMALL)[1:10])}\b)?|{any_of(english.SMALL)})\b"
_TO_999 = rf"{_TO_99}(?:[- ]hundred\b(?: (?:and )?{_TO_99})?)?"
# A last scale word is left to the caller, which reads it as it does after digits.
ENGLISH = rf"(?i:\b{_TO_999}(?: (?:thousand|million|billion) {_TO_999}| thousand and {_TO_99}){{0,3}})"
NUMBER_WORD = f"(?i:{any_of(word[:3] for word in english.SMALL | english.TENS)})"  # How one begins.

_DIGIT = f"[{''.join(chinese.DIGITS)}]"
_PART = rf"(?:{_DIGIT}|[十百]|(?!{chinese.KILO})千|[万亿](?={_DIGIT}|十))"
_GROUP = rf"(?:{_DIGIT}|[十百千]){{1,8}}+"
# A last 万 is left to the caller as a scale, unless it scales only what follows a 亿, as in 三亿二千万.
CHINESE = rf"(?={_DIGIT}|十)(?:{_GROUP}亿{_GROUP}万(?!{_DIGIT}|十)|.{_PART}*+(?:点{_DIGIT}++)?)"
_VAGUE = re.compile("[一二两三四五六七八九]{2}")  # 三四 is "three or four", and 十四五 is a name.


def from_digits(printed: str, decimal_mark: DecimalMark) -> Numeral | None:
    """None if the marks make no number, as in "1.2.3", or if it is too long to be anything but an identifier."""
    whole, fraction = printed, ""
    if marks := _MARKS.findall(printed):
        last = marks[-1]
        only_groups = _GROUPED.fullmatch(printed) and (len(marks) > 1 or last != decimal_mark)
        if last in ".," and not only_groups:
            whole, _, fraction = printed.rpartition(last)
            if last in whole:
                return None
    digits = _MARKS.sub("", whole)
    if len(digits) + len(fraction) > MAX_DIGITS:
        return None
    if digits != whole and not _GROUPED.fullmatch(whole):
        return None
    if digits == whole and (len(digits) > MAX_UNGROUPED_DIGITS or (len(digits) > 1 and digits[0] == "0")):
        return None
    return _decimal(digits or "0", fraction)


def from_english(printed: str) -> Numeral:
    total = group = 0
    words = re.split("[- ]", printed.casefold())
    for word in words:
        if word == "hundred":
            group *= 100
        elif word in english.SCALES:
            total, group = total + group * 10 ** english.SCALES[word], 0
        else:
            group += english.SMALL.get(word, 0) + english.TENS.get(word, 0)
    return Decimal(total + group), Decimal(100) if words[-1] == "hundred" else ONE


def from_chinese(printed: str) -> Numeral | None:
    import cn2an  # Slow to import, and most texts never need it.

    whole, _, fraction = printed.partition("点")
    if len(printed) > MAX_DIGITS or _VAGUE.search(whole) or (len(whole) > 1 and whole[0] in "零〇"):
        return None
    try:
        value = int(cn2an.cn2an(whole.replace("〇", "零"), "normal"))
    except (ValueError, KeyError):
        return None
    if fraction:
        return _decimal(str(value), fraction.translate(chinese.TO_DIGITS))
    zeros = len(str(value)) - len(str(value).rstrip("0"))
    return Decimal(value), Decimal(10**zeros if zeros > 1 else 1)


def _decimal(whole: str, fraction: str) -> Numeral:
    return Decimal(f"{whole}.{fraction}" if fraction else whole), ONE.scaleb(-len(fraction))
