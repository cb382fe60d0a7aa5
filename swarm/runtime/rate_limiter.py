"""Limits the concurrency and rate of model calls across all tasks of one coordinator.

The configured caps are upper bounds. Below them each model has a limit of its own, which starts low, grows by one with
each prompt reply and halves when the provider pushes back. That finds the pace of a rate-limited account, and of a
server that takes one request at a time, without a setting.

The oldest task goes first, so that in a burst each task finishes as soon as it can, and not all at the end.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from msgspec import Struct

from swarm.config.settings import Settings
from swarm.state.calls import Fault, Reply

FIRST_LIMIT = 4
FIRST_PAUSE, MAX_PAUSE_SECONDS = 0.25, 8.0
SLOW_SHARE = 1 / 3  # Of the deadline. The limit may double before a slow reply is seen, and must still fit.
SLOWER_THAN_USUAL = 4
NEGLIGIBLE_SECONDS = 2.0
MUCH_SMALLER = 4
ALL, RATE = "all", "rate"
RATE_SECONDS = 60_000  # A rate counts the calls in so long, which lets it be shared out in whole numbers.
_PUSHED_BACK = (Fault.RATE_LIMITED, Fault.OVERLOADED, Fault.TIMEOUT)


def caps_of(settings: Settings) -> dict[str, int]:
    """The limits that are set, by name."""
    slots = {ALL: settings.calls.concurrency}
    caps = slots | {f"role {name}": role.concurrency for name, role in settings.roles.items()}
    rates = {RATE: settings.calls.per_minute}
    for name, provider in settings.providers.items():
        caps[f"provider {name}"], rates[f"{RATE} {name}"] = provider.concurrency, provider.per_minute
    per_span = {name: max(1, round(rate * RATE_SECONDS / 60)) for name, rate in rates.items() if rate}
    return {name: cap for name, cap in caps.items() if cap} | per_span


@cache
def _slots(role: str, model: str) -> tuple[str, ...]:
    return ALL, f"role {role}", f"provider {model.partition(':')[0]}", f"model {model}"


@cache
def _rates(model: str) -> tuple[str, ...]:
    return RATE, f"{RATE} {model.partition(':')[0]}"


class SlotRequest(Struct, frozen=True):
    role: str
    model: str
    caps: Mapping[str, int]  # The task's own.
    patience_seconds: float
    since: str = ""  # When its task was opened.
    backlog: int = 0  # Its task's calls that are not sent yet.


class _Pace(Struct):
    limit: int = FIRST_LIMIT
    paused_until: float = 0.0
    refusals: int = 0  # In a row, counting a burst as one.
    slowed_at: float = float("-inf")  # Calls that began before this say nothing about the limit as it is now.
    best: dict[str, float] = {}  # By role: the least that the average latency has been.
    average: dict[str, float] = {}


class RateLimiter:
    """Times are seconds on any one steady clock."""

    def __init__(self) -> None:
        self.used: Counter[str] = Counter()  # Calls in flight, by the name of the limit.
        self.granted: Mapping[str, int] = {}  # This coordinator's share of the fleet's limits.
        self._paces: defaultdict[str, _Pace] = defaultdict(_Pace)
        self._flying: dict[str, Counter[tuple[str, str]]] = {}  # By task, and then by role and model.
        self._waiting: dict[str, tuple[SlotRequest, Callable[[], None]]] = {}  # By task.
        self._started: dict[str, float] = {}  # By the name of the rate.

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def take(self, task: str, wish: SlotRequest, now: float, wake: Callable[[], None]) -> bool:
        """The task keeps its place in line until `update` says that it wants no more."""
        self._waiting[task] = wish, wake
        if not self._allows(wish, now):
            return False
        if self._first(now) != task:
            self.wake_next(now)
            return False
        self._flying.setdefault(task, Counter())[wish.role, wish.model] += 1
        for name in _slots(wish.role, wish.model):
            self.used[name] += 1
        self._started |= dict.fromkeys(_rates(wish.model), now)
        return True

    def share(self, task: str, caps: Mapping[str, int]) -> float:
        """Of all that the limits allow, the part that this task has while it waits for more."""
        if self.used[ALL]:
            own = self._in_flight(task) / self.used[ALL]
        else:
            own = min(self._waiting, key=lambda name: self._waiting[name][0].since, default=task) == task
        return own * min(1, self.granted.get(ALL, math.inf) / caps[ALL])

    def update(self, task: str, flying: Iterable[tuple[str, str]], now: float, *, waits: bool) -> None:
        """What the task's own state says is in flight, and whether it still wants more."""
        before, counts = self._flying.pop(task, Counter()), Counter(flying)
        if counts:
            self._flying[task] = counts
        for kind in before.keys() | counts.keys():
            for name in _slots(*kind):
                self.used[name] += counts[kind] - before[kind]
        stopped_waiting = not waits and self._waiting.pop(task, None) is not None
        if stopped_waiting or counts.total() < before.total():
            self.wake_next(now)

    def tasks(self) -> list[str]:
        """Those with calls in flight."""
        return list(self._flying)

    def awaited(self) -> set[str]:
        """The limits that some waiting call counts against."""
        wishes = (wish for wish, _ in self._waiting.values())
        return {name for wish in wishes for name in (*_slots(wish.role, wish.model), *_rates(wish.model))}

    def due(self, wish: SlotRequest) -> float:
        """When no rate and no pause stands in its way."""
        due = self._paces[wish.model].paused_until
        for name in _rates(wish.model):
            if (cap := self._cap(wish, name)) != math.inf:
                due = max(due, self._started.get(name, -math.inf) + RATE_SECONDS / cap if cap else math.inf)
        return due

    def observe(self, wish: SlotRequest, reply: Reply, seconds: float, deadline: float, now: float) -> None:
        pace = self._paces[wish.model]
        pace.limit = min(pace.limit, wish.caps[ALL])
        is_news = now - seconds >= pace.slowed_at
        if reply.fault in _PUSHED_BACK:
            pace.refusals += is_news
            if reply.fault is not Fault.TIMEOUT:
                own = min(FIRST_PAUSE * 2.0 ** min(pace.refusals - 1, 10), MAX_PAUSE_SECONDS)
                pause = own if reply.retry_after is None else min(reply.retry_after, wish.patience_seconds)
                pace.paused_until = max(pace.paused_until, now + pause)
        elif reply.fault is not None and not (reply.tokens and reply.tokens.total):
            return
        else:
            pace.refusals = 0
            average = pace.average[wish.role] = 0.8 * pace.average.get(wish.role, seconds) + 0.2 * seconds
            best = pace.best[wish.role] = min(average, pace.best.get(wish.role, average) * 1.01)
            is_usual = min(seconds, average) < max(NEGLIGIBLE_SECONDS, SLOWER_THAN_USUAL * best)
            if is_usual and seconds < SLOW_SHARE * deadline:
                pace.limit += is_news
                return
        if is_news:
            pace.limit, pace.slowed_at = max(1, pace.limit // 2), now

    def wake_next(self, now: float) -> None:
        if task := self._first(now):
            self._waiting[task][1]()

    def _first(self, now: float) -> str | None:
        """A much smaller task gets one call ahead of the oldest, for as long as that has most of those in flight."""
        ready = {task: wish for task, (wish, _) in self._waiting.items() if self._allows(wish, now)}
        if len(ready) < 2:
            return next(iter(ready), None)
        oldest = min(ready, key=lambda task: ready[task].since)
        small = min(ready, key=lambda task: (self._in_flight(task) > 0, ready[task].backlog, ready[task].since))
        is_small = MUCH_SMALLER * ready[small].backlog < ready[oldest].backlog and not self._in_flight(small)
        return small if is_small and 2 * self._in_flight(oldest) > self.used[ALL] else oldest

    def _in_flight(self, task: str) -> int:
        return self._flying[task].total() if task in self._flying else 0

    def _cap(self, wish: SlotRequest, name: str) -> float:
        return min(wish.caps.get(name, math.inf), self.granted.get(name, math.inf))

    def _allows(self, wish: SlotRequest, now: float) -> bool:
        *capped, model = _slots(wish.role, wish.model)
        return (
            all(self.used[name] < self._cap(wish, name) for name in capped)
            and self.used[model] < self._paces[wish.model].limit
            and now >= self.due(wish)
        )
