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
from swarm.state.facts import Sighting
from swarm.state.text.folding import has_han

_REACH = 300  # Characters in which a name is looked for.
_SEARCHED = 2000
_REMEMBERED = 60  # Words.
_TIES = wording.LINKS - wording.LOOSE_ENDS
_ASIDE = re.compile(r"\([^()]*\)")
_RELATIVE = re.compile(
    r", which [^,\d]{1,200}(?:, [^,\d]{1,80}){0,4}?,(?= (?:was|were|totall?ed|increased|decreased) )"
)
_PAUSE = re.compile(r"(?<!\d),|,(?! ?\d)|[;:()，。；（]|\.(?!\d)")
_OF = ("of", "in", "on")
_TO_A_LEVEL = ("to", "from", "at")


@dataclass(slots=True, eq=False)
class Said(Mention):
    is_change: bool
    is_plain: bool  # Nothing after it, such as "of fees" or "per share", makes it something else.
    move: str = ""  # For a change, the word that says which way it went.


@dataclass(slots=True)
class Run:
    clause: list[str]  # The words before its first figure. Empty if they belong to the figure before.
    earlier: list[str]  # Those of the whole sentence so far.
    is_first: bool
    figures: list[Said] = field(default_factory=list)
    name_after: list[str] = field(default_factory=list)  # As in "we had $5 million of commercial paper".

    @property
    def phrase(self) -> list[str]:
        return _phrase(self.clause)


def runs_in(sightings: Sequence[Sighting]) -> Iterator[Run]:
    prose = ((index, sighting) for index, sighting in enumerate(sightings) if sighting.cell is None)
    for (*_, quote), found in groupby(prose, key=lambda p: (p[1].evidence.source, p[1].unit, p[1].evidence.quote)):
        yield from _runs(quote, list(found))


def _runs(quote: str, found: list[tuple[int, Sighting]]) -> list[Run]:
    quote = _ASIDE.sub(lambda aside: aside[0] if wording.LINKS.issuperset(_unscaled(aside[0])) else " ", quote)
    quote = _RELATIVE.sub(" ", quote)
    placed, gaps, position = [], [], 0
    for index, sighting in found:
        if printed := _printed(sighting.evidence.text, quote, position):
            placed.append((index, sighting))
            gaps.append(quote[position : printed[0]])
            position = printed[1]
    gaps.append(quote[position:])
    runs: list[Run] = []
    earlier: list[str] = []
    for (index, sighting), gap, after in zip(placed, gaps, gaps[1:], strict=False):
        before = gap[-_REACH:]
        words = wording.tokens(before)
        earlier = (earlier + words)[-_REMEMBERED:]
        last = runs[-1].figures[-1] if runs else None
        if last is None or not (wording.LINKS.issuperset(words) or _resumes(before, runs[-1])):
            is_tied = not last or has_han(before) or before.rstrip().endswith(":") or words[-1] in _TIES
            runs.append(Run(_clause(before) if is_tied else [], earlier, is_first=last is None or has_han(before)))
            last = None
        tail = wording.tokens(_PAUSE.split(after[:_REACH], maxsplit=1)[0])
        is_change = _is_change(before, words, tail, last)
        narrowing = list(takewhile(lambda word: word not in wording.REASONS, tail))
        has_parts = tail[:2] == ["of", "which"]
        is_plain = not has_parts and wording.LINKS.issuperset(word for word in narrowing if word != "cash")
        if narrowing[1:] and narrowing[0] in _OF and _only_has(runs[-1].clause):
            runs[-1].name_after = narrowing[1:]
        move = _move(before, words, tail, last) if is_change else ""
        runs[-1].figures.append(Said(index, sighting, "", sighting.claim, is_change, is_plain, move))
    return runs


def _only_has(clause: list[str]) -> bool:
    """Whether it says no more than "we had". To repay $5 million of debt is not to have it."""
    return bool(clause) and clause[-1] in wording.HAVING and not wording.name_of(clause[:-1])


def _move(before: str, words: list[str], tail: list[str], last: Said | None) -> str:
    if has_han(before):
        return found[0].rstrip().rstrip("了约为") if (found := wording.HAN_MOVED.search(before)) else ""
    if tail and tail[0] in wording.COMPARATIVES:  # "5% higher than a rival's" is no change over time.
        return tail[0] if wording.LINKS.issuperset(set(tail[1:]) - {"than"}) else ""
    near = [*takewhile(wording.LINKS.__contains__, reversed(words)), *tail[:1]]
    return next((word for word in near if word in wording.MOVES), last.move if last else "")


def _resumes(before: str, run: Run) -> bool:
    """In "was 5, or 9% of sales, compared to 4", the comparison goes back to the first figure."""
    words = wording.tokens(before.partition(", ")[2])
    return len(run.figures) > 1 and wording.LINKS.issuperset(words) and not wording.COMPARING.isdisjoint(words)


def _unscaled(aside: str) -> set[str]:
    return set(wording.tokens(aside)) - wording.SCALES


def _printed(text: str, quote: str, position: int) -> tuple[int, int] | None:
    """Where it next stands as a whole number."""
    while (start := quote.find(text, position, position + _SEARCHED)) >= 0:
        position = start + len(text)
        if (
            not (quote[start - 1 : start].isdigit() and text[0].isdigit())
            and not quote[position : position + 1].isdigit()
        ):
            return start, position
    return None


def _phrase(clause: list[str]) -> list[str]:
    """What follows the last word such as "including" or "offset"."""
    return list(takewhile(lambda word: word not in wording.TURNS, reversed(clause)))[::-1]


def _clause(before: str) -> list[str]:
    """The last clause that names anything."""
    clauses = map(wording.tokens, reversed(wording.CLAUSE_END.split(_ASIDE.sub(" ", before))))
    return next((words for words in clauses if not wording.LINKS.issuperset(words)), [])


def _is_change(before: str, words: list[str], tail: list[str], last: Said | None) -> bool:
    if has_han(before):
        return bool(wording.HAN_MOVED.search(before))
    if tail and tail[0] in wording.COMPARATIVES:
        return True
    links = [word for word in takewhile(wording.LINKS.__contains__, reversed(words)) if word not in wording.TIMES]
    for word in links:
        if word in _TO_A_LEVEL:
            return False
        if word in wording.MOVES:
            return True
    if tail and tail[0] in wording.MOVES - {"up", "down", "increased", "decreased"}:
        return True
    if last:
        return last.is_change and set(links) <= {"or", "and", "by", "approximately", "about"}
    return not wording.MOVES.isdisjoint(_phrase(_clause(before)))  # "The increase in revenue was"
