"""Sentence boundaries. A line break always ends a sentence."""

import re
from collections.abc import Iterator

from swarm.state.document import Span
from swarm.state.lang import lexicon
from swarm.state.lang.forms import HAN
from swarm.state.precompiled import compiled

MAX_SENTENCE = 1200
_WORDS = lexicon("words")
_LOOK = 16  # Characters on either side of a full stop that decide what it is.

_CLOSERS = r"""["'”’»)\]）】」』》]{0,4}"""
_NOTE_MARK = r"(?:\[\d{1,3}\]|[⁰¹²³⁴-⁹⁽⁾]{1,6})?"
_END = compiled(
    rf"\n|[。！？｡]+{_CLOSERS}|[!?]{_CLOSERS}(?=[\s{HAN}])|\.{_CLOSERS}{_NOTE_MARK}(?=\s)|(?<=[{HAN}])[.．](?=[{HAN}])"
)
_LAST_WORD = compiled(r"[A-Za-z0-9%.]*\Z")
_NEXT_WORD = compiled(r"""\s*["'“‘(]?(\w+|\S?)""")
_INITIALS = compiled(r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
_LIST_NUMBER = compiled(rf"\s*(?:(?i:{_WORDS.source('numbered')}) )?S?\d{{1,2}}[A-C]?(?:\.\d{{1,2}})*")
_LEADING = _WORDS.pattern("leading_abbreviations")
_ABBREVIATION = _WORDS.pattern("abbreviations")
_OPENER = compiled(_WORDS.source("openers"))
_AFTER_ORDINAL = _WORDS.pattern("after_an_ordinal")

_NUMERAL = rf"(?:\d|{_WORDS.source('numeral')})"
_NO_SCALE_NEXT = rf"(?!(?i:{_WORDS.source('after_a_number')})\b)"
# Where to cut text that has no sentence end, best first. None of them falls inside a number.
_CUTS = (
    compiled(r"；|;(?=\s)"),
    compiled(r"(?<!\d)，|，(?!\d)|,(?=\s)"),
    compiled(rf"(?<=[a-z]{{2}})\s(?=[A-Za-z]){_NO_SCALE_NEXT}"),
    compiled(rf"(?<=[\d%])\s(?=[A-Za-z]{{4}}|[$€£]){_NO_SCALE_NEXT}|(?<=[.,]\d)\s|(?<=[.,]\d\d)\s|(?<=%)\s"),
    compiled(rf"(?<!{_NUMERAL})(?!{_NUMERAL})\w(?=(?:(?!{_NUMERAL})\w){{2}})"),
    compiled(r"(?<=\d)\s(?=\d)(?!\d{3}(?!\d))|(?<=\d{4})\s(?=\d)|[、|]"),
)
_SPACE = compiled(r"\s")


def sentences(text: str) -> list[Span]:
    """The sentences of `text` in order, without the white space around them.

    Text that runs past `MAX_SENTENCE` characters without an end is cut at a clause or a word, never in a number.
    """
    spans: list[Span] = []
    start = 0
    for end in _END.finditer(text):
        if end.group()[0] != "." or _is_full_stop(text, start, end):
            spans.extend(_capped(text, start, end.end()))
            start = end.end()
    spans.extend(_capped(text, start, len(text)))
    return spans


def sentences_within(text: str, within: Span) -> list[Span]:
    """Those of `text[within]`, with spans that count in `text`."""
    return [Span(within.start + found.start, within.start + found.end) for found in sentences(within.of(text))]


def _is_full_stop(text: str, start: int, stop: re.Match[str]) -> bool:
    at = stop.start()
    before = _LAST_WORD.search(text, max(start, at - _LOOK), at)
    after = _NEXT_WORD.match(text, stop.end(), stop.end() + _LOOK)
    word, following = before.group() if before else "", after.group(1) if after else ""
    if _LEADING.fullmatch(word) or (at - start <= _LOOK and _LIST_NUMBER.fullmatch(text, start, at)):
        return False
    if word.isdigit() and len(word) < 3 and _AFTER_ORDINAL.fullmatch(following):
        return False
    if _ABBREVIATION.fullmatch(word) or _INITIALS.fullmatch(word):
        return bool(_OPENER.fullmatch(following))
    if following.islower():
        # A short word before a lower-case one is most likely an abbreviation that the lists do not have.
        return len(word) > 5 or word[-1:].isdigit() or word.endswith("%")
    return following != "."


def _capped(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        cut = _cut(text, start, end) if end - start > MAX_SENTENCE else end
        part = text[start:cut]
        if stripped := part.strip():
            first = start + len(part) - len(part.lstrip())
            yield Span(first, first + len(stripped))
        start = cut


def _cut(text: str, start: int, end: int) -> int:
    limit = start + MAX_SENTENCE
    for rule in _CUTS:
        # The search runs past the limit, so that a rule sees what follows the last place that it may choose.
        found = rule.finditer(text, start + MAX_SENTENCE // 2, min(end, limit + _LOOK))
        if places := [place.end() for place in found if place.end() <= limit]:
            return places[-1]
    space = _SPACE.search(text, limit, end)
    return space.end() if space else end
