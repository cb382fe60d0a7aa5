"""Groups a task's figures by measure, so that each label is scored only once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from swarm.roles.research.answers.terms import listed, offered, renamed, telling
from swarm.roles.research.answers.vocabulary import PACK, PATTERNS
from swarm.state.dictionary import Dictionary
from swarm.state.document import Unit
from swarm.state.facts import Sighting
from swarm.state.lang.forms import has_han
from swarm.state.meaning import Meaning
from swarm.state.precompiled import compiled
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import CHANGE, Terms
from swarm.state.text.tokens import normalise

_TOTAL = compiled(PACK.source("total"), re.IGNORECASE)
CASH_FLOWS, NO_STATEMENT = 2, 4  # Ranks. The other statements have 0, and each has one more if it is not the group's.
_NEAREST_HEADINGS = 2
_STATEMENT_HEADINGS = 4  # A date, a scale and "Unaudited" may follow its title.
_MAX_HEADING_LENGTH = 300  # Characters. A caption may be a whole paragraph.

Column = list[Sighting]  # Of one table, from the top.


class Measure(Struct, eq=False, dict=True):
    section: str  # The labels that its row stands under.
    name: str
    basis: str
    closing: str  # The label of the total that its row runs into.
    around: str  # The headings and captions of a table.
    sentence: str  # Where its label is missing or unsure.
    is_percent: bool
    is_amount: bool  # Money or a percentage, and so no count.
    in_table: bool
    confidence: str
    sightings: list[Sighting] = []

    @cached_property
    def own(self) -> Terms:
        return offered(self.name) | offered(renamed(self.name)) | offered(self.section) | offered(self.basis)

    @cached_property
    def context(self) -> Terms:
        return offered(self.closing) | offered(self.around) | offered(self.sentence)


class Measures:
    def __init__(self, sightings: Sequence[Sighting], units: Mapping[str, Unit], dictionary: Dictionary) -> None:
        self.sightings, self.dictionary = sightings, dictionary
        self._columns: defaultdict[tuple[object, ...], Column] = defaultdict(list)
        for sighting in sightings:
            if sighting.cell and sighting.claim.subject:
                self._columns[_column_key(sighting)].append(sighting)
        closing = {place: label for column in self._columns.values() for place, label in _closings(column)}
        around = {unit: _around(units[unit]) for unit in {sighting.unit for sighting in sightings} if unit in units}
        self._closing, self._contexts = closing, {unit: units[unit].context for unit in around}
        found: dict[tuple[object, ...], Measure] = {}
        names: dict[object, tuple[str, str] | None] = {}  # A row's cells share them.
        for sighting in filter(_is_telling, sightings):
            claim, in_table = sighting.claim, sighting.cell is not None
            if (row := (sighting.unit, claim.subject)) not in names:
                names[row] = _section_and_name(claim.meaning)
            if not (named := names[row]):
                continue
            section, name = named
            sentence = sighting.evidence.quote if claim.confidence == "low" and not in_table else ""
            above = around.get(sighting.unit, "") if in_table else ""
            above = " ".join([*(text for text in claim.meaning.texts("caption") if text not in above), above])
            basis = ", ".join(claim.meaning.basis)
            labels = section, name, basis, closing.get(sighting.evidence.place, ""), above, sentence
            key = (*labels, claim.unit == "%", _is_amount(claim.unit), in_table, claim.confidence)
            if key not in found:
                found[key] = Measure(*key)
            found[key].sightings.append(sighting)
        self.all = list(found.values())
        self.labels = "\n".join(dict.fromkeys(normalise(f"{m.section} {m.name}") for m in self.all))
        self.frequency = Counter(token for tokens in {measure.own for measure in self.all} for token in tokens)
        self._stated = Counter((s.evidence.source, s.claim.period, abs(s.claim.value)) for s in sightings)

    def having(self, terms: Terms) -> list[Measure]:
        """Those with one of the terms in or around their labels."""
        return [m for m in self.all if not (terms.isdisjoint(m.own) and terms.isdisjoint(m.context))]

    def times_stated(self, sighting: Sighting) -> int:
        """A source repeats its main figures."""
        return self._stated[sighting.evidence.source, sighting.claim.period, abs(sighting.claim.value)]

    def path(self, sighting: Sighting) -> tuple[list[str], str]:
        """Its sections and its own name. A row that says only "Total" goes by what it stands under."""
        meaning = sighting.claim.meaning
        *sections, name = meaning.path or [""]
        if normalise(name) in PACK.words("bare_total"):
            *sections, name = sections or meaning.texts("caption")[-1:] or [name]
        return sections, name

    @cached_property
    def named(self) -> dict[str, list[Sighting]]:
        """The figures whose labels are sure, by their own names."""
        found: defaultdict[str, list[Sighting]] = defaultdict(list)
        for sighting in self.sightings:
            if sighting.claim.confidence != "low" and (name := self.path(sighting)[1]):
                found[name].append(sighting)
        return found

    def closing(self, sighting: Sighting) -> str:
        """The label of the total that its row runs into, or the topic with which its Chinese sentence opens."""
        if sighting.cell:
            return self._closing.get(sighting.evidence.place, "")
        first = self._openers[sighting.unit, sighting.evidence.quote]
        return (first.claim.meaning.own_subject or "") if has_han(sighting.evidence.quote) else ""

    @cached_property
    def _openers(self) -> dict[tuple[str, str], Sighting]:
        return {(s.unit, s.evidence.quote): s for s in reversed(self.sightings) if not s.cell}

    def context(self, sighting: Sighting) -> tuple[str, ...]:
        return self._contexts.get(sighting.unit, ())

    def rank(self, sighting: Sighting) -> int:
        """Of the financial statement that it stands in: 0 for the group's own, and NO_STATEMENT for none."""
        return _rank(self.context(sighting)) if sighting.cell else NO_STATEMENT

    @cached_property
    def parts(self) -> set[Terms]:
        """The names of the segments, regions and products: the rows into which revenue is divided."""
        revenue, altering = listed("revenue"), listed("altering")
        rows = (m for m in self.all if m.in_table and (under := telling(m.section or m.closing)) and under <= revenue)
        names = (telling(self.path(measure.sightings[0])[1]) - listed("in_a_heading") for measure in rows)
        return {name for name in names if name and name.isdisjoint(altering | {CHANGE})}

    @cached_property
    def is_about_money(self) -> bool:
        """Then a number with no currency is a count, or has lost its scale too."""
        return 2 * sum(is_currency(sighting.claim.unit) for sighting in self.sightings) > len(self.sightings)

    def column(self, sighting: Sighting) -> Column:
        return self._columns.get(_column_key(sighting), []) if sighting.cell else []


