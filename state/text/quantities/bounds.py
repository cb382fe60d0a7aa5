"""Words such as "about" and 以上, which say that a value is not exact."""

import re

from swarm.state.facts import Bound
from swarm.state.text.folding import any_of
from swarm.state.text.quantities import chinese, english
from swarm.state.text.quantities.affixes import DURATIONS
from swarm.state.text.quantities.quantity import Reading

_SIGNS: dict[str, Bound] = {"~": "about", "≈": "about", ">": "more_than", "≥": "at_least", ">=": "at_least"}
_SIGNS |= {"<": "less_than", "≤": "at_most", "<=": "at_most"}
_BEFORE = _SIGNS | {
    word: bound for table in (english.BOUNDS_BEFORE, chinese.BOUNDS_BEFORE) for bound in table for word in table[bound]
}
_AFTER = {
    word: bound for table in (english.BOUNDS_AFTER, chinese.BOUNDS_AFTER) for bound in table for word in table[bound]
}
_REACH = 28
_NOT_BOUNDS = chinese.NOT_BOUNDS | {f"{verb} up to" for verb in ("went", "moved", "add", "adds", "added", "adding")}
_NOT_BOUNDS |= {f"{change} over" for change in ("increase", "decrease", "growth", "improvement", "%")}
_NOT_BOUNDS |= {f"{size} {way} than" for size in ("%", "million", "billion", "points") for way in ("higher", "lower")}
BOUND_BEFORE = re.compile(rf"(?:(?<![A-Za-z])|(?![A-Za-z]))((?ai:{any_of([*_BEFORE, *_NOT_BOUNDS])})) ?\Z")
_BOUND_AFTER = re.compile(rf" ?((?ai:{any_of(_AFTER)}))(?![A-Za-z]| than)|(?:\+|-plus)(?! ?[0-9$])")
_TIME_UNITS = frozenset(DURATIONS.values())


def bound_of(reading: Reading, text: str) -> Bound | None:
    if before := BOUND_BEFORE.search(text, max(0, reading.start - _REACH), reading.start):
        word = before[1].lower()
        is_stretch_of_time = word in ("over", "近") and reading.unit in _TIME_UNITS  # "paid over five years"
        if word in _BEFORE and not is_stretch_of_time:
            return _BEFORE[word]
    if after := _BOUND_AFTER.match(text, reading.end):
        return _AFTER[after[1].lower()] if after[1] else "at_least"
    return reading.bound


def closing_bound(text: str) -> re.Match[str] | None:
    """The words of a bound that end `text`, which runs up to a number."""
    return BOUND_BEFORE.search(text, max(0, len(text) - _REACH))
