"""A value as Excel shows it through a number format, so that its precision is the one that people see."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from swarm.state.text.quantities.english import MONTH_NAMES

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\!_*].|general|G/通用格式|e[+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_PLACES = ("0", "#", "?")
_GENERAL = ("general", "g/通用格式", "@")
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)  # Any double fits, with any number of places.
_MAX_CODE = 255  # Excel's own limit.

Section = tuple[str, ...]


def shown_number(value: float, code: str) -> str:
    number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits, so that 2.675 rounds up.
    if not number.is_finite():
        return "#NUM!"
    section, signed = _section(number, _sections(code))
    text = " ".join(_filled(abs(number), section).split())
    if not text and number:
        return _general(number)  # A format that hides a value does not take it out of its total.
    return f"-{text}" if signed and number < 0 and re.search("[1-9]", text) else text


def shown_date(value: date | time | timedelta, code: str) -> str:
    """With the parts that the format shows, but spelt so that 1/2/23 and Jan-23 leave no doubt."""
    section = _sections(code)[0]
    letters = "".join(token for token in section if len(token) == 1).lower()
    if not isinstance(value, date) or not ("y" in letters or "d" in letters or "mmm" in letters):
        return str(value.time() if isinstance(value, datetime) else value).partition(".")[0]
    words = "".join(_literal(token) for token in section if token[0] in '"\\')
    prefix = words.lstrip() if section[0][0] in '"\\' and words.strip()[:1].isalpha() and "年" not in words else ""
    if "年" in code or "月" in code:
        return f"{value.year}年" + f"{value.month}月" * ("m" in letters) + f"{value.day}日" * ("d" in letters)
    if "m" not in letters and "d" not in letters:
        return f"{prefix}{value.year}"
    day = f" {value.day}," if "d" in letters else ""
    return f"{prefix.rstrip(' ,-/')} {MONTH_NAMES[value.month - 1]}{day} {value.year}".lstrip()


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[Section, ...]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_CODE] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    numeric = [tuple(section) for section in sections[:3] if "@" not in section]
    return tuple(numeric) or (("General",),)


def _section(number: Decimal, sections: tuple[Section, ...]) -> tuple[Section, bool]:
    """The section for this number, and whether a minus goes before it."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _TESTS[condition[1]](number, Decimal(condition[2])):
                return section, not any(_literal(token) in ("-", "(") for token in section)
        return ("General",), True
    if number < 0 and len(sections) > 1:
        # Colour does not survive as text, so a loss that is only red gets its minus back.
        marked = any(mark in _literal(token) for token in sections[1] for mark in "-−–(")
        return sections[1], not marked
    return sections[2 if not number and len(sections) > 2 else 0], True


def _general(number: Decimal) -> str:
    """A cell shows about ten digits."""
    places = max(0, 9 - number.adjusted())
    return f"{_WIDE.quantize(number, Decimal(1).scaleb(-places)).normalize(_WIDE):f}"


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token[0] == "[":
        currency = token[2:-1].partition("-")[0] if token[1] == "$" else ""
        return f" {currency} " if currency.isalpha() else currency
    return token[1:-1] if token[0] == '"' else token[1:] if token[0] in "\\!" else ""


def _filled(number: Decimal, section: Section) -> str:
    places = [index for index, token in enumerate(section) if token in _PLACES]
    if not places:
        return "".join(_general(number) if token.lower() in _GENERAL else _literal(token) for token in section)
    if not number and "0" not in section and any(_literal(token) in ("-", "–", "—") for token in section):
        return "".join(_literal(token) for token in section if token not in _PLACES)
    if "/" in section[places[0] : places[-1]]:
        return _general(number)
    if exponent := next((index for index, token in enumerate(section) if token.lower() in ("e+", "e-")), None):
        digits = max(1, sum(index < exponent for index in places))
        return f"{Context(prec=digits, rounding=ROUND_HALF_UP).plus(number):f}"
    point = section.index(".") if "." in section[: places[-1] + 2] else places[-1] + 1
    whole, fraction = [i for i in places if i < point], [i for i in places if i > point]
    commas = [index for index, token in enumerate(section) if token == "," and index > places[0]]
    scaling = [index for index in commas if not whole or index > whole[-1]]
    number = number.scaleb(2 * section.count("%") - 3 * len(scaling), _WIDE)
    before, _, after = f"{_WIDE.quantize(number, Decimal(1).scaleb(-len(fraction))):f}".partition(".")
    after = after.rstrip("0").ljust(sum(section[index] == "0" for index in fraction), "0")
    before = before.zfill(sum(section[index] == "0" for index in whole))
    texts = [_literal(token) for token in section]
    for index in (*places, *commas):
        texts[index] = ""
    for index, digit in zip(fraction, after, strict=False):
        texts[index] = digit
    if section[point : point + 1] == (".",):
        texts[point] = ("" if whole else before) + ("." if after else "")
    if len(commas) > len(scaling):
        texts[whole[-1]] = f"{int(before):,}"
    elif whole:
        # Text may stand between digits: 0!.0, shows 123456 as 12.3, in units of 万.
        for index in reversed(whole[1:]):
            before, texts[index] = before[:-1], before[-1:]
        texts[whole[0]] = before
    return "".join(texts)
