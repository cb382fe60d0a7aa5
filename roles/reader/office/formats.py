"""Applies a number format. The value is what the cell holds, and the precision is what the format shows.

The text is the one that people see, except where that could be misread. A number that the format scales is written
in full, a negative one has a minus or brackets however the format marks it, and digits are grouped in one way.
"""

import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import is_currency

from swarm.roles.reader.office.format_codes import GENERAL, PLACES, Section, literal, sections_of
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.notation import DecimalMark

_WORDS = lexicon("office")
_CONDITION = compiled(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?(?:[eE]\+?\d\d?)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)  # Any double fits, with any number of places.
_MARK = compiled(r"(?<=\d)[.,](?=\d)")
_MINUS = compiled(r"(?<![^\W\d])[-−–－]|[-−–－](?![^\W\d])")  # Not a hyphen inside a word.
_NIL = compiled(r"\s*(?:[A-Z]{3}\s+-|-\s+[A-Z]{3})\s*")  # A dash for zero, beside a currency's code.
_DIRECTION = compiled(_WORDS.whole("direction_marks", "ledger_sides"), re.IGNORECASE)
_NO_CENTS = compiled(r"^(?:[.,:][-–—]{1,2}|\.=)")  # Fr. 50.–, 50,- kr and 50:- are not negative.
_GROUP_MARK = compiled(rf"[,'’\s]|{_WORDS.source('myriads')}")
_MYRIAD = compiled(_WORDS.source("myriads"))
_LARGER_UNIT = compiled(_WORDS.source("larger_units"))
_KEPT_IN_FULL = compiled(rf"[-+−()]|(?P<code>[A-Z]{{3}})(?![A-Za-z$])|{_WORDS.source('unscaled')}")


class Shown(NamedTuple):
    text: str
    scale: int = 0  # As `Cell.shown_scale`.
    places: int = 0


class _Pattern(NamedTuple):
    """One section. Its number is divided by ten to the power of `scale`, and stands between two texts."""

    before: str
    after: str = ""
    digits: Section = ()  # Empty if the section is only text.
    scale: int = 0
    in_full: bool = False
    least_whole: int = 0
    least_places: int = 0
    most_places: int = 0
    is_grouped: bool = False
    is_mask: bool = False  # Text stands between its digits, as in a telephone number.


def shown_number(value: float, code: str) -> Shown:
    number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits, so that 2.675 rounds up.
    if not number.is_finite():
        return Shown("#NUM!")
    patterns = _patterns(code)
    pattern = patterns[_choice(number, sections_of(code))]
    if number and not (pattern.digits or (pattern.before + pattern.after).strip()):
        pattern = patterns[-1]  # A format that hides a value does not take it out of its total.
    before, after, digits = pattern.before, pattern.after, _digits(abs(number), pattern)
    if not number and not digits and _NIL.fullmatch(before + after):
        return Shown("-")
    is_reversed = len(patterns) > 2 and _is_negative(patterns[0]) and not _is_negative(patterns[1])
    if number < 0 and digits and not is_reversed and not _has_brackets(pattern):
        before, after = _MINUS.sub("", before), _MINUS.sub("", after)
        minus = "-" if digits.strip("0.,") else ""
        before = before + minus if any(map(str.isalpha, before)) else minus + before.strip()
    text = " ".join(f"{before}{digits}{after}".split()).replace("( ", "(").replace(" )", ")")
    return Shown(text, pattern.scale, pattern.most_places) if pattern.in_full and digits else Shown(text)


def with_mark(shown: str, mark: DecimalMark) -> str:
    """A number from `shown_number`, as it is written where `mark` starts the decimals."""
    return shown if mark == "." else _MARK.sub(lambda found: "." if found[0] == "," else ",", shown)


def _choice(number: Decimal, sections: tuple[Section, ...]) -> int:
    """The index of the section for this number, or -1 if there is none."""
    conditions = _conditions(sections)
    if any(conditions):
        fits = (not found or _TESTS[found[1]](number, Decimal(found[2])) for found in conditions)
        return next((index for index, fit in enumerate(fits) if fit), -1)
    return 1 if number < 0 and len(sections) > 1 else 2 if not number and len(sections) > 2 else 0


@lru_cache(maxsize=1024)
def _conditions(sections: tuple[Section, ...]) -> tuple[re.Match[str] | None, ...]:
    return tuple(next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections)


def _has_brackets(pattern: _Pattern) -> bool:
    return pattern.before.count("(") > pattern.before.count(")")


def _is_negative(pattern: _Pattern) -> bool:
    return bool(pattern.digits) and (_has_brackets(pattern) or pattern.before.strip() == "-")


