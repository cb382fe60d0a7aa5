"""The settings that bring a model into the roles: providers, models, roles and steps."""

import os
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=30 * 24 * 3600)]
Money = Annotated[float, Meta(ge=0, le=1e12)]
Word = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}\Z")]  # Safe in a subject, a key and a file name.
ModelName = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*:\S{1,200}\Z")]
ModelOrNone = Annotated[str, Meta(pattern=r"^(none|[a-z][a-z0-9_]*:\S{1,200})\Z")]
Language = Literal["en", "zh"]


class Provider(msgspec.Struct, frozen=True, kw_only=True):
    api: Literal["openai", "anthropic"] = "openai"
    base_url: Annotated[str, Meta(pattern=r"^https?://[^\s@?#]+\Z")] | None = None
    # The variable that holds the key. The key itself is no setting, so no copy of the settings can leak it.
    key_env: Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*\Z")] | None = None
    concurrency: Count | None = None
    per_minute: Annotated[float, Meta(gt=0)] | None = None

    def endpoint(self) -> str | None:
        """None for the API maker's own."""
        return self.base_url or os.environ.get(f"{self.api.upper()}_BASE_URL") or None


class Model(msgspec.Struct, frozen=True, kw_only=True):
    """What one model takes and costs."""

    structured: Literal["schema", "json", "prompt"] = "schema"
    takes_temperature: bool | None = None  # By default it does with the openai API, and not with the anthropic API.
    cap_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    context_tokens: Annotated[int, Meta(ge=512)] = 32_000
    tool_calls: Literal["native", "text"] = "native"
    family: Word | None = None  # Chooses among variants of a prompt. By default, the provider's API.
    version: str = ""  # Part of the cache's key.
    input_price: Money | None = None  # For a million tokens.
    output_price: Money | None = None


class RoleBudget(msgspec.Struct, frozen=True, kw_only=True):
    """A role's share of the task's budget."""

    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    max_cost: Money | None = None
    max_rounds: Count | None = None
    max_seconds: Seconds | None = None  # From the start of its step.


class OutputField(msgspec.Struct, frozen=True, kw_only=True):
    description: str = ""
    choices: tuple[str, ...] = ()  # With none, the value must be words of the source.


class Role(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Seconds = 120.0
    model: ModelOrNone | None = None  # By default, the setting `model`.
    fallback: ModelName | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    effort: Word | None = None
    max_output_tokens: Annotated[int, Meta(ge=16, le=1_000_000)] = 800
    concurrency: Count | None = None
    budget: RoleBudget = RoleBudget()
    prompts: dict[Word, Word] = {}  # In place of a bundled prompt, the one of this name.
    # A role of the user's own has either a prompt with its fields, or a function.
    prompt: str | None = None
    fields: dict[Word, OutputField] = {}
    entry: Annotated[str, Meta(pattern=r"^[\w.]+:[\w.]+\Z")] | None = None


class Step(msgspec.Struct, frozen=True, kw_only=True):
    """What it sets wins over the role's own settings."""

    role: Word
    model: ModelOrNone | None = None
    budget: RoleBudget | None = None
    timeout_seconds: Seconds | None = None
    parallel: bool = False  # It starts with the step before it, rather than after it.


class Calls(msgspec.Struct, frozen=True, kw_only=True):
    concurrency: Count = 10
    per_minute: Annotated[float, Meta(gt=0)] | None = None
    retries: Annotated[int, Meta(ge=0, le=20)] = 4
    patience_seconds: Seconds = 90.0  # For how long a provider may fail every call before a role gives up on it.


class Cache(msgspec.Struct, frozen=True, kw_only=True):
    enabled: bool = True
    max_bytes: Count = 100_000_000


class Prompts(msgspec.Struct, frozen=True, kw_only=True):
    folder: str | None = None
    statements: Annotated[int, Meta(ge=0, le=10)] = 2  # The most that the extractor is asked for in one passage.


PROVIDERS = {
    "openai": Provider(key_env="OPENAI_API_KEY"),
    "anthropic": Provider(api="anthropic", key_env="ANTHROPIC_API_KEY"),
    "local": Provider(base_url="http://127.0.0.1:8080/v1"),
}
BUILT_IN_ROLES = {
    "reader": Role(timeout_seconds=300.0),
    "extractor": Role(),
    "verifier": Role(),
    "aligner": Role(),
    "summarizer": Role(timeout_seconds=300.0, temperature=0.1, max_output_tokens=8000),
    "planner": Role(max_output_tokens=2000),
    "researcher": Role(max_output_tokens=2000),
}
RESEARCH_ROLES = ("planner", "researcher")  # They work only on a question, and are no steps.
STEPS = (Step(role="extractor"), Step(role="verifier", parallel=True), Step(role="aligner"), Step(role="summarizer"))
