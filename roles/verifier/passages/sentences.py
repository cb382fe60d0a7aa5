"""The sentences of a passage that hold a number, with the word patterns of their language."""

import re
from functools import cache
from itertools import groupby

from swarm.state.document import Unit
from swarm.state.facts import Candidate
from swarm.state.lang import UNSPACED, Patterns, patterns
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import NumberToken, Sentence, parse
from swarm.state.text.quantities.vocabulary import DURATIONS

_STRETCHES = DURATIONS - {"day", "hour"}
UNSPACED_WORDS = patterns("arithmetic", UNSPACED, ignore_case=False)


class PassageSentence(Sentence, frozen=True):
    """A sentence with its place among the others."""

    paragraph: int
    follows: bool  # No other sentence stands between it and the last one with a number.


def words_of(sentence: Sentence) -> Patterns:
    return patterns("arithmetic", sentence.grammar.language, ignore_case=False)


def forms_of(sentence: Sentence, key: str) -> list[re.Pattern[str]]:
    """The patterns of one entry one by one, each with its own groups."""
    return _forms(sentence.grammar.language, key)


@cache
def _forms(language: str, key: str) -> list[re.Pattern[str]]:
    return list(map(compiled, patterns("arithmetic", language).lexicon.each(key)))


def sentences_of(unit: Unit, candidates: dict[int, Candidate]) -> list[PassageSentence]:
    found: list[PassageSentence] = []
    paragraph, position = 0, unit.body.start
    ordered = sorted(candidates.items(), key=lambda item: item[1].span)
    for quote, group in groupby(ordered, lambda item: item[1].quote):
        between, position = unit.text[position : quote.start], quote.end
        paragraph += "\n" in between
        numbers = [NumberToken(index, c.span, c.claim) for index, c in group if c.claim.unit not in _STRETCHES]
        said = parse(unit.text, quote, numbers, unit.notation)
        found.append(PassageSentence(said.grammar, said.gaps, said.figures, said.text, paragraph, not between.strip()))
    return found
