"""The call for a short answer, and its one retry if code rejects the value."""

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome
from swarm.playbooks.prompted_call import PromptedCall
from swarm.playbooks.research.plans import hint_lines
from swarm.playbooks.research.results import lacks_short_answer
from swarm.roles.models.prompts import Ask
from swarm.roles.summarizer import short_answer
from swarm.roles.summarizer.prompt_facts import answering, fitting
from swarm.state.convergence import Stop
from swarm.state.facts import Fact


class GiveAnswer(PromptedCall):
    def ask(self, model: str | None = None) -> Ask:
        run = self.run
        ends = ((thread.sub, thread.end) for thread in run.research.required() if thread.is_answered)
        notes = [*hint_lines(run), *(f"{sub.question} {end.answer}" for sub, end in ends if end), *self.job.rejected]
        return short_answer.ask({"question": run.question, "notes": notes}, _offered(run), run.language)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, short_answer.Claimed)
        try:
            answer = short_answer.checked(content, _offered(self.run), self.run.question, self.run.language)
        except short_answer.Unfounded as error:
            said = str(content.value)[: short_answer.MAX_LENGTH]
            complaint = f'The answer "{said}" was refused. {error}'
            return [rev.AnswerTried(complaint=complaint, is_unfounded=content.value not in (None, ""))]
        return [rev.AnswerTried(answer=answer)]


def go_on(run: Run) -> ev.JobsQueued | None:
    """None when there is an answer, or will be none."""
    state = run.research
    first, second = (f"answer{run.retries or ''}-{step}" for step in (1, 2))
    if second in state.queued or any(tried.answer for tried in state.tries) or not _offered(run):
        return None
    if first not in state.queued:
        return ev.JobsQueued(jobs=(Job(id=first, role="summarizer", kind="answer"),))
    rejected, model = tuple(tried.complaint for tried in state.tries), run.opened.settings.research.answer_model
    return ev.JobsQueued(jobs=(Job(id=second, role="summarizer", kind="answer", rejected=rejected, model=model),))


def stall(run: Run) -> ev.TaskStopped | None:
    """The rounds end before the short answer is asked for, and without one the goal is not met after all."""
    if run.stopped and run.stopped.stop is Stop.GOAL_MET and lacks_short_answer(run, outcome.assess(run).answers):
        return msgspec.structs.replace(run.stopped, stop=Stop.STALLED, reason="The facts gave no short answer.")
    return None


def _offered(run: Run) -> dict[str, Fact]:
    """A second try has half the room, in case the first overflowed."""
    model, facts = run.role("summarizer").model, {fact.id: fact for fact in run.store.facts()}
    assert model
    ids = answering(outcome.assess(run).answers)
    room = min(run.opened.settings.research.context_characters, run.opened.settings.options(model).context_tokens)
    has_failed = any(job.kind == "answer" for job, _ in run.failed.values())
    return fitting([facts[i] for i in ids], room // 2 if has_failed else room, run.language)
