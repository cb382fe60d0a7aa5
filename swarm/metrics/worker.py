"""A worker's metrics. Their names differ from a coordinator's, so that a sum over processes counts no job twice."""

from collections.abc import Sequence

from prometheus_client import REGISTRY, CollectorRegistry, Gauge

from swarm.coordinator.events import Timing
from swarm.metrics.common import JobMetrics, harmless, zeroed
from swarm.protocol import ResultMessage


class WorkerMetrics:
    def __init__(self, roles: Sequence[str], registry: CollectorRegistry = REGISTRY) -> None:
        self._jobs = JobMetrics("swarm_worker", roles, ("done", "failed"), registry)
        self._in_flight = zeroed(Gauge, "swarm_worker_jobs_in_flight", "Jobs and calls in hand.", registry, role=roles)

    @harmless
    def holding(self, role: str, change: int) -> None:
        self._in_flight.labels(role).inc(change)

    @harmless
    def worked(self, result: ResultMessage) -> None:
        timing = Timing(result.queue_seconds, result.run_seconds)
        self._jobs.ended(result.role, "failed" if result.failure else "done", timing)
