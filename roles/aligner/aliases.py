"""Rewrites meanings with the field dictionary's canonical names."""

from collections import defaultdict
from collections.abc import Sequence

from swarm.state.dictionary import Dictionary, Entry
from swarm.state.facts import Claim, Sighting
from swarm.state.lang import patterns
from swarm.state.meaning import Meaning
from swarm.state.text.labels import Terms, terms_of


class Aliases:
    def __init__(self, sightings: Sequence[Sighting], dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        used: defaultdict[tuple[str, str, str], set[Terms]] = defaultdict(set)
        for sighting in sightings:
            meaning = sighting.claim.meaning
            if sighting.cell and (entry := self._entry(meaning, sighting.claim)):
                used[sighting.evidence.source, entry.name, sighting.unit].add(terms_of(meaning.path[-1]))
        # A table with rows for both "net sales" and "revenue" shows that its source means two things by them.
        self._apart = {(source, name) for (source, name, _), labels in used.items() if len(labels) > 1}

    def resolved(self, meaning: Meaning, claim: Claim, source: str) -> tuple[list[str], str | None]:
        """The path to group by, and any basis that its entry gives it."""
        entry = self._entry(meaning, claim)
        if not entry or (source, entry.name) in self._apart:
            return meaning.path, None
        return [*_without_total(meaning.path)[:-1], entry.name], entry.basis

    def _entry(self, meaning: Meaning, claim: Claim) -> Entry | None:
        if not meaning.measure or meaning.texts("qualifier", "column", "heading", "scope"):
            return None
        label = _without_total(meaning.path)[-1]
        # The extractor takes a word such as "adjusted" out of a subject, and an entry's name may have it.
        entry = (self._dictionary.entry(f"{claim.basis} {label}") if claim.basis else None) or self._dictionary.entry(
            label
        )
        return entry if entry and (meaning.kind == "change" or entry.fits_unit(claim.unit)) else None


def _without_total(path: list[str]) -> list[str]:
    words = patterns("tables")
    return (
        path[:-1]
        if len(path) > 1 and words.bare_total.fullmatch(path[-1]) and not words.subtotal.match(path[-1])
        else path
    )
