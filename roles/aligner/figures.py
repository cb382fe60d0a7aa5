"""Sightings as the shortlist sees them, and whether two of them can be set side by side at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from swarm.roles.aligner.entities import entity_key
from swarm.roles.aligner.mentions import Mention, long_sources, signed
from swarm.roles.aligner.terms import terms_of
from swarm.roles.extractor import table_words as words
from swarm.state.facts import Sighting
from swarm.state.fields import RATIO_UNITS
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms
from swarm.state.text.times import by_its_end

_YEAR_END = re.compile(r"-(?:0[6-9]|1[0-2])-(?:2[4-9]|3[01])(?:/12M)?")  # An earlier one may close the year before.


@dataclass(slots=True, eq=False)
class Figure(Mention):
    terms: Terms
    short_terms: Terms  # Without a table's sections, which prose does not repeat.
    entity: str
    period: str
    size: float  # Only for finding neighbours. Checks use the exact value.
    in_long_source: bool

    @property
    def block(self) -> tuple[str, str]:
        """Only figures of one block are compared. Currencies share one, since a table may leave its own unsaid."""
        unit = self.claim.unit or ""
        return self.period[:4], unit if unit in RATIO_UNITS else ""

    def shares_a_sentence(self, other: "Figure") -> bool:
        return self.table == other.table and self.sighting.evidence.quote == other.sighting.evidence.quote


def figures_of(sightings: Sequence[Sighting]) -> list[Figure]:
    long = long_sources(sightings)
    figures = []
    for index, sighting in enumerate(sightings):
        claim = signed(sighting.claim)
        subject = claim.subject or ""
        last = subject.rpartition(": ")[2]
        basis = terms_of(claim.basis or "")  # It is compared by itself.
        figures.append(
            Figure(
                index,
                sighting,
                subject,
                claim,
                terms=terms_of(subject) - basis,
                short_terms=terms_of(subject if last == subject or words.GENERIC.fullmatch(last) else last) - basis,
                entity=entity_key(claim.entity),
                period=by_its_end(claim.period),
                size=abs(float(claim.value)),
                in_long_source=sighting.evidence.source in long,
            )
        )
    return figures


def comparable(a: Figure, b: Figure) -> bool:
    """Whether nothing in their periods, units and entities sets them apart."""
    year, day = sorted((a.period, b.period))
    if year != day and not (len(year) == 4 and day.startswith(year) and _YEAR_END.fullmatch(day, 4)):
        return False
    if not year and (a.in_long_source or b.in_long_source):
        return False
    if a.entity and b.entity and a.entity != b.entity:
        return False
    return a.claim.unit == b.claim.unit or _may_be_in(a, b.claim.unit) or _may_be_in(b, a.claim.unit)


def _may_be_in(bare: Figure, unit: str | None) -> bool:
    """A table "in millions" may be in any currency, and a plain number may count anything."""
    if bare.claim.unit or not unit or unit in RATIO_UNITS:
        return False
    return not is_currency(unit) or (bare.in_table and bool(bare.sighting.evidence.context))