@lru_cache(maxsize=1024)
def _patterns(code: str) -> tuple[_Pattern, ...]:
    """One for each section, and last the general one."""
    sections = sections_of(code)
    patterns = [_pattern(section) for section in sections]
    # A mark that tells the sections apart only repeats the sign. One that they share says more, as Cr for crore does.
    marks = {tuple(_DIRECTION.findall(each.before + each.after)) for each in patterns[:2] if each.digits}
    if len(marks) > 1 or (any(_conditions(sections)) and len(sections) == 1):
        patterns = [
            each._replace(before=_DIRECTION.sub("", each.before), after=_DIRECTION.sub("", each.after))
            for each in patterns
        ]
    if any(_conditions(sections)):
        patterns[0] = patterns[0]._replace(before=_MINUS.sub("", patterns[0].before))
    return (*patterns, _pattern((GENERAL,)))


def _pattern(section: Section) -> _Pattern:
    places = [index for index, token in enumerate(section) if token in PLACES or token == GENERAL]
    if not places:
        return _Pattern(_text(section))
    start, end = places[0] - (section[places[0] - 1 : places[0]] == (".",)), places[-1] + 1
    while section[end : end + 1] in ((",",), (".",)) and not _NO_CENTS.match(_text(section[end:])):
        end += 1
    digits, rest = section[start:end], section[end:]
    before, after = _text(section[:start]), _NO_CENTS.sub("", _text(rest))
    point = _point(digits, after)
    whole, fraction = digits[:point], digits[point + 1 :]
    last = max((index for index, token in enumerate(whole) if token in PLACES), default=-1)
    between = [text for token in whole[: last + 1] if token not in PLACES and (text := literal(token))]
    most = sum(token in PLACES for token in fraction)
    moved = most if fraction and digits[point] != "." else 0
    scale = 3 * digits[last + 1 :].count(",") + moved
    in_full = scale > 0 and not _LARGER_UNIT.fullmatch(after.strip(" )"))
    if in_full:
        before, after = _unscaled(before, "{} "), _unscaled(after, " {}")
    is_grouped = bool(between) and all(_GROUP_MARK.fullmatch(text) or text == "." for text in between)
    is_grouped &= whole.count("0") < 5 or "," in whole  # 000 000 000 is an identifier.
    return _Pattern(
        before,
        after,
        digits,
        scale - 2 * section.count("%"),
        in_full,
        0 if is_grouped else whole.count("0"),
        fraction.count("0"),
        most,
        is_grouped,
        is_mask=bool(between) and not is_grouped,
    )


def _text(tokens: Section) -> str:
    return "".join(map(literal, tokens))


def _point(digits: Section, after: str) -> int:
    """Where the decimals start. A point that is only text scales the number: 0!.0, shows 123456 as 12.3."""
    if "." in digits:
        return digits.index(".")
    texts = [index for index, token in enumerate(digits) if token not in (*PLACES, ",") and literal(token)]
    points = [index for index in texts if literal(digits[index]) == "."]
    if len(points) != 1 or points[0] != texts[-1]:
        return len(digits)
    groups_thousands = len(digits) - points[0] == 4 and digits[-1] != "," and not _MYRIAD.search(after)
    return len(digits) if groups_thousands else points[0]


def _unscaled(text: str, spaced: str) -> str:
    """Only the signs and the currency: any other word beside a scaled number names its scale, in whatever language."""
    kept = (found[0] for found in _KEPT_IN_FULL.finditer(text) if not found["code"] or is_currency(found["code"]))
    return "".join(spaced.format(part) if part.isascii() and part.rstrip(".").isalpha() else part for part in kept)


def _digits(number: Decimal, pattern: _Pattern) -> str:
    tokens = pattern.digits
    is_dash = not number and "0" not in tokens and _MINUS.search(pattern.before + pattern.after)
    if not tokens or is_dash:
        return ""
    if pattern.in_full:
        return f"{number.normalize(_WIDE):,f}"
    number = number.scaleb(-pattern.scale, _WIDE)
    if GENERAL in tokens or "/" in tokens:
        places = max(0, 9 - number.adjusted())  # A cell shows about ten digits.
        return f"{_WIDE.quantize(number, Decimal(1).scaleb(-places)).normalize(_WIDE):f}"
    if exponent := next((index for index, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None):
        precision = max(1, sum(token in PLACES for token in tokens[:exponent]))
        return f"{Context(prec=precision, rounding=ROUND_HALF_UP).plus(number):f}"
    whole, _, fraction = f"{_WIDE.quantize(number, Decimal(1).scaleb(-pattern.most_places)):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(pattern.least_places, "0")
    whole = f"{int(whole):,}" if pattern.is_grouped else whole.zfill(pattern.least_whole)
    return (_masked(whole, tokens) if pattern.is_mask else whole) + (f".{fraction}" if fraction else "")


def _masked(whole: str, tokens: Section) -> str:
    texts: list[str] = []
    for token in reversed(tokens[1 : tokens.index(".") if "." in tokens else None]):
        whole, text = (whole[:-1], whole[-1:]) if token in PLACES else (whole, literal(token))
        texts.append(text)
    return whole + "".join(reversed(texts))
