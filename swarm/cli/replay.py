"""Declares `swarm replay` and `diff`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarm.cli.options import File, Json, Local, Model, Sets, TaskId, with_flags
from swarm.errors import UsageError

# Other values for these would word the calls differently, and the recording has no replies to those.
LIVE_ONLY = ("model", "models", "providers", "prompts", "roles", "steps", "tools")


def replay(
    task_id: TaskId,
    live: Annotated[bool, Option("--live", help="Ask the model again, at temperature 0, as a new task.")] = False,
    job: Annotated[str | None, Option("--job", metavar="JOB", help="With --live: make only this call.")] = None,
    model: Model = None,
    max_tokens: Annotated[int | None, Option(min=0, metavar="N", help="In place of the task's own ceiling.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to save the new result.")] = None,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Run a task again from its recording, with no network and no key. Exit with 1 if anything differs."""
    from swarm.cli.handlers.replay import Replay

    overrides = with_flags(sets, model, max_tokens)
    changed = [key for item in overrides if (key := item.partition("=")[0].strip()).partition(".")[0] in LIVE_ONLY]
    if not live and (job or changed):
        raise UsageError(f"{'--job' if job else f'Another value for {changed[0]}'} needs --live.")
    if job and out:
        raise UsageError("A single call has no result to save. Leave out --out, or use --json.")
    asked = Replay(task_id, local, file, overrides, out, json)
    raise typer.Exit(asked.job(job) if job else asked.live() if live else asked.offline())


def diff(
    before: Annotated[str, Argument(metavar="A", help="A task's id, an output folder or a result.json.")],
    after: Annotated[str, Argument(metavar="B", help="Likewise.")],
    everything: Annotated[bool, Option("--all", help="List every difference, not the first 20 of a kind.")] = False,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """List the facts, findings and failure types that appeared or vanished. Exit with 1 if there are any."""
    from swarm.cli.handlers.diff import compare

    raise typer.Exit(compare(before, after, local, file, sets, everything=everything, json=json))
