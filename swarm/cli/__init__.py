"""The `swarm` command. This module only declares it; each command imports what it needs when it runs."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from swarm.cli import approve, decide, evaluation, mcp, memory, replay, trace
from swarm.cli import fleet as operating
from swarm.cli.options import (
    Against,
    AnswerForm,
    BaselineFile,
    Concurrency,
    DryRun,
    Each,
    Exit,
    FailOn,
    Fields,
    File,
    Json,
    Local,
    MaxTokens,
    Model,
    NewId,
    NoCache,
    Out,
    Profile,
    Question,
    Sets,
    Sources,
    TaskId,
    check_for_fleet,
    with_flags,
)
from swarm.errors import SwarmError, UsageError

app = typer.Typer(
    help="Audit long reports: facts with exact sources, the numbers that contradict each other, and the gaps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def run(
    sources: Sources = None,
    against: Against = None,
    question: Question = None,
    answer: AnswerForm = None,
    dry_run: DryRun = False,
    fields: Fields = None,
    each: Each = False,
    out: Out = None,
    json: Json = False,
    task_id: NewId = None,
    fail_on: FailOn = None,
    baseline: BaselineFile = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    estimate: Annotated[
        bool, Option("--estimate", help="Print the expected calls, tokens and cost; call nothing.")
    ] = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Audit files, tie a draft out to its sources or answer a question, on this machine."""
    from swarm.cli.handlers.audit import OutputOptions, RunRequest, audit
    from swarm.client import Client

    overrides, request = (
        with_flags(sets, model, max_tokens, concurrency, no_cache, answer, dry_run),
        RunRequest(
            sources or [], fields or [], each, task_id, question, bool(answer or dry_run), against or [], fail_on
        ),
    )
    if estimate and question:
        raise UsageError("The calls of research cannot be foreseen. Bound them with --max-tokens.")
    if estimate:
        from swarm.cli.handlers.estimate import show_estimate

        show_estimate(request, profile, file, overrides, json=json)
    else:
        client = Client(local=True, profile=profile, config=file, overrides=overrides)
        audit(client, request, OutputOptions(out, json, fail_on, baseline), local=True)


@app.command()
def submit(
    sources: Sources = None,
    against: Against = None,
    question: Question = None,
    answer: AnswerForm = None,
    dry_run: DryRun = False,
    fields: Fields = None,
    each: Each = False,
    wait: Annotated[bool, Option("--wait", help="Wait for the result, as `run` does.")] = False,
    out: Out = None,
    json: Json = False,
    task_id: NewId = None,
    fail_on: FailOn = None,
    baseline: BaselineFile = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Send a task to the fleet at NATS_URL, and print the task's id."""
    from swarm.cli.handlers.audit import OutputOptions, RunRequest, audit, send
    from swarm.cli.handlers.tasks import warn_of_namesake
    from swarm.client import Client

    if not wait and (out or fail_on or baseline):
        raise UsageError("--baseline, --out and --fail-on need --wait.")
    overrides = with_flags(sets, model, max_tokens, concurrency, no_cache, answer, dry_run)
    client = Client(local=False, profile=profile, config=file, overrides=overrides)
    check_for_fleet(overrides)
    if task_id:
        warn_of_namesake(task_id, file, sets)
    request = RunRequest(
        sources or [], fields or [], each, task_id, question, bool(answer or dry_run), against or [], fail_on
    )
    if wait:
        audit(client, request, OutputOptions(out, json, fail_on, baseline), local=False)
    else:
        send(client, request, json=json)


@app.command()
def resume(
    task_id: TaskId,
    out: Out = None,
    json: Json = False,
    fail_on: FailOn = None,
    baseline: BaselineFile = None,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Finish an interrupted task, or fetch a task's result."""
    from swarm.cli.handlers.audit import OutputOptions, finish
    from swarm.cli.handlers.tasks import client_for

    finish(client_for(task_id, local, file, sets), task_id, OutputOptions(out, json, fail_on, baseline))


@app.command()
def retry(
    task_ids: Annotated[list[str] | None, Argument(metavar="ID", show_default=False)] = None,
    review: Annotated[bool, Option("--review", help="Also every task that is marked for review.")] = False,
    max_tokens: Annotated[int | None, Option(min=0, metavar="N", help="The new ceiling, with what is spent.")] = None,
    model: Model = None,
    out: Out = None,
    json: Json = False,
    fail_on: FailOn = None,
    baseline: BaselineFile = None,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Redo what failed or went unfunded in finished tasks."""
    from swarm.cli.handlers.audit import OutputOptions, redo
    from swarm.cli.handlers.tasks import client_for

    if not task_ids and not review:
        raise UsageError("Give the id of a task, or --review.")
    model = model or next((item.partition("=")[2] for item in sets or () if item.startswith("model=")), None)
    client = client_for(task_ids[0] if task_ids else None, local, file, with_flags(sets, None, max_tokens))
    redo(client, task_ids or [], OutputOptions(out, json, fail_on, baseline), review=review, model=model)


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
def cancel(task_id: TaskId, local: Local = None, file: File = None, sets: Sets = None) -> None:
    """Stop a task. It keeps what it has found."""
    from swarm.cli.handlers import tasks

    tasks.cancel(tasks.client_for(task_id, local, file, sets), task_id)


@app.command()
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


@app.command()
def config(profile: Profile = None, file: File = None, sets: Sets = None) -> None:
    """Print the merged settings, with secrets masked."""
    from swarm.cli.handlers.daemons import load_config

    typer.echo(load_config(profile, file, with_flags(sets)).settings.as_yaml(), nl=False)


@app.command()
def doctor(
    model: Model = None, json: Json = False, profile: Profile = None, file: File = None, sets: Sets = None
) -> None:
    """Check the config, the keys, the models (with one tiny call each) and the bus."""
    from swarm.cli.handlers.doctor import doctor
    from swarm.config.loader import Config

    doctor(lambda: Config(profile=profile, file=file, overrides=with_flags(sets, model)), json=json)


app.command()(approve.approve)
for command in (operating.coordinator, operating.worker, operating.workers, operating.pause, operating.up):
    app.command()(command)
for module in (decide, mcp, trace, replay, evaluation):
    module.register(app)
app.add_typer(memory.app, name="memory")


def main() -> None:
    gc.set_threshold(50_000, 20, 100)  # By default the collector walks a large task's state again and again.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal whose encoding lacks a character.
    try:
        app(prog_name="swarm")
    except SwarmError as error:
        typer.echo(f"swarm: {error}", err=True)
        sys.exit(Exit.BAD_INPUT if isinstance(error, UsageError) else Exit.INTERNAL)
    except BrokenPipeError:
        os._exit(Exit.INTERNAL)  # The reader of our output is gone, so flushing it at exit would fail again.
    except Exception:
        logging.getLogger(__name__).exception("swarm: internal error")
        sys.exit(Exit.INTERNAL)
