"""Runs one task: for each batch of messages it appends the events, publishes the jobs, and then acknowledges.

A crash between any two of those loses nothing. What was not appended was not acknowledged, so it is delivered
again, and what was appended but not published is published when the log is next folded. State is updated before
the append, so after any trouble with the bus it is thrown away and folded afresh.
"""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from datetime import datetime
from functools import partial
from typing import TypeVar

import anyio
import anyio.to_thread
import msgspec

from swarm.bus.ports import START_SECONDS, Blobs, MissingBlob
from swarm.config.loader import ConfigError
from swarm.config.models import BUILT_IN_ROLES, RESEARCH_ROLES
from swarm.config.settings import Settings
from swarm.coordinator import events as ev
from swarm.coordinator.call_lifecycle import UNSTARTED
from swarm.coordinator.events import Event, Timing
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import Now, Output
from swarm.coordinator.research_events import ActionDecided
from swarm.coordinator.state_machine import Cancel, Failed, Message, Retry, Succeeded, Tick, decide, step
from swarm.coordinator.task_state import Run, apply, fold
from swarm.metrics.process_log import about
from swarm.playbooks import outcome
from swarm.playbooks.stages import Stages
from swarm.protocol import NULL, OPEN_KEYS, Control, Hold, JobMessage, ResultMessage, TaskStatus, decode
from swarm.runtime import task_memory
from swarm.runtime.call_dispatcher import Batch, CallDispatcher
from swarm.runtime.context import Context, timestamp
from swarm.runtime.inbox import Inbox, InboxMessage
from swarm.runtime.intake import retry_settings
from swarm.runtime.lost_calls import LostCalls
from swarm.runtime.reply_cache import remember
from swarm.runtime.scratch import Scratch
from swarm.runtime.status import StatusPublisher, status_of
from swarm.runtime.task_clock import TaskClock
from swarm.runtime.task_index import Indexer
from swarm.runtime.task_log import TaskLog
from swarm.runtime.url_secrets import for_workers
from swarm.state.document import Document
from swarm.state.failure import Failure
from swarm.state.work import ReadInput

T = TypeVar("T")
TICK_SECONDS, FROZEN_SECONDS = 0.1, 0.5
STATUS_SECONDS = 0.25
# With so many calls out, replies gather for this long. A batch costs about as much as a call does.
GATHER_CALLS, GATHER_SECONDS = 16, 0.01
LARGE_TASK_CHARACTERS = 300_000
log = logging.getLogger(__name__)


