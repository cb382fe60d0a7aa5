"""The sentence parser: finds a sentence's numbers and times, and how each number relates to the one before.

Patterns see a sentence in lower case, with one capital letter for each number and each time:

    A an amount     P a percentage    D points         X a multiple    U a number that takes no part in arithmetic
    T a time        B the year before C a time that something is compared with, with its preposition

The words between two numbers are a link only if a pattern of the pack's `sentence.toml` matches all of them, once times
are taken out. Anything else opens a new clause, so that numbers of two different things are not joined.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from swarm.state.document import Span
from swarm.state.facts import Claim
from swarm.state.lang import DEFAULT, UNKNOWN, UNSPACED, Patterns, entries, is_spaced, lexicon, patterns
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import fold
from swarm.state.text.notation import Notation
from swarm.state.text.quantities.bounds import closing_bound
from swarm.state.text.times import Time, find_times

# Of a number among those about one thing. An "other" is compared with it, and may not be its starting point.
Role = Literal["new", "old", "other", "change", "multiple", "same"]

TIME, _NUMBER = "\ue001", "\ue002"
_KINDS: dict[str | None, str] = {"%": "P", "pp": "D", "bps": "D", "point": "D", "times": "X"}
_LINKS: tuple[Role, ...] = ("new", "old", "other", "change", "multiple", "same")
_OPENINGS: tuple[Role, ...] = ("new", "old", "change")
_NOTE_MARK = compiled(r"\[[0-9]{1,3}(?:[,–-] ?[0-9]{1,3})*\]|[*†‡®™“”\"•▪◦●\ue000-\uf8ff]")
_PUNCTUATION = compiled(r"[,()—–]|(?<= )-(?= )")
_TIMES = compiled(rf"{TIME}(?:(?:,? \w{{3}}|,) {TIME})*(?:'s)?")
_MAX_LINK_LENGTH = 200


class TextGap(Struct, frozen=True):
    """The words between two numbers, or between one and an end of its sentence."""

    text: str  # Folded, with TIME for each mention of time and without the words of a bound.
    times: tuple[Time, ...] = ()

    @property
    def words(self) -> str:
        return " ".join(_TIMES.sub("", self.text).split()).replace(" ,", ",")

    @property
    def marked(self) -> str:
        """As patterns see it. It has the length of `text`."""
        lowered = self.text.lower() if self.text.isascii() else "".join(c.lower()[0] for c in self.text)
        for time in self.times:
            lowered = lowered.replace(TIME, "C" if time.comparing else "B" if time.relation == "before" else "T", 1)
        return lowered

    @property
    def own_time(self) -> Time | None:
        """The first that is not what something is compared with."""
        return next((time for time in self.times if not time.comparing), None)

    def part(self, start: int, end: int | None = None) -> "TextGap":
        text, skipped = self.text[start:end], self.text.count(TIME, 0, start)
        return TextGap(text, self.times[skipped : skipped + text.count(TIME)])

    def __add__(self, other: "TextGap") -> "TextGap":
        return TextGap(self.text + other.text, self.times + other.times)


class NumberToken(NamedTuple):
    """What the parser is told of each."""

    key: int  # The caller's, such as its place in a job's list.
    span: Span
    claim: Claim


class SentenceFigure(Struct, frozen=True):
    index: int  # The key of its number.
    kind: str
    claim: Claim
    text: str
    before: str = ""  # The marked words back to the number before it, or to the start of its sentence.
    after: str = ""
    at: int = 0  # Its place in the sentence's marked text.
    times_before: tuple[Time, ...] = ()
    times_after: tuple[Time, ...] = ()

    @property
    def value(self) -> Decimal:
        return self.claim.value

    def is_like(self, other: "SentenceFigure") -> bool:
        return self.kind == other.kind and self.claim.unit == other.claim.unit


class NumberLink(Struct, frozen=True):
    role: Role
    words: str  # Those that give it its role.
    continues: bool = False  # It is about the same thing as the number before.
    is_exact: bool = False  # And no other words stand between the two.
    move: str = ""  # The word that says which way it went.
    is_further: bool = False  # A second change of the same thing: ", and up 5%".
    label: str = ""  # A name that it repeats: "compared with net income of".


class Grammar:
    def __init__(self, language: str) -> None:
        self.language = language
        self.spaced = is_spaced(language)
        self.patterns: Patterns = patterns("sentence", language, ignore_case=False)
        words = self.patterns.lexicon
        self.rises = words.words("rose") | words.words("also_rises")
        self.falls = words.words("fell") | words.words("also_falls")
        self.either_way = words.words("either_way")
        self.multiples = {word: Decimal(factor) for word, factor in words.spellings("multiples").items()}

    def way(self, move: str) -> int:
        """1 for a word that says up, -1 for down, and 0 for one that leaves it open."""
        if factor := self.multiples.get(move):
            return 1 if factor > 1 else -1
        return 0 if move in self.either_way else (move in self.rises) - (move in self.falls)

    def link(self, figure: SentenceFigure) -> NumberLink | None:
        """How a figure goes on from the one before it, if it does."""
        if link := self._link(self._bare(figure), figure):
            return replace(link, is_exact=True)
        tail = self.tail_length(figure.before)
        return self._link(self._bare(figure, tail), figure) if 0 < tail < len(figure.before) else None

    def opening(self, figure: SentenceFigure) -> NumberLink:
        """The role of a figure that opens a clause."""
        words = self._bare(figure, opens=True)[-60:]
        found = ((role, match[0]) for role, pattern in self._openings if (match := pattern.search(words)))
        role, said = next(found, ("new", ""))
        if role == "new" and (after := self.patterns.move_after.match(figure.after)):
            role, said = "change", after["move"]
        return NumberLink(role, said, move=self._move(said))

    def tail_length(self, after: str) -> int:
        """Of the marked words after a number that still belong to it."""
        end = self.patterns.tail_end.search(after)
        cut = end.start() if end else len(after)
        late = None if self.patterns.when.search(after, 0, cut) else self.patterns.late_time.match(after, cut)
        return late.end() if late else cut

    def _link(self, words: str, figure: SentenceFigure) -> NumberLink | None:
        found = ((role, match) for role, pattern in self._links if (match := pattern.fullmatch(words)))
        role, match = next(found, (None, None))
        if role in (None, "same") and (after := self.patterns.move_after.match(figure.after)):
            is_change = self.patterns.before_a_change.fullmatch(words)
            return NumberLink("change", after["move"], True, move=after["move"]) if is_change else None
        if not (role and match):
            return None
        groups = match.groupdict()
        label = groups.get("label") or ""
        return NumberLink(role, words, True, move=self._move(words), is_further=bool(groups.get("also")), label=label)

    def _move(self, words: str) -> str:
        return found[0] if (found := self.patterns.move.search(words)) else ""

    def _bare(self, figure: SentenceFigure, start: int = 0, *, opens: bool = False) -> str:
        before = figure.before[start:][-_MAX_LINK_LENGTH:]
        if not self.spaced:
            return before
        if not opens and (earlier := self.patterns.earlier_figure.search(before)):
            word = figure.times_before[-1].comparing or min(self.patterns.lexicon.words("as_link"))
            before = f"{before[: earlier.start()]} {word}"
        return " ".join(_PUNCTUATION.sub(" ", self.patterns.noise.sub(" ", before)).split())

    @cached_property
    def _links(self) -> list[tuple[Role, re.Pattern[str]]]:
        return [(role, compiled(source)) for role in _LINKS for source in self.patterns.lexicon.each(f"link_{role}")]

    @cached_property
    def _openings(self) -> list[tuple[Role, re.Pattern[str]]]:
        words = self.patterns.lexicon
        return [(role, compiled(rf"{source}\Z")) for role in _OPENINGS for source in words.each(f"opening_{role}")]


grammar = cache(Grammar)


class Sentence(Struct, frozen=True, dict=True):
    grammar: Grammar
    gaps: tuple[TextGap, ...]  # One more than there are figures.
    figures: tuple[SentenceFigure, ...]
    text: str  # Marked.

    @cached_property
    def links(self) -> list[NumberLink]:
        """For each figure."""
        return [(self.grammar.link(f) if n else None) or self.grammar.opening(f) for n, f in enumerate(self.figures)]

    @property
    def times(self) -> list[Time]:
        return [time for gap in self.gaps for time in gap.times]

    def split_tail(self, after: int) -> tuple[TextGap, TextGap]:
        """The words that still belong to the figure at this place, and the rest of them up to the next one."""
        gap, cut = self.gaps[after + 1], self.grammar.tail_length(self.figures[after].after)
        return gap.part(0, cut), gap.part(cut)

    def lists(self) -> list[list[SentenceFigure]]:
        """Its numbers, with those of "5, 6 and 7" together."""
        runs: list[list[SentenceFigure]] = []
        for figure in self.figures:
            if runs and figure.is_like(runs[-1][-1]) and self.grammar.patterns.joined.fullmatch(figure.before):
                runs[-1].append(figure)
            else:
                runs.append([figure])
        return runs

    def strands(self) -> list["Sentence"]:
        """ "5 and 6, up from 3 and 4, respectively" says two things. Any other sentence is its own one strand."""
        respectively = self.grammar.patterns.respectively
        runs = self.lists() if respectively.search(self.text) else []
        if len(runs) < 2 or len(sizes := {len(run) for run in runs}) > 1 or sizes == {1}:
            return [self]
        gaps = [_cut(gap, [m.span() for m in respectively.finditer(gap.marked)]) for gap in self.gaps[:: sizes.pop()]]
        return [_sentence(self.grammar, gaps, strand) for strand in zip(*runs, strict=True)]

    def without(self, aside: re.Pattern[str], keep: Callable[[str], bool] | None = None) -> "Sentence":
        """The sentence with the matches in its marked text cut out, and the numbers in them."""
        cuts = [found.span() for found in aside.finditer(self.text) if not (keep and keep(found[0]))]
        if not cuts:
            return self
        whole = _cut(TextGap(_NUMBER.join(gap.text for gap in self.gaps), tuple(self.times)), cuts)
        kept = [figure for figure in self.figures if not any(start <= figure.at < end for start, end in cuts)]
        return _sentence(self.grammar, list(_split(whole)), kept)


def language_in(text: str, notation: Notation) -> str:
    """That of one sentence, which need not be its source's."""
    spaced = notation.language if notation.language not in (UNKNOWN, UNSPACED) else DEFAULT
    return UNSPACED if has_han(text) and not grammar(spaced).patterns.verb.search(text) else spaced


