"""Every setting, with its type, its bounds and its built-in default.

The string under a key, here and in the modules beside this, is its entry in docs/settings.md. `make docs` writes that.
"""

import re
from functools import lru_cache
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta

from swarm.config import models as m
from swarm.config.memory import Memory
from swarm.config.models import Count, Seconds
from swarm.config.research import Approval, Research
from swarm.config.rules import Rules
from swarm.config.tools import Tools

MASK = "***"
DEFAULT_URL = "nats://127.0.0.1:4222"


class Budget(msgspec.Struct, frozen=True, kw_only=True):
    max_rounds: Count = 5
    """Rounds for a task."""
    max_seconds: Seconds = 3600.0
    """Time for a task. What it [waits for other tasks](operations.md#load), a hold or an approval does not count."""
    max_tokens: Annotated[int, Meta(ge=0)] = 1_000_000
    """For a task. Also `--max-tokens`."""
    max_cost: m.Money | None = None
    """For a task, in the currency of the models' prices, which it needs. It ignores discounts for cached input."""
    summary_share: Annotated[float, Meta(ge=0, le=1)] = 0.2
    """Of tokens and cost, held back for the summarizer."""


class Dispatch(msgspec.Struct, frozen=True, kw_only=True):
    window: Count = 16
    """Jobs in code that one task has on the bus at once."""
    units_per_job: Count = 40
    """Passages and tables that travel in one job. A job that fails is sent again unit by unit."""
    pages_per_job: Annotated[int, Meta(ge=0)] = 24
    """A PDF with twice as many pages is read by several workers, if the task has at most three sources. 0 is never."""
    retries: Annotated[int, Meta(ge=0, le=20)] = 2
    """Further attempts after a job in code fails."""
    retry_seconds: Seconds = 0.5
    """The pause before the first retry of a job or a call. It doubles for each further one."""


class FollowUp(msgspec.Struct, frozen=True, kw_only=True):
    units_per_field: Count = 8
    """Units that a follow-up round tries for each missing field."""


class Review(msgspec.Struct, frozen=True, kw_only=True):
    below_completeness: Annotated[float, Meta(ge=0, le=1)] = 0.95
    """A task that ends below this is marked for review."""


class Report(msgspec.Struct, frozen=True, kw_only=True):
    key_facts: Annotated[int, Meta(ge=0)] = 40
    """Key facts in the report."""
    language: m.Language | None = None
    """By default, that of most of the sources' text."""


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    max_bytes: Count = 100_000_000
    """Size of a source. A download counts after decompression."""
    max_expanded_bytes: Count = 250_000_000
    """Size of an Office file once it is unpacked."""
    max_pages: Count = 2000
    """Pages or slides of a source."""
    max_ocr_pages: Annotated[int, Meta(ge=0)] = 20
    """Scanned pages of a source that OCR reads; 0 turns it off. Raise the reader's timeout with it."""
    max_numbers: Count = 250_000
    """Numbers in a source. Time and memory follow this more than its size."""


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """Of the field dictionary."""

    aliases: tuple[str, ...] = ()
    """Other names of the measure."""
    unit: str | None = None
    """Such as `USD`, `%` or `money`. A figure in another unit is not this measure. By default, any unit is."""
    basis: str | None = None
    """Such as `adjusted`: a figure on this basis is still this measure."""


class Worker(msgspec.Struct, frozen=True, kw_only=True):
    processes: Annotated[int, Meta(ge=1, le=256)] = 2
    """Child processes of a worker, or of a local run."""
    calls: Count = 64
    """Calls in flight in one worker."""
    drain_seconds: Annotated[float, Meta(ge=0)] = 120.0
    """For how long a worker goes on with the jobs in hand after SIGTERM."""


