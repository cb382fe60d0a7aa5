"""The stages of a number: a `Claim` is proposed as a `Candidate`, admitted as a `Sighting`, merged as a `Fact`."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum
from typing import Literal

import msgspec

from swarm.state.document import Span
from swarm.state.meaning import NO_MEANING, Meaning, meaning_of

Bound = Literal["about", "more_than", "at_least", "less_than", "at_most"]
Confidence = Literal["high", "medium", "low"]
Status = Literal["agreed", "disputed", "unchecked"]
_TELLING_FIRST: tuple[Status, ...] = ("disputed", "agreed", "unchecked")
Place = tuple[str, int]  # A source's id and an offset in its text. One place holds at most one fact.


class Claim(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What one printed number says."""

    value: Decimal  # With sign and scale applied. A percentage is its face value.
    step: Decimal  # The last printed place, scaled: 100000 for "1.2 million". The value is good to half a step.
    value_to: Decimal | None = None  # The upper end of a range.
    bound: Bound | None = None
    unit: str | None = None
    # These four only word the meaning. Where a claim comes with them alone, its meaning is read from them.
    entity: str | None = None
    subject: str | None = None
    period: str | None = None
    basis: str | None = None
    meaning: Meaning = NO_MEANING
    confidence: Confidence = "high"  # In the meaning and in a scale that was lent. The digits are never in doubt.

    def __post_init__(self) -> None:
        _give_meaning(self)

    def meant(self, meaning: Meaning, confidence: Confidence | None = None) -> "Claim":
        return msgspec.structs.replace(
            self,
            entity=meaning.entity.text if meaning.entity else None,
            subject=meaning.subject,
            period=meaning.period.code if meaning.period else None,
            basis=meaning.shown_basis,
            meaning=meaning,
            confidence=confidence or self.confidence,
        )

    @property
    def signed(self) -> "Claim":
        """With a fall as a negative change. Prose prints "fell 5%" as 5."""
        if self.meaning.direction != "fall":
            return self
        fallen = msgspec.structs.replace(self, value=-abs(self.value), value_to=self.value_to and -abs(self.value_to))
        return fallen.meant(msgspec.structs.replace(self.meaning, direction=None))

    @property
    def is_vague(self) -> bool:
        """Whether it is a range or has a bound, and so is no one value."""
        return self.bound is not None or self.value_to is not None


class Candidate(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A claim that a role proposes. Spans count in the unit's text."""

    claim: Claim
    span: Span
    text: str
    quote: Span  # Its sentence or row.
    scale_from: Span | None = None  # The words in a header or caption that lend a scale, such as "in millions".
    unit_from: Span | None = None  # The words or the sign that lend a unit.
    cell: tuple[int, int] | None = None  # In a table: the index of its row, and of the cell in that row.


class Context(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """Words elsewhere in the source that lend a number its scale or unit."""

    start: int
    end: int
    text: str


class Evidence(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    source: str
    start: int  # Code points into the source's stored text.
    end: int
    text: str
    quote: str
    context: tuple[Context, ...]
    page: int | None
    sheet: str | None = None
    cell: str | None = None  # Such as "B7".
    slide: int | None = None  # A slide is also its page.
    line: int | None = None  # In the user's file, for text, Markdown and CSV.
    ocr: bool = False  # Recognised in a picture, so a digit may be misread.
    by: str
    job: str
    at: str
    model: str | None = None  # The one that gave the labels, or chose the statement.
    status: Status | None = None  # Of a number, in a result.

    @property
    def place(self) -> Place:
        return self.source, self.start


class Sighting(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A claim that passed the gate, at one place."""

    fact: str  # The fingerprint.
    claim: Claim
    evidence: Evidence
    unit: str  # The digest of the unit that it came from.
    cell: tuple[int, int] | None = None


class StatementSighting(msgspec.Struct, frozen=True, kw_only=True):
    """A sentence that passed the gate, at one place."""

    fact: str
    statement: str
    subject: str | None
    confidence: Confidence
    attributes: dict[str, str]
    evidence: Evidence


class Fact(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """All the sightings with one fingerprint. The earliest gives the wording."""

    id: str
    entity: str | None
    subject: str | None
    period: str | None
    basis: str | None
    value: Decimal | None
    value_to: Decimal | None
    bound: Bound | None
    unit: str | None
    statement: str | None
    confidence: Confidence
    evidence: tuple[Evidence, ...]
    attributes: dict[str, str] = {}  # The output fields of a user's own role.
    meaning: Meaning = NO_MEANING  # Its spans count in the source of the first evidence.

    def __post_init__(self) -> None:
        _give_meaning(self)

    @property
    def status(self) -> Status | None:
        """Disputed if any of its numbers is, and otherwise agreed if any is."""
        if len(self.evidence) == 1:
            return self.evidence[0].status
        statuses = {evidence.status for evidence in self.evidence}
        return next((status for status in _TELLING_FIRST if status in statuses), None)


def _give_meaning(item: Claim | Fact) -> None:
    if item.meaning is NO_MEANING and (item.subject or item.period or item.basis or item.entity):
        msgspec.structs.force_setattr(item, "meaning", meaning_of(item.subject, item.period, item.basis, item.entity))


class Unread(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """Digits that are no date and no identifier, and gave no fact."""

    source: str
    start: int
    end: int
    text: str
    heading: str | None  # That it stands under.
    page: int | None
    sheet: str | None = None
    cell: str | None = None
    slide: int | None = None
    line: int | None = None
    ocr: bool = False


class Refusal(StrEnum):
    """The gate's checks, in the order in which it makes them."""

    SCHEMA = "schema"
    ROLE = "role"
    SPAN = "span"
    VALUE = "value"
    LABEL = "label"
    VERIFIER = "verifier"


class Pending(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A candidate that the gate refused. No role reads it as a fact."""

    reason: Refusal
    message: str
    source: str
    start: int  # Of the number, or of its unit if the candidate gave no usable span.
    page: int | None
    text: str | None
    subject: str | None
    period: str | None
    by: str
    job: str
    model: str | None = None


def weakest(*confidences: Confidence) -> Confidence:
    return "low" if "low" in confidences else "medium" if "medium" in confidences else "high"


def by_source(sightings: Iterable[Sighting]) -> dict[str, list[Sighting]]:
    found: defaultdict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        found[sighting.evidence.source].append(sighting)
    return dict(found)
