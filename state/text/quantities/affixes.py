"""Parses the sign, currency, scale and unit around a numeral."""

import re
from decimal import Decimal
from functools import cache

from swarm.state.lang import any_of
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text import currencies
from swarm.state.text.notation import Notation
from swarm.state.text.quantities.quantity import PartialQuantity
from swarm.state.text.quantities.vocabulary import ALPHA, vocabulary

CLOSE = compiled(r" ?\)")
_REACH = 20  # No prefix is longer.
_WORD_END = rf"(?!(?<=[{ALPHA}])[{ALPHA}0-9])"
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_EXPONENT = compiled(
    r" ?[×x·*] ?10(?:(?:\^|(?=-))(-?[0-9]{1,2})(?![0-9])|(⁻?[⁰¹²³⁴-⁹]{1,2}))|[eE]([-+][0-9]{1,2})(?![0-9])"
)
_POWER_OF_TEN = compiled(r"(⁻[⁰¹²³⁴-⁹]{1,2})|([²³⁴-⁹])(?= [a-zA-Z])")
_LOCAL_SCALE = compiled(r" ?([^\W\d]+)(\.(?= ?[a-z(,]))?(?!\w)")


class _Patterns:
    def __init__(self, language: str) -> None:
        self.vocabulary = known = vocabulary(language)
        source = known.words.source
        # The dash of "(2019 -£12,851)" is no minus.
        minus = rf"(?:(?<![A-Za-z0-9%)\-–.,'/])(?<!\([0-9]{{4}} )[-–+]|[△▲▼▽]|(?i:{source('minus')}))"
        self.prefix = compiled(
            rf"(?:(?P<outer>{minus})|\b{source('before_a_sign')} (?P<spaced>[-–] ))?"
            rf"(?:(?:(?<![A-Za-z])|(?![A-Za-z]))(?:(?P<scaled>{known.scaled_sign})"
            rf"|(?P<currency>{any_of(known.signs_before)})|(?P<weak>{source('weak_signs')})) ?(?P<inner>[-–])?)?"
            rf"(?P<bracket>\( ?)?(?P<parts>{source('parts_of')})?\Z"
        )
        self.scale = compiled(
            rf"(?P<more>{source('more')})?[- \u202f]?(?!{source('no_scale')})(?P<word>(?i:{any_of(known.all_scales)}))"
            rf"(?:(?<=[a-z])s)?{_WORD_END}"
        )
        self.money_scale = compiled(
            rf"(?: (?=[MBK]|m\b))?(?P<word>(?ai:{source('money_scales')}))(?![A-Za-z0-9&]|-[A-Z])"
        )
        self.count_scale = compiled(rf"(?P<word>{source('count_scale')})(?![A-Za-z0-9])")
        self.scaled_sign = compiled(rf"[ \u202f]?(?P<sign>{known.scaled_sign})(?! ?\(?[0-9]){_WORD_END}")
        self.unit = compiled(
            rf"(?P<more>{source('more')})?(?:[- \u202f]?(?:(?P<rate>{source('compound_units')})"
            rf"|(?P<word>(?i:{any_of(known.units)})){_WORD_END}|(?P<symbol>{source('symbols')})"
            rf"|(?P<sign>{any_of(known.signs)})(?! ?\(?[0-9]))|(?P<letter>{any_of(known.letters)})){_WORD_END}"
        )
        self.tenths = compiled(
            rf"(?!{source('not_tenths')})(?:{source('tenths')}(?P<half>{source('half_a_tenth')})?"
            rf"|(?P<discount>{source('discount')}))"
        )
        self.weak_signs = known.words.spellings("weak_signs")
        self.parts_of = known.powers("parts_of")
        self.digits = known.words.spellings("digits")
        self.plain_currency = known.words.words("plain_currency")


_patterns = cache(_Patterns)


def attach(reading: PartialQuantity, text: str, floor: int, notation: Notation) -> None:
    """Grow a reading of a bare numeral over its affixes. Nothing before `floor` is free to take."""
    patterns = _patterns(notation.language)
    prefix = patterns.prefix.search(text, max(floor, reading.start - _REACH), reading.start)
    assert prefix is not None  # Every part of it is optional.
    is_large = reading.number >= 1000 or any(p.match(text, reading.end) for p in (patterns.scale, patterns.money_scale))
    if (prefix["weak"] and not is_large) or (prefix["bracket"] and not _is_negative(reading, prefix, text, patterns)):
        _attach_suffixes(reading, text, notation)
        return
    reading.start = prefix.start("spaced") if prefix["spaced"] else prefix.start()
    if prefix["bracket"] and (close := CLOSE.match(text, reading.end)):
        reading.end = close.end()
    if prefix["bracket"] or prefix["inner"] or prefix["spaced"] or is_minus(prefix["outer"], notation):
        reading.number = reading.number.copy_negate()
    if prefix["parts"]:
        reading.unit, reading.power = "%", patterns.parts_of[prefix["parts"]]
        return
    if prefix["scaled"]:
        reading.unit, reading.power = patterns.vocabulary.scaled_signs.get(prefix["scaled"], (None, 0))
        return
    reading.unit = (
        patterns.vocabulary.signs_before.get(prefix["currency"]) or patterns.weak_signs.get(prefix["weak"])
    ) or reading.unit
    _attach_suffixes(reading, text, notation)
    if (
        reading.unit == "¥"
        and not notation.currency
        and has_han(text[max(0, reading.start - _REACH) : reading.end + _REACH])
    ):
        reading.unit = "CNY"


