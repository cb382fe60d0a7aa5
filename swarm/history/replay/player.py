"""Drives the coordinator's core through a recording. Jobs in code run again, and all else is looked up.

Each recorded result is a cue: at the recorded time, that job takes its next step. So results arrive in their old
order, and a task that a limit or a cancel cut short is cut at the same point.

Code that has changed makes jobs that have no cue. They are done when the next cue's job cannot be reached without
them, and at the end. A reply is given only to the very request that it answered.
"""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator

import msgspec
from msgspec.structs import replace

from swarm.bus.ports import Blobs, sha256
from swarm.config.settings import Settings
from swarm.coordinator import call_lifecycle
from swarm.coordinator import events as ev
from swarm.coordinator.call_state import Call
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Now, Output
from swarm.coordinator.research_events import ActionDecided
from swarm.coordinator.state_machine import Cancel, Failed, Message, Retry, Succeeded, Tick, step
from swarm.coordinator.task_state import fold
from swarm.history.replay.recording import Outcome, RecordedAttempt, Recording, outside, use_of
from swarm.playbooks.research import approvals
from swarm.playbooks.stages import Stages
from swarm.protocol import Control
from swarm.roles.models.prompts import BadPrompt
from swarm.runtime.task_log import LogEntry
from swarm.runtime.task_runner import load_documents
from swarm.state.budget import Fit
from swarm.state.calls import Fault, Reply, Tokens
from swarm.state.convergence import Stop
from swarm.state.failure import Failure

Work = Callable[[CodeJob], Awaitable[Outcome]]  # Does a job in code.
UNRECORDED = Failure(code=Fault.LOST, message="The recording has no reply to this request.")
IDLE_SECONDS = 1.0