def style_of(language: str) -> str:
    return str(entries(language, "language")["clauses"])


def parse(text: str, within: Span, numbers: Sequence[NumberToken], notation: Notation) -> Sentence:
    """`numbers` are in order. Digits of the sentence that are not among them are words like any other."""
    edges = [within.start, *(at for number in numbers for at in (number.span.start, number.span.end)), within.end]
    between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    language = language_in("".join(between), notation)
    verbs = lexicon("numbers", language).words("bounds_that_are_verbs")
    gaps = []
    for words, number in zip(between, [*numbers, None], strict=True):
        plain = _NOTE_MARK.sub("", fold(words).text)
        if (
            number
            and number.claim.bound
            and (bound := closing_bound(plain, language))
            and bound[1].lower() not in verbs
        ):
            plain = plain[: bound.start()]
        gaps.append(_gap(plain if is_spaced(language) else plain.replace(",", "，"), notation))
    figures = [
        SentenceFigure(key, _kind(claim), claim, " ".join(span.of(text).split())) for key, span, claim in numbers
    ]
    sentence = _sentence(grammar(language), gaps, figures)
    return sentence.without(sentence.grammar.patterns.gloss)


def _kind(claim: Claim) -> str:
    return "U" if claim.value_to is not None or claim.unit == "‰" else _KINDS.get(claim.unit, "A")


