"""Finds which figures of a sentence are changes, and the direction of each."""

from functools import lru_cache

from swarm.roles.summarizer.prose_checks import words
from swarm.state.document import Span
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import NumberToken, Sentence, parse
from swarm.state.text.notation import PLAIN
from swarm.state.text.quantities import scan

_MOVE_BEFORE = compiled(rf"({words.MOVE}){words.PACK.source('to_its_figure')}\Z")
_MOVE_AFTER = words.anywhere("move_after")
_COMPARED = ((1, words.anywhere("more_by", r"\Z")), (-1, words.anywhere("less_by", r"\Z")))
_REACH = 48


def change_way(text: str, span: Span) -> int:
    """1 for the figure of "rose 5%", -1 for that of "a 5% fall", and 0 for a level, as in "rose to 5%"."""
    return next((way for own, way in _ways(text) if own.start < span.end and span.start < own.end), 0)


@lru_cache(maxsize=256)
def _ways(text: str) -> list[tuple[Span, int]]:
    text = words.NO_WAY.sub(lambda found: "_" * len(found[0]), text)
    numbers = [NumberToken(n, found.span, found.claim()) for n, found in enumerate(scan(text))]
    sentence = parse(text, Span(0, len(text)), numbers, PLAIN)
    spans = [numbers[figure.index].span for figure in sentence.figures]
    return [(span, _way(sentence, n, text[span.end :])) for n, span in enumerate(spans)]


def _way(sentence: Sentence, place: int, after: str) -> int:
    figure, link = sentence.figures[place], sentence.links[place]
    if link.role == "change" and (way := sentence.grammar.way(link.move)):
        return way
    # A model has more words for a move than the parser knows, and none of them may pass a change off as a level.
    before = figure.before[-_REACH:]
    if found := _MOVE_BEFORE.search(before):
        return words.WAYS[found[1]]
    if (found := _MOVE_AFTER.match(after)) and (said := words.DIRECTION.search(found[0])):
        return words.WAYS[said[0].lower()]
    return next((way for way, pattern in _COMPARED if pattern.search(before)), 0)
