"""Extracts the external inputs from a task's log: model and tool replies, downloads, approvals and times."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar

import msgspec

from swarm.bus.ports import Bus, sha256
from swarm.coordinator import call_lifecycle
from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run, apply
from swarm.protocol import TaskStatus, decode
from swarm.runtime.lost_calls import LOST
from swarm.runtime.status import check_end
from swarm.runtime.task_log import LogEntry, LogError, TaskLog
from swarm.state.calls import Fault, Reply
from swarm.state.failure import Failure
from swarm.state.tools import ToolOutput

T = TypeVar("T")
Outcome = Failure | bytes | str  # Of a job: its output, or for a download the blob of its document.


@dataclass(frozen=True, slots=True)
class RecordedAttempt:
    reply: Reply | None  # None if no worker began it.
    is_cached: bool = False
    is_held: bool = False


class Tape(Generic[T]):
    """What came back for each key, in order."""

    def __init__(self) -> None:
        self._items: defaultdict[Hashable, deque[T]] = defaultdict(deque)

    def add(self, key: Hashable, item: T) -> None:
        self._items[key].append(item)

    def peek(self, key: Hashable) -> T | None:
        return items[0] if (items := self._items.get(key)) else None

    def take(self, key: Hashable) -> T | None:
        return items.popleft() if (items := self._items.get(key)) else None


@dataclass
class Recording:
    """It can be played once."""

    run: Run  # As it ended.
    entries: list[LogEntry]
    texts: dict[str, msgspec.Raw]
    attempts: Tape[RecordedAttempt] = field(default_factory=Tape)  # By job and request.
    answers: dict[str, RecordedAttempt] = field(default_factory=dict)  # By request, for when another job asks it.
    rationed: dict[str, Failure] = field(default_factory=dict)  # The calls that the fleet's daily ceiling kept back.
    outcomes: Tape[Outcome] = field(default_factory=Tape)  # By `outside`.
    decisions: Tape[rev.ActionDecided] = field(default_factory=Tape)  # By `use_of`.
    taped: set[str] = field(default_factory=set)  # The jobs that have an outcome here.
    sent: set[tuple[str, str]] = field(default_factory=set)  # Jobs and requests, answered or not.

    @classmethod
    async def load(cls, bus: Bus, status: TaskStatus) -> Self:
        recording = cls.of(status.task_id, [entry async for entry in TaskLog(bus, status.task_id).entries()])
        check_end(recording.run, status)
        return recording

    @classmethod
    def of(cls, task_id: str, entries: list[LogEntry]) -> Self:
        events = (event for entry in entries for event in entry.events)
        if not isinstance(opened := next(events, None), ev.TaskOpened):
            raise LogError(f"Task {task_id} has no log.")
        texts = {name: text for entry in entries for name, text in entry.texts.items()}
        recording = cls(Run(task_id, opened), entries, texts)
        for event in events:
            recording._note(event)
            apply(recording.run, event)
        return recording

    @property
    def opened(self) -> ev.TaskOpened:
        """Before any retry or research added to it."""
        first = self.entries[0].events[0]
        assert isinstance(first, ev.TaskOpened)
        return first

    def events(self) -> Iterator[ev.Event]:
        return (event for entry in self.entries for event in entry.events)

    def reply(self, record: ev.CallRecord) -> Reply | None:
        if record.status in (call_lifecycle.UNSTARTED, call_lifecycle.ABANDONED):
            return None
        return decode(self.texts[record.reply], Reply) if record.reply else LOST

    async def copy_blobs(self, bus: Bus, to: Bus, task_id: str, sources: Iterable[ev.StoredSource]) -> None:
        """Those of these sources: the files, or where none is kept, the text that was read."""
        for source in sources:
            if blob := source.blob or ((read := self.run.read.get(source.id)) and read.blob):
                await to.blobs.put(task_id, await bus.blobs.get(self.run.task_id, blob))

    def _note(self, event: ev.Event) -> None:
        match event:
            case ev.CallSent():
                self.sent.add((event.job, event.request))
            case ev.CallEnded(record=record) if record.status != call_lifecycle.ABANDONED:
                is_refused = record.status in (Fault.KEY, Fault.QUOTA)
                is_held = is_refused and not any(isinstance(verdict, ev.ModelDown) for verdict in event.verdicts)
                attempt = RecordedAttempt(self.reply(record), bool(record.charge.cached), is_held)
                self.attempts.add((event.job, record.request), attempt)
                if record.status == ev.ANSWERED:
                    self.answers[record.request] = attempt
            case ev.CallDropped(verdicts=(ev.GivenUp() as given_up, *_)) if "fleet.daily_" in given_up.failure.message:
                self.rationed[event.job] = given_up.failure
            case ev.JobDone() | ev.JobFailed() if key := outside(self.run, self.run.open[event.job].job):
                self.outcomes.add(key, event.failure if isinstance(event, ev.JobFailed) else _output(event.verdicts[0]))
                self.taped.add(event.job)
            case rev.ActionDecided() if event.status != "expired":
                self.decisions.add(use_of(self.run.research.actions[event.action]), event)


def outside(run: Run, job: Job) -> str | None:
    """What the job asks of the world. None if code can do it again from what is stored."""
    if job.kind == "tool":
        return use_of(run.research.actions[job.about])
    if job.kind == "tools":
        return job.kind
    return (run.source(job.about).sealed_url or run.source(job.about).url) if job.role == "reader" else None


def use_of(action: rev.Action) -> str:
    return sha256(msgspec.json.encode((action.tool, action.arguments), order="sorted"))


def _output(verdict: ev.Verdict) -> Outcome:
    if isinstance(verdict, ev.SourceRead):
        return verdict.blob
    if isinstance(verdict, rev.ToolsListed):
        return msgspec.json.encode(verdict.listed)
    assert isinstance(verdict, rev.ActionEnded)
    error = verdict.failure and ToolOutput(text=verdict.failure.message, is_error=True)
    return msgspec.json.encode(error or verdict.output)
