"""Declares `swarm decide`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swarm.cli.options import File, Json, Local, Sets
from swarm.errors import UsageError


def decide(
    task_id: Annotated[str, Argument(metavar="ID", help="A task's id, an output folder or a result.json.")],
    names: Annotated[
        list[str] | None, Argument(metavar="FINDING", help="A finding's id, or its start.", show_default=False)
    ] = None,
    confirm: Annotated[bool, Option("--confirm", help="It is a real mistake.")] = False,
    dismiss: Annotated[bool, Option("--dismiss", help="It is no mistake, so --fail-on passes over it.")] = False,
    clear: Annotated[bool, Option("--clear", help="Take the verdict back, and keep the note.")] = False,
    note: Annotated[str | None, Option(metavar="TEXT", help="Why, for the next reader.")] = None,
    baseline: Annotated[Path, Option(metavar="FILE", help="The file of decisions.")] = Path("decisions.json"),
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """List a task's findings with their decisions, or confirm or dismiss some."""
    from swarm.cli.handlers.decide import DecideHandler
    from swarm.cli.handlers.results import finished, saved_result
    from swarm.cli.handlers.tasks import ask, client_for

    actions = confirm + dismiss + clear
    if actions > 1:
        raise UsageError("Give only one of --confirm, --dismiss and --clear.")
    if (actions or note is not None) and not names:
        raise UsageError(f"Name a finding by its id. `swarm decide {task_id}` lists them.")
    if note is not None and clear:
        raise UsageError('--clear keeps the note. Take that back with --note "".')
    if (result := saved_result(task_id)) is None:
        client = client_for(task_id, local, file, sets)
        result = ask(client, lambda: finished(client, task_id))
    review = DecideHandler(result, task_id, baseline, json=json)
    if clear:
        review.clear(names or [])
    elif actions or note is not None:
        review.decide(names or [], "confirmed" if confirm else "dismissed" if dismiss else None, note)
    else:
        review.show(names or [])