class Urls(msgspec.Struct, frozen=True, kw_only=True):
    enabled: bool | None = None
    """Whether tasks may name URLs. By default they may on one machine, and not in a fleet. There the coordinator's
    value decides, but a worker that has `false` refuses to download."""
    allow_hosts: tuple[str, ...] = ()
    """Hosts that may have private addresses: a name, an address or `HOST:PORT`, spelled as in the URL (in ASCII, with
    no wildcards). In a fleet, set it on the reader's and the researcher's workers."""
    timeout_seconds: Seconds = 60.0
    """For one download, with its lookups and redirects. In a fleet, set it on the reader's workers."""
    user_agent: Annotated[str, Meta(pattern=r"^[!-~]([ -~]*[!-~])?\Z")] = "factswarm"
    """Some sites, such as sec.gov, want a name and an e-mail address in it. In a fleet, set it on the workers."""


class Fleet(msgspec.Struct, frozen=True, kw_only=True):
    shards: Annotated[int, Meta(ge=1, le=256)] = 16
    """The most coordinators that can share the tasks. To change it, let the tasks finish and stop every coordinator."""
    max_running_tasks: Count = 64
    """The most that [are admitted](operations.md#load), not counting those that are held, paused or wait for an
    approval. Several coordinators may overshoot it by a few."""
    max_waiting_tasks: Count = 10_000
    """Past this, a task is refused: `swarm submit` exits with 4 and says so."""
    hold_seconds: Annotated[float, Meta(ge=0)] = 3600.0
    """For how long [calls wait](operations.md#held-calls) for a key, a quota or the next day; 0 holds none."""
    daily_tokens: Annotated[int, Meta(ge=0)] | None = None
    """For all tasks in a day, by UTC."""
    daily_cost: m.Money | None = None
    """For all tasks in a day, by UTC. It needs prices."""
    retention_seconds: Annotated[float, Meta(gt=0)] | None = None
    """So long after its end, a task is removed as by `swarm rm`, and uploads that no task named go after an hour. By
    default, tasks are kept for ever."""


class Login(msgspec.Struct, frozen=True, kw_only=True):
    user: str | None = None
    """With `password`. It wins over a login in the URL."""
    password: str | None = None
    """Any characters. In a URL, write `%` as `%25`."""
    token: str | None = None
    """For a server that takes a token."""
    creds: str | None = None
    """A file with a user's JWT and NKey seed, as `nsc` writes it."""

    def masked(self) -> Self:
        return msgspec.structs.replace(self, password=self.password and MASK, token=self.token and MASK)


class Nats(Login, frozen=True, kw_only=True):
    url: str | None = None
    """The fleet's server, or several with commas between. Fleet commands fall back on `nats://127.0.0.1:4222`."""
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\Z")] = "swarm"
    """The start of every subject, stream and bucket name."""
    ca: str | None = None
    """A PEM file of the authorities to trust, in place of the system's."""
    cert: str | None = None
    """A PEM certificate, for a server that asks for one."""
    key: str | None = None
    """The certificate's key, without a passphrase, if it is not in the same file."""
    log: Login = Login()
    """For a second connection, to the account that holds the log. Workers never make it."""
    replicas: Annotated[int, Meta(ge=1, le=5)] | None = None
    """Of every stream: by default 3 in a cluster, and otherwise 1. A coordinator raises that of existing streams, and
    never lowers it."""
    max_bytes: Annotated[int, Meta(ge=20_000_000)] | None = None  # Or a queue could not hold three large messages.
    """[The fleet's storage](operations.md#storage), which is shared out as each stream's `max_bytes`. By default only
    the cache has one, and the server's limit counts."""

    def masked(self) -> Self:
        return msgspec.structs.replace(Login.masked(self), url=self.url and mask_url(self.url), log=self.log.masked())


