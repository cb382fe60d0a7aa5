"""A task's status in one line of text."""

from swarm.protocol import TaskStatus
from swarm.state.phrases import count

HELD = {
    "key": "calls are held until a worker has a key that the provider accepts",
    "quota": "calls are held until the provider's quota is raised",
    "daily": "calls are held because the fleet's ceiling for the day is spent",
    "paused": "calls are paused; `swarm pause --off` lets them go",
    "unreadable": "its log is damaged or from a newer version; the coordinator's own log says which",
}


def stage(status: TaskStatus) -> str:
    if status.state == "queued":
        return "waiting for a coordinator with room for it"
    unserved = [f"no live worker for: {', '.join(status.unserved)}"] if status.unserved else []
    writes = [f"{count(len(status.approvals), 'write')} to approve: swarm approve {status.task_id}"] * bool(
        status.approvals
    )
    turn = ["it waits for its turn"] * status.waits_its_turn
    return "; ".join([_progress(status), *turn, *writes, *unserved, *([HELD[status.held]] if status.held else [])])


def _progress(status: TaskStatus) -> str:
    if status.round == 0:
        if status.stop:
            return "stopped before its first round"
        return "reading" if status.sources == 1 else f"reading, {status.sources_done:,} of {status.sources:,} sources"
    line = (
        f"round {status.round}, {status.units_done:,} of {count(status.units, 'unit')}, {count(status.facts, 'fact')}"
    )
    left = status.jobs.queued + status.jobs.running + status.jobs.retrying
    calls = f", {count(status.calls, 'call')}, {count(status.tokens, 'token')}" if status.calls else ""
    return f"{line}{calls}{f', {left:,} to go' if calls and left else ''}"
