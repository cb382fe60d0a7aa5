"""The log events of research: plans, turns, tool calls and answers."""

from typing import Any, Literal

import msgspec

from swarm.state.facts import Place
from swarm.state.failure import Failure
from swarm.state.research import (
    ActionStatus,
    Answer,
    Excerpt,
    Hints,
    Plan,
    SearchHit,
    SourceQuery,
    TranscriptEntry,
    Turn,
)
from swarm.state.tools import Hit, Listed, Permission, ToolOutput


class Action(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One call of a tool. Its id is also that of its job."""

    id: str
    thread: str
    tool: str
    arguments: dict[str, Any]
    permission: Permission = "read"
    status: ActionStatus
    at: str  # When it was asked for.
    key: str = ""  # Equal for calls that would give the same.
    same_as: str | None = None  # The earlier call whose outcome it shares.
    search: str | None = None  # The search that it fetches a hit of.
    hit: Hit | None = None
    by: str | None = None
    decided_at: str | None = None
    output: ToolOutput | None = None
    failure: Failure | None = None
    source: str | None = None


class ResearchBegun(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """Once in each round."""

    at: float


class ToolsListed(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    listed: Listed


class Hinted(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    hints: Hints


class PlanDrafted(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    plan: Plan


class PlanChecked(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    missing: tuple[str, ...]


class PlanAdopted(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    plan: Plan


class TurnTaken(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    thread: str
    job: str
    model: str
    turn: Turn


class ActionsAsked(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    thread: str
    actions: tuple[Action, ...]
    search: str | None = None  # If they are its fetches, and not the calls of a turn.


class ActionDecided(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    action: str
    status: Literal["running", "denied", "expired"]
    by: str | None
    signature: str | None = None
    at: str


class ActionEnded(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    action: str
    status: Literal["done", "failed", "unknown"]
    output: ToolOutput | None = None
    failure: Failure | None = None


class ActionsSourced(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    sources: dict[str, str]  # By action.


class SourcesSearched(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    sources: int  # How many had been read. One more changes the ranking.
    hits: tuple[tuple[SourceQuery, tuple[SearchHit, ...]], ...]


class Observed(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    """What a researcher is told before its next turn."""

    thread: str
    entry: TranscriptEntry
    excerpts: tuple[Excerpt, ...] = ()  # Those that are new to it.
    is_correction: bool = False  # Of its answer.


class ContextShed(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    thread: str


class ThreadEnded(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    thread: str
    answer: str = ""  # In the model's words, so it is for other models and never for the result.
    cited: tuple[Excerpt, ...] = ()
    statements: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()  # Of the numbers that it cites. Their ids change with their labels.
    failure: Failure | None = None


class FactsRanked(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """Code's own answer."""

    facts: tuple[str, ...]
    missing: tuple[str, ...]
    is_sure: bool | None = None  # Whether the first fact is the one figure asked for. An older log does not say.
    nearest: tuple[str, ...] = ()  # To what is missing.


class AnswerTried(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag=True):
    answer: Answer | None = None
    complaint: str = ""
    is_unfounded: bool = False  # The model gave a value, and did not say that the facts show none.


ResearchEvent = (
    ResearchBegun | ToolsListed | Hinted | PlanDrafted | PlanChecked | PlanAdopted | TurnTaken | ActionsAsked
    | ActionDecided | ActionEnded | ActionsSourced | Observed | ContextShed | ThreadEnded | FactsRanked | AnswerTried
    | SourcesSearched
)  # fmt: skip
