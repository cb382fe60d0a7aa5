"""A sentence cut into runs: a name, and the figures that hang on it.

"Revenue rose 7% to $21 million from $20 million, driven by a $2 million rise in fees" has a run of three figures and
a run of one. This needs no subject from the extractor, since a table's row is to say what the name is.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from swarm.roles.aligner import wording
from swarm.roles.aligner.mentions import Mention
from swarm.roles.aligner.wording import listed
from swarm.state.document import Span
from swarm.state.facts import Sighting
from swarm.state.lang import patterns
from swarm.state.text.clauses import Figure, Link, Number, Sentence, parse
from swarm.state.text.language import language_of
from swarm.state.text.notation import Notation

_REACH = 300  # Characters in which a name is looked for.
_SEARCHED = 2000
_REMEMBERED = 60  # Words.
_SAMPLE = 50  # Sentences that tell a source's language.
_TIES = wording.LINKS - listed("loose_ends")
_MARKS = re.compile("[APDXUTBC]")
_ASIDE = re.compile(r"\([^()]*\)")
_PAUSE = re.compile(r"(?<!\d),|,(?! ?\d)|[;:()，。]|\.(?!\d)")


@dataclass(slots=True, eq=False)
class Said(Mention):
    is_plain: bool  # Nothing after it, such as "of fees" or "per share", makes it something else.
    move: str = ""  # For a change, the word that says which way it went.
    way: int = 0  # 1 or -1 if that word surely means up or down.


@dataclass(slots=True)
class Run:
    clause: list[str]  # The words before its first figure. Empty if they belong to the figure before.
    earlier: list[str]  # Those of the whole sentence so far.
    is_first: bool
    figures: list[Said] = field(default_factory=list)
    name_after: list[str] = field(default_factory=list)  # As in "we had $5 million of commercial paper".

    @property
    def phrase(self) -> list[str]:
        """What follows the last word such as "including" or "offset"."""
        return list(takewhile(lambda word: word not in listed("turns"), reversed(self.clause)))[::-1]


def sentences_in(sightings: Sequence[Sighting]) -> Iterator[Sentence]:
    """Those of prose, with each figure under its index."""
    prose = ((index, sighting) for index, sighting in enumerate(sightings) if sighting.cell is None)
    for _, of_source in groupby(prose, key=lambda pair: pair[1].evidence.source):
        quotes = [
            (key[1], list(found)) for key, found in groupby(of_source, key=lambda p: (p[1].unit, p[1].evidence.quote))
        ]
        notation = Notation(language=language_of(" ".join(quote for quote, _ in quotes[:_SAMPLE])))
        for quote, found in quotes:
            numbers, position = [], 0
            for index, sighting in found:
                if span := _printed(sighting.evidence.text, quote, position):
                    numbers.append(Number(index, span, sighting.claim))
                    position = span.end
            yield parse(quote, Span(0, len(quote)), numbers, notation)


def runs_in(sightings: Sequence[Sighting]) -> Iterator[Run]:
    for sentence in sentences_in(sightings):
        words = patterns("rows", sentence.grammar.language, ignore_case=False)
        sentence = sentence.without(_ASIDE, keep=_only_links).without(words.relative_clause)
        yield from _runs(sentence, sightings)


def _only_links(aside: str) -> bool:
    return wording.LINKS.issuperset(set(_words(aside)) - listed("scales"))


def _words(marked: str) -> list[str]:
    return wording.tokens(_MARKS.sub(" ", marked))


def _runs(sentence: Sentence, sightings: Sequence[Sighting]) -> list[Run]:
    runs: list[Run] = []
    earlier: list[str] = []
    spaced = sentence.grammar.spaced
    for figure, link in zip(sentence.figures, sentence.links, strict=True):
        before = figure.before[-_REACH:]
        words = _words(before)
        earlier = (earlier + words)[-_REMEMBERED:]
        last = runs[-1].figures[-1] if runs else None
        if last is None or not (link.is_exact or wording.LINKS.issuperset(words) or _resumes(link, runs[-1])):
            is_tied = not last or not spaced or before.rstrip().endswith(":") or words[-1] in _TIES
            runs.append(Run(_clause(before) if is_tied else [], earlier, is_first=last is None or not spaced))
            last = None
        tail = _words(_PAUSE.split(figure.after[:_REACH], maxsplit=1)[0])
        narrowing = list(takewhile(lambda word: word not in listed("reasons"), tail))
        is_plain = not wording.words.has_parts.match(figure.after) and wording.LINKS.issuperset(
            set(narrowing) - listed("cash")
        )
        if narrowing[1:] and narrowing[0] in listed("of") and _only_has(runs[-1].clause):
            runs[-1].name_after = narrowing[1:]
        move = _move(figure, link, tail, last)
        way = sentence.grammar.way(move) if move in listed("sure_ways") else 0
        runs[-1].figures.append(Said(figure.index, sightings[figure.index], figure.claim, is_plain, move, way))
    return runs


def _only_has(clause: list[str]) -> bool:
    """Whether it says no more than "we had". To repay $5 million of debt is not to have it."""
    return bool(clause) and clause[-1] in listed("having") and not wording.name_of(clause[:-1])


def _move(figure: Figure, link: Link, tail: list[str], last: Said | None) -> str:
    if figure.claim.meaning.kind != "change":
        return ""
    # "5% higher than a rival's" is no change over time.
    if tail and tail[0] in listed("comparatives") and not wording.LINKS.issuperset(set(tail[1:]) - listed("than")):
        return ""
    return link.move or (last.move if last else "")


def _resumes(link: Link, run: Run) -> bool:
    """In "was 5, or 9% of sales, compared to 4", the comparison goes back to the first figure."""
    return len(run.figures) > 1 and link.continues and link.role in ("old", "other", "change") and not link.label


def _printed(text: str, quote: str, position: int) -> Span | None:
    """Where it next stands as a whole number."""
    while (start := quote.find(text, position, position + _SEARCHED)) >= 0:
        position = start + len(text)
        is_cut = (quote[start - 1 : start].isdigit() and text[0].isdigit()) or quote[position : position + 1].isdigit()
        if not is_cut:
            return Span(start, position)
    return None


def _clause(before: str) -> list[str]:
    """The last clause that names anything."""
    clauses = map(_words, reversed(wording.words.clause_end.split(_ASIDE.sub(" ", before))))
    return next((words for words in clauses if not wording.LINKS.issuperset(words)), [])
