"""Builds an approver's control message, signed with the key in their environment."""

import getpass
import os
import socket
from contextlib import suppress
from datetime import UTC, datetime

from swarm.errors import UsageError
from swarm.playbooks.research.signatures import sign, signer
from swarm.protocol import Control, TaskStatus

KEY_VARIABLE = "SWARM_APPROVER_KEY"


def decision(status: TaskStatus, approval: str, *, deny: bool, by: str | None) -> Control:
    """Raises UsageError for one that a coordinator would ignore."""
    task_id = status.task_id
    if (waiting := next((item for item in status.approvals if item.id == approval), None)) is None:
        raise UsageError(f"No write {approval!r} waits in {task_id}. `swarm approve {task_id}` lists those that do.")
    if datetime.fromisoformat(waiting.expires) <= datetime.now(UTC):
        raise UsageError(f"The time to decide on {approval} ran out at {waiting.expires}, so it will not run.")
    by, signature = (by or "").strip()[:200] or _user(), None
    if waiting.permission == "privileged" and not deny:
        with suppress(ValueError):
            signature = sign(os.environ.get(KEY_VARIABLE, "").strip(), task_id, approval)
        if not signer(waiting.approvers, task_id, approval, signature or ""):
            state = "holds no approver's key" if os.environ.get(KEY_VARIABLE) else "is not set"
            names = ", ".join(waiting.approvers)
            raise UsageError(f"{waiting.tool} is privileged, and {KEY_VARIABLE} {state}. The approvers are: {names}.")
    return Control(action="deny" if deny else "approve", approval=approval, by=by, signature=signature)


def _user() -> str:
    try:
        return f"{getpass.getuser()}@{socket.gethostname()}"
    except (KeyError, OSError):  # A container's user may have no name.
        return f"{os.getuid()}@{socket.gethostname()}"
