"""Declares `swarm ls`, `status`, `facts`, `cancel` and `rm`."""

from typing import Annotated

from typer import Argument, Option

from swarm.cli.options import (
    File,
    Json,
    Local,
    Sets,
    TaskId,
)
from swarm.errors import UsageError


def ls(
    review: Annotated[bool, Option("--review", help="Only tasks that are marked for review.")] = False,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """List tasks, oldest first."""
    from swarm.cli.handlers import tasks

    tasks.ls(tasks.client_for(None, local, file, sets), review=review, json=json)


def status(
    task_id: Annotated[str | None, Argument(metavar="ID", show_default=False)] = None,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Show where a task and its jobs stand, or with no ID, the fleet."""
    from swarm.cli.handlers import daemons, fleet, tasks

    if task_id is not None:
        tasks.status(tasks.client_for(task_id, local, file, sets), task_id, json=json)
    elif local:
        raise UsageError("Give the id of a task. `swarm ls` lists them.")
    else:
        fleet.status(daemons.load_config(None, file, sets or []).settings, json=json)


def facts(
    words: Annotated[list[str] | None, Argument(metavar="WORD", help="Must occur in the label.")] = None,
    task_id: Annotated[str | None, Option("--task", metavar="ID", help="Only this task.")] = None,
    period: Annotated[str | None, Option(help="Such as 2023 or 2023-Q3.")] = None,
    unit: Annotated[str | None, Option(help="Such as USD or %.")] = None,
    pending: Annotated[bool, Option("--pending", help="What the gate held back, with the reasons.")] = False,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="[default: 100, or all with --json]")] = None,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Search the facts of all tasks, running ones included."""
    from swarm.cli.handlers import tasks
    from swarm.runtime.records import Query

    query = Query(text=" ".join(words or ()), period=period, unit=unit, pending=pending)
    tasks.facts(tasks.client_for(task_id, local, file, sets), query, task_id, limit, json=json)


def cancel(task_id: TaskId, local: Local = None, file: File = None, sets: Sets = None) -> None:
    """Stop a task. It keeps what it has found."""
    from swarm.cli.handlers import tasks

    tasks.cancel(tasks.client_for(task_id, local, file, sets), task_id)


def rm(
    task_ids: Annotated[list[str], Argument(metavar="ID", show_default=False)],
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Delete tasks with their logs, sources and results."""
    from swarm.cli.handlers import tasks

    for task_id in task_ids:
        tasks.remove(tasks.client_for(task_id, local, file, sets), task_id)
