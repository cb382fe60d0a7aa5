"""One task's facts and its pending area. What it holds does not depend on the order in which it was filled."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from swarm.state.facts import Fact, Pending, Place, Sighting
from swarm.state.fingerprint import plain


def reading_order(place: Place) -> tuple[int, str, int]:
    source, start = place
    return len(source), source, start  # By length first, so that S2 comes before S10.


class FactStore:
    def __init__(self) -> None:
        self.sightings: dict[Place, Sighting] = {}
        self.known: set[str] = set()  # Every fingerprint ever admitted: a fact seen again is not new.
        self._pending: list[Pending] = []

    def add(self, sightings: Iterable[Sighting], pending: Iterable[Pending]) -> None:
        """One span has one fact, so a later label for a place replaces the earlier one."""
        for sighting in sightings:
            self.sightings[sighting.evidence.place] = sighting
            self.known.add(sighting.fact)
        self._pending += pending

    @property
    def pending_count(self) -> int:
        return len(self._pending)

    def in_order(self) -> list[Sighting]:
        return [self.sightings[place] for place in sorted(self.sightings, key=reading_order)]

    def facts(self) -> list[Fact]:
        groups: defaultdict[str, list[Sighting]] = defaultdict(list)
        for sighting in self.in_order():
            groups[sighting.fact].append(sighting)
        return [_fact(group) for group in groups.values()]

    def pending(self) -> list[Pending]:
        return sorted(
            self._pending, key=lambda item: (reading_order((item.source, item.start)), item.job, item.message)
        )


def _fact(sightings: list[Sighting]) -> Fact:
    claim = sightings[0].claim
    return Fact(
        id=sightings[0].fact,
        entity=claim.entity,
        subject=claim.subject,
        period=claim.period,
        basis=claim.basis,
        value=Decimal(plain(claim.value)),
        value_to=None if claim.value_to is None else Decimal(plain(claim.value_to)),
        bound=claim.bound,
        unit=claim.unit,
        statement=None,
        confidence=claim.confidence,
        evidence=tuple(sighting.evidence for sighting in sightings),
    )
