"""Tests whether the headings and sentence around a figure narrow it to a segment or a part."""

from swarm.roles.research.answers import vocabulary as words
from swarm.roles.research.answers.measures import NO_STATEMENT, Measures, is_total
from swarm.roles.research.answers.request import FigureRequest
from swarm.roles.research.answers.terms import listed, spaced_terms, telling
from swarm.roles.research.answers.vocabulary import PATTERNS
from swarm.state.facts import Sighting
from swarm.state.lang import lexicon
from swarm.state.lang.forms import has_han
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms

_MEASURES = lexicon("measures")
AMOUNTS = spaced_terms(_MEASURES.words("amounts")) | listed("heads")
ALTERING = listed("altering")
# What any label may have unasked.
FREE = listed("people") | listed("optional") | listed("unsaid") | spaced_terms(_MEASURES.words("plain_bases")) | {"%"}
IN_A_HEADING = FREE | spaced_terms(words.AXES) | listed("in_a_heading")
_SECTIONS, _EXPENSE, _REVENUE, _BALANCES, _A_PART = map(
    listed, ("sections", "expense", "revenue", "balances", "a_part")
)
_OF_ANYTHING = spaced_terms(_MEASURES.words("parts_of_anything"))
_RATES = listed("rates") | words.UNSPACED_PACK.words("rates")
_NEAREST_HEADINGS = 3


class FigureScope:
    """For one request. `explained` is always the terms of a label that the request has."""

    def __init__(self, request: FigureRequest, measures: Measures, owners: Terms, free: Terms) -> None:
        self._request, self._measures, self._owners, self._free = request, measures, owners, free

    def headings(self, sighting: Sighting) -> list[str]:
        """Those that may lend it words, the nearest first. A sentence has only those in its own label."""
        context = self._measures.context(sighting)[-_NEAREST_HEADINGS:] if sighting.cell else ()
        return [*reversed(sighting.claim.meaning.texts("caption")), *reversed(context)]

    def narrows(self, section: str, sighting: Sighting, label: Terms, explained: Terms) -> bool:
        """Europe narrows revenue. "Current assets" does not narrow inventories, nor "Sex" women."""
        # In a Chinese sentence a section is the whole, whose parts have names of their own.
        if PATTERNS.plain_section.search(section) or (has_han(section) and not sighting.cell):
            return False
        terms, asked = telling(section) - explained - self._free, self._request.terms
        if label in self._measures.parts or (terms & _BALANCES and asked & _EXPENSE and not asked & _BALANCES):
            return True
        is_alone = explained.isdisjoint(AMOUNTS | _RATES)
        if terms <= _SECTIONS:
            # In "Revenue: Europe" the section says what is measured, and every section has its "Other".
            return bool(terms) and ((is_alone and terms <= _REVENUE) or explained <= _OF_ANYTHING)
        return not is_alone or is_currency(sighting.claim.unit) or has_han(section) or not sighting.cell

    def is_another(self, sighting: Sighting, explained: Terms) -> bool:
        """Under a segment's name, under "Pro forma results" or after "due to", it is not the company's own figure."""
        if self._measures.rank(sighting) < NO_STATEMENT:
            return False
        before = sighting.evidence.quote.partition(sighting.evidence.text)[0]
        if not sighting.cell and explained <= AMOUNTS | ALTERING | _SECTIONS and PATTERNS.explanation.search(before):
            return True
        known, headings = explained | self._owners, self.headings(sighting)
        is_money = is_currency(sighting.claim.unit) or bool(explained & AMOUNTS) or self._measures.is_about_money
        for heading in (*headings, *self._measures.context(sighting)[-2:]):
            name = telling(heading) - IN_A_HEADING
            if (name in self._measures.parts or PATTERNS.names_a_part.match(heading)) and not name <= known:
                return True
            scopes = (telling(found[0]) for found in PATTERNS.other_scope.finditer(heading))
            if is_money and any(scope.isdisjoint(known) for scope in scopes):
                return True
        return self._is_a_segments(sighting, headings)

    def _is_a_segments(self, sighting: Sighting, headings: list[str]) -> bool:
        """A bare measure is the whole company's, which among its segments' figures is called a total."""
        if sum(not name.is_optional for name in self._request.names) > 1 or _A_PART & self._request.terms:
            return False
        is_among = is_currency(sighting.claim.unit) and any(telling(text) & _A_PART for text in headings)
        return bool(telling(self._measures.path(sighting)[1]) & _A_PART) or (is_among and not is_total(sighting))
