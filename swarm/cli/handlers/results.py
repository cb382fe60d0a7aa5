"""Loads the result that an argument names: a task id, an output folder or a result.json."""

import os
import re
from pathlib import Path

from swarm.client import Client
from swarm.errors import UsageError
from swarm.protocol import Malformed, decode
from swarm.state.result import Result
from swarm.state.task import TASK_ID


def saved_result(name: str) -> Result | None:
    """That of an output folder or a result.json. None if the name can only be a task's id."""
    path = Path(name, "result.json") if os.path.isdir(name) else Path(name)  # noqa: PTH112  Path raises on a long name.
    if re.fullmatch(TASK_ID, name) and not os.path.isfile(path):  # noqa: PTH113
        return None
    try:
        return decode(path.read_bytes(), Result)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except Malformed as error:
        is_json = path.suffix.lower() == ".json"
        why = f"It must be as it was saved: {error}" if is_json else "`swarm run` it, and give that task's id"
        raise UsageError(f"{path} is not a result. {why}.") from error


async def finished(client: Client, task_id: str) -> Result:
    if (state := (await client.status(task_id)).state) != "finished":
        raise UsageError(f"Task {task_id} is {state}. `swarm resume {task_id}` finishes it.")
    return await client.wait(task_id)
