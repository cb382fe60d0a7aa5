"""Tells a hard wrap from a real line break in plain text."""

from unicodedata import east_asian_width

from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

_WIDE = compiled(r"[\u2e80-\u9fff\uff01-\uff60]")
_ENDS_IN_LINK = compiled(rf"(?:(?<![A-Z0-9]){lexicon('layout').whole('links')}|[,，、])\Z")
_SHORT_LINE = 30
_NEAR = 16  # Characters beside a break that tell its language.


def width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def ends_in_link(line: str) -> bool:
    """Whether a line stops at a comma, or at a word such as "of" that needs another after it."""
    return bool(_ENDS_IN_LINK.search(line, max(0, len(line) - _NEAR)))


def is_mid_sentence(line: str, following: str) -> bool:
    return following[0].islower() or ends_in_link(line)


def are_entries(line: str, following: str) -> bool:
    """Whether two lines each give a label and a value, as "Sales: $5 million" and "Costs 300" do."""
    if all(": " in text[:40] or "：" in text[:20] for text in (line, following)):
        return True
    return width(line) < _SHORT_LINE and line[-1:].isdigit() and following[:1].isalnum() and not following[0].islower()


def needs_no_space(line: str, following: str) -> bool:
    """Chinese is wrapped anywhere, even inside a number."""
    return bool(_WIDE.search(line[-_NEAR:]) and _WIDE.search(following[:_NEAR]))
