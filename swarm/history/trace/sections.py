"""Assigns each job to a section of the trace's tree."""

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.history.trace.schema import Section, SectionKind
from swarm.state.phrases import count


class Outline:
    def __init__(self) -> None:
        self.sections: list[Section] = []
        self._top = self.sections  # Or those of the latest retry.
        self._retries = self._stages = 0
        self._phase: Section | None = None  # The reading, a round or the report.
        self._stage: Section | None = None
        self._research: Section | None = None
        self._threads: dict[str, Section] = {}

    def follow(self, event: ev.Event) -> None:
        match event:
            case ev.TaskReopened():
                self._retries += 1
                self._top = _added(self.sections, "retry", f"Retry {self._retries}").sections
                self._phase = self._stage = self._research = None
            case ev.RoundStarted():
                self._begin("round", f"Round {event.number}")
            case ev.RoundEnded() if self._phase:
                self._phase.outcome = count(event.new_facts, "new fact")
            case ev.TaskStopped() if not (self._phase and self._phase.kind == "report"):
                self._begin("report", "Report")
            case ev.ReportWritten() if self._phase and not self._phase.jobs:
                self._phase.outcome = "written by the coordinator, in code"
            case ev.StageStarted() if self._phase:
                self._stages += 1
                self._stage = _added(self._phase.sections, "stage", f"Stage {self._stages}: {', '.join(event.roles)}")
            case rev.ResearchBegun() if self._phase:
                self._research = _added(self._phase.sections, "research", "Research")
            case rev.PlanAdopted() if self._research:
                for sub in event.plan.questions:
                    title = f'Thread {sub.id} "{sub.question}"'
                    self._threads[sub.id] = _added(self._research.sections, "thread", title)
            case rev.ThreadEnded():
                self._threads[event.thread].outcome = _ending(event)

    def place(self, job: Job, thread: str | None) -> None:
        self._section(job, thread).jobs.append(job.id)

    def _section(self, job: Job, thread: str | None) -> Section:
        phase = self._phase or self._begin("reading", "Reading")
        if thread and phase.kind == "round":
            return self._threads[thread]
        if phase.kind != "round" or self._stage:
            return self._stage or phase
        if job.role == "aligner":
            return _last(phase, "comparison")
        if self._research and job.is_research:
            return self._research
        return _last(self._research or phase, "extraction")

    def _begin(self, kind: SectionKind, title: str) -> Section:
        self._phase, self._stage, self._research, self._stages = _added(self._top, kind, title), None, None, 0
        return self._phase


def _added(sections: list[Section], kind: SectionKind, title: str) -> Section:
    sections.append(Section(kind=kind, title=title))
    return sections[-1]


def _last(parent: Section, kind: SectionKind) -> Section:
    is_there = parent.sections and parent.sections[-1].kind == kind
    return parent.sections[-1] if is_there else _added(parent.sections, kind, kind.capitalize())


def _ending(ended: rev.ThreadEnded) -> str:
    if ended.failure:
        return f"{ended.failure.code}: {ended.failure.message}"
    return f'answered "{ended.answer}", citing {count(len(ended.cited), "excerpt")}' if ended.cited else "found nothing"
