"""`swarm run`, `submit`, `resume` and `retry`: start tasks, wait, and print or save the results."""

import shlex
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import typer

from swarm.cli.display import Progress, gap_line, gone_lines, note, say, say_json, summary
from swarm.cli.options import Exit, Level
from swarm.client import Client, is_local
from swarm.config.loader import home
from swarm.errors import UsageError
from swarm.export.baseline import Baseline, later_copy, read_baseline
from swarm.runtime.out_folder import check_out, default_out
from swarm.runtime.sources import SourceFile, list_files, paired
from swarm.state.checks import Finding
from swarm.state.convergence import Stop
from swarm.state.result import Result

TASKS_AHEAD = 16  # How many tasks of --each run at once on one machine.


class TaskOrder(NamedTuple):
    """The part of a request that makes one task."""

    files: list[SourceFile]
    against: list[SourceFile]
    task_id: str | None


@dataclass(frozen=True)
class RunRequest:
    sources: list[str]
    fields: list[str]
    each: bool
    task_id: str | None
    question: str | None = None
    is_shaped: bool = False  # By an option that only a question has use for.
    against: list[str] = field(default_factory=list)
    fail_on: Level | None = None

    def __post_init__(self) -> None:
        if self.is_shaped and self.question is None:
            raise UsageError("--answer and --dry-run need --question.")
        if self.fail_on is Level.UNSUPPORTED and not self.against:
            raise UsageError("--fail-on unsupported needs --against.")
        if self.against and (self.question is not None or not self.sources):
            raise UsageError("--against needs a draft, and no --question: swarm run DRAFT --against SOURCE.")
        if not self.sources and (self.each or self.question is None):
            raise UsageError("Give at least one SOURCE" + ("." if self.each else ", or --question."))

    async def submit(self, client: Client, order: TaskOrder) -> str:
        files, against, task_id = order
        return await client.submit(files, against=against, question=self.question, fields=self.fields, task_id=task_id)

    def tasks(self, baseline: Path | None = None) -> list[TaskOrder]:
        files, against = paired(*(list_files(paths, home(), baseline) for paths in (self.sources, self.against)))
        if not self.each:
            return [TaskOrder(files, against, self.task_id)]
        return [TaskOrder([file], against, self.task_id and f"{self.task_id}-{n}") for n, file in enumerate(files, 1)]


@dataclass(frozen=True)
class OutputOptions:
    out: Path | None
    json: bool
    fail_on: Level | None
    baseline: Path | None = None
    annotate: bool = False
    _found: list[Finding] = field(default_factory=list, init=False)  # By the tasks that share the baseline.
    _unchecked: list[str] = field(default_factory=list, init=False)  # Those of them that left something out.

    @cached_property
    def _known(self) -> Baseline:
        return read_baseline(self.baseline)

    def prepare(self, sources: Iterable[SourceFile] = (), *, each: bool = False) -> None:
        """Fail before the work rather than after it."""
        _ = self._known
        if self.baseline and (later := later_copy(self.baseline)):
            note(f"swarm: {later} was saved after {self.baseline}. If it has the later decisions, give that instead.")
        if self.out and not each:
            check_out(self.out, sources, annotate=self.annotate)
        try:
            if self.out:
                self.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot use {self.out} as the output folder: {error.strerror}.") from error

    async def deliver(self, client: Client, task_id: str, progress: Progress, *, each: bool = False) -> Exit:
        if self.out is None:
            folder = default_out(task_id, (await client.status(task_id)).created, is_local=is_local(client))
        else:
            folder = self.out / task_id if each else self.out
        with progress.showing():
            result = await client.wait(
                task_id, out=folder, baseline=self._known, annotate=self.annotate, on_progress=progress.show
            )
        if self.json:
            say_json(result)
            for gap in result.gaps:
                if gap.kind in ("unread_source", "model"):
                    note(f"swarm: {gap_line(gap)}")
        else:
            gone = [] if each else self._known.gone(result.findings)
            say(*summary(result, folder, self._known if self.baseline else None, gone), *([""] if each else []))
        if each and self.baseline:
            self._found.extend(result.findings)
            self._unchecked.extend([] if result.is_all_checked else [task_id])
        code = exit_code(result, self.fail_on)
        if self.fail_on is Level.UNSUPPORTED and not (result.is_tie_out or result.error):
            note(f"swarm: --fail-on unsupported needs a task that was started with --against, and {task_id} was not.")
            return max(code, Exit.BAD_INPUT)
        return code

    def conclude(self) -> None:
        """After one task for each file. A decision's finding is gone only if none of them has it."""
        if not self.json and (gone := self._known.gone(self._found)):
            say(*gone_lines(gone, not self._unchecked))


