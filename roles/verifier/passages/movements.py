"""Groups a sentence's numbers into a new value, an old value and the change between them.

Only the parser's exact links count, so that numbers of two different things are never joined.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.verifier.passages.sentences import PassageSentence, words_of
from swarm.state.text.clauses import Grammar, NumberLink, Sentence, SentenceFigure
from swarm.state.text.times import Time

_PAIR = "pair"  # As a lead: two values that their years put in order, with no word of a change so far.


class Movement(Struct):
    grammar: Grammar
    new: SentenceFigure | None = None
    old: SentenceFigure | None = None
    changes: list[SentenceFigure] = []
    multiple: SentenceFigure | None = None  # The new value as so many times the old.
    word: str = ""  # Which way it went.
    lead: str = ""  # The words that hold that word.
    since: str = ""  # The kind of time that the change is measured from, if words name it.
    is_sure: bool = True
    old_is_level: bool = True  # After "rose 5, compared with 3", the 3 may be the year before's rise.
    is_ordered: bool = True  # Which value is the new one is known.
    is_signed: bool = False
    other_basis: bool = False
    is_rank: bool = False
    is_open: bool = False  # "More than doubled".
    is_sequel: bool = False  # The change stands in the sentence after the values.

    @property
    def direction(self) -> int:
        return 0 if self.is_rank else self.grammar.way(self.word)

    @property
    def factor(self) -> Decimal | None:
        return self.grammar.multiples.get(self.word)

    @property
    def figures(self) -> list[SentenceFigure]:
        return [figure for figure in (self.new, self.old, self.multiple, *self.changes) if figure]


def movements_in(sentences: list[PassageSentence]) -> Iterator[Movement]:
    last: list[Movement] = []
    for whole in sentences:
        if whole.follows and len(last) == 1:
            yield from _sequel(last[0], whole)
        last = []
        for strand in whole.strands() if len(whole.figures) > 1 else ():
            sentence = strand.without(words_of(whole).aside)
            for movement in _Reader(sentence).read():
                if len(movement.figures) > 1:
                    _qualify(movement, sentence)
                    yield movement
                last.append(movement)


class _Reader:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self._grammar = sentence.grammar
        self._words = words_of(sentence)
        self._found: list[Movement] = []

    def read(self) -> list[Movement]:
        is_open = False
        for run in self._sentence.lists() if len(self._sentence.figures) > 1 else []:
            # "Was $21 million, $1 million higher than" is no list.
            is_link = len(run) == 2 and run[1].before == ", " and self._grammar.patterns.move_after.match(run[1].after)
            if len(run) > 1 and not is_link:
                self._found.append(self._pair(run))
                is_open = self._found[-1].new is not None
                continue
            for figure in run:
                if not (is_open and self._continue(figure)):
                    self._found.append(Movement(self._grammar))
                    self._take(figure, self._grammar.opening(figure))
                is_open = figure.kind != "U"
        return self._found

    def _pair(self, run: list[SentenceFigure]) -> Movement:
        """ "5 and 4 in 2023 and 2022, respectively"."""
        years = _years(run[-1].times_after) or _years(run[0].times_before)
        if len(run) != 2 or len(years) != 2 or years[0] == years[1]:
            return Movement(self._grammar)
        new, old = run if years[0] > years[1] else run[::-1]
        return Movement(self._grammar, new=new, old=old, lead=_PAIR)

    def _continue(self, figure: SentenceFigure) -> bool:
        movement, before = self._found[-1], figure.before
        if movement.lead == _PAIR:
            before = self._grammar.patterns.respectively.split(before)[-1]
        is_and = self._words.and_.fullmatch(self._grammar.patterns.when.sub("", before).strip(" ,"))
        if is_and and (first := movement.new) and movement.figures == [first] and not movement.word:
            years = _year(first), _year(figure)  # "4 in 2022 and 5 in 2023"
            if all(years) and years[0] != years[1] and figure.is_like(first):
                movement.new, movement.old = (first, figure) if years[0] > years[1] else (figure, first)
                return True
        link = self._grammar.link(replace(figure, before=before))
        if not (link and link.is_exact) or figure.kind == "U":
            return False
        if link.role == "same":
            if not (movement.word and (movement.changes or self._words.by.search(link.words))):
                return False
            if movement.changes and movement.changes[-1].at + len(figure.before) + 1 != figure.at:
                return False
            link = replace(link, role="change")
        level = movement.new or movement.old
        if link.role == "change":
            if level and figure.kind == "A" and not figure.is_like(level):
                return False
            if any(change.kind == figure.kind for change in movement.changes) or (link.is_further and movement.word):
                self._found.append(Movement(self._grammar, new=movement.new))
        elif link.role != "multiple":
            if level and not figure.is_like(level):
                return False
            if link.role == "new" and (movement.new or not (movement.word or movement.old)):
                return False
            if link.role != "new" and movement.old:
                if not movement.new or not self._words.and_.match(link.words):
                    return False
                self._found.append(movement := Movement(self._grammar, new=movement.new))
            if link.label:  # "Compared with net income of" must name what the movement began with.
                first = min(movement.figures, key=lambda figure: figure.at)
                movement.is_sure &= set(self._words.articles.sub("", link.label).split()) <= set(first.before.split())
        self._take(figure, link)
        return True

    def _take(self, figure: SentenceFigure, link: NumberLink) -> None:
        movement = self._found[-1]
        if link.role == "new":
            movement.new = figure
        elif link.role == "multiple":
            movement.multiple = figure
        elif link.role == "change":
            movement.changes.append(figure)
        else:
            movement.old = figure
            movement.old_is_level = link.role == "old" or movement.new is not None
            # "Up 5% on last year, compared with 20 in the last quarter" has two starting points.
            names_a_start = movement.since or any(
                time.comparing or time.relation == "before"
                for time in figure.times_before[: -1 if figure.before.rstrip(": ")[-1:].isupper() else None]
            )
            if link.role == "other" and movement.changes and names_a_start and self._grammar.spaced:
                movement.is_sure = False
            if self._words.not_the_start.match(figure.after):
                movement.is_sure = False
        if link.move:
            before = movement.direction
            movement.word, movement.lead = link.move, link.words
            movement.is_open = bool(self._words.more_than.search(link.words))
            movement.is_sure &= before * movement.direction >= 0
        if link.role == "change":
            self._note_since(movement, figure)

    def _note_since(self, movement: Movement, change: SentenceFigure) -> None:
        """Growth that follows a rise since the year's start is often growth on the year."""
        spaced = self._grammar.spaced
        near = [*change.times_before[-1:], *change.times_after[: int(spaced)]]
        said = change.before[-40:] + change.after[:40] if spaced else change.before[-20:]
        if self._words.on_the_quarter.search(said) or any(map(_is_last_quarter, near)):
            since = "quarter"
        elif spaced:
            return
        else:
            since = "opening" if any(time.comparing and time.relation == "opening" for time in near) else "year"
        movement.is_sure &= spaced or movement.since in ("", since)
        movement.since = since


