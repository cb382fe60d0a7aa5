"""The `swarm` command. This module only declares it; each command imports what it needs when it runs."""

import logging
import os
import sys
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarm.errors import SwarmError, UsageError

app = typer.Typer(
    help="Audit long reports: facts with exact sources, the numbers that contradict each other, and the gaps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Exit(IntEnum):
    """The highest that applies wins."""

    GOAL_MET = 0
    FINDING = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERNAL = 4
    INTERRUPTED = 130


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"


Sources = Annotated[list[str], Argument(metavar="SOURCE...", help="Files and folders.", show_default=False)]
TaskId = Annotated[str, Argument(metavar="ID", show_default=False)]
Fields = Annotated[list[str] | None, Option("--field", metavar="TEXT", help='A required figure: "net sales 2023".')]
Each = Annotated[bool, Option("--each", help="Make one task of each file.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Where to save the result. [default: SWARM_HOME/out/ID]")]
Json = Annotated[bool, Option("--json", help="Print one line of JSON for each item.")]
NewId = Annotated[str | None, Option("--id", metavar="ID", help="The task's id. The same id twice is one task.")]
FailOn = Annotated[Level | None, Option(help="Exit with 1 if there is a finding of this severity or worse.")]
Concurrency = Annotated[int | None, Option(min=1, metavar="N", help="Calls to models in flight. [default: 10]")]
Model = Annotated[str | None, Option(metavar="PROVIDER:NAME", help="Such as openai:NAME or anthropic:NAME.")]
MaxTokens = Annotated[int | None, Option(min=0, metavar="N", help="The ceiling for one task. [default: 1,000,000]")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither use nor store cached replies of models.")]
Profile = Annotated[
    str | None, Option(metavar="NAME", help="quick, thorough, strict, openai, anthropic, local, or your own.")
]
File = Annotated[Path | None, Option("--config", metavar="FILE", help="[default: SWARM_HOME/config.yaml]")]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override one setting.")]
Port = Annotated[int | None, Option(min=1, max=65535, metavar="N", help="Serve Prometheus metrics on this port.")]
Local = Annotated[
    bool | None, Option("--local/--fleet", help="[default: the fleet if NATS_URL is set]", show_default=False)
]


def _overrides(
    sets: list[str] | None,
    model: str | None = None,
    max_tokens: int | None = None,
    concurrency: int | None = None,
    no_cache: bool = False,
) -> list[str]:
    flags = {"model": model, "budget.max_tokens": max_tokens, "calls.concurrency": concurrency}
    given = [f"{key}={value}" for key, value in flags.items() if value is not None]
    return [*(sets or ()), *given, *["cache.enabled=false"] * no_cache]


@app.command()
def run(
    sources: Sources,
    fields: Fields = None,
    each: Each = False,
    out: Out = None,
    json: Json = False,
    task_id: NewId = None,
    fail_on: FailOn = None,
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
    """Audit files on this machine."""
    from swarm.cli.audit import Delivery, Request, audit
    from swarm.client import Client

    overrides, request = (
        _overrides(sets, model, max_tokens, concurrency, no_cache),
        Request(sources, fields or [], each, task_id),
    )
    if estimate:
        from swarm.cli.estimate import show_estimate

        show_estimate(request, profile, file, overrides, json=json)
    else:
        client = Client(local=True, profile=profile, config=file, overrides=overrides)
        audit(client, request, Delivery(out, json, fail_on), local=True)


@app.command()
def submit(
    sources: Sources,
    fields: Fields = None,
    each: Each = False,
    wait: Annotated[bool, Option("--wait", help="Wait for the result, as `run` does.")] = False,
    out: Out = None,
    json: Json = False,
    task_id: NewId = None,
    fail_on: FailOn = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Send files to the fleet at NATS_URL, and print the task's id."""
    from swarm.cli.audit import Delivery, Request, audit, send
    from swarm.client import Client

    if not wait and (out or fail_on):
        raise UsageError("--out and --fail-on need --wait.")
    overrides = _overrides(sets, model, max_tokens, concurrency, no_cache)
    client = Client(local=False, profile=profile, config=file, overrides=overrides)
    for key in (item.partition("=")[0] for item in overrides):
        if not key.startswith(("budget.max_", "limits.", "nats.")) and key not in (
            "model",
            "report.language",
            "cache.enabled",
        ):
            typer.echo(f"swarm: {key} is the coordinator's to set, so it has no effect here.", err=True)
    request = Request(sources, fields or [], each, task_id)
    if wait:
        audit(client, request, Delivery(out, json, fail_on), local=False)
    else:
        send(client, request, json=json)


@app.command()
def resume(
    task_id: TaskId,
    out: Out = None,
    json: Json = False,
    fail_on: FailOn = None,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Finish an interrupted task, or fetch a task's result."""
    from swarm.cli.audit import Delivery, finish
    from swarm.cli.tasks import client_for

    finish(client_for(task_id, local, file, sets), task_id, Delivery(out, json, fail_on))


@app.command()
def retry(
    task_ids: Annotated[list[str] | None, Argument(metavar="[ID]...", show_default=False)] = None,
    review: Annotated[bool, Option("--review", help="Also every task that is marked for review.")] = False,
    max_tokens: Annotated[int | None, Option(min=0, metavar="N", help="The new ceiling, with what is spent.")] = None,
    model: Model = None,
    out: Out = None,
    json: Json = False,
    fail_on: FailOn = None,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Redo what failed or went unfunded in finished tasks."""
    from swarm.cli.audit import Delivery, redo
    from swarm.cli.tasks import client_for

    if not task_ids and not review:
        raise UsageError("Give the id of a task, or --review.")
    model = model or next((item.partition("=")[2] for item in sets or () if item.startswith("model=")), None)
    client = client_for(task_ids[0] if task_ids else None, local, file, _overrides(sets, None, max_tokens))
    redo(client, task_ids or [], Delivery(out, json, fail_on), review=review, model=model)


@app.command()
def ls(
    review: Annotated[bool, Option("--review", help="Only tasks that are marked for review.")] = False,
    json: Json = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """List tasks, oldest first."""
    from swarm.cli import tasks

    tasks.ls(tasks.client_for(None, local, file, sets), review=review, json=json)


@app.command()
def status(task_id: TaskId, json: Json = False, local: Local = None, file: File = None, sets: Sets = None) -> None:
    """Show where a task and its jobs stand."""
    from swarm.cli import tasks

    tasks.status(tasks.client_for(task_id, local, file, sets), task_id, json=json)


@app.command()
def facts(
    words: Annotated[list[str] | None, Argument(metavar="[WORD]...", help="Must occur in the label.")] = None,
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
    from swarm.cli import tasks
    from swarm.records import Query

    query = Query(text=" ".join(words or ()), period=period, unit=unit, pending=pending)
    tasks.facts(tasks.client_for(task_id, local, file, sets), query, task_id, limit, json=json)


@app.command()
def cancel(task_id: TaskId, local: Local = None, file: File = None, sets: Sets = None) -> None:
    """Stop a task. It keeps what it has found."""
    from swarm.cli import tasks

    tasks.cancel(tasks.client_for(task_id, local, file, sets), task_id)


@app.command()
def rm(
    task_ids: Annotated[list[str], Argument(metavar="ID...", show_default=False)],
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Delete tasks with their logs, sources and results."""
    from swarm.cli import tasks

    for task_id in task_ids:
        tasks.remove(tasks.client_for(task_id, local, file, sets), task_id)


@app.command()
def config(profile: Profile = None, file: File = None, sets: Sets = None) -> None:
    """Print the merged settings, with secrets masked."""
    from swarm.cli.daemons import load_config

    typer.echo(load_config(profile, file, _overrides(sets)).settings.as_yaml(), nl=False)


@app.command()
def doctor(
    model: Model = None, json: Json = False, profile: Profile = None, file: File = None, sets: Sets = None
) -> None:
    """Check the config, the keys, the models (with one tiny call each) and the bus."""
    from swarm.cli.doctor import doctor
    from swarm.config.loader import Config

    doctor(lambda: Config(profile=profile, file=file, overrides=_overrides(sets, model)), json=json)


@app.command()
def coordinator(
    metrics_port: Port = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Run the fleet's coordinator."""
    from swarm.cli import daemons

    daemons.coordinator(
        daemons.load_config(profile, file, _overrides(sets, model, max_tokens, concurrency, no_cache)), metrics_port
    )


@app.command()
def worker(
    role: Annotated[
        str, Option(metavar="NAME[,NAME...]|all", help="reader, extractor, verifier, aligner, summarizer, or your own")
    ],
    metrics_port: Port = None,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Serve one or more roles for the fleet."""
    from swarm.cli import daemons

    daemons.worker(daemons.load_config(profile, file, _overrides(sets)), role, metrics_port)


@app.command()
def up(
    port: Annotated[int | None, Option(min=1, max=65535, metavar="N", help="[default: NATS_URL's, or 4222]")] = None,
    metrics_port: Annotated[
        int | None, Option(min=1, max=65530, metavar="N", help="The coordinator's; each role takes one of the next.")
    ] = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Start nats-server on loopback, a coordinator and a process per role. Ctrl-C stops them."""
    from swarm.cli.daemons import load_config
    from swarm.cli.up import run_fleet

    options = [*(["--profile", profile] if profile else ()), *(["--config", str(file)] if file else ())]
    overrides = _overrides(sets, model, max_tokens, concurrency, no_cache)
    options += [word for item in overrides for word in ("--set", item)]
    run_fleet(load_config(profile, file, overrides).settings, port, metrics_port, options)


def main() -> None:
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
