"""The start of a round of research: the tools, the hints, and a plan or a new one."""

from collections.abc import Iterator

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.research_state import WITHHELD, Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks.library import Library
from swarm.playbooks.research.excerpts import Shelf, call_line, clip
from swarm.roles.models.prompts import Ask
from swarm.roles.research import planner
from swarm.state.research import SubQuestion

MOST_LISTED = 30  # Of sources, and of tools.
MOST_KNOWN = 6
MOST_TRIED = 5


def first_jobs(run: Run) -> tuple[Job, ...]:
    inquiry, research, jobs = run.inquiry, run.opened.settings.research, []
    if _may_plan(run) and (inquiry.down or not inquiry.plans):
        jobs.append(Job(id=f"tools-{run.round}", role="researcher", kind="tools"))
    if research.hints and not inquiry.threads and run.role("planner").model:
        jobs.append(Job(id=f"hints-{run.round}", role="planner", kind="hints", model=research.hints_model))
    return tuple(jobs)


def go_on(run: Run, library: Library) -> ev.Event:
    """With no planner, or none that answers, the question is its own only sub-question."""
    inquiry, number = run.inquiry, run.round
    is_first = not inquiry.threads
    if _may_plan(run) and run.role("planner").model:
        plan, cover, amend = f"plan-{number}", f"cover-{number}", f"plan-{number}-again"
        if plan not in inquiry.queued:
            return _planning(run, library, plan)
        if is_first and inquiry.draft and cover not in inquiry.queued:
            return ev.JobsQueued(jobs=(Job(id=cover, role="planner", kind="cover"),))
        if inquiry.uncovered and amend not in inquiry.queued:
            return _planning(run, library, amend)
    if inquiry.draft and (inquiry.draft.questions or inquiry.plans):
        return rev.PlanAdopted(plan=inquiry.draft)
    again = [thread.sub for thread in _unanswered(run)] if not inquiry.plans else []  # In a task that is retried.
    whole = [SubQuestion(question=run.question)] if is_first else again
    return rev.PlanAdopted(plan=_checked(run, planner.Plan(questions=tuple(whole))))


def ask(run: Run, job: Job) -> Ask:
    inquiry, research = run.inquiry, run.opened.settings.research
    if job.kind == "hints":
        return planner.ask_hints(run.question, run.language)
    if job.kind == "cover":
        assert inquiry.draft
        return planner.ask_cover(run.question, inquiry.draft, run.language)
    variables = {
        "question": run.question,
        "today": run.opened.at[:10],
        "instructions": research.instructions,
        "agents": {name: agent.description for name, agent in research.agents.items()},
        "first": len(inquiry.threads) + 1,
        "context": [*job.context],
        "progress": [_progress(run, thread) for thread in inquiry.required()],
    }
    return planner.ask_plan(variables, research.agents, run.language)


def on_reply(run: Run, reply: msgspec.Struct) -> rev.ResearchEvent:
    """Raises BadReply."""
    if isinstance(reply, planner.Hints):
        return rev.Hinted(hints=planner.checked_hints(reply, run.question))
    if isinstance(reply, planner.Cover):
        return rev.PlanChecked(missing=planner.clipped(reply.missing))
    assert isinstance(reply, planner.Plan)
    return rev.PlanDrafted(plan=_checked(run, reply))


def hint_lines(run: Run) -> list[str]:
    hints = run.inquiry.hints
    said = {"Ambiguous": "; ".join(hints.ambiguities), "Units": hints.units, "Precision": hints.precision}
    return [f"{name}: {text}" for name, text in said.items() if text]


def _planning(run: Run, library: Library, name: str) -> ev.JobsQueued:
    return ev.JobsQueued(jobs=(Job(id=name, role="planner", kind="plan", context=tuple(_context(run, library))),))


def _checked(run: Run, plan: planner.Plan) -> planner.Plan:
    earlier = {name: thread.sub for name, thread in run.inquiry.threads.items()}
    unanswered = [thread.sub.id for thread in _unanswered(run)]
    return planner.checked_plan(plan, earlier, unanswered, run.opened.settings.research.agents)


def _unanswered(run: Run) -> list[Thread]:
    return [thread for thread in run.inquiry.required() if not thread.is_answered]


def _may_plan(run: Run) -> bool:
    inquiry, research = run.inquiry, run.opened.settings.research
    if not inquiry.plans:
        return not inquiry.threads or bool(_unanswered(run))
    rounds = run.round - run.earlier_rounds
    in_budget = all(rounds <= (run.role(role).budget.max_rounds or rounds) for role in ("planner", "researcher"))
    has_ideas = bool(inquiry.plan and inquiry.plan.questions) and not research.dry_run
    # A plan that goes round a person's refusal is not wanted.
    is_open = any(not (t.end and t.end.failure and t.end.failure.code in WITHHELD.values()) for t in _unanswered(run))
    return is_open and in_budget and has_ideas and inquiry.plans <= research.max_replans


def _context(run: Run, library: Library) -> Iterator[str]:
    inquiry, opened = run.inquiry, run.opened
    yield from (f"Tool {t.name}: {clip(t.description, 120)}" for t in list(inquiry.tools.values())[:MOST_LISTED])
    given = [source.name for source in opened.sources if source.kind == "given" and source.id in run.read]
    yield from (f"Own source: {clip(name, 120)}" for name in given[:MOST_LISTED])
    yield from (f"Trusted source: {clip(name, 120)}" for name in opened.trusted)
    yield from (f"The team prefers: {text}" for text in opened.preferences)
    yield from (f"Figure that is required too: {field}" for field in opened.fields[:MOST_LISTED])
    yield from hint_lines(run)
    yield from (f"Known: {excerpt.text}" for excerpt in Shelf(run, library).search(run.question, MOST_KNOWN))
    if plan := inquiry.plan:
        yield from (f"Another reading: {text}" for text in plan.readings)
        yield from (f"Candidate answer: {text}" for text in plan.candidates)
    if inquiry.draft:
        yield from (f"Your draft, to give again in full: {sub.id} | {sub.question}" for sub in inquiry.draft.questions)
        yield from (f"The draft leaves out: {text}" for text in inquiry.uncovered)


def _progress(run: Run, thread: Thread) -> str:
    assert thread.end
    if thread.is_answered:
        return f"{thread.sub.id} | {thread.sub.question} | answered: {thread.end.answer}"
    own = (a for a in run.inquiry.actions.values() if a.thread == thread.sub.id and not a.search and not a.same_as)
    tried = [f"{call_line(a, 100)} ({a.status})" for a in own]
    why = thread.end.failure.code if thread.end.failure else "nothing found"
    return (
        f"{thread.sub.id} | {thread.sub.question} | unanswered: {why} | tried: {'; '.join(tried[:MOST_TRIED]) or '-'}"
    )
