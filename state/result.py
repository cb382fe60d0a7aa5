"""`Result`, which a task returns. Lists are in a stable order, and optional values are null rather than absent."""

from decimal import Decimal
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from swarm.state.checks import Finding
from swarm.state.convergence import Stop
from swarm.state.document import Conventions
from swarm.state.facts import Evidence, Fact, Pending, Unread
from swarm.state.failure import Failure
from swarm.state.research import ActionRecord, Answer, SourceKind

GapKind = Literal[
    "unread_source",
    "unread_page",
    "unread_part",
    "unread_numbers",
    "failed_unit",
    "unprocessed",
    "not_compared",
    "missing_field",
    "model",
    "unfunded",
    "unanswered",
    "tool",
]
TieOutStatus = Literal["matched", "different", "not_found"]
TIE_OUT_STATUSES: tuple[TieOutStatus, ...] = get_args(TieOutStatus)


class _Use(msgspec.Struct, frozen=True, kw_only=True):
    calls: int = 0
    cached_calls: int = 0  # Answered from the cache, and not among `calls`.
    input_tokens: int = 0
    output_tokens: int = 0
    unconfirmed_tokens: int = 0  # The worst case of the calls whose use nobody knows.
    cost: Decimal | None = None


class RoleUsage(_Use, frozen=True, kw_only=True):
    role: str
    model: str


class Usage(_Use, frozen=True, kw_only=True):
    """Of models. The roles that run on code alone use none."""

    by_role: tuple[RoleUsage, ...] = ()


class SourceInfo(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    name: str
    title: str | None
    location: str | None
    url: str | None  # Without its password, and if the user gave it, without its query.
    accessed: str
    error: str | None
    kind: SourceKind = "given"
    conventions: Conventions | None = None
    against: bool = False  # The task's draft is held against it.


class FieldAnswer(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["field", "question", "sub_question"] = "field"
    facts: tuple[str, ...] = ()  # Those that fill it, best first.
    disputed: tuple[str, ...] = ()  # Those that state it but take part in an error finding.
    nearest: tuple[str, ...] = ()  # Where no fact surely states it: those that come closest, the best first.
    error: str | None = None  # The code of what made a sub-question unavailable.


class CheckCounts(msgspec.Struct, frozen=True, kw_only=True):
    passed: int
    failed: int


class NumberCounts(msgspec.Struct, frozen=True, kw_only=True):
    agreed: int = 0
    disputed: int = 0
    unchecked: int = 0
    unread: int = 0  # Printed amounts that gave no fact.

    @property
    def checked(self) -> int:
        return self.agreed + self.disputed

    @property
    def total(self) -> int:
        return self.checked + self.unchecked + self.unread

    @property
    def is_mostly_unchecked(self) -> bool:
        return 2 * self.checked < self.total


class PageCounts(NumberCounts, frozen=True, kw_only=True):
    source: str
    page: int | None  # None for a source without pages.
    read: bool = True


class Gap(msgspec.Struct, frozen=True, kw_only=True):
    kind: GapKind
    message: str
    detail: str | None = None  # A provider's own words, which the report leaves out, or why a tool failed.


class TieOutRow(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """One figure of a draft."""

    evidence: Evidence
    status: TieOutStatus
    against: tuple[Evidence, ...] = ()  # The sources' figures that it matches, or differs from.
    formula: str | None = None  # How it follows from them, if it was worked out.
    fact: str
    finding: str | None = None


class AnnotatedCopy(msgspec.Struct, frozen=True, kw_only=True):
    source: str
    file: str | None = None  # In the output folder. None if it could not be written.
    comments: int = 0
    message: str | None = None  # Why there is no copy, or what the copy lacks.


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """The outcome of one task, as written to result.json."""

    schema: int = 1
    task_id: str
    stop: Stop
    reason: str  # Why it stopped, in a sentence.
    error: Failure | None  # Set when `stop` is "failed".
    rounds: int
    completeness: float
    review: bool
    lossy: bool = False
    question: str | None = None
    answer: Answer | None = None  # Only if a short one was asked for, and the facts bear one out.
    notes: tuple[str, ...] = ()  # About the question.
    usage: Usage = Usage()
    sources: tuple[SourceInfo, ...]
    fields: tuple[FieldAnswer, ...]
    facts: tuple[Fact, ...]
    findings: tuple[Finding, ...]
    checks: CheckCounts
    numbers: NumberCounts = NumberCounts()
    pages: tuple[PageCounts, ...] = ()  # Those that have a number, or could not be read.
    unread: tuple[Unread, ...] = ()  # In reading order.
    unchecked_in_summary: tuple[Evidence, ...] = ()  # The figures of a source's own summary that nothing bears out.
    cited: tuple[str, ...]
    pending: tuple[Pending, ...]
    gaps: tuple[Gap, ...]
    actions: tuple[ActionRecord, ...] = ()
    tie_out: tuple[TieOutRow, ...] = ()  # In reading order.
    annotated: tuple[AnnotatedCopy, ...] = ()  # Only if copies were asked for. None is stored with the task.

    @property
    def is_tie_out(self) -> bool:
        return any(source.against for source in self.sources)

    @property
    def audited_sources(self) -> list[SourceInfo]:
        """In a tie-out the drafts, and otherwise all."""
        return [source for source in self.sources if not source.against]

    @property
    def audited_facts(self) -> tuple[Fact, ...]:
        """As those sources state them."""
        if not (against := {source.id for source in self.sources if source.against}):
            return self.facts
        own = ((fact, tuple(e for e in fact.evidence if e.source not in against)) for fact in self.facts)
        return tuple(replace(fact, evidence=evidence) for fact, evidence in own if evidence)

    @property
    def tie_out_counts(self) -> dict[TieOutStatus, int]:
        return {status: sum(row.status == status for row in self.tie_out) for status in TIE_OUT_STATUSES}

    @property
    def unsupported(self) -> list[TieOutRow]:
        """The draft's figures that are not found, or that differ with no reviewer's dismissal."""
        dismissed = {finding.id for finding in self.findings if finding.is_dismissed}
        unmatched = (row for row in self.tie_out if row.status != "matched")
        return [row for row in unmatched if row.status == "not_found" or row.finding not in dismissed]

    @property
    def is_all_checked(self) -> bool:
        """If not, a finding may be absent only because nothing looked."""
        return not self.error and all(gap.kind in ("missing_field", "unanswered", "tool") for gap in self.gaps)

    def __repr__(self) -> str:
        """Short, because asyncio and notebooks print it unasked and the lists can be huge."""
        counts = f"{len(self.facts)} facts, {len(self.findings)} findings, {len(self.gaps)} gaps"
        return f"<Result {self.task_id}: {self.stop}, {counts}>"
