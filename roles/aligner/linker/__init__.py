"""The linker: finds the cell, or the number in another sentence, that a sentence's number refers to.

It links first and compares second. A number's own value only picks out the candidates that lie near it. Words, period
and the sentence's other numbers then rank those, so that a wrong number keeps its link. Last, for a number that its
likeliest candidate does not bear out, it estimates the odds that the number is wrong.
"""

from collections.abc import Callable, Mapping, Sequence, Set

from swarm.roles.aligner.entities import entities_of_sources, same_entity
from swarm.roles.aligner.linker import doubt
from swarm.roles.aligner.linker.cells import Cells
from swarm.roles.aligner.linker.echoes import Echoes
from swarm.roles.aligner.linker.line_index import LineIndex
from swarm.roles.aligner.linker.links import Links
from swarm.roles.aligner.linker.phrases import NumberPhrase, phrases_in
from swarm.roles.aligner.linker.rows import rows_in
from swarm.roles.aligner.linker.trees import fitted_trees
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Sighting


class Linker:
    """Links the sentences of the sources `of` to the figures of the sources `to`. By default both are all of them.

    Where the two differ, it links the rows of tables too, and takes both sides to be about one entity.
    """

    def __init__(
        self,
        sightings: Sequence[Sighting],
        contexts: Mapping[str, tuple[str, ...]],
        dictionary: Dictionary,
        of: Set[str] | None = None,
        to: Set[str] | None = None,
    ) -> None:
        sources = {sighting.evidence.source for sighting in sightings}
        of, to = of or sources, to or sources
        sentences = list(phrases_in(sightings, contexts, dictionary, of | to))
        self.sentences = [sentence for sentence in sentences if sentence[0].source in of]
        if of != to:
            self.sentences += rows_in(LineIndex(sightings, contexts, dictionary, of))
        self.lines = LineIndex(sightings, contexts, dictionary, to if self.sentences or of != to else set())
        self._entities = entities_of_sources(sightings) if of == to else {}
        self._cells = Cells(self.lines, sightings)
        self._echoes = Echoes([sentence for sentence in sentences if sentence[0].source in to])

    def links(self) -> list[Links]:
        """The sentences in reading order, and then any rows."""
        found = [scored(links) for sentence in self.sentences for links in self.candidates(sentence)]
        for at, links in enumerate(found):
            if links.is_disputed:
                links.doubt = fitted_trees().doubt.score(doubt.features_of(links, found, at))
        return found

    def candidates(self, sentence: list[NumberPhrase], only: NumberPhrase | None = None) -> list[Links]:
        """Not yet scored. A passage's sentences must come in their order the first time."""
        is_comparable = self.comparable(sentence[0])
        phrases = [phrase for phrase in sentence if phrase.is_figure and only in (None, phrase)]
        options = self._cells.of(phrases, sentence, is_comparable)
        found = (Links(phrase, options[phrase], self._echoes.of(phrase, sentence, is_comparable)) for phrase in phrases)
        return [links for links in found if links.options or links.echoes]

    def comparable(self, phrase: NumberPhrase) -> Callable[[str], bool]:
        """Whether a source may be about the same entity."""
        entity = phrase.claim.entity or self._entities.get(phrase.source)
        return lambda source: source == phrase.source or same_entity(entity, self._entities.get(source))


def scored(links: Links) -> Links:
    for candidates, trees in ((links.options, fitted_trees().options), (links.echoes, fitted_trees().echoes)):
        for one in candidates:
            one.odds = trees.score(one.features)
        candidates.sort(key=lambda one: -one.odds)
    return links
