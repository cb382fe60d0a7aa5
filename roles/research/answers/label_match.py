"""Tests whether a figure's labels match a request exactly, whatever its period.

It does if each says all that the other does: every word of the request is in the figure's labels or in a heading over
it, and every word of those labels is asked for. A few words may be left unsaid on either side, and each such liberty
makes the statement looser.
"""

from itertools import chain, groupby

from msgspec import Struct

from swarm.roles.aligner.linker.words import name_in
from swarm.roles.research.answers import vocabulary as words
from swarm.roles.research.answers.clauses import Clause, clauses_of, main_clause
from swarm.roles.research.answers.measures import CASH_FLOWS, Measures
from swarm.roles.research.answers.request import FigureRequest, Name
from swarm.roles.research.answers.scope import ALTERING, AMOUNTS, FREE, IN_A_HEADING, FigureScope
from swarm.roles.research.answers.terms import (
    as_income,
    is_loss,
    listed,
    offered,
    pieces,
    renamed,
    shortened,
    spaced_terms,
    telling,
)
from swarm.roles.research.answers.vocabulary import PATTERNS
from swarm.state.facts import Claim, Sighting
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.store import reading_order
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import CHANGE, Terms, covers, terms_of
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.times import find_periods
from swarm.state.text.tokens import stem, tokens

_DIGITS = compiled(r"\d[\d,.]*")
_EXPENSE, _LOSS, _PER, _STATISTICS, _MEAN = map(listed, ("expense", "losses", "per", "statistics", "mean"))
_MONEY = AMOUNTS | listed("money")
_IN_A_SENTENCE = FREE | listed("in_a_sentence")
_PRESUMED = {telling(cue): spaced_terms(others) for cue, others in words.PACK.groups("presumed").items()}


class LabelMatch(Struct, frozen=True):
    sighting: Sighting
    period: Period | None
    looseness: int  # 0 if the words are the same.
    has_section: bool  # It stands under one that was not asked for.
    is_literal: bool  # It needs no alias or synonym.
    is_narrowed: bool = False  # That section may make it another thing, so it is no answer, and only casts doubt.


class _Wording(Struct, frozen=True):
    """What a figure is called, with what it may borrow for one request."""

    text: str
    name: Terms  # Of its own row or clause.
    label: Terms  # All that must have been asked for.
    said: Terms  # All that may be.
    borrowed: tuple[Terms, ...]  # From each section or heading.
    unasked: list[str]  # Its other sections.
    liberties: int


