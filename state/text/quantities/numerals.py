"""Parses a numeral, in digits or in words, to its exact value and precision."""

import re
from decimal import Decimal
from functools import cache

from swarm.state.lang import UNSPACED, any_of, lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.notation import DecimalMark
from swarm.state.text.quantities.vocabulary import vocabulary

Numeral = tuple[Decimal, Decimal]  # The value and its step.
ONE = Decimal(1)
MAX_DIGITS = 21  # Leaves room for sums within the 28 digits of Decimal's default precision.
MAX_UNGROUPED_DIGITS = 15

DIGITS = r"(?:[0-9]++(?:[.,'\u202f][0-9]++)*+|(?<![\w.)%])\.[0-9]++)"
_MARKS = compiled(r"[^0-9]")
_GROUPED = compiled(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")  # The second is Indian.


class NumberWords:
    def __init__(self, language: str) -> None:
        known = vocabulary(language)
        words = known.words
        self._scales = known.scales
        self._values = {word: int(value) for word, value in words.spellings("numerals").items()}
        # How a number in words begins.
        self.opening = f"(?i:{any_of([*(word[:3] for word in self._values), *words.words('first_words')])})"
        self.digits = words.spellings("digits")
        self._plain = words.spellings("plain_characters")
        self._vague, self._point = compiled(words.source("vague")), compiled(words.source("point"))

    def from_words(self, printed: str) -> Numeral:
        total = group = 0
        words = re.split("[- ]", printed.casefold())
        for word in words:
            if (power := self._scales.get(word)) == 2:
                group *= 100
            elif power:
                total, group = total + group * 10**power, 0
            else:
                group += self._values.get(word, 0)
        return Decimal(total + group), Decimal(100) if self._scales.get(words[-1]) == 2 else ONE

    def from_characters(self, printed: str) -> Numeral | None:
        import cn2an  # Slow to import, and most texts never need it.

        whole, *fraction = self._point.split(printed)
        if len(printed) > MAX_DIGITS or self._vague.search(whole):
            return None
        plain = self._plain.get(whole) or "".join(
            self._plain[c] if len(self._plain.get(c, "")) == 1 else c for c in whole
        )
        try:
            value = int(cn2an.cn2an(plain, "normal"))
        except (ValueError, KeyError):
            return None
        if fraction:
            return _decimal(str(value), "".join(self.digits[character] for character in fraction[0]))
        zeros = len(str(value)) - len(str(value).rstrip("0"))
        return Decimal(value), Decimal(10**zeros if zeros > 1 else 1)


number_words = cache(NumberWords)


def count_in(phrase: str, language: str) -> int:
    """The whole number in a phrase such as "the last three years", or 0 if it has none."""
    if digits := re.search("[0-9]+", phrase):
        return int(digits[0])
    if characters := re.search(lexicon("numbers").source("in_characters"), phrase):
        numeral = number_words(UNSPACED).from_characters(characters[0])
        return int(numeral[0]) if numeral else 0
    return int(number_words(language).from_words(phrase)[0])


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


def _decimal(whole: str, fraction: str) -> Numeral:
    return Decimal(f"{whole}.{fraction}" if fraction else whole), ONE.scaleb(-len(fraction))
