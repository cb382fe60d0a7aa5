"""The shell around the pure core, for one task: append, then publish, then acknowledge.

A crash between any two of those loses nothing. What was not appended was not acknowledged, so it is delivered
again, and what was appended but not published is published when the log is next folded. State is updated before
the append, so after any trouble with the bus it is thrown away and folded afresh.
"""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Protocol, TypeVar

import anyio
import anyio.to_thread
import msgspec

from swarm.bus.ports import Bus, MissingBlob
from swarm.config.loader import Config, ConfigError
from swarm.config.settings import Settings
from swarm.coordinator import audit, outcome
from swarm.coordinator.announce import announce_result, announce_status, status_of
from swarm.coordinator.decide import Cancel, Failed, Message, Now, Retry, Succeeded, Tick, decide, step, timeout_of
from swarm.coordinator.dispatcher import Dispatcher, Shared
from swarm.coordinator.events import CallSent, Event, JobSent, Timing
from swarm.coordinator.inbox import Inbox, Letter
from swarm.coordinator.intake import open_task, retry_settings
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.log import TaskLog
from swarm.coordinator.run import Run, apply, fold
from swarm.protocol import NULL, OPEN_KEYS, Control, JobMessage, ResultMessage, TaskStatus, decode, shard_of
from swarm.state.document import Document
from swarm.state.failure import Failure
from swarm.state.result import Result

T = TypeVar("T")
TICK_SECONDS = 0.1
STATUS_SECONDS = 0.25
LARGE_TASK_CHARACTERS = 300_000
log = logging.getLogger(__name__)


class Observer(Protocol):
    """Sees live events once they are in the log, and never those that are folded again."""

    def appended(self, events: Sequence[Event]) -> None: ...

    def finished(self, result: Result) -> None: ...


