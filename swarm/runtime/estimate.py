"""`--estimate`: predicts a task's calls, tokens and cost without calling a model.

Code's own work is really done, so the aligner's requests are those of a run. How much comes back, and so what the
other roles get to see, is a guess. Retries and cached replies are left out.
"""

import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import anyio
import msgspec

from swarm.bus.embedded import open_embedded
from swarm.config.loader import Config
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run, fold
from swarm.playbooks import pairs, prompted_call, steps, summary
from swarm.playbooks.stages import Stages
from swarm.protocol import QUEUES
from swarm.roles.aligner.shortlist import shortlist
from swarm.roles.models.prompts import Ask
from swarm.roles.summarizer.model_summary import expected
from swarm.roles.verifier import model_review
from swarm.runtime.local import LocalSwarm
from swarm.runtime.sources import SourceFile, upload_all
from swarm.runtime.task_log import TaskLog
from swarm.runtime.task_runner import load_documents
from swarm.state.budget import total
from swarm.state.calls import Request, Tokens, input_bytes, price
from swarm.state.result import Gap, RoleUsage, Usage
from swarm.state.task import Task

TASK = "estimate"
BYTES_PER_TOKEN = 3.7
TOKENS_PER_LABEL, TOKENS_PER_STATEMENT, TOKENS_PER_VERDICT, TOKENS_PER_PAIR = 26, 45, 12, 20
RELABELLED_SHARE = 0.5  # Of the labels that are asked for: those that are new and pass code's checks.
THOUGHT_SHARE = 0.25  # Of the room for thinking.
WRITTEN_SHARE = 0.4  # Of the summarizer's cap.


class Estimate(msgspec.Struct, frozen=True, kw_only=True):
    usage: Usage
    gaps: tuple[Gap, ...]  # Sources that could not be read.


async def estimate(
    files: Sequence[SourceFile], against: Sequence[SourceFile], fields: Sequence[str], config: Config, code_only: Config
) -> Estimate:
    run, library = await _by_code(files, against, fields, code_only)
    gaps = tuple(gap for gap in summary.job_input(run).result.gaps if gap.kind == "unread_source")
    run.configure(config.settings, config.prompts(config.settings))
    used: defaultdict[tuple[str, str], list[Tokens]] = defaultdict(list)
    for role, asked, output in _asks(run, library) if run.audited else ():
        if model := run.role(role).model:
            thought = THOUGHT_SHARE * config.settings.thinking_room(model, run.role(role).effort)
            used[role, model].append(_tokens(prompted_call.render_request(run, role, asked, model), output + thought))
    rows = []
    for (role, model), calls in used.items():
        tokens = Tokens(sum(call.input for call in calls), sum(call.output for call in calls))
        options = config.settings.options(model)
        cost = price(tokens, options.input_price, options.output_price)
        rows.append(
            RoleUsage(
                role=role,
                model=model,
                calls=len(calls),
                input_tokens=tokens.input,
                output_tokens=tokens.output,
                cost=cost,
            )
        )
    return Estimate(usage=total(rows), gaps=gaps)


async def _by_code(
    files: Sequence[SourceFile], against: Sequence[SourceFile], fields: Sequence[str], config: Config
) -> tuple[Run, Library]:
    """In a store of its own, so that it leaves no task behind."""
    with tempfile.TemporaryDirectory() as folder:
        async with open_embedded(Path(folder), QUEUES) as bus, anyio.create_task_group() as tasks:
            sources = await upload_all((*files, *against), bus.blobs, TASK, config.settings.limits)
            task = Task(sources=sources[: len(files)], against=sources[len(files) :], fields=tuple(fields))
            async with bus.notices.listen(f"done.{TASK}") as done:
                await LocalSwarm(bus, config, tasks, lambda pool: None).submit(TASK, msgspec.json.encode(task))
                await anext(done)
            run, library = fold(TASK, await TaskLog(bus, TASK).read()), Library()
            assert run
            await load_documents(run, library, bus.blobs)
            tasks.cancel_scope.cancel()
    assert run
    return run, library


def _asks(run: Run, library: Library) -> Iterator[tuple[str, Ask, float]]:
    """Each with its role, and the tokens that its reply may have."""
    run.stage, run.earlier_rounds = 0, run.round - 1
    while stage := steps.next_stage(run, library, 0.0):
        run.stage += 1
        for job in stage.jobs:
            if job.is_call:
                yield from _of_passages(run, library, job)
            elif job.kind == "shortlist":
                for call in pairs.calls(run, shortlist(pairs.Shortlist(run, library, job).input())):
                    yield job.role, Stages(run, library).model_call(call).ask(), TOKENS_PER_PAIR * len(call.groups)
    if run.role("summarizer").model:
        room = summary.room(run)
        for asked in expected(summary.job_input(run), room):
            yield "summarizer", asked, WRITTEN_SHARE * (asked.max_output_tokens or room.output_tokens)


def _of_passages(run: Run, library: Library, job: Job) -> Iterator[tuple[str, Ask, float]]:
    statements, items = 1 if job.kind == "propose" else job.statements, []
    output = TOKENS_PER_LABEL * sum(len(piece.numbers) for piece in job.pieces) + TOKENS_PER_STATEMENT * statements
    yield job.role, Stages(run, library).model_call(job).ask(), output
    for piece in job.pieces:
        passage, relabelled = library.passage(piece), piece.numbers[: math.ceil(len(piece.numbers) * RELABELLED_SHARE)]
        for quote in (*map(passage.sentence_of, relabelled), *passage.sentences[:statements]):
            items.append(model_review.ReviewItem(quote=passage.words(quote), number="0.0", subject="a few words"))
    if items:
        yield "verifier", model_review.ask(items, [], run.language), TOKENS_PER_VERDICT * len(items)


def _tokens(request: Request, output: float) -> Tokens:
    return Tokens(math.ceil(input_bytes(request) / BYTES_PER_TOKEN), min(math.ceil(output), request.max_output_tokens))
