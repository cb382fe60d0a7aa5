"""The report's jobs: written by code alone, or by the summarizer's model one call at a time."""

from itertools import islice
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome
from swarm.playbooks.prompted_call import PromptedCall
from swarm.playbooks.research import short_answer
from swarm.protocol import Malformed, decode
from swarm.roles.models.prompts import Ask
from swarm.roles.summarizer import summarize
from swarm.state import work
from swarm.state.calls import Fault
from swarm.state.failure import Failure
from swarm.state.store import FactStore
from swarm.state.work import SummarizeInput

if TYPE_CHECKING:  # Slow to import, and needed only with a model.
    from swarm.roles.summarizer.model_summary import SummaryLimits, SummaryWriter

MIN_BYTES, MIN_TOKENS = 600, 400
# A task's facts stand still from its stop to its report, so they are ranked once and not for each call.
_WRITINGS: WeakKeyDictionary[FactStore, tuple[ev.TaskStopped | None, "SummaryWriter"]] = WeakKeyDictionary()


class Summarize(CodeJob):
    def input(self) -> SummarizeInput:
        return job_input(self.run)

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        report = decode(output.data, work.Report)
        if not self.run.store.ids().issuperset(report.cited):
            raise Malformed("It cites a fact that is not in the store")
        return [ev.ReportWritten(report=report)]


class Write(PromptedCall):
    """One call of the summarizer's model. `SummaryWriter` takes its faults too, and drops facts by itself."""

    def ask(self, model: str | None = None) -> Ask:
        due = _writing(self.run).due(dict(islice(self.run.answers.items(), self.job.answers)))
        assert isinstance(due, dict)
        return due[self.job.about]

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        return [ev.SummaryAnswered(key=self.job.about, reply=msgspec.json.encode(content).decode())]

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        return [*super().on_failure(failure, at), *self.shrink(Fault(failure.code))]

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        return [ev.SummaryAnswered(key=self.job.about, fault=fault)]


def job_input(run: Run) -> SummarizeInput:
    key_facts = run.opened.settings.report.key_facts
    return SummarizeInput(
        result=outcome.result(run), key_facts=key_facts, language=run.language, dictionary=run.dictionary
    )


def in_place(run: Run) -> ev.ReportWritten:
    return ev.ReportWritten(report=summarize(job_input(run)))


def go_on(run: Run) -> ev.Verdict | ev.TaskStopped:
    if run.question and run.opened.settings.research.answer == "short":
        return short_answer.go_on(run) or short_answer.stall(run) or in_place(run)
    writing = _writing(run)
    if not isinstance(due := writing.due(run.answers), dict):
        report = writing.report(job_input(run), due)
        if report.unwritten and not any(job.kind == "write" for job, _ in run.failed.values()):
            why = Failure(code=Fault.BAD_REPLY, message="The model wrote no sentence that passed the checks.")
            return ev.GivenUp(job=Job(id="write", role="summarizer", kind="write"), failure=why)
        return ev.ReportWritten(report=report)
    jobs = (
        Job(id=f"write{run.retries or ''}-{key}", role="summarizer", kind="write", about=key, answers=len(run.answers))
        for key in due
    )
    return ev.JobsQueued(jobs=tuple(jobs))


def _writing(run: Run) -> "SummaryWriter":
    from swarm.roles.summarizer.model_summary import SummaryWriter

    stopped, writing = _WRITINGS.get(run.store, (None, None))
    if writing is None or stopped is not run.stopped or writing.room != room(run):
        writing = SummaryWriter(job_input(run), room(run))
        _WRITINGS[run.store] = run.stopped, writing
    return writing


def room(run: Run) -> "SummaryLimits":
    """From the share that was held back, not from what is left, so that the same facts make the same requests."""
    from swarm.roles.summarizer.model_summary import SummaryLimits

    budget, role = run.opened.settings.budget, run.role("summarizer")
    assert role.model
    context = run.opened.settings.options(role.model).context_tokens
    held_back = int(budget.max_tokens * budget.summary_share)
    funds = min(role.budget.max_tokens or budget.max_tokens, held_back or budget.max_tokens)
    return SummaryLimits(
        input_bytes=max(MIN_BYTES, min(context, funds // 4)),  # A token is two bytes or more.
        output_tokens=min(role.max_output_tokens, max(MIN_TOKENS, min(context, funds // 3))),
    )
