"""Parses a number format code into its sections and literal text."""

import re
from functools import lru_cache

from swarm.roles.reader.office.currencies import currency_name
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

Section = tuple[str, ...]  # Of tokens.

PLACES = ("0", "#", "?")
GENERAL = "General"
_GENERAL = compiled(rf"general|{lexicon('office').source('general_format')}", re.IGNORECASE)
_TOKEN = compiled(rf'"[^"]*"|\[[^\]]*\]|[\\!_*].|{_GENERAL.pattern}|am/pm|a/p|e[+-]|.', re.IGNORECASE | re.DOTALL)
_MAX_CODE = 255  # Excel's own limit.


@lru_cache(maxsize=1024)
def sections_of(code: str) -> tuple[Section, ...]:
    """Those for numbers: positive, negative and zero, unless they have conditions."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_CODE] or GENERAL):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(GENERAL if _GENERAL.fullmatch(token) else token)
    return tuple(tuple(section) for section in sections[:3] if "@" not in section) or ((GENERAL,),)


def literal(token: str) -> str:
    """What a token prints, if it is no place for a digit."""
    if len(token) == 1:
        return token
    if token.startswith("[$"):
        sign, _, locale = token[2:-1].partition("-")
        name = currency_name(sign.strip(), locale)
        return f" {name} " if name.rstrip(".").isalpha() else name
    return token[1:-1] if token[0] == '"' else token[1:] if token[0] in "\\!" else ""
