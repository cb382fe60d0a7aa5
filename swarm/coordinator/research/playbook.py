"""What research does next, whenever no job is left."""

from swarm.coordinator import events as ev
from swarm.coordinator.library import Library
from swarm.coordinator.research import actions, observing, planning, sourcing, turns
from swarm.coordinator.research import events as rev
from swarm.coordinator.research.inquiry import Thread
from swarm.coordinator.run import Run


def advance(run: Run, library: Library, spent: float, at: str) -> list[ev.Event] | None:
    """None when the round's research is over, and nothing while all that is left waits for approval."""
    inquiry = run.inquiry
    if not run.is_researching:
        return None
    if inquiry.begun < run.round:
        return [rev.ResearchBegun(at=spent), ev.JobsQueued(jobs=planning.first_jobs(run))]
    if inquiry.planned < run.round:
        return [planning.go_on(run, library)]
    if not (unfinished := [thread for thread in inquiry.threads.values() if not thread.end]):
        return None
    for thread in unfinished:
        if thread.taken and thread.actions is None:
            calls = turns.calls_of(run, thread)
            return [actions.asked(run, thread, calls, at)] if calls else observing.finished(run, library, thread, at)
    for thread in unfinished:
        if fetches := actions.fetches(run, thread, at):
            return [fetches]
    if jobs := actions.jobs(run, unfinished):
        return [ev.JobsQueued(jobs=jobs)]
    if events := sourcing.go_on(run, unfinished):
        return events
    free = [thread for thread in unfinished if not _waits(run, thread)]
    if told := [observing.told(run, library, thread) for thread in free if thread.taken]:
        return [*told]
    ready = sorted(free, key=lambda thread: not thread.entries)[: run.opened.settings.research.researchers]
    if openings := [observing.opening(run, library, thread) for thread in ready if not thread.entries]:
        return [*openings]
    return [ev.JobsQueued(jobs=tuple(turns.job(run, thread) for thread in ready))] if ready else []


def _waits(run: Run, thread: Thread) -> bool:
    """For an approval, or for the facts of another sub-question."""
    inquiry = run.inquiry
    outcomes = (inquiry.outcome(inquiry.actions[name]) for name in thread.actions or ())
    is_early = not all(inquiry.threads[other].end for other in thread.sub.after)
    return is_early or any(action.status == "waiting" for action in outcomes)
