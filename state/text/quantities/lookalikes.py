"""Masks numbers that are not quantities: dates, times, references, list marks, addresses and names."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from swarm.state.lang import lexicon
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.quantities.numerals import number_words
from swarm.state.text.quantities.quantity import PartialQuantity
from swarm.state.text.quantities.vocabulary import ALPHA

_AT_FIGURE = compiled(r"[0-9'(\[〔【+](?<![0-9]{2})")
_REACH = 32
_WORD_BEFORE = compiled(rf"(?<![\w&'.])([{ALPHA}][\w&'.]*)([ -])\Z")
_WORD_AFTER = compiled(rf"[ -]([{ALPHA}]+)")
_GLUED_AFTER = compiled(r"[A-Za-z_@]|-[A-Z](?![a-z])")
_SUFFIX = compiled(r"\.[a-z]{2,4}\b")  # Of a file's or a host's name.
_MAX_BARE_DIGITS = 9


class _Group:
    """Patterns that start at the same kind of place. One joint pattern rules out most places for all of them."""

    def __init__(self, patterns: list[str]) -> None:
        self.patterns = patterns

    def spans(self, text: str, starts: list[int]) -> Iterator[tuple[int, int]]:
        """As `finditer` of each pattern would give them."""
        if starts := [start for start in starts if self._any.match(text, start)]:
            for pattern in self._each:
                end = 0
                for start in starts:
                    if start >= end and (found := pattern.match(text, start)):
                        yield start, (end := found.end())

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return compiled("|".join(self.patterns))

    @cached_property
    def _each(self) -> list[re.Pattern[str]]:
        return list(map(compiled, self.patterns))


class Lookalikes:
    """Trying every pattern at every character would take most of the time, so they are grouped by their start."""

    def __init__(self, language: str) -> None:
        words = lexicon("numbers", language)
        self.groups = {
            at: _Group(words.each(f"names_{at}")) for at in ("at_figure", "at_word", "at_either", "unspaced")
        }
        self._at_word = compiled(
            rf"(?<![{ALPHA}])(?=[{ALPHA}.]++(?:{words.source('year_word')}| [a-zN]+\.?:?)?[ '/-]{{0,2}}[0-9]"
            rf"|{number_words(language).opening})|(?=http|www|doi:|arXiv)|[§#№¶]"
        )
        self._at_unspaced = compiled(words.source("name_starts") + '|[“"]')
        self._references, self._counted = words.words("references"), words.words("counted")
        self._year_cues, self._old_year_cues = words.words("year_cues"), words.words("old_year_cues")
        self._far_year_cues = words.words("far_year_cues")
        self._pronoun_cues = words.words("pronoun_cues")
        self._after_a_pronoun = words.words("after_a_pronoun")
        self._no_name = compiled(words.source("no_name"))
        self._function_words = lexicon("words", language).words("function_words")
        self._months = lexicon("time", language).words("months")

    def mask(self, text: str) -> bytearray:
        """One byte for each character, set where a number would be no quantity."""
        masked = bytearray(len(text))
        figures, words = ([found.start() for found in at.finditer(text)] for at in (_AT_FIGURE, self._at_word))
        starts = {"at_figure": figures, "at_word": words, "at_either": sorted(figures + words)}
        if has_han(text):
            starts["unspaced"] = [found.start() for found in self._at_unspaced.finditer(text)]
        for name, places in starts.items():
            for start, end in self.groups[name].spans(text, places):
                masked[start:end] = b"\1" * (end - start)
        return masked

    def is_name_or_year(self, reading: PartialQuantity, text: str) -> bool:
        """Whether the words around a numeral in digits show that it counts nothing."""
        before = text[reading.start - 1 : reading.start]
        if (before.isalpha() and not has_han(before) and text[reading.start].isalnum()) or before == "_":
            return True
        if _GLUED_AFTER.match(text, reading.end) and text[reading.end - 1].isdigit() and reading.unit is None:
            return True
        if not reading.bare:
            return False
        printed = text[reading.start : reading.end]
        previous, word = _word_before(reading, text)
        if previous and previous[2] == "-" and word.lower() not in self._function_words:
            return True
        if not printed.isdigit():
            return False
        following = _word_after(reading, text)
        if len(printed) == 4 and 1900 <= reading.number < 2100:
            is_sample = text[max(0, reading.start - 2) : reading.start].strip() == "="
            return not is_sample and (word.lower() in self._year_cues or following not in self._counted)
        if len(printed) == 4 and 1400 <= reading.number < 1900 and word.lower() in self._old_year_cues:
            return following not in self._counted
        if len(printed) == 4 and 2100 <= reading.number <= 2200 and word.lower() in self._far_year_cues:
            return following not in self._counted
        if len(printed) > _MAX_BARE_DIGITS:
            return True
        if not previous or len(printed) > 5 or following in self._counted or not self._is_proper(word):
            return False
        # "Index 500" is a name, but a line such as "Stores 500" is a label and its value.
        return previous.start() > 0 or bool(following)

    def is_pronoun(self, reading: PartialQuantity, text: str) -> bool:
        """Whether a number word counts nothing, as in "no one", "one of them" and "Formula One"."""
        if not reading.bare:
            return False
        previous, word = _word_before(reading, text)
        if word.lower() in self._references or (previous and previous[2] == "-") or _SUFFIX.match(text, reading.end):
            return True
        if text[reading.start].isupper() and previous and not word.endswith("."):
            return True
        if reading.number > 1:
            return False
        if text[reading.end : reading.end + 1] in ("-", "'"):
            return True
        following = _word_after(reading, text)
        is_alone = not following or following in self._function_words or following in self._after_a_pronoun
        return reading.number == 1 and (word.lower() in self._pronoun_cues or is_alone)

    def _is_proper(self, word: str) -> bool:
        lower = word.lower()
        if word == lower or word.endswith(".") or lower in self._months:
            return False
        return lower not in self._function_words and not self._no_name.fullmatch(lower)


lookalikes = cache(Lookalikes)


def _word_before(reading: PartialQuantity, text: str) -> tuple[re.Match[str] | None, str]:
    found = _WORD_BEFORE.search(text, max(0, reading.start - _REACH), reading.start)
    return found, found[1] if found else ""


def _word_after(reading: PartialQuantity, text: str) -> str:
    found = _WORD_AFTER.match(text, reading.end, reading.end + _REACH)
    return found[1].lower() if found else ""
