"""The scale and the unit that a caption or a header lends to the numbers under it."""

import re
from collections.abc import Iterator
from decimal import Decimal

from swarm.state.document import Span
from swarm.state.text import currencies
from swarm.state.text.folding import HAN, any_of, fold
from swarm.state.text.quantities import chinese, english
from swarm.state.text.quantities.affixes import RATIOS, SCALES, UNITS

_SIGN = any_of(currencies.SIGNS)
_LATIN_NAMES = [name for name in currencies.NAMES if name.isascii()]
_LARGE = any_of(set(english.SCALES) - {"hundred"})
_SHORT = any_of(english.SHORT_SCALES | english.MONEY_SCALES)
_CUT_SHORT = {"thous": 3, "ths.": 3, "thsd": 3, "tsd.": 3, "mio": 6, "bln": 9}
_ZEROS = r"(?:'? ?000(?:,000)?(?:'?s)?)(?![0-9]|[.,][0-9])"
_HAN_SCALE = any_of(set(chinese.SCALES) - {"百"})
_HAN_UNIT = any_of(word for word in UNITS if not word.isascii() and word not in chinese.DURATIONS and word.isalpha())
_HAN_END = rf"(?=[^{HAN}]|\Z|币种|审计类型)"  # Folding drops the space in 单位：元 币种：人民币.

_SCALE = re.compile(
    rf"(?ai:\bin ?(?P<in>{_LARGE})s?\b"
    rf"|\b(?:in )?(?P<cut>{any_of(_CUT_SHORT)})(?![\w'-])"
    rf"|\b(?P<word>{_LARGE})(?:s\b(?! of (?!{any_of(_LATIN_NAMES)}|shares))|\b)|\b(?P<short>mn|mln|bn)\b)"
    rf"|(?<![A-Za-z]){_SIGN}[ ']?(?:in )?(?:(?P<letter>(?ai:{_SHORT}))(?![A-Za-z0-9])|(?P<signed>{_ZEROS}))"
    rf"|\b(?P<prefix>[kKTmM])(?:EUR|USD|SEK|NOK|DKK|CHF|GBP|€)(?![A-Za-z])"
    rf"|(?<![0-9,.])(?P<zeros>(?=')(?:{_ZEROS})|000'?s\b|\(000\)|000 omitted)"
    rf"|(?<![每千百十万])(?!{chinese.KILO})(?P<han>{_HAN_SCALE})(?:{_HAN_UNIT})?{_HAN_END}"
)
_UNIT = re.compile(
    rf"(?:(?<![A-Za-z])[kKTmM]??|(?![A-Za-z]))(?P<sign>{_SIGN})"
    rf"(?:(?<![A-Za-z])|(?![A-Za-z])|(?=(?ai:{_SHORT})\b))(?! ?\(?(?!000)[0-9])"
    rf"|(?P<word>[%‰]|(?ai:\b(?:{any_of([*_LATIN_NAMES, *(word for word in RATIOS if len(word) > 2)])}|percentage)\b))"
    rf"|(?:(?<![{HAN}])|(?<=[千万亿])|(?<=人民币)|(?<=单位)|(?<=单位为))(?P<han>{_HAN_UNIT}){_HAN_END}"
)
_AFTER_NUMBER = re.compile(
    rf"(?:(?<![0-9])(?!(?:19|20)[0-9]{{2}} ?\Z)[0-9]+|[一二两三四五六七八九十]|(?i:\b(?:a|{any_of(english.SMALL)})))"
    rf"[- ]?(?:{_HAN_SCALE}|{_LARGE} )?\Z"
)
_REACH = 24


def find_scale(text: str, within: Span | None = None) -> tuple[Span, Decimal] | None:
    """The first words that name a scale and belong to no number."""
    for span, found in _unattached(_SCALE, text, within):
        word = found[found.lastgroup or 0].lower()
        if found["prefix"]:
            power = 6 if word == "m" else 3
        elif found["cut"]:
            power = _CUT_SHORT[word]
        elif "000" in word:
            power = 3 * word.count("000")
        else:
            power = (SCALES | english.MONEY_SCALES)[word]
        return span, Decimal(10**power)
    return None


def find_unit(text: str, within: Span | None = None) -> tuple[Span, str] | None:
    """The first sign or word that names a unit and belongs to no number."""
    for span, found in _unattached(_UNIT, text, within):
        if found["sign"]:
            return span, currencies.SIGNS[found["sign"]]
        return span, UNITS.get((found["word"] or found["han"]).lower(), "%")
    return None


def scale_of(text: str) -> Decimal | None:
    found = find_scale(text)
    return found[1] if found else None


def unit_of(text: str) -> str | None:
    found = find_unit(text)
    return found[1] if found else None


def _unattached(pattern: re.Pattern[str], text: str, within: Span | None) -> Iterator[tuple[Span, re.Match[str]]]:
    folded = fold(text, within)
    for found in pattern.finditer(folded.text):
        leads_its_own_phrase = found[0][0] in "$€£(" or found[0].lower().startswith("in ")
        if leads_its_own_phrase or not _AFTER_NUMBER.search(folded.text, max(0, found.start() - _REACH), found.start()):
            yield folded.span(*found.span()), found
