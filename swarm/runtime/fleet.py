"""A coordinator in a fleet: it leases its share of the shards, and runs the tasks that hash to them.

A shard is run within a deadline that each renewal of its lease moves on, so a process that was frozen or cut off stops
by itself. Safety does not rest on that clock: whoever takes a task over first appends to its log, after which no
earlier runner can.
"""

import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from anyio.abc import TaskGroup
from msgspec import Struct
from msgspec.structs import replace

from swarm.bus.ports import LEASE_SECONDS, TOUCH_SECONDS, Bus, Gone, Unavailable
from swarm.bus.retry import until_available
from swarm.config.loader import Config
from swarm.config.settings import Fleet
from swarm.errors import UsageError
from swarm.metrics.coordinator import CoordinatorMetrics
from swarm.metrics.fleet import CoordinatorLoad
from swarm.metrics.members import RENEW_SECONDS, Member, Presence, this_process
from swarm.metrics.survey import survey
from swarm.protocol import OPEN_KEYS, PAUSE_KEY, SHARDS_KEY, STORAGE_KEY
from swarm.runtime.budget_sync import BudgetSync
from swarm.runtime.capacity import Capacity
from swarm.runtime.context import Context
from swarm.runtime.expiry import Expiry
from swarm.runtime.fleet_budget import DailyReserve, quota_of_shards
from swarm.runtime.holds import Holds
from swarm.runtime.router import Coordinator, take_in
from swarm.runtime.storage import StorageWatch
from swarm.runtime.task_runner import TaskRunner
from swarm.runtime.url_secrets import fleet_keys

SYNC_SECONDS = 0.25
MEMBER, SHARD = "member-", "shard-"  # Of the leases.
HOLDERS = "holders"  # Guarded keys. One that is there when its shard is free was not handed back.
log = logging.getLogger(__name__)


class _Shard(Struct):
    scope: anyio.CancelScope
    coordinator: Coordinator | None = None
    is_loaded: bool = False


