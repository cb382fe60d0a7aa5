"""The data types of research: plans, turns, searches, excerpts and short answers."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from swarm.state.document import Span
from swarm.state.facts import Confidence
from swarm.state.tools import Permission

AnswerType = Literal["number", "date", "time", "string"]
SourceKind = Literal["given", "web", "snippet", "tool", "memory"]
ActionStatus = Literal[
    "waiting",  # For approval.
    "running",
    "done",
    "failed",
    "unknown",  # A write that may or may not have happened.
    "denied",
    "expired",
    "refused",  # Malformed, or not allowed.
    "repeated",
    "recorded",  # In a dry run.
]


class SubQuestion(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str = ""
    question: str
    sources: tuple[str, ...] = ()  # The kinds of source to look in.
    answered_by: str = ""  # What would answer it.
    after: tuple[str, ...] = ()  # Those whose facts it needs.
    replaces: str = ""  # An earlier one that found nothing.
    agent: str = ""


class Excerpt(msgspec.Struct, frozen=True, kw_only=True):
    """A sentence or a table's row, which a researcher was shown and may cite."""

    source: str
    unit: str
    span: Span
    text: str  # As it was shown.


class Answer(msgspec.Struct, frozen=True, kw_only=True):
    type: AnswerType
    value: str  # A number is in the scale that its `unit` names.
    unit: str | None = None
    formula: str | None = None  # With the facts' values, if code computed it.
    confidence: Confidence
    evidence: tuple[str, ...]  # The ids of facts.
    doubts: tuple[str, ...] = ()


class ActionRecord(msgspec.Struct, frozen=True, kw_only=True):
    """One call of a tool."""

    id: str
    tool: str
    arguments: dict[str, Any]
    permission: Permission
    status: ActionStatus
    by: str | None  # Who approved or denied it.
    error: str | None  # A code.
    source: str | None  # The one that it gave.


MAX_QUESTIONS = 6


class Typo(msgspec.Struct, frozen=True):
    written: str = ""
    meant: str = ""


class Hints(msgspec.Struct, frozen=True, omit_defaults=True):
    ambiguities: tuple[str, ...] = ()
    units: str = ""
    precision: str = ""
    typos: tuple[Typo, ...] = ()


class Plan(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    readings: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    questions: Annotated[tuple[SubQuestion, ...], Meta(max_length=MAX_QUESTIONS)]


class ToolRequest(msgspec.Struct, frozen=True):
    tool: str
    arguments: str | dict[str, Any] = "{}"


class Turn(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """With no calls, it is the last."""

    note: str | None = None
    calls: tuple[ToolRequest, ...] = ()
    answer: str | float | None = None
    evidence: tuple[str, ...] = ()


class TranscriptEntry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one turn brought."""

    note: str = ""
    results: tuple[tuple[str, ...], ...] = ()  # For each call a line about it, and then its excerpts.


class SearchHit(NamedTuple):
    source: str
    unit: str
    span: Span


class SourceQuery(NamedTuple):
    """A keyword search in a task's own sources."""

    text: str
    limit: int
    source: str | None = None  # None for all of them.
