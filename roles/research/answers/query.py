"""Parses a question into its parts, each a list of terms, and the kind of answer that it wants.

The words are read left to right, the longest known name first. A word that only asks sets a manner or ends a clause,
unless a label has it beside the same neighbour. Each clause that is left is one ask.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.research.answers import vocabulary as words
from swarm.roles.research.answers.measures import Measures
from swarm.roles.research.answers.synonyms import names_for
from swarm.roles.research.answers.terms import needed, pieces, renamed, spaced_terms
from swarm.roles.research.answers.vocabulary import AND, MANNERS, PACK, PATTERNS
from swarm.state.dictionary import Dictionary
from swarm.state.lang import any_of
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.labels import CHANGE, Terms
from swarm.state.text.tokens import tokens

MAX_ASKS = 12
_MAX_NAME_LENGTH = 7  # In words, and twice as many Chinese characters.
_MINOR = 0.15  # The weight of a term that a label need not have.
_BREAKS = compiled(r"[;?!，。？！；、]|[,.:](?: |$)")
_PROPER = compiled(r"(?<=[a-z,] )[A-Z][a-z]+")
_JOINTS = words.JOINTS | {","}
_SILENT = words.IDLE.union(_JOINTS, *MANNERS.values()) - words.AXES
_HAN_SILENT = compiled(any_of(filter(has_han, _SILENT)))
_LIGHT = spaced_terms(words.LIGHT | words.AXES)
_HEADS = spaced_terms(words.HEADS)


class QueryTerm(Struct, frozen=True):
    said: str
    parts: Terms
    others: tuple[tuple[Terms, float], ...]  # Its other names, each with its worth. A label must have all of one.
    weight: float
    is_head: bool  # It names a kind of figure, and not a product or a place.
    is_proper: bool = False  # The question has it in capitals.

    @property
    def is_minor(self) -> bool:
        return self.weight <= _MINOR


class QueryPart(Struct, frozen=True):
    said: str
    terms: tuple[QueryTerm, ...]
    is_implied: bool = False  # The whole, where a share of it was asked for.

    @property
    def vocabulary(self) -> Terms:
        return frozenset().union(*(terms for term in self.terms for terms in (term.parts, *dict(term.others))))


class Query(Struct):
    asks: list[QueryPart] = []
    manners: set[str] = set()
    names_a_report: bool = False

    @property
    def is_broad(self) -> bool:
        return not self.manners.isdisjoint(("divides", "discusses"))


def query_of(text: str, question: str, measures: Measures) -> Query:
    """`text` is the question without its periods and owners."""
    dictionary = measures.dictionary
    query = Query(names_a_report=PATTERNS.report.search(question) is not None)
    clauses: list[list[QueryTerm]] = [[]]
    if PATTERNS.counting.search(text):
        query.manners.add("counts")
    text = PATTERNS.compared_with.sub(r"\1,", PATTERNS.asides.sub(" ", PATTERNS.report.sub(" ", text)))
    if (again := PATTERNS.said_before.search(text)) and _BREAKS.search(text, 0, again.start()):
        text = PATTERNS.said_before.sub(" ", text)
    said = _said(renamed(text), measures)
    for at, size, phrase, names in _phrases(said, dictionary):
        if size == 1 and (not names or phrase in _SILENT):
            query.manners.update(manner for manner, cues in MANNERS.items() if phrase in cues)
            # "What share of sales was rent" asks for both.
            is_joint = phrase in _JOINTS or (phrase in PACK.words("copulas") and "shares" in query.manners)
            if is_joint and not _is_inside_a_label(said, at, measures):
                clauses.append([])
            if _is_part_of_a_name(said, at, measures) if phrase in _SILENT else not _is_a_verb(said, at, measures):
                clauses[-1] += _term(phrase, names, measures, dictionary)
        else:
            clauses[-1] += _term(phrase, names, measures, dictionary)
    proper = {word.lower() for word in _PROPER.findall(question)}
    clauses = [[replace(term, is_proper=term.said in proper) for term in clause] for clause in clauses]
    if _names_an_axis(said, clauses):
        query.manners.add("divides")
    query.asks = list({ask.terms: ask for ask in _asks([c for c in clauses if c], query)}.values())[:MAX_ASKS]
    return query


def names_in(text: str, measures: Measures) -> Iterator[tuple[str, dict[str, float]]]:
    """Each word or known name, with its other names."""
    return ((phrase, names) for _, _, phrase, names in _phrases(_said(text, measures), measures.dictionary))


def _said(text: str, measures: Measures) -> list[str]:
    return [word for part in _BREAKS.split(text) for word in (*_words(part, measures), ",")]


def _phrases(said: list[str], dictionary: Dictionary) -> Iterator[tuple[int, int, str, dict[str, float]]]:
    """Each with its place and its number of words."""
    at = 0
    while at < len(said):
        size, names = _name_at(said, at, dictionary)
        yield at, size, ("" if has_han(said[at]) else " ").join(said[at : at + size]), names
        at += size


def _names_an_axis(said: list[str], clauses: list[list[QueryTerm]]) -> bool:
    """All the parts are wanted in "revenue by segment", and only one in "the gaming segment"."""
    if any(word in words.AXES and before in PACK.words("before_an_axis") for before, word in pairwise(said)):
        return True
    is_specific = any(not term.is_head and not term.is_minor for clause in clauses for term in clause)
    return not is_specific and not words.AXES.isdisjoint(said)


def _is_a_verb(said: list[str], at: int, measures: Measures) -> bool:
    """As in "the revenue booked in May". Before a noun, as in "adjusted revenue", such a word tells what is meant."""
    word, after = said[at], said[min(at + 1, len(said) - 1)]
    is_alone = after == "," or after in _SILENT
    return is_alone and bool(PATTERNS.participle.fullmatch(word)) and not any(map(measures.frequency.get, needed(word)))


def cores_of(ask: QueryPart, measures: Measures) -> Iterator[list[QueryPart]]:
    """Ever less of an ask that found nothing: without the words that no label has, and then each measure alone."""
    known = [term for term in ask.terms if any(map(measures.frequency.get, QueryPart("", (term,)).vocabulary))]
    heads = [term for term in known if (term.is_head or term.others) and not term.is_minor]
    if heads and len(known) < len(ask.terms):
        yield [QueryPart(ask.said, tuple(known))]
    yield [QueryPart(ask.said, (term,)) for term in heads if len(ask.terms) > 1]


def is_narrowed(ask: QueryPart) -> bool:
    """Whether a name or a word before a measure may be a product's or a place's, as in "turbine revenue"."""
    before = (term for term, after in pairwise(ask.terms) if after.is_head and after.parts <= _HEADS)
    return any(term.is_proper for term in ask.terms) or any(not (term.is_head or term.is_minor) for term in before)


def _asks(clauses: list[list[QueryTerm]], query: Query) -> Iterator[QueryPart]:
    for number, clause in enumerate(clauses):
        terms = tuple({term.others or term.parts: term for term in clause}.values())
        if all(term.is_minor for term in terms):
            if len(clauses) > 1 and not any(term.is_head for term in terms):
                continue
            terms = tuple(replace(term, weight=1) for term in terms)
        said = ("" if has_han(terms[0].said) else " ").join(term.said for term in terms)
        if not any(term.is_head for term in terms):
            # In "cloud and hardware revenue" both are revenue.
            near = (*clauses[number + 1 :], *reversed(clauses[:number]))
            terms += tuple(replace(term, weight=_MINOR) for other in near for term in other if term.is_head)[:1]
        yield QueryPart(said, terms)
        if "shares" in query.manners and sum(not term.is_minor for term in terms) > 1:
            yield from (QueryPart(t.said, (t,), is_implied=True) for t in terms if t.is_head and not t.is_minor)


def _words(text: str, measures: Measures) -> Iterator[str]:
    """Chinese has no spaces, so it is cut at the words that only ask, and then into characters."""
    for run in tokens(text):
        if not has_han(run):
            yield run
            continue
        start = 0
        for silent in _HAN_SILENT.finditer(run):
            first, last = silent.span()
            reaches = [(1, 2), (2, 1)] if last - first == 1 else [(0, 2), (1, 1)]
            around = [run[first - a : last + b] for a, b in reaches if first >= a and last + b <= len(run)]
            if not any(part in measures.labels for part in around) or silent[0] in MANNERS["grows"]:
                yield from _han_words(run[start:first], measures)
                yield silent[0]
                start = last
        yield from _han_words(run[start:], measures)


def _han_words(run: str, measures: Measures) -> Iterator[str]:
    """Known names, and whatever stands between them."""
    while run and run[0] in PACK.words("edges") and run[:2] not in measures.labels:
        run = run[1:]
    while run and run[-1] in PACK.words("edges") and run[-2:] not in measures.labels:
        run = run[:-1]
    start = at = 0
    while at < len(run):
        ends = range(min(len(run), at + 2 * _MAX_NAME_LENGTH), at + 1, -1)
        if end := next((end for end in ends if names_for(run[at:end], measures.dictionary)), None):
            yield from filter(None, (run[start:at], run[at:end]))
            start = end
        at = end or at + 1
    yield from filter(None, [run[start:]])


def _name_at(said: list[str], at: int, dictionary: Dictionary) -> tuple[int, dict[str, float]]:
    """The longest known name that starts here, and how many words it has."""
    if has_han(said[at]):
        for size in (3, 1):  # A name may have a particle in it.
            parts = said[at : at + size]
            if (size == 1 or parts[1:2] == [words.PARTICLE]) and (names := names_for("".join(parts), dictionary)):
                return len(parts), names
    elif needed(said[at]):
        for size in range(min(_MAX_NAME_LENGTH, len(said) - at), 0, -1):
            phrase = " ".join(word for word in said[at : at + size] if word != ",")
            is_ended = needed(said[at + size - 1]) or PATTERNS.ampersand_letter.search(phrase)
            is_whole = is_ended and ("," not in said[at : at + size] or f" {AND} " in phrase)
            if is_whole and (names := names_for(phrase, dictionary)):
                return size, names
    return 1, {}


def _is_inside_a_label(said: list[str], at: int, measures: Measures) -> bool:
    """As the "and" of "property and equipment" is."""
    if said[at] not in (AND, ",") or not 0 < at < len(said) - 1:
        return False
    before, after = said[at - 1], said[at + 1]
    if said[at] == AND:
        return f"{before} {AND} {after}" in measures.labels and _HEADS.isdisjoint(needed(before))
    return f"{before} {after} {AND}" in measures.labels


def _is_part_of_a_name(said: list[str], at: int, measures: Measures) -> bool:
    """A word that mostly asks, such as "value" or "business", names something where a label has it in this company."""
    if not needed(said[at]) or CHANGE in needed(said[at]) or said[at] in MANNERS["shares"] or has_han(said[at]):
        return False
    beside = [said[n : n + 2] for n in (at - 1, at) if 0 <= n < len(said) - 1]
    return any(not _SILENT.issuperset(pair) and " ".join(pair) in measures.labels for pair in beside)


def _term(phrase: str, names: dict[str, float], measures: Measures, dictionary: Dictionary) -> list[QueryTerm]:
    if not (parts := needed(phrase)):
        return []
    others = tuple((needed(name), worth) for name, worth in sorted(names.items()) if needed(name))
    is_head = dictionary.entry(phrase) is not None or not parts.isdisjoint(_HEADS) or phrase in words.HEADS
    if (
        parts <= _LIGHT
        or phrase in words.UNSPACED_PACK.words("light")
        or phrase in _SILENT
        or (len(phrase) == 1 and has_han(phrase))
    ):
        return [QueryTerm(phrase, parts, others, _MINOR, is_head)]
    # A word that many labels have says less, but one that none has must not outweigh the rest.
    count = min(measures.frequency[part] for part in parts)
    size = len(pieces(parts)) / 2 if has_han(phrase) else len(parts)
    weight = math.sqrt(size) * (1 if is_head or not count else 1 + 1 / math.log2(2 + count))
    return [QueryTerm(phrase, parts, others, weight, is_head)]
