"""Every setting, with its type, its bounds and its built-in default."""

import re
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta

from swarm.config import models as m
from swarm.config.memory import Memory
from swarm.config.models import Count, Seconds
from swarm.config.research import Approval, Research
from swarm.config.tools import Tools

MASK = "***"
DEFAULT_URL = "nats://127.0.0.1:4222"


class Budget(msgspec.Struct, frozen=True, kw_only=True):
    max_rounds: Count = 5
    max_seconds: Seconds = 3600.0
    max_tokens: Annotated[int, Meta(ge=0)] = 1_000_000
    max_cost: m.Money | None = None  # In the currency of the models' prices.
    summary_share: Annotated[float, Meta(ge=0, le=1)] = 0.2  # Of tokens and cost, held back for the summarizer.


class Dispatch(msgspec.Struct, frozen=True, kw_only=True):
    window: Count = 16  # Jobs of one task on the bus at once.
    retries: Annotated[int, Meta(ge=0, le=20)] = 2
    retry_seconds: Seconds = 0.5  # Before the first retry; doubles for each further one.


class FollowUp(msgspec.Struct, frozen=True, kw_only=True):
    units_per_field: Count = 8


class Review(msgspec.Struct, frozen=True, kw_only=True):
    below_completeness: Annotated[float, Meta(ge=0, le=1)] = 0.95


class Report(msgspec.Struct, frozen=True, kw_only=True):
    key_facts: Annotated[int, Meta(ge=0)] = 40
    language: m.Language | None = None  # By default, that of most of the sources' text.


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """For one source."""

    max_bytes: Count = 100_000_000
    max_expanded_bytes: Count = 250_000_000
    max_pages: Count = 2000
    max_ocr_pages: Annotated[int, Meta(ge=0)] = 20
    max_numbers: Count = 250_000


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """Of the field dictionary."""

    aliases: tuple[str, ...] = ()
    unit: str | None = None
    basis: str | None = None


class Worker(msgspec.Struct, frozen=True, kw_only=True):
    processes: Annotated[int, Meta(ge=1, le=256)] = 2
    calls: Count = 64  # The most that one worker has in flight.
    drain_seconds: Annotated[float, Meta(ge=0)] = 120.0  # After SIGTERM, for the jobs in hand.


class Urls(msgspec.Struct, frozen=True, kw_only=True):
    enabled: bool | None = None  # By default on for a run on this machine, and off in a fleet.
    allow_hosts: tuple[str, ...] = ()  # These may have private addresses.
    timeout_seconds: Seconds = 60.0


class Fleet(msgspec.Struct, frozen=True, kw_only=True):
    max_running_tasks: Count = 64
    max_waiting_tasks: Count = 10_000
    hold_seconds: Annotated[float, Meta(ge=0)] = 3600.0  # For how long calls wait for a key, a quota or the next day.
    daily_tokens: Annotated[int, Meta(ge=0)] | None = None
    daily_cost: m.Money | None = None
    retention_seconds: Annotated[float, Meta(gt=0)] | None = None  # From the end of a task.


class Login(msgspec.Struct, frozen=True, kw_only=True):
    user: str | None = None
    password: str | None = None
    token: str | None = None
    creds: str | None = None  # A file.

    def masked(self) -> Self:
        return msgspec.structs.replace(self, password=self.password and MASK, token=self.token and MASK)


class Nats(Login, frozen=True, kw_only=True):
    url: str | None = None  # Several are separated by commas.
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\Z")] = "swarm"
    ca: str | None = None  # These three are PEM files.
    cert: str | None = None
    key: str | None = None
    log: Login = Login()  # For a second account, which holds what only coordinators may write.
    replicas: Annotated[int, Meta(ge=1, le=5)] = 1

    def masked(self) -> Self:
        return msgspec.structs.replace(Login.masked(self), url=self.url and mask_url(self.url), log=self.log.masked())


class Logging(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal["json", "text"] | None = None  # By default text for a terminal, and otherwise JSON.
    level: Literal["debug", "info", "warning", "error"] = "info"


class Metrics(msgspec.Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    budget: Budget = Budget()
    dispatch: Dispatch = Dispatch()
    follow_up: FollowUp = FollowUp()
    review: Review = Review()
    report: Report = Report()
    limits: Limits = Limits()
    dictionary: dict[str, Entry] = {}
    model: m.ModelName | None = None
    providers: dict[m.Word, m.Provider] = msgspec.field(default_factory=m.PROVIDERS.copy)
    models: dict[m.ModelName, m.Model] = {}
    roles: dict[m.Word, m.Role] = msgspec.field(default_factory=m.BUILT_IN_ROLES.copy)
    steps: tuple[m.Step, ...] = m.STEPS
    calls: m.Calls = m.Calls()
    cache: m.Cache = m.Cache()
    prompts: m.Prompts = m.Prompts()
    research: Research = Research()
    approval: Approval = Approval()
    tools: Tools = Tools()
    memory: Memory = Memory()
    worker: Worker = Worker()
    urls: Urls = Urls()
    fleet: Fleet = Fleet()
    nats: Nats = Nats()
    logging: Logging = Logging()
    metrics: Metrics = Metrics()

    def __post_init__(self) -> None:
        for name, role in m.BUILT_IN_ROLES.items():
            self.roles.setdefault(name, role)  # A stored task may be older than a role.

    def role(self, name: str) -> m.Role:
        """With its step laid over it, and as `model` the one that it calls: None if it runs on code alone."""
        role = self.roles[name]
        implied = m.Step(role=name) if name in m.RESEARCH_ROLES else None
        if (step := next((step for step in self.steps if step.role == name), implied)) is None:
            return msgspec.structs.replace(role, model=None, fallback=None)
        model = step.model or role.model or self.model
        if model == "none" or (name not in m.BUILT_IN_ROLES and role.prompt is None):
            model = None
        return msgspec.structs.replace(
            role,
            model=model,
            fallback=model and role.fallback,
            budget=step.budget or role.budget,
            timeout_seconds=step.timeout_seconds or role.timeout_seconds,
        )

    def models_in_use(self) -> dict[str, list[str]]:
        """Each with the roles that may call it."""
        used: dict[str, list[str]] = {}
        others = {
            "planner": [self.research.hints_model],
            "researcher": [agent.model for agent in self.research.agents.values()],
            "summarizer": [self.research.answer_model],
        }
        for name in (*(step.role for step in self.steps), *m.RESEARCH_ROLES):
            if (role := self.role(name)).model:
                for model in dict.fromkeys(filter(None, (role.model, role.fallback, *others.get(name, ())))):
                    used.setdefault(model, []).append(name)
        return used

    def options(self, model: str) -> m.Model:
        """With the defaults that depend on its provider filled in."""
        options, api = self.models.get(model, m.Model()), self.provider(model).api
        takes = api == "openai" if options.takes_temperature is None else options.takes_temperature
        return msgspec.structs.replace(options, takes_temperature=takes, family=options.family or api)

    def provider(self, model: str) -> m.Provider:
        return self.providers[model.partition(":")[0]]

    def masked(self) -> "Settings":
        """A copy that is safe to print or store."""
        return msgspec.structs.replace(self, nats=self.nats.masked())

    def as_yaml(self) -> str:
        return msgspec.yaml.encode(self.masked()).decode()


def mask_url(url: str) -> str:
    """Hide the user, password or token. A password may hold any character, so all up to the last @ goes."""
    return re.sub(r"^(\w+://)?.*@", rf"\1{MASK}@", url, flags=re.DOTALL)
