"""A job as the log records it. It holds all that is needed to make its input, so it can be done again as it is."""

from typing import Literal

import msgspec

from swarm.state.document import Span
from swarm.state.facts import Candidate, Place
from swarm.state.statements import Proposal

# "" is the role's work in code. `shortlist` and `function` are code too; each of the others is a call to a model.
Kind = Literal["", "shortlist", "function", "label", "propose", "judge", "pairs", "shares", "write"]


class Job(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    role: str
    kind: Kind = ""
    about: str = ""  # The id of its source or unit, or the summarizer's key for it.
    focus: tuple[int, ...] = ()  # In a follow-up round, the required fields that it looks for.
    where: tuple[str, int | None] | None = None  # The source and page of its unit.
    part: Span | None = None  # The sentences that it covers, if not the whole unit.
    numbers: tuple[Span, ...] = ()  # Those to label.
    statements: int = 0  # The most to ask for.
    rejected: tuple[str, ...] = ()  # On a second try, what was wrong with the first.
    review: "Review | None" = None
    groups: tuple[tuple[Place, ...], ...] = ()  # The figures that the aligner is asked about.
    answers: int = 0  # How many answers the summarizer had when it asked this.

    @property
    def is_call(self) -> bool:
        return self.kind not in ("", "shortlist", "function")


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
