"""The shell around `shares`: it keeps this coordinator's throttle, purse and pause in step with the fleet's sheet."""

import time
from collections.abc import Set
from datetime import UTC, datetime

import msgspec

from swarm.bus.ports import LEASE_SECONDS
from swarm.protocol import PAUSE_KEY, decode, shard_of
from swarm.runtime.context import Office
from swarm.runtime.fleet_budget import Line, Sheet, reshare
from swarm.runtime.rate_limiter import caps_of

SHEET_KEY = "fleet", "sheet"
WANT_SECONDS = 1.0  # A wish is remembered for this long, so that a share does not change hands between two calls.
TURN_SECONDS = 2.0


class Sharing:
    def __init__(self, office: Office, me: str) -> None:
        self.sheet = Sheet()
        self._bus = office.bus
        self._office = office
        self._me = me
        self._caps = caps_of(office.config.settings)
        self._wished: dict[str, float] = {}
        office.throttle.granted = dict.fromkeys(self._caps, 0)

    async def sync(self, live: Set[str], loaded: Set[int], held: Set[int]) -> None:
        """Raises Malformed for a sheet that a newer version wrote."""
        office, began = self._office, time.monotonic()
        office.holds.paused = await self._bus.guarded.get(*PAUSE_KEY) is not None
        stored = await self._bus.guarded.get(*SHEET_KEY)
        sheet = decode(stored, Sheet) if stored else Sheet()
        throttle, now = office.throttle, time.monotonic()
        elsewhere = {shard for name in live - {self._me} for shard in sheet.lines.get(name, Line()).shards} - held
        for task in throttle.tasks():
            if shard_of(task) in elsewhere:
                throttle.update(task, (), now, waits=False)
        self._wished |= dict.fromkeys(throttle.awaited(), now + WANT_SECONDS)
        wanted = {
            name: cap if self._wished.get(name, 0) > now else throttle.used[name] for name, cap in self._caps.items()
        }
        line = Line(shards=tuple(sorted(loaded)), wanted=wanted)
        turn = int(time.time() / TURN_SECONDS)
        new, allowed = reshare(sheet, self._me, line, live, self._caps, throttle.used, turn)
        # Less counts from now, and more only once it is stored.
        throttle.granted = {name: min(share, throttle.granted[name]) for name, share in allowed.items()}
        if purse := office.purse:
            new, drawn, returned = purse.plan(new, datetime.now(UTC).date().isoformat())
        # If the answer is lost, so are both amounts, which errs on the side of the ceiling.
        is_stored = new == sheet or await self._bus.guarded.swap(*SHEET_KEY, stored, msgspec.json.encode(new))
        if purse:
            purse.left += drawn if is_stored else returned
        if is_stored:
            self.sheet, throttle.granted, office.good_until = new, allowed, began + LEASE_SECONDS / 2
            throttle.wake_next(time.monotonic())
