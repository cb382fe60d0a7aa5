"""The planner's calls: hints, a plan of sub-questions, and a check that the plan covers the question."""

from collections.abc import Iterator

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.research_state import WITHHELD, Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks.prompted_call import PromptedCall
from swarm.playbooks.research.excerpts import Excerpts
from swarm.roles.models.prompts import Ask
from swarm.roles.research import planner
from swarm.state.phrases import clip, tool_call
from swarm.state.research import Hints, Plan, SubQuestion

MAX_LISTED = 30  # Of sources, and of tools.
MAX_KNOWN = 6
MAX_TRIED = 5


class GiveHints(PromptedCall):
    def ask(self, model: str | None = None) -> Ask:
        return planner.ask_hints(self.run.question, self.run.language)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, Hints)
        return [rev.Hinted(hints=planner.checked_hints(content, self.run.question))]


class DraftPlan(PromptedCall):
    def ask(self, model: str | None = None) -> Ask:
        run, research = self.run, self.run.opened.settings.research
        variables = {
            "question": run.question,
            "today": run.opened.at[:10],
            "instructions": research.instructions,
            "agents": {name: agent.description for name, agent in research.agents.items()},
            "first": len(run.research.threads) + 1,
            "context": [*self.job.context],
            "progress": [_progress(run, thread) for thread in run.research.required()],
        }
        return planner.ask_plan(variables, research.agents, run.language)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, Plan)
        return [rev.PlanDrafted(plan=_checked(self.run, content))]


class CheckPlan(PromptedCall):
    """Whether the draft covers the whole question."""

    def ask(self, model: str | None = None) -> Ask:
        assert self.run.research.draft
        return planner.ask_cover(self.run.question, self.run.research.draft, self.run.language)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, planner.Cover)
        return [rev.PlanChecked(missing=planner.clipped(content.missing))]


def first_jobs(run: Run) -> tuple[Job, ...]:
    state, research, jobs = run.research, run.opened.settings.research, []
    if _may_plan(run) and (state.down or not state.plans):
        jobs.append(Job(id=f"tools-{run.round}", role="researcher", kind="tools"))
    if research.hints and not state.threads and run.role("planner").model:
        jobs.append(Job(id=f"hints-{run.round}", role="planner", kind="hints", model=research.hints_model))
    return tuple(jobs)


def go_on(run: Run, library: Library) -> ev.Event:
    """With no planner, or none that keeps to the question, the question is its own only sub-question."""
    state, number = run.research, run.round
    is_first = not state.threads
    if _may_plan(run) and run.role("planner").model:
        plan, cover, amend = f"plan-{number}", f"cover-{number}", f"plan-{number}-again"
        if plan not in state.queued:
            return _planning(run, library, plan)
        if is_first and state.draft and cover not in state.queued:
            return ev.JobsQueued(jobs=(Job(id=cover, role="planner", kind="cover"),))
        if state.uncovered and amend not in state.queued:
            return _planning(run, library, amend)
    strays = is_first and state.draft and planner.strays(state.draft, run.question)
    if state.draft and (state.draft.questions or state.plans) and not strays:
        return rev.PlanAdopted(plan=state.draft)
    again = [thread.sub for thread in _unanswered(run)] if not state.plans else []  # In a task that is retried.
    whole = [SubQuestion(question=run.question)] if is_first else again
    return rev.PlanAdopted(plan=_checked(run, Plan(questions=tuple(whole))))


def hint_lines(run: Run) -> list[str]:
    hints = run.research.hints
    said = {"Ambiguous": "; ".join(hints.ambiguities), "Units": hints.units, "Precision": hints.precision}
    return [f"{name}: {text}" for name, text in said.items() if text]


def _planning(run: Run, library: Library, name: str) -> ev.JobsQueued:
    excerpts = Excerpts(run, library)
    job = Job(id=name, role="planner", kind="plan", context=tuple(_context(run, excerpts)))
    return excerpts.search_first() or ev.JobsQueued(jobs=(job,))


def _checked(run: Run, plan: Plan) -> Plan:
    earlier = {name: thread.sub for name, thread in run.research.threads.items()}
    unanswered = [thread.sub.id for thread in _unanswered(run)]
    return planner.checked_plan(plan, earlier, unanswered, run.opened.settings.research.agents)


def _unanswered(run: Run) -> list[Thread]:
    return [thread for thread in run.research.required() if not thread.is_answered]


def _may_plan(run: Run) -> bool:
    state, research = run.research, run.opened.settings.research
    if not state.plans:
        return not state.threads or bool(_unanswered(run))
    rounds = run.round - run.earlier_rounds
    in_budget = all(rounds <= (run.role(role).budget.max_rounds or rounds) for role in ("planner", "researcher"))
    has_ideas = bool(state.plan and state.plan.questions) and not research.dry_run
    # A plan that goes round a person's refusal is not wanted.
    is_open = any(not (t.end and t.end.failure and t.end.failure.code in WITHHELD.values()) for t in _unanswered(run))
    return is_open and in_budget and has_ideas and state.plans <= research.max_replans


def _context(run: Run, excerpts: Excerpts) -> Iterator[str]:
    state, opened = run.research, run.opened
    yield from (f"Tool {t.name}: {clip(t.description, 120)}" for t in list(state.tools.values())[:MAX_LISTED])
    given = [source.name for source in opened.sources if source.kind == "given" and source.id in run.read]
    yield from (f"Own source: {clip(name, 120)}" for name in given[:MAX_LISTED])
    yield from (f"Trusted source: {clip(name, 120)}" for name in opened.trusted)
    yield from (f"The team prefers: {text}" for text in opened.preferences)
    yield from (f"Figure that is required too: {field}" for field in opened.fields[:MAX_LISTED])
    yield from hint_lines(run)
    yield from (f"Known: {excerpt.text}" for excerpt in excerpts.search(run.question, MAX_KNOWN))
    if plan := state.plan:
        yield from (f"Another reading: {text}" for text in plan.readings)
        yield from (f"Candidate answer: {text}" for text in plan.candidates)
    if state.draft:
        yield from (f"Your draft, to give again in full: {sub.id} | {sub.question}" for sub in state.draft.questions)
        yield from (f"The draft leaves out: {text}" for text in state.uncovered)


def _progress(run: Run, thread: Thread) -> str:
    assert thread.end
    if thread.is_answered:
        return f"{thread.sub.id} | {thread.sub.question} | answered: {thread.end.answer}"
    own = (a for a in run.research.actions.values() if a.thread == thread.sub.id and not a.search and not a.same_as)
    tried = [f"{tool_call(a.tool, a.arguments, 100)} ({a.status})" for a in own]
    why = thread.end.failure.code if thread.end.failure else "nothing found"
    return f"{thread.sub.id} | {thread.sub.question} | unanswered: {why} | tried: {'; '.join(tried[:MAX_TRIED]) or '-'}"
