"""The settings of research and of approvals."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from swarm.config.models import Count, ModelName, Seconds, Word


class Agent(msgspec.Struct, frozen=True, kw_only=True):
    """A researcher that the planner may choose by name."""

    description: str = ""
    """The planner chooses an agent for each sub-question by this."""
    prompt: str = ""
    """Added to the researcher's instructions."""
    tools: tuple[str, ...] | None = None
    """Servers or single tools. By default, all that the task has."""
    model: ModelName | None = None
    """By default, the researcher's."""
    max_turns: Count | None = None
    """By default, `research.max_turns`."""


class Research(msgspec.Struct, frozen=True, kw_only=True):
    answer: Literal["report", "short"] = "report"
    """A cited report, or [one typed value](research.md#what-an-answer-rests-on). Also `--answer`."""
    dry_run: bool = False
    """Record the calls of tools, and make none. Also `--dry-run`."""
    instructions: str = ""
    """For the planner."""
    hints: bool = True
    """Whether hints are asked for before the first plan."""
    hints_model: ModelName | None = None
    """By default, the planner's."""
    answer_model: ModelName | None = None
    """For the second try at a short answer. By default, the summarizer's."""
    max_replans: Annotated[int, Meta(ge=0)] = 6
    """Plans after the first."""
    researchers: Count = 4
    """At work at once."""
    max_turns: Count = 8
    """For one researcher. In the last it has no tools."""
    calls_per_turn: Annotated[int, Meta(ge=1, le=50)] = 10
    """Calls of tools in one turn."""
    pages_per_search: Annotated[int, Meta(ge=0, le=9)] = 5
    """Hits that are fetched."""
    digest_characters: Annotated[int, Meta(ge=100, le=10_000)] = 300
    """What a researcher is shown of a page."""
    context_characters: Annotated[int, Meta(ge=1000)] = 16_000
    """Of a researcher's turns, and at most one for each of its model's `context_tokens`."""
    repeat_seconds: Annotated[float, Meta(ge=0)] = 300.0
    """How long a read counts as a repeat. Letter case and punctuation do not make a query new."""
    tools: tuple[str, ...] | None = None
    """The servers and built-in tools that the task may list. By default, all that the worker has."""
    agents: dict[Word, Agent] = {}
    """Researchers that the planner chooses among. With none, one plain researcher takes every sub-question."""


class Approval(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Seconds = 3600.0
    """After this, a write that nobody approved does not run."""
    approvers: dict[Word, Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]] = {}
    """That approver's public key. With no approvers, privileged writes are refused."""
