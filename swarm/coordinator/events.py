"""What a task's log records. Events hold verdicts, so folding them needs no source text and no role."""

import msgspec

from swarm.config.settings import Settings
from swarm.state.checks import PlacedCheck
from swarm.state.convergence import Stop
from swarm.state.facts import Candidate, Pending, Place, Sighting
from swarm.state.failure import Failure
from swarm.state.task import Field
from swarm.state.work import Report


class StoredSource(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    name: str
    read_as: str  # A name whose suffix chooses the reader.
    location: str | None = None
    blob: str | None = None
    error: str | None = None


class Job(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    role: str
    about: str = ""  # The id of its source or unit.
    focus: tuple[int, ...] = ()  # In a follow-up round, the required fields that it looks for.


class Timing(msgspec.Struct, frozen=True, array_like=True):
    queue_seconds: float = 0.0
    run_seconds: float = 0.0


class TaskOpened(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    run: str
    at: str
    digest: str | None
    sources: tuple[StoredSource, ...]
    fields: tuple[Field, ...]
    settings: Settings  # Masked.
    invalid: Failure | None = None


class JobsQueued(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    jobs: tuple[Job, ...]
    first: bool = False  # Ahead of those that already wait.


class JobSent(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    job: str
    attempt: int
    resend_at: float  # On the task's clock, like every time in seconds here.


class SourceRead(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    source: str
    blob: str  # Of its Document.
    title: str | None
    units: tuple[str, ...]
    unread_pages: tuple[int, ...]


class CandidatesProposed(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    unit: str
    by: str
    job: str
    candidates: tuple[Candidate, ...]


class UnitJudged(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """The gate's verdicts."""

    unit: str
    sightings: tuple[Sighting, ...] = ()
    new_facts: int = 0
    pending: tuple[Pending, ...] = ()
    checks: tuple[PlacedCheck, ...] = ()
    processed: bool = True  # False if there is more to come, or if the unit's job failed.


class UnitFailed(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    unit: str
    message: str  # Says where the unit stands, which only its document knows.


class FactsAligned(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    checks: tuple[PlacedCheck, ...]  # They replace those of an earlier round.


class ReportWritten(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    report: Report


# What the end of a job brings about. It is part of that event, so a log is whole after any one of its events.
Verdict = SourceRead | CandidatesProposed | UnitJudged | UnitFailed | FactsAligned | JobsQueued | ReportWritten


class JobDone(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    job: str
    role: str
    timing: Timing
    verdicts: tuple[Verdict, ...]


class JobFailed(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    job: str
    role: str
    timing: Timing
    failure: Failure
    retry_at: float | None  # None if that was the last attempt.
    verdicts: tuple[Verdict, ...] = ()


class RoundStarted(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    number: int
    jobs: tuple[Job, ...]
    settled: tuple[Place, ...] = ()  # Facts that fill a field or stand in a finding. This round relabels none of them.


class RoundEnded(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    new_facts: int


class TaskStopped(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    stop: Stop
    reason: str
    error: Failure | None = None
    jobs: tuple[Job, ...] = ()  # What is still to do for the report.


Event = TaskOpened | JobSent | JobDone | JobFailed | RoundStarted | RoundEnded | TaskStopped | Verdict
