"""Reads which numbers of a sentence are a new value, an old one, and the change between them.

The words between two numbers must be wholly a known link, once times are taken out. Anything else ends the movement,
so that numbers of two different things are never joined.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from swarm.roles.verifier.passages import chinese, english
from swarm.roles.verifier.passages.sentences import Figure, Sentence

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PUNCTUATION = re.compile(r"[,()—–]|(?<= )-(?= )|\bT\b")
_LONGEST_LINK = 200
_PAIR = "pair"  # As a lead: two values that their years put in order, with no word of a change so far.
_RISES, _FALLS = english.RISES | chinese.RISES, english.FALLS | chinese.FALLS
_MULTIPLES = english.MULTIPLES | chinese.MULTIPLES


@dataclass
class Movement:
    new: Figure | None = None
    old: Figure | None = None
    changes: list[Figure] = field(default_factory=list)
    multiple: Figure | None = None  # The new value as so many times the old.
    word: str = ""  # Which way it went.
    lead: str = ""  # The words that hold that word.
    since: str = ""  # The time that the change is measured from, if words name it.
    is_sure: bool = True
    old_is_level: bool = True  # After "rose 5, compared with 3", the 3 may be the year before's rise.
    is_ordered: bool = True  # Which value is the new one is known.
    is_signed: bool = False
    other_basis: bool = False
    is_rank: bool = False
    is_sequel: bool = False  # The change stands in the sentence after the values.

    @property
    def direction(self) -> int:
        if self.word in english.EITHER_WAY or self.is_rank:
            return 0
        if self.factor:
            return 1 if self.factor > 1 else -1
        return (self.word in _RISES) - (self.word in _FALLS)

    @property
    def factor(self) -> Decimal | None:
        return Decimal(_MULTIPLES[self.word]) if self.word in _MULTIPLES else None

    @property
    def figures(self) -> list[Figure]:
        return [figure for figure in (self.new, self.old, self.multiple, *self.changes) if figure]


def movements_in(sentences: list[Sentence]) -> Iterator[Movement]:
    last: list[Movement] = []
    for whole in sentences:
        if whole.follows and len(last) == 1 and not whole.is_chinese:
            yield from _sequel(last[0], whole)
        words = chinese if whole.is_chinese else english
        last = []
        for strand in whole.strands():
            sentence = strand.without(words.ASIDE)
            for movement in _read(sentence):
                if len(movement.figures) > 1:
                    _qualify(movement, sentence)
                    yield movement
                last.append(movement)


def _read(sentence: Sentence) -> list[Movement]:
    found: list[Movement] = []
    is_open = False
    for run in sentence.lists() if len(sentence.figures) > 1 else []:
        if len(run) > 1 and not _is_link(run):
            found.append(_pair(run))
            is_open = found[-1].new is not None
            continue
        for figure in run:
            link = _link(figure.before, sentence.is_chinese)
            if not (is_open and _continue(found, figure, link, sentence.is_chinese)):
                found.append(_opened(figure, link, sentence.is_chinese))
            is_open = figure.kind != "U"
    return found


def _is_link(run: list[Figure]) -> bool:
    """ "was $21 million, $1 million higher than" is no list."""
    return len(run) == 2 and run[1].before == ", " and bool(english.MOVE_AFTER.match(run[1].after))


def _link(gap: str, is_chinese: bool) -> str:
    if is_chinese:
        return gap[-_LONGEST_LINK:]
    if english.LAST_YEARS.search(gap):
        return "compared to"
    marked = english.TIME.sub("T", english.SINCE.sub("", gap[-_LONGEST_LINK:])).strip()
    return " ".join(_PUNCTUATION.sub(" ", english.SINCE.sub("", marked).replace("T of", "T")).split())


def _pair(run: list[Figure]) -> Movement:
    """ "5 and 4 in 2023 and 2022, respectively"."""
    years = _YEAR.findall(run[-1].after) or _YEAR.findall(run[0].before)
    if len(run) != 2 or len(years) != 2 or years[0] == years[1]:
        return Movement()
    new, old = run if years[0] > years[1] else run[::-1]
    return Movement(new=new, old=old, lead=_PAIR)


def _opened(figure: Figure, link: str, is_chinese: bool) -> Movement:
    words, movement = chinese if is_chinese else english, Movement()
    role, said = next(((r, m[0]) for r, opening in words.OPENINGS if (m := opening.search(link[-60:]))), ("new", ""))
    if not is_chinese and role == "new" and (move := english.MOVE_AFTER.match(figure.after)):
        role, said = "change", move["move"]
    _take(movement, role, figure, said, is_chinese)
    return movement


def _continue(found: list[Movement], figure: Figure, link: str, is_chinese: bool) -> bool:
    movement, said = found[-1], link
    if movement.lead == _PAIR:
        link = link.rpartition("respectively")[2].strip()
    if link == "and" and (first := movement.new) and movement.figures == [first] and not movement.word:
        years = _year(first), _year(figure)  # "4 in 2022 and 5 in 2023"
        if all(years) and years[0] != years[1] and figure.is_like(first):
            movement.new, movement.old = (first, figure) if years[0] > years[1] else (figure, first)
            return True
    role, match = _role(link, is_chinese)
    if not is_chinese and (move := english.MOVE_AFTER.match(figure.after)) and role in (None, "same"):
        role, said = ("change", move["move"]) if english.A_BEFORE_CHANGE.fullmatch(link) else (None, "")
    if role is None or figure.kind == "U":
        return False
    groups = match.groupdict() if match else {}
    if role == "same":
        if not (movement.word and (movement.changes or link.endswith("by"))):
            return False
        role = "change"
        if movement.changes and movement.changes[-1].at + len(figure.before) + 1 != figure.at:
            return False
    level = movement.new or movement.old
    if role == "change":
        if level and figure.kind == "A" and not figure.is_like(level):
            return False
        repeats = any(change.kind == figure.kind for change in movement.changes)
        if repeats or (groups.get("also") and movement.word):
            found.append(movement := Movement(new=movement.new))
    elif role != "multiple":
        if level and not figure.is_like(level):
            return False
        if role == "new" and (movement.new or not (movement.word or movement.old)):
            return False
        if role != "new" and movement.old:
            if not movement.new or not link.startswith("and "):
                return False
            found.append(movement := Movement(new=movement.new))
        if label := groups.get("label"):
            movement.is_sure &= _is_same_thing(label, movement)
    _take(movement, role, figure, said, is_chinese)
    return True


def _role(link: str, is_chinese: bool) -> tuple[str | None, re.Match[str] | None]:
    links = chinese.LINKS if is_chinese else english.LINKS
    return next(((role, found) for role, pattern in links if (found := pattern.fullmatch(link))), (None, None))


def _is_same_thing(label: str, movement: Movement) -> bool:
    """Whether "compared with net income of" names what the movement began with."""
    first = min(movement.figures, key=lambda figure: figure.at)
    return set(label.split()) - {"a", "an", "the"} <= set(first.before.split())


def _take(movement: Movement, role: str, figure: Figure, said: str, is_chinese: bool) -> None:
    if role == "new":
        movement.new = figure
    elif role == "multiple":
        movement.multiple = figure
    elif role == "change":
        movement.changes.append(figure)
    else:
        movement.old = figure
        movement.old_is_level = role == "old" or movement.new is not None
        # "up 5% on last year, compared with 20 in the last quarter" has two starting points.
        if role == "other" and movement.changes and (movement.since or english.NAMED_START.search(figure.before)):
            movement.is_sure &= is_chinese
        if english.NOT_THE_START.match(figure.after):
            movement.is_sure = False
    if move := (chinese if is_chinese else english).MOVE.search(said):
        before = movement.direction
        movement.word, movement.lead = move[0], said
        movement.is_sure &= before * movement.direction >= 0
    if role == "change":
        _note_since(movement, figure, is_chinese)


def _note_since(movement: Movement, change: Figure, is_chinese: bool) -> None:
    if not is_chinese:
        if english.ON_THE_QUARTER.search(change.before[-40:] + change.after[:40]):
            movement.since = "quarter"
        return
    found = chinese.SINCE.search(change.before[-20:])
    since = (
        "年初" if found and chinese.YEAR_START.search(found[0]) else "环比" if found and found[0] == "环比" else "年"
    )
    # Growth that follows a rise since the year's start is often growth on the year.
    if movement.since and movement.since != since:
        movement.is_sure = False
    movement.since = since


def _qualify(movement: Movement, sentence: Sentence) -> None:
    words = chinese if sentence.is_chinese else english
    first, *_, last = sorted(movement.figures, key=lambda figure: figure.at)
    ending = re.split("[;。]", last.after)[0] if sentence.is_chinese else english.REASON.split(last.after)[0]
    said = sentence.text[: last.at] + ending
    if sentence.is_chinese:
        said = first.before + said[first.at :]
    movement.other_basis = bool(words.OTHER_BASIS.search(said))
    movement.is_signed = bool(words.SIGNED.search(said)) or any(f.value < 0 for f in (movement.new, movement.old) if f)
    movement.is_rank = last.claim.unit in (None, "位", "名") and bool(words.RANK.search(said))
    new, old = movement.new, movement.old
    if not sentence.is_chinese and new and old:
        if old.after.startswith(" per ") and "per " not in new.before + new.after:
            movement.is_sure = False
        if movement.lead != _PAIR and _year(new) and _year(new) < _year(old):
            movement.is_ordered = False
        if english.ON_THE_QUARTER.search(old.after[:40]) and "year" in old.before:
            movement.is_sure = False


def _year(figure: Figure) -> str:
    time = english.TIME.match(figure.after.lstrip(", "))
    return found[0] if time and (found := _YEAR.search(time[0])) else ""


def _sequel(movement: Movement, sentence: Sentence) -> Iterator[Movement]:
    """ "The increase of $1 million, or 5%, was due to…"."""
    found = english.SEQUEL.match(sentence.text)
    if found and movement.new and movement.old:
        changes = [figure for figure in sentence.figures if figure.at < found.end()]
        if changes or (found["whole"] and not movement.word):
            is_sure = movement.is_sure and bool(found["whole"])
            yield replace(movement, changes=changes, word=found["move"], multiple=None, is_sure=is_sure, is_sequel=True)
