"""Finds the passage that holds a piece of evidence."""

from bisect import bisect_right
from collections.abc import Mapping

from swarm.state.document import Document, Placement, Span
from swarm.state.facts import Evidence


class Passages:
    def __init__(self, documents: Mapping[str, Document]) -> None:
        self._documents = documents
        self._placed = {source: sorted(d.placements, key=_start) for source, d in documents.items()}

    def of(self, evidence: Evidence) -> Placement | None:
        """None if it lies in no unit's body."""
        placed = self._placed.get(evidence.source, [])
        if index := bisect_right(placed, evidence.start, key=_start):
            body = self.body(evidence.source, placed[index - 1])
            return placed[index - 1] if evidence.end <= body.end else None
        return None

    def body(self, source: str, placement: Placement) -> Span:
        """In the source's text."""
        own = self._documents[source].units[placement.unit].body
        return Span(_start(placement), _start(placement) + own.end - own.start)


def _start(placement: Placement) -> int:
    return placement.starts[-1]
