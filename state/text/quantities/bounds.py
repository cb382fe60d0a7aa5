"""Words such as "about" and "or more", which say that a value is not exact."""

import re
from functools import cache
from typing import cast

from swarm.state.facts import Bound
from swarm.state.lang import DEFAULT, any_of, lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.quantities.quantity import PartialQuantity
from swarm.state.text.quantities.vocabulary import ALPHA, DURATIONS

_REACH = 28


class _Patterns:
    def __init__(self, language: str) -> None:
        words = lexicon("numbers", language)
        self.before, self.after = (
            cast(dict[str, Bound], words.spellings(f"bounds_{at}")) for at in ("before", "after")
        )
        self.spanning = words.words("bounds_that_span_time")
        said = any_of([*self.before, *words.words("not_bounds")])
        self.closing = compiled(rf"(?:(?<![{ALPHA}])|(?![{ALPHA}]))((?i:{said})) ?\Z")
        self.opening = compiled(
            rf" ?((?ai:{any_of(self.after)}))(?!{words.source('no_bound_after')})"
            rf"|(?:\+|{words.source('plus')})(?! ?[0-9$]|/-)"
        )


_patterns = cache(_Patterns)


def bound_of(reading: PartialQuantity, text: str, language: str) -> Bound | None:
    patterns = _patterns(language)
    if before := patterns.closing.search(text, max(0, reading.start - _REACH), reading.start):
        word = before[1].lower()
        if word in patterns.before and not (word in patterns.spanning and reading.unit in DURATIONS):
            return patterns.before[word]
    if after := patterns.opening.match(text, reading.end):
        return patterns.after[after[1].lower()] if after[1] else "at_least"
    return reading.bound


def closing_bound(text: str, language: str = DEFAULT) -> re.Match[str] | None:
    """The words of a bound that end `text`, which runs up to a number."""
    return _patterns(language).closing.search(text, max(0, len(text) - _REACH))