class Matcher:
    def __init__(self, request: FigureRequest, measures: Measures, owners: Terms) -> None:
        """`owners` are the terms of the names of those whom the figures are about."""
        owners = pieces(owners)
        self._request, self._measures, self._owners = request, measures, owners
        self._free = FREE | owners | request.idle | {CHANGE}
        if "share" in request.wishes:
            self._free |= listed("a_share_of") | words.UNSPACED_PACK.words("a_share_of")
        self._free = self._free.union(*(telling(n.entry.basis or "") for n in request.names if n.entry))
        self._scope = FigureScope(request, measures, owners, self._free)
        self._possible = self._free.union(request.vocabulary, _EXPENSE, *_PRESUMED.values())

    def labelled(self) -> list[LabelMatch]:
        """Of the figures whose labels are sure."""
        asked = self._request.vocabulary
        named = (
            found for name, found in self._measures.named.items() if telling(shortened(name, asked)) <= self._possible
        )
        return list(
            filter(
                None,
                map(self._by_label, sorted(chain.from_iterable(named), key=lambda s: reading_order(s.evidence.place))),
            )
        )

    def unlabelled(self, labelled: list[LabelMatch]) -> list[LabelMatch]:
        """Of the other figures in sentences, which have to be parsed again."""
        stated = {statement.sighting.evidence.place for statement in labelled}
        unsure = {
            s.evidence.place for s in self._measures.sightings if not s.cell and s.claim.confidence != "high"
        } - stated
        figures: list[Sighting] = []
        for quote, found in groupby((s for s in self._measures.sightings if not s.cell), lambda s: s.evidence.quote):
            sentence = list(found)
            if (
                any(s.evidence.place in unsure for s in sentence)
                and not has_han(quote)
                and self._says_all(offered(quote))
            ):
                figures += sentence
        clauses = (clause for clause in clauses_of(figures) if clause.sighting.evidence.place in unsure)
        return list(filter(None, map(self._by_clause, clauses)))

    def _by_label(self, sighting: Sighting) -> LabelMatch | None:
        if not (wording := self._wording(sighting)) or not self._says_all(wording.said):
            return None
        explained = self._explained(wording.said, wording.text, sighting.claim)
        surplus = wording.label - explained - self._free
        if not self._is_no_more(wording, explained, surplus) or self._scope.is_another(sighting, explained):
            return None
        if is_clipped := _is_clipped(sighting):
            sentence = _DIGITS.sub(" ", main_clause(sighting, self._request.vocabulary))
            if not self._is_all_it_says(sentence, explained | telling(sighting.claim.entity or "")):
                return None
        return LabelMatch(
            sighting,
            sighting.claim.meaning.stated_period,
            wording.liberties + bool(surplus) + is_clipped,
            has_section=bool(wording.unasked),
            is_literal=all(name.is_optional or _is_literal(name, wording.text) for name in self._request.names),
            is_narrowed=any(self._scope.narrows(s, sighting, wording.label, explained) for s in wording.unasked),
        )

    def _wording(self, sighting: Sighting) -> _Wording | None:
        """None if its kind rules it out."""
        claim, meaning, asked = sighting.claim, sighting.claim.meaning, self._request.vocabulary
        path, name = self._measures.path(sighting)
        name = shortened(name, asked)
        asides = [shortened(text, asked) for text in meaning.texts("qualifier", "column", "heading", "scope")]
        if not self._is_of_its_kind(claim, name) or any(map(PATTERNS.its_spread.fullmatch, asides)):
            return None
        is_real = meaning.kind == "change" and has_han(name)  # Official statistics give growth at constant prices.
        bases = [basis for basis in meaning.basis if not (is_real and basis in words.PACK.words("basis_of_growth"))]
        texts, sections = [name, *asides, *bases], [shortened(text, asked) for text in path]
        around = [self._measures.closing(sighting), *self._scope.headings(sighting)]
        own = frozenset().union(*map(telling, texts))
        # Only a label that says some of the request, or nothing at all, is completed from further off.
        borrowed = self._borrowed(own, sections, around if own & asked else around[1:] if own <= self._free else [])
        label = own.union(*borrowed.values())
        said = label | telling(claim.unit or "") | telling(claim.entity or "")
        said = said.union(*(telling(found[0]) for text in around for found in PATTERNS.axis.finditer(text)))
        said |= _statistics(sighting) if label.isdisjoint(_STATISTICS) else frozenset()
        unasked = [section for section in sections if not telling(section) <= said | self._free]
        liberties = sum(place not in sections for place in borrowed)
        if not self._says_all(said) and self._is_an_expense(sighting, label, [*sections, *around]):
            said, liberties = said | _EXPENSE, liberties + 1
        text = " ".join([*borrowed, *sections, *texts])
        return _Wording(text, telling(name), label, said, tuple(borrowed.values()), unasked, liberties)

    def _is_no_more(self, wording: _Wording, explained: Terms, surplus: Terms) -> bool:
        """Whether the words that were not asked for leave it the same measure."""
        presumed = _presumed(wording.label) | (_EXPENSE if explained.isdisjoint(ALTERING) else frozenset())
        # Under "Basic and diluted", each row is one of the two.
        is_alternative = any(surplus & wording.name & terms for terms in wording.borrowed)
        is_a_change = "change" not in self._request.wishes and any(CHANGE in telling(s) for s in wording.unasked)
        return bool(explained & wording.label) and surplus <= presumed and not (is_alternative or is_a_change)

    def _by_clause(self, clause: Clause) -> LabelMatch | None:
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
        if self._scope.is_another(sighting, explained):
            return None
        named = {period for _, period in find_periods(sighting.evidence.quote)}
        period = claim.meaning.stated_period or (named.pop() if len(named) == len(clause.times) == 1 else None)
        return LabelMatch(sighting, period, 1, False, False)

    def _borrowed(self, label: Terms, sections: list[str], headings: list[str]) -> dict[str, Terms]:
        """The places that have the words which a label lacks, and no others. The nearest is tried first."""
        borrowed = {}
        for place in (*reversed(sections), *headings):
            is_heading = place not in sections
            terms = telling(PATTERNS.heading_noise.sub(" ", place) if is_heading else place)
            if self._count(label | terms) > self._count(label):
                terms -= (self._free | IN_A_HEADING if is_heading else self._free) - self._request.vocabulary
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
        if "share" in request.wishes and claim.value == 100 and not claim.meaning.texts("row", "clause"):
            return False  # The foot of a column of shares.
        if request.wishes & {"share", "growth"}:
            return is_ratio
        if "count" in request.wishes:
            return not (is_ratio or is_currency(claim.unit))
        is_money = request.terms & _MONEY and not (request.wishes - {"loss"} or request.terms & _PER)
        if is_money and self._measures.is_about_money:
            return is_currency(claim.unit)
        return not is_ratio or bool(request.wishes - {"loss"}) or request.terms.isdisjoint(AMOUNTS)

    def _is_an_expense(self, sighting: Sighting, label: Terms, around: list[str]) -> bool:
        """A row of costs need not say that it is one."""
        context = frozenset().union(*map(telling, around))
        is_cost = bool(context & _EXPENSE) or (sighting.claim.value < 0 and self._measures.rank(sighting) < CASH_FLOWS)
        return is_cost and label.isdisjoint(ALTERING) and label not in self._measures.parts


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