def is_minus(sign: str | None, notation: Notation) -> bool:
    return bool(sign) and sign != "+" and not (notation.has_arrows and sign in ("△", "▲"))


def _is_negative(reading: PartialQuantity, prefix: re.Match[str], text: str, patterns: _Patterns) -> bool:
    """Brackets are a minus in "$(5)", "(5)%" and "(5) million". Around a whole quantity they are an aside."""
    close = CLOSE.match(text, reading.end)
    if prefix["currency"] or prefix["scaled"]:
        return bool(close or patterns.scale.match(text, reading.end))
    if not close:
        return False
    unit, scale = patterns.unit.match(text, close.end()), patterns.scale.match(text, close.end())
    word = ((unit and unit["word"]) or "").lower()
    return (word in patterns.vocabulary.ratios and not has_han(word)) or (scale is not None and scale["word"].isascii())


def _attach_suffixes(reading: PartialQuantity, text: str, notation: Notation) -> None:
    patterns = _patterns(notation.language)
    known = patterns.vocabulary
    if reading.unit is None:
        if (tenths := patterns.tenths.match(text, reading.end)) and _attach_tenths(reading, tenths, patterns):
            return
        if (scaled := patterns.scaled_sign.match(text, reading.end)) and scaled["sign"] in known.scaled_signs:
            (reading.unit, reading.power), reading.end = known.scaled_signs[scaled["sign"]], scaled.end()
            return
    if not _attach_local_scale(reading, text, notation):
        _attach_scale(reading, text, patterns)
    found = patterns.unit.match(text, reading.end)
    if not found:
        return
    word = (found["word"] or "").lower()
    unit = found["rate"] or found["symbol"] or known.units.get(word) or known.signs.get(found["sign"])
    unit = unit or known.letters.get(found["letter"])
    # After "$5" only a fuller name of the currency belongs to it: "$5 CAD", but not "$5 days later".
    if reading.unit is None or (currencies.may_stand_for(reading.unit, unit) and word not in patterns.plain_currency):
        reading.unit = unit
    elif unit != reading.unit and not (word in patterns.plain_currency or currencies.may_stand_for(unit, reading.unit)):
        return
    reading.end = found.end()
    if found["more"]:
        reading.bound = "more_than"


def _attach_local_scale(reading: PartialQuantity, text: str, notation: Notation) -> bool:
    """The "Cr" of "₹42 Cr", and the "mil" of "R$ 5 mil", which is a thousand."""
    known = vocabulary(notation.language)
    if not (found := _LOCAL_SCALE.match(text, reading.end)):
        return False
    word, end = found[1].lower(), found.end()
    sign = None if reading.unit else _patterns(notation.language).unit.match(text, end)
    after = sign and (known.signs.get(sign["sign"]) or known.currencies.get((sign["word"] or "").lower()))
    unit = reading.unit or after or (notation.currency if len(word) > 1 else None)
    scales = known.local_scales(unit)
    power = scales.get(word) or scales.get(f"{word}.")
    if not power or (notation.has_debits and word in known.words.words("credit")):
        return False
    reading.power, reading.end = power, end
    return True


def _attach_scale(reading: PartialQuantity, text: str, patterns: _Patterns) -> None:
    scales = patterns.vocabulary.all_scales
    if exponent := _EXPONENT.match(text, reading.end):
        reading.power, reading.end = int(exponent[exponent.lastindex or 0].translate(_RAISED)), exponent.end()
    elif reading.number == 10 and reading.step == 1 and (raised := _POWER_OF_TEN.match(text, reading.end)):
        reading.number, reading.power, reading.end = Decimal(1), int(raised[0].translate(_RAISED)), raised.end()
    elif (scale := patterns.scale.match(text, reading.end)) and scale["word"].lower() in scales:
        reading.power, reading.end = scales[scale["word"].lower()], scale.end()
        if scale["more"]:
            reading.bound = "more_than"
        if (larger := patterns.scale.match(text, reading.end)) and scales.get(
            larger["word"].lower(), 0
        ) > reading.power:
            reading.power, reading.end = reading.power + scales[larger["word"].lower()], larger.end()
    elif letter := (patterns.money_scale if reading.unit else patterns.count_scale).match(text, reading.end):
        is_name = not reading.unit and letter["word"] == "K" and reading.number <= 10  # "4K video", "10K filing".
        if not is_name:
            reading.power, reading.end = patterns.vocabulary.money_scales[letter["word"].lower()], letter.end()


def _attach_tenths(reading: PartialQuantity, tenths: re.Match[str], patterns: _Patterns) -> bool:
    """Chinese counts shares in tenths, and says what is left of a price in tenths or in hundredths."""
    if not 0 < reading.number <= (99 if tenths["discount"] else 10):
        return False
    if extra := tenths["half"]:
        reading.number += Decimal(f"0.{patterns.digits[extra]}")
        reading.step = Decimal("0.1")
    reading.unit, reading.power, reading.end = "%", int(reading.number <= 10), tenths.end()
    return True
