"""The worker loop: pull a job, run it, publish the result, and only then acknowledge the job.

A job in code has no side effects, so one whose worker died is simply run again when the bus delivers it again. A call
to a model costs money, so it is made only by the worker that claims it, and only the coordinator tries it again.
"""

import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from typing import Protocol

import anyio
import msgspec

from swarm.bus.ports import TOUCH_SECONDS, Bus, Delivery, MissingBlob, Unavailable
from swarm.config.settings import Settings
from swarm.protocol import NULL, Heartbeat, JobMessage, Malformed, ResultMessage, decode, shard_of
from swarm.retrying import until_available
from swarm.roles import ROLES
from swarm.roles.models.client import Caller
from swarm.state.failure import Failure, JobError
from swarm.worker import calls
from swarm.worker.child import Call
from swarm.worker.pool import Child, Pool
from swarm.worker.reading import read

MAX_DELIVERIES = 5
log = logging.getLogger(__name__)


class Observer(Protocol):
    def worked(self, result: ResultMessage) -> None: ...


class Worker:
    def __init__(
        self,
        bus: Bus,
        roles: Sequence[str] | None,
        settings: Settings,
        observer: Observer | None = None,
        settings_of: Callable[[str], Settings] | None = None,
        entry: str = "swarm.roles.perform:perform",
    ) -> None:
        """With no `roles` it takes every job. `settings_of` gives a task's own settings, where they are trusted."""
        processes = settings.worker.processes
        self._settings_of = settings_of or (lambda _: settings)
        self._caller = Caller()
        self._calls = anyio.Semaphore(max(settings.worker.calls, settings.calls.concurrency))
        self._bus = bus
        self._roles = roles
        self._processes = processes
        self._observer = observer
        self._entry = entry
        self._pool = Pool(processes)

    async def serve(self) -> None:
        async with aclosing(self._pool), aclosing(self._caller), anyio.create_task_group() as self._tasks:
            subjects: Sequence[str | None] = [f"jobs.{role}" for role in self._roles or ()]
            for subject in subjects or [None] * len(ROLES):
                for _ in range(self._processes):
                    self._tasks.start_soon(until_available, self._serve, subject)

    async def _serve(self, subject: str | None) -> None:
        async with self._bus.queues.consume("jobs", subject) as consumer:
            while True:
                for delivery in await consumer.pull(1):
                    try:
                        await self._handle(delivery.subject.removeprefix("jobs."), delivery)
                    except BaseException:
                        with anyio.move_on_after(1, shield=True), suppress(Unavailable):
                            await delivery.release()
                        raise

    async def _handle(self, role: str, delivery: Delivery) -> None:
        try:
            job = decode(delivery.data, JobMessage)
        except Malformed as error:
            log.warning("Dropped a malformed message on %s: %s.", delivery.subject, error)
            return await delivery.ack()
        if job.kind == "call":
            await self._calls.acquire()
            self._tasks.start_soon(self._handle_call, role, job, delivery)
            return None
        async with self._beating(job, delivery), self._pool.child() as child:
            await self._beat(job)
            result = await self._attempt(role, job, delivery.deliveries, child)
        await self._report(result)
        return await delivery.ack()

    async def _handle_call(self, role: str, job: JobMessage, delivery: Delivery) -> None:
        try:
            is_ours = await calls.claim(self._bus, job)
            with suppress(Unavailable):
                await delivery.ack()
            if is_ours:
                async with self._beating(job, None):
                    with suppress(Unavailable):
                        await self._beat(job)
                    await until_available(self._report, await self._attempt(role, job, 1, None))
        finally:
            self._calls.release()

    async def _report(self, result: ResultMessage) -> None:
        if result.failure:
            log.info("Job %s of task %s failed: %s", result.job, result.task, result.failure.message)
        await self._bus.queues.publish(f"results.{shard_of(result.task)}", msgspec.json.encode(result))
        if self._observer:
            self._observer.worked(result)

    async def _attempt(self, role: str, job: JobMessage, deliveries: int, child: Child | None) -> ResultMessage:
        """A call needs no child process."""
        waited, started = max(0.0, time.time() - job.sent_at), time.monotonic()
        output, blob, failure = NULL, None, None
        try:
            if deliveries > MAX_DELIVERIES:
                raise JobError("lost", f"{MAX_DELIVERIES} workers took this job and none finished it.", retry=True)
            payload = await until_available(self._bus.blobs.get, job.task, job.blob) if job.blob else bytes(job.input)
            if child and role == "reader":
                parse = partial(self._run, role, job, child=child)
                blob = await read(self._bus, self._settings_of(job.task), job, payload, parse)
            else:
                if child:
                    data = await self._run(role, job, payload, b"", child)
                else:
                    data = await calls.call(self._caller, self._settings_of(job.task), job, payload)
                if len(data) > self._bus.inline_bytes:
                    blob = await until_available(self._bus.blobs.put, job.task, data)
                else:
                    output = msgspec.Raw(data)
        except JobError as error:
            failure = error.failure
        except (MissingBlob, Malformed) as error:
            failure = Failure(code="bad_input", message=str(error))
        return ResultMessage(
            task=job.task,
            run=job.run,
            job=job.job,
            role=role,
            attempt=job.attempt,
            output=output,
            blob=blob,
            failure=failure,
            queue_seconds=round(waited, 6),
            run_seconds=round(time.monotonic() - started, 6),
        )

    async def _run(self, role: str, job: JobMessage, payload: bytes, source: bytes, child: Child) -> bytes:
        entry, work = self._entry, role if job.kind == "code" else job.kind
        if job.kind == "function":  # Code to import comes from the worker's own config, never from the job.
            own = self._settings_of(job.task).roles.get(role)
            if not (own and own.entry):
                raise JobError("bad_entry", f"The worker's config has no roles.{role}.entry.")
            entry, work = "swarm.roles.own:perform", own.entry
        call = Call(
            entry=entry, role=role, work=work, input=payload, source=source, timeout_seconds=job.timeout_seconds
        )
        answer = await child.run(call)
        if failure := answer.failure:
            raise JobError(failure.code, failure.message, retry=failure.retry)
        return answer.output

    @asynccontextmanager
    async def _beating(self, job: JobMessage, delivery: Delivery | None) -> AsyncIterator[None]:
        try:
            async with anyio.create_task_group() as beating:
                beating.start_soon(self._keep, job, delivery)
                yield
                beating.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _keep(self, job: JobMessage, delivery: Delivery | None) -> None:
        while True:
            await anyio.sleep(TOUCH_SECONDS)
            with suppress(Unavailable):
                if delivery:
                    await delivery.touch()
                await self._beat(job)

    async def _beat(self, job: JobMessage) -> None:
        beat = msgspec.json.encode(Heartbeat(task=job.task, job=job.job))
        await self._bus.notices.broadcast(f"heartbeats.{shard_of(job.task)}", beat)
