"""Approval, denial and expiry of tool calls that write."""

from datetime import datetime, timedelta

import msgspec

from swarm.bus.ports import sha256
from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.research_events import Action
from swarm.coordinator.task_state import Run
from swarm.playbooks.research.signatures import signer
from swarm.playbooks.research.tool_calls import job_of, seconds_between
from swarm.protocol import Approval, Control


def waiting(run: Run) -> tuple[Approval, ...]:
    settings = run.opened.settings.approval
    timeout = timedelta(seconds=settings.timeout_seconds)
    return tuple(
        Approval(
            id=_id(run, action),
            tool=action.tool,
            arguments=action.arguments,
            permission=action.permission,
            expires=f"{datetime.fromisoformat(action.at) + timeout:%Y-%m-%dT%H:%M:%SZ}",
            approvers=settings.approvers if action.permission == "privileged" else {},
        )
        for action in _waiting(run)
    )


def decided(run: Run, control: Control, at: str) -> list[ev.Event]:
    """Nothing if no such action waits, or if a privileged one lacks an approver's signature."""
    action = next((action for action in _waiting(run) if _id(run, action) == control.approval), None)
    if action is None or _is_late(run, action, at):
        return []
    if control.action == "deny":
        return [rev.ActionDecided(action=action.id, status="denied", by=control.by, at=at)]
    by = control.by
    if action.permission == "privileged":
        by = signer(run.opened.settings.approval.approvers, run.task_id, _id(run, action), control.signature or "")
    if by is None:
        return []
    approved = rev.ActionDecided(action=action.id, status="running", by=by, signature=control.signature, at=at)
    return [approved, ev.JobsQueued(jobs=(job_of(action.id),))]


def expired(run: Run, at: str) -> list[ev.Event]:
    late = (action for action in _waiting(run) if _is_late(run, action, at))
    return [rev.ActionDecided(action=action.id, status="expired", by=None, at=at) for action in late]


def _waiting(run: Run) -> list[Action]:
    return [run.research.actions[name] for name in run.research.waiting]


def _is_late(run: Run, action: Action, at: str) -> bool:
    """By the time of day, since the task's own clock stands still while it waits."""
    return seconds_between(action.at, at) >= run.opened.settings.approval.timeout_seconds


def _id(run: Run, action: Action) -> str:
    """So an approval covers these exact arguments, once."""
    return sha256(msgspec.json.encode((run.opened.run, action.id, action.tool, action.arguments), order="sorted"))[:16]
