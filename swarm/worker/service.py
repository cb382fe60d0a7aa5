"""The worker loop: pull a job, run it, publish the result, and only then acknowledge the job.

A job in code has no side effects, so one whose worker died is simply run again when the bus delivers it again. A call
to a model costs money, so it is made only by the worker that claims it, and only the coordinator tries it again.
A tool that writes is claimed likewise, and never tried again.
"""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, nullcontext, suppress
from typing import Protocol

import anyio
import msgspec

from swarm.bus.ports import TOUCH_SECONDS, Bus, Delivery, Unavailable
from swarm.bus.retry import until_available
from swarm.config.settings import Settings
from swarm.metrics.members import Member, Presence, this_process
from swarm.metrics.process_log import about
from swarm.protocol import Heartbeat, JobMessage, Malformed, ResultMessage, decode
from swarm.roles import ROLES
from swarm.roles.models.client import Caller
from swarm.worker import calls
from swarm.worker.attempts import ENTRY, Attempts
from swarm.worker.pool import Pool, Shortcut
from swarm.worker.tools import KINDS, Tools

log = logging.getLogger(__name__)


class Observer(Protocol):
    """It must not raise."""

    def holding(self, role: str, change: int) -> None: ...

    def worked(self, result: ResultMessage) -> None: ...


class _InHand(msgspec.Struct, eq=False):
    role: str
    job: JobMessage
    delivery: Delivery | None  # Until it is acknowledged.
    is_begun: bool = False


