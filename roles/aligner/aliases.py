"""Subjects under the names that the field dictionary gives them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from swarm.state.dictionary import Dictionary, Entry
from swarm.state.facts import Claim, Sighting
from swarm.state.text.labels import Terms, terms_of

_SUBJECT = re.compile(r"(.*?: )??([^:]*?)(?:: (?:Total|合计))?( change|变动)?", re.DOTALL)


class Aliases:
    def __init__(self, sightings: Sequence[Sighting], dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        self._known: dict[tuple[str, str | None, str | None], tuple[str, Entry] | None] = {}
        used: defaultdict[tuple[str, str, str], set[Terms]] = defaultdict(set)
        for sighting in sightings:
            subject = sighting.claim.subject
            if sighting.cell and subject and (found := self._look_up(subject, sighting.claim)):
                label = subject.rpartition(": ")[2].removesuffix(" change").removesuffix("变动")
                used[sighting.evidence.source, found[1].name, sighting.unit].add(terms_of(label))
        # A table with rows for both "net sales" and "revenue" shows that its source means two things by them.
        self._apart = {(source, name) for (source, name, _), labels in used.items() if len(labels) > 1}

    def resolved(self, subject: str, claim: Claim, source: str) -> tuple[str, Claim]:
        """The subject to group by, and the claim with any basis that its entry gives it."""
        found = self._look_up(subject, claim)
        if not found or (source, found[1].name) in self._apart:
            return subject, claim
        renamed, entry = found
        return renamed, replace(claim, basis=entry.basis) if entry.basis and not claim.basis else claim

    def _look_up(self, subject: str, claim: Claim) -> tuple[str, Entry] | None:
        key = subject, claim.basis, claim.unit
        if key not in self._known:
            self._known[key] = self._renamed(*key)
        return self._known[key]

    def _renamed(self, subject: str, basis: str | None, unit: str | None) -> tuple[str, Entry] | None:
        parts = _SUBJECT.fullmatch(subject)
        if parts is None:
            return None
        section, label, change = parts.groups("")
        # The extractor takes a word such as "adjusted" out of a subject, and an entry's name may have it.
        entry = (self._dictionary.entry(f"{basis} {label}") if basis else None) or self._dictionary.entry(label)
        if not entry or not (change or entry.fits_unit(unit)):
            return None
        return section + entry.name + (" change" if change else ""), entry
