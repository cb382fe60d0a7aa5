"""A sighting as every check of the aligner sees it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from swarm.state.facts import Claim, Sighting
from swarm.state.rounding import may_be_equal

_LONG = 200  # Numbers.


@dataclass(slots=True, eq=False)
class Mention:
    index: int  # In the job's list.
    sighting: Sighting
    subject: str  # Normalised, with its section.
    claim: Claim  # With a fall as a negative change.
    heading: str = field(default="", kw_only=True)  # One that narrowed its subject, yet may not name a part.
    alias: str = field(default="", kw_only=True)  # The source's name for it, where `subject` has the dictionary's.
    entity: str = field(default="", kw_only=True)  # Its own, or else its source's.

    @property
    def source(self) -> str:
        return self.sighting.evidence.source

    @property
    def in_table(self) -> bool:
        return self.sighting.cell is not None

    @property
    def table(self) -> tuple[str, str]:
        return self.source, self.sighting.unit

    @property
    def row_index(self) -> int:
        return self.sighting.cell[0] if self.sighting.cell else 0


def long_sources(sightings: Iterable[Sighting]) -> set[str]:
    """Those with room for segments, regions and notes, where one label has many scopes."""
    sizes = Counter(sighting.evidence.source for sighting in sightings)
    return {source for source, size in sizes.items() if size > _LONG}


def indexes_of(*mentions: Mention) -> tuple[int, ...]:
    """As a check's figures."""
    return tuple(sorted(mention.index for mention in mentions))


def signed(claim: Claim) -> Claim:
    """Prose prints "fell 5%" as 5 and says in the basis that it is a decrease."""
    bases = claim.basis.split(", ") if claim.basis else []
    if "decrease" not in bases:
        return claim
    basis = ", ".join(basis for basis in bases if basis != "decrease") or None
    return replace(claim, value=-abs(claim.value), value_to=claim.value_to and -abs(claim.value_to), basis=basis)


def agree(a: Mention, b: Mention) -> bool:
    """Whether one true value could be printed both ways. A table may show as negative what is elsewhere a cost."""
    return may_be_equal(a.claim, b.claim, signless=a.in_table or b.in_table)
