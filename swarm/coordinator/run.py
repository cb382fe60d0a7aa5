"""A task's state: the fold of its events. `apply` updates in place, so an event costs only its own size."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import assert_never

from swarm.coordinator import events as ev
from swarm.coordinator.events import Event, Job
from swarm.state.checks import PlacedCheck
from swarm.state.facts import Place
from swarm.state.failure import Failure
from swarm.state.store import FactStore
from swarm.state.work import Report


@dataclass(slots=True)
class OpenJob:
    job: Job
    attempt: int
    due: float  # When to send it again, or to send its next attempt if it is retrying.
    retrying: bool = False


@dataclass
class Run:
    task_id: str
    opened: ev.TaskOpened

    waiting: OrderedDict[str, Job] = field(default_factory=OrderedDict)
    open: dict[str, OpenJob] = field(default_factory=dict)
    jobs_done: int = 0
    failed: dict[str, tuple[Job, Failure]] = field(default_factory=dict)

    read: dict[str, ev.SourceRead] = field(default_factory=dict)
    units: set[str] = field(default_factory=set)
    processed: set[str] = field(default_factory=set)
    failed_units: dict[str, str] = field(default_factory=dict)  # With the message for each.
    proposed: dict[str, ev.CandidatesProposed] = field(default_factory=dict)  # By unit, until they are judged.

    store: FactStore = field(default_factory=FactStore)
    unit_checks: list[PlacedCheck] = field(default_factory=list)
    aligned_checks: tuple[PlacedCheck, ...] = ()
    needs_aligning: bool = False

    round: int = 0
    new_facts: list[int] = field(default_factory=list)  # For each round that has ended.
    settled: frozenset[Place] = frozenset()
    tried: set[tuple[int, str]] = field(default_factory=set)  # Required field and unit.

    stopped: ev.TaskStopped | None = None
    report: Report | None = None

    @property
    def is_idle(self) -> bool:
        return not self.waiting and not self.open

    @property
    def is_finished(self) -> bool:
        return self.report is not None


def fold(task_id: str, events: Iterable[Event]) -> Run | None:
    run = None
    for event in events:
        if run is not None:
            apply(run, event)
        elif isinstance(event, ev.TaskOpened):
            run = Run(task_id, event)
    return run


def apply(run: Run, event: Event) -> None:
    match event:
        case ev.TaskOpened():
            run.opened = event
        case ev.JobsQueued():
            _queue(run, event.jobs, first=event.first)
        case ev.JobSent():
            job = run.open[event.job].job if event.job in run.open else run.waiting.pop(event.job)
            run.open[job.id] = OpenJob(job, event.attempt, event.resend_at)
        case ev.JobDone():
            del run.open[event.job]
            run.jobs_done += 1
        case ev.JobFailed() if event.retry_at is not None:
            run.open[event.job].retrying = True
            run.open[event.job].due = event.retry_at
        case ev.JobFailed():
            run.failed[event.job] = run.open.pop(event.job).job, event.failure
        case ev.SourceRead():
            run.read[event.source] = event
            run.units.update(event.units)
        case ev.RoundStarted():
            run.round = event.number
            run.settled = frozenset(event.settled)
            _queue(run, event.jobs)
        case ev.CandidatesProposed():
            run.proposed[event.unit] = event
        case ev.UnitJudged():
            run.proposed.pop(event.unit, None)
            run.store.add(event.sightings, event.pending)
            run.unit_checks += event.checks
            run.needs_aligning |= bool(event.sightings)
            if event.processed:
                run.processed.add(event.unit)
        case ev.UnitFailed():
            run.failed_units[event.unit] = event.message
        case ev.FactsAligned():
            run.aligned_checks = event.checks
            run.needs_aligning = False
        case ev.RoundEnded():
            run.new_facts.append(event.new_facts)
        case ev.TaskStopped():
            run.stopped = event
            _drop_jobs(run)
            _queue(run, event.jobs)
        case ev.ReportWritten():
            run.report = event.report
            _drop_jobs(run)
        case _:
            assert_never(event)
    if isinstance(event, ev.JobDone | ev.JobFailed):
        for verdict in event.verdicts:
            apply(run, verdict)


def _queue(run: Run, jobs: Iterable[Job], *, first: bool = False) -> None:
    for job in jobs:
        run.waiting[job.id] = job
        run.waiting.move_to_end(job.id, last=not first)
        run.tried.update((index, job.about) for index in job.focus)


def _drop_jobs(run: Run) -> None:
    run.waiting.clear()
    run.open.clear()
    run.proposed.clear()
