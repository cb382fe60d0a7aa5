"""How many calls may be in flight, and how fast they may start, over all the tasks of one coordinator.

The configured caps are upper bounds. Below them each model has a limit of its own, which starts low, grows by one with
each prompt reply and halves when the provider pushes back. That finds the pace of a rate-limited account, and of a
server that takes one request at a time, without a setting.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from swarm.config.models import Calls
from swarm.state.calls import Fault, Reply

FIRST_LIMIT = 2
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 8.0
SLOW_SHARE = 1 / 3  # Of the deadline. The limit may double before a slow reply is seen, and must still fit.
SLOWER_THAN_USUAL = 4
NEGLIGIBLE_SECONDS = 2.0
_PUSHED_BACK = (Fault.RATE_LIMITED, Fault.OVERLOADED, Fault.TIMEOUT)


@dataclass(frozen=True, slots=True)
class Wish:
    role: str
    model: str
    role_cap: int | None
    calls: Calls


@dataclass
class _Pace:
    limit: int = FIRST_LIMIT
    paused_until: float = 0.0
    refusals: int = 0  # In a row, counting a burst as one.
    slowed_at: float = float("-inf")  # Calls that began before this say nothing about the limit as it is now.
    best: dict[str, float] = field(default_factory=dict)  # By role: the least that the average latency has been.
    average: dict[str, float] = field(default_factory=dict)


class Throttle:
    """Times are seconds on any one steady clock."""

    def __init__(self, ceiling: Calls | None = None) -> None:
        """`ceiling` holds even for a task that was opened under looser settings."""
        self._ceiling = ceiling
        self._paces: dict[str, _Pace] = {}
        self._flying: dict[str, list[tuple[str, str]]] = {}  # By task: the role and model of each call.
        self._waiting: dict[str, tuple[Wish, Callable[[], None]]] = {}  # By task, the longest wait first.
        self._last_start = float("-inf")

    def take(self, task: str, wish: Wish, now: float, wake: Callable[[], None]) -> bool:
        """Tasks take turns: one that has waited longer, and could go now, goes first."""
        if self._allows(wish, now):
            for other, (earlier, wake_other) in self._waiting.items():
                if other == task:
                    break
                if self._allows(earlier, now):
                    wake_other()
                    self._waiting.setdefault(task, (wish, wake))
                    return False
            self._waiting.pop(task, None)
            self._flying.setdefault(task, []).append((wish.role, wish.model))
            self._last_start = now
            self._wake_next(now)
            return True
        self._waiting[task] = wish, wake
        return False

    def update(self, task: str, flying: list[tuple[str, str]], now: float, *, waits: bool) -> None:
        """What the task's own state says is in flight, and whether it still wants more."""
        changed = len(flying) < len(self._flying.pop(task, ()))
        if flying:
            self._flying[task] = flying
        if not waits:
            changed |= self._waiting.pop(task, None) is not None
        if changed:
            self._wake_next(now)

    def observe(self, wish: Wish, reply: Reply, seconds: float, deadline: float, now: float) -> None:
        pace = self._paces.setdefault(wish.model, _Pace())
        pace.limit = min(pace.limit, self._cap(wish))
        is_news = now - seconds >= pace.slowed_at
        if reply.fault in _PUSHED_BACK:
            pace.refusals += is_news
            if reply.fault is not Fault.TIMEOUT:
                own = min(FIRST_PAUSE * 2.0 ** min(pace.refusals - 1, 10), LONGEST_PAUSE)
                pause = own if reply.retry_after is None else min(reply.retry_after, wish.calls.patience_seconds)
                pace.paused_until = max(pace.paused_until, now + pause)
        elif reply.fault is not None and not (reply.tokens and reply.tokens.total):
            return
        else:
            pace.refusals = 0
            average = pace.average[wish.role] = 0.8 * pace.average.get(wish.role, seconds) + 0.2 * seconds
            best = pace.best[wish.role] = min(average, pace.best.get(wish.role, average) * 1.01)
            if seconds < SLOW_SHARE * deadline and min(seconds, average) < max(
                NEGLIGIBLE_SECONDS, SLOWER_THAN_USUAL * best
            ):
                pace.limit += is_news
                return
        if is_news:
            pace.limit, pace.slowed_at = max(1, pace.limit // 2), now

    def _cap(self, wish: Wish) -> int:
        return min(wish.calls.concurrency, (self._ceiling or wish.calls).concurrency)

    def _allows(self, wish: Wish, now: float) -> bool:
        flying = [call for calls in self._flying.values() for call in calls]
        roles, models = Counter(role for role, _ in flying), Counter(model for _, model in flying)
        pace = self._paces.setdefault(wish.model, _Pace())
        rate = min(filter(None, (wish.calls.per_minute, (self._ceiling or wish.calls).per_minute)), default=None)
        return (
            len(flying) < self._cap(wish)
            and roles[wish.role] < (wish.role_cap or len(flying) + 1)
            and models[wish.model] < pace.limit
            and now >= pace.paused_until
            and (rate is None or now >= self._last_start + 60 / rate)
        )

    def _wake_next(self, now: float) -> None:
        for wish, wake in self._waiting.values():
            if self._allows(wish, now):
                return wake()
        return None
