"""The order of a task's stages: reading, then rounds, then its report.

A stage ends when no job is waiting or open. Within a round each unit goes from the extractor to the verifier on its
own, and the aligner runs once all are through. Then come the steps, if a model or a custom role is to add anything. A
question adds `research` ahead of the aligner.
"""

from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.events import Event
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import CodeJob, Now, Playbook
from swarm.coordinator.task_state import Run
from swarm.playbooks import audit, fields, labels, outcome, reading, steps, summary
from swarm.playbooks.batches import Batch
from swarm.playbooks.kinds import CODE_JOBS, MODEL_CALLS
from swarm.playbooks.prompted_call import PromptedCall
from swarm.playbooks.research import approvals, waves
from swarm.protocol import Control
from swarm.state.calls import Fault
from swarm.state.convergence import Stop, check_round
from swarm.state.failure import Failure


class Stages(Playbook):
    def code_job(self, job: Job) -> CodeJob:
        single = CODE_JOBS[job.kind or job.role]
        return Batch(self.run, self.library, job, single) if job.parts else single(self.run, self.library, job)

    def model_call(self, job: Job) -> PromptedCall:
        return MODEL_CALLS[job.kind](self.run, self.library, job)

    def next_stage(self, now: Now) -> list[Event]:
        run = self.run
        if run.stopped:
            # With no model at work on it, the summarizer's job failed or was never sent, so the report is made here.
            return [summary.go_on(run) if "summarizer" in run.started else summary.in_place(run)]
        if run.opened.invalid:
            return [_failure(run.opened.invalid)]
        if run.round == run.earlier_rounds:
            if jobs := reading.reading_jobs(run):
                return [ev.JobsQueued(jobs=jobs)]
            if not (run.audited or run.is_researching):
                return [_failure(outcome.no_source(run))]
        elif run.round > len(run.new_facts):
            return self._within_round(now)
        elif verdict := _verdict(run):
            stopped = outcome.stopping(run, *verdict)
            if run.role("summarizer").model:
                return [replace(stopped, writing_from=now.spent)]
            return [replace(stopped, jobs=(Job(id=f"summarize{run.retries or ''}", role="summarizer"),))]
        return [audit.next_round(run, self.library)]

    def meanwhile(self, now: Now) -> list[Event]:
        return labels.ahead(self.run, self.library, now.spent)

    def cut_short(self, stop: Stop, reason: str) -> list[Event]:
        stopped = replace(self.run.stopped or outcome.stopping(self.run, stop, reason), jobs=(), writing_from=None)
        return [*fields.without_job(self.run, self.library), stopped]

    def on_control(self, control: Control, now: Now) -> list[Event]:
        return approvals.decided(self.run, control, now.at)

    def overdue(self, now: Now) -> list[Event]:
        return approvals.expired(self.run, now.at)

    def _within_round(self, now: Now) -> list[Event]:
        run, library = self.run, self.library
        if not run.stage and (events := waves.advance(run, library, now.spent, now.at)) is not None:
            return events
        if jobs := audit.closing_jobs(run):
            return [ev.JobsQueued(jobs=jobs)]
        if linked := fields.go_on(run, library):
            return [*linked]
        ended = ev.RoundEnded(new_facts=len(run.store.known) - sum(run.new_facts))
        return [steps.next_stage(run, library, now.spent) or ended]


def _verdict(run: Run) -> tuple[Stop, str] | None:
    unfunded = min((why.message for _, why in run.failed.values() if why.code == Fault.UNFUNDED), default=None)
    new_facts = run.new_facts[run.earlier_rounds :]
    return check_round(outcome.coverage(run), new_facts, run.opened.settings.budget.max_rounds, unfunded)


def _failure(error: Failure) -> Event:
    return ev.TaskStopped(stop=Stop.FAILED, reason=error.message, error=error)
