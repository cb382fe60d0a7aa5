"""The bus, config and rate limiter that all tasks of one coordinator share."""

import math
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Protocol

from msgspec import Struct, field

from swarm.bus.ports import Bus
from swarm.config.loader import Config
from swarm.coordinator.events import Event
from swarm.coordinator.task_state import Run
from swarm.protocol import shard_of
from swarm.runtime.fleet_budget import DailyReserve
from swarm.runtime.holds import Holds
from swarm.runtime.rate_limiter import RateLimiter
from swarm.state.result import Result

HEARD_SECONDS = 10.0


class Observer(Protocol):
    """Sees live events once they are in the log, and never those that are folded again. It must not raise."""

    def appended(self, events: Sequence[Event]) -> None: ...

    def finished(self, run: Run, result: Result, seconds: float) -> None: ...


class Context(Struct):
    bus: Bus
    config: Config
    is_local: bool  # Then the workers are in this process, and no call survives it.
    observer: Observer | None = None
    limiter: RateLimiter = field(default_factory=RateLimiter)
    holds: Holds = field(default_factory=lambda: Holds(0))
    reserve: DailyReserve | None = None
    good_until: float = math.inf  # Past this, the limiter's grants may have gone to another coordinator.
    served: set[str] | None = None  # The roles that have a live worker, if that is known.
    heard: dict[str, float] = {}  # When each role last answered. A worker need not sign in.
    queued_since: dict[str, float] = {}  # By role: when its oldest untaken job was sent.
    others: int = 0  # Tasks that other coordinators run.
    running: set[str] = set()  # Those that this one runs.
    expected_bytes: dict[str, int] = {}  # By task that it admitted: what it may yet store.

    def shard_of(self, task_id: str) -> int:
        return shard_of(task_id, self.config.settings.fleet.shards)

    def is_served(self, role: str) -> bool:
        return (
            self.served is None
            or role in self.served
            or time.monotonic() < self.heard.get(role, -math.inf) + HEARD_SECONDS
        )


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
