"""A passage as patterns see it: sentences in lower case, with one capital letter for each number.

A is an amount, P a percentage, D a number of points, X a multiple, and U a number that takes no part in arithmetic.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby

from swarm.roles.verifier.passages import chinese, english
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Claim
from swarm.state.text.folding import fold, has_han
from swarm.state.text.quantities.affixes import DURATIONS
from swarm.state.text.quantities.bounds import closing_bound

_KINDS: dict[str | None, str] = {"%": "P", "pp": "D", "bps": "D", "point": "D", "times": "X"}
_STRETCHES = frozenset(DURATIONS.values()) - {"day", "hour"}
_NOTE_MARK = re.compile(r"\[\d{1,3}\]|[*†‡•“”\"]")
_LETTER = re.compile("[APDXU]")
_JOINED = re.compile(r",? and |, |[、和及与]")
_RESPECTIVELY = re.compile("respectively|分别")


@dataclass(frozen=True, slots=True)
class Figure:
    index: int  # In the job's list.
    kind: str
    claim: Claim
    text: str
    before: str  # The words back to the number before it, or to the start of its sentence.
    after: str
    at: int  # Its place in the sentence's text.

    @property
    def value(self) -> Decimal:
        return self.claim.value

    def is_like(self, other: "Figure") -> bool:
        return self.kind == other.kind and self.claim.unit == other.claim.unit


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    figures: tuple[Figure, ...]
    is_chinese: bool
    paragraph: int
    follows: bool  # No other sentence stands between it and the last one with a number.

    def lists(self) -> list[list[Figure]]:
        """Its numbers, with those of "5, 6 and 7" together."""
        runs: list[list[Figure]] = []
        for figure in self.figures:
            if runs and figure.is_like(runs[-1][-1]) and _JOINED.fullmatch(figure.before):
                runs[-1].append(figure)
            else:
                runs.append([figure])
        return runs

    def strands(self) -> list["Sentence"]:
        """ "5 and 6, up from 3 and 4, respectively" says two things. Any other sentence is its own one strand."""
        runs = self.lists() if _RESPECTIVELY.search(self.text) else []
        if len(runs) < 2 or len(sizes := {len(run) for run in runs}) > 1 or sizes == {1}:
            return [self]
        gaps = [re.sub(",? respectively|分别", "", gap) for gap in (*(r[0].before for r in runs), runs[-1][-1].after)]
        return [self._of(list(strand), gaps) for strand in zip(*runs, strict=True)]

    def without(self, aside: re.Pattern[str]) -> "Sentence":
        """The sentence with every match cut out, and the numbers in it."""
        cuts = [found.span() for found in aside.finditer(self.text)]
        if not cuts:
            return self
        kept = [figure for figure in self.figures if not any(start <= figure.at < end for start, end in cuts)]
        return self._of(kept, _LETTER.split(aside.sub("", self.text)))

    def _of(self, figures: list[Figure], gaps: list[str]) -> "Sentence":
        text, placed = gaps[0], []
        for figure, before, after in zip(figures, gaps, gaps[1:], strict=False):
            placed.append(replace(figure, before=before, after=after, at=len(text)))
            text += figure.kind + after
        return replace(self, text=text, figures=tuple(placed))


def sentences_of(unit: Unit, candidates: dict[int, Candidate]) -> list[Sentence]:
    found: list[Sentence] = []
    paragraph, position = 0, unit.body.start
    ordered = sorted(candidates.items(), key=lambda item: item[1].span)
    for quote, group in groupby(ordered, lambda item: item[1].quote):
        between, position = unit.text[position : quote.start], quote.end
        paragraph += "\n" in between
        numbers = [(index, found) for index, found in group if found.claim.unit not in _STRETCHES]
        figures = [Figure(index, _kind(c.claim), c.claim, " ".join(c.text.split()), "", "", 0) for index, c in numbers]
        gaps = list(_gaps(unit.text, quote, [candidate for _, candidate in numbers]))
        words = "".join(gaps)
        is_chinese = has_han(words) and not english.VERB.search(words)
        if is_chinese:
            gaps = [chinese.GLOSS.sub("", gap).replace(",", "，") for gap in gaps]
        found.append(Sentence("", (), is_chinese, paragraph, not between.strip())._of(figures, gaps))
    return found


def _kind(claim: Claim) -> str:
    return "U" if claim.value_to is not None or claim.unit == "‰" else _KINDS.get(claim.unit, "A")


def _gaps(text: str, sentence: Span, numbers: list[Candidate]) -> Iterator[str]:
    start = sentence.start
    for number in [*numbers, None]:
        end = number.span.start if number else sentence.end
        gap = _NOTE_MARK.sub("", fold(text, Span(start, max(start, end))).text).lower()
        if number and number.claim.bound and (bound := closing_bound(gap)):
            gap = gap[: bound.start()]
        start = number.span.end if number else end
        yield gap
