"""The documents of one task. The log holds only their blob references; the shell loads them in here."""

from collections import defaultdict

from swarm.state.document import Document, Unit
from swarm.state.gate import Site
from swarm.state.store import reading_order


class Library:
    def __init__(self) -> None:
        self.sources: set[str] = set()
        self.characters = 0
        self._sites: defaultdict[str, list[Site]] = defaultdict(list)

    def add(self, source: str, document: Document) -> None:
        self.sources.add(source)
        self.characters += len(document.text)
        for placement in document.placements:
            self._sites[placement.unit].append(Site(source, document, placement))

    def unit(self, unit_id: str) -> Unit:
        return self._sites[unit_id][0].document.units[unit_id]

    def sites(self, unit_id: str) -> list[Site]:
        """In reading order, whichever source was read first."""
        return sorted(self._sites[unit_id], key=lambda site: reading_order((site.source, site.placement.starts[-1])))