class Player:
    def __init__(self, recording: Recording, blobs: Blobs, work: Work, adjust: Callable[[Settings], Settings]) -> None:
        first, opened = recording.entries[0], recording.opened
        run = fold(recording.run.task_id, [replace(opened, settings=adjust(opened.settings)), *first.events[1:]])
        assert run
        self.run = run
        self.events: list[ev.Event] = []
        self.unrecorded: set[str] = set()  # The jobs that asked for what the recording lacks.
        self._recording = recording
        self._blobs = blobs
        self._work = work
        self._adjust = adjust
        self._library = Library()
        self._playbook = Stages(run, self._library)
        self._now = Now(first.spent, first.at)
        self._cued = Counter(job for event in recording.events() if (job := self._cue(event)))

    async def play(self) -> None:
        await load_documents(self.run, self._library, self._blobs)
        for entry in self._recording.entries[1:]:
            await self._follow(entry)
        await self._finish()

    def _cue(self, event: ev.Event) -> str | None:
        """A failure in code that was tried again is no cue, since the job is done only once."""
        match event:
            case ev.JobFailed() if event.retry_at is not None and event.job not in self._recording.taped:
                return None
            case ev.CallEnded() if event.record.status == call_lifecycle.ABANDONED:
                return None
            case ev.JobDone() | ev.JobFailed() | ev.CallSent() | ev.CallEnded():
                return event.job
        return None

    async def _follow(self, entry: LogEntry) -> None:
        if not entry.events:
            return None
        if isinstance(reopened := entry.events[0], ev.TaskReopened):
            await self._finish()
            self._now = Now(entry.spent, entry.at)
            return await self._tell(Retry(self._adjust(reopened.settings)))
        self._now = Now(max(entry.spent, self._now.spent), entry.at)
        for event in entry.events:
            if job := self._cue(event):
                await self._reach(job)
                self._cued[job] -= 1
            elif isinstance(event, ev.CallDropped) and self.run.calls.find(event.job):
                await self._tell(Tick())
                await self._advance(event.job)
            elif isinstance(event, ActionDecided) and event.status != "expired":
                await self._decide(event.action)
            elif isinstance(event, ev.TaskStopped) and self._is_cut(event):
                await self._tell(Cancel())
        return await self._tell(Tick())

    def _is_cut(self, stopped: ev.TaskStopped) -> bool:
        """A task that is cut while its report is being written stops a second time, with nothing left to do."""
        is_bare = not stopped.jobs and stopped.writing_from is None
        return stopped.stop is Stop.CANCELLED or (is_bare and self.run.stopped is not None)

    async def _reach(self, job: str) -> None:
        if await self._advance(job):
            return
        await self._tell(Tick())
        while not await self._advance(job) and await self._advance_any(but=self._cued):
            pass

    async def _finish(self) -> None:
        while not self.run.is_finished:
            await self._tell(Tick())
            if await self._advance_any(but=Counter()):
                continue
            for action in list(self.run.research.waiting):
                await self._decide(action, or_deny=True)
            self._now = Now(self._now.spent + IDLE_SECONDS * (not self.run.is_idle), self._now.at)

    async def _advance_any(self, but: Counter[str]) -> bool:
        job = next((job for job in self._ready() if but[job] <= 0), None)
        return job is not None and await self._advance(job)

    def _ready(self) -> Iterator[str]:
        yield from (job for job, entry in self.run.open.items() if not entry.retrying)
        yield from (call.job.id for call in self.run.calls.in_flight())
        if call := call_lifecycle.next_call(self.run, self._now.spent):
            yield call.job.id

    async def _advance(self, job_id: str) -> bool:
        """False if the job can take no step now."""
        run, message = self.run, None
        if (entry := run.open.get(job_id)) and not entry.retrying:
            message = await self._result(entry.job, entry.attempt)
        elif (call := run.calls.find(job_id)) and call.job.role in run.started:
            message = self._answer(call.sent) if call.sent else self._offer(call)
        before = len(self.events)
        if message:
            await self._tell(message)
        return len(self.events) > before

    async def _result(self, job: Job, attempt: int) -> Message:
        if key := outside(self.run, job):
            outcome = self._recording.outcomes.take(key) or self._lacking(job.id)
        else:
            outcome = await self._work(self._playbook.code_job(job))
            outcome = replace(outcome, retry=False) if isinstance(outcome, Failure) else outcome
        if isinstance(outcome, Failure):
            return Failed(job.id, attempt, outcome, ev.Timing())
        if isinstance(outcome, bytes) and job.role == "reader":
            outcome = await self._blobs.put(self.run.task_id, outcome)
        if isinstance(outcome, bytes):
            return Succeeded(job.id, attempt, Output(job.role, outcome), ev.Timing())
        reply = Output(job.role, await self._blobs.get(self.run.task_id, outcome), outcome)
        return Succeeded(job.id, attempt, reply, ev.Timing())

    def _offer(self, call: Call) -> Message:
        recording, job = self._recording, call.job.id
        try:
            request = call_lifecycle.request_for(self._playbook, call)
        except BadPrompt as error:
            return call_lifecycle.Unsendable(job, Failure(code=Fault.SETTING, message=str(error)))
        offer = call_lifecycle.Offer(job, request, sha256(msgspec.json.encode(request)))
        attempt = recording.attempts.peek((job, offer.blob)) or recording.answers.get(offer.blob)
        if attempt and attempt.is_cached and attempt.reply:
            recording.attempts.take((job, offer.blob))
            return call_lifecycle.Remembered(offer, attempt.reply, "")
        if (
            attempt
            or (job, offer.blob) in recording.sent
            or call_lifecycle.fit(self.run, call, request)[0] is Fit.NEVER
        ):
            return offer
        return call_lifecycle.Unsendable(job, recording.rationed.get(job) or self._lacking(job))

    def _answer(self, sent: ev.CallSent) -> Message:
        recording = self._recording
        attempt = recording.attempts.take((sent.job, sent.request)) or recording.answers.get(sent.request)
        attempt = attempt or RecordedAttempt(
            Reply(fault=Fault.REJECTED, message=self._lacking(sent.job).message, tokens=Tokens())
        )
        if attempt.reply is None:
            return call_lifecycle.Unstarted(sent.job, sent.attempt)
        return call_lifecycle.Answered(sent.job, sent.attempt, attempt.reply, is_held=attempt.is_held)

    async def _decide(self, action: str, *, or_deny: bool = False) -> None:
        state = self.run.research
        if not (approval := dict(zip(state.waiting, approvals.waiting(self.run), strict=True)).get(action)):
            return
        if made := self._recording.decisions.take(use_of(state.actions[action])):
            control = Control(action="approve", approval=approval.id, by=made.by, signature=made.signature)
            await self._tell(control if made.status == "running" else replace(control, action="deny"))
        if or_deny and action in state.waiting:
            self._lacking(action)
            await self._tell(Control(action="deny", approval=approval.id))

    def _lacking(self, job: str) -> Failure:
        self.unrecorded.add(job)
        return UNRECORDED

    async def _tell(self, message: Message) -> None:
        self.events += step(self._playbook, message, self._now)
        await load_documents(self.run, self._library, self._blobs)
