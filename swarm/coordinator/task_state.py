"""`Run`, the state of one task, and the fold of events into it. `apply` updates in place to stay cheap."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from swarm.config.models import RESEARCH_ROLES, Language, Role
from swarm.config.prompts import Prompt
from swarm.config.settings import Settings
from swarm.coordinator import events as ev
from swarm.coordinator.call_state import Call, CallState
from swarm.coordinator.events import Event
from swarm.coordinator.jobs import Job
from swarm.coordinator.research_events import ResearchBegun
from swarm.coordinator.research_state import ResearchState
from swarm.protocol import RoleTime
from swarm.state.calls import Fault
from swarm.state.checks import PlacedCheck
from swarm.state.dictionary import Entry
from swarm.state.facts import Place
from swarm.state.failure import Failure
from swarm.state.fields import FieldLink
from swarm.state.number_status import UnreadAmounts
from swarm.state.store import FactStore
from swarm.state.text.language import is_chinese
from swarm.state.work import Report


class OpenJob(Struct):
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
    times: dict[str, RoleTime] = field(default_factory=dict)
    failed: dict[str, tuple[Job, Failure]] = field(default_factory=dict)
    dropped: dict[str, Job] = field(default_factory=dict)  # Unfinished when the task was cut short.
    calls: CallState = field(default_factory=CallState)

    read: dict[str, ev.SourceRead] = field(default_factory=dict)
    ranges: dict[str, list[str]] = field(default_factory=dict)  # By source: the blobs of its pages that are laid out.
    units: set[str] = field(default_factory=set)
    processed: set[str] = field(default_factory=set)
    failed_units: dict[str, str] = field(default_factory=dict)  # With the message for each.
    proposed: dict[str, ev.CandidatesProposed] = field(default_factory=dict)  # By unit, until they are judged.

    store: FactStore = field(default_factory=FactStore)
    unit_checks: list[PlacedCheck] = field(default_factory=list)
    unread: dict[str, UnreadAmounts] = field(default_factory=dict)  # By unit.
    unchecked: dict[str, list[Place]] = field(default_factory=dict)  # By passage: the numbers in none of its checks.
    aligned_checks: tuple[PlacedCheck, ...] = ()
    needs_aligning: bool = False
    paired: set[tuple[Place, ...]] = field(default_factory=set)  # What the aligner's model was asked about.
    paired_checks: list[PlacedCheck] = field(default_factory=list)
    explanations: dict[tuple[Place, ...], str] = field(default_factory=dict)  # By the places that a warning cites.
    needs_pairing: bool = False

    round: int = 0
    new_facts: list[int] = field(default_factory=list)  # For each round that has ended.
    settled: frozenset[Place] = frozenset()
    links: tuple[FieldLink, ...] = ()  # Of the required fields.
    linked_from: int | None = None  # How many facts there then were.
    tried: set[tuple[int, str]] = field(default_factory=set)  # Required field and unit.
    focus: dict[str, tuple[int, ...]] = field(default_factory=dict)  # This round's required fields, by unit.
    given: set[tuple[str, str]] = field(default_factory=set)  # The units that code ("") and each role's step have had.

    stage: int = 0  # How many stages of steps this round has begun.
    started: dict[str, float] = field(default_factory=dict)  # Their roles, each with when it began.
    ahead: set[str] = field(default_factory=set)  # Those that began before their stage, which nothing waits for yet.
    held: list[ev.ProposalsJudged] = field(default_factory=list)  # Theirs.
    batches_ahead: int = 0
    position_ahead: int = 0
    stepped_once: set[str] = field(default_factory=set)
    answers: dict[str, bytes | Fault] = field(default_factory=dict)  # The summarizer's.

    research: ResearchState = field(default_factory=ResearchState)

    retries: int = 0  # How often the task was reopened. Its limits on rounds and time count from the last.
    earlier_rounds: int = 0
    earlier_seconds: float = 0.0
    redo: dict[str, Job] = field(default_factory=dict)  # Jobs of steps, until their stage comes round again.

    stopped: ev.TaskStopped | None = None
    report: Report | None = None

    @property
    def jobs_left(self) -> int:
        """In this stage."""
        queued = sum(len(self.calls.queued[role]) for role in self.started if role not in self.ahead)
        calls = sum(call.job.role not in self.ahead for call in self.calls.open.values())
        return len(self.waiting) + len(self.open) + calls + queued

    @property
    def is_idle(self) -> bool:
        return not (self.waiting or self.open or self.jobs_left)

    @property
    def is_finished(self) -> bool:
        return self.report is not None

    @property
    def question(self) -> str:
        return self.opened.question

    @property
    def is_researching(self) -> bool:
        return bool(self.question and self.role("researcher").model)

    @property
    def language(self) -> Language:
        if self.question:
            return self.opened.settings.report.language or ("zh" if is_chinese(self.question) else "en")
        chinese = sum(len(read.units) for read in self.audited if read.chinese)
        others = sum(len(read.units) for read in self.audited if not read.chinese)
        return self.opened.settings.report.language or ("zh" if chinese > others else "en")

    @cached_property
    def against(self) -> frozenset[str]:
        """In a tie-out: the ids of the sources that the draft is held against."""
        return frozenset(source.id for source in self.opened.sources if source.against)

    @property
    def audited(self) -> list[ev.SourceRead]:
        """Of the sources that were read: in a tie-out the drafts, and otherwise all."""
        return [read for source, read in self.read.items() if source not in self.against]

    @property
    def audited_units(self) -> set[str]:
        return {unit for read in self.audited for unit in read.units}

    @property
    def stepped(self) -> list[str]:
        """The roles that add to code's work in a round."""
        roles = (step.role for step in self.opened.settings.steps if step.role != "summarizer")
        return [role for role in roles if self.role(role).model or self.role(role).entry]

    @property
    def stages(self) -> list[tuple[str, ...]]:
        """Of those roles, the ones that start together."""
        stages: list[tuple[str, ...]] = []
        stepped = self.stepped
        for step in (step for step in self.opened.settings.steps if step.role in stepped):
            stages[-1:] = [(*stages[-1], step.role)] if step.parallel and stages else [*stages[-1:], (step.role,)]
        return stages

    @property
    def dictionary(self) -> tuple[Entry, ...]:
        own = self.opened.settings.dictionary.items()
        return tuple(Entry(name=name, aliases=entry.aliases, unit=entry.unit, basis=entry.basis) for name, entry in own)

    @property
    def new_facts_so_far(self) -> list[int]:
        """With those of a round that was cut short."""
        return self.new_facts + [len(self.store.known) - sum(self.new_facts)] * (self.round - len(self.new_facts))

    def configure(self, settings: Settings, prompts: dict[str, Prompt]) -> None:
        self.opened = replace(self.opened, settings=settings, prompts=prompts)
        vars(self).pop("_roles", None)

    def role(self, name: str) -> Role:
        return self._roles[name]

    def source(self, source_id: str) -> ev.StoredSource:
        return self.opened.sources[int(source_id.removeprefix("S")) - 1]

    def is_in_summary(self, place: Place) -> bool:
        """Whether it stands in a part that sums up its source."""
        return any(span.start <= place[1] < span.end for span in self.read[place[0]].summaries)

    @cached_property
    def order(self) -> list[str]:
        """The units as they are read."""
        reads = (self.read[source.id] for source in self.opened.sources if source.id in self.read)
        return list(dict.fromkeys(unit for read in reads for unit in read.units))

    @cached_property
    def _roles(self) -> dict[str, Role]:
        return {name: self.opened.settings.role(name) for name in self.opened.settings.roles}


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
        case ev.TaskReopened():
            _reopen(run, event)
        case ev.JobsQueued():
            _queue(run, event.jobs, first=event.first)
        case ev.JobSent():
            job = run.open[event.job].job if event.job in run.open else run.waiting.pop(event.job)
            run.open[job.id] = OpenJob(job, event.attempt, event.resend_at)
        case ev.JobDone():
            run.needs_pairing &= run.open.pop(event.job).job.kind != "shortlist"
            run.jobs_done += 1
        case ev.JobFailed() if event.retry_at is not None:
            run.open[event.job].retrying = True
            run.open[event.job].due = event.retry_at
        case ev.JobFailed():
            if not (job := run.open.pop(event.job).job).has_fallback:
                run.failed[event.job] = job, event.failure
        case ev.CallSent():
            run.calls.send(event)
        case ev.CallEnded():
            run.calls.end(event)
            run.jobs_done += event.record.status == ev.ANSWERED
        case ev.CallDropped():
            run.calls.take(event.job)
        case ev.GivenUp():
            run.failed[event.job.id] = event.job, event.failure
        case ev.ModelDown():
            run.calls.down.setdefault((event.model, event.role), event.failure)
        case ev.ModelAdapted():
            settings = run.opened.settings
            model = replace(
                settings.options(event.model), thinking_tokens=event.thinking_tokens, tool_calls=event.tool_calls
            )
            run.opened = replace(run.opened, settings=replace(settings, models=settings.models | {event.model: model}))
        case ev.SourcesFound():
            run.opened = replace(run.opened, sources=(*run.opened.sources, *event.sources))
        case ev.PagesLaidOut():
            run.ranges.setdefault(event.source, []).extend(event.blobs)
        case ev.SourceRead():
            run.read[event.source] = event
            run.units.update(event.units)
            vars(run).pop("order", None)
        case ev.RoundStarted():
            run.round = event.number
            run.settled = frozenset(event.settled)
            run.stage, run.started = 0, {}
            run.focus = {job.about: job.focus for job in event.jobs}
            _queue(run, event.jobs)
        case ev.StageStarted():
            run.stage += 1
            run.settled |= set(event.settled)
            run.started |= dict.fromkeys(event.roles, event.at)
            run.stepped_once.update(event.roles)
            had = [piece.about for job in event.jobs for piece in job.pieces] if run.question else run.processed
            run.given.update((role, unit) for role in event.roles for unit in had)
            run.redo = {name: job for name, job in run.redo.items() if job.role not in event.roles}
            _queue(run, event.jobs)
            if run.ahead.intersection(event.roles):
                _catch_up(run)
        case ev.CallsBegun():
            run.ahead.update(event.roles)
            run.started = dict.fromkeys(event.roles, event.at) | run.started
            run.batches_ahead, run.position_ahead = run.batches_ahead + len(event.jobs), event.position
            run.given.update((job.role, piece.about) for job in event.jobs for piece in job.pieces)
            _queue(run, event.jobs)
        case ev.CandidatesProposed():
            run.proposed[event.unit] = event
        case ev.UnitJudged():
            run.proposed.pop(event.unit, None)
            run.store.add(event.sightings, event.pending)
            run.unit_checks += event.checks
            if event.sightings and not event.is_table:
                checked = {place for placed in event.checks for place in placed.all_places}
                places = (s.evidence.place for s in event.sightings if not s.cell and s.evidence.place not in checked)
                run.unchecked.setdefault(event.unit, list(places))
            if event.unread:
                run.unread[event.unit] = UnreadAmounts(event.unread, len(event.sightings), event.is_table)
            run.needs_aligning |= bool(event.sightings)
            run.needs_pairing |= bool(event.sightings)
            if event.processed:
                run.processed.add(event.unit)
        case ev.ProposalsJudged() if run.ahead:
            run.held.append(event)
        case ev.ProposalsJudged():
            run.store.add(event.sightings, event.pending)
            run.store.add_statements(event.statements)
        case ev.WarningsExplained():
            run.explanations.update(event.words)
        case ev.PairsJudged():
            run.paired_checks += event.checks
        case ev.SummaryAnswered():
            run.answers[event.key] = event.fault or event.reply.encode()
        case ev.UnitFailed():
            run.failed_units[event.unit] = event.message
        case ev.FactsAligned():
            run.aligned_checks = event.checks
            run.needs_aligning = False
        case ev.FieldsLinked():
            run.links, run.linked_from = event.links, len(run.store.known)
        case ev.RoundEnded():
            run.new_facts.append(event.new_facts)
        case ev.TaskStopped():
            run.stopped = event
            run.research.stop()
            _catch_up(run)
            _drop_jobs(run)
            run.started = {} if event.writing_from is None else {"summarizer": event.writing_from}
            _queue(run, event.jobs)
        case ev.ReportWritten():
            run.report = event.report
            _drop_jobs(run)
        case _:
            run.research.apply(event, run.round, len(run.store.known))
            if isinstance(event, ResearchBegun):
                run.started |= dict.fromkeys(RESEARCH_ROLES, event.at)
    if isinstance(event, ev.JobDone | ev.JobFailed | ev.CallEnded):
        _time(run, event.record if isinstance(event, ev.CallEnded) else event)
    if isinstance(event, ev.JobDone | ev.JobFailed | ev.CallEnded | ev.CallDropped):
        for verdict in event.verdicts:
            apply(run, verdict)


