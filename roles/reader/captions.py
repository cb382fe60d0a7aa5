"""Finds a table's caption and the line that gives its scale.

A scale from the wrong place makes every figure of a table wrong, so the nearest statement wins, and one that
was written for an earlier table does not reach a table that has an introduction of its own.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from swarm.roles.reader.layout import Placed
from swarm.state.document import PieceKind, Span
from swarm.state.lang import DEFAULT, LANGUAGES, is_spaced, lexicon, patterns
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.notation import Notation
from swarm.state.text.quantities import find_scale
from swarm.state.text.sentences import sentences_within

MAX_CAPTION = 400
_MAX_LINE = 160  # Longer than this, a paragraph is prose and not a label.
_SHORT = 60
_MAX_LINES = 4
_MAX_LOOK_BACK = 40  # Sentences.
_HEADER_ROWS = 5
_HABIT, _HABIT_REACH = 8, 30_000  # Amounts in sentences, and the characters in which they are looked for.

_WORDS = patterns("source")
_NOTATIONS = [Notation(language=name) for name in sorted(filter(is_spaced, LANGUAGES), key=DEFAULT.__ne__)]
_FOOTNOTE = compiled(r"[(（\[]\w{1,2}[)）\]]|[*†•⁽¹²³⁴-⁹]")
_PROSE_AMOUNT = compiled(
    rf"(?<=[a-z] )[$€£][\d,]++(?:(?:\.\d+)?( ?{lexicon('numbers').source('scales')}|[a-z])|(?!\.\d))"
)
# A sentence with none of these is spared the search.
_SCALE_CUE = compiled(rf"000|[$€£¥₹]['’ ]?[a-z]|{_WORDS.lexicon.source('scale_cue')}")
_SENTENCE_ENDS = (".", "。", "!", "?", "！", "？", ";", "；")
_COLONS = (":", "：")


def states_scale(text: str) -> bool:
    return _scale_start(text) is not None


def is_scale_line(text: str) -> bool:
    """A line that says no more than the scale, such as "(in millions, except per share amounts)"."""
    start = _scale_start(text)
    return start is not None and (text.startswith(("(", "（")) or start == 0)


def _scale_start(text: str) -> int | None:
    """Where the words begin that say what figures are counted in. The source's language is not known to all callers."""
    if len(text) > _SHORT and not (has_han(text) or _SCALE_CUE.search(text.lower())):
        return None
    if plain := _WORDS.plain_scale.search(text):
        return plain.start()
    said = _WORDS.scale_statement.search(text)
    if not said and len(text) > _MAX_LINE and "000" not in text and not has_han(text):
        return None
    for notation in _NOTATIONS if said else _NOTATIONS[:1]:
        if found := find_scale(text, None, notation):
            # A sign with a scale, as in "£m" or "'000", needs no other words.
            is_code = (
                not found[0].of(text).replace(" ", "").islower() or not found[0].of(text).replace(" ", "").isalpha()
            )
            if said or (is_code and not found[0].of(text).istitle()):
                return min(found[0].start, said.start()) if said else found[0].start
    return None


