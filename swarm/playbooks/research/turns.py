"""The model call for one turn of a researcher."""

import msgspec

from swarm.config.research import Agent
from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.research_state import Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks.prompted_call import PromptedCall
from swarm.roles.models.prompts import Ask
from swarm.roles.research import turns
from swarm.state.calls import Fault, Reply
from swarm.state.failure import Failure
from swarm.state.research import ToolRequest, Turn
from swarm.state.tools import SEARCH, ToolSpec

MAX_WASTED = 2  # So a malformed or repeated call gets one correction.
MAX_SHEDS = 3  # Each halves the context. With the last, the tools go too.


class TakeTurn(PromptedCall):
    def ask(self, model: str | None = None) -> Ask:
        assert model, "what fits in a turn depends on the model"
        run, thread, settings = self.run, self.run.research.threads[self.job.about], self.run.opened.settings
        options, tools = settings.options(model), [] if is_last(run, thread) else [*tools_of(run, thread).values()]
        room = min(settings.research.context_characters, options.context_tokens) >> thread.sheds
        variables = {
            "question": run.question,
            "today": run.opened.at[:10],
            "instructions": _agent(run, thread).prompt,
            "sub": thread.sub,
            "transcript": turns.transcript(thread.entries, room),
        }
        native = options.tool_calls == "native"
        return turns.ask(variables, tools, settings.research.calls_per_turn, run.language, native=native)

    def decode(self, reply: Reply) -> Turn:
        return turns.read(reply)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, Turn)
        return [rev.TurnTaken(thread=self.job.about, job=self.job.id, model=model, turn=content)]

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        return [*super().on_failure(failure, at), rev.ThreadEnded(thread=self.job.about, failure=failure)]

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        """The next wave asks for the turn again, with half the context."""
        thread = self.job.about
        return [rev.ContextShed(thread=thread)] if self.run.research.threads[thread].sheds < MAX_SHEDS else []


def job(run: Run, thread: Thread) -> Job:
    name = f"turn-{thread.sub.id}-{len(thread.entries)}{f'-shed-{thread.sheds}' if thread.sheds else ''}"
    return Job(id=name, role="researcher", kind="turn", about=thread.sub.id, model=_agent(run, thread).model)


def tools_of(run: Run, thread: Thread) -> dict[str, ToolSpec]:
    allowed = _agent(run, thread).tools
    return {n: t for n, t in run.research.tools.items() if allowed is None or n in allowed or t.server in allowed}


def is_last(run: Run, thread: Thread) -> bool:
    most = _agent(run, thread).max_turns or run.opened.settings.research.max_turns
    return len(thread.entries) >= most or thread.wasted >= MAX_WASTED or thread.sheds >= MAX_SHEDS


def calls_of(run: Run, thread: Thread) -> tuple[ToolRequest, ...]:
    """Those of its turn. Small models tend to answer from memory or give up at once, so code then searches for them."""
    assert thread.taken
    turn = thread.taken.turn
    if is_last(run, thread):
        return ()
    is_hasty = len(thread.entries) == 1 and not (turn.calls or (turn.answer and thread.excerpts))
    if is_hasty and SEARCH in tools_of(run, thread):
        return (ToolRequest(SEARCH, {"query": thread.sub.question}),)
    return turn.calls


def _agent(run: Run, thread: Thread) -> Agent:
    return run.opened.settings.research.agents.get(thread.sub.agent) or Agent()