def _catch_up(run: Run) -> None:
    held, run.held, run.ahead = run.held, [], set()
    for event in held:
        apply(run, replace(event, sightings=tuple(s for s in event.sightings if s.evidence.place not in run.settled)))


def _time(run: Run, attempt: ev.JobDone | ev.JobFailed | ev.CallRecord) -> None:
    before = run.times.get(attempt.role) or RoleTime()
    run.times[attempt.role] = RoleTime(
        attempts=before.attempts + 1,
        queue_seconds=before.queue_seconds + attempt.timing.queue_seconds,
        run_seconds=before.run_seconds + attempt.timing.run_seconds,
    )


def _queue(run: Run, jobs: Iterable[Job], *, first: bool = False) -> None:
    for job in jobs:
        if job.is_call:
            run.calls.queued[job.role][job.id] = Call(job)
            run.calls.queued[job.role].move_to_end(job.id, last=not first)
            run.paired.update(job.groups)
        else:
            run.waiting[job.id] = job
            run.waiting.move_to_end(job.id, last=not first)
        run.tried.update((index, job.about) for index in job.focus)
        if job.is_research:
            run.research.queued.add(job.id)
        elif job.role == "extractor" and not job.kind:
            run.given.update(("", piece.about) for piece in job.parts or (job,))


