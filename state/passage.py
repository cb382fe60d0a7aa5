"""A unit, or some of its sentences, as it is shown to a model."""

from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from swarm.state.document import Span, Unit
from swarm.state.lang.messages import ReportLanguage
from swarm.state.text.language import is_chinese
from swarm.state.text.sentences import sentences
from swarm.state.text.times import find_periods


class Passage(Struct, frozen=True, dict=True):
    unit: Unit
    part: Span | None = None  # Whole sentences of the body. None for all of it.

    @cached_property
    def sentences(self) -> list[Span]:
        part = self.part or self.unit.body
        return [Span(part.start + s.start, part.start + s.end) for s in sentences(part.of(self.unit.text))]

    @cached_property
    def headings(self) -> list[str]:
        return [self.words(piece.span) for piece in self.unit.pieces[:-1]]

    @cached_property
    def periods(self) -> frozenset[str]:
        """Those that the whole unit names."""
        text, notation = self.unit.text, self.unit.notation
        return frozenset(
            found.code for piece in self.unit.pieces for _, found in find_periods(text, piece.span, notation)
        )

    @cached_property
    def language(self) -> ReportLanguage:
        return "zh" if is_chinese(self.unit.body.of(self.unit.text)) else "en"

    def words(self, span: Span) -> str:
        return " ".join(span.of(self.unit.text).split())

    def sentence_of(self, span: Span) -> Span:
        over = [span, *(s for s in self.sentences if s.start < span.end and span.start < s.end)]
        return Span(min(s.start for s in over), max(s.end for s in over))

    def around(self, sentence: Span) -> str:
        """The headings, the sentence and the one before it."""
        start = max((s.start for s in self.sentences if s.end <= sentence.start), default=sentence.start)
        return " ".join([*self.headings, self.words(Span(start, sentence.end))])

    def marked(self, marks: Mapping[Span, str], within: Span | None = None) -> str:
        """The text, with a mark after each of these spans."""
        part, pieces = within or self.part or self.unit.body, []
        position = part.start
        for span in sorted(marks):
            pieces += [self.unit.text[position : span.end], marks[span]]
            position = span.end
        return "".join([*pieces, self.unit.text[position : part.end]])

    def halves(self) -> tuple[Span, Span] | None:
        if (middle := len(self.sentences) // 2) == 0:
            return None
        first, *_, last = self.sentences
        return Span(first.start, self.sentences[middle - 1].end), Span(self.sentences[middle].start, last.end)
