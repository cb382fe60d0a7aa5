"""Declares `swarm trace` and `stats`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from swarm.cli.options import File, Local, Sets, TaskId
from swarm.errors import UsageError

OneJson = Annotated[bool, Option("--json", help="Print all of it as one line of JSON.")]


class SortKey(StrEnum):
    FAILURES = "failures"
    TIMEOUTS = "timeouts"
    COST = "cost"
    TIME = "time"


def trace(
    task_id: TaskId,
    fact: Annotated[
        str | None, Option(metavar="F", help="Walk back from this fact. A prefix of its id will do.")
    ] = None,
    job: Annotated[str | None, Option(metavar="J", help="Show this job, with its prompts and replies.")] = None,
    verify: Annotated[bool, Option("--verify", help="Check the hash chain, and exit with 1 if it is broken.")] = False,
    whole: Annotated[bool, Option("--all", help="Fold and cut nothing.")] = False,
    json: OneJson = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Show a task as a tree of rounds, jobs, model calls and tool calls."""
    from swarm.cli.handlers import trace as handlers
    from swarm.cli.handlers.tasks import client_for

    if (fact is not None) + (job is not None) + verify > 1:
        raise UsageError("Give only one of --fact, --job and --verify.")
    client = client_for(task_id, local, file, sets)
    if verify:
        handlers.verify(client, task_id, json=json)
    elif fact is not None:
        handlers.fact(client, task_id, fact, whole=whole, json=json)
    elif job is not None:
        handlers.job(client, task_id, job, whole=whole, json=json)
    else:
        handlers.tree(client, task_id, whole=whole, json=json)


def stats(
    since: Annotated[str | None, Option(metavar="WHEN", help="Tasks created since: 90m, 24h, 7d, or a date.")] = None,
    sort: Annotated[SortKey, Option(help="What counts as worst.")] = SortKey.FAILURES,
    json: OneJson = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Show which roles, models and tools fail, time out or cost most, over all tasks."""
    from swarm.cli.handlers import stats as handlers
    from swarm.cli.handlers.tasks import client_for

    handlers.stats(client_for(None, local, file, sets), since, sort, json=json)
