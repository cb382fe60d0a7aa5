"""`TaskScope`, the input of a rule that compares across units and sources."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from swarm.roles.aligner.entities import entities_of_sources
from swarm.roles.aligner.groups import Group, groups_of
from swarm.roles.aligner.linker import Linker
from swarm.roles.aligner.linker.links import Links
from swarm.roles.aligner.name_counts import Names
from swarm.roles.aligner.overlap import Overlap
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Sighting


class TaskScope(Struct, frozen=True, dict=True):
    sightings: Sequence[Sighting]  # Source by source, in an order that their content settles.
    contexts: Mapping[str, tuple[str, ...]]
    dictionary: Dictionary
    against: frozenset[str] = frozenset()  # In a tie-out: the ids of the sources that the draft is held against.

    @cached_property
    def groups(self) -> list[Group]:
        return groups_of(self.sightings, self.dictionary)

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self.sightings, self.groups)

    @cached_property
    def links(self) -> list[Links]:
        """In a tie-out, those within the draft."""
        return Linker(self.sightings, self.contexts, self.dictionary, self.drafts, self.drafts).links()

    @cached_property
    def drafts(self) -> set[str]:
        return {sighting.evidence.source for sighting in self.sightings} - self.against

    @cached_property
    def names(self) -> Names:
        return Names(self.sightings)

    @cached_property
    def entities(self) -> dict[str, str]:
        return entities_of_sources(self.sightings)
