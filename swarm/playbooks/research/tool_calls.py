"""Validates a researcher's tool calls, detects repeats, and turns them into jobs or approval requests."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import msgspec
from msgspec.structs import replace

from swarm.bus.ports import sha256
from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.research_events import Action
from swarm.coordinator.research_state import Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks.research.turns import tools_of
from swarm.protocol import decode
from swarm.roles.research.turns import arguments_of
from swarm.roles.tools.builtin.links import canonical
from swarm.roles.tools.schemas import misfit
from swarm.state.failure import Failure
from swarm.state.research import ToolRequest
from swarm.state.text.tokens import normalise
from swarm.state.tools import FETCH, SEARCH, SOURCES, Listed, ListInput, ToolInput, ToolOutput

START_SECONDS = 30.0  # Beyond a tool's own timeout, for its server to start or to have room.
NOT_SENT = ("not_approved", "bad_arguments", "unknown_tool", "bad_input")
_NO_FETCH = Failure(code="no_fetch", message="Pages cannot be fetched.")


class ListTools(CodeJob):
    def input(self) -> ListInput:
        wanted = self.run.opened.settings.research.tools
        return ListInput(servers=wanted and tuple(name for name in wanted if name != SOURCES))

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        listed = decode(output.data, Listed)
        tools = (tool for tool in listed.tools if tool.name != FETCH or self.run.opened.settings.urls.enabled)
        return [rev.ToolsListed(listed=replace(listed, tools=tuple(tools)))]

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        return [rev.ToolsListed(listed=Listed(down={"all": failure}))]


class CallTool(CodeJob):
    @property
    def action(self) -> Action:
        return self.run.research.actions[self.job.about]

    @property
    def timeout_seconds(self) -> float:
        return self.run.research.tools[self.action.tool].timeout_seconds + START_SECONDS

    @property
    def retries(self) -> int:
        """A write has none, whatever became of it."""
        return self.run.research.tools[self.action.tool].retries * (self.action.permission == "read")

    def input(self) -> ToolInput:
        return ToolInput(
            tool=self.action.tool,
            arguments=self.action.arguments,
            approved=self.action.permission,
            approved_at=datetime.fromisoformat(self.action.decided_at or self.action.at).timestamp(),
            fresh=bool(self.run.research.writes) or not self.run.opened.settings.cache.enabled,
        )

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        returned = decode(output.data, ToolOutput)
        if returned.is_error:
            failure = Failure(code="tool_error", message=returned.text)
            return [rev.ActionEnded(action=self.job.about, status="failed", failure=failure)]
        return [rev.ActionEnded(action=self.job.about, status="done", output=returned)]

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        # A worker offers to retry a write only if it never left. The other two codes are not the worker's.
        never_left = failure.code in NOT_SENT or (failure.retry and failure.code not in ("lost", "bad_output"))
        is_known = never_left or self.action.permission == "read"
        return [rev.ActionEnded(action=self.job.about, status="failed" if is_known else "unknown", failure=failure)]


def asked(run: Run, thread: Thread, calls: Sequence[ToolRequest], at: str) -> rev.ActionsAsked:
    most, made = run.opened.settings.research.calls_per_turn, list[Action]()
    for number, wish in enumerate(calls[: most + 1], 1):
        action = _action(run, thread, f"tool-{thread.sub.id}-{len(thread.entries)}-{number}", wish, at)
        if number > most:
            action = _refused(action, "too_many", f"A turn has at most {most} calls. This and any later were left out.")
        made.append(_unless_repeated(run, action, made))
    return rev.ActionsAsked(thread=thread.sub.id, actions=tuple(made))


def fetches(run: Run, thread: Thread, at: str) -> rev.ActionsAsked | None:
    """For the best hits of its next search that has ended."""
    state, made = run.research, list[Action]()
    for name in thread.actions or ():
        found = state.outcome(state.actions[name]).output
        if found and found.hits and name not in state.followed:
            for number, hit in enumerate(found.hits[: run.opened.settings.research.pages_per_search], 1):
                action = _action(run, thread, f"{name}-{number}", ToolRequest(FETCH, {"url": hit.url}), at)
                if action.status == "refused":
                    action = replace(action, status="failed", failure=_NO_FETCH)
                made.append(_unless_repeated(run, replace(action, search=name, hit=hit), made))
            return rev.ActionsAsked(thread=thread.sub.id, actions=tuple(made), search=name)
    return None


def jobs(run: Run, threads: Iterable[Thread]) -> tuple[Job, ...]:
    running = (name for t in threads for name in t.actions or () if run.research.actions[name].status == "running")
    return tuple(map(job_of, running))


def job_of(action: str) -> Job:
    return Job(id=action, role="researcher", kind="tool", about=action)


def seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def _action(run: Run, thread: Thread, name: str, wish: ToolRequest, at: str) -> Action:
    settings, tools = run.opened.settings, tools_of(run, thread)
    tool = tools.get(wish.tool)
    arguments = arguments_of(wish, tool)
    action = Action(
        id=name, thread=thread.sub.id, tool=wish.tool[:64], arguments=arguments or {}, status="running", at=at
    )
    if tool is None:
        return _refused(action, "unknown_tool", f"You have no such tool. You have: {', '.join(tools) or 'none'}.")
    action = replace(action, permission=tool.permission)
    problem = "They must be a JSON object." if arguments is None else misfit(tool.input_schema, arguments)
    if problem:
        return _refused(action, "bad_arguments", f"Its arguments are wrong. {problem}")
    action = replace(action, key=_key(run, action), hit=run.research.hits.get(str(action.arguments.get("url"))))
    if tool.name == SOURCES:  # No tool runs. Its search is a job of its own.
        return replace(action, status="done")
    if settings.research.dry_run:
        return replace(action, status="recorded")
    if tool.permission == "privileged" and not settings.approval.approvers:
        return _refused(action, "no_approver", "It needs an approver, and approval.approvers names none.")
    return replace(
        action,
        status="running" if tool.permission == "read" else "waiting",
        hit=action.hit if tool.name == FETCH else None,
    )


def _refused(action: Action, code: str, message: str) -> Action:
    return replace(action, status="refused", key="", hit=None, failure=Failure(code=code, message=message))


def _key(run: Run, action: Action) -> str:
    """A read is no repeat once a write may have changed what it reads."""
    what: object = action.arguments, action.permission == "read" and run.research.writes
    if action.tool in (SEARCH, SOURCES):
        query = str(action.arguments.get("query"))
        what = normalise(query) or query, action.tool == SOURCES and len(run.read)
    elif action.tool == FETCH:
        what = canonical(str(action.arguments.get("url")))
    return sha256(msgspec.json.encode((action.tool, what), order="sorted"))[:32]


def _unless_repeated(run: Run, action: Action, made: list[Action]) -> Action:
    """A page that was read stays a source, and a write is made once, however long ago that was."""
    earlier = run.research.actions.get(run.research.by_key.get(action.key, ""))
    first = next((other for other in made if other.key == action.key and not other.same_as), earlier)
    if not (action.key and first):
        return action
    if action.permission != "read":
        is_repeat = first.status != "failed"
    else:
        is_recent = seconds_between(first.at, action.at) < run.opened.settings.research.repeat_seconds
        is_repeat = is_recent or (action.tool == FETCH and first.status == "done")
    return replace(action, status="repeated", same_as=first.id) if is_repeat else action
