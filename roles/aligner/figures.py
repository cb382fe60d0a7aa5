"""`AlignerFigure`, the view of a sighting that all the aligner's rules use."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from swarm.state.facts import Claim, Sighting
from swarm.state.interval import may_be_equal
from swarm.state.period import Period
from swarm.state.text.labels import Terms


@dataclass(slots=True, eq=False)
class AlignerFigure:
    index: int  # In the job's list.
    sighting: Sighting
    claim: Claim  # With a fall as a negative change.
    heading: str = field(default="", kw_only=True)  # One that narrowed its subject, yet may not name a part.
    terms: Terms = field(default=frozenset(), kw_only=True)  # Of its whole subject, by the dictionary's names.
    alias: Terms = field(default=frozenset(), kw_only=True)  # The source's own name for it.
    entity: str = field(default="", kw_only=True)  # Its own, or else its source's.

    @property
    def subject(self) -> str:
        return self.claim.subject or ""

    @property
    def period(self) -> Period | None:
        return self.claim.meaning.period

    @property
    def is_change(self) -> bool:
        return self.claim.meaning.kind == "change"

    @property
    def source(self) -> str:
        return self.sighting.evidence.source

    @property
    def in_table(self) -> bool:
        return self.sighting.cell is not None

    @property
    def table(self) -> tuple[str, str]:
        return self.source, self.sighting.unit

    @property
    def row_index(self) -> int:
        return self.sighting.cell[0] if self.sighting.cell else 0


def content_order(sightings: Sequence[Sighting]) -> list[int]:
    """Their indexes, with the sources in an order that does not depend on how they were given: the oldest first."""
    indexes: defaultdict[str, list[int]] = defaultdict(list)
    for index, sighting in enumerate(sightings):
        indexes[sighting.evidence.source].append(index)

    def content(own: list[int]) -> tuple[int, list[str]]:
        years = Counter(period.year for index in own if (period := sightings[index].claim.meaning.period))
        return max(years, key=lambda year: (years[year], year), default=0), [sightings[index].unit for index in own]

    ordered = sorted(indexes.values(), key=content) if len(indexes) > 1 else indexes.values()
    return [index for own in ordered for index in own]


def indexes_of(*mentions: AlignerFigure) -> tuple[int, ...]:
    """As a check's figures."""
    return tuple(sorted(mention.index for mention in mentions))


def as_stated(sightings: Iterable[Sighting]) -> tuple[Sighting, ...]:
    """Without what a comparison may not rely on: a caption's words, and a period that was only assumed."""
    return tuple(map(_as_stated, sightings))


def _as_stated(sighting: Sighting) -> Sighting:
    meaning = sighting.claim.meaning
    if not (meaning.period_is_assumed or meaning.texts("caption")):
        return sighting
    own = [label for label in meaning.dimensions if label.role != "caption"]
    measure = meaning.measure
    if measure and measure.role == "caption":
        measure = next((label for label in reversed(own) if label.role in ("row", "section", "column")), None)
    dimensions = tuple(label for label in own if measure and label is not measure)
    stated = replace(
        meaning, measure=measure, dimensions=dimensions, period=meaning.stated_period, period_is_assumed=False
    )
    return replace(sighting, claim=sighting.claim.meant(stated))


def agree(a: AlignerFigure, b: AlignerFigure) -> bool:
    """Whether one true value could be printed both ways. A table may show as negative what is elsewhere a cost."""
    return may_be_equal(a.claim, b.claim, signless=a.in_table or b.in_table)
