"""`Task`, a user's request. It is untrusted: it names no path, endpoint or code, and is never interpolated."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from swarm.state.urls import MAX_URL

TASK_ID = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"  # Safe as a subject token, a key and a folder name.
TASK_ID_RULE = "an id has 1 to 64 letters, digits, - or _, and starts with a letter or a digit."
Sha256 = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
Name = Annotated[str, Meta(pattern=r"\S", max_length=1000)]


class Source(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Name = ""  # Its suffix chooses the reader. A URL needs none.
    text: str | None = None
    blob: Sha256 | None = None
    url: Annotated[str, Meta(pattern=r"\S", max_length=MAX_URL)] | None = None
    sealed_url: Annotated[str, Meta(max_length=8 * MAX_URL)] | None = None  # The whole of a `url` that is masked.
    location: Name | None = None  # Where the sender found it. Shown in the report, never opened.
    error: Name | None = None  # Why the sender could not supply it, so that the result still names it.

    def __post_init__(self) -> None:
        if sum(part is not None for part in (self.text, self.blob, self.url, self.error)) != 1:
            raise ValueError("A source needs exactly one of `text`, `blob` and `url`")
        if self.sealed_url and not self.url:
            raise ValueError("A `sealed_url` needs a `url` to show")
        if not (self.name or self.url):
            raise ValueError("A source needs a `name`, unless it is a `url`")


class Field(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A figure that the result must contain."""

    name: Name  # Such as "net sales", or "net sales 2023" with the period inside.
    period: Name | None = None
    unit: Name | None = None
    description: Name | None = None  # More words to look for in follow-up rounds.

    def __str__(self) -> str:
        return " ".join(filter(None, (self.name, self.period, self.unit and f"({self.unit})")))


class Budget(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Limits that a task asks for. The operator's ceiling applies where it is lower."""

    max_rounds: Annotated[int, Meta(ge=1)] | None = None
    max_seconds: Annotated[float, Meta(gt=0)] | None = None
    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    max_cost: Annotated[float, Meta(ge=0)] | None = None


class Task(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    schema: int = 1
    sources: Annotated[tuple[Source, ...], Meta(max_length=10_000)] = ()
    against: Annotated[tuple[Source, ...], Meta(max_length=10_000)] = ()  # With these, `sources` are a draft.
    question: Annotated[str, Meta(pattern=r"\S", max_length=10_000)] | None = None
    answer: Literal["report", "short"] | None = None
    dry_run: bool = False  # Calls of tools are recorded, and none is made.
    sources_only: bool = False  # Research has no tool that reaches beyond the sources, and no memory.
    fields: Annotated[tuple[Name | Field, ...], Meta(max_length=200)] = ()
    profile: Name | None = None
    budget: Budget = Budget()
    model: Name | None = None  # One of those that the operator's config names.
    language: Literal["en", "zh"] | None = None  # Of the report.
    cache: bool = True  # Whether it may use cached replies.

    def __post_init__(self) -> None:
        if not (self.sources or self.question):
            raise ValueError("A task needs `sources` or a `question`")
        if self.against and self.question:
            raise ValueError("A task with `against` ties out its `sources`, and cannot have a `question`")

    @property
    def required(self) -> tuple[Field, ...]:
        return tuple(dict.fromkeys(Field(name=field) if isinstance(field, str) else field for field in self.fields))