def _gap(text: str, notation: Notation) -> TextGap:
    times = find_times(text, notation) if len(text) > 1 else []
    starts = [0, *(time.span.end for time in times)]
    ends = [*(time.start for time in times), len(text)]
    return TextGap(TIME.join(text[start:end] for start, end in zip(starts, ends, strict=True)), tuple(times))


def _sentence(language: Grammar, gaps: Sequence[TextGap], figures: Sequence[SentenceFigure]) -> Sentence:
    marked = [gap.marked for gap in gaps]
    text, placed = marked[0], []
    for n, figure in enumerate(figures):
        sides = marked[n], marked[n + 1], len(text), gaps[n].times, gaps[n + 1].times
        placed.append(SentenceFigure(figure.index, figure.kind, figure.claim, figure.text, *sides))
        text += figure.kind + marked[n + 1]
    return Sentence(language, tuple(gaps), tuple(placed), text)


def _cut(gap: TextGap, cuts: list[tuple[int, int]]) -> TextGap:
    kept = zip([0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(gap.text)], strict=True)
    return sum((gap.part(start, end) for start, end in kept), TextGap(""))


def _split(whole: TextGap) -> Iterator[TextGap]:
    start = 0
    for text in whole.text.split(_NUMBER):
        yield whole.part(start, start + len(text))
        start += len(text) + 1
