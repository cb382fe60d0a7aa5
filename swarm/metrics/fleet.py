"""A coordinator's gauges. The fleet-wide ones are the same on every coordinator."""

from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec import Struct
from prometheus_client import CollectorRegistry, Gauge

from swarm.config.settings import Settings
from swarm.metrics.common import harmless, zeroed
from swarm.metrics.survey import Survey
from swarm.protocol import Hold
from swarm.state.budget import Amount

RESOURCES = ("tokens", "cost")


class CoordinatorLoad(Struct, frozen=True):
    """Of one coordinator."""

    shards: int
    tasks: int
    held: Mapping[str, int]  # By the reason.
    calls: Mapping[str, int]  # In flight, by role.
    drawn: Amount  # From the day's ceiling, by all.


def shares(used: Amount, tokens: int | None, cost: float | None) -> dict[str, float]:
    """Of the limits that are set."""
    pairs = zip(RESOURCES, (used.tokens, float(used.cost)), (tokens, cost), strict=True)
    return {resource: amount / limit for resource, amount, limit in pairs if limit}


class FleetGauges:
    def __init__(self, settings: Settings, registry: CollectorRegistry) -> None:
        def gauge(name: str, meaning: str, **labels: Sequence[str]) -> Gauge:
            return zeroed(Gauge, name, meaning, registry, **labels)

        roles = self._roles = list(settings.roles)
        self._fleet = settings.fleet
        self._depth = gauge("swarm_queue_depth", "Jobs that wait or are in work, and calls that wait.", role=roles)
        self._oldest = gauge(
            "swarm_queue_oldest_seconds", "Age of the oldest job that no worker has taken.", role=roles
        )
        self._workers = gauge("swarm_workers_alive", "Workers that take jobs.", role=roles)
        self._coordinators = gauge("swarm_coordinators_alive", "Coordinators.")
        self._intake = gauge("swarm_intake_depth", "Tasks that wait to be opened.")
        self._daily = gauge(
            "swarm_daily_used_ratio", "The share of the day's ceiling that is drawn.", resource=RESOURCES
        )
        gauge("swarm_intake_limit", "The most tasks that may wait.").set(settings.fleet.max_waiting_tasks)
        gauge("swarm_calls_limit", "The most calls in flight.").set(settings.calls.concurrency)
        self._stored = gauge("swarm_storage_used_bytes", "What the fleet stores in NATS.")
        self._storable = gauge("swarm_storage_limit_bytes", "The most that it may, or 0 if that is not known.")
        self.idle = gauge(
            "swarm_task_idle_seconds", "The longest that one of this coordinator's tasks has stood still."
        )
        self._shards = gauge("swarm_shards_held", "Shards that this coordinator holds.")
        self._all_shards = gauge("swarm_shards", "Shards in the fleet.")
        self._tasks = gauge("swarm_tasks_running", "Tasks that this coordinator runs.")
        self._held = gauge("swarm_tasks_held", "Those of them whose calls are held.", reason=get_args(Hold))
        self._calls = gauge("swarm_calls_in_flight", "Calls that this coordinator has out.", role=roles)

    @harmless
    def surveyed(self, survey: Survey, standing: CoordinatorLoad) -> None:
        for name in self._roles:  # A worker may name others, which must not become labels.
            role = survey.roles[name]
            self._depth.labels(name).set(role.depth)
            self._oldest.labels(name).set(role.oldest_seconds)
            self._workers.labels(name).set(role.workers)
            self._calls.labels(name).set(standing.calls.get(name, 0))
        self._coordinators.set(len(survey.coordinators))
        self._intake.set(survey.intake)
        if survey.storage:
            self._stored.set(survey.storage.used)
            self._storable.set(survey.storage.limit or 0)
        for resource, share in shares(standing.drawn, self._fleet.daily_tokens, self._fleet.daily_cost).items():
            self._daily.labels(resource).set(share)
        self._shards.set(standing.shards)
        self._all_shards.set(self._fleet.shards)
        self._tasks.set(standing.tasks)
        for reason in get_args(Hold):
            self._held.labels(reason).set(standing.held.get(reason, 0))
