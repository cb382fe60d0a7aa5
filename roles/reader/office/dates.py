"""Formats a date cell unambiguously, to the precision that its format shows."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from babel.dates import format_skeleton
from openpyxl.utils.datetime import from_excel

from swarm.roles.reader.office.format_codes import GENERAL, literal, sections_of
from swarm.state.lang import LANGUAGES, Lexicon
from swarm.state.precompiled import compiled

_ELAPSED = compiled(r"\[(?:h+|m+|s+)\]", re.IGNORECASE)
_FIELD = compiled(rf"[ymdhsge]|{_ELAPSED.pattern}", re.IGNORECASE)  # "g" is an era, and "e" a year in it.
_MINUTES = compiled(r"(?<=h)mm?(?!m)|(?<!m)mm?(?=s)")
_PUNCTUATION = " ,-/.'’"
_DAY = 86_400  # Seconds.
_NO_DATE = "#VALUE!"
_CHINESE_LOCALE = "[$-804]"
_MARKS = {language: compiled(Lexicon("office", (language,)).source("date_marks")) for language in LANGUAGES}


class _Look(NamedTuple):
    skeleton: str  # The parts of the date, as CLDR names them. Empty for a time alone.
    clock: int  # How many of hours, minutes and seconds.
    is_elapsed: bool
    language: str
    before: str
    after: str


def is_date(code: str) -> bool:
    return _look(code) is not None


def shown_date(serial: float, code: str, epoch: datetime) -> str:
    look = _look(code)
    assert look is not None
    try:
        if not look.skeleton:
            return _clock(serial, look)
        day = from_excel(serial, epoch)
    except (OverflowError, ValueError):
        return _NO_DATE
    if serial < 0 or not isinstance(day, datetime):
        return _NO_DATE
    text = format_skeleton(look.skeleton, day, locale=look.language)
    if look.clock and serial % 1:
        text += f" {_clock(serial, look)}"
    if look.skeleton == "y":
        return f"{look.before}{text}{look.after}"  # FY2025, 2025E.
    return " ".join(filter(None, (look.before.strip(_PUNCTUATION), text, look.after.strip(_PUNCTUATION))))


def _clock(serial: float, look: _Look) -> str:
    length = timedelta(seconds=round(abs(serial) * _DAY))
    hours = length.seconds // 3600 + 24 * length.days * look.is_elapsed
    parts = (hours, length.seconds // 60 % 60, length.seconds % 60)
    return "-" * (serial < 0) + ":".join(f"{part:02}" for part in parts[: look.clock])


@lru_cache(maxsize=1024)
def _look(code: str) -> _Look | None:
    section = sections_of(code)[0]
    fields = [index for index, token in enumerate(section) if _FIELD.fullmatch(token)]
    letters = "".join(section[index].strip("[]") for index in fields).lower()
    has_digits = "#" in section or "?" in section or ("0" in section and "ss" not in letters)
    if not fields or has_digits or GENERAL in section:
        return None
    is_elapsed = any(map(_ELAPSED.fullmatch, section))
    dated = "" if is_elapsed else _MINUTES.sub("", letters)
    skeleton = "yMMMMd" if "d" in dated else "yMMMM" if "m" in dated else "y" if {"y", "e"} & set(dated) else ""
    clock = 3 if "s" in letters else 2 if "h" in letters or not skeleton else 0
    marked = (language for language, marks in _MARKS.items() if marks.search("".join(map(literal, section))))
    language = next(marked, "zh" if code.startswith(_CHINESE_LOCALE) else "en")
    before, after = ("".join(map(literal, part)) for part in (section[: fields[0]], section[fields[-1] + 1 :]))
    after = _MARKS[language].sub("", after, count=1) if _MARKS[language].match(after) else after
    before, after = (text if any(map(str.isalpha, text)) else "" for text in (before.lstrip(), after.rstrip()))
    return _Look(skeleton, clock, is_elapsed, language, before.rstrip("'’"), after)