def exit_code(result: Result, fail_on: Level | None) -> Exit:
    if result.error:
        return Exit.INTERNAL if result.error.code == "internal" else Exit.BAD_INPUT
    if result.stop is not Stop.GOAL_MET or any(gap.kind == "unanswered" for gap in result.gaps):
        return Exit.INCOMPLETE
    if fail_on is Level.UNSUPPORTED and (result.unsupported or result.numbers.unread):
        return Exit.FINDING
    standing = (finding for finding in result.findings if not finding.is_dismissed)
    failing = (fail_on in (Level.UNSUPPORTED, Level.WARNING, Level(finding.severity)) for finding in standing)
    return Exit.FINDING if any(failing) else Exit.GOAL_MET


def audit(client: Client, request: RunRequest, delivery: OutputOptions, *, local: bool) -> None:
    """Results come out in the order of the files, while the tasks after them are already running."""
    unsent, unfinished = deque(request.tasks(delivery.baseline)), deque[str]()
    total, progress = len(unsent), Progress()
    delivery.prepare([*unsent[0].files, *unsent[0].against] if unsent else (), each=request.each)

    async def work() -> Exit:
        worst = Exit.GOAL_MET
        async with client:
            while unsent or unfinished:
                while unsent and (not local or len(unfinished) < TASKS_AHEAD):
                    with anyio.CancelScope(shield=local):  # Or a task could exist whose id nobody was told.
                        unfinished.append(await request.submit(client, unsent[0]))
                    unsent.popleft()
                progress.prefix = f"{total - len(unsent) - len(unfinished) + 1}/{total} " if request.each else ""
                worst = max(worst, await delivery.deliver(client, unfinished[0], progress, each=request.each))
                unfinished.popleft()
        if request.each:
            delivery.conclude()
        return worst

    _run(
        work,
        unfinished,
        delivery,
        lambda: f" {len(unsent):,} of {total:,} tasks were not started." if unsent else "",
        each=request.each,
    )


def finish(
    client: Client, task_id: str, delivery: OutputOptions, first: Callable[[], Awaitable[None]] | None = None
) -> None:
    delivery.prepare()

    async def work() -> Exit:
        async with client:
            if first:
                await first()
            return await delivery.deliver(client, task_id, Progress())

    _run(work, deque([task_id]), delivery, str)


def redo(client: Client, task_ids: list[str], delivery: OutputOptions, *, review: bool, model: str | None) -> None:
    unfinished = deque[str]()
    delivery.prepare(each=review or len(task_ids) > 1)

    async def work() -> Exit:
        worst = Exit.GOAL_MET
        async with client:
            marked = [status.task_id for status in await client.tasks(review=True)] if review else []
            if not (wanted := list(dict.fromkeys([*task_ids, *marked]))):
                note("No tasks are marked for review.")
            for task_id in wanted:
                try:
                    if not await client.retry(task_id, model=model):
                        note(f"Task {task_id} has nothing to redo.")
                except UsageError as error:
                    note(f"swarm: {error}")
                    worst = max(worst, Exit.BAD_INPUT)
                    continue
                unfinished.append(task_id)
                worst = max(worst, await delivery.deliver(client, task_id, Progress(), each=len(wanted) > 1))
                unfinished.pop()
        return worst

    _run(work, unfinished, delivery, str)


def send(client: Client, request: RunRequest, *, json: bool) -> None:
    async def work() -> None:
        async with client:
            for order in request.tasks():
                task_id = await request.submit(client, order)
                if json:
                    say_json({"task_id": task_id})
                else:
                    say(task_id)

    anyio.run(work)


def _run(
    work: Callable[[], Coroutine[Any, Any, Exit]],
    unfinished: deque[str],
    delivery: OutputOptions,
    rest: Callable[[], str],
    *,
    each: bool = False,
) -> None:
    try:
        code = anyio.run(work)
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
        note(f"Interrupted.{rest()}")
        for task_id in unfinished:
            out = delivery.out and f" --out {shlex.quote(str(delivery.out / task_id if each else delivery.out))}"
            baseline = delivery.baseline and f" --baseline {shlex.quote(str(delivery.baseline))}"
            note(f"To finish: swarm resume {task_id}{out or ''}{baseline or ''}{' --annotate' * delivery.annotate}")
    raise typer.Exit(code)
