"""The request and reply of the process that writes an annotated copy."""

from typing import Literal

import msgspec

from swarm.export.page.crop_messages import Rect
from swarm.state.checks import Severity

AUTHOR = "factswarm"
MarkKind = Literal["agreed", "unchecked", "disputed", "ticked"]


class Comment(msgspec.Struct, frozen=True, kw_only=True):
    text: str
    severity: Severity
    tag: str  # The finding's number in the report.
    start: int  # Of its number, in the stored text.
    end: int
    page: int | None
    boxes: list[Rect]
    sheet: str | None
    cell: str | None


class CopyRequest(msgspec.Struct, frozen=True, kw_only=True):
    format: str  # The reader's.
    comments: list[Comment]
    at: str  # When the source was read.
    outdated: str = ""  # Opens an earlier copy's comment that no longer holds, and that stays for its replies.
    text: str = ""  # For Word: the stored text.
    marks: dict[int, dict[MarkKind, list[Rect]]] = {}  # For a PDF: by page, the box of each number.
    legend: dict[MarkKind, str] = {}


class Copy(msgspec.Struct, frozen=True, kw_only=True):
    data: bytes
    comments: int
    message: str | None = None
