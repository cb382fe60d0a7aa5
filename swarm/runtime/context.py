"""The bus, config and rate limiter that all tasks of one coordinator share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Protocol

from swarm.bus.ports import Bus
from swarm.config.loader import Config
from swarm.coordinator.events import Event
from swarm.coordinator.task_state import Run
from swarm.runtime.fleet_budget import DailyReserve
from swarm.runtime.holds import Holds
from swarm.runtime.rate_limiter import RateLimiter
from swarm.state.result import Result


class Observer(Protocol):
    """Sees live events once they are in the log, and never those that are folded again. It must not raise."""

    def appended(self, events: Sequence[Event]) -> None: ...

    def finished(self, run: Run, result: Result, seconds: float) -> None: ...


@dataclass
class Context:
    bus: Bus
    config: Config
    is_local: bool  # Then the workers are in this process, and no call survives it.
    observer: Observer | None = None
    limiter: RateLimiter = field(default_factory=RateLimiter)
    holds: Holds = field(default_factory=lambda: Holds(0))
    reserve: DailyReserve | None = None
    good_until: float = math.inf  # Past this, the limiter's grants may have gone to another coordinator.
    served: set[str] | None = None  # The roles that have a live worker, if that is known.


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
