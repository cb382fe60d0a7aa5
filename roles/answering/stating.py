"""Whether one figure states a request, whatever its period.

It does if each says all that the other does: every word of the request is in the figure's labels or in a heading over
it, and every word of those labels is asked for. A few words may be left unsaid on either side, and each such liberty
makes the statement looser.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from swarm.roles.aligner.linker.words import name_in
from swarm.roles.answering import vocabulary as words
from swarm.roles.answering.clauses import Clause, clauses_of
from swarm.roles.answering.measures import CASH_FLOWS, NO_STATEMENT, Measures, is_total
from swarm.roles.answering.request import Name, Request
from swarm.roles.answering.vocabulary import PATTERNS
from swarm.roles.answering.words import as_income, is_loss, listed, offered, pieces, renamed, shortened, spaced_terms, telling
from swarm.state.facts import Claim, Sighting
from swarm.state.lang import lexicon
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import CHANGE, Terms, covers, terms_of
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.times import find_periods
from swarm.state.text.tokens import stem, tokens

_MEASURES = lexicon("measures")
_AMOUNTS = spaced_terms(_MEASURES.words("amounts")) | listed("heads")
_PLAIN_BASES = spaced_terms(_MEASURES.words("plain_bases"))
_FREE = listed("people") | listed("optional") | listed("unsaid") | _PLAIN_BASES | {"%"}
_SECTIONS, _ALTERING = listed("sections"), listed("altering")
_EXPENSE, _REVENUE, _LOSS, _BALANCES = map(listed, ("expense", "revenue", "losses", "balances"))
_MONEY, _PER = _AMOUNTS | listed("money"), listed("per")
_STATISTICS, _MEAN = listed("statistics"), listed("mean")
_PARTS = listed("a_part")
_DIGITS = re.compile(r"\d[\d,.]*")
_RATES = listed("rates") | words.UNSPACED_PACK.words("rates")
_IN_A_HEADING = _FREE | spaced_terms(words.AXES) | listed("in_a_heading")
_IN_A_SENTENCE = _FREE | listed("in_a_sentence")
_PRESUMED = {telling(cue): spaced_terms(others) for cue, others in words.PACK.groups("presumed").items()}
_NEAREST_HEADINGS = 3


@dataclass(frozen=True)
class Statement:
    sighting: Sighting
    period: Period | None
    looseness: int  # 0 if the words are the same.
    has_section: bool  # It stands under one that was not asked for.
    is_literal: bool  # It needs no alias or synonym.
    is_narrowed: bool = False  # That section may make it another thing, so it is no answer, and only casts doubt.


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
        self._free = _FREE | owners | request.idle | {CHANGE}
        if "share" in request.wishes:
            self._free |= listed("a_share_of") | words.UNSPACED_PACK.words("a_share_of")
        self._free = self._free.union(*(telling(n.entry.basis or "") for n in request.names if n.entry))
        self._possible = self._free.union(request.vocabulary, _EXPENSE, *_PRESUMED.values())

    def sentences(self) -> Iterator[Sighting]:
        """The figures of those that have every word."""
        prose = (sighting for sighting in self._measures.sightings if not sighting.cell)
        for quote, figures in groupby(prose, key=lambda sighting: sighting.evidence.quote):
            if not has_han(quote) and self._says_all(offered(quote)):
                yield from figures

    def by_label(self, sighting: Sighting) -> Statement | None:
        claim, meaning, asked = sighting.claim, sighting.claim.meaning, self._request.vocabulary
        sections, name = self._measures.path(sighting)
        if not (name and telling(name := shortened(name, asked)) <= self._possible):
            return None
        asides = [shortened(text, asked) for text in meaning.texts("qualifier", "column", "heading", "scope")]
        if not self._is_of_its_kind(claim, name) or any(map(PATTERNS.its_spread.fullmatch, asides)):
            return None
        own = " ".join([name, *asides, *meaning.basis])
        label = frozenset().union(*map(telling, (name, *asides, *meaning.basis)))
        closing, headings = self._measures.closing(sighting), self._headings(sighting)
        borrowed = self._borrowed(label, [shortened(text, asked) for text in sections], [closing, *headings])
        label = label.union(*borrowed.values())
        said = label | telling(claim.unit or "") | telling(claim.entity or "")
        said |= _statistics(sighting) if label.isdisjoint(_STATISTICS) else frozenset()
        unasked = [section for section in sections if not telling(shortened(section, asked)) <= said | self._free]
        looseness = sum(place in (closing, *headings) for place in borrowed)
        if not self._says_all(said) and self._is_an_expense(sighting, label, [*sections, closing, *headings]):
            said, looseness = said | _EXPENSE, looseness + 1
        text = " ".join([*borrowed, *sections, own])
        if not (self._says_all(said) and (explained := self._explained(said, text, claim)) & label):
            return None
        surplus = label - explained - self._free
        if not surplus <= _presumed(label) | (_EXPENSE if explained.isdisjoint(_ALTERING) else frozenset()):
            return None
        # Under "Basic and diluted", each row is one of the two.
        if any(surplus & telling(name) & terms for terms in borrowed.values()):
            return None
        if self._is_a_segments(name, sighting, headings):
            return None
        if "change" not in self._request.wishes and any(CHANGE in telling(section) for section in unasked):
            return None
        is_narrowed = any(self._narrows(section, sighting, label, explained) for section in unasked)
        if _is_clipped(sighting):
            quote = sighting.evidence.quote
            if not self._is_all_it_says(_DIGITS.sub(" ", quote), explained | telling(claim.entity or "")):
                return None
            looseness += 1
        if self._has_another_scope(sighting, headings, explained):
            return None
        is_literal = all(name.is_optional or _is_literal(name, text) for name in self._request.names)
        return Statement(sighting, meaning.stated_period, looseness + bool(surplus), bool(unasked), is_literal, is_narrowed)

    def by_clause(self, clause: Clause) -> Statement | None:
        sighting, claim = clause.sighting, clause.sighting.claim
        said = telling(clause.text).union(*map(telling, claim.meaning.basis))
        if not self._says_all(said) or not self._is_of_its_kind(claim, ""):
            return None
        if clause.is_change != ("change" in self._request.wishes):
            return None
        if claim.unit in RATIO_UNITS and PATTERNS.whose.match(clause.tail) and "share" not in self._request.wishes:
            return None
        explained = self._explained(said, clause.text, claim)
        if not explained or not self._is_all_it_says(" ".join([clause.text, *claim.meaning.basis]), explained):
            return None
        if self._has_another_scope(sighting, self._headings(sighting), explained):
            return None
        named = {period for _, period in find_periods(sighting.evidence.quote)}
        period = claim.meaning.stated_period or (named.pop() if len(named) == len(clause.times) == 1 else None)
        return Statement(sighting, period, 1, False, False)

    def _borrowed(self, label: Terms, sections: list[str], headings: list[str]) -> dict[str, Terms]:
        """The places that have the words which a label lacks, and no others. The nearest is tried first."""
        borrowed = {}
        for place in (*reversed(sections), *headings):
            is_heading = place not in sections
            terms = telling(PATTERNS.heading_noise.sub(" ", place) if is_heading else place)
            if self._count(label | terms) > self._count(label):
                terms -= (self._free | _IN_A_HEADING if is_heading else self._free) - self._request.vocabulary
                if terms <= self._request.vocabulary | _presumed(terms) and not (is_heading and self._is_split(label)):
                    borrowed[place], label = terms, label | terms
        return borrowed

    def _is_all_it_says(self, text: str, explained: Terms) -> bool:
        """Whether the rest of a clause only ties figures together, as the linker sees it."""
        said = telling(text)
        naming = " ".join(word for word in tokens(text) if word not in words.ASKING)
        return said & (name_in(naming) | _LOSS) <= explained | self._owners | _IN_A_SENTENCE | _presumed(said)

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

    def _is_split(self, label: Terms) -> bool:
        """A heading does not complete a known name: "Profit" under "Operations" is no operating profit."""
        return any(
            name.entry and name.spellings[0] & label and not self._says(name, label) for name in self._request.names
        )

    def _explained(self, said: Terms, text: str, claim: Claim) -> Terms:
        """The terms of the spellings that are said. Empty if `text` says them of something else."""
        request = self._request
        # A loss answers for an income, or an income for a loss, only if its sign shows which it is.
        if is_loss(text) != ("loss" in request.wishes) and claim.value >= 0:
            return frozenset()
        for name in request.names:
            is_literal = _is_literal(name, text)
            if name.entry and not (is_literal or request.wishes - {"loss"} or name.entry.fits_unit(claim.unit)):
                return frozenset()
            if CHANGE in name.spellings[0] and stem(name.said) not in map(stem, tokens(text)):
                return frozenset()  # One term stands for up and for down.
        return frozenset().union(*(terms for name in request.names for terms in name.spellings if terms <= said))

    def _is_of_its_kind(self, claim: Claim, name: str) -> bool:
        request, is_ratio = self._request, claim.unit in RATIO_UNITS
        is_change = claim.meaning.kind == "change" or CHANGE in telling(name)
        if is_change != ("change" in request.wishes) and CHANGE not in request.terms:
            return False
        if request.unit:
            is_unsaid = claim.unit is None and request.unit not in RATIO_UNITS and not request.unit.isupper()
            return claim.unit == request.unit or is_unsaid
        if request.wishes & {"share", "growth"}:
            return is_ratio
        if "count" in request.wishes:
            return not (is_ratio or is_currency(claim.unit))
        is_money = request.terms & _MONEY and not (request.wishes - {"loss"} or request.terms & _PER)
        if is_money and self._measures.is_about_money:
            return is_currency(claim.unit)
        return not is_ratio or bool(request.wishes - {"loss"}) or request.terms.isdisjoint(_AMOUNTS)

    def _is_an_expense(self, sighting: Sighting, label: Terms, around: list[str]) -> bool:
        """A row of costs need not say that it is one."""
        context = frozenset().union(*map(telling, around))
        is_cost = bool(context & _EXPENSE) or (sighting.claim.value < 0 and self._measures.rank(sighting) < CASH_FLOWS)
        return is_cost and label.isdisjoint(_ALTERING) and label not in self._measures.parts

    def _narrows(self, section: str, sighting: Sighting, label: Terms, explained: Terms) -> bool:
        """ "Current assets" does not narrow inventories, nor "Sex" women. "Europe" narrows revenue."""
        terms = telling(section) - explained - self._free
        if PATTERNS.plain_section.search(section):
            return False
        if label in self._measures.parts:
            return True
        if terms & _BALANCES and self._request.terms & _EXPENSE and self._request.terms.isdisjoint(_BALANCES):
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

    def _is_a_segments(self, name: str, sighting: Sighting, headings: list[str]) -> bool:
        """A bare measure is the whole company's, which among its segments' figures is called a total."""
        if sum(not name.is_optional for name in self._request.names) > 1 or _PARTS & self._request.terms:
            return False
        is_among = self._measures.rank(sighting) == NO_STATEMENT and any(telling(text) & _PARTS for text in headings)
        return bool(telling(name) & _PARTS) or (
            is_among and is_currency(sighting.claim.unit) and not is_total(sighting)
        )

    def _has_another_scope(self, sighting: Sighting, headings: list[str], explained: Terms) -> bool:
        """Under a segment's name, or a heading such as "Pro forma results", a measure is not the whole company's.

        Nor is a plain one after "due to" or "including".
        """
        known, claim = explained | self._owners, sighting.claim
        if self._measures.rank(sighting) < NO_STATEMENT:
            return False
        if not sighting.cell and PATTERNS.explanation.search(
            sighting.evidence.quote.partition(sighting.evidence.text)[0]
        ):
            return explained <= _AMOUNTS | _ALTERING | _SECTIONS
        for heading in (*headings, *self._measures.context(sighting)[-2:]):
            name = telling(heading) - _IN_A_HEADING
            if (name in self._measures.parts or PATTERNS.names_a_part.match(heading)) and not name <= known:
                return True
            scopes = (telling(found[0]) for found in PATTERNS.other_scope.finditer(heading))
            if (is_currency(claim.unit) or explained & _AMOUNTS or self._measures.is_about_money) and any(scope.isdisjoint(known) for scope in scopes):
                return True
        return False


def _is_clipped(sighting: Sighting) -> bool:
    """Whether code cut its label out of a sentence whose other words may narrow it."""
    measure, is_sure = sighting.claim.meaning.measure, sighting.claim.confidence == "high"
    is_cut = measure is not None and measure.span is not None and not has_han(measure.text)
    return is_cut and not (is_sure or sighting.cell or sighting.evidence.model)


def _statistics(sighting: Sighting) -> Terms:
    """What kind of statistic a table's figures are, by its caption, or by the spread that goes with a mean."""
    if not sighting.cell or is_currency(sighting.claim.unit):
        return frozenset()
    named = _STATISTICS & telling(" ".join(sighting.claim.meaning.texts("caption")[-1:]))
    return named if len(named) == 1 else _MEAN if "±" in sighting.evidence.quote and not named else frozenset()


def _is_literal(name: Name, text: str) -> bool:
    return any(covers(terms_of(said), terms_of(name.said)) for said in (text, as_income(renamed(text))))


def _presumed(label: Terms) -> Terms:
    return frozenset().union(*(terms for cue, terms in _PRESUMED.items() if cue <= label))
