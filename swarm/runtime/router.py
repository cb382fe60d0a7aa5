"""Starts a `TaskRunner` for each unfinished task, and routes the bus's messages to it.

On one machine there is one for all tasks. In a fleet there is one for each shard that the process holds.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
import msgspec
from anyio.abc import TaskGroup

from swarm.bus.ports import TOUCH_SECONDS, Bus, BusError, Conflict, Delivery, MissingBlob, Unavailable
from swarm.bus.retry import until_available
from swarm.config.loader import Config
from swarm.config.settings import Settings
from swarm.metrics.process_log import about
from swarm.playbooks import outcome
from swarm.protocol import OPEN_KEYS, STATUS_KEYS, Forwarded, Heartbeat, Malformed, ResultMessage, TaskStatus, decode
from swarm.runtime import admission
from swarm.runtime.context import Context, timestamp
from swarm.runtime.inbox import Inbox, InboxMessage
from swarm.runtime.status import StatusPublisher
from swarm.runtime.task_log import LogError
from swarm.runtime.task_runner import TaskRunner
from swarm.state.failure import Failure

PULL_BATCH = 256
log = logging.getLogger(__name__)


class Coordinator:
    def __init__(self, context: Context, tasks: TaskGroup) -> None:
        self.runners: dict[str, TaskRunner] = {}
        self._context, self._bus = context, context.bus
        self._tasks = tasks
        self._inboxes: dict[str, Inbox] = {}

    def start(self, shard: int | None = None) -> None:
        subject = None if shard is None else f"results.{shard}"
        self._tasks.start_soon(until_available, consume, self._bus, "results", subject, self._on_result, None)
        self._tasks.start_soon(until_available, self._hear_heartbeats, f"heartbeats.{'*' if shard is None else shard}")

    def adopt(self, task_id: str) -> Inbox:
        """Run the task from where its log ends, unless it already has a runner here."""
        if task_id not in self._inboxes:
            self._inboxes[task_id] = Inbox()
            self._tasks.start_soon(self._own, task_id, self._inboxes[task_id])
        return self._inboxes[task_id]

    def owns(self, task_id: str) -> bool:
        return task_id in self._inboxes

    def is_loading(self, task_id: str) -> bool:
        return task_id in self._inboxes and task_id not in self.runners

    def settings_of(self, task_id: str) -> Settings | None:
        return self.runners[task_id].settings if task_id in self.runners else None

    async def _own(self, task_id: str, inbox: Inbox) -> None:
        self._context.running.add(task_id)
        try:
            await until_available(self._serve, task_id, inbox)
        except LogError as error:
            log.error("%s The task is left as it is.", error, extra=about(task_id))
            await until_available(self._mark_unreadable, task_id)
        except Exception as error:
            if isinstance(error, BusError) and not isinstance(error, MissingBlob):
                raise
            log.exception("Task %s failed inside the coordinator.", task_id, extra=about(task_id))
            await until_available(self._fail, task_id, error)
        finally:
            self._context.running.discard(task_id)
            del self._inboxes[task_id]
            self.runners.pop(task_id, None)
        self._context.limiter.update(task_id, (), time.monotonic(), waits=False)
        with suppress(Unavailable):
            await inbox.acknowledge(len(inbox.letters))

    async def _serve(self, task_id: str, inbox: Inbox) -> None:
        while True:
            try:
                if (runner := await TaskRunner.load(self._context, task_id, inbox)) is None:
                    return await self._bus.guarded.delete(OPEN_KEYS, task_id)
                self.runners[task_id] = runner
                await runner.serve()
                if not inbox.retries():  # One may have come while the result was going out.
                    return None
            except Conflict as error:
                log.warning("%s Reading the task's log again.", error, extra=about(task_id))
                await anyio.sleep(TOUCH_SECONDS)

    async def _fail(self, task_id: str, error: Exception) -> None:
        why = Failure(code="internal", message=f"Internal error: {error!r}"[:500])
        run = admission.refusal(self._context, task_id, why)
        with suppress(Conflict):
            await (await StatusPublisher.of(self._bus, task_id)).result(run, outcome.result(run), timestamp())

    async def _mark_unreadable(self, task_id: str) -> None:
        with suppress(Malformed):
            status = decode(stored := await self._bus.keys.get(STATUS_KEYS, task_id) or b"", TaskStatus)
            marked = msgspec.json.encode(msgspec.structs.replace(status, held="unreadable"))
            await self._bus.keys.swap(STATUS_KEYS, task_id, stored, marked)

    async def _on_result(self, delivery: Delivery) -> bool:
        forwarded = decode(delivery.data, Forwarded)
        task_id, control = forwarded.task, forwarded.control
        if control is None:
            result = decode(delivery.data, ResultMessage)
            if inbox := self._inboxes.get(task_id):
                inbox.post(InboxMessage(result, delivery))
            return inbox is not None
        if control.action == "retry" or self.owns(task_id) or await self._bus.guarded.get(OPEN_KEYS, task_id):
            self.adopt(task_id).post(InboxMessage(control, delivery))
            return True
        if control.action == "status" and (status := await self._bus.keys.get(STATUS_KEYS, task_id)):
            await self._bus.notices.broadcast(f"events.{task_id}", status)
        return False

    async def _hear_heartbeats(self, subject: str) -> None:
        async with self._bus.notices.listen(subject) as heartbeats:
            async for _, data in heartbeats:
                with suppress(Malformed):
                    beat = decode(data, Heartbeat)
                    if inbox := self._inboxes.get(beat.task):
                        inbox.heartbeats[beat.job] = time.monotonic()


def coordinate_locally(bus: Bus, config: Config, tasks: TaskGroup) -> Coordinator:
    context = Context(bus, config, is_local=True)
    coordinator = Coordinator(context, tasks)
    coordinator.start()
    take_in(context, tasks)
    return coordinator


def take_in(context: Context, tasks: TaskGroup, room: Callable[[], Awaitable[int]] | None = None) -> None:
    """Serve the intake and control queues. `room` waits until more tasks may be opened, and says how many."""

    async def handle(delivery: Delivery) -> bool:
        kind, _, task_id = delivery.subject.partition(".")
        await (admission.control if kind == "control" else admission.admit)(context, task_id, delivery.data)
        return False

    tasks.start_soon(until_available, consume, context.bus, "intake", None, handle, room)
    tasks.start_soon(until_available, consume, context.bus, "control", None, handle, None)


async def consume(
    bus: Bus,
    queue: str,
    subject: str | None,
    handle: Callable[[Delivery], Awaitable[bool]],
    room: Callable[[], Awaitable[int]] | None,
) -> None:
    """`handle` says whether a runner took the message, and with it the duty to acknowledge it."""
    async with bus.queues.consume(queue, subject) as consumer:
        while True:
            for delivery in await consumer.pull(await room() if room else PULL_BATCH):
                try:
                    taken = await handle(delivery)
                except Malformed as error:
                    taken = False
                    log.warning("Dropped a malformed message on %s: %s.", delivery.subject, error)
                if not taken:
                    await delivery.ack()
