"""The shortlist's view of a sighting, and whether two are comparable."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from swarm.roles.aligner.entities import entity_key
from swarm.roles.aligner.figures import AlignerFigure, as_stated
from swarm.state.facts import Sighting
from swarm.state.lang import patterns
from swarm.state.period import FIRST_MONTH_NAMED_BY_END, Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms, loose_terms
from swarm.state.text.quantities import RATIO_UNITS

words = patterns("tables")

_LONG = 200  # Numbers. A source with more has so many pairs that only the likeliest are worth a call.
_FIRST_LAST_DAY = 24  # A year that is counted in weeks ends within a week of a month's end.


@dataclass(slots=True, eq=False)
class ShortlistFigure(AlignerFigure):
    short_terms: Terms  # Its loose terms, without a table's sections, which prose does not repeat.
    when: Period | None  # Its period, by its end.
    size: float  # Only for finding neighbours. Checks use the exact value.
    in_long_source: bool

    @property
    def year(self) -> int | None:
        return self.when.year if self.when else None

    @property
    def block(self) -> tuple[int | None, str]:
        """Only figures of one block are compared. Currencies share one, since a table may leave its own unsaid."""
        unit = self.claim.unit or ""
        return self.year, unit if unit in RATIO_UNITS else ""

    def shares_a_sentence(self, other: "ShortlistFigure") -> bool:
        return self.table == other.table and self.sighting.evidence.quote == other.sighting.evidence.quote


def figures_of(sightings: Sequence[Sighting]) -> list[ShortlistFigure]:
    sizes = Counter(sighting.evidence.source for sighting in sightings)
    figures = []
    for index, sighting in enumerate(as_stated(sightings)):
        claim = sighting.claim.signed
        meaning, basis = claim.meaning, loose_terms(claim.basis or "")  # The basis is compared by itself.
        last = meaning.path[-1:]
        short = meaning.worded(meaning.path if last and words.generic.fullmatch(last[0]) else last)
        figures.append(
            ShortlistFigure(
                index,
                sighting,
                claim,
                terms=loose_terms(claim.subject or "") - basis,
                short_terms=loose_terms(short or "") - basis,
                entity=entity_key(claim.entity),
                when=meaning.period and meaning.period.by_its_end,
                size=abs(float(claim.value)),
                in_long_source=sizes[sighting.evidence.source] > _LONG,
            )
        )
    return figures


def comparable(a: ShortlistFigure, b: ShortlistFigure) -> bool:
    """Whether nothing in their periods, units and entities sets them apart."""
    if a.when != b.when and not (a.when and b.when and _ends_year(*sorted((a.when, b.when)))):
        return False
    if not a.when and (a.in_long_source or b.in_long_source):
        return False
    if a.entity and b.entity and a.entity != b.entity:
        return False
    return a.claim.unit == b.claim.unit or _may_be_in(a, b.claim.unit) or _may_be_in(b, a.claim.unit)


def _ends_year(year: Period, day: Period) -> bool:
    """A day earlier in the calendar may close the year before."""
    is_month_end = day.is_day and day.end.day >= _FIRST_LAST_DAY and day.end.month >= FIRST_MONTH_NAMED_BY_END
    return year.is_year and day.year == year.year and is_month_end


def _may_be_in(bare: ShortlistFigure, unit: str | None) -> bool:
    """A table "in millions" may be in any currency, and a plain number may count anything."""
    if bare.claim.unit or not unit or unit in RATIO_UNITS:
        return False
    return not is_currency(unit) or (bare.in_table and bool(bare.sighting.evidence.context))
