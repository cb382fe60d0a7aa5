"""Loads a task's log into a `Tracer`, up to any damage, and builds the `Trace`."""

import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from swarm.bus.ports import Bus, Denied
from swarm.coordinator import events as ev
from swarm.coordinator.task_state import Run
from swarm.errors import SwarmError
from swarm.history.trace.outcomes import outcome_of
from swarm.history.trace.redaction import masked
from swarm.history.trace.schema import JobTrace, Source, Trace
from swarm.history.trace.totals import Totals
from swarm.history.trace.tracer import Tracer
from swarm.playbooks.gaps import why_unread
from swarm.protocol import TaskStatus, decode
from swarm.runtime.status import check_end
from swarm.runtime.task_log import LogEntry, LogError, TaskLog
from swarm.state.calls import Reply, Request
from swarm.state.failure import Failure
from swarm.state.phrases import one_line, tool_call

T = TypeVar("T")
Watcher = Callable[[Run, ev.Event], Awaitable[None]]
# What the folds raise at an event that names a job, a thread or a source which the log does not have.
INCONSISTENT = LookupError, AssertionError, msgspec.DecodeError


class Ending(msgspec.Struct):
    """Of the message on `done.<id>`."""

    error: Failure | None = None


@dataclass(frozen=True)
class Loaded:
    status: TaskStatus
    tracer: Tracer | None  # None if not even its first entry can be read.
    entries: int
    damage: str | None

    def whole(self) -> Tracer:
        if self.tracer is None:
            raise SwarmError(self.damage or f"Task {self.status.task_id} has no log yet.")
        return self.tracer


@contextmanager
def log_login() -> Iterator[None]:
    try:
        yield
    except Denied as error:
        raise SwarmError(
            "This login may not read the tasks' logs. Set NATS_LOG_USER and NATS_LOG_PASSWORD to the login that holds "
            "them, which in the shipped accounts is `log`."
        ) from error


def opening(first: LogEntry) -> ev.TaskOpened:
    if isinstance(event := first.events[0], ev.TaskOpened):
        return event
    raise LookupError


async def load(bus: Bus, status: TaskStatus, *, texts: bool = True, watch: Watcher | None = None) -> Loaded:
    """`watch` sees the state after each event."""
    task_id, tracer, entries, damage = status.task_id, None, 0, None
    try:
        with log_login():
            async for entry in TaskLog(bus, task_id).entries(texts=texts):
                tracer = tracer or Tracer(task_id, opening(entry))
                tracer.begin(entry)
                for event in entry.events:
                    tracer.take(event)
                    if watch:
                        await watch(tracer.run, event)
                entries = entry.number
        if tracer:
            check_end(tracer.run, status)
    except LogError as error:
        damage = one_line(str(error))
    except INCONSISTENT:
        damage = f"Entry {entries + 1} in the log of task {task_id} does not follow from those before it."
    if not (tracer or damage or status.state == "queued"):
        damage = f"The log of task {task_id} is missing."
    return Loaded(status, tracer, entries, damage)


async def trace(bus: Bus, status: TaskStatus, *, in_full: bool) -> Trace:
    """`in_full` adds the prompts, the replies, the verdicts and the settings."""
    loaded = await load(bus, status)
    found = Trace(task_id=status.task_id, state=status.state, stop=status.stop, damage=loaded.damage)
    if status.stop == "failed" and (done := await bus.notices.kept(f"done.{status.task_id}")):
        # An error inside the coordinator ends a task without a word in its log.
        found.reason = error.message if (error := decode(done, Ending).error) else None
    if (tracer := loaded.tracer) is None:
        return found
    run, by_role = tracer.run, defaultdict[str, Totals](Totals)
    for job in tracer.jobs.values():
        by_role[job.role].add(job)
    stopped = None if found.reason else run.stopped
    found = replace(
        found,
        state="finished" if run.is_finished else status.state,
        stop=stopped.stop if stopped else found.stop,
        reason=stopped.reason if stopped else found.reason,
        question=run.question or None,
        created=run.opened.at,
        seconds=tracer.spent,
        entries=loaded.entries,
        sources=[shown_source(run, source) for source in run.opened.sources],
        sections=tracer.outline.sections,
        jobs=[shown_job(tracer, job, in_full=in_full) for job in tracer.jobs.values()],
        by_role=dict(by_role),
        settings=run.opened.settings if in_full else None,
    )
    return masked(found, run.opened)


def shown_source(run: Run, source: ev.StoredSource) -> Source:
    """Its name and location are already without the secrets of its URL."""
    is_skipped = source.id not in run.read and (source.error or (source.url and not run.opened.settings.urls.enabled))
    error = why_unread(run, source) if is_skipped else None
    return Source(id=source.id, name=source.name, kind=source.kind, location=source.location, error=error)


def shown_job(tracer: Tracer, job: JobTrace, *, in_full: bool = True) -> JobTrace:
    def text(name: str | None, kind: type[T]) -> T | None:
        return decode(tracer.texts[name], kind) if name in tracer.texts else None

    job = replace(job, about=_about(tracer, job), outcome=outcome_of(job.verdicts))
    if not in_full:
        return replace(job, order=None, verdicts=[])
    attempts = [
        replace(a, request=text(a.request_hash, Request), reply=text(a.reply_hash, Reply)) for a in job.attempts
    ]
    return replace(job, attempts=attempts)


def _about(tracer: Tracer, job: JobTrace) -> str:
    if job.action:
        return tool_call(job.action.tool, job.action.arguments, sys.maxsize)
    if (order := job.order) is None:
        return ""
    if order.role == "reader":
        pages = f" p. {order.part.start}-{order.part.end - 1}" if order.part else ""
        return f"{order.about} {tracer.run.source(order.about).name}{pages}"
    source, page = order.where or (tracer.unit_sources.get(order.pieces[0].about, ""), None)
    return f"{source} p. {page}" if page else source
