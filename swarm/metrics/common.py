"""Helpers and job metrics that coordinators and workers share."""

import logging
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import product
from typing import ParamSpec, TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from swarm.coordinator.events import Timing

P = ParamSpec("P")
M = TypeVar("M", Counter, Gauge)
SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600)
log = logging.getLogger(__name__)


def harmless(record: Callable[P, None]) -> Callable[P, None]:
    """A fault in the metrics must not reach a task."""

    @wraps(record)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            record(*args, **kwargs)
        except Exception:
            log.exception("A metric could not be recorded.")

    return guarded


def zeroed(kind: type[M], name: str, meaning: str, registry: CollectorRegistry, **labels: Sequence[str]) -> M:
    metric = kind(name, meaning, list(labels), registry=registry)
    for values in product(*labels.values()) if labels else ():
        metric.labels(*values)
    return metric


class JobMetrics:
    def __init__(self, prefix: str, roles: Sequence[str], statuses: Sequence[str], registry: CollectorRegistry) -> None:
        self._jobs = zeroed(
            Counter, f"{prefix}_jobs_total", "Attempts that ended.", registry, role=roles, status=statuses
        )
        self._queue, self._run = (
            Histogram(f"{prefix}_job_{name}_seconds", meaning, ["role"], buckets=SECONDS, registry=registry)
            for name, meaning in (("queue_wait", "From dispatch until work began."), ("run", "Time spent working."))
        )
        for role in roles:
            self._queue.labels(role)
            self._run.labels(role)

    def ended(self, role: str, status: str, timing: Timing) -> None:
        self._jobs.labels(role, status).inc()
        self._queue.labels(role).observe(timing.queue_seconds)
        self._run.labels(role).observe(timing.run_seconds)
