"""Every setting, with its type, its bounds and its built-in default."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta

from swarm.config import models as m
from swarm.config.models import Count, Seconds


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


class Nats(msgspec.Struct, frozen=True, kw_only=True):
    url: str | None = None
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\Z")] = "swarm"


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
    worker: Worker = Worker()
    nats: Nats = Nats()
    metrics: Metrics = Metrics()

    def role(self, name: str) -> m.Role:
        """With its step laid over it, and as `model` the one that it calls: None if it runs on code alone."""
        role = self.roles[name]
        if (step := next((step for step in self.steps if step.role == name), None)) is None:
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
        for step in self.steps:
            role = self.role(step.role)
            for model in dict.fromkeys(filter(None, (role.model, role.fallback))):
                used.setdefault(model, []).append(step.role)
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
        url = self.nats.url and mask_url(self.nats.url)
        return msgspec.structs.replace(self, nats=msgspec.structs.replace(self.nats, url=url))

    def as_yaml(self) -> str:
        return msgspec.yaml.encode(self.masked()).decode()


def mask_url(url: str) -> str:
    """Hide the user, password or token. A password may hold any character, so all up to the last @ goes."""
    return re.sub(r"^(\w+://)?.*@", r"\1***@", url, flags=re.DOTALL)
