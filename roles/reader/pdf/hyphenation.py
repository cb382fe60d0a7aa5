"""Joins wrapped lines, and resolves their hyphens.

Whether a hyphen at a line end belongs to the word ("long-term") or only to the break ("Sec-tion") is left open,
as `BREAK_HYPHEN`, until the whole document can show how it spells that word.
"""

import re
from collections.abc import Iterable

from swarm.roles.reader.pdf import vocabulary as known
from swarm.state.precompiled import compiled

BREAK_HYPHEN = "\ufffe"
_WORD = compiled(rf"[^\W\d_]+(?:[-{BREAK_HYPHEN}][^\W\d_]+)*")


def glued(before: str, after: str) -> str:
    """`before` as it must end for `after`, the next line, to follow directly."""
    if before[-1] == "-" and before[-2:-1].isalpha() and after[0].islower():
        return before[:-1] + BREAK_HYPHEN
    if before[-1] in "-–—/" and before[-2:-1].isalnum():
        return before
    if known.CJK.match(before[-1]) or known.CJK.match(after):
        return before
    return before + " "


def join(lines: list[str]) -> str:
    return "".join(map(glued, lines, lines[1:])) + lines[-1]


class Speller:
    def __init__(self, texts: Iterable[str]) -> None:
        self._words = {word for text in texts for word in _WORD.findall(text.lower())}

    def settle(self, text: str) -> str:
        return _WORD.sub(self._spell, text).replace(BREAK_HYPHEN, "-") if BREAK_HYPHEN in text else text

    def _spell(self, match: re.Match[str]) -> str:
        parts = match[0].split(BREAK_HYPHEN)
        closed, hyphenated = "".join(parts), "-".join(parts)
        if closed.lower() in self._words:
            return closed
        is_compound = (
            "-" in closed
            or hyphenated.lower() in self._words
            or all(len(part) > 2 and part.lower() in self._words for part in parts)
        )
        return hyphenated if is_compound else closed