class _Statement(Struct):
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
        self._of_notes: Span | None = None  # The statement that held for the last numbered note.
        self._heading_states_scale = False
        self._habits: dict[Span, bool] = {}  # By line of scale: whether the sentences under it rely on it.

    def heading(self, block: Placed) -> None:
        last = self._above[-1][-1] if self._above else None
        if last and last.of(self._text).endswith(_COLONS):
            self._series = _Statement(last, block.level)
        elif self._series and block.level < self._series.level:
            self._series = None
        self._keep_general(exclude=())
        while self._general and self._general[-1].level >= block.level:
            self._general.pop()
        if _WORDS.note_heading.match(block.span.of(self._text)):
            # What holds for one note holds for the next, even if a stray heading in between outranks them.
            if self._general:
                self._of_notes = self._general[-1].span
            elif self._of_notes:
                self._general.append(_Statement(self._of_notes, block.level))
        self._level, self._previous = block.level, None
        self._heading_states_scale = states_scale(block.span.of(self._text))

    def paragraph(self, its_sentences: list[Span]) -> None:
        self._above.append(its_sentences)
        if not _FOOTNOTE.match(self._text, its_sentences[0].start):
            self._series = None

    def table(self, table: Placed, following: Sequence[Placed]) -> list[tuple[PieceKind, Span]]:
        """The captions in reading order, and as a default any scale that was written for something else.

        `following` is the next two blocks.
        """
        own = self._lines_above()
        introduction = [self._series.span] if self._series else self._introduction(own)
        own += introduction
        scale = next((span for span in own if self._states_scale(span)), None)
        self._keep_general(exclude=own)
        header = Span(table.span.start, table.rows[:_HEADER_ROWS][-1].span.end)
        is_stated = bool(scale) or self._heading_states_scale or self._states_scale(header)
        notes, defaults = self._notes_below(following, needs_scale=not is_stated), []
        if is_stated:
            self._previous = scale
        elif not any(self._states_scale(span) for span in notes) and (
            earlier := self._earlier(introduced=bool(introduction))
        ):
            defaults.append(earlier)
        pieces: list[tuple[PieceKind, Span]] = [
            ("default", self._bounded(span)) for span in defaults if span not in own
        ]
        return [*pieces, *(("caption", self._bounded(span)) for span in sorted({*own, *notes}))]

    def prose(self, body: Span) -> list[tuple[PieceKind, Span]]:
        """As a default, a line such as "(Dollars in millions)" under which the sentences leave out the scale too."""
        waiting = [p[0] for p in self._above[:2] if len(p) == 1 and p[0].end < body.start]
        lines = [*(statement.span for statement in self._general), *waiting]
        line = next((span for span in reversed(lines) if is_scale_line(span.of(self._text))), None)
        if line and line not in self._habits:
            scaled = [bool(found[1]) for found in _PROSE_AMOUNT.finditer(self._text, line.end, line.end + _HABIT_REACH)]
            self._habits[line] = len(scaled) >= _HABIT and 5 * sum(scaled) < len(scaled)
        return [("default", line)] if line and self._habits[line] else []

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
            clues = sum((distance == 0, sentence.endswith(_COLONS), bool(_WORDS.announcement.search(sentence))))
            if clues > 1 or _WORDS.table.search(sentence):
                return [span]
        return []

    def _sentences_back(self, skip: int) -> Iterator[Span]:
        for paragraph in reversed(self._above[: len(self._above) - skip]):
            yield from reversed(paragraph)

    def _keep_general(self, exclude: Sequence[Span]) -> None:
        """Remember the last statement of scale above that belongs to no one table, and forget the rest."""
        for span in self._sentences_back(skip=0):
            sentence = span.of(self._text)
            if any(caption.holds(span) for caption in exclude) or _WORDS.announcement.search(sentence):
                continue
            if states_scale(sentence) and not _FOOTNOTE.match(sentence):
                if self._general and self._general[-1].level == self._level:
                    self._general.pop()
                self._general.append(_Statement(span, self._level))
                self._previous = None
                break
        self._above = []

    def _notes_below(self, following: Sequence[Placed], *, needs_scale: bool) -> list[Span]:
        """The sentence that gives the scale, or that says what the numbers in brackets are."""
        if not following or following[0].kind != "paragraph":
            return []
        paragraph = following[0].span.of(self._text)
        heads_the_next_table = following[-1].kind == "table" or paragraph.endswith(_COLONS)
        if heads_the_next_table or len(paragraph) > MAX_CAPTION or not _WORDS.table_note.match(paragraph):
            return []
        spans = sentences_within(self._text, following[0].span)
        describes = patterns("tables").count_and_share.search
        return [span for span in spans if (needs_scale and self._states_scale(span)) or describes(span.of(self._text))][
            :1
        ]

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
