"""The format of the decisions file."""

from typing import Literal

import msgspec

ReviewerVerdict = Literal["confirmed", "dismissed"]

ID_VERSION = 3


class Decision(msgspec.Struct, frozen=True, kw_only=True):
    finding: str  # Its id.
    verdict: ReviewerVerdict
    note: str = ""
    message: str = ""  # The finding's, when it was decided, so that the file can be read by itself.
    at: str | None = None  # Such as 2026-01-31T12:00:00Z.
    severity: Literal["error", "warning"] | None = None  # The finding's, when it was decided.
    twin_id: str | None = None  # The finding's.
    id_version: int = 1  # Of the labels and rules that its id rests on.


class Decisions(msgspec.Struct, frozen=True, kw_only=True):
    """The content of decisions.json."""

    schema: int = 1
    decisions: tuple[Decision, ...]
