"""What each role is given and what it returns."""

import msgspec

from swarm.state.checks import Check
from swarm.state.document import Unit
from swarm.state.facts import Candidate, Sighting
from swarm.state.result import Result
from swarm.state.task import Field, Sha256


class ReadLimits(msgspec.Struct, frozen=True, kw_only=True):
    max_bytes: int = 100_000_000
    max_pages: int = 2000
    max_numbers: int = 250_000  # Runs of digits in the text. Time and memory follow this more than the file's size.


class ReadInput(msgspec.Struct, frozen=True, kw_only=True):
    """The reader returns a `Document`."""

    name: str
    blob: Sha256
    limits: ReadLimits


class ExtractInput(msgspec.Struct, frozen=True, kw_only=True):
    unit: Unit
    focus: tuple[Field, ...] = ()  # In a follow-up round: return only numbers that state one of these.


class Extracted(msgspec.Struct, frozen=True, kw_only=True):
    candidates: tuple[Candidate, ...]


class VerifyInput(msgspec.Struct, frozen=True, kw_only=True):
    unit: Unit
    candidates: tuple[Candidate, ...]
    focus: tuple[Field, ...] = ()  # The fields whose names a follow-up round may have used as labels.


class Objection(msgspec.Struct, frozen=True, kw_only=True):
    candidate: int  # An index into the job's list.
    message: str


class Verified(msgspec.Struct, frozen=True, kw_only=True):
    objections: tuple[Objection, ...]
    checks: tuple[Check, ...]


class AlignInput(msgspec.Struct, frozen=True, kw_only=True):
    sightings: tuple[Sighting, ...]  # Those that have a subject, in order of source and offset.


class Aligned(msgspec.Struct, frozen=True, kw_only=True):
    checks: tuple[Check, ...]


class SummarizeInput(msgspec.Struct, frozen=True, kw_only=True):
    result: Result  # Complete but for `cited`.
    key_facts: int


class Report(msgspec.Struct, frozen=True, kw_only=True):
    markdown: str
    cited: tuple[str, ...]  # Exactly the facts that it shows, most relevant first.
