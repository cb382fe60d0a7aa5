"""Finds the entity of each source, so that only figures of the same company are compared."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from swarm.state.facts import Sighting
from swarm.state.lang import lexicon
from swarm.state.text.tokens import normalise

_OPENING = 3  # Figures from the start, among which a name is that of the whole source.
_OFTEN = 10
_ENDINGS = lexicon("clauses").words("legal_forms") | lexicon("clauses").words("name_endings")


@lru_cache(maxsize=1024)
def entity_key(name: str | None) -> str:
    """One spelling for "Acme Corp." and "ACME CORPORATION"."""
    words = normalise(name or "").split()
    while len(words) > 1 and words[-1] in _ENDINGS:
        words.pop()
    return " ".join(words)


def same_entity(a: str | None, b: str | None) -> bool:
    """Whether nothing tells them apart."""
    return not a or not b or entity_key(a) == entity_key(b)


def entities_of_sources(sightings: Sequence[Sighting]) -> dict[str, str]:
    """For the sources that open with one name, or keep to one. Their other figures are "the Company's"."""
    named: defaultdict[str, Counter[str]] = defaultdict(Counter)
    seen: Counter[str] = Counter()
    opening: dict[str, str] = {}
    for sighting in sightings:
        source = sighting.evidence.source
        seen[source] += 1
        if entity := entity_key(sighting.claim.entity):
            named[source][entity] += 1
            if seen[source] <= _OPENING:
                opening.setdefault(source, entity)
    entities = {}
    for source, counts in named.items():
        [(entity, count)] = counts.most_common(1)
        if 3 * count >= 2 * counts.total() and (count >= _OFTEN or opening.get(source) == entity):
            entities[source] = entity
    return entities