class FleetCoordinator:
    def __init__(self, bus: Bus, config: Config, metrics: CoordinatorMetrics | None = None) -> None:
        fleet = self._fleet = config.settings.fleet
        self.is_ready = False
        self._bus = bus
        self._metrics = metrics
        self._context = Context(bus, config, False, metrics, holds=Holds(fleet.hold_seconds), good_until=0.0)
        if fleet.daily_tokens is not None or fleet.daily_cost is not None:
            self._context.reserve = DailyReserve(fleet, config.settings.calls.concurrency)
        self._me = this_process("coordinator")
        self._sharing = BudgetSync(self._context, self._me.id)
        self._presence = Presence(bus, self._describe)
        self._shards: dict[int, _Shard] = {}
        self._live = {self._me.id}
        if metrics:
            metrics.gauges.idle.set_function(self.idle_seconds)
        self._capacity = Capacity(self._context, self._parked)
        self._storage = StorageWatch(bus)

    async def serve(self) -> None:
        """Until it is cancelled. Then it hands its shards back. Raises Gone if the bus has lost its streams."""
        try:
            await until_available(self._agree_on_shards)
            async with anyio.create_task_group() as tasks:
                await until_available(self._balance, tasks)
                await until_available(fleet_keys, self._bus)
                with suppress(Unavailable):
                    await self._watch_storage()
                await until_available(self._survey)
                await self._presence.renew()
                take_in(self._context, tasks, self._capacity.room)
                tasks.start_soon(self._presence.keep)
                tasks.start_soon(_every, TOUCH_SECONDS, lambda: self._balance(tasks))
                tasks.start_soon(_every, SYNC_SECONDS, self._share)
                tasks.start_soon(_every, RENEW_SECONDS, self._survey)
                tasks.start_soon(_every, TOUCH_SECONDS, self._watch_storage)
                tasks.start_soon(self._until_gone)
                if seconds := self._fleet.retention_seconds:
                    expiry = Expiry(self._bus, seconds, self._is_mine)
                    tasks.start_soon(_every, expiry.interval, expiry.sweep)
                self.is_ready = True
                log.info("The coordinator is ready.")
        finally:
            with anyio.move_on_after(3, shield=True), suppress(Unavailable):
                await self._bus.leases.release(MEMBER + self._me.id)
                for number in list(self._shards):
                    await self._hand_back(number)

    async def _agree_on_shards(self) -> None:
        """Under two numbers, a task would have two coordinators."""
        guarded, mine = self._bus.guarded, self._fleet.shards
        # First, so that of two that start together one sees the other.
        await self._bus.leases.take(MEMBER + self._me.id)
        while True:
            stored = await guarded.get(*SHARDS_KEY)
            if (theirs := int(stored or Fleet().shards)) == mine:
                return
            others = [name for name in await self._bus.leases.held() if name != MEMBER + self._me.id]
            if await guarded.names(OPEN_KEYS) or (others and (stored or any(n.startswith(SHARD) for n in others))):
                raise UsageError(
                    f"This fleet has {theirs} shards, and fleet.shards is {mine}. "
                    "To change it, let the tasks finish and stop every coordinator."
                )
            await guarded.swap(*SHARDS_KEY, stored, str(mine).encode())

    async def _balance(self, tasks: TaskGroup) -> None:
        leases, total = self._bus.leases, self._fleet.shards
        await leases.take(MEMBER + self._me.id)
        for number, shard in list(self._shards.items()):
            deadline = _deadline()
            if not shard.scope.cancel_called and await leases.take(f"{SHARD}{number}"):
                shard.scope.deadline = deadline
            else:
                shard.scope.cancel()
                del self._shards[number]
                log.warning("The lease on shard %d has lapsed.", number)
        held = await leases.held()
        self._live = {name.removeprefix(MEMBER) for name in held if name.startswith(MEMBER)} | {self._me.id}
        quota, before = quota_of_shards(total, self._live, self._me.id), set(self._shards)
        idlest = sorted(self._shards, key=lambda number: len(self._owners(number)))
        for number in idlest[: max(0, len(before) - quota)]:
            await self._hand_back(number)
        for number in range(total):
            deadline = _deadline()
            if len(self._shards) < quota and number not in before and await leases.take(f"{SHARD}{number}"):
                self._shards[number] = _Shard(anyio.CancelScope(deadline=deadline))
                tasks.start_soon(self._run, number, self._shards[number])
        if before != self._shards.keys():
            log.info("Holding %d of %d shards, among %d coordinator(s).", len(self._shards), total, len(self._live))
            await self._presence.renew()

    async def _run(self, number: int, shard: _Shard) -> None:
        with shard.scope:
            last = await until_available(self._bus.guarded.get, HOLDERS, str(number))
            await until_available(self._bus.guarded.put, HOLDERS, str(number), self._me.id.encode())
            if self._metrics and last not in (None, self._me.id.encode()):
                self._metrics.took_over()
            async with anyio.create_task_group() as tasks:
                coordinator = shard.coordinator = Coordinator(self._context, tasks)
                unfinished = await until_available(self._bus.guarded.names, OPEN_KEYS)
                for task_id in (
                    ours := [task_id for task_id in unfinished if self._context.shard_of(task_id) == number]
                ):
                    coordinator.adopt(task_id)
                coordinator.start(number)
                while any(map(coordinator.is_loading, ours)):  # noqa: ASYNC110
                    await anyio.sleep(SYNC_SECONDS / 5)
                shard.is_loaded = True

    async def _hand_back(self, number: int) -> None:
        self._shards.pop(number).scope.cancel()
        if await self._bus.guarded.get(HOLDERS, str(number)) == self._me.id.encode():
            await self._bus.guarded.delete(HOLDERS, str(number))
        await self._bus.leases.release(f"{SHARD}{number}")

    async def _share(self) -> None:
        loaded = {number for number, shard in self._shards.items() if shard.is_loaded and not shard.scope.cancel_called}
        was_paused = self._context.holds.paused
        await self._sharing.sync(self._live, loaded, set(self._shards))
        if self._context.holds.paused != was_paused:  # `swarm pause` waits to see it.
            await self._presence.renew()

    async def _watch_storage(self) -> None:
        if 0 in self._shards:
            await self._storage.look()

    async def _until_gone(self) -> None:
        while True:
            await anyio.sleep(RENEW_SECONDS)
            try:
                await self._bus.guarded.get(*PAUSE_KEY)
                await self._bus.keys.get(*STORAGE_KEY)
            except Unavailable as error:
                if isinstance(error, Gone):
                    raise

    def _parked(self) -> int:
        survey = self._capacity.survey
        others = (member.parked for member in (survey.coordinators if survey else ()) if member.id != self._me.id)
        return sum(others) + sum(runner.is_parked for runner in self._runners())

    async def _survey(self) -> None:
        context, began = self._context, time.time()
        try:
            found = self._capacity.survey = await survey(self._bus, context.config.settings.roles)
        finally:
            self._set_gauges()
        context.served = {role for worker in found.workers if not worker.draining for role in worker.roles}
        context.queued_since = {name: began - r.oldest_seconds for name, r in found.roles.items() if r.oldest_seconds}
        context.others = sum(member.busy for member in found.coordinators if member.id != self._me.id)

    def _set_gauges(self) -> None:
        """Its own are renewed even while the bus is away."""
        if self._metrics and (found := self._capacity.survey):
            me = self._describe()
            calls = {role: self._context.limiter.used[f"role {role}"] for role in found.roles}
            standing = CoordinatorLoad(len(me.shards), me.busy, me.held, calls, self._sharing.sheet.drawn)
            self._metrics.gauges.surveyed(found, standing)

    def idle_seconds(self) -> float:
        """The longest that a task has gone without progress, while it waited neither for its turn nor for a hold."""
        return max((runner.idle_seconds for runner in self._runners()), default=0.0)

    def _runners(self) -> list[TaskRunner]:
        return [runner for number in list(self._shards) for runner in self._owners(number)]

    def _owners(self, number: int) -> list[TaskRunner]:
        coordinator = (shard := self._shards.get(number)) and shard.coordinator
        return list(coordinator.runners.values()) if coordinator else []

    def _is_mine(self, task_id: str) -> bool:
        """Whether it is in a shard of ours, and does not run."""
        shard = self._shards.get(self._context.shard_of(task_id))
        return bool(shard and shard.coordinator and not shard.coordinator.owns(task_id))

    def _describe(self) -> Member:
        shards = tuple(sorted(number for number, shard in self._shards.items() if not shard.scope.cancel_called))
        runners = self._runners()
        held = dict(Counter(runner.held for runner in runners if runner.held))
        return replace(
            self._me,
            shards=shards,
            all_shards=self._fleet.shards,
            busy=len(runners),
            parked=sum(runner.is_parked for runner in runners),
            paused=self._context.holds.paused,
            held=held,
        )


def _deadline() -> float:
    return anyio.current_time() + LEASE_SECONDS - TOUCH_SECONDS / 2


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        await anyio.sleep(seconds)
        await until_available(work)
