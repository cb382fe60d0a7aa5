"""The worker loop: pull a job, run it, publish the result, and only then acknowledge the job.

Jobs have no side effects, so one whose worker died is simply run again when the bus delivers it again.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import aclosing, suppress
from typing import Protocol

import anyio
import msgspec

from swarm.bus.ports import TOUCH_SECONDS, Bus, Delivery, MissingBlob, Unavailable
from swarm.protocol import NULL, Heartbeat, JobMessage, Malformed, ResultMessage, decode, shard_of
from swarm.retrying import until_available
from swarm.state.failure import Failure, JobError
from swarm.state.work import ReadInput
from swarm.worker.child import Call
from swarm.worker.parsed import ParsedCache
from swarm.worker.pool import Child, Pool

MAX_DELIVERIES = 5
log = logging.getLogger(__name__)


class Observer(Protocol):
    def worked(self, result: ResultMessage) -> None: ...


class Worker:
    def __init__(
        self,
        bus: Bus,
        roles: Sequence[str],
        processes: int,
        observer: Observer | None = None,
        entry: str = "swarm.roles.perform:perform",
    ) -> None:
        self._bus = bus
        self._roles = roles
        self._processes = processes
        self._observer = observer
        self._entry = entry
        self._pool = Pool(processes)
        self._parsed = ParsedCache(bus)

    async def serve(self) -> None:
        async with aclosing(self._pool), anyio.create_task_group() as tasks:
            for role in self._roles:
                for _ in range(self._processes):
                    tasks.start_soon(until_available, self._serve_role, role)

    async def _serve_role(self, role: str) -> None:
        async with self._bus.queues.consume("jobs", f"jobs.{role}") as consumer:
            while True:
                for delivery in await consumer.pull(1):
                    try:
                        await self._handle(role, delivery)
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
        try:
            async with anyio.create_task_group() as beating:
                beating.start_soon(self._keep, job, delivery)
                async with self._pool.child() as child:
                    await self._beat(job)
                    result = await self._attempt(role, job, delivery.deliveries, child)
                beating.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        if result.failure:
            log.info("Job %s of task %s failed: %s", job.job, job.task, result.failure.message)
        await self._bus.queues.publish(f"results.{shard_of(job.task)}", msgspec.json.encode(result))
        if self._observer:
            self._observer.worked(result)
        return await delivery.ack()

    async def _attempt(self, role: str, job: JobMessage, deliveries: int, child: Child) -> ResultMessage:
        waited, started = max(0.0, time.time() - job.sent_at), time.monotonic()
        output, blob, failure = NULL, None, None
        try:
            if deliveries > MAX_DELIVERIES:
                raise JobError("lost", f"{MAX_DELIVERIES} workers took this job and none finished it.", retry=True)
            payload = await self._bus.blobs.get(job.task, job.blob) if job.blob else bytes(job.input)
            if role == "reader":
                blob = await self._read(job, payload, child)
            else:
                data = await self._call(role, job, payload, b"", child)
                if len(data) > self._bus.inline_bytes:
                    blob = await self._bus.blobs.put(job.task, data)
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

    async def _read(self, job: JobMessage, payload: bytes, child: Child) -> str:
        wanted = decode(payload, ReadInput)
        # The task must hold the source itself, or knowing a hash would be enough to read another task's document.
        source = await self._bus.blobs.get(job.task, wanted.blob)
        document = await self._parsed.get(wanted) or await self._call("reader", job, payload, source, child)
        blob = await self._bus.blobs.put(job.task, document)
        await self._parsed.put(wanted, job.task, blob)
        return blob

    async def _call(self, role: str, job: JobMessage, payload: bytes, source: bytes, child: Child) -> bytes:
        call = Call(entry=self._entry, role=role, input=payload, source=source, timeout_seconds=job.timeout_seconds)
        answer = await child.run(call)
        if failure := answer.failure:
            raise JobError(failure.code, failure.message, retry=failure.retry)
        return answer.output

    async def _keep(self, job: JobMessage, delivery: Delivery) -> None:
        while True:
            await anyio.sleep(TOUCH_SECONDS)
            with suppress(Unavailable):
                await delivery.touch()
                await self._beat(job)

    async def _beat(self, job: JobMessage) -> None:
        beat = msgspec.json.encode(Heartbeat(task=job.task, job=job.job))
        await self._bus.notices.broadcast(f"heartbeats.{shard_of(job.task)}", beat)
