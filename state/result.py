"""What a task returns. Lists are in a stable order, and optional values are null rather than absent."""

from decimal import Decimal
from typing import Literal

import msgspec

from swarm.state.checks import Finding
from swarm.state.convergence import Stop
from swarm.state.document import Conventions
from swarm.state.facts import Fact, Pending, Unread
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


class FieldAnswer(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["field", "question", "sub_question"] = "field"
    facts: tuple[str, ...] = ()  # Those that fill it, best first.
    disputed: tuple[str, ...] = ()  # Those that state it but take part in an error finding.
    error: str | None = None  # The code of what made a sub-question unavailable.


class CheckCounts(msgspec.Struct, frozen=True, kw_only=True):
    passed: int
    failed: int


class NumberCounts(msgspec.Struct, frozen=True, kw_only=True):
    agreed: int = 0
    disputed: int = 0
    unchecked: int = 0
    unread: int = 0  # Printed amounts that gave no fact.


class PageCounts(NumberCounts, frozen=True, kw_only=True):
    source: str
    page: int | None  # None for a source without pages.
    read: bool = True


class Gap(msgspec.Struct, frozen=True, kw_only=True):
    kind: GapKind
    message: str
    detail: str | None = None  # A provider's own words, which the report leaves out, or why a tool failed.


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
    cited: tuple[str, ...]
    pending: tuple[Pending, ...]
    gaps: tuple[Gap, ...]
    actions: tuple[ActionRecord, ...] = ()

    @property
    def is_all_checked(self) -> bool:
        """If not, a finding may be absent only because nothing looked."""
        return not self.error and all(gap.kind in ("missing_field", "unanswered", "tool") for gap in self.gaps)

    def __repr__(self) -> str:
        """Short, because asyncio and notebooks print it unasked and the lists can be huge."""
        counts = f"{len(self.facts)} facts, {len(self.findings)} findings, {len(self.gaps)} gaps"
        return f"<Result {self.task_id}: {self.stop}, {counts}>"
