"""The coordinator as a service: it gives each unfinished task an owner, and routes the bus's messages to them."""

import logging
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from anyio.abc import TaskGroup

from swarm import protocol
from swarm.bus.ports import TOUCH_SECONDS, Bus, BusError, Conflict, Delivery, MissingBlob, Unavailable
from swarm.config.loader import Config
from swarm.config.settings import Settings
from swarm.coordinator import outcome
from swarm.coordinator.announce import announce_result, publish_done
from swarm.coordinator.decide import Now, Tick, step
from swarm.coordinator.dispatcher import Shared
from swarm.coordinator.inbox import Inbox, Letter
from swarm.coordinator.intake import refused
from swarm.coordinator.library import Library
from swarm.coordinator.log import LogError
from swarm.coordinator.owner import Observer, Office, Owner, timestamp
from swarm.coordinator.run import Run
from swarm.coordinator.throttle import Throttle
from swarm.protocol import Control, Heartbeat, Malformed, ResultMessage, decode
from swarm.reply_cache import ReplyCache
from swarm.retrying import until_available
from swarm.state.failure import Failure
from swarm.state.task import TASK_ID, TASK_ID_RULE

PULL_BATCH = 64
log = logging.getLogger(__name__)


class Coordinator:
    def __init__(
        self, bus: Bus, config: Config, tasks: TaskGroup, observer: Observer | None = None, *, is_local: bool = False
    ) -> None:
        self._bus = bus
        self._config = config
        self._tasks = tasks
        throttle = Throttle(None if is_local else config.settings.calls)
        self._office = Office(bus, config, Shared(throttle, ReplyCache(bus), is_local), observer)
        self._owners: dict[str, Owner] = {}
        self._inboxes: dict[str, Inbox] = {}

    def start(self) -> None:
        self._tasks.start_soon(until_available, self._consume, "intake", self._on_intake)
        self._tasks.start_soon(until_available, self._consume, "results", self._on_result)
        self._tasks.start_soon(until_available, self._hear_heartbeats)

    def adopt(self, task_id: str) -> Inbox:
        """Run the task from where its log ends, unless it already has an owner here."""
        if task_id not in self._inboxes:
            self._inboxes[task_id] = Inbox()
            self._tasks.start_soon(self._own, task_id, self._inboxes[task_id])
        return self._inboxes[task_id]

    def owns(self, task_id: str) -> bool:
        return task_id in self._inboxes

    def settings_of(self, task_id: str) -> Settings | None:
        return self._owners[task_id].settings if task_id in self._owners else None

    async def _own(self, task_id: str, inbox: Inbox) -> None:
        try:
            await until_available(self._serve, task_id, inbox)
        except LogError as error:
            log.error("%s The task is left as it is.", error)
        except Exception as error:
            if isinstance(error, BusError) and not isinstance(error, MissingBlob):
                raise
            log.exception("Task %s failed inside the coordinator.", task_id)
            run = self._refusal(task_id, Failure(code="internal", message=f"Internal error: {error!r}"[:500]))
            await until_available(announce_result, self._bus, run, outcome.result(run))
        finally:
            del self._inboxes[task_id]
            self._owners.pop(task_id, None)
        with suppress(Unavailable):
            await inbox.acknowledge(len(inbox.letters))

    async def _serve(self, task_id: str, inbox: Inbox) -> None:
        while True:
            try:
                if owner := await Owner.load(self._office, task_id, inbox):
                    self._owners[task_id] = owner
                    await owner.serve()
                    if inbox.retries():
                        continue  # It came while the result was going out.
                    return
                await self._bus.keys.delete(protocol.OPEN_KEYS, task_id)
                if not any(isinstance(letter.content, bytes) for letter in inbox.letters):
                    return
            except Conflict:
                log.warning("Another writer appended to the log of task %s; reading it again.", task_id)
                await anyio.sleep(TOUCH_SECONDS)

    async def _consume(self, queue: str, handle: Callable[[Delivery], Awaitable[bool]]) -> None:
        """`handle` says whether an owner took the message, and with it the duty to acknowledge it."""
        async with self._bus.queues.consume(queue) as consumer:
            while True:
                for delivery in await consumer.pull(PULL_BATCH):
                    try:
                        taken = await handle(delivery)
                    except Malformed as error:
                        taken = False
                        log.warning("Dropped a malformed message on %s: %s.", delivery.subject, error)
                    if not taken:
                        await delivery.ack()

    async def _on_intake(self, delivery: Delivery) -> bool:
        kind, _, task_id = delivery.subject.partition(".")
        if kind == "control":
            return await self._on_control(task_id, delivery)
        if not re.fullmatch(TASK_ID, task_id):
            if "*" in task_id or ">" in task_id or len(task_id) > 500:
                raise Malformed("Its subject cannot be answered on")
            run = self._refusal(task_id, Failure(code="invalid_task", message=f"Invalid task: {TASK_ID_RULE}"))
            await publish_done(self._bus, run, outcome.result(run), stored=False)
            return False
        if not self.owns(task_id) and await self._bus.notices.kept(f"done.{task_id}") is not None:
            return False  # The same id twice is one task.
        self.adopt(task_id).post(Letter(delivery.data, delivery))
        return True

    async def _on_control(self, task_id: str, delivery: Delivery) -> bool:
        control = decode(delivery.data, Control)
        if control.action == "retry" and re.fullmatch(TASK_ID, task_id):
            self.adopt(task_id)
        if inbox := self._inboxes.get(task_id):
            inbox.post(Letter(control, delivery))
            return True
        asks_status = control.action == "status" and re.fullmatch(TASK_ID, task_id)
        if asks_status and (status := await self._bus.keys.get(protocol.STATUS_KEYS, task_id)):
            await self._bus.notices.broadcast(f"events.{task_id}", status)
        return False

    async def _on_result(self, delivery: Delivery) -> bool:
        result = decode(delivery.data, ResultMessage)
        if inbox := self._inboxes.get(result.task):
            inbox.post(Letter(result, delivery))
        return inbox is not None

    async def _hear_heartbeats(self) -> None:
        async with self._bus.notices.listen("heartbeats.*") as heartbeats:
            async for _, data in heartbeats:
                with suppress(Malformed):
                    beat = decode(data, Heartbeat)
                    if inbox := self._inboxes.get(beat.task):
                        inbox.heartbeats[beat.job] = time.monotonic()

    def _refusal(self, task_id: str, why: Failure) -> Run:
        """A task that ends at once as failed, with nothing written to a log."""
        run = Run(task_id, refused(why, self._config, timestamp()))
        step(run, Library(), Tick(), Now(0.0, run.opened.at))
        return run


async def coordinate_fleet(bus: Bus, config: Config, observer: Observer | None = None) -> None:
    """Run every task of a fleet while holding its lease. A second coordinator stands by until that comes free."""
    try:
        while True:
            if not await _take_lease(bus):
                log.info("Another coordinator holds the lease; standing by.")
                while not await _take_lease(bus):  # noqa: ASYNC110
                    await anyio.sleep(TOUCH_SECONDS / 2)
            async with anyio.create_task_group() as tasks:
                coordinator = Coordinator(bus, config, tasks, observer)
                for task_id in await until_available(bus.keys.names, protocol.OPEN_KEYS):
                    coordinator.adopt(task_id)
                coordinator.start()
                log.info("The coordinator is ready.")
                while await _take_lease(bus):  # noqa: ASYNC110
                    await anyio.sleep(TOUCH_SECONDS)
                tasks.cancel_scope.cancel()
    finally:
        with anyio.move_on_after(1, shield=True), suppress(Unavailable):
            await bus.leases.release(protocol.COORDINATOR_LEASE)


async def _take_lease(bus: Bus) -> bool:
    return await until_available(bus.leases.take, protocol.COORDINATOR_LEASE)
