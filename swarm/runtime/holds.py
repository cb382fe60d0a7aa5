"""Holds a fleet's model calls while a key is rejected, a quota is spent or the daily budget is used up.

While a model is held, one call goes now and then to see whether it has been put right. Past the deadline its faults
reach the tasks, as they do at once on one machine, until it answers again.
"""

from msgspec import Struct

from swarm.protocol import Hold

PROBE_SECONDS = 5.0
DAILY = "the daily ceiling"  # In place of a model's name.


class _Held(Struct):
    reason: Hold
    since: float
    refused: float
    probed: float


class Holds:
    """Times are seconds on any one steady clock."""

    def __init__(self, seconds: float) -> None:
        self.paused = False
        self._seconds = seconds
        self._held: dict[str, _Held] = {}

    def refused(self, model: str, reason: Hold, now: float) -> bool:
        """Whether the call is to wait."""
        held = self._held.get(model)
        if held is None or now - held.refused > max(self._seconds, 12 * PROBE_SECONDS):
            held = self._held[model] = _Held(reason, now, now, now)
        held.reason, held.refused = reason, now
        return now < held.since + self._seconds

    def is_known(self, model: str) -> bool:
        return model in self._held

    def lift(self, model: str) -> bool:
        """Whether it was held."""
        return self._held.pop(model, None) is not None

    def reason(self, model: str, now: float) -> Hold | None:
        held = self._held.get(model)
        return "paused" if self.paused else held.reason if held and now < held.since + self._seconds else None

    def may_probe(self, model: str, now: float) -> bool:
        return not self.paused and now >= self._held[model].probed + PROBE_SECONDS

    def sent(self, model: str, now: float) -> None:
        if held := self._held.get(model):
            held.probed = now
