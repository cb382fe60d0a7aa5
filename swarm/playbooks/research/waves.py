"""Chooses the next research jobs whenever none is left."""

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.library import Library
from swarm.coordinator.research_state import WITHHELD, Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks.research import found_sources, observations, plans, tool_calls, turns
from swarm.playbooks.research.excerpts import Excerpts
from swarm.state.failure import Failure


def advance(run: Run, library: Library, spent: float, at: str) -> list[ev.Event] | None:
    """None when the round's research is over, and nothing while all that is left waits for approval."""
    state = run.research
    if not run.is_researching:
        return None
    if state.begun < run.round:
        return [rev.ResearchBegun(at=spent), ev.JobsQueued(jobs=plans.first_jobs(run))]
    if state.planned < run.round:
        return [plans.go_on(run, library)]
    if not (unfinished := [thread for thread in state.threads.values() if not thread.end]):
        return None
    for thread in unfinished:
        needed = [state.threads[other] for other in thread.sub.after]
        if not thread.entries and (lost := [other for other in needed if other.end and not other.is_answered]):
            return [rev.ThreadEnded(thread=thread.sub.id, failure=_fallen_with(lost[0]))]
        if thread.taken and thread.actions is None:
            calls = turns.calls_of(run, thread)
            return (
                [tool_calls.asked(run, thread, calls, at)] if calls else observations.finished(run, library, thread, at)
            )
    for thread in unfinished:
        if fetches := tool_calls.fetches(run, thread, at):
            return [fetches]
    if jobs := tool_calls.jobs(run, unfinished):
        return [ev.JobsQueued(jobs=jobs)]
    if events := found_sources.go_on(run, unfinished):
        return events
    free = [thread for thread in unfinished if not _waits(run, thread)]
    excerpts = Excerpts(run, library)
    if told := [observations.told(run, excerpts, thread) for thread in free if thread.taken]:
        return [search] if (search := excerpts.search_first()) else [*told]
    ready = sorted(free, key=lambda thread: not thread.entries)[: run.opened.settings.research.researchers]
    if openings := [observations.opening(run, excerpts, thread) for thread in ready if not thread.entries]:
        return [search] if (search := excerpts.search_first()) else [*openings]
    return [ev.JobsQueued(jobs=tuple(turns.job(run, thread) for thread in ready))] if ready else []


def _fallen_with(other: Thread) -> Failure:
    """After a person's refusal it has that as its cause too, so that no new plan goes round it."""
    if other.end and other.end.failure and other.end.failure.code in WITHHELD.values():
        return other.end.failure
    return Failure(code="dependency", message=f"It needs the answer to {other.sub.id}, which was not found.")


def _waits(run: Run, thread: Thread) -> bool:
    """For an approval, or for the facts of another sub-question."""
    state = run.research
    outcomes = (state.outcome(state.actions[name]) for name in thread.actions or ())
    is_early = not all(state.threads[other].end for other in thread.sub.after)
    return is_early or any(action.status == "waiting" for action in outcomes)
