"""The fact store of one task, with its pending items. Its content does not depend on the order of writes."""

from collections import defaultdict
from collections.abc import Container, Iterable
from decimal import Decimal

from swarm.state.facts import Fact, Pending, Place, Sighting, StatementSighting
from swarm.state.fingerprint import plain


def reading_order(place: Place) -> tuple[int, str, int]:
    source, start = place
    return len(source), source, start  # By length first, so that S2 comes before S10.


class FactStore:
    def __init__(self) -> None:
        self.sightings: dict[Place, Sighting] = {}  # With code's labels, which are all that code's checks see.
        self.known: set[str] = set()  # Every fingerprint ever admitted: a fact seen again is not new.
        self._relabelled: dict[Place, Sighting] = {}
        self._statements: dict[tuple[Place, str], StatementSighting] = {}
        self._pending: list[Pending] = []

    def add(self, sightings: Iterable[Sighting], pending: Iterable[Pending]) -> None:
        """One span has one fact, so a later label for a place replaces the earlier one."""
        for sighting in sightings:
            self._relabelled.pop(sighting.evidence.place, None)
            (self._relabelled if sighting.evidence.model else self.sightings)[sighting.evidence.place] = sighting
            self.known.add(sighting.fact)
        self._pending += pending

    def add_statements(self, statements: Iterable[StatementSighting]) -> None:
        for statement in statements:
            key = statement.evidence.place, statement.fact
            # Two roles may point at one sentence, in either order.
            rivals = (statement, self._statements.get(key, statement))
            self._statements[key] = min(rivals, key=lambda rival: rival.evidence.job)
            self.known.add(statement.fact)

    def release(self, jobs: Container[str]) -> None:
        """Forget the pending items of jobs that are to be done again."""
        self._pending = [item for item in self._pending if item.job not in jobs]

    @property
    def pending_count(self) -> int:
        return len(self._pending)

    @property
    def superseded(self) -> int:
        """About how many of the known fingerprints a model's labels have replaced."""
        return len(self._relabelled)

    def at(self, place: Place) -> Sighting:
        return self._relabelled.get(place) or self.sightings[place]

    def labelled(self) -> dict[Place, Sighting]:
        return self.sightings | self._relabelled

    def in_order(self) -> list[Sighting]:
        return [self.at(place) for place in sorted(self.sightings, key=reading_order)]

    def ids(self) -> set[str]:
        """Those of `facts`."""
        return {sighting.fact for sighting in self.labelled().values()} | {fact for _, fact in self._statements}

    def facts(self) -> list[Fact]:
        """The numbers and then the statements, each in reading order."""
        numbers: defaultdict[str, list[Sighting]] = defaultdict(list)
        for sighting in self.in_order():
            numbers[sighting.fact].append(sighting)
        statements: defaultdict[str, list[StatementSighting]] = defaultdict(list)
        for key in sorted(self._statements, key=lambda key: (reading_order(key[0]), key[1])):
            statements[key[1]].append(self._statements[key])
        return [*map(_fact, numbers.values()), *map(_statement, statements.values())]

    def pending(self) -> list[Pending]:
        return sorted(
            self._pending, key=lambda item: (reading_order((item.source, item.start)), item.job, item.message)
        )


def _statement(sightings: list[StatementSighting]) -> Fact:
    first = sightings[0]
    return Fact(
        id=first.fact,
        entity=None,
        subject=first.subject,
        period=None,
        basis=None,
        value=None,
        value_to=None,
        bound=None,
        unit=None,
        statement=first.statement,
        confidence=first.confidence,
        evidence=tuple(sighting.evidence for sighting in sightings),
        attributes=first.attributes,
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
        meaning=claim.meaning,
    )