def _is_last_quarter(time: Time) -> bool:
    return "just_before" in time.groups


def _qualify(movement: Movement, sentence: Sentence) -> None:
    words = words_of(sentence)
    first, *_, last = sorted(movement.figures, key=lambda figure: figure.at)
    if not movement.word and (closing := words.closing_move.match(last.after)):
        movement.word = closing["move"]
    said = sentence.text[: last.at] + words.reason.split(last.after)[0]
    if not sentence.grammar.spaced:
        said = first.before + said[first.at :]
    movement.other_basis = bool(words.other_basis.search(said))
    movement.is_signed = bool(words.signed.search(said)) or any(f.value < 0 for f in (movement.new, movement.old) if f)
    unit = last.claim.unit
    movement.is_rank = bool((not unit or words.rank_units.fullmatch(unit)) and words.rank.search(said))
    new, old = movement.new, movement.old
    if new and old and new.value and not Decimal("0.002") < abs(old.value / new.value) < 500:
        movement.is_sure = False  # One of them has left its scale to the other: "from $2.8 to $3.0 billion".
    if sentence.grammar.spaced and new and old:
        if words.per.match(old.after.lstrip()) and not words.per.search(new.before + new.after):
            movement.is_sure = False
        if movement.lead != _PAIR and 0 < _year(new) < _year(old):
            movement.is_ordered = False
        if any(map(_is_last_quarter, old.times_after[:1])) and any(time.relative for time in old.times_before):
            movement.is_sure = False


def _years(times: Sequence[Time]) -> list[int]:
    return [time.period.year for time in times if time.period]


def _year(figure: SentenceFigure) -> int:
    """That stands right after it, or else 0."""
    return next(iter(_years(figure.times_after[:1])), 0) if figure.after.lstrip(", ").startswith("T") else 0


def _sequel(movement: Movement, sentence: Sentence) -> Iterator[Movement]:
    """ "The increase of $1 million, or 5%, was due to…"."""
    found = words_of(sentence).sequel.match(sentence.text)
    if found and movement.new and movement.old:
        changes = [figure for figure in sentence.figures if figure.at < found.end()]
        if changes or (found["whole"] and not movement.word):
            is_sure = movement.is_sure and bool(found["whole"])
            yield replace(movement, changes=changes, word=found["move"], multiple=None, is_sure=is_sure, is_sequel=True)
