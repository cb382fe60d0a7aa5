"""Find the quantities in running text.

The text is folded to one spelling, and dates, references and the like are masked. Each numeral that is left grows
over its sign, currency, scale and unit. Last, neighbours join into ranges and take their bounds.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from swarm.state.document import Span
from swarm.state.lang import any_of
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import Folded, fold
from swarm.state.text.notation import PLAIN, Notation
from swarm.state.text.quantities import numerals
from swarm.state.text.quantities.affixes import attach
from swarm.state.text.quantities.bounds import bound_of
from swarm.state.text.quantities.lookalikes import lookalikes
from swarm.state.text.quantities.numerals import ONE, Numeral, number_words
from swarm.state.text.quantities.quantity import PartialQuantity, Quantity
from swarm.state.text.quantities.ranges import join
from swarm.state.text.quantities.vocabulary import ALPHA, COUNTERS, vocabulary

_SPACED = compiled(r"[1-9][0-9]{0,2}(?: [0-9]{3}){1,6}(?:[.,][0-9]{1,6})?(?![0-9]|[.,][0-9])")
_SURELY_SPACED = compiled(r" 0|,| [0-9]{3} ")
_BEFORE_ONE_NUMBER = compiled(r"(?:[$€£=]|\b[A-Z]{3}|\bkr\.?) ?\Z")
_DIGITS = compiled(numerals.DIGITS)
# Marks that make no number make a name: a version, a list of citations, or a code with a leading zero.
_IDENTIFIER = compiled(r"0[0-9.,]*|[0-9]+(?:\.[0-9]+){2,}|[0-9]{1,3}(?:,[0-9]{1,2}){2,}|[0-9]{16,}")


class _Patterns:
    def __init__(self, language: str) -> None:
        known, opening = vocabulary(language), number_words(language).opening
        words = known.words
        source = words.source
        self.numeral = compiled(
            rf"(?P<digits>{numerals.DIGITS})|(?P<words>(?i:{source('in_words')}))|(?P<characters>{source('in_characters')})"
            rf"|(?P<half>(?i:{source('half_of_a_scale')}))|(?P<one>(?i:{source('one_of_a_scale')}))"
            rf"|(?P<nil>(?:(?<=[$€£])|(?<=[$€£] ))(?i:{source('nil')})\b)"
        )
        # Where one may start. A search skips ahead quickly only to a leading class of characters.
        firsts = {word[0] for key in ("numerals", "first_words", "first_characters") for word in words.words(key)}
        self.starts = compiled(
            rf"[0-9.{''.join(sorted(firsts | set(map(str.upper, firsts))))}](?<![{ALPHA}]{{2}})"
            rf"(?<=(?=[^{ALPHA}]|{opening}).)"
        )
        self.and_a_half = compiled(rf"{source('and_a_half')}| ?½", re.IGNORECASE)
        self.dozen, self.coins, self.half, self.range_follows, self.spoken = (
            compiled(source(key), re.IGNORECASE) for key in ("dozen", "coins", "half", "range_follows", "spoken")
        )
        self.tenths = compiled(any_of(words.words("tenths") | words.words("discount")))
        self.discount, self.liang, self.not_after, self.article, self.units_with_coins = (
            words.words(key) for key in ("discount", "liang", "not_after", "article", "units_with_coins")
        )
        self.article_units = COUNTERS | words.words("article_units")


_patterns = cache(_Patterns)


def scan(text: str, within: Span | None = None, notation: Notation = PLAIN) -> list[Quantity]:
    """Every quantity in `text[within]`, or in all of it, in order. Spans count in `text` and never overlap."""
    parts = _paragraphs(text, within or Span(0, len(text)))
    return [found.moved(at) if at else found for at, part in parts for found in _scanned(part, notation)[0]]


def unread_in(text: str, within: Span, notation: Notation) -> list[Span]:
    """The runs of digits that are neither a quantity nor a date or an identifier."""
    parts = _paragraphs(text, within)
    return [Span(at + run.start, at + run.end) for at, part in parts for run in _scanned(part, notation)[1]]


def _paragraphs(text: str, within: Span) -> Iterator[tuple[int, str]]:
    """Each with its start. The last word of one is not the name of the first number of the next."""
    at = within.start
    for part in within.of(text).split("\n\n"):
        yield at, part
        at += len(part) + 2


@lru_cache(maxsize=256)  # A passage is read for its candidates, for what is left unread, and by the gate.
def _scanned(text: str, notation: Notation) -> tuple[tuple[Quantity, ...], tuple[Span, ...]]:
    folded = fold(text)
    reader = _Reader(folded.text, notation)
    readings = join(reader.readings(), folded.text, notation.language)
    for reading in readings:
        reading.bound = bound_of(reading, folded.text, notation.language)
    return tuple(reading.quantity(folded, notation) for reading in readings), reader.unread(readings, folded)


class _Reader:
    def __init__(self, text: str, notation: Notation) -> None:
        self._text = text
        self._notation = notation
        self._patterns = _patterns(notation.language)
        self._lookalikes = lookalikes(notation.language)
        self._words = number_words(notation.language)
        self._named = bytearray()  # Set where digits are a date or an identifier.
        self._floor = 0  # The end of the last reading.

    def readings(self) -> list[PartialQuantity]:
        text, readings, position = self._text, [], 0
        for start in self._patterns.starts.finditer(text):
            if start.start() < position or not (found := self._patterns.numeral.match(text, start.start())):
                continue
            self._named = self._named or self._lookalikes.mask(text)
            position = found.end()
            if self._named[found.start()]:
                continue
            read = (
                self._in_digits if found["digits"] else self._in_characters if found["characters"] else self._in_words
            )
            if reading := read(found):
                self._add_small_parts(reading)
                readings.append(reading)
                position = self._floor = reading.end
        return readings

    def unread(self, readings: list[PartialQuantity], folded: Folded) -> tuple[Span, ...]:
        if not self._named:
            return ()
        for reading in readings:
            self._name(reading.start, reading.end)
        left = (found for found in _DIGITS.finditer(self._text) if not any(self._named[found.start() : found.end()]))
        return tuple(folded.span(*found.span()) for found in left if not _IDENTIFIER.fullmatch(found[0]))

    def _name(self, start: int, end: int) -> None:
        self._named[start:end] = b"\1" * (end - start)

    def _in_digits(self, found: re.Match[str]) -> PartialQuantity | None:
        text, mark = self._text, self._notation.decimal_mark
        # A plain space also parts two numbers, so it groups digits only where something else says so.
        if spaced := _SPACED.match(text, found.start()):
            is_one = bool(_BEFORE_ONE_NUMBER.search(text, max(0, found.start() - 5), found.start()))
            is_one = is_one or (text[found.start() - 1 : found.start()], text[spaced.end() : spaced.end() + 1]) == (
                "(",
                ")",
            )
            if mark == "," or self._notation.spaces_group or is_one or _SURELY_SPACED.search(spaced[0]):
                found = spaced
        reading = self._grown(numerals.from_digits(found[0], mark), found.start(), found.end())
        if reading is None:
            return None
        is_list = mark == "." and reading.bare and reading.step < 1 and re.fullmatch(r"\d+,\d+", found[0])
        if self._lookalikes.is_name_or_year(reading, text):
            self._name(reading.start, reading.end)
            return None
        return None if is_list else reading  # "12,5" may be two references or one number, so it is left unread.

    def _in_words(self, found: re.Match[str]) -> PartialQuantity | None:
        end = found.end()
        if found["words"]:
            numeral = self._words.from_words(found[0])
        else:
            numeral = (Decimal("0.5"),) * 2 if found["half"] else (Decimal(0 if found["nil"] else 1), ONE)
        if dozen := self._patterns.dozen.match(self._text, end):
            numeral, end = (Decimal(int(numeral[0] * 12)), ONE), dozen.end()
        reading = self._grown(numeral, found.start(), end)
        return None if reading is None or self._lookalikes.is_pronoun(reading, self._text) else reading

    def _in_characters(self, found: re.Match[str]) -> PartialQuantity | None:
        """Such numerals are also parts of ordinary words, so they count only before a unit or a scale."""
        text, patterns, printed, end = self._text, self._patterns, found[0], found.end()
        if len(printed) > 1 and printed[-1] in patterns.liang:
            printed, end = printed[:-1], end - 1
        if text[found.start() - 1 : found.start()] in patterns.not_after:
            return None
        reading = PartialQuantity(found.start(), end, ONE, ONE)
        attach(reading, text, self._floor, self._notation)
        spoken = patterns.spoken.match(text, found.start(), end + 1)
        needs_no_unit = patterns.range_follows.match(text, end) or (spoken and spoken.end() == end)
        if reading.bare and not needs_no_unit and not patterns.tenths.match(text, end):
            return None
        if printed in patterns.article and reading.unit in patterns.article_units and not reading.power:
            return None
        digits = [self._words.digits.get(character) for character in printed]
        if text[end : end + 1] in patterns.discount and len(digits) == 2 and all(digits):
            numeral: Numeral | None = Decimal(f"{digits[0]}.{digits[1]}"), Decimal("0.1")
        else:
            numeral = self._words.from_characters(printed)
        grown = self._grown(numeral, found.start(), end)
        return grown if grown and (not grown.bare or needs_no_unit) else None

    def _grown(self, numeral: Numeral | None, start: int, end: int) -> PartialQuantity | None:
        if numeral is None:
            return None
        reading = PartialQuantity(start, end, *numeral)
        if half := self._patterns.and_a_half.match(self._text, end):
            reading.number, reading.step, reading.end = reading.number + Decimal("0.5"), Decimal("0.1"), half.end()
        attach(reading, self._text, self._floor, self._notation)
        return reading

    def _add_small_parts(self, reading: PartialQuantity) -> None:
        """Chinese puts the coins of an amount, or a half, after its unit."""
        text, patterns = self._text, self._patterns
        if reading.unit is None or reading.power or reading.step < 1 or text[reading.end - 1].isascii():
            return
        coins = patterns.coins.match(text, reading.end) if reading.unit in patterns.units_with_coins else None
        if coins and coins[0]:
            fraction = "".join(self._words.digits.get(digit, digit) for digit in coins.groups("0"))
            reading.unit, reading.end = "CNY", coins.end()
        elif half := patterns.half.match(text, reading.end):
            fraction, reading.end = "5", half.end()
        else:
            return
        reading.number += Decimal(f"0.{fraction}").copy_sign(reading.number)
        reading.step = ONE.scaleb(-len(fraction))
