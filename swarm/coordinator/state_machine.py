"""The coordinator's state machine: it takes a message and the task's state, and returns events.

It sends and retries jobs, and enforces the time limit. `call_lifecycle` does the same for model calls. When no job is
left, the playbook says what comes next.

The result of a job in code may arrive late, twice or never. A success counts while its job is open, from whichever
attempt. A failure counts only for the current attempt. A job that stays silent is sent again without using up a retry,
unless it is known to wait in its queue; the task's time limit ends that.
"""

from itertools import islice

from msgspec import Struct

from swarm.config.settings import Settings
from swarm.coordinator import call_lifecycle
from swarm.coordinator import events as ev
from swarm.coordinator.events import Event, Timing
from swarm.coordinator.playbook import Now, Output, Playbook
from swarm.coordinator.task_state import apply
from swarm.protocol import Control, Malformed
from swarm.state.convergence import Stop, check_time
from swarm.state.failure import Failure

RESEND_MARGIN_SECONDS = 15.0


class Tick(Struct, frozen=True):
    pass


class Cancel(Struct, frozen=True):
    pass


class Succeeded(Struct, frozen=True):
    job: str
    attempt: int
    reply: Output
    timing: Timing


class Failed(Struct, frozen=True):
    job: str
    attempt: int
    failure: Failure
    timing: Timing


class Retry(Struct, frozen=True):
    settings: Settings


Message = Tick | Cancel | Retry | Control | Succeeded | Failed | call_lifecycle.Message


def step(playbook: Playbook, message: Message, now: Now) -> list[Event]:
    """Decide and apply a message, and then all that follows from it."""
    happened: list[Event] = []
    while events := decide(playbook, message, now):
        for event in events:
            apply(playbook.run, event)
        happened += events
        message = Tick()
    return happened


def decide(playbook: Playbook, message: Message, now: Now) -> list[Event]:
    run = playbook.run
    if run.is_finished:
        if isinstance(message, Retry) and not run.opened.invalid:
            return [ev.TaskReopened(settings=message.settings, at=now.spent)]
        return []
    match message:
        case Cancel():
            return _cut_short(playbook, now, Stop.CANCELLED, "It was cancelled by request.")
        case Control():
            return playbook.on_control(message, now)
        case Succeeded() | Failed():
            return _on_result(playbook, message, now) if message.job in run.open else []
        case (
            call_lifecycle.Offer()
            | call_lifecycle.Remembered()
            | call_lifecycle.Answered()
            | call_lifecycle.Unstarted()
            | call_lifecycle.Unsendable()
        ):
            return call_lifecycle.decide(playbook, message, now.spent, now.at)
    if late := check_time(now.spent - run.earlier_seconds, run.opened.settings.budget.max_seconds):
        return _cut_short(playbook, now, *late)
    if (run.question or run.is_idle) and len(playbook.library.documents) < len(run.read):
        return []  # What comes next depends on a source's text, which the shell has yet to load.
    if expired := playbook.overdue(now):
        return expired
    if early := playbook.meanwhile(now):
        return early
    if run.is_idle:
        return playbook.next_stage(now)
    return call_lifecycle.hopeless(playbook, now.spent, now.at) or _dispatch(playbook, now)


def _on_result(playbook: Playbook, message: Succeeded | Failed, now: Now) -> list[Event]:
    entry = playbook.run.open[message.job]
    job, handler = entry.job, playbook.code_job(entry.job)
    if isinstance(message, Failed):
        failure = message.failure
    else:
        try:
            verdicts = handler.on_output(message.reply, now.at)
            return [ev.JobDone(job=job.id, role=job.role, timing=message.timing, verdicts=tuple(verdicts))]
        except Malformed as error:
            failure = Failure(code="bad_output", message=f"The {job.role}'s output is not valid: {error}.", retry=True)
    if entry.retrying or message.attempt != entry.attempt:
        return []
    is_last = not failure.retry or entry.attempt > handler.retries
    backoff = playbook.run.opened.settings.dispatch.retry_seconds * 2.0 ** (entry.attempt - 1)
    return [
        ev.JobFailed(
            job=job.id,
            role=job.role,
            timing=message.timing,
            failure=failure,
            retry_at=None if is_last else now.spent + backoff,
            verdicts=tuple(handler.on_failure(failure, now.at)) if is_last else (),
        )
    ]


def _dispatch(playbook: Playbook, now: Now) -> list[Event]:
    run, earliest = playbook.run, now.spent + RESEND_MARGIN_SECONDS
    late = (entry for entry in run.open.values() if entry.due <= now.spent)
    due = [(e.job, e.attempt + e.retrying) for e in late if e.retrying or e.job.id not in now.not_lost]
    room = max(0, run.opened.settings.dispatch.window - len(run.open))
    fresh = [(job, 1) for job in islice(run.waiting.values(), room)]
    return [
        ev.JobSent(job=job.id, attempt=attempt, resend_at=earliest + playbook.code_job(job).timeout_seconds)
        for job, attempt in due + fresh
    ]


def _cut_short(playbook: Playbook, now: Now, stop: Stop, reason: str) -> list[Event]:
    if playbook.run.stopped and playbook.run.is_idle:
        return playbook.next_stage(now)
    return [*call_lifecycle.abandon(playbook.run, now.spent), *playbook.cut_short(stop, reason)]
