"""Parses a model's sentence into figures, periods, labels and clauses. Offsets count in the folded text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from swarm.roles.summarizer.prose_checks import words
from swarm.roles.summarizer.prose_checks.times import times_in
from swarm.state.document import Span
from swarm.state.facts import Fact
from swarm.state.lang import DEFAULT, lexicon
from swarm.state.lang.forms import HAN
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import blanked, fold
from swarm.state.text.quantities import scan
from swarm.state.text.quantities.bounds import closing_bound
from swarm.state.text.quantities.vocabulary import vocabulary
from swarm.state.text.times import Time, find_times

_WORD = compiled(rf"[A-Za-z]{{2,}}|[{HAN}]{{2}}")
_NOT_CONTENT = words.FILLER.union(vocabulary(DEFAULT).scales, vocabulary(DEFAULT).units)
_BASELINE, _NO_BASELINE = words.PACK.pattern("baseline"), words.PACK.pattern("no_baseline")
_BREAK = compiled(rf"[,;，、。]|\.(?= )| [-–—] |[(:)]|{words.PACK.whole('breaks')}", re.IGNORECASE)
_BEFORE_A_VALUE = words.PACK.pattern("baseline_of_a_value", "break_at_a_value")
_COMPARED_WITH = words.anywhere("compared_with")
_ARTICLES = {"", *lexicon("words", DEFAULT).words("articles"), *lexicon("words", DEFAULT).words("leading_article")}


class Unsupported(Exception):
    """The message says why, for the model that is to rewrite the sentence. It never reaches the report."""


class Clause(Struct, frozen=True):
    start: int
    end: int
    is_baseline: bool  # As in "from $4 million" and "compared with 2022".


class ParsedSentence:
    def __init__(self, text: str, facts: Sequence[Fact]) -> None:
        self.text = text = fold(text).text
        self.labels = [span for fact in facts for span in _labels_in(text, fact)]
        whole = Span(0, len(text))
        quantities = [q for q in scan(text, whole) if not within(q.span, self.labels)]
        self.times: list[Time] = [
            time for time in times_in(text, [q.span for q in quantities], facts) if not within(time.span, self.labels)
        ]
        self.figures = [q for q in quantities if not within(q.span, (time.span for time in self.times))]
        self.values = [*(self._with_bound(q.span, q.bound) for q in self.figures), *(t.span for t in self.times)]
        self.plain = blanked(text, self.values)  # Only the words.
        self.bare = blanked(self.plain, self.labels)  # Only the words that are the model's own.
        self.clauses = list(self._clauses())

    def stray_number(self) -> str | None:
        """One that is no part of a figure, a period, a label or an idiom."""
        known = [*self.values, *self.labels, *(Span(*found.span()) for found in words.NO_NUMBER.finditer(self.text))]
        rest = blanked(self.text, known)
        for found in words.NUMBER.finditer(self.text):
            if rest[found.start() : found.end()].strip():
                return found[0]
        return next((sign for sign in rest if unicodedata.category(sign)[0] == "N"), None)

    def clause(self, at: int) -> Clause:
        return next(clause for clause in self.clauses if at < clause.end)

    def looks_back(self, clause: Clause) -> bool:
        """Whether it has words such as "a year earlier"."""
        return any(time.relation == "before" for time in find_times(self.bare[clause.start : clause.end]))

    def pertaining(self, at: int, spans: Sequence[Span]) -> list[int]:
        """Which of these mentions of a period or an owner the figure at `at` falls under."""
        starts = [figure.span.start for figure in self.figures]
        if words.RESPECTIVELY.search(self.text) and len(spans) == len(starts) and at in starts:
            return [starts.index(at)]
        clause = self.clause(at)
        if (own := [n for n, span in enumerate(spans) if self.clause(span.start) == clause]) or clause.is_baseline:
            return own
        main = [n for n, span in enumerate(spans) if not self.clause(span.start).is_baseline]
        return [n for n in main if spans[n].start < at][-1:] or main[:1]

    def _with_bound(self, span: Span, bound: str | None) -> Span:
        before = closing_bound(self.text[: span.start]) if bound else None
        return Span(before.start() if before else span.start, span.end)

    def _clauses(self) -> Iterator[Clause]:
        text = _NO_BASELINE.sub(lambda found: " " * len(found[0]), self.bare)
        # "compared with" is one break, and a Chinese baseline ends where the verb begins.
        cuts = {found.start(): False for found in _BREAK.finditer(text)}
        cuts |= {found.start(): False for found in words.DIRECTION.finditer(text) if not found[0].isascii()}
        cuts |= {found.start(): True for found in _BASELINE.finditer(text)}
        for found in _BEFORE_A_VALUE.finditer(text):
            gaps = (text[found.end() : span.start] for span in self.values if span.start >= found.end())
            if any(gap.strip().lower() in _ARTICLES for gap in gaps):
                cuts[found.start()] = found[0].lower() in words.PACK.words("baseline_of_a_value")
        for found in _COMPARED_WITH.finditer(text):
            cuts.pop(found.start(), None)
        for time in self.times:  # As in "$4 million (2022: $3 million)".
            if text[time.span.start - 1 : time.span.end + 1].replace(" ", "") == "(:":
                cuts[time.span.start - 1] = True
                cuts.pop(time.span.end, None)
        for start, end in pairwise(sorted({0, *cuts, len(text)})):
            yield Clause(start, end, cuts.get(start, False))


def within(span: Span, others: Iterable[Span]) -> bool:
    return any(other.holds(span) for other in others)


def _labels_of(fact: Fact) -> list[str | None]:
    return [*dict.fromkeys((fact.subject, fact.meaning.own_subject)), fact.entity, fact.basis]


def _labels_in(text: str, fact: Fact) -> Iterator[Span]:
    """Where the text repeats one of the fact's labels, or a number in one together with the word that it goes with."""
    is_statement = fact.value is None
    for label in [fact.evidence[0].quote] if is_statement else filter(None, _labels_of(fact)):
        label = fold(label).text
        blank = words.NUMBER.sub(lambda found: " " * len(found[0]), label)
        content = [found for found in _WORD.finditer(blank) if found[0].lower() not in _NOT_CONTENT]
        pieces = [label] if content else []
        for number in words.NUMBER.finditer(label) if content else ():
            start = max((word.start() for word in content if word.end() <= number.start()), default=None)
            end = min((word.end() for word in content if word.start() >= number.end()), default=None)
            if is_statement:  # Its numbers are no facts of their own, so they need the words on both sides.
                pieces.append(label[start:end].rstrip(".。"))
            else:
                pieces += [label[start : number.end()]] if start is not None else []
                pieces += [label[number.start() : end]] if end is not None else []
        for piece in pieces:
            head = r"(?<![0-9])(?<![0-9][.,])" * piece[0].isdigit()
            whole = head + re.escape(piece) + r"(?![.,]?[0-9])" * piece[-1].isdigit()
            yield from (Span(*found.span()) for found in re.finditer(whole, text, re.IGNORECASE))
