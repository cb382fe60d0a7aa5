"""Declares `swarm eval`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from swarm.cli.options import File, Json, MaxTokens, Model, Profile, Sets, with_flags
from swarm.errors import UsageError


def evaluate(
    benchmark: Annotated[
        str | None,
        Argument(
            metavar="BENCHMARK", help="A shipped name, a YAML or .jsonl file, or a run's folder.", show_default=False
        ),
    ] = None,
    data: Annotated[Path | None, Option(metavar="FILE", help="The cases, as JSON Lines.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. A run in it goes on. [default: in SWARM_HOME/evals]")
    ] = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Only the first cases.")] = None,
    concurrency: Annotated[int | None, Option(min=1, metavar="N", help="Attempts at once. [default: 5]")] = None,
    pass_at_k: Annotated[int | None, Option(min=1, metavar="K", help="Attempts at each case. [default: 1]")] = None,
    judge: Annotated[str | None, Option(metavar="NAME", help="exact, numeric, facts or model.")] = None,
    judge_model: Annotated[str | None, Option(metavar="PROVIDER:NAME", help="[default: that of --model]")] = None,
    by: Annotated[str | None, Option(metavar="KEY", help="Break the score down by this key of the metadata.")] = None,
    retry: Annotated[bool, Option("--retry", help="Redo the attempts whose task or judge failed.")] = False,
    compare: Annotated[Path | None, Option(metavar="RUN", help="An earlier run's folder or summary.json.")] = None,
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if a case is lost or newly wrong.")
    ] = False,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Draw N results, such as 20, to check by hand.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Of the draw.")] = 0,
    json: Json = False,
    model: Model = None,
    max_tokens: MaxTokens = None,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Run a benchmark and score it, or with no BENCHMARK, list those that are shipped."""
    from swarm.cli.handlers import evaluation

    flags = {"data": data, "limit": limit, "concurrency": concurrency, "pass_at_k": pass_at_k, "by": by}
    flags |= {"judge": judge, "judge_model": judge_model, "model": model, "profile": profile, "config": file}
    if benchmark is None:
        if any((*flags.values(), out, retry, compare, sample, max_tokens, sets)):
            raise UsageError("Give a BENCHMARK: a shipped name, a YAML or .jsonl file, or a run's folder.")
        return evaluation.list_shipped(json=json)
    options = evaluation.Options(
        out=out,
        retry=retry,
        compare=compare,
        fail_on_regression=fail_on_regression,
        sample=sample,
        seed=seed,
        json=json,
    )
    raise typer.Exit(evaluation.evaluate(benchmark, flags, with_flags(sets, None, max_tokens), options))
