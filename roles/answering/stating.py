"""Whether one figure states a request, whatever its period.

It does if each says all that the other does: every word of the request is in the figure's labels or in a heading over
it, and every word of those labels is asked for. A few words may be left unsaid on either side, and each such liberty
makes the statement looser.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from swarm.roles.aligner.linker.words import name_in
from swarm.roles.answering import vocabulary as words
from swarm.roles.answering.clauses import Clause, clauses_of
from swarm.roles.answering.measures import Measures
from swarm.roles.answering.request import Name, Request
from swarm.roles.answering.vocabulary import PATTERNS
from swarm.roles.answering.words import listed, offered, pieces, spaced_terms, telling
from swarm.state.facts import Claim, Sighting
from swarm.state.lang import lexicon
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import CHANGE, Terms, covers, terms_of
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.times import find_periods

_MEASURES = lexicon("measures")
_AMOUNTS = spaced_terms(_MEASURES.words("amounts")) | listed("heads")
_PLAIN_BASES = spaced_terms(_MEASURES.words("plain_bases"))
_FREE = listed("people") | listed("optional") | listed("unsaid") | _PLAIN_BASES | {"%"}
_SECTIONS, _ALTERING = listed("sections"), listed("altering")
_EXPENSE, _REVENUE, _INCOME, _LOSS = map(listed, ("expense", "revenue", "income", "losses"))
_RATES = listed("rates") | words.UNSPACED_PACK.words("rates")
_IN_A_HEADING = _FREE | spaced_terms(words.AXES) | listed("in_a_heading")
_IN_A_SENTENCE = _FREE | spaced_terms(words.IDLE - words.VAGUE) | listed("in_a_sentence")
_PRESUMED = {cue: spaced_terms(others) for cue, others in words.PACK.groups("presumed").items()}
_NEAREST_HEADINGS = 3


@dataclass(frozen=True)
class Statement:
    sighting: Sighting
    period: Period | None
    looseness: int  # 0 if the words are the same.
    has_section: bool  # It stands under one that was not asked for.
    is_literal: bool  # It needs no alias or synonym.


def statements_of(request: Request, measures: Measures, owners: Terms) -> list[Statement]:
    """`owners` are the terms of the names of those whom the figures are about."""
    matcher = _Matcher(request, measures, pieces(owners))
    found = [matcher.by_label(s) for s in measures.sightings if s.claim.confidence != "low"]
    stated = {statement.sighting.evidence.place for statement in found if statement}
    clauses = (c for c in clauses_of(list(matcher.sentences())) if c.sighting.evidence.place not in stated)
    return [statement for statement in (*found, *map(matcher.by_clause, clauses)) if statement]


class _Matcher:
    def __init__(self, request: Request, measures: Measures, owners: Terms) -> None:
        self._request, self._measures, self._owners = request, measures, owners
        self._free = _FREE | owners | {CHANGE}
        if "share" in request.wishes:
            self._free |= listed("a_share_of") | words.UNSPACED_PACK.words("a_share_of")
        self._free = self._free.union(*(telling(n.entry.basis or "") for n in request.names if n.entry))
        presumed = (terms | {cue} for cue, terms in _PRESUMED.items())
        self._possible = self._free.union(request.vocabulary, _EXPENSE, _LOSS, *presumed)

    def sentences(self) -> Iterator[Sighting]:
        """The figures of those that have every word."""
        prose = (sighting for sighting in self._measures.sightings if not sighting.cell)
        for quote, figures in groupby(prose, key=lambda sighting: sighting.evidence.quote):
            if not has_han(quote) and self._says_all(offered(quote)):
                yield from figures

    def by_label(self, sighting: Sighting) -> Statement | None:
        claim, meaning = sighting.claim, sighting.claim.meaning
        sections, name = self._measures.path(sighting)
        if not (name and telling(name) <= self._possible and self._is_of_its_kind(claim, name)):
            return None
        asides = meaning.texts("qualifier", "column", "heading", "scope")
        label = _signed(telling(name).union(*map(telling, asides), *map(telling, meaning.basis)), claim, self._request)
        closing, headings = self._measures.closing(sighting), self._headings(sighting)
        # The words that the label lacks are looked for from the nearest place to the furthest.
        said, looseness, borrowed = label | telling(claim.unit or "") | telling(claim.entity or ""), 0, set()
        for place in (*reversed(sections), closing, *headings):
            terms = telling(place if place in sections else PATTERNS.heading_noise.sub(" ", place))
            if self._count(said | terms) > self._count(said):
                idle = self._free if place in sections else self._free | _IN_A_HEADING
                if terms - idle <= self._request.vocabulary | _EXPENSE - _REVENUE and self._is_one(terms - idle, label):
                    label, said = label | (terms - idle), said | terms
                    looseness += place not in sections
                    borrowed.add(place)
        unasked = [section for section in sections if section not in borrowed and not telling(section) <= said]
        if not self._says_all(said) and self._is_an_expense(sighting, label, [*sections, closing, *headings]):
            said, looseness = said | _EXPENSE, looseness + 1
        texts = " ".join([*borrowed, *sections, name, *asides, *meaning.basis])
        if not (self._says_all(said) and (explained := self._explained(said, texts, claim)) & label):
            return None
        surplus = label - explained - self._free
        presumed = frozenset().union(*(terms | {cue} for cue, terms in _PRESUMED.items() if cue in label))
        if explained.isdisjoint(_ALTERING):
            presumed |= _EXPENSE
        if not surplus <= presumed or any(self._narrows(section, sighting, explained) for section in unasked):
            return None
        if self._has_another_scope(sighting, headings, explained):
            return None
        is_literal = all(covers(terms_of(texts), name.aliases[0]) for name in self._request.names)
        return Statement(sighting, meaning.stated_period, looseness + bool(surplus), bool(unasked), is_literal)

    def by_clause(self, clause: Clause) -> Statement | None:
        sighting, claim = clause.sighting, clause.sighting.claim
        said = _signed(telling(clause.text).union(*map(telling, claim.meaning.basis)), claim, self._request)
        if not self._says_all(said) or not self._is_of_its_kind(claim, clause.text):
            return None
        if clause.is_change != ("change" in self._request.wishes):
            return None
        explained = self._explained(said, clause.text, claim)
        weighty = said & name_in(clause.text, *claim.meaning.basis, *map(min, [words.PACK.words("losses")]))
        if not weighty <= explained | self._owners | _IN_A_SENTENCE or not explained:
            return None
        if self._has_another_scope(sighting, self._headings(sighting), explained):
            return None
        named = {period for _, period in find_periods(sighting.evidence.quote)}
        period = claim.meaning.stated_period or (named.pop() if len(named) == len(clause.times) == 1 else None)
        return Statement(sighting, period, 1, False, False)

    def _count(self, said: Terms) -> int:
        """How much of the request is said."""
        return sum(
            len(name.spellings[0]) if self._says(name, said) else len(name.spellings[0] & said)
            for name in self._request.names
        )

    def _says(self, name: Name, said: Terms) -> bool:
        return any(spelling <= said for spelling in name.spellings)

    def _says_all(self, said: Terms) -> bool:
        return all(name.is_optional or self._says(name, said) for name in self._request.names)

    def _is_one(self, terms: Terms, label: Terms) -> bool:
        """A known name is in one piece: "Net sales" under "Operating income" is no net income."""
        split = (name for name in self._request.names if name.entry and not self._says(name, label))
        return not any(name.spellings[0] & label and not self._says(name, terms) for name in split)

    def _explained(self, said: Terms, text: str, claim: Claim) -> Terms:
        """The terms of the spellings that are said. Empty if a name is said only by an alias that does not suit."""
        explained: set[str] = set()
        for name in self._request.names:
            found = [spelling for spelling in name.spellings if spelling <= said]
            is_alias = found and not covers(terms_of(text), name.aliases[0])
            if is_alias and name.entry and not name.entry.fits_unit(claim.unit) and not self._request.wishes:
                return frozenset()
            # "Profit for the year" is net income, but not everything that is called income is.
            is_shortened = found and all(len(spelling) < len(name.spellings[0]) for spelling in found)
            if is_shortened and not any(covers(terms_of(text), alias) for alias in name.aliases):
                return frozenset()
            explained.update(*found)
        return frozenset(explained)

    def _is_of_its_kind(self, claim: Claim, name: str) -> bool:
        request, is_ratio = self._request, claim.unit in RATIO_UNITS
        is_change = claim.meaning.kind == "change" or CHANGE in telling(name)
        if is_change != ("change" in request.wishes or CHANGE in request.terms) and not self._is_named_so(name):
            return False
        if request.unit:
            is_unsaid = claim.unit is None and request.unit not in RATIO_UNITS and not request.unit.isupper()
            return claim.unit == request.unit or is_unsaid
        if request.wishes & {"share", "growth"}:
            return is_ratio
        if "count" in request.wishes:
            return not (is_ratio or is_currency(claim.unit))
        return not is_ratio or bool(request.wishes) or request.terms.isdisjoint(_AMOUNTS)

    def _is_named_so(self, name: str) -> bool:
        return terms_of(name) == frozenset().union(*(name.aliases[0] for name in self._request.names))

    def _is_an_expense(self, sighting: Sighting, label: Terms, around: list[str]) -> bool:
        """A row of costs need not say that it is one."""
        context = frozenset().union(*map(telling, around))
        is_cost = bool(context & _EXPENSE) or (sighting.claim.value < 0 and self._measures.rank(sighting) < 2)
        return is_cost and label.isdisjoint(_ALTERING) and label not in self._measures.parts

    def _narrows(self, section: str, sighting: Sighting, explained: Terms) -> bool:
        """ "Current assets" does not narrow inventories, nor "Sex" women. "Europe" narrows revenue."""
        terms = telling(section) - explained - self._free
        if CHANGE in telling(section) and "change" not in self._request.wishes:
            return True
        is_alone = explained.isdisjoint(_AMOUNTS | _RATES)
        if terms <= _SECTIONS:
            # In "Revenue: Europe" the section says what is measured, and every section has its "Other".
            return bool(terms) and ((is_alone and terms <= _REVENUE) or explained <= listed("parts_of_anything"))
        return not is_alone or is_currency(sighting.claim.unit) or has_han(section) or not sighting.cell

    def _headings(self, sighting: Sighting) -> list[str]:
        """The nearest first. A sentence takes no words from them."""
        context = self._measures.context(sighting)[-_NEAREST_HEADINGS:] if sighting.cell else ()
        return [*reversed(sighting.claim.meaning.texts("caption")), *reversed(context)]

    def _has_another_scope(self, sighting: Sighting, headings: list[str], explained: Terms) -> bool:
        """Under a segment's name, or a heading such as "Pro forma results", a measure is not the whole company's."""
        known = explained | self._owners
        for heading in (*headings, *self._measures.context(sighting)[-2:]):
            name = telling(heading) - _IN_A_HEADING
            if name in self._measures.parts and not name <= known:
                return True
            scopes = (telling(found[0]) for found in PATTERNS.other_scope.finditer(heading))
            if is_currency(sighting.claim.unit) and any(scope.isdisjoint(known) for scope in scopes):
                return True
        return False


def _signed(label: Terms, claim: Claim, request: Request) -> Terms:
    """A loss is a negative income."""
    if claim.value < 0 and label & _LOSS and request.vocabulary.isdisjoint(_LOSS):
        return label - _LOSS | _INCOME
    if claim.value < 0 and label & _INCOME and request.terms & _LOSS:
        return label - _INCOME | _LOSS
    return label - _LOSS if label & _INCOME and not request.terms & _LOSS else label
