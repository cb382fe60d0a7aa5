"""Finds the text that governs a table: what introduces it, and what says in which scale it counts.

A scale from the wrong place makes every figure of a table wrong, so the nearest statement wins, and one that
was written for an earlier table does not reach a table that has an introduction of its own.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swarm.roles.reader import words
from swarm.roles.reader.layout import Placed
from swarm.roles.reader.sentences import sentences_within
from swarm.state.document import Span

MAX_CAPTION = 400
_MAX_LINE = 160  # Longer than this, a paragraph is prose and not a label.
_MAX_LINES = 4
_MAX_LOOK_BACK = 40  # Sentences.
_HEADER_ROWS = 5

_SCALE = words.pattern(words.SCALE_STATEMENTS)
_ANNOUNCEMENT = words.pattern(words.ANNOUNCEMENTS)
_TABLE = words.pattern(words.TABLES)
_TABLE_NOTE = words.pattern(words.TABLE_NOTES)
_FOOTNOTE = re.compile(r"[(（\[]\w{1,2}[)）\]]|[*†•⁽¹²³⁴-⁹]")
_SENTENCE_ENDS = (".", "。", "!", "?", "！", "？", ";", "；")
_COLONS = (":", "：")


def states_scale(text: str) -> bool:
    return bool(_SCALE.search(text))


def is_scale_line(text: str) -> bool:
    """A line that says no more than the scale, such as "(in millions, except per share amounts)"."""
    found = _SCALE.search(text)
    return found is not None and (text.startswith(("(", "（")) or found.start() == 0)


@dataclass(slots=True)
class _Statement:
    span: Span
    level: int  # Of the headings whose sections it holds for.


class Captions:
    """Follows a document block by block, and gives each table its captions."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._level = 0
        self._above: list[list[Span]] = []  # The sentences of each paragraph since the last heading or table.
        self._general: list[_Statement] = []  # Statements of scale that hold for a section, outermost first.
        self._previous: Span | None = None  # The statement that was written for the last table in this section.
        self._series: _Statement | None = None  # Introduces several tables, each under a heading of its own.
        self._heading_states_scale = False

    def heading(self, block: Placed) -> None:
        last = self._above[-1][-1] if self._above else None
        if last and last.of(self._text).endswith(_COLONS):
            self._series = _Statement(last, block.level)
        elif self._series and block.level < self._series.level:
            self._series = None
        self._keep_general(exclude=())
        while self._general and self._general[-1].level >= block.level:
            self._general.pop()
        self._level, self._previous = block.level, None
        self._heading_states_scale = states_scale(block.span.of(self._text))

    def paragraph(self, its_sentences: list[Span]) -> None:
        self._above.append(its_sentences)
        if not _FOOTNOTE.match(self._text, its_sentences[0].start):
            self._series = None

    def table(self, table: Placed, following: Sequence[Placed]) -> list[Span]:
        """The captions in reading order. `following` is the next two blocks."""
        own = self._lines_above()
        introduction = [self._series.span] if self._series else self._introduction(own)
        own += introduction
        scale = next((span for span in own if self._states_scale(span)), None)
        self._keep_general(exclude=own)
        header = Span(table.span.start, table.rows[:_HEADER_ROWS][-1].span.end)
        if scale or self._heading_states_scale or self._states_scale(header):
            self._previous = scale
        elif inherited := self._note_below(following) or self._earlier(introduced=bool(introduction)):
            own.append(inherited)
        return [self._bounded(span) for span in sorted(set(own))]

    def _lines_above(self) -> list[Span]:
        """The short lines directly above the table that are labels, not sentences."""
        lines: list[Span] = []
        for paragraph in reversed(self._above[-_MAX_LINES:]):
            span = Span(paragraph[0].start, paragraph[-1].end)
            line = span.of(self._text)
            if len(line) > _MAX_LINE or _FOOTNOTE.match(line):
                break
            if not is_scale_line(line) and line.endswith(_SENTENCE_ENDS + _COLONS):
                break
            lines.append(span)
        return lines

    def _introduction(self, lines: list[Span]) -> list[Span]:
        """The nearest sentence that announces a table. One that does not name it needs two other clues."""
        for distance, span in enumerate(self._sentences_back(skip=len(lines))):
            sentence = span.of(self._text)
            if distance == _MAX_LOOK_BACK:
                break
            clues = sum((distance == 0, sentence.endswith(_COLONS), bool(_ANNOUNCEMENT.search(sentence))))
            if clues > 1 or _TABLE.search(sentence):
                return [span]
        return []

    def _sentences_back(self, skip: int) -> Iterator[Span]:
        for paragraph in reversed(self._above[: len(self._above) - skip]):
            yield from reversed(paragraph)

    def _keep_general(self, exclude: Sequence[Span]) -> None:
        """Remember the last statement of scale above that belongs to no one table, and forget the rest."""
        for span in self._sentences_back(skip=0):
            sentence = span.of(self._text)
            if any(caption.holds(span) for caption in exclude) or _ANNOUNCEMENT.search(sentence):
                continue
            if states_scale(sentence) and not _FOOTNOTE.match(sentence):
                if self._general and self._general[-1].level == self._level:
                    self._general.pop()
                self._general.append(_Statement(span, self._level))
                self._previous = None
                break
        self._above = []

    def _note_below(self, following: Sequence[Placed]) -> Span | None:
        if not following or following[0].kind != "paragraph":
            return None
        paragraph = following[0].span.of(self._text)
        heads_the_next_table = following[-1].kind == "table" or paragraph.endswith(_COLONS)
        if heads_the_next_table or len(paragraph) > MAX_CAPTION or not _TABLE_NOTE.match(paragraph):
            return None
        spans = sentences_within(self._text, following[0].span)
        return next((span for span in spans if self._states_scale(span)), None)

    def _earlier(self, *, introduced: bool) -> Span | None:
        previous = self._previous
        if previous and (not introduced or is_scale_line(previous.of(self._text))):
            return previous
        self._previous = None
        return self._general[-1].span if self._general else None

    def _states_scale(self, span: Span) -> bool:
        return states_scale(span.of(self._text))

    def _bounded(self, span: Span) -> Span:
        """The end of a long sentence, where the scale and the dates usually are, from the start of a clause or word."""
        if span.end - span.start <= MAX_CAPTION:
            return span
        start = span.end - MAX_CAPTION
        breaks = (self._text.find(mark, start, span.end - MAX_CAPTION // 2) for mark in ("，", " "))
        return Span(next((at + 1 for at in breaks if at >= 0), start), span.end)