@lru_cache(maxsize=4096)
def _rank(context: tuple[str, ...]) -> int:
    for heading in reversed(context[-_STATEMENT_HEADINGS:]):
        if PATTERNS.after_a_statement.search(heading):
            break
        if found := PATTERNS.statement.match(heading):
            return CASH_FLOWS * bool(PATTERNS.cash_flow.search(found[0])) + (not PATTERNS.of_a_group.search(found[0]))
    return NO_STATEMENT


def is_total(sighting: Sighting) -> bool:
    return any(map(_says_total, sighting.claim.meaning.path))


@lru_cache(maxsize=4096)
def _says_total(label: str) -> bool:
    return _TOTAL.search(label) is not None


def _section_and_name(meaning: Meaning) -> tuple[str, str] | None:
    """A row that says only "Total" or "% of revenue" goes by what it stands under. None if that is nothing."""
    if PATTERNS.bare_share.match(meaning.own_subject or ""):
        return None
    path = meaning.path
    if path and (normalise(path[-1]) in PACK.words("bare_total") or PATTERNS.bare_share.match(path[-1])):
        return "", meaning.worded(path[:-1] or meaning.texts("caption") or path) or ""
    return ": ".join(path[:-1]), meaning.worded(path[-1:]) or ""


def _column_key(sighting: Sighting) -> tuple[object, ...]:
    """Cells shift with the currency signs in their row, so a column is told by its labels."""
    claim = sighting.claim
    return sighting.evidence.source, sighting.unit, claim.period, claim.basis, claim.unit == "%"


def _closings(column: Column) -> Iterable[tuple[tuple[str, int], str]]:
    total = ""
    for sighting in reversed(column):
        if is_total(sighting):
            total = sighting.claim.meaning.own_subject or ""
        elif total:
            yield sighting.evidence.place, total


def _around(unit: Unit) -> str:
    headings = [piece for piece in unit.pieces if piece.kind == "heading"][-_NEAREST_HEADINGS:]
    captions = [piece for piece in unit.pieces if piece.kind == "caption"]
    return " ".join(piece.span.of(unit.text)[-_MAX_HEADING_LENGTH:] for piece in (*headings, *captions))


def _is_telling(sighting: Sighting) -> bool:
    """A bare number with no sure label is mostly a form's, a rule's or a product's."""
    claim = sighting.claim
    if claim.confidence != "low":
        return bool(claim.subject)
    return bool(claim.subject and (claim.unit or sighting.cell or claim.value > 100)) or (
        _is_amount(claim.unit) and not sighting.cell
    )


def _is_amount(unit: str | None) -> bool:
    return unit == "%" or is_currency(unit)
