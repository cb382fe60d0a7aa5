"""The events of a task's log. They hold outcomes, so folding them needs no source text and no role.

A class's name is its tag in stored logs, so it cannot be renamed.
"""

from typing import Literal

import msgspec

from swarm.config.prompts import Prompt
from swarm.config.settings import Settings
from swarm.coordinator.jobs import Job
from swarm.coordinator.research_events import ResearchEvent
from swarm.state.budget import Amount, Charge
from swarm.state.calls import Fault
from swarm.state.checks import PlacedCheck, Severity
from swarm.state.convergence import Stop
from swarm.state.document import Conventions, Span
from swarm.state.facts import Candidate, Pending, Place, Sighting, StatementSighting, Unread
from swarm.state.failure import Failure
from swarm.state.fields import FieldLink
from swarm.state.research import SourceKind
from swarm.state.task import Field
from swarm.state.work import Report

ANSWERED = "answered"


class StoredSource(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    name: str
    read_as: str  # A name whose suffix chooses the reader.
    location: str | None = None
    blob: str | None = None
    url: str | None = None  # A log of the first release has it whole, so show it only through `shown_url`.
    sealed_url: str | None = None
    error: str | None = None
    kind: SourceKind = "given"
    text: str | None = None  # Of a search snippet.
    against: bool = False  # The task's draft is held against it.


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
    prompts: dict[str, Prompt] = {}  # As they stood, so that a resumed task words its calls alike.
    invalid: Failure | None = None
    question: str = ""
    trusted: tuple[str, ...] = ()  # These two are from the memory.
    preferences: tuple[str, ...] = ()


class SourcesFound(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    sources: tuple[StoredSource, ...]


class TaskReopened(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """A finished task goes back for what failed or went unfunded."""

    settings: Settings
    at: float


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
    omissions: tuple[str, ...] = ()
    chinese: bool = False
    conventions: Conventions | None = None
    summaries: tuple[Span, ...] = ()
    at: str | None = None  # For a URL, whose content is that of a moment.


class PagesLaidOut(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    source: str
    blobs: tuple[str, ...]  # They are not kept past the end of the task.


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
    unread: tuple[Unread, ...] = ()  # Its amounts that gave no fact.
    is_table: bool = False
    processed: bool = True  # False if there is more to come, or if the unit's job failed.


class UnitFailed(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    unit: str
    message: str  # Says where the unit stands, which only its document knows.


class FactsAligned(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    checks: tuple[PlacedCheck, ...]  # They replace those of an earlier round.


class ReportWritten(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    report: Report


class ProposalsJudged(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    """The gate's verdicts on a model's labels, and on statements."""

    sightings: tuple[Sighting, ...] = ()
    statements: tuple[StatementSighting, ...] = ()
    new_facts: int = 0
    pending: tuple[Pending, ...] = ()


class PairsJudged(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    checks: tuple[PlacedCheck, ...]


class WarningsExplained(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    words: tuple[tuple[tuple[Place, ...], str], ...]  # The places that a warning cites, and what explains it.


class SummaryAnswered(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    key: str
    reply: str = ""  # JSON.
    fault: Fault | None = None


class GivenUp(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    job: Job
    failure: Failure


class ModelDown(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    model: str
    role: str | None  # None if no role is to call it again.
    failure: Failure


class ModelAdapted(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """A failure has shown what the model needs, for the rest of the task."""

    model: str
    thinking_tokens: int
    tool_calls: Literal["native", "text"]


class FieldsLinked(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    links: tuple[FieldLink, ...]  # One for each required field.


# What the end of a job brings about. It is part of that event, so a log is whole after any one of its events.
Verdict = (
    SourceRead | CandidatesProposed | UnitJudged | UnitFailed | FactsAligned | FieldsLinked | JobsQueued
    | ReportWritten | ProposalsJudged | PairsJudged | SummaryAnswered | GivenUp | ModelDown | SourcesFound
    | ModelAdapted | WarningsExplained | PagesLaidOut | ResearchEvent
)  # fmt: skip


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


class CallSent(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    job: str
    attempt: int
    model: str
    request: str  # Its blob.
    input_bytes: int
    allowance: Amount


class CallRecord(msgspec.Struct, frozen=True, kw_only=True):
    """The trace of one attempt."""

    round: int
    role: str
    model: str
    attempt: int
    trace: str
    span: str
    request: str  # The blob with the full prompt. Its name is the input's hash.
    input_bytes: int
    reply: str | None = None  # The blob with the raw output.
    status: str  # ANSWERED, a Fault, "unstarted" or "abandoned".
    charge: Charge
    timing: Timing = Timing()


class Again(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    at: float
    model: str
    faults: int = 0  # So far, with this model.
    complaint: str = ""  # About its last reply.


class CallEnded(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    job: str
    record: CallRecord
    at: float
    again: Again | None = None
    verdicts: tuple[Verdict, ...] = ()


class CallDropped(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """Given up without an attempt."""

    job: str
    verdicts: tuple[Verdict, ...]


class StageStarted(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    roles: tuple[str, ...]
    jobs: tuple[Job, ...]
    settled: tuple[Place, ...]
    at: float


class CallsBegun(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """Ahead of their stage, which is when their proposals will count."""

    roles: tuple[str, ...]
    jobs: tuple[Job, ...]
    position: int  # How many of the round's units have been looked through for such calls.
    at: float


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
    writing_from: float | None = None  # When the summarizer's model began, if it is to write.
    # What each failed check was weighed as, so that other weights do not change a task that has ended.
    severities: tuple[Severity | None, ...] = ()


Event = (
    TaskOpened | TaskReopened | RoundStarted | StageStarted | CallsBegun | RoundEnded | TaskStopped
    | JobSent | JobDone | JobFailed | CallSent | CallEnded | CallDropped | Verdict
)  # fmt: skip
