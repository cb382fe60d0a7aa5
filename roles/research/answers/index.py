"""An index of a task's figures by entity, built once for all fields and questions."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from swarm.roles.aligner.entities import entities_of_sources
from swarm.roles.research.answers.calendars import Calendar, calendars_of
from swarm.roles.research.answers.measures import Measures
from swarm.roles.research.answers.owners import Directory
from swarm.state.dictionary import Dictionary
from swarm.state.document import Unit
from swarm.state.facts import Sighting


class EntityFigures(Struct, frozen=True):
    """The figures of one company or place."""

    measures: Measures
    calendars: Mapping[str, Calendar]
    mains: Mapping[str, str]  # For each source that keeps to one entity, its name.


class FigureIndex:
    def __init__(
        self, sightings: Sequence[Sighting], units: Mapping[str, Unit], names: Mapping[str, str], dictionary: Dictionary
    ) -> None:
        """`sightings` are in reading order, and `names` has each source's file name and title."""
        self.directory = Directory(sightings, units, names)
        self.first = {sighting.fact: sighting for sighting in reversed(sightings)}  # Of each fact.
        self._units, self._names, self._dictionary = units, names, dictionary
        self._holdings: dict[tuple[int, ...], EntityFigures] = {}

    def holding(self, figures: Sequence[Sighting]) -> EntityFigures:
        if (key := tuple(map(id, figures))) not in self._holdings:
            measures = Measures(figures, self._units, self._dictionary)
            self._holdings[key] = EntityFigures(
                measures, calendars_of(figures, self._names), entities_of_sources(figures)
            )
        return self._holdings[key]