class Logging(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal["json", "text"] | None = None
    """By default `text` on a terminal, and otherwise `json`."""
    level: Literal["debug", "info", "warning", "error"] = "info"
    """`debug` adds a line for each job."""


class Metrics(msgspec.Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    """The address that `--metrics-port` listens on."""


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    budget: Budget = Budget()
    """What one task may use. See [the budget](models.md#the-budget)."""
    dispatch: Dispatch = Dispatch()
    """How jobs are sent, and [tried again](operations.md#failures)."""
    follow_up: FollowUp = FollowUp()
    """The [later rounds](architecture.md#a-tasks-course), which look for required fields."""
    review: Review = Review()
    """Which tasks `swarm ls --review` lists, besides those that stalled."""
    report: Report = Report()
    """What the report shows."""
    limits: Limits = Limits()
    """For one source. One that is too large is a gap, and the others go on."""
    rules: Rules = Rules()
    """Which of [the rules](rules/README.md) run."""
    dictionary: dict[str, Entry] = {}
    """Your entries in [the field dictionary](checks.md#the-field-dictionary), by the name of the measure."""
    model: m.ModelName | None = None
    """The [model](models.md) of every role that names none. Also `--model`."""
    providers: dict[m.Word, m.Provider] = msgspec.field(default_factory=m.PROVIDERS.copy)
    """The [servers of models](models.md#providers). Yours are added to the built-in ones."""
    models: dict[m.ModelName, m.Model] = {}
    """What each model takes and costs. A task in a fleet may choose any that is listed here."""
    roles: dict[m.Word, m.Role] = msgspec.field(default_factory=m.BUILT_IN_ROLES.copy)
    """The built-in roles, and [your own](models.md#steps-and-your-own-roles)."""
    steps: tuple[m.Step, ...] = m.STEPS
    """What models and your own roles [add in each round](models.md#steps-and-your-own-roles). What a step sets wins
    over its role's own."""
    calls: m.Calls = m.Calls()
    """The [pace of calls](models.md#pace-and-cache) to models."""
    cache: m.Cache = m.Cache()
    """Of [models' replies](models.md#pace-and-cache)."""
    prompts: m.Prompts = m.Prompts()
    """See [prompts](models.md#prompts)."""
    research: Research = Research()
    """See [research](research.md)."""
    approval: Approval = Approval()
    """Of [tools' writes](research.md#approvals)."""
    tools: Tools = Tools()
    """Of [MCP servers](research.md#mcp-servers) and [built-in tools](research.md#built-in-tools). They belong to the
    worker that runs the tools, and a task cannot change them."""
    memory: Memory = Memory()
    """See [memory](research.md#memory)."""
    worker: Worker = Worker()
    """Of one worker, or of a local run."""
    urls: Urls = Urls()
    """Of [URL sources](reading.md#urls). A task can change none of these."""
    fleet: Fleet = Fleet()
    """Give all the coordinators of [a fleet](operations.md) the same."""
    nats: Nats = Nats()
    """The connection to a fleet. See [security](operations.md#security)."""
    logging: Logging = Logging()
    """Of a fleet's [processes](operations.md#logs-and-health)."""
    metrics: Metrics = Metrics()
    """See [metrics](operations.md#metrics)."""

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
        usual = {
            "takes_temperature": api == "openai" and not m.TAKES_NO_TEMPERATURE.search(model),
            "thinking_tokens": m.THINKING_TOKENS * bool(m.THINKS.search(model)),
            "family": api,
        }
        return msgspec.structs.replace(options, **{k: v for k, v in usual.items() if getattr(options, k) is None})

    def thinking_room(self, model: str, effort: str | None) -> int:
        return 0 if effort == "none" else self.options(model).thinking_tokens or 0

    def provider(self, model: str) -> m.Provider:
        return self.providers[model.partition(":")[0]]

    def masked(self) -> "Settings":
        """A copy that is safe to print or store."""
        return msgspec.structs.replace(self, nats=self.nats.masked())

    def as_yaml(self) -> str:
        return _as_yaml(msgspec.json.encode(self.masked()))


@lru_cache(maxsize=8)  # It took longer than all else that a coordinator does for a small task.
def _as_yaml(settings: bytes) -> str:
    return msgspec.yaml.encode(msgspec.json.decode(settings)).decode()


def mask_url(url: str) -> str:
    """Hide the user, password or token. A password may hold any character, so all up to the last @ goes."""
    return re.sub(r"^(\w+://)?.*@", rf"\1{MASK}@", url, flags=re.DOTALL)
