"""Counts how many different things share one name, as each segment has its own "revenue"."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from swarm.roles.aligner.figures import AlignerFigure
from swarm.state.facts import Sighting
from swarm.state.text.labels import Terms, loose_terms

_MAX_COMPARED = 300


class Names:
    def __init__(self, sightings: Sequence[Sighting]) -> None:
        self._by_term: defaultdict[str, dict[Terms, set[tuple[int | None, Decimal]]]] = defaultdict(dict)
        for claim in (sighting.claim for sighting in sightings if sighting.claim.subject):
            terms, period = loose_terms(claim.subject), claim.meaning.period
            for term in terms:
                self._by_term[term].setdefault(terms, set()).add((period.year if period else None, abs(claim.value)))

    def other_scopes(self, a: AlignerFigure, b: AlignerFigure) -> int:
        """The other values that labels with all the words of their name have in their year."""
        name = loose_terms(" ".join(a.claim.meaning.path[-1:]))
        labels = min((self._by_term[term] for term in sorted(name)), key=len, default={})
        year, own = a.period and a.period.year, {abs(a.claim.value), abs(b.claim.value)}
        found = (values for terms, values in list(labels.items())[:_MAX_COMPARED] if name <= terms)
        return len({value for values in found for when, value in values if when == year} - own) // 2
