"""Declares `swarm run`, `submit`, `resume` and `retry`."""

from typing import Annotated

from typer import Argument, Option

from swarm.cli.options import (
    Against,
    Annotate,
    AnswerForm,
    BaselineFile,
    Concurrency,
    DryRun,
    Each,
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
from swarm.errors import UsageError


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
    annotate: Annotate = False,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    watch: Annotated[
        bool, Option("--watch", help="Audit again when a source is saved, and print what is new and what is mended.")
    ] = False,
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
        delivery = OutputOptions(out, json, fail_on, baseline, annotate)
        if watch:
            from swarm.cli.handlers import watch as watching

            watching.watch(client, request, delivery)
        else:
            audit(client, request, delivery, local=True)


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
    annotate: Annotate = False,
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

    if not wait and (out or fail_on or baseline or annotate):
        raise UsageError("--annotate, --baseline, --out and --fail-on need --wait.")
    overrides = with_flags(sets, model, max_tokens, concurrency, no_cache, answer, dry_run)
    client = Client(local=False, profile=profile, config=file, overrides=overrides)
    check_for_fleet(overrides)
    if task_id:
        warn_of_namesake(task_id, file, sets)
    request = RunRequest(
        sources or [], fields or [], each, task_id, question, bool(answer or dry_run), against or [], fail_on
    )
    if wait:
        audit(client, request, OutputOptions(out, json, fail_on, baseline, annotate), local=False)
    else:
        send(client, request, json=json)


def resume(
    task_id: TaskId,
    out: Out = None,
    json: Json = False,
    fail_on: FailOn = None,
    baseline: BaselineFile = None,
    annotate: Annotate = False,
    local: Local = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Finish an interrupted task, or fetch a task's result."""
    from swarm.cli.handlers.audit import OutputOptions, finish
    from swarm.cli.handlers.tasks import client_for

    finish(client_for(task_id, local, file, sets), task_id, OutputOptions(out, json, fail_on, baseline, annotate))


def retry(
    task_ids: Annotated[list[str] | None, Argument(metavar="ID", show_default=False)] = None,
    review: Annotated[bool, Option("--review", help="Also every task that is marked for review.")] = False,
    max_tokens: Annotated[int | None, Option(min=0, metavar="N", help="The new ceiling, with what is spent.")] = None,
    model: Model = None,
    out: Out = None,
    json: Json = False,
    fail_on: FailOn = None,
    baseline: BaselineFile = None,
    annotate: Annotate = False,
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
    redo(client, task_ids or [], OutputOptions(out, json, fail_on, baseline, annotate), review=review, model=model)
