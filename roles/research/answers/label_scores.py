"""Scores a measure's label against one part of a question.

Recall is how much of the ask the label, or less surely its surroundings, has. The surplus is what the label has beyond
the ask: "Europe" narrows revenue, "deferred" makes it another measure, and "net" does neither.
"""

from msgspec import Struct

from swarm.roles.research.answers import vocabulary as words
from swarm.roles.research.answers.measures import Measure
from swarm.roles.research.answers.query import Query, QueryPart, QueryTerm
from swarm.roles.research.answers.terms import needed, offered, pieces, spaced_terms, telling
from swarm.state.lang.forms import has_han
from swarm.state.text.labels import CHANGE, Terms

_BY_CONTEXT = 0.85
_ENOUGH = 0.7  # Of a term.
_MIN_RECALL = 0.4
_COSTS = {"free": 0.02, "narrowing": 0.4, "altering": 1.0}
_TRUST = {"high": 1.0, "medium": 0.96, "low": 0.7}
_IN_PROSE = 0.95
_UNASKED_PERCENT = 0.5
_LIGHT = spaced_terms(words.LIGHT | words.AXES) | {"%"}
_ALTERING = spaced_terms(words.ALTERING) | {CHANGE}
_TELLING, _REVENUE, _EARNED = (spaced_terms(words.PACK.words(key)) for key in ("telling", "revenue", "earned"))
_SECTIONS = spaced_terms(words.SECTIONS)
_RATES = spaced_terms(words.PACK.words("rates")) | words.UNSPACED_PACK.words("rates") | {CHANGE, "%"}
_UNSPACED_ALTERING = words.UNSPACED_PACK.words("altering")


class Match(Struct, frozen=True):
    measure: Measure
    score: float
    recall: float
    surplus: Terms
    is_whole: bool  # It has every term that matters, and names no other measure.
    is_near: bool  # It is about what was asked for, though it may lack a word or be another measure of it.
    is_topical: bool  # Only its surroundings have the terms.
    is_borrowed: bool  # Its surroundings have one of them.
    is_lent: bool  # Its row runs into the total of something else, as a part of that.


def match(ask: QueryPart, measure: Measure, query: Query, owners: Terms) -> Match | None:
    own = measure.own
    if "counts" in query.manners and not query.is_broad and measure.is_amount:
        return None
    earned = 0.0
    explained: set[str] = set()
    lacked: list[QueryTerm] = []
    is_topical, is_borrowed = True, False
    for term in ask.terms:
        share, tokens = _share(term, own)
        if share < _BY_CONTEXT and (wider := _share_around(term, measure))[0] * _BY_CONTEXT > share:
            share, tokens = wider[0] * _BY_CONTEXT, wider[1]
            is_borrowed |= not term.is_minor
        else:
            is_topical &= not share or term.is_minor
        earned += share * term.weight
        explained |= pieces(tokens)
        if share <= _ENOUGH and not term.is_minor:
            lacked.append(term)
    is_whole = not lacked
    recall = earned / sum(term.weight for term in ask.terms)
    if recall < _MIN_RECALL or (is_topical and not is_whole):
        return None

    costs = _surplus(measure, frozenset(explained), owners, query)
    surplus = frozenset(piece for piece, cost in costs.items() if cost > _COSTS["free"])
    precision = 0.45 if is_topical else 1 / (1 + sum(costs.values()))
    if measure.sentence and is_whole:
        precision = max(precision, 0.45)
    score = recall**2 * precision * _TRUST[measure.confidence] * (1 if measure.in_table else _IN_PROSE)
    asked = frozenset().union(*(term.parts for term in ask.terms))
    if measure.is_percent and own.isdisjoint(_RATES) and asked.isdisjoint(_RATES) and "shares" not in query.manners:
        score *= _UNASKED_PERCENT
    is_whole &= not is_topical and _COSTS["altering"] not in costs.values()
    # A sentence may name the measure and give the figure of another, which it is compared with.
    is_whole &= not (measure.sentence and is_borrowed and surplus)
    is_lent = bool(pieces(needed(measure.closing)) - explained - _SECTIONS - _LIGHT - own)
    return Match(measure, score, recall, surplus, is_whole, _is_near(ask, lacked), is_topical, is_borrowed, is_lent)


def _is_near(ask: QueryPart, lacked: list[QueryTerm]) -> bool:
    """All debt is near to "debt instruments", but all revenue is not near to "car revenue" or "revenue in Peru"."""
    had = [term for term in ask.terms if term not in lacked and not term.is_minor]
    # Nearly everything is near to a bare "expenses".
    if any(term.is_proper for term in lacked) or all(term.parts <= _LIGHT for term in ask.terms):
        return False
    return not lacked or any(not term.is_head for term in had) or (bool(had) and ask.terms[0] not in lacked)


def _share_around(term: QueryTerm, measure: Measure) -> tuple[float, Terms]:
    """A known name must be in one piece: "Operating income" over a row of "Net sales" is not net income."""
    if not term.others:
        return _share(term, measure.own | measure.context)
    places = measure.closing, measure.around, measure.sentence
    return max((_share(term, offered(place)) for place in places), key=lambda found: found[0])


def _share(term: QueryTerm, tokens: Terms) -> tuple[float, Terms]:
    """How much of the term the tokens say, and which of them do."""
    found = term.parts & tokens
    share = len(pieces(found)) / len(pieces(term.parts)) if found else 0
    # Half of a known name, such as the "income" of "net income", is another measure.
    best = share**2 if term.others else share, found
    for name, worth in term.others:
        if name <= tokens:
            best = max(best[0], worth), best[1] | name if best[0] == 1 else name
    return best


def _surplus(measure: Measure, explained: Terms, owners: Terms, query: Query) -> dict[str, float]:
    name, section = telling(measure.name), telling(measure.section)
    # "Cost of sales: Services" has the sales only as a part of its section's name, so all of that name counts.
    is_section_idle = (explained & section) <= name and bool(explained & name)
    changes = not query.manners.isdisjoint(("grows", "compares"))
    altering = _ALTERING | {p for w in _UNSPACED_ALTERING if w in measure.name for p in pieces(needed(w)) - explained}
    # In "Revenue: Europe" the section says what is measured.
    is_section_idle &= not (section and section <= _REVENUE and name.isdisjoint(_ALTERING) and not explained & section)
    costs = {}
    for piece in (name | section | offered(measure.basis)) - explained - owners:
        if piece == CHANGE and changes:
            cost = _COSTS["free"] * 2 if "grows" in query.manners else _COSTS["narrowing"] / 2
        elif (piece not in name and piece in _SECTIONS and (is_section_idle or piece not in altering)) or (
            piece in _LIGHT and piece not in _TELLING and not (piece in altering and explained & _EARNED)
        ):
            cost = _COSTS["free"]
        elif piece in altering:
            cost = _COSTS["altering"]
        else:
            cost = _COSTS["narrowing"] / (2 if has_han(piece) else 1)
        costs[piece] = cost
    return costs
