"""A coordinator's counters and histograms."""

from collections.abc import Sequence
from typing import get_args

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram

from swarm.config.settings import Settings
from swarm.coordinator import events as ev
from swarm.coordinator.call_lifecycle import ABANDONED
from swarm.coordinator.task_state import Run
from swarm.metrics.common import JobMetrics, harmless, zeroed
from swarm.metrics.fleet import RESOURCES, FleetGauges, shares
from swarm.state.calls import Fault
from swarm.state.checks import Severity
from swarm.state.convergence import Stop
from swarm.state.facts import Refusal
from swarm.state.result import Result

TOKEN_KINDS = ("input", "output", "unconfirmed")
TASK_SECONDS = (1, 2.5, 10, 30, 60, 120, 300, 600, 1800, 3600)
SHARES = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 1)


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
        counts = charge.tokens.input, charge.tokens.output, charge.unconfirmed
        for kind, tokens in zip(TOKEN_KINDS, counts, strict=True):
            self._tokens.labels(*about, kind).inc(tokens)


class CoordinatorMetrics:
    def __init__(self, settings: Settings, registry: CollectorRegistry = REGISTRY) -> None:
        def counter(name: str, meaning: str, **labels: Sequence[str]) -> Counter:
            return zeroed(Counter, name, meaning, registry, **labels)

        self._jobs = JobMetrics("swarm", list(settings.roles), ("done", "retried", "failed"), registry)
        self._calls = _CallMetrics(settings, registry)
        self._tasks = counter("swarm_tasks_total", "Tasks that ended.", stop=list(Stop))
        self._accepted = counter("swarm_facts_accepted_total", "Facts that were new to their task.")
        self._repeated = counter("swarm_facts_repeated_total", "Further sightings of a known fact.")
        self._rejected = counter("swarm_facts_rejected_total", "Candidates held back.", reason=list(Refusal))
        self._findings = counter("swarm_findings_total", "Findings of ended tasks.", severity=get_args(Severity))
        self._retries = counter("swarm_retries_total", "Attempts that are made again.", role=list(settings.roles))
        self._rounds = counter("swarm_rounds_total", "Rounds that began.")
        self._takeovers = counter("swarm_takeovers_total", "Shards taken from a coordinator that died.")
        self._seconds = Histogram(
            "swarm_task_seconds", "Time that ended tasks took.", buckets=TASK_SECONDS, registry=registry
        )
        meaning = "The share of its budget that an ended task used."
        self._budget = Histogram(
            "swarm_task_budget_used_ratio", meaning, ["resource"], buckets=SHARES, registry=registry
        )
        for resource in RESOURCES:
            self._budget.labels(resource)
        self.gauges = FleetGauges(settings, registry)

    @harmless
    def took_over(self) -> None:
        self._takeovers.inc()

    @harmless
    def appended(self, events: Sequence[ev.Event]) -> None:
        for event in events:
            match event:
                case ev.RoundStarted():
                    self._rounds.inc()
                case ev.JobDone():
                    self._ended(event.role, "done", event.timing)
                case ev.JobFailed():
                    self._ended(event.role, "failed" if event.retry_at is None else "retried", event.timing)
                case ev.CallEnded():
                    self._ended(event.record.role, _ending(event), event.record.timing)
                    self._calls.ended(event.record)
                case ev.ProposalsJudged() | ev.UnitJudged():
                    self._judged(event)
            if isinstance(event, ev.JobDone | ev.JobFailed | ev.CallEnded | ev.CallDropped):
                self.appended(event.verdicts)

    @harmless
    def finished(self, run: Run, result: Result, seconds: float) -> None:
        budget = run.opened.settings.budget
        for resource, share in shares(run.calls.ledger.spent[None], budget.max_tokens, budget.max_cost).items():
            self._budget.labels(resource).observe(share)
        self._seconds.observe(seconds)
        self._tasks.labels(result.stop).inc()
        for finding in result.findings:
            self._findings.labels(finding.severity).inc()

    def _ended(self, role: str, status: str, timing: ev.Timing) -> None:
        self._jobs.ended(role, status, timing)
        self._retries.labels(role).inc(status == "retried")

    def _judged(self, event: ev.ProposalsJudged | ev.UnitJudged) -> None:
        self._accepted.inc(event.new_facts)
        if isinstance(event, ev.UnitJudged):  # A model's sighting only relabels one of these.
            self._repeated.inc(len(event.sightings) - event.new_facts)
        for item in event.pending:
            self._rejected.labels(item.reason).inc()


def _ending(event: ev.CallEnded) -> str:
    if event.record.status == ev.ANSWERED:
        return "done"
    return "retried" if event.again and event.record.status != ABANDONED else "failed"