def _drop_jobs(run: Run) -> None:
    unfinished = (*run.waiting.values(), *(entry.job for entry in run.open.values()), *run.calls.unfinished())
    run.dropped |= {job.id: job for job in unfinished}
    for jobs in (run.waiting, run.open, run.proposed, run.calls.queued, run.calls.open):
        jobs.clear()


def _reopen(run: Run, event: ev.TaskReopened) -> None:
    """Code's jobs follow from the state once their failures are forgotten. Those of steps are redone as they are."""
    undone = [*(job for job, _ in run.failed.values()), *run.dropped.values()]
    steps = (job for job in undone if job.kind not in ("", "pages", "link", "shortlist", "write"))
    run.redo |= {job.id: job for job in steps if not job.is_research}
    run.store.release({job.id.replace("verify", "extract") for job, _ in run.failed.values()})
    run.tried -= {(index, job.about) for job in undone for index in job.focus if not job.kind}
    run.given -= {("", unit) for unit in run.units - run.processed}
    run.failed, run.dropped, run.failed_units, run.answers, run.started, run.ranges = {}, {}, {}, {}, {}, {}
    run.calls = CallState(ledger=run.calls.ledger)
    run.new_facts = run.new_facts_so_far
    run.retries, run.earlier_rounds, run.earlier_seconds = run.retries + 1, run.round, event.at
    run.stopped = run.report = None
    run.research.reopen()
    run.configure(event.settings, run.opened.prompts)
