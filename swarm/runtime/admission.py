"""Admits submitted tasks and forwards control messages. Every step is idempotent, so any coordinator may do it."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from swarm.bus.ports import Bus, Conflict
from swarm.coordinator.events import SourceRead, TaskOpened
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import Now
from swarm.coordinator.state_machine import Tick, step
from swarm.coordinator.task_state import Run
from swarm.metrics.process_log import about
from swarm.playbooks import outcome
from swarm.playbooks.stages import Stages
from swarm.protocol import OPEN_KEYS, STATUS_KEYS, Control, Forwarded, Malformed, TaskStatus, decode
from swarm.runtime.context import Context, timestamp
from swarm.runtime.intake import digest_of, open_task, refused
from swarm.runtime.records import forget_expired
from swarm.runtime.status import publish_done, status_of
from swarm.runtime.storage import growth
from swarm.runtime.task_log import LogError, TaskLog
from swarm.runtime.task_memory import with_recalled
from swarm.state.failure import Failure
from swarm.state.task import TASK_ID, TASK_ID_RULE

log = logging.getLogger(__name__)


async def admit(context: Context, task_id: str, data: bytes) -> None:
    """Start the task's log, and tell the holder of its shard. The same id twice is one task."""
    bus = context.bus
    if not re.fullmatch(TASK_ID, task_id):
        if "*" in task_id or ">" in task_id or len(task_id) > 500:
            raise Malformed("Its subject cannot be answered on")
        run = refusal(context, task_id, Failure(code="invalid_task", message=f"Invalid task: {TASK_ID_RULE}"))
        return await publish_done(bus, run, outcome.result(run), stored=False)
    if await bus.keys.get(STATUS_KEYS, task_id) is None:
        await forget_expired(bus, task_id)
        opened = await open_task(task_id, data, context.config, bus, timestamp())
        sizes = [await bus.blobs.size(task_id, source.blob) for source in opened.sources if source.blob]
        context.expected_bytes[task_id] = growth(sum(sizes))
        if await start_log(bus, task_id, *await with_recalled(bus, task_id, opened)):
            return await _open(context, task_id)
    status = decode(await bus.keys.get(STATUS_KEYS, task_id) or b"", TaskStatus)
    if status.digest and (digest := digest_of(data)) != status.digest:
        log.warning("Another task came under the id %s, and was refused.", task_id, extra=about(task_id))
        refused_one = msgspec.structs.replace(status, conflict=digest or "invalid")
        await bus.notices.broadcast(f"events.{task_id}", msgspec.json.encode(refused_one))
    if await bus.notices.kept(f"done.{task_id}") is not None:
        return await _forward(context, task_id, Control(action="status"))
    return await _open(context, task_id)


async def _open(context: Context, task_id: str) -> None:
    await context.bus.guarded.put(OPEN_KEYS, task_id, b"1")
    await _forward(context, task_id, Control(action="status"))


async def start_log(bus: Bus, task_id: str, opened: TaskOpened, read: Sequence[SourceRead]) -> bool:
    """With the sources that are `read` already. False if another began it."""
    is_first = True
    try:
        await TaskLog(bus, task_id).append([opened, *read], at=opened.at, spent=0.0)
        log.info("Task %s opened with %d source(s).", task_id, len(opened.sources), extra=about(task_id, opened.run))
    except Conflict:  # A rival under the same id won, so the status must be the rival's.
        is_first = False
        with suppress(LogError):
            opened = next((e for e in await TaskLog(bus, task_id).read() if isinstance(e, TaskOpened)), opened)
    # Before the task leaves the intake queue, so that it is always in one place or the other.
    return await bus.keys.claim(STATUS_KEYS, task_id, msgspec.json.encode(status_of(Run(task_id, opened)))) and is_first


async def control(context: Context, task_id: str, data: bytes) -> None:
    asked, subject = decode(data, Control), f"tasks.{task_id}"
    if not re.fullmatch(TASK_ID, task_id):
        raise Malformed(TASK_ID_RULE.removesuffix("."))
    if asked.action == "cancel" and (waiting := await context.bus.queues.peek(subject)) is not None:
        await admit(context, task_id, waiting)
        await context.bus.queues.withdraw(subject)
    await _forward(context, task_id, asked)


def refusal(context: Context, task_id: str, why: Failure) -> Run:
    """A task that ends at once as failed, with nothing written to a log."""
    run = Run(task_id, refused(why, context.config, timestamp()))
    step(Stages(run, Library()), Tick(), Now(0.0, run.opened.at))
    return run


async def _forward(context: Context, task_id: str, asked: Control) -> None:
    message = msgspec.json.encode(Forwarded(task=task_id, control=asked))
    await context.bus.queues.publish(f"results.{context.shard_of(task_id)}", message)
