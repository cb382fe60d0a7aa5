"""Prometheus metrics. They watch live events from outside the core, and every series starts at zero."""

from collections.abc import Sequence
from itertools import product
from typing import get_args

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, start_http_server

from swarm.config.settings import Settings
from swarm.coordinator import events as ev
from swarm.errors import UsageError
from swarm.protocol import ResultMessage
from swarm.state.calls import Fault
from swarm.state.checks import Severity
from swarm.state.convergence import Stop
from swarm.state.facts import Refusal
from swarm.state.result import Result

TOKEN_KINDS = ("input", "output", "unconfirmed")
SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600)


def serve(host: str, port: int) -> None:
    try:
        start_http_server(port, host)
    except OSError as error:
        raise UsageError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from error


def _counter(name: str, meaning: str, registry: CollectorRegistry, **labels: Sequence[str]) -> Counter:
    counter = Counter(name, meaning, list(labels), registry=registry)
    for values in product(*labels.values()) if labels else ():
        counter.labels(*values)
    return counter


class _JobMetrics:
    def __init__(self, prefix: str, roles: Sequence[str], statuses: Sequence[str], registry: CollectorRegistry) -> None:
        self._jobs = _counter(f"{prefix}_jobs_total", "Attempts that ended.", registry, role=roles, status=statuses)
        self._queue, self._run = (
            Histogram(f"{prefix}_job_{name}_seconds", meaning, ["role"], buckets=SECONDS, registry=registry)
            for name, meaning in (("queue_wait", "From dispatch until work began."), ("run", "Time spent working."))
        )
        for role in roles:
            self._queue.labels(role)
            self._run.labels(role)

    def ended(self, role: str, status: str, timing: ev.Timing) -> None:
        self._jobs.labels(role, status).inc()
        self._queue.labels(role).observe(timing.queue_seconds)
        self._run.labels(role).observe(timing.run_seconds)


class _CallMetrics:
    """Models are labels, which is safe because a task can use only those that the operator names."""

    def __init__(self, settings: Settings, registry: CollectorRegistry) -> None:
        about = ["role", "model"]
        self._calls = Counter("swarm_model_calls_total", "Attempts that ended.", [*about, "status"], registry=registry)
        self._tokens = Counter("swarm_model_tokens_total", "Tokens charged.", [*about, "kind"], registry=registry)
        self._cost = Counter("swarm_model_cost_total", "Cost, from the configured prices.", about, registry=registry)
        for model, roles in settings.models_in_use().items():
            for role in roles:
                self._cost.labels(role, model)
                for status in (ev.ANSWERED, "cached", *Fault):
                    self._calls.labels(role, model, status)
                for kind in TOKEN_KINDS:
                    self._tokens.labels(role, model, kind)

    def ended(self, record: ev.CallRecord) -> None:
        about, charge = (record.role, record.model), record.charge
        self._calls.labels(*about, "cached" if charge.cached else record.status).inc()
        self._cost.labels(*about).inc(float(charge.cost or 0))
        for kind, tokens in zip(
            TOKEN_KINDS, (charge.tokens.input, charge.tokens.output, charge.unconfirmed), strict=True
        ):
            self._tokens.labels(*about, kind).inc(tokens)


class CoordinatorMetrics:
    def __init__(self, settings: Settings, registry: CollectorRegistry = REGISTRY) -> None:
        self._jobs = _JobMetrics("swarm", list(settings.roles), ("done", "retried", "failed"), registry)
        self._calls = _CallMetrics(settings, registry)
        self._tasks = _counter("swarm_tasks_total", "Tasks that ended.", registry, stop=list(Stop))
        self._accepted = _counter("swarm_facts_accepted_total", "Facts that were new to their task.", registry)
        self._repeated = _counter("swarm_facts_repeated_total", "Further sightings of a known fact.", registry)
        self._rejected = _counter("swarm_facts_rejected_total", "Candidates held back.", registry, reason=list(Refusal))
        self._findings = _counter(
            "swarm_findings_total", "Findings of ended tasks.", registry, severity=get_args(Severity)
        )

    def appended(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            match event:
                case ev.JobDone():
                    self._jobs.ended(event.role, "done", event.timing)
                    self.appended(event.verdicts)
                case ev.JobFailed():
                    self._jobs.ended(event.role, "failed" if event.retry_at is None else "retried", event.timing)
                    self.appended(event.verdicts)
                case ev.CallEnded(record=record):
                    status = "done" if record.status == ev.ANSWERED else "retried" if event.again else "failed"
                    self._jobs.ended(record.role, status, record.timing)
                    self._calls.ended(record)
                    self.appended(event.verdicts)
                case ev.CallDropped():
                    self.appended(event.verdicts)
                case ev.ProposalsJudged():
                    self._accepted.inc(event.new_facts)
                    for item in event.pending:
                        self._rejected.labels(item.reason).inc()
                case ev.UnitJudged():
                    self._accepted.inc(event.new_facts)
                    self._repeated.inc(len(event.sightings) - event.new_facts)
                    for item in event.pending:
                        self._rejected.labels(item.reason).inc()

    def finished(self, result: Result) -> None:
        self._tasks.labels(result.stop).inc()
        for finding in result.findings:
            self._findings.labels(finding.severity).inc()


class WorkerMetrics:
    """Named apart from the coordinator's, so that a sum over all processes counts no job twice."""

    def __init__(self, roles: Sequence[str], registry: CollectorRegistry = REGISTRY) -> None:
        self._jobs = _JobMetrics("swarm_worker", roles, ("done", "failed"), registry)

    def worked(self, result: ResultMessage) -> None:
        timing = ev.Timing(result.queue_seconds, result.run_seconds)
        self._jobs.ended(result.role, "failed" if result.failure else "done", timing)
