"""What research adds to a task: its plan, the uses of tools, and a short answer."""

from typing import Any, Literal

import msgspec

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
