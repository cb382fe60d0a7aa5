"""The settings of research and of approvals."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from swarm.config.models import Count, ModelName, Seconds, Word


class Agent(msgspec.Struct, frozen=True, kw_only=True):
    """A researcher that the planner may choose by name."""

    description: str = ""  # For the planner.
    prompt: str = ""  # For the researcher.
    tools: tuple[str, ...] | None = None  # Servers or single tools. By default, all that the task has.
    model: ModelName | None = None
    max_turns: Count | None = None


class Research(msgspec.Struct, frozen=True, kw_only=True):
    answer: Literal["report", "short"] = "report"
    dry_run: bool = False
    instructions: str = ""  # For the planner.
    hints: bool = True
    hints_model: ModelName | None = None
    answer_model: ModelName | None = None
    max_replans: Annotated[int, Meta(ge=0)] = 6
    researchers: Count = 4
    max_turns: Count = 8
    calls_per_turn: Annotated[int, Meta(ge=1, le=50)] = 10
    pages_per_search: Annotated[int, Meta(ge=0, le=9)] = 5
    digest_characters: Annotated[int, Meta(ge=100, le=10_000)] = 300
    context_characters: Annotated[int, Meta(ge=1000)] = 16_000
    repeat_seconds: Annotated[float, Meta(ge=0)] = 300.0
    tools: tuple[str, ...] | None = None  # Servers and built-in tools. By default, all that the worker has.
    agents: dict[Word, Agent] = {}


class Approval(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Seconds = 3600.0
    approvers: dict[Word, Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]] = {}  # Their public keys.
