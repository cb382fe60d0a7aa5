"""The format of the decisions file."""

from typing import Literal

import msgspec

ReviewerVerdict = Literal["confirmed", "dismissed"]

ID_VERSION = 3


class ReviewerNote(msgspec.Struct, frozen=True, kw_only=True):
    """What a reviewer says of a finding."""

    finding: str  # Its id.
    note: str = ""
    message: str = ""  # The finding's, when it was decided, so that the file can be read by itself.
    at: str | None = None  # Such as 2026-01-31T12:00:00Z.
    by: str | None = None  # On their own word.
    severity: Literal["error", "warning"] | None = None  # The finding's, when it was decided.
    twin_id: str | None = None  # The finding's.
    id_version: int = 1  # Of the labels and rules that its id rests on.


class Decision(ReviewerNote, frozen=True, kw_only=True):
    verdict: ReviewerVerdict


class Tick(msgspec.Struct, frozen=True, kw_only=True):
    """A reviewer has checked a number that the swarm could not."""

    number: str  # Its id.
    text: str = ""  # As it is printed.
    at: str | None = None
    by: str | None = None


class Decisions(msgspec.Struct, frozen=True, kw_only=True):
    """The content of decisions.json."""

    schema: int = 1
    saved_at: str | None = None  # To the millisecond, so that of two files the later is known.
    decisions: tuple[Decision, ...]
    notes: tuple[ReviewerNote, ...] = ()  # On findings that have no verdict.
    ticks: tuple[Tick, ...] = ()


def verdict_of(said: ReviewerNote | None) -> ReviewerVerdict | None:
    return said.verdict if isinstance(said, Decision) else None


NO_DECISIONS = Decisions(decisions=())
