"""The JSON that the HTTP API takes and gives. The docstrings go into its OpenAPI description."""

from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.responses import Response

from swarm.protocol import TaskStatus
from swarm.state.checks import Severity
from swarm.state.decisions import Decisions, ReviewerVerdict
from swarm.state.result import AnnotatedCopy

Reviewer = Annotated[str, Meta(pattern=r"\S", max_length=100, description="A name, on their own word.")]


class Problem(msgspec.Struct):
    error: str


class Started(msgspec.Struct):
    id: str


class TaskLine(TaskStatus, frozen=True, kw_only=True):
    """A task's status. `waits_for` says what holds it up, and `dismissed` counts findings by their severity."""

    waits_for: str | None = None
    dismissed: dict[Severity, int]


class TaskList(msgspec.Struct):
    """The newest first. `total` counts those past the limit too."""

    tasks: list[TaskLine]
    total: int


class FileList(msgspec.Struct):
    files: list[str]
    annotated: tuple[AnnotatedCopy, ...]


class Review(msgspec.Struct):
    """`revisions` has a number for each finding of which anything was ever said."""

    decided: Decisions
    revisions: dict[str, int]


class DecisionEdit(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """`revision` is the finding's as it was last read, or 0 if it had none."""

    verdict: ReviewerVerdict | None = None
    note: Annotated[str, Meta(max_length=10_000)] = ""
    by: Reviewer
    revision: int = 0


class TickEdit(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    ticked: bool
    by: Reviewer


def answer(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer(Problem(message.encode(errors="replace").decode()), status, headers)
