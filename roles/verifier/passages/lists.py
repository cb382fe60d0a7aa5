"""Finds the numbers that a passage lists as the parts of another."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from swarm.roles.verifier.passages.sentences import UNSPACED_WORDS, PassageSentence, words_of
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import Sentence, SentenceFigure

REACH = 16  # How many amounts back a whole or a base is looked for.
_CLAUSE = compiled("[，;。]|:(?=.)")
_BRACKETS = compiled(r" ?\([^()]*\)")


class ListItem(Struct, frozen=True):
    """An amount in Chinese prose that is a level, and not a change."""

    figure: SentenceFigure
    label: str  # What its clause calls it.
    sentence: int
    opens: str  # The words before it that open a list, such as "of which".
    is_fresh: bool  # A full stop or a semicolon stands between it and the item before.

    @property
    def name(self) -> str:
        return name_of(self.label)

    @property
    def is_of_which(self) -> bool:
        return bool(UNSPACED_WORDS.of_which.fullmatch(self.opens))


class Breakdown(Struct, frozen=True):
    wholes: list[SentenceFigure]  # What the parts may belong to, likeliest first.
    parts: list[SentenceFigure]
    is_bounded: bool  # No part can exceed the whole.
    is_disjoint: bool = False
    is_exhaustive: bool = False
    is_alike: bool = False  # "5 in sales, 4 in support and 3 in finance" look like one way to divide the whole.


def label_of(clause: str) -> str:
    leads = UNSPACED_WORDS.leads.match(clause)
    return UNSPACED_WORDS.verbs.sub("", clause[leads.end() if leads else 0 :])


def name_of(label: str) -> str:
    """The total amount of exports and the exports are one thing."""
    return UNSPACED_WORDS.amount_word.sub("", label)


def paragraphs_of(sentences: list[PassageSentence]) -> Iterator[list[Sentence]]:
    """The Chinese ones."""
    for _, group in groupby((s for s in sentences if not s.grammar.spaced), lambda sentence: sentence.paragraph):
        yield [sentence.without(UNSPACED_WORDS.aside) for sentence in group]


def items_of(paragraph: list[Sentence]) -> list[ListItem]:
    items: list[ListItem] = []
    for number, sentence in enumerate(paragraph):
        start = 0
        for figure in sentence.figures:
            clause = _CLAUSE.split(figure.before)[-1]
            if figure.kind != "A" or UNSPACED_WORDS.not_a_level.search(clause):
                continue
            between, is_first, start = sentence.text[start : figure.at], not start, figure.at + 1
            # A list that opened on a rate of growth, and has moved on, is not this amount's.
            opening = UNSPACED_WORDS.list.search(figure.before)
            items.append(
                ListItem(figure, label_of(clause), number, opening[0] if opening else "", is_first or ";" in between)
            )
    return items


def unspaced_breakdowns(items: list[ListItem]) -> Iterator[Breakdown]:
    for at, first in enumerate(items):
        wholes = wholes_before(items, at) if first.opens else []
        if not wholes:
            continue
        whole = wholes[0]
        near = [item for item in wholes if item.sentence == whole.sentence]
        said = whole.label + first.label
        is_bounded = (
            first.is_of_which
            and first.sentence - whole.sentence <= 1
            and items[at - 1].sentence == whole.sentence
            and bool(whole.label)
            and not (UNSPACED_WORDS.average.search(said) or UNSPACED_WORDS.net.search(said))
            and all(first.figure.value > item.figure.value for item in near[1:] if item.sentence == first.sentence)
            and (whole is items[at - 1] or _shares_an_ending(whole, first))
        )
        parts = [item.figure for item in _listed(items, at) if item.figure.is_like(first.figure)]
        larger = max(near, key=lambda item: item.figure.value) if first.figure.value > whole.figure.value else whole
        is_bounded &= larger is whole or larger.figure.value < first.figure.value
        yield Breakdown([item.figure for item in wholes], parts, is_bounded)


def wholes_before(items: list[ListItem], at: int) -> list[ListItem]:
    """Nearest first, but of several measures in one sentence first the one that the part names."""
    part = items[at]
    alike = [item for item in reversed(items[max(0, at - REACH) : at]) if item.figure.is_like(part.figure)]
    return sorted(alike, key=lambda item: (-item.sentence, not _shares_an_ending(item, part)))


def _shares_an_ending(whole: ListItem, part: ListItem) -> bool:
    return len(part.label) > 1 and whole.label[-2:] == part.label[-2:]


def _listed(items: list[ListItem], at: int) -> Iterator[ListItem]:
    """A list runs to the end of its sentence. One inside it runs to the next semicolon."""
    yield items[at]
    is_nested = False
    for item in items[at + 1 : at + 2 * REACH]:
        if item.sentence != items[at].sentence:
            return
        is_nested = bool(item.opens) or (is_nested and not item.is_fresh)
        if not is_nested:
            yield item


def spaced_breakdowns(sentences: list[PassageSentence]) -> Iterator[Breakdown]:
    earlier: list[SentenceFigure] = []
    for whole in sentences:
        if not whole.grammar.spaced:
            continue
        for strand in whole.strands():
            sentence = strand.without(_BRACKETS)
            amounts = [figure for figure in sentence.figures if figure.kind == "A"]
            for at, first in enumerate(amounts):
                opening = words_of(whole).list.search(sentence.text, amounts[at - 1].at if at else 0, first.at)
                if opening and at:
                    yield from _listed_after(sentence, opening, amounts[:at], amounts[at:])
                elif opening and opening["some"] and not opening.start() and whole.follows:
                    yield from _listed_after(sentence, opening, earlier, amounts)
        earlier = [figure for figure in whole.figures if figure.kind == "A"]


def _listed_after(
    sentence: Sentence, opening: re.Match[str], before: list[SentenceFigure], rest: list[SentenceFigure]
) -> Iterator[Breakdown]:
    words = words_of(sentence)
    wholes = [figure for figure in reversed(before[-REACH:]) if figure.is_like(rest[0])]
    if not wholes or words.new_clause.search(sentence.text, opening.end(), rest[0].at):
        return
    parts, is_whole_list = [rest[0]], True
    for figure in rest[1 : 2 * REACH]:
        if any(pattern.search(figure.before) for pattern in (words.list, words.offset, words.new_statement)):
            is_whole_list = False
            break
        if figure.is_like(rest[0]) and words.next_part.search(figure.before):
            parts.append(figure)
            is_whole_list &= not words.not_a_part.search(figure.before) or bool(opening["some"])
        elif figure.is_like(rest[0]):
            is_whole_list = False
    listed, whole = sentence.text[opening.start() :], wholes[0]
    about = whole.before + whole.after.partition(opening[0])[0]
    is_plain = (
        len(wholes) == 1
        and whole is before[-1]
        and not (words.offset.search(listed) or words.signed.search(listed) or words.per.search(listed))
        and all(figure.value >= 0 for figure in (whole, *parts))
    )
    is_gross = not words.net.search(about)
    # "5 and 6 in 2023 and 2022" are one part twice.
    years = {time.period.year for figure in rest for time in figure.times_after if time.period}
    is_one_time = len(years) < 2 and is_whole_list
    is_closed = (
        bool(opening["all"]) and not words.hedge.search(sentence.text) and not words.and_.search(parts[-1].after)
    )
    is_closed |= len(parts) > 1 and bool(words.rest.search(parts[-1].before[-30:]))
    is_parallel = len({tuple(part.after.split()[:2]) for part in parts}) == 1
    names_its_parts = bool(opening["some"] or opening["all"] or words.never_negative.search(about))
    # The parts of a net figure may have either sign, unless none of them is itself a net figure or a change.
    yield Breakdown(
        wholes,
        parts,
        is_bounded=is_plain and is_gross and names_its_parts and bool(whole.claim.unit or opening["some"]),
        is_disjoint=is_plain and is_gross and is_one_time and (is_parallel or bool(opening["all"])),
        is_exhaustive=is_plain
        and is_one_time
        and is_closed
        and len(parts) > 1
        and (is_gross or not words.net.search(listed)),
        is_alike=is_one_time and len(parts) > 2 and len({tuple(part.after.split()[:1]) for part in parts}) == 1,
    )