@dataclass(frozen=True)
class Office:
    """What a coordinator gives each of its owners."""

    bus: Bus
    config: Config
    shared: Shared
    observer: Observer | None


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Owner:
    def __init__(self, office: Office, task_log: TaskLog, run: Run, inbox: Inbox) -> None:
        self._office = office
        self._bus, self._observer = office.bus, office.observer
        self._log = task_log
        self._run = run
        self._inbox = inbox
        self._library = Library()
        self._dispatcher = Dispatcher(office.bus, run, self._library, office.shared, inbox.wake)
        self._clock_zero = time.monotonic() - task_log.spent
        self._status: TaskStatus | None = None
        self._status_due = 0.0

    @classmethod
    async def load(cls, office: Office, task_id: str, inbox: Inbox) -> "Owner | None":
        """Fold the task's log, or start it from the task in the inbox. None if there is neither."""
        bus = office.bus
        task_log = TaskLog(bus, task_id)
        events = await task_log.read()
        if not events:
            data = next((letter.content for letter in inbox.letters if isinstance(letter.content, bytes)), None)
            if data is None:
                return None
            await bus.keys.put(OPEN_KEYS, task_id, b"1")
            opened = await open_task(task_id, data, office.config, bus.blobs, timestamp())
            await task_log.append([opened], at=opened.at, spent=0.0)
            log.info("Task %s opened with %d source(s).", task_id, len(opened.sources))
            events = [opened]
        run = fold(task_id, events)
        return cls(office, task_log, run, inbox) if run else None

    @property
    def settings(self) -> Settings:
        return self._run.opened.settings

    async def serve(self) -> None:
        """Until the task's result is out."""
        run = self._run
        with closing(self._dispatcher):
            await self._load_documents()
            if run.is_finished and self._inbox.retries():
                await self._reopen()
            if not (finished_before := run.is_finished):
                if run.retries:
                    await self._bus.notices.forget(f"done.{run.task_id}")  # Before the status says that it runs again.
                await announce_status(self._bus, status_of(run))  # Before the task leaves the intake queue.
            await self._publish(job for job, entry in run.open.items() if not entry.retrying)
            while not run.is_finished:
                await self._handle(list(self._inbox.letters))
                if not run.is_finished:
                    await self._report_status()
                    await self._inbox.wait(TICK_SECONDS)
        result = await self._compute(partial(outcome.result, run))
        if self._observer and not finished_before:
            self._observer.finished(result)
        await announce_result(self._bus, run, result)
        log.info(
            "Task %s ended as %s: %d facts, %d findings.",
            run.task_id,
            result.stop,
            len(result.facts),
            len(result.findings),
        )

    async def _reopen(self) -> None:
        handled, run = len(self._inbox.letters), self._run
        if control := next((asked for asked in self._inbox.retries() if asked.retries in (None, run.retries)), None):
            settings, office = self.settings, self._office
            try:
                settings = retry_settings(settings, control, office.config, is_local=office.shared.is_local)
            except ConfigError as error:
                log.warning("Task %s is retried under its own settings. %s", run.task_id, error)
            now = self._now()
            for event in decide(run, self._library, Retry(settings), now):
                await self._bus.keys.put(OPEN_KEYS, run.task_id, b"1")
                await self._log.append([event], at=now.at, spent=now.spent)
                apply(run, event)
        await self._inbox.acknowledge(handled)

    async def _handle(self, letters: list[Letter]) -> None:
        events: list[Event] = []
        now = self._now()

        async def tell(message: Message) -> None:
            events.extend(await self._compute(partial(step, self._run, self._library, message, now)))
            await self._load_documents()

        for letter in letters:
            if message := await self._message(letter):
                await tell(message)
        await self._dispatcher.watch(tell, self._inbox.heartbeats)
        await tell(Tick())
        await self._dispatcher.offer(tell, now.spent)
        if events:
            await self._log.append(events, at=now.at, spent=now.spent)
            if self._observer:
                self._observer.appended(events)
            await self._publish(dict.fromkeys(event.job for event in events if isinstance(event, JobSent)))
            for event in events:
                if isinstance(event, CallSent) and (call := self._run.calls.open.get(event.job)) and call.sent is event:
                    await self._send(call.job, event.attempt, blob=event.request)
            await self._dispatcher.appended(events)
        await self._inbox.acknowledge(len(letters))

    def _now(self) -> Now:
        return Now(time.monotonic() - self._clock_zero, timestamp())

    async def _message(self, letter: Letter) -> Message | None:
        match letter.content:
            case Control(action="cancel"):
                return Cancel()
            case Control(action="status"):
                self._status, self._status_due = None, 0.0
            case ResultMessage() as result if result.run == self._run.opened.run:
                self._inbox.heartbeats.pop(result.job, None)
                return await (self._result if result.job in self._run.open else self._dispatcher.answered)(result)
        return None

    async def _result(self, result: ResultMessage) -> Message:
        timing = Timing(result.queue_seconds, result.run_seconds)
        if result.failure:
            return Failed(result.job, result.attempt, result.failure, timing)
        blob, output = result.blob, bytes(result.output)
        try:
            if blob:
                output = await self._bus.blobs.get(result.task, blob)
            elif self._run.open[result.job].job.role == "reader":
                blob = await self._bus.blobs.put(result.task, output)
        except MissingBlob as error:
            return Failed(
                result.job, result.attempt, Failure(code="bad_output", message=str(error), retry=True), timing
            )
        return Succeeded(result.job, result.attempt, audit.Reply(result.role, output, blob or ""), timing)

    async def _load_documents(self) -> None:
        if len(self._library.sources) < len(self._run.read):
            for source in self._run.read.keys() - self._library.sources:
                data = await self._bus.blobs.get(self._run.task_id, self._run.read[source].blob)
                self._library.add(source, decode(data, Document))

    async def _publish(self, job_ids: Iterable[str]) -> None:
        run = self._run
        for entry in [run.open[job_id] for job_id in job_ids if job_id in run.open]:
            payload = msgspec.json.encode(await self._compute(partial(audit.job_input, run, self._library, entry.job)))
            if len(payload) > self._bus.inline_bytes:
                await self._send(entry.job, entry.attempt, blob=await self._bus.blobs.put(run.task_id, payload))
            else:
                await self._send(entry.job, entry.attempt, payload=msgspec.Raw(payload))

    async def _send(self, job: Job, attempt: int, *, payload: msgspec.Raw = NULL, blob: str | None = None) -> None:
        run = self._run
        message = JobMessage(
            task=run.task_id,
            run=run.opened.run,
            job=job.id,
            role=job.role,
            kind="call" if job.is_call else job.kind or "code",
            attempt=attempt,
            timeout_seconds=timeout_of(run, job),
            sent_at=time.time(),
            reply=f"{run.opened.settings.nats.prefix}.results.{shard_of(run.task_id)}",
            input=payload,
            blob=blob,
        )
        await self._bus.queues.publish(f"jobs.{job.role}", msgspec.json.encode(message))

    async def _report_status(self) -> None:
        if time.monotonic() >= self._status_due:
            self._status_due = time.monotonic() + STATUS_SECONDS
            if (status := status_of(self._run, self._inbox.running())) != self._status:
                await announce_status(self._bus, status)
                self._status = status

    async def _compute(self, work: Callable[[], T]) -> T:
        """One step of a large task can take seconds, and the lease and the other tasks must not wait for it."""
        if self._library.characters > LARGE_TASK_CHARACTERS:
            return await anyio.to_thread.run_sync(work)
        return work()
