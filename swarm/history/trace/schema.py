"""The structs that `--json` prints. Add a field only with a default, and never rename one."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from swarm.config.settings import Settings
from swarm.coordinator.events import Verdict
from swarm.coordinator.jobs import Job
from swarm.coordinator.research_events import Action
from swarm.history.trace.totals import Totals
from swarm.state.budget import Charge
from swarm.state.calls import Reply, Request
from swarm.state.convergence import Stop
from swarm.state.failure import Failure
from swarm.state.research import SourceKind

SCHEMA = 1
SectionKind = Literal["reading", "round", "extraction", "research", "thread", "comparison", "stage", "report", "retry"]
OPEN = ("queued", "sent", "retrying", "waiting")  # Of a job's states.


class Attempt(msgspec.Struct, kw_only=True):
    number: int
    sent: float  # On the task's clock.
    entry: int  # Of the log: where it ended, or else where it was sent.
    outcome: str | None = None  # "done", "cached", "unstarted", "abandoned" or a failure's code. None while it is out.
    failure: Failure | None = None
    held_seconds: float = 0.0  # In the coordinator: for the window, a limit on calls, the budget or a retry's pause.
    queue_seconds: float = 0.0  # On the bus, for a worker.
    run_seconds: float = 0.0
    resent: int = 0  # How often a job in code went silent and was sent again.
    model: str | None = None
    charge: Charge | None = None
    request_hash: str | None = None
    reply_hash: str | None = None
    request: Request | None = None
    reply: Reply | None = None


class JobTrace(msgspec.Struct, kw_only=True):
    """A tool call that was never made is one too, with no attempt."""

    id: str
    role: str
    kind: str
    round: int
    after: str | None  # The job that led to it.
    about: str = ""
    state: str = "queued"
    outcome: str = ""  # What came of it, in words.
    failure: Failure | None = None
    is_troubled: bool = False  # It ended well, but code refused something that it brought.
    queued: float  # On the task's clock, like `ended`.
    ended: float | None = None
    attempts: list[Attempt] = []
    action: Action | None = None
    order: Job | None = None  # This and the verdicts are as the log records them.
    verdicts: list[Verdict] = []

    @property
    def has_failed(self) -> bool:
        return self.state in ("failed", "dropped", "refused", "unknown")


class Section(msgspec.Struct, kw_only=True):
    kind: SectionKind
    title: str
    outcome: str = ""
    jobs: list[str] = []
    sections: list["Section"] = []

    def all_jobs(self) -> Iterator[str]:
        yield from self.jobs
        for section in self.sections:
            yield from section.all_jobs()


class Source(msgspec.Struct, kw_only=True):
    id: str
    name: str
    kind: SourceKind
    location: str | None
    error: str | None  # Why no job was sent to read it.


class View(msgspec.Struct, kw_only=True):
    schema: int = SCHEMA
    task_id: str
    damage: str | None = None  # Why the log could be read only in part.


class Trace(View, kw_only=True):
    state: str
    stop: Stop | None = None
    reason: str | None = None
    question: str | None = None
    created: str | None = None
    seconds: float = 0.0  # The task's clock at its last entry.
    entries: int = 0
    sources: list[Source] = []
    sections: list[Section] = []
    jobs: list[JobTrace] = []
    by_role: dict[str, Totals] = {}
    settings: Settings | None = None
