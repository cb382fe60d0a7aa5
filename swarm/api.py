"""The Python API: `run` and `arun`, which run one task in this process."""

from collections.abc import Iterable
from typing import Literal

import anyio

from swarm.client import Client
from swarm.config.loader import home
from swarm.export.baseline import read_baseline
from swarm.runtime.out_folder import check_out
from swarm.runtime.sources import PathLike, list_files
from swarm.state.result import Result
from swarm.state.task import Field


async def arun(
    sources: PathLike | Iterable[PathLike] = (),
    *,
    against: PathLike | Iterable[PathLike] = (),
    question: str | None = None,
    answer: Literal["report", "short"] | None = None,
    fields: Iterable[str | Field] = (),
    out: PathLike | None = None,
    baseline: PathLike | None = None,
    annotate: bool = False,
    task_id: str | None = None,
    model: str | None = None,
    max_tokens: int | None = None,
    profile: str | None = None,
    config: PathLike | None = None,
    overrides: Iterable[str] = (),
) -> Result:
    """Audit files and folders or answer a question, and save the result in the folder `out` if one is given.

    With `against`, `sources` are a draft, and the result's `tie_out` says which of its figures those files bear out.
    `baseline` is a file of a reviewer's decisions, which the findings then carry.
    `annotate` also saves a copy of each PDF, DOCX and XLSX source with the findings as comments.

    Sources that cannot be read and limits that run out are reported in the result. A wrong argument or setting
    raises UsageError, and a store that cannot be used raises SwarmError.
    """
    given = {"model": model, "budget.max_tokens": max_tokens, "research.answer": answer}
    overrides = [*overrides, *(f"{key}={value}" for key, value in given.items() if value is not None)]
    known, files = read_baseline(baseline), list_files(sources, home(), baseline)
    held = list_files(against, home(), baseline)
    check_out(out, [*files, *held], annotate=annotate)
    async with Client(local=True, profile=profile, config=config, overrides=overrides) as client:
        task_id = await client.submit(files, against=held, question=question, fields=fields, task_id=task_id)
        return await client.wait(task_id, out=out, baseline=known, annotate=annotate)


def run(
    sources: PathLike | Iterable[PathLike] = (),
    *,
    against: PathLike | Iterable[PathLike] = (),
    question: str | None = None,
    answer: Literal["report", "short"] | None = None,
    fields: Iterable[str | Field] = (),
    out: PathLike | None = None,
    baseline: PathLike | None = None,
    annotate: bool = False,
    task_id: str | None = None,
    model: str | None = None,
    max_tokens: int | None = None,
    profile: str | None = None,
    config: PathLike | None = None,
    overrides: Iterable[str] = (),
) -> Result:
    """`arun` for code that has no event loop. In a notebook, which has one, use `await arun(...)`."""
    return anyio.run(
        lambda: arun(
            sources,
            against=against,
            question=question,
            answer=answer,
            fields=fields,
            out=out,
            baseline=baseline,
            annotate=annotate,
            task_id=task_id,
            model=model,
            max_tokens=max_tokens,
            profile=profile,
            config=config,
            overrides=overrides,
        )
    )
