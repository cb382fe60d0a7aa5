"""The settings of providers, models, roles and steps."""

import os
import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=30 * 24 * 3600)]
Money = Annotated[float, Meta(ge=0, le=1e12)]
Word = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}\Z")]  # Safe in a subject, a key and a file name.
ModelName = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*:\S{1,200}\Z")]
ModelOrNone = Annotated[str, Meta(pattern=r"^(none|[a-z][a-z0-9_]*:\S{1,200})\Z")]
BaseUrl = Annotated[str, Meta(pattern=r"^https?://[^\s@?#]+\Z")]
Variable = Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*\Z")]
HeaderName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9-]+\Z")]
Language = Literal["en", "zh"]

THINKING_TOKENS, MAX_THINKING_TOKENS = 4000, 32_000
# By name, which only saves a refused or cut-off first call. Any other model is found out by its replies.
TAKES_NO_TEMPERATURE = re.compile(r"[:/](gpt-([5-9]|\d\d)(?!\d*-turbo)|o\d)", re.IGNORECASE)
THINKS = re.compile(rf"{TAKES_NO_TEMPERATURE.pattern}|claude-([a-z]+-)?[5-9]|deepseek|qwen[3-9]", re.IGNORECASE)


class Provider(msgspec.Struct, frozen=True, kw_only=True):
    api: Literal["openai", "anthropic"] = "openai"
    """The API that it speaks."""
    base_url: BaseUrl | None = None
    """With `/v1` for the openai API, and without for the anthropic API. By default `OPENAI_BASE_URL` or
    `ANTHROPIC_BASE_URL`, or else the API maker's own."""
    key_env: Variable | None = None
    """The variable that holds the key. The key itself is no setting, so no copy of the settings can leak it."""
    concurrency: Count | None = None
    """Calls in flight to this provider."""
    per_minute: Annotated[float, Meta(gt=0)] | None = None
    """The rate of calls to this provider."""
    responses: bool | None = None
    """Whether the openai API is called through `/responses`. By default it is at OpenAI itself, and where a refusal
    asks for it."""
    body: dict[str, Any] = {}
    """More fields for every request. They replace none that the swarm sets."""
    headers: dict[HeaderName, Annotated[str, Meta(pattern=r"^[ -~]*\Z")]] = {}
    """More headers. They are stored with the settings, so put no key here."""
    key_header: HeaderName | None = None
    """The header that takes the key, in place of `Authorization: Bearer`."""

    def endpoint(self) -> str | None:
        """None for the API maker's own."""
        return self.base_url or os.environ.get(f"{self.api.upper()}_BASE_URL") or None


class Model(msgspec.Struct, frozen=True, kw_only=True):
    structured: Literal["schema", "json", "prompt"] = "schema"
    """How JSON is asked for: by its schema, by JSON mode, or by the prompt alone for a server with neither."""
    takes_temperature: bool | None = None
    """Whether a temperature is sent. By default it is with the openai API, but for OpenAI's reasoning models."""
    thinking_tokens: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None
    """Added to every output cap, unless the role's effort is `none`. By default 4,000 for a model that is known to
    think, and otherwise 0. It is [raised](models.md#first-calls) when thinking cuts a reply off."""
    cap_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    """By default `max_completion_tokens` at OpenAI, and `max_tokens` elsewhere. The ceiling depends on the server
    honouring it."""
    context_tokens: Annotated[int, Meta(ge=512)] = 32_000
    """Bounds how much one call is given: numbers and rows, the summarizer's facts, and a researcher's context."""
    tool_calls: Literal["native", "text"] = "native"
    """`text` is for a model or server without native tool calls. A task changes to it when a server rejects
    tools."""
    family: Word | None = None
    """Chooses among [variants of a prompt](models.md#prompts). By default, the provider's `api`."""
    version: str = ""
    """Change it to stop using the model's cached replies."""
    input_price: Money | None = None
    """For a million tokens."""
    output_price: Money | None = None
    """For a million tokens."""


class RoleBudget(msgspec.Struct, frozen=True, kw_only=True):
    max_tokens: Annotated[int, Meta(ge=0)] | None = None
    """For this role in one task."""
    max_cost: Money | None = None
    """For this role in one task."""
    max_rounds: Count | None = None
    """The role's step runs only in the first so many rounds."""
    max_seconds: Seconds | None = None
    """From the start of its step, after which it begins no call."""


class OutputField(msgspec.Struct, frozen=True, kw_only=True):
    description: str = ""
    """Shown to the model."""
    choices: tuple[str, ...] = ()
    """The values allowed. With none, a value must be words of the sentence or its headings."""


