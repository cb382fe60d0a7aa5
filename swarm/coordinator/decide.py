"""The pure core: a message and the state in, events out.

A task moves through reading, then rounds, then its report. Each stage ends when no job is waiting or open. Within
a round a unit goes from extractor to verifier on its own, and the aligner runs once they are all through. Then come
the steps, if a model or a role of the user's is to add anything. A question adds `research` ahead of the aligner.
`calling` decides about calls to a model.

The result of a job in code may arrive late, twice or never. A success counts while its job is open, from whichever
attempt. A failure counts only for the current attempt. A job that stays silent is sent again without using up a retry,
because a long queue looks just like a lost message; the task's time limit ends that.
"""

from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from swarm.config.settings import Settings
from swarm.coordinator import call_lifecycle
from swarm.coordinator import events as ev
from swarm.coordinator.events import Event, Timing
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import OpenJob, Run, apply
from swarm.playbooks import audit, fields, outcome, steps, summary
from swarm.playbooks.library import Library
from swarm.playbooks.research import approvals, results, tool_calls, waves
from swarm.protocol import Control, Malformed
from swarm.state.calls import Fault
from swarm.state.convergence import Stop, check_round, check_time
from swarm.state.failure import Failure

RESEND_MARGIN_SECONDS = 15.0


@dataclass(frozen=True, slots=True)
class Now:
    spent: float  # Seconds on the task's clock, which stands still while no coordinator runs the task.
    at: str  # The time of day.


@dataclass(frozen=True, slots=True)
class Tick:
    pass


@dataclass(frozen=True, slots=True)
class Cancel:
    pass


@dataclass(frozen=True, slots=True)
class Succeeded:
    job: str
    attempt: int
    reply: audit.Output
    timing: Timing


@dataclass(frozen=True, slots=True)
class Failed:
    job: str
    attempt: int
    failure: Failure
    timing: Timing


@dataclass(frozen=True, slots=True)
class Retry:
    settings: Settings


Message = Tick | Cancel | Retry | Control | Succeeded | Failed | call_lifecycle.Message


def step(run: Run, library: Library, message: Message, now: Now) -> list[Event]:
    """Decide and apply a message, and then all that follows from it."""
    happened: list[Event] = []
    while events := decide(run, library, message, now):
        for event in events:
            apply(run, event)
        happened += events
        message = Tick()
    return happened


def decide(run: Run, library: Library, message: Message, now: Now) -> list[Event]:
    if run.is_finished:
        if isinstance(message, Retry) and not run.opened.invalid:
            return [ev.TaskReopened(settings=message.settings, at=now.spent)]
        return []
    match message:
        case Cancel():
            return _cut_short(run, library, now, Stop.CANCELLED, "It was cancelled by request.")
        case Control():
            return approvals.decided(run, message, now.at)
        case Succeeded() | Failed():
            return _on_result(run, library, message, now) if message.job in run.open else []
        case (
            call_lifecycle.Offer()
            | call_lifecycle.Remembered()
            | call_lifecycle.Answered()
            | call_lifecycle.Unstarted()
            | call_lifecycle.Unsendable()
        ):
            return call_lifecycle.decide(run, library, message, now.spent, now.at)
    if late := check_time(now.spent - run.earlier_seconds, run.opened.settings.budget.max_seconds):
        return _cut_short(run, library, now, *late)
    if run.question and len(library.documents) < len(run.read):
        return []  # Research goes on from a source's text, which the shell has yet to load.
    if expired := approvals.expired(run, now.at):
        return expired
    if run.is_idle:
        return _next_stage(run, library, now)
    return call_lifecycle.hopeless(run, library, now.spent, now.at) or _dispatch(run, now)


def timeout_of(run: Run, job: Job) -> float:
    return tool_calls.limits(run, job)[0] if job.kind == "tool" else run.role(job.role).timeout_seconds