class Worker:
    def __init__(
        self,
        bus: Bus,
        roles: Sequence[str] | None,
        settings: Settings,
        observer: Observer | None = None,
        settings_of: Callable[[str], Settings] | None = None,
        entry: str = ENTRY,
    ) -> None:
        """With no `roles` it takes every job. `settings_of` gives a task's own settings, where they are trusted."""
        own = settings.worker
        self.is_draining = False
        self._bus = bus
        self._roles = roles
        self._observer = observer
        self._caller = Caller()
        self._tools = Tools(bus)
        settings_of = settings_of or (lambda _: settings)
        self._attempts = Attempts(bus, self._caller, self._tools, settings_of, entry, is_local=not roles)
        self.pool = Pool(own.processes, None if roles else Shortcut())
        self._slots = {
            "jobs": own.processes * (1 if roles else len(ROLES)),  # For each role.
            "calls": own.calls if roles else max(own.calls, settings.calls.concurrency),  # For all of them.
        }
        self._calling = anyio.Semaphore(self._slots["calls"], fast_acquire=True)
        self._taken: Counter[str] = Counter()
        self._in_hand: set[_InHand] = set()
        self._freed = {queue: anyio.Event() for queue in self._slots}
        self._pulling = anyio.CancelScope()
        self._me = msgspec.structs.replace(
            this_process("worker"), processes=own.processes, key=self._attempts.keys.public
        )

    async def serve(self) -> None:
        """Until it has drained or is cancelled. Then jobs in code go back to their queue, and calls are lost."""
        async with aclosing(self.pool), aclosing(self._caller), anyio.create_task_group() as self._tasks:
            self._tools.tasks = self._tasks
            self._tasks.start_soon(self._keep)
            if self._roles:
                presence = Presence(self._bus, self._describe)
                await presence.renew()
                self._tasks.start_soon(presence.keep)
                log.info("The worker is ready.")
            with self._pulling:
                async with anyio.create_task_group() as pulls:
                    for queue in self._slots:
                        for subject in [f"{queue}.{role}" for role in self._roles] if self._roles else [None]:
                            pulls.start_soon(until_available, self._pull, queue, subject)
            while self._in_hand:  # noqa: ASYNC110
                await anyio.sleep(TOUCH_SECONDS / 20)
            self._tasks.cancel_scope.cancel()

    def drain(self) -> None:
        """Take no more jobs, and finish those in hand."""
        log.info("Draining: %d job(s) in hand.", len(self._in_hand))
        self.is_draining = True
        self._pulling.cancel()

    async def _pull(self, queue: str, subject: str | None) -> None:
        """It asks only for as many as it has room for, so that the rest go to other workers."""
        line, work = (queue, self._call) if queue == "calls" else (subject or queue, self._compute)
        slots = self._slots["calls" if line == "jobs.researcher" else queue]  # A tool only waits, as a call does.
        async with self._bus.queues.consume(queue, subject) as consumer:
            while True:
                if (room := slots - self._taken[line]) <= 0:
                    if self._freed[queue].is_set():
                        self._freed[queue] = anyio.Event()
                    await self._freed[queue].wait()
                    continue
                for delivery in await consumer.pull(room):
                    try:
                        hand = _InHand(delivery.subject.partition(".")[2], decode(delivery.data, JobMessage), delivery)
                    except Malformed as error:
                        log.warning("Dropped a malformed message on %s: %s.", delivery.subject, error)
                        await delivery.ack()
                    else:
                        self._count(hand, line, 1)
                        self._tasks.start_soon(self._hold, hand, queue, line, work)

    async def _hold(self, hand: _InHand, queue: str, line: str, work: Callable[[_InHand], Awaitable[None]]) -> None:
        try:
            await work(hand)
        finally:
            self._count(hand, line, -1)
            self._freed[queue].set()
            if hand.delivery:
                with anyio.move_on_after(1, shield=True), suppress(Unavailable):
                    await hand.delivery.release()

    def _count(self, hand: _InHand, line: str, change: int) -> None:
        self._taken[line] += change
        self._in_hand ^= {hand}
        if self._observer:
            self._observer.holding(hand.role, change)

    async def _compute(self, hand: _InHand) -> None:
        assert hand.delivery
        async with nullcontext() if hand.job.kind in KINDS else self.pool.child() as child:
            hand.is_begun = True
            with suppress(Unavailable):
                await self._beat(hand.job)
            result = await self._attempts.make(hand.role, hand.job, hand.delivery.deliveries, child)
        await self._report(hand.job, result)
        await self._acknowledge(hand)

    async def _call(self, hand: _InHand) -> None:
        async with self._calling:
            hand.is_begun = await calls.claim(self._bus, hand.job)
            await self._acknowledge(hand)
            if not hand.is_begun:
                return
            result = await self._attempts.make(hand.role, hand.job, 1, None)
        await self._report(hand.job, result)

    async def _acknowledge(self, hand: _InHand) -> None:
        delivery, hand.delivery = hand.delivery, None
        with suppress(Unavailable):
            if delivery:
                await delivery.ack()

    async def _report(self, job: JobMessage, result: ResultMessage) -> None:
        await until_available(self._bus.queues.publish, f"results.{job.shard}", msgspec.json.encode(result))
        if self._observer:
            self._observer.worked(result)
        if log.isEnabledFor(level := logging.INFO if result.failure else logging.DEBUG):
            ending = f"failed: {result.failure.message}" if result.failure else "is done."
            log.log(level, "Job %s %s", result.job, ending, extra=about(result.task, result.run, result.job))

    async def _keep(self) -> None:
        while True:
            await anyio.sleep(TOUCH_SECONDS)
            with suppress(Unavailable):
                for hand in list(self._in_hand):
                    if hand.delivery:
                        await hand.delivery.touch()
                    if hand.is_begun:
                        await self._beat(hand.job)

    async def _beat(self, job: JobMessage) -> None:
        beat = msgspec.json.encode(Heartbeat(task=job.task, job=job.job))
        await self._bus.notices.broadcast(f"heartbeats.{job.shard}", beat)

    def _describe(self) -> Member:
        roles, busy = tuple(self._roles or ()), len(self._in_hand)
        return msgspec.structs.replace(self._me, roles=roles, busy=busy, draining=self.is_draining)
