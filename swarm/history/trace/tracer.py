"""Folds a task's events into its jobs and their attempts. It does no I/O."""

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.call_lifecycle import ABANDONED, UNSTARTED
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run, apply
from swarm.history.trace.outcomes import is_trouble
from swarm.history.trace.schema import OPEN, Attempt, JobTrace
from swarm.history.trace.sections import Outline
from swarm.playbooks.research.tool_calls import job_of
from swarm.runtime.task_log import LogEntry
from swarm.state.calls import Reply
from swarm.state.failure import Failure


class Tracer:
    def __init__(self, task_id: str, opened: ev.TaskOpened) -> None:
        self.run = Run(task_id, opened)
        self.outline = Outline()
        self.jobs: dict[str, JobTrace] = {}
        self.texts: dict[str, msgspec.Raw] = {}  # Undecoded, since few views need them.
        self.unit_sources: dict[str, str] = {}
        self.spent = 0.0
        self._entry = 0
        self._ready: dict[str, float] = {}  # Since when each job has waited to be sent.
        self._turns: dict[str, str] = {}  # By thread, its latest.
        self._bringers: dict[str, str] = {}  # By source, the tool call that brought it.

    def begin(self, entry: LogEntry) -> None:
        self._entry, self.spent = entry.number, entry.spent
        self.texts |= entry.texts

    def take(self, event: ev.Event) -> None:
        apply(self.run, event)
        match event:
            case ev.JobSent():
                job = self.jobs[event.job]
                if job.state == "sent":
                    job.attempts[-1].resent += 1
                else:
                    self._sent(job, event.attempt)
            case ev.CallSent():
                attempt = self._sent(self.jobs[event.job], event.attempt)
                attempt.model, attempt.request_hash = event.model, event.request
            case ev.JobDone():
                job = self.jobs[event.job]
                if job.state != "sent":  # An attempt that was given up for lost has answered after all.
                    self._sent(job, job.attempts[-1].number)
                self._ended(job, "done", event.timing, None)
                self._settle(job, "done", event.verdicts)
            case ev.JobFailed():
                self._ended(job := self.jobs[event.job], event.failure.code, event.timing, event.failure)
                job.failure = event.failure if event.retry_at is None else None
                self._settle(job, "failed" if job.failure else "retrying", event.verdicts)
            case ev.CallEnded():
                self._call_ended(self.jobs[event.job], event)
            case ev.CallDropped():
                self._settle(self.jobs[event.job], "dropped", event.verdicts)
            case _:
                self._follow(event, None)

    def _sent(self, job: JobTrace, number: int) -> Attempt:
        held = self.spent - self._ready.pop(job.id, self.spent)
        job.attempts.append(Attempt(number=number, sent=self.spent, entry=self._entry, held_seconds=held))
        job.state = "sent"
        return job.attempts[-1]

    def _ended(self, job: JobTrace, outcome: str, timing: ev.Timing, failure: Failure | None) -> None:
        attempt = job.attempts[-1]
        attempt.outcome, attempt.failure, attempt.entry = outcome, failure, self._entry
        attempt.queue_seconds, attempt.run_seconds = timing.queue_seconds, timing.run_seconds

    def _call_ended(self, job: JobTrace, event: ev.CallEnded) -> None:
        record, failure = event.record, None
        outcome = "cached" if record.charge.cached else "done"
        if record.charge.cached:  # Nothing was sent.
            self._sent(job, record.attempt)
        if record.status in (UNSTARTED, ABANDONED):
            outcome = record.status
        elif record.status != ev.ANSWERED:
            outcome, failure = record.status, self._fault(event)
        self._ended(job, outcome, record.timing, failure)
        attempt = job.attempts[-1]
        attempt.model, attempt.charge = record.model, record.charge
        attempt.request_hash, attempt.reply_hash = record.request, record.reply
        is_given_up = any(isinstance(verdict, ev.GivenUp) for verdict in event.verdicts)
        state = "retrying" if event.again else "failed" if is_given_up else "split" if failure else "done"
        self._settle(job, state, event.verdicts)

    def _fault(self, event: ev.CallEnded) -> Failure:
        text = self.texts.get(event.record.reply or "")
        reply = msgspec.json.decode(text, type=Reply) if text else Reply()
        complaint = event.again.complaint if event.again and not reply.fault else ""
        return Failure(
            code=event.record.status,
            message=reply.message or complaint,
            retry=bool(event.again),
            detail=reply.detail or None,
        )

    def _settle(self, job: JobTrace, state: str, verdicts: tuple[ev.Verdict, ...]) -> None:
        job.state = state
        if state == "retrying":
            self._ready[job.id] = self.spent
        else:
            job.ended = self.spent
        for verdict in verdicts:
            self._follow(verdict, job)
            self._record(job, verdict)

    def _follow(self, event: ev.Event, by: JobTrace | None) -> None:
        """`by` is the job whose end brought it about. What research decides between turns goes to the last turn."""
        if isinstance(event, ev.TaskStopped | ev.ReportWritten):
            self._abandon()
        self.outline.follow(event)
        match event:
            case ev.JobsQueued() | ev.RoundStarted() | ev.StageStarted() | ev.CallsBegun() | ev.TaskStopped():
                for job in event.jobs:
                    self._queue(job, by.id if by else self._bringers.get(job.about) if job.role == "reader" else None)
            case ev.SourceRead():
                for unit in event.units:
                    self.unit_sources.setdefault(unit, event.source)
            case ev.GivenUp():
                if event.job.id not in self.jobs:  # The summary as a whole.
                    self._queue(event.job, None)
                    self._settle(self.jobs[event.job.id], "dropped", ())
                self.jobs[event.job.id].failure = event.failure
            case ev.ProposalsJudged() if by is None and event.statements:
                self._record(self.jobs[event.statements[0].evidence.job], event)
            case rev.TurnTaken():
                self._turns[event.thread] = event.job
            case rev.Observed() | rev.ThreadEnded() if by is None and event.thread in self._turns:
                self._record(self.jobs[self._turns[event.thread]], event)
            case rev.ActionsAsked():
                for action in event.actions:
                    self._queue(job_of(action.id), event.search or self._turns[event.thread])
                    self._act(action.id)
            case rev.ActionDecided() | rev.ActionEnded():
                self._act(event.action)
            case rev.ActionsSourced():
                for name, source in event.sources.items():
                    self._bringers.setdefault(source, name)
                    self._act(name)

    def _record(self, job: JobTrace, verdict: ev.Verdict) -> None:
        job.verdicts.append(verdict)
        job.is_troubled |= is_trouble(verdict)

    def _queue(self, order: Job, after: str | None) -> None:
        self._ready[order.id] = self.spent
        if job := self.jobs.get(order.id):
            job.state, job.ended = "queued", None
            return
        action = self.run.research.actions.get(order.id if order.kind == "tool" else after or "")
        self.outline.place(order, order.about if order.kind == "turn" else action.thread if action else None)
        self.jobs[order.id] = JobTrace(
            id=order.id,
            role=order.role,
            kind=order.kind or "code",
            round=self.run.round,
            after=after,
            queued=self.spent,
            order=order,
        )

    def _act(self, name: str) -> None:
        """A tool call's status is the last word on its job: a tool that answers with an error has failed."""
        job = self.jobs[name]
        job.action = action = self.run.research.actions[name]
        job.state, job.failure = "queued" if action.status == "running" else action.status, action.failure
        if job.state not in OPEN and job.ended is None:
            job.ended = self.spent
        if job.state == "failed" and not job.attempts:
            job.state = "dropped"
        elif action.failure and job.attempts and job.attempts[-1].outcome == "done":
            job.attempts[-1].outcome, job.attempts[-1].failure = action.failure.code, action.failure

    def _abandon(self) -> None:
        for job in (job for job in self.jobs.values() if job.state in OPEN):
            if job.action:
                job.action = self.run.research.actions[job.id]
            job.state, job.ended = "unknown" if job.action and job.action.status == "unknown" else ABANDONED, self.spent
            if job.attempts and not job.attempts[-1].outcome:
                job.attempts[-1].outcome = ABANDONED
