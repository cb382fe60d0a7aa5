"""Keeps this coordinator's rate limiter, daily reserve and pause flag in step with the fleet's grant table."""

import time
from collections.abc import Set
from datetime import UTC, datetime

import msgspec

from swarm.bus.ports import LEASE_SECONDS
from swarm.protocol import PAUSE_KEY, decode
from swarm.runtime.context import Context
from swarm.runtime.fleet_budget import Grant, GrantTable, reshare
from swarm.runtime.rate_limiter import caps_of

SHEET_KEY = "fleet", "sheet"
WANT_SECONDS = 1.0  # A wish is remembered for this long, so that a share does not change hands between two calls.
TURN_SECONDS = 2.0


class BudgetSync:
    def __init__(self, context: Context, me: str) -> None:
        self.sheet = GrantTable()
        self._bus = context.bus
        self._context = context
        self._me = me
        self._caps = caps_of(context.config.settings)
        self._wished: dict[str, float] = {}
        context.limiter.granted = dict.fromkeys(self._caps, 0)

    async def sync(self, live: Set[str], loaded: Set[int], held: Set[int]) -> None:
        """Raises Malformed for a sheet that a newer version wrote."""
        context, began = self._context, time.monotonic()
        context.holds.paused = await self._bus.guarded.get(*PAUSE_KEY) is not None
        stored = await self._bus.guarded.get(*SHEET_KEY)
        sheet = decode(stored, GrantTable) if stored else GrantTable()
        limiter, now = context.limiter, time.monotonic()
        elsewhere = {shard for name in live - {self._me} for shard in sheet.lines.get(name, Grant()).shards} - held
        for task in limiter.tasks():
            if context.shard_of(task) in elsewhere:
                limiter.update(task, (), now, waits=False)
        self._wished |= dict.fromkeys(limiter.awaited(), now + WANT_SECONDS)
        wanted = {
            name: cap if self._wished.get(name, 0) > now else limiter.used[name] for name, cap in self._caps.items()
        }
        line = Grant(shards=tuple(sorted(loaded)), wanted=wanted)
        turn = int(time.time() / TURN_SECONDS)
        new, allowed = reshare(sheet, self._me, line, live, self._caps, limiter.used, turn)
        # Less counts from now, and more only once it is stored.
        limiter.granted = {name: min(share, limiter.granted[name]) for name, share in allowed.items()}
        if reserve := context.reserve:
            new, drawn, returned = reserve.plan(new, datetime.now(UTC).date().isoformat())
        # If the answer is lost, so are both amounts, which errs on the side of the ceiling.
        is_stored = new == sheet or await self._bus.guarded.swap(*SHEET_KEY, stored, msgspec.json.encode(new))
        if reserve:
            reserve.left += drawn if is_stored else returned
        if is_stored:
            self.sheet, limiter.granted, context.good_until = new, allowed, began + LEASE_SECONDS / 2
            limiter.wake_next(time.monotonic())
