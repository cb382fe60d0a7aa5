"""The words that the checks look for, from each pack's `summaries.toml`. Patterns expect folded text."""

import re
from collections.abc import Iterable

from swarm.state.lang import DEFAULT, UNSPACED, Lexicon, any_of, lexicon
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.tokens import FUNCTION_WORDS

PACK = lexicon("summaries")
_MOVES = Lexicon("sentence", (DEFAULT,))  # Those for Chinese have single characters, which are parts of names too.


def _pattern(words: Iterable[str]) -> str:
    """Any one of these, and one of a language with spaces only as a whole word."""
    spaced, han = ([word for word in words if has_han(word) == script] for script in (False, True))
    return rf"(?:(?<![A-Za-z])(?ai:{any_of(spaced)})(?![A-Za-z])|{any_of(han)})"


def anywhere(key: str, after: str = "") -> re.Pattern[str]:
    """An entry that sets its own word boundaries."""
    return compiled(PACK.source(key) + after, re.IGNORECASE)


ROSE, FELL = ((_MOVES.words(key) | PACK.words(key)) - PACK.words("no_move") for key in ("rose", "fell"))
HIGHER, LOWER = PACK.words("higher"), PACK.words("lower")
WAYS = dict.fromkeys(ROSE | HIGHER, 1) | dict.fromkeys(FELL | LOWER, -1) | dict.fromkeys(PACK.words("flat"), 0)
MOVE = _pattern(ROSE | FELL)
DIRECTION = compiled(_pattern(WAYS.keys() | PACK.words("no_way")))
NO_WAY, CHANGE, LOSS, GAIN, FORECAST = map(PACK.pattern, ("no_way", "change", "loss", "gain", "forecast"))
NEGATION, NO_NUMBER, PER = anywhere("negation"), PACK.pattern("no_number"), anywhere("per")
NUMBER = compiled(rf"\d+(?:[.,]\d+)*|{PACK.source('number')}", re.IGNORECASE)
LINK = compiled(
    rf"://|www\.|[a-z0-9]@[a-z0-9]|[a-z0-9]\.[a-z]{{2,}}(?![a-z])|[\[【〔]|(?<![a-z])S[0-9]|{PACK.source('page')}",
    re.IGNORECASE,
)
RESPECTIVELY = compiled(Lexicon("sentence", (DEFAULT, UNSPACED)).source("respectively"), re.IGNORECASE)
FILLER = FUNCTION_WORDS | PACK.words("fillers") | frozenset(WAYS)
