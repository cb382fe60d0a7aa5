"""Finds the clause of a sentence that belongs to a figure whose label is unsure.

In "Among seniors, 59% go online, and 47% of women have broadband" the first has "among seniors … go online", and the
second "among seniors … of women have broadband".
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from swarm.roles.aligner.sentences import sentences_in
from swarm.roles.research.answers.terms import telling
from swarm.roles.research.answers.vocabulary import PATTERNS
from swarm.state.facts import Sighting
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import Sentence
from swarm.state.text.labels import Terms
from swarm.state.text.times import Time

_RESPECTIVELY = patterns("rows").respectively
_MARK = compiled("[TBC]")
_PAUSE = compiled(r"[,;:—–()，。；：]")


class Clause(Struct, frozen=True):
    sighting: Sighting
    text: str
    tail: str  # The part of it that follows the figure.
    times: tuple[Time, ...]  # Of its whole sentence.
    is_change: bool


def clauses_of(sightings: Sequence[Sighting]) -> Iterator[Clause]:
    """`sightings` has all the figures of each sentence. One that shares its clause with another has none."""
    for sentence in sentences_in(sightings):
        if any(_RESPECTIVELY.search(figure.after) for figure in sentence.figures):
            continue
        times = tuple(dict.fromkeys(t for f in sentence.figures for t in (*f.times_before, *f.times_after)))
        for place, (figure, link) in enumerate(zip(sentence.figures, sentence.links, strict=True)):
            lead, tail = _lead(sentence, place), _tail(sentence, place)
            # Which of several times is a later figure's, only its label can tell.
            is_dated = not place or len(times) < 2
            if lead is not None and tail is not None and is_dated and link.role not in ("old", "other"):
                text = _MARK.sub(" ", f"{_scope(sentence)} {lead} {tail}")
                yield Clause(sightings[figure.index], text, tail, times, link.role in ("change", "multiple"))


def main_clause(sighting: Sighting, asked: Terms) -> str:
    """Of "A was 5 and we had 7 B", the half with the figure if that names it, and otherwise all."""
    quote = sighting.evidence.quote
    own = [part for part in PATTERNS.coordination.split(quote) if sighting.evidence.text in part]
    is_whole = len(own) == 1 and asked & telling(own[0]) and not PATTERNS.scope.match(quote)
    return own[0] if is_whole else quote


def _scope(sentence: Sentence) -> str:
    """An opening such as "Among seniors," holds for every figure."""
    opening = sentence.figures[0].before
    found = PATTERNS.scope.match(opening)
    return _PAUSE.split(opening, maxsplit=1)[0] if found else ""


def _lead(sentence: Sentence, place: int) -> str | None:
    figure = sentence.figures[place]
    before = PATTERNS.parenthesis.sub(" ", figure.before)
    *earlier, lead = PATTERNS.new_clause.split(before)
    # With no subject of its own it is about the same thing as the figure before it.
    is_count = figure.claim.unit is None and figure.claim.step == 1
    is_own = bool(earlier) and (bool(lead.strip(" (")) or is_count or PATTERNS.whose.match(figure.after) is not None)
    return lead if is_own or not place else None


def _tail(sentence: Sentence, place: int) -> str | None:
    figure = sentence.figures[place]
    after = figure.after.removeprefix(")") if figure.before.endswith("(") else figure.after
    is_last = place == len(sentence.figures) - 1
    if not is_last:
        after = PATTERNS.new_clause.sub(";", after)
    tail, *rest = _PAUSE.split(after)
    if not (rest or is_last):
        return None
    return " ".join([tail, *(part for part in rest[:1] if PATTERNS.scope.match(part.strip()))])
