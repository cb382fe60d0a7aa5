"""Parses again the sentences that hold a task's numbers."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import groupby

from swarm.state.document import Span
from swarm.state.facts import Sighting
from swarm.state.text.clauses import NumberToken, Sentence, parse
from swarm.state.text.language import language_of
from swarm.state.text.notation import Notation

_SEARCHED = 2000
_SAMPLE = 50  # Sentences that tell a source's language.


def sentences_in(sightings: Sequence[Sighting], sources: Set[str] | None = None) -> Iterator[Sentence]:
    """Those of prose, with each figure under its index."""
    prose = ((index, sighting) for index, sighting in enumerate(sightings) if sighting.cell is None)
    for source, of_source in groupby(prose, key=lambda pair: pair[1].evidence.source):
        if sources is not None and source not in sources:
            continue
        quotes = [
            (key[1], list(found)) for key, found in groupby(of_source, key=lambda p: (p[1].unit, p[1].evidence.quote))
        ]
        notation = Notation(language=language_of(" ".join(quote for quote, _ in quotes[:_SAMPLE])))
        for quote, found in quotes:
            numbers, position = [], 0
            for index, sighting in found:
                if span := _printed(sighting.evidence.text, quote, position):
                    numbers.append(NumberToken(index, span, sighting.claim))
                    position = span.end
            yield parse(quote, Span(0, len(quote)), numbers, notation)


def marked(quote: str, numbers: Mapping[str, str]) -> str:
    """On one line, with its key in brackets after each of these numbers, which are in order."""
    pieces, position = [], 0
    for key, text in numbers.items():
        if span := _printed(text, quote, position):
            pieces += [quote[position : span.end], f"[{key}]"]
            position = span.end
    return " ".join("".join([*pieces, quote[position:]]).split())


def _printed(text: str, quote: str, position: int) -> Span | None:
    """Where it next stands as a whole number."""
    while (start := quote.find(text, position, position + _SEARCHED)) >= 0:
        position = start + len(text)
        is_cut = (quote[start - 1 : start].isdigit() and text[0].isdigit()) or quote[position : position + 1].isdigit()
        if not is_cut:
            return Span(start, position)
    return None
