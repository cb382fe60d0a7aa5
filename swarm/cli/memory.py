"""Declares `swarm memory` and its subcommands."""

from typing import Annotated

import typer
from typer import Argument, Option

from swarm.cli.options import File, Json, Local, Sets
from swarm.errors import UsageError

Namespace = Annotated[str | None, Option(metavar="NAME", help="[default: the setting memory.namespace]")]
app = typer.Typer(help="List, add and forget what tasks remember.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_entries(
    words: Annotated[list[str] | None, Argument(metavar="WORD", help="Must occur in the row.")] = None,
    namespace: Namespace = None,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """List facts, trusted sources and preferences, oldest first."""
    from swarm.cli.handlers.memory import Commands

    Commands(namespace, local, file, sets, json=json).show(words or [])


@app.command()
def add(
    preference: Annotated[str | None, Argument(metavar="PREFERENCE", help="A sentence for the planner.")] = None,
    source: Annotated[str | None, Option(metavar="HOST", help="Trust this host, or that of this URL.")] = None,
    task_id: Annotated[str | None, Option("--task", metavar="ID", help="Remember a finished task's facts.")] = None,
    namespace: Namespace = None,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Add a preference, a trusted source, or the facts of a task."""
    from swarm.cli.handlers.memory import Commands

    if [preference, source, task_id].count(None) != 2:
        raise UsageError("Give one of a preference in quotes, --source HOST and --task ID. Only a task can give facts.")
    commands = Commands(namespace, local, file, sets, json=json)
    if preference is not None:
        commands.prefer(preference)
    elif source is not None:
        commands.trust(source)
    elif task_id is not None:
        commands.add_task(task_id)


@app.command()
def forget(
    ids: Annotated[list[str] | None, Argument(metavar="ID", help="As `swarm memory list` shows them.")] = None,
    task_id: Annotated[str | None, Option("--task", metavar="ID", help="All that this task gave.")] = None,
    everything: Annotated[bool, Option("--all", help="The whole namespace.")] = False,
    namespace: Namespace = None,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Delete entries. Facts that share a passage share an id, and go together."""
    from swarm.cli.handlers.memory import Commands

    if bool(ids) + (task_id is not None) + everything != 1:
        raise UsageError("Give one of the ids of entries, --task ID and --all.")
    Commands(namespace, local, file, sets, json=json).forget(ids or [], task_id, everything=everything)
