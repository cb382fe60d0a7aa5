"""A task's parsed documents, in memory. The log has only their blob references."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from swarm.coordinator.jobs import Job
from swarm.state.document import Document, Span, Unit
from swarm.state.facts import Place, Sighting
from swarm.state.gate import Site
from swarm.state.passage import Passage
from swarm.state.store import reading_order

KEPT_PASSAGES = 1024


class Library:
    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self.characters = 0
        self._sites: defaultdict[str, list[Site]] = defaultdict(list)
        # What is worked out about a passage is needed again for its reply, its verifier and its second try.
        self._passages = lru_cache(maxsize=KEPT_PASSAGES)(Passage)

    def add(self, source: str, document: Document) -> None:
        self.documents[source] = document
        self.characters += len(document.text)
        for placement in document.placements:
            self._sites[placement.unit].append(Site(source, document, placement))
        for unit_id in document.units:
            self._sites[unit_id].sort(key=lambda site: reading_order((site.source, site.placement.starts[-1])))

    def unit(self, unit_id: str) -> Unit:
        return self._sites[unit_id][0].document.units[unit_id]

    def units(self) -> dict[str, Unit]:
        return {name: unit for document in self.documents.values() for name, unit in document.units.items()}

    def contexts(self, sightings: Iterable[Sighting]) -> dict[str, tuple[str, ...]]:
        """The headings and captions of their units."""
        return {unit: self.unit(unit).context for unit in dict.fromkeys(sighting.unit for sighting in sightings)}

    def passage(self, job: Job) -> Passage:
        return self._passages(self.unit(job.about), job.part)

    def place(self, unit_id: str, span: Span) -> Place:
        """Where a span of the unit's body first stands."""
        site = self.sites(unit_id)[0]
        return site.source, site.placement.starts[-1] + span.start - self.unit(unit_id).body.start

    def where(self, unit_id: str) -> tuple[str, int | None]:
        site = self.sites(unit_id)[0]
        return site.source, site.document.page_at(site.placement.starts[-1])

    def sites(self, unit_id: str) -> Sequence[Site]:
        """In reading order, whichever source was read first."""
        return self._sites[unit_id]
