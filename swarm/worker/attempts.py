"""Runs one attempt at a job. Any error becomes a failure in the result message."""

import time
from collections.abc import Callable
from functools import partial

import msgspec

from swarm.bus.ports import Bus, MissingBlob
from swarm.bus.retry import until_available
from swarm.config.settings import Settings
from swarm.protocol import NULL, JobMessage, Malformed, ResultMessage, decode
from swarm.roles.models.client import Caller
from swarm.roles.reader import is_text
from swarm.state.failure import Failure, JobError
from swarm.state.work import ReadInput
from swarm.worker import calls
from swarm.worker.child import ChildRequest
from swarm.worker.output_cache import CACHED_ROLES, MIN_BYTES, OutputCache
from swarm.worker.pool import Child
from swarm.worker.sealing import KeyPair
from swarm.worker.sources import read, source_for
from swarm.worker.tools import KINDS, Tools

ENTRY = "swarm.roles.jobs:perform"
MAX_DELIVERIES = 3  # Past these, the job is taken to be what kills its workers.


class Attempts:
    def __init__(
        self,
        bus: Bus,
        caller: Caller,
        tools: Tools,
        settings_of: Callable[[str], Settings],
        entry: str,
        *,
        is_local: bool = False,
    ) -> None:
        self._bus = bus
        self._caller = caller
        self._tools = tools
        self._settings_of = settings_of
        self._entry = entry
        self._outputs = OutputCache(bus) if is_local and entry == ENTRY else None
        self.keys = KeyPair()

    async def make(self, role: str, job: JobMessage, deliveries: int, child: Child | None) -> ResultMessage:
        """A call to a model or a tool needs no child process."""
        waited, started = max(0.0, time.time() - job.sent_at), time.monotonic()
        output, blob, failure = NULL, None, None
        try:
            if deliveries > MAX_DELIVERIES:
                raise JobError("lost", f"{MAX_DELIVERIES} workers took this job and none finished it.", retry=True)
            payload = await until_available(self._bus.blobs.get, job.task, job.blob) if job.blob else bytes(job.input)
            if child and role == "reader" and job.kind != "pages":
                parse = partial(self._run, role, job, child=child)
                blob = await until_available(
                    read, self._bus, self._settings_of(job.task), job, payload, parse, self.keys
                )
            else:
                if child:
                    data = await self._compute(role, job, payload, child)
                elif job.kind in KINDS:
                    data = await self._tools.run(self._settings_of(job.task), job, payload)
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

    async def _compute(self, role: str, job: JobMessage, payload: bytes, child: Child) -> bytes:
        work = partial(self._run, role, job, payload, await until_available(source_for, self._bus, job, payload), child)
        if self._outputs and job.kind == "code" and role in CACHED_ROLES and len(payload) >= MIN_BYTES:
            return await self._outputs.through(job.task, role, payload, work)
        return await work()

    async def _run(self, role: str, job: JobMessage, payload: bytes, source: bytes, child: Child) -> bytes:
        entry, work = self._entry, role if job.kind == "code" else job.kind
        if job.kind == "function":  # Code to import comes from the worker's own config, never from the job.
            own = self._settings_of(job.task).roles.get(role)
            if not (own and own.entry):
                raise JobError("bad_entry", f"The worker's config has no roles.{role}.entry.")
            entry, work = "swarm.roles.custom:perform", own.entry
        is_plain = entry == ENTRY and (role != "reader" or (work == role and is_text(decode(payload, ReadInput).name)))
        call = ChildRequest(
            entry=entry,
            role=role,
            work=work,
            input=payload,
            source=source,
            timeout_seconds=job.timeout_seconds,
            is_plain=is_plain,
        )
        answer = await child.run(call)
        if failure := answer.failure:
            raise JobError(failure.code, failure.message, retry=failure.retry)
        return answer.output
