"""`swarm status`, `workers` and `pause` for a whole fleet."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from swarm.bus.ports import LEASE_SECONDS, Bus
from swarm.cli.display import note, say, say_json, say_table
from swarm.config.settings import Settings
from swarm.metrics.members import Member, alive
from swarm.metrics.survey import survey
from swarm.protocol import PAUSE_KEY
from swarm.runtime.backend import open_bus
from swarm.runtime.progress import HELD
from swarm.runtime.storage import described
from swarm.state.phrases import count, one_line

T = TypeVar("T")


def status(settings: Settings, *, json: bool) -> None:
    found = _ask(settings, lambda bus: survey(bus, settings.roles))
    if json:
        return say_json(found)
    coordinators = found.coordinators
    shards = len({shard for member in coordinators for shard in member.shards})
    total = max((member.all_shards for member in coordinators), default=0)
    holding = f"{len(coordinators)}, holding {shards} of {total} shards" if coordinators else "none, so tasks wait"
    say(f"Coordinators  {holding}")
    say(f"Tasks         {sum(member.busy for member in coordinators):,} running, {found.intake:,} waiting")
    if found.storage:
        say(f"Storage       {described(found.storage)}")
    if any(member.paused for member in coordinators):
        say("Calls         paused; `swarm pause --off` lets them go")
    held = sum((Counter(member.held) for member in coordinators), Counter[str]())
    for reason in sorted(held.keys() - {"paused"}):
        say(f"Held          {count(held[reason], 'task')}: {HELD.get(reason) or one_line(reason)}")
    say("")
    rows = (
        (name, role.workers or "no live worker", role.depth, f"{role.oldest_seconds:,.0f} s" if role.depth else None)
        for name, role in found.roles.items()
    )
    return say_table(("ROLE", "WORKERS", "JOBS", "LONGEST WAIT"), rows)


def workers(settings: Settings, *, json: bool) -> None:
    async def everyone(bus: Bus) -> list[Member]:
        return [*await alive(bus, "coordinator"), *await alive(bus, "worker")]

    members = sorted(_ask(settings, everyone), key=lambda member: (member.kind, member.host, member.pid))
    if json:
        for member in members:
            say_json(member)
    elif members:
        say_table(("KIND", "HOST", "PID", "SERVES", "BUSY WITH"), map(_row, members))
    else:
        note("No worker or coordinator is alive.")


def pause(settings: Settings, *, off: bool) -> None:
    async def switch(bus: Bus) -> None:
        await bus.guarded.get(*PAUSE_KEY)  # Unlike a write, it says why a login cannot reach the key.
        await (bus.guarded.delete(*PAUSE_KEY) if off else bus.guarded.put(*PAUSE_KEY, b"1"))
        with anyio.move_on_after(LEASE_SECONDS):  # One that does not answer by then has lost its right to call.
            while any(member.paused == off for member in await alive(bus, "coordinator")):  # noqa: ASYNC110
                await anyio.sleep(0.05)

    _ask(settings, switch)
    say("Calls go on." if off else "Calls are paused. Those in flight finish. `swarm pause --off` lets the rest go.")


def _row(member: Member) -> tuple[object, ...]:
    is_worker = member.kind == "worker"
    serves = ",".join(member.roles) if is_worker else count(len(member.shards), "shard")
    busy = count(member.busy, "job" if is_worker else "task") + ", draining" * member.draining
    return member.kind, one_line(member.host), str(member.pid), one_line(serves), busy


def _ask(settings: Settings, call: Callable[[Bus], Awaitable[T]]) -> T:
    async def work() -> T:
        async with open_bus(settings) as bus:
            return await call(bus)

    return anyio.run(work)