class TaskRunner:
    def __init__(self, context: Context, task_log: TaskLog, publisher: StatusPublisher, run: Run, inbox: Inbox) -> None:
        self._context = context
        self._bus, self._observer = context.bus, context.observer
        self._log = task_log
        self._publisher = publisher
        self._run = run
        self._inbox = inbox
        self._library = Library()
        self._playbook = Stages(run, self._library)
        self._dispatcher = CallDispatcher(context, self._playbook, inbox.wake)
        is_recent = time.time() - datetime.fromisoformat(task_log.at).timestamp() < START_SECONDS / 2
        self._watch = LostCalls(context.bus, run, is_local=context.is_local, has_markers=context.is_local or is_recent)
        self._clock = TaskClock(context, run, task_log.spent)
        self._scratch = Scratch(context.bus.blobs, run)
        self._indexer = Indexer(run)
        self._status: TaskStatus | None = None
        self._status_due = self._handled = 0.0

    @classmethod
    async def load(cls, context: Context, task_id: str, inbox: Inbox) -> "TaskRunner | None":
        """Fold the task's log. None if it has none."""
        publisher, task_log = await StatusPublisher.of(context.bus, task_id), TaskLog(context.bus, task_id)
        events = await task_log.read()
        run = await anyio.to_thread.run_sync(fold, task_id, events) if len(events) > 1 else fold(task_id, events)
        if run is None:
            return None
        if not (run.is_finished or context.is_local):
            await task_log.append(
                [], at=task_log.at, spent=task_log.spent
            )  # From here on no earlier runner can append.
        return cls(context, task_log, publisher, run, inbox)

    @property
    def settings(self) -> Settings:
        return self._run.opened.settings

    @property
    def held(self) -> Hold | None:
        return self._dispatcher.held

    @property
    def is_parked(self) -> bool:
        """Whether all that it has left to do is held, or waits for an approval."""
        run = self._run
        return bool((run.research.waiting and run.is_idle) or (self.held and not run.open))

    @property
    def idle_seconds(self) -> float:
        return self._clock.idle_seconds

    async def serve(self) -> None:
        """Until the task's result is out."""
        run = self._run
        with closing(self._dispatcher):
            await load_documents(self._run, self._library, self._bus.blobs)
            if run.is_finished and self._inbox.retries():
                await self._reopen()
            if not (finished_before := run.is_finished):
                if run.retries:
                    await self._bus.notices.forget(f"done.{run.task_id}")  # Before the status says that it runs again.
                await self._report_status()
            await self._bus.queues.publish_all(
                await self._jobs(job for job, entry in run.open.items() if not entry.retrying)
            )
            while not run.is_finished:
                await self._handle(list(self._inbox.letters))
                if not run.is_finished:
                    self._clock.adjust(self._inbox.running(), self._dispatcher.clock_rate())
                    await self._report_status()
                    await self._wait()
        await self._watch.clear_queues()
        result = await self._compute(partial(outcome.result, run))
        await task_memory.keep(self._bus, run, result, self._library)
        if self._observer and not finished_before:
            self._observer.finished(run, result, self._log.spent)
        await self._scratch.discard()
        await self._indexer.store(self._bus, result, ended := timestamp())
        await self._publisher.result(run, result, ended)
        counts = result.stop, len(result.facts), len(result.findings)
        log.info("Task %s ended as %s: %d facts, %d findings.", run.task_id, *counts, extra=self._about())

    async def _wait(self) -> None:
        if len(self._run.calls.open) >= GATHER_CALLS:
            await anyio.sleep(max(0, self._handled + GATHER_SECONDS - time.monotonic()))
        is_still = self._clock.rate == 0 and not self._run.open
        await self._inbox.wait(
            min(FROZEN_SECONDS if is_still else TICK_SECONDS, self._dispatcher.due - time.monotonic())
        )

    async def _reopen(self) -> None:
        handled, run = len(self._inbox.letters), self._run
        if control := next((asked for asked in self._inbox.retries() if asked.retries in (None, run.retries)), None):
            settings, context = self.settings, self._context
            try:
                settings = retry_settings(settings, control, context.config, is_local=context.is_local)
            except ConfigError as error:
                log.warning("Task %s is retried under its own settings. %s", run.task_id, error, extra=self._about())
            now = self._now()
            for event in decide(self._playbook, Retry(settings), now):
                await self._bus.guarded.put(OPEN_KEYS, run.task_id, b"1")
                await self._log.append([event], at=now.at, spent=now.spent)
                apply(run, event)
                self._dispatcher.reconfigure()
        await self._inbox.acknowledge(handled)

    async def _handle(self, letters: list[InboxMessage]) -> None:
        events: list[Event] = []
        now, self._handled = self._now(), time.monotonic()

        async def tell(message: Message) -> None:
            work = partial(step, self._playbook, message, now)
            events.extend(work() if self._is_light(message) else await self._compute(work))
            fetched = message.reply if isinstance(message, Succeeded) else None
            await load_documents(self._run, self._library, self._bus.blobs, fetched)

        for letter in letters:
            if message := await self._message(letter):
                await tell(message)
        await self._watch.look(tell, self._inbox.heartbeats)
        await tell(Tick())
        await self._dispatcher.offer(tell, now.spent)
        batch, self._dispatcher.batch = self._dispatcher.batch, Batch()
        if events:
            await self._commit(events, batch, now)
        await self._inbox.acknowledge(len(letters))

    async def _commit(self, events: list[Event], batch: Batch, now: Now) -> None:
        replies = batch.usable(events)
        await self._log.append(
            events, at=now.at, spent=now.spent, texts=batch.texts, cached=[key.entry for key in replies]
        )
        self._dispatcher.settle(events)
        self._scratch.appended(events)
        self._indexer.appended(events, now.spent)
        if any(map(_is_progress, events)):
            self._clock.progressed()
        if self._observer:
            self._observer.appended(events)
        messages = await self._jobs(dict.fromkeys(event.job for event in events if isinstance(event, ev.JobSent)))
        for event in events:
            if isinstance(event, ev.CallSent) and (call := self._run.calls.open.get(event.job)) and call.sent is event:
                messages.append(await self._message_for(call.job, event.attempt, batch.texts[event.request]))
            self._mention(event)
        await self._bus.queues.publish_all(messages)
        await remember(self._bus, replies)
        await self._watch.withdraw(events)

    def _mention(self, event: Event) -> None:
        if isinstance(event, ev.JobFailed):
            log.info("Job %s failed: %s", event.job, event.failure.message, extra=self._about(event.job))
        elif isinstance(event, ActionDecided):
            ending = "approved" if event.status == "running" else event.status
            log.info("The write %s was %s (by %r).", event.action, ending, event.by, extra=self._about(event.action))
        elif isinstance(event, ev.CallEnded) and event.record.status != ev.ANSWERED:
            log.info("Call %s ended as %s.", event.job, event.record.status, extra=self._about(event.job))

    def _about(self, job: str | None = None) -> dict[str, str | None]:
        return about(self._run.task_id, self._run.opened.run, job)

    def _now(self) -> Now:
        return Now(self._clock.spent, timestamp(), self._clock.not_lost())

    async def _message(self, letter: InboxMessage) -> Message | None:
        match letter.content:
            case Control(action="cancel"):
                return Cancel()
            case Control(action="approve" | "deny") as control:
                return control
            case Control(action="status"):
                self._status, self._status_due = None, 0.0
            case ResultMessage() as result if result.run == self._run.opened.run:
                self._inbox.heartbeats.pop(result.job, None)
                if result.role in self.settings.roles:
                    self._context.heard[result.role] = time.monotonic()
                if result.job in self._run.open:
                    return await self._result(result)
                return await self._dispatcher.answered(result)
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
        self._scratch.returned(result.job, blob)
        return Succeeded(result.job, result.attempt, Output(result.role, output, blob or ""), timing)

    async def _jobs(self, job_ids: Iterable[str]) -> list[tuple[str, bytes]]:
        run, messages = self._run, []
        for entry in (entries := [run.open[job_id] for job_id in job_ids if job_id in run.open]):
            work = self._playbook.code_job(entry.job).input
            given = work() if entry.job.about or entry.job.parts else await self._compute(work)
            if isinstance(given, ReadInput) and given.url:
                source, is_local = run.source(entry.job.about), self._context.is_local
                given = await for_workers(self._bus, run.task_id, source, given, is_local=is_local)
            messages.append(await self._message_for(entry.job, entry.attempt, msgspec.Raw(msgspec.json.encode(given))))
        self._clock.sent(entry.job.id for entry in entries)
        return messages

    async def _message_for(self, job: Job, attempt: int, payload: msgspec.Raw) -> tuple[str, bytes]:
        run, blob = self._run, None
        if len(payload) > self._bus.inline_bytes:
            payload, blob = NULL, await self._bus.blobs.put(run.task_id, bytes(payload))
            self._scratch.sent(job, blob)
        message = JobMessage(
            task=run.task_id,
            run=run.opened.run,
            job=job.id,
            role=job.role,
            kind="call" if job.is_call else job.kind or "code",
            attempt=attempt,
            timeout_seconds=(run.role(job.role) if job.is_call else self._playbook.code_job(job)).timeout_seconds,
            sent_at=time.time(),
            reply=f"{run.opened.settings.nats.prefix}.results.{self._context.shard_of(run.task_id)}",
            input=payload,
            blob=blob,
        )
        return f"{'calls' if job.is_call else 'jobs'}.{job.role}", msgspec.json.encode(message)

    async def _report_status(self) -> None:
        if time.monotonic() >= self._status_due:
            self._status_due = time.monotonic() + STATUS_SECONDS
            status = status_of(self._run, self._inbox.running())
            waits = self._clock.rate == 0 and not self.is_parked and self._clock.still_seconds > 1
            status = msgspec.structs.replace(status, held=self.held, waits_its_turn=waits, unserved=self._unserved())
            if status != self._status:
                await self._publisher.status(status)
                self._status = status

    def _unserved(self) -> tuple[str, ...]:
        run, served = self._run, self._context.served
        if served is None:
            return ()
        idle = {role for role in RESEARCH_ROLES if not (run.is_researching and run.role(role).model)}
        return tuple(role for role in dict.fromkeys((*BUILT_IN_ROLES, *run.stepped)) if role not in idle | served)

    def _is_light(self, message: Message) -> bool:
        """Whether it concerns one job at most. A source, the whole store and the end of a stage may take long."""
        run = self._run
        if isinstance(message, Cancel) or run.stopped or run.round == run.earlier_rounds:
            return False
        return run.jobs_left > (0 if isinstance(message, Tick) else 1)

    async def _compute(self, work: Callable[[], T]) -> T:
        """One step of a large task can take seconds, and the lease and the other tasks must not wait for it."""
        if self._library.characters > LARGE_TASK_CHARACTERS:
            return await anyio.to_thread.run_sync(work)
        return work()


def _is_progress(event: Event) -> bool:
    is_unstarted = isinstance(event, ev.CallEnded) and event.record.status == UNSTARTED
    return not (is_unstarted or isinstance(event, ev.JobSent | ev.CallSent))


async def load_documents(run: Run, library: Library, blobs: Blobs, fetched: Output | None = None) -> None:
    if len(library.documents) < len(run.read):
        for source in run.read.keys() - library.documents.keys():
            blob = run.read[source].blob
            data = fetched.data if fetched and fetched.blob == blob else await blobs.get(run.task_id, blob)
            library.add(source, decode(data, Document))
