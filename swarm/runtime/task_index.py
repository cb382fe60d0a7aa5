"""A small record of each finished task, which spares `swarm facts` its result and `swarm stats` its log.

It holds nothing that those lack, so a task without one is merely slower to search.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from swarm.bus.ports import Bus
from swarm.coordinator import events as ev
from swarm.coordinator.task_state import Run
from swarm.protocol import INDEX_KEYS, Malformed, RoleTime, TaskStatus, decode
from swarm.state.facts import Fact, Pending
from swarm.state.result import Result
from swarm.state.text.tokens import normalise

MAX_CHARACTERS = 30_000


class Labels(msgspec.Struct, frozen=True, array_like=True):
    """All that occur in a task, each once."""

    words: str
    periods: tuple[str, ...]
    units: tuple[str, ...]


class TaskIndex(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    ended: str  # As in its status, unless the task was retried since.
    facts: Labels | None  # None if they are too many.
    pending: Labels | None
    # By role, with the longest that a job was held. Only if every job was in code, and was done at the first attempt.
    times: dict[str, tuple[RoleTime, float]] | None


class Indexer:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._is_plain = not (run.jobs_done or run.open or run.waiting or run.round or run.is_researching)
        self._queued: dict[str, tuple[str, float]] = {}
        self._held: defaultdict[str, float] = defaultdict(float)

    def appended(self, events: Iterable[ev.Event], spent: float) -> None:
        for event in events:
            match event:
                case ev.JobsQueued() | ev.RoundStarted() | ev.StageStarted() | ev.TaskStopped():
                    self._queued |= {job.id: (job.role, spent) for job in event.jobs}
                case ev.JobSent() if event.job in self._queued:
                    role, since = self._queued.pop(event.job)
                    self._held[role] = max(self._held[role], spent - since)
                case ev.JobDone():
                    self.appended(event.verdicts, spent)
                case ev.JobFailed() | ev.CallEnded() | ev.CallDropped() | ev.GivenUp():
                    self._is_plain = False

    async def store(self, bus: Bus, result: Result, ended: str) -> None:
        run = self._run
        is_plain = self._is_plain and not (run.dropped or run.failed or run.retries)
        times = {role: (time, self._held[role]) for role, time in run.times.items()} if is_plain else None
        index = TaskIndex(ended=ended, facts=_labels(result.facts), pending=_labels(result.pending), times=times)
        await bus.keys.put(INDEX_KEYS, run.task_id, msgspec.json.encode(index))


class Indexes:
    """Those of all tasks, fetched at once."""

    def __init__(self, stored: dict[str, bytes]) -> None:
        self._stored = stored

    @classmethod
    async def on(cls, bus: Bus) -> "Indexes":
        return cls(await bus.keys.items(INDEX_KEYS))

    def of(self, status: TaskStatus) -> TaskIndex | None:
        with suppress(KeyError, Malformed):
            index = decode(self._stored[status.task_id], TaskIndex)
            if (index.schema, index.ended, status.state) == (1, status.ended, "finished"):
                return index
        return None


def label_of(item: Fact | Pending) -> str:
    """The text that a search looks in."""
    more = (item.entity, item.basis, item.statement) if isinstance(item, Fact) else ()
    return " ".join(filter(None, (item.subject, item.period, *more)))


def _labels(items: tuple[Fact, ...] | tuple[Pending, ...]) -> Labels | None:
    labels = Labels(
        " ".join(sorted({word for label in set(map(label_of, items)) for word in normalise(label).split()})),
        tuple({item.period for item in items if item.period}),
        tuple({item.unit for item in items if isinstance(item, Fact) and item.unit}),
    )
    return labels if len(labels.words) + sum(map(len, (*labels.periods, *labels.units))) <= MAX_CHARACTERS else None