def _on_result(run: Run, library: Library, message: Succeeded | Failed, now: Now) -> list[Event]:
    entry = run.open[message.job]
    job = entry.job
    if isinstance(message, Failed):
        failure = message.failure
    else:
        try:
            verdicts = audit.on_reply(run, library, job, message.reply, now.at)
            return [ev.JobDone(job=job.id, role=job.role, timing=message.timing, verdicts=tuple(verdicts))]
        except Malformed as error:
            failure = Failure(code="bad_output", message=f"The {job.role}'s output is not valid: {error}.", retry=True)
    if entry.retrying or message.attempt != entry.attempt:
        return []
    retry_at = _retry_at(run, entry, now) if failure.retry else None
    verdicts = audit.on_failure(run, library, job, failure, now.at) if retry_at is None else []
    return [
        ev.JobFailed(
            job=job.id,
            role=job.role,
            timing=message.timing,
            failure=failure,
            retry_at=retry_at,
            verdicts=tuple(verdicts),
        )
    ]


def _retry_at(run: Run, entry: OpenJob, now: Now) -> float | None:
    dispatch = run.opened.settings.dispatch
    if entry.attempt > (tool_calls.limits(run, entry.job)[1] if entry.job.kind == "tool" else dispatch.retries):
        return None
    return now.spent + dispatch.retry_seconds * 2.0 ** (entry.attempt - 1)


def _dispatch(run: Run, now: Now) -> list[Event]:
    due = [(entry.job, entry.attempt + entry.retrying) for entry in run.open.values() if entry.due <= now.spent]
    room = max(0, run.opened.settings.dispatch.window - len(run.open))
    fresh = [(job, 1) for job in islice(run.waiting.values(), room)]
    return [
        ev.JobSent(job=job.id, attempt=attempt, resend_at=now.spent + timeout_of(run, job) + RESEND_MARGIN_SECONDS)
        for job, attempt in due + fresh
    ]


def _next_stage(run: Run, library: Library, now: Now) -> list[Event]:
    if run.stopped:
        # With no model at work on it, the summarizer's job failed or was never sent, so the report is made here.
        return [summary.go_on(run) if "summarizer" in run.started else summary.in_place(run)]
    if run.opened.invalid:
        return [_failure(run.opened.invalid)]
    if run.round == run.earlier_rounds:
        if jobs := audit.reading_jobs(run):
            return [ev.JobsQueued(jobs=jobs)]
        if not (run.audited or run.is_researching):
            return [_failure(outcome.no_source(run))]
    elif run.round > len(run.new_facts):
        if not run.stage and (events := waves.advance(run, library, now.spent, now.at)) is not None:
            return events
        if jobs := audit.closing_jobs(run):
            return [ev.JobsQueued(jobs=jobs)]
        if linked := _linked(run, library):
            return linked
        ended = ev.RoundEnded(new_facts=len(run.store.known) - sum(run.new_facts))
        return [steps.next_stage(run, library, now.spent) or ended]
    elif verdict := _verdict(run):
        stopped = outcome.stopping(run, *verdict)
        if run.role("summarizer").model:
            return [replace(stopped, writing_from=now.spent)]
        return [replace(stopped, jobs=(Job(id=f"summarize{run.retries or ''}", role="summarizer"),))]
    return [audit.next_round(run, library)]


def _linked(run: Run, library: Library) -> list[Event]:
    """What the fields and the question come to, where the facts have changed."""
    return [event for event in (fields.linking(run, library), results.ranking(run, library)) if event]


def _verdict(run: Run) -> tuple[Stop, str] | None:
    unfunded = min((why.message for _, why in run.failed.values() if why.code == Fault.UNFUNDED), default=None)
    new_facts = run.new_facts[run.earlier_rounds :]
    return check_round(outcome.coverage(run), new_facts, run.opened.settings.budget.max_rounds, unfunded)


def _cut_short(run: Run, library: Library, now: Now, stop: Stop, reason: str) -> list[Event]:
    """End without waiting for any worker, since there may be none."""
    if run.stopped and run.is_idle:
        return _next_stage(run, library, now)
    stopped = replace(run.stopped or outcome.stopping(run, stop, reason), jobs=(), writing_from=None)
    return [*call_lifecycle.abandon(run, now.spent), *_linked(run, library), stopped]


def _failure(error: Failure) -> Event:
    return ev.TaskStopped(stop=Stop.FAILED, reason=error.message, error=error)
