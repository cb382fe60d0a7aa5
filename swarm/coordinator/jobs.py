"""The `Job` record and the kinds of job. A job holds all that is needed to build its input again."""

from collections.abc import Sequence
from typing import Literal, get_args

import msgspec

from swarm.state.document import Span
from swarm.state.facts import Candidate, Place
from swarm.state.research import SourceQuery
from swarm.state.statements import Proposal

# "" is the role's own work.
CodeKind = Literal["", "pages", "link", "shortlist", "function", "search", "tools", "tool"]
CallKind = Literal[
    "label", "propose", "judge", "pairs", "shares", "explain", "write", "hints", "plan", "cover", "turn", "answer"
]
_CALLS = frozenset(get_args(CallKind))
_RESEARCH = frozenset({"search", "tools", "tool", "hints", "plan", "cover", "turn", "answer"})


class Job(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    role: str
    kind: CodeKind | CallKind = ""
    about: str = ""  # The id of its source, unit, sub-question or action, or the summarizer's key for it.
    focus: tuple[int, ...] = ()  # In a follow-up round, the required fields that it looks for.
    where: tuple[str, int | None] | None = None  # The source and page of its unit.
    part: Span | None = None  # The sentences or pages that it covers, if not the whole unit or source.
    numbers: tuple[Span, ...] = ()  # Those to label.
    statements: int = 0  # The most to ask for.
    rejected: tuple[str, ...] = ()  # On a second try, what was wrong with the first.
    review: "Review | None" = None
    groups: tuple[tuple[Place, ...], ...] = ()  # The figures that the aligner is asked about.
    answers: int = 0  # How many answers the summarizer had when it asked this.
    model: str | None = None  # In place of its role's.
    context: tuple[str, ...] = ()  # What the planner is told, or the warning of each group.
    queries: tuple[SourceQuery, ...] = ()  # To search the task's sources for.
    parts: tuple["Job", ...] = ()  # If it does the work of several. They have no id of their own.

    @property
    def pieces(self) -> list["Job"]:
        """Its parts under its own id, or else itself."""
        return [msgspec.structs.replace(part, id=self.id) for part in self.parts] or [self]

    @property
    def is_call(self) -> bool:
        return self.kind in _CALLS

    @property
    def has_fallback(self) -> bool:
        """Whether other jobs do its work if it fails."""
        return self.kind == "pages" or bool(self.parts and not self.kind)

    @property
    def is_research(self) -> bool:
        return self.kind in _RESEARCH


def batch(name: str, jobs: Sequence[Job]) -> Job:
    """One job that does the work of these, which are of one kind."""
    if len(jobs) == 1:
        return msgspec.structs.replace(jobs[0], id=name)
    parts = tuple(msgspec.structs.replace(job, id="") for job in jobs)
    return Job(id=name, role=jobs[0].role, kind=jobs[0].kind, where=jobs[0].where, parts=parts)


def halved(job: Job) -> list[Job]:
    """A batch as two."""
    middle = len(job.parts) // 2
    return [batch(f"{job.id}a", job.parts[:middle]), batch(f"{job.id}b", job.parts[middle:])]


class Rejection(msgspec.Struct, frozen=True, array_like=True):
    number: Span | None  # None for a statement.
    line: str  # For the model that proposed it.


class Review(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Proposals on their way through the gate."""

    origin: Job
    model: str | None = None
    labels: tuple[Candidate, ...] = ()
    statements: tuple[Proposal, ...] = ()
    rejections: tuple[Rejection, ...] = ()  # Of others from the same reply, so that all go back together.
    is_last: bool = False  # What is rejected does not go back.