class Role(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Seconds = 120.0
    """For one attempt at a job, and the total deadline of a call."""
    model: ModelOrNone | None = None
    """By default, the setting `model`. With `none`, the role runs on code alone."""
    fallback: ModelName | None = None
    """Takes a call that the first model could not do."""
    temperature: Annotated[float, Meta(ge=0, le=2)] = 0.0
    """Sent only to a model that `takes_temperature`."""
    effort: Word | None = None
    """Reasoning effort, in the provider's own word. By default none is sent."""
    max_output_tokens: Annotated[int, Meta(ge=16, le=1_000_000)] = 800
    """The output cap of one call, without `thinking_tokens`. The summarizer divides it among its calls, unless it has
    an effort."""
    concurrency: Count | None = None
    """Calls in flight for this role."""
    budget: RoleBudget = RoleBudget()
    """The role's share of the task's budget."""
    prompts: dict[Word, Word] = {}
    """The prompt to use in place of the bundled one of this name."""
    prompt: str | None = None
    """The instruction of your own role in YAML."""
    fields: dict[Word, OutputField] = {}
    """What your own role says about each statement."""
    entry: Annotated[str, Meta(pattern=r"^[\w.]+:[\w.]+\Z")] | None = None
    """The function of your own role in Python, as `module:function`, in place of `prompt`."""


class Step(msgspec.Struct, frozen=True, kw_only=True):
    role: Word
    """Any but the reader, the planner and the researcher, and each only once."""
    model: ModelOrNone | None = None
    """In place of the role's."""
    budget: RoleBudget | None = None
    """In place of the role's, as a whole."""
    timeout_seconds: Seconds | None = None
    """In place of the role's."""
    parallel: bool = False
    """It starts with the step before it, rather than after it."""


class Calls(msgspec.Struct, frozen=True, kw_only=True):
    concurrency: Count = 10
    """Calls in flight, over all tasks of a fleet or a local run. Also `--concurrency`."""
    per_minute: Annotated[float, Meta(gt=0)] | None = None
    """Calls are spaced evenly to this rate."""
    retries: Annotated[int, Meta(ge=0, le=20)] = 4
    """Further tries after a 5xx, a timeout, a dropped connection or a dead worker. A 429 gets three more."""
    patience_seconds: Seconds = 90.0
    """For how long a provider may fail every call before a role gives up on it."""


class Cache(msgspec.Struct, frozen=True, kw_only=True):
    enabled: bool = True
    """`--no-cache` turns it off."""
    max_bytes: Count = 100_000_000
    """Past this, the oldest replies go."""


class Prompts(msgspec.Struct, frozen=True, kw_only=True):
    folder: str | None = None
    """Of your own prompts. A relative one starts at the config file."""
    statements: Annotated[int, Meta(ge=0, le=10)] | None = None
    """The most statements that the extractor is asked for in a passage, which then has a call to itself. By default 2
    for a question, and otherwise 0."""


PROVIDERS = {
    "openai": Provider(key_env="OPENAI_API_KEY"),
    "anthropic": Provider(api="anthropic", key_env="ANTHROPIC_API_KEY"),
    "local": Provider(base_url="http://127.0.0.1:8080/v1"),
    "deepseek": Provider(base_url="https://api.deepseek.com/v1", key_env="DEEPSEEK_API_KEY"),
    "dashscope": Provider(base_url="https://dashscope.aliyuncs.com/compatible-mode/v1", key_env="DASHSCOPE_API_KEY"),
    "openrouter": Provider(base_url="https://openrouter.ai/api/v1", key_env="OPENROUTER_API_KEY"),
    "vllm": Provider(base_url="http://127.0.0.1:8000/v1"),
    "ollama": Provider(base_url="http://127.0.0.1:11434/v1"),
}
BUILT_IN_ROLES = {
    "reader": Role(timeout_seconds=300.0),
    "extractor": Role(max_output_tokens=2000),
    "verifier": Role(max_output_tokens=2000),
    "aligner": Role(max_output_tokens=2000),
    "summarizer": Role(timeout_seconds=300.0, temperature=0.1, max_output_tokens=8000),
    "planner": Role(max_output_tokens=2000),
    "researcher": Role(max_output_tokens=2000),
}
RESEARCH_ROLES = ("planner", "researcher")  # They work only on a question, and are no steps.
STEPS = (Step(role="aligner"), Step(role="extractor"), Step(role="verifier", parallel=True), Step(role="summarizer"))
