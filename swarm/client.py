"""`Client`: submits and inspects tasks, on this machine or in a fleet."""

import re
import secrets
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

import anyio
import msgspec

from swarm.bus.ports import Bus, Denied, Full, Unavailable
from swarm.config.loader import Config, home
from swarm.config.settings import DEFAULT_URL, mask_url
from swarm.config.validation import checked
from swarm.errors import SwarmError, UsageError
from swarm.export import manifest
from swarm.export.baseline import Baseline, read_baseline
from swarm.metrics.members import alive
from swarm.protocol import OPEN_KEYS, Control, Done, Malformed, TaskStatus, decode
from swarm.roles.models.client import first_missing_key, missing_key
from swarm.runtime import approver
from swarm.runtime.backend import open_bus, public_errors
from swarm.runtime.intake import task_digest
from swarm.runtime.local import LocalSwarm
from swarm.runtime.out_folder import check_out, default_folders
from swarm.runtime.records import FactRecord, Query, Records
from swarm.runtime.reviews import forget_review
from swarm.runtime.sources import PathLike, SourceFile, list_files, paired, upload_all
from swarm.runtime.storage import UploadGuard
from swarm.runtime.task_index import Indexes
from swarm.runtime.url_secrets import sealed
from swarm.state.result import Result
from swarm.state.task import TASK_ID, TASK_ID_RULE, Budget, Field, Source, Task

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 120.0
RETRY_SECONDS = 60.0
DECISION_SECONDS = 30.0


class Client:
    """Use it with `async with`.

    It talks to the fleet at `url`, or else at NATS_URL. With neither, or with `local=True`, it uses the store in
    SWARM_HOME and runs its tasks in this process for as long as it is open. `local=False` insists on a fleet.
    `overrides` are "key=value" strings, as for --set. Methods raise UsageError or SwarmError.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        local: bool | None = None,
        profile: str | None = None,
        config: PathLike | None = None,
        overrides: Iterable[str] = (),
    ) -> None:
        with public_errors():
            self._config = Config(profile=profile, file=Path(config) if config else None, overrides=list(overrides))
        self._profile = profile
        self._nats = msgspec.structs.replace(self._config.settings.nats, url=url or self._config.settings.nats.url)
        self._is_local = not self._nats.url if local is None else local
        self._store: Path | None = None  # In place of SWARM_HOME.
        self._digests: dict[str, str] = {}  # Of the tasks that it submitted and has not yet waited for.

    async def __aenter__(self) -> Self:
        self._session: AbstractAsyncContextManager[None] = self._open()
        await self._session.__aenter__()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        await self._session.__aexit__(kind, error, trace)

    async def submit(
        self,
        sources: PathLike | Iterable[PathLike | SourceFile] = (),
        *,
        against: PathLike | Iterable[PathLike | SourceFile] = (),
        question: str | None = None,
        fields: Iterable[str | Field] = (),
        task_id: str | None = None,
        sources_only: bool = False,
    ) -> str:
        """Start a task on files and folders, a question or both, and return its id. The same id twice is one task.

        With `against`, `sources` are a draft whose figures are tied out to those files. With `sources_only`, research
        uses no tool that reaches beyond the sources, and no memory.
        """
        files, held = paired(list_files(sources, home()), list_files(against, home()))
        wanted = (fields,) if isinstance(fields, str) else tuple(fields)
        _validate(len(files), len(held), wanted, question)  # Before any upload.
        if self._local:
            self._check_models()
        task_id = _checked(task_id) if task_id is not None else _new_id(question or Path(files[0].name).stem)
        with public_errors():
            task = Task(
                question=question, fields=wanted, sources_only=sources_only, sources=(Source(name="-", text=""),)
            )
            try:
                await self._start(task_id, task, files, held)
            except Full as error:
                raise SwarmError(f"The fleet refused the task, as {error}.") from error
        return task_id

    async def wait(
        self,
        task_id: str,
        *,
        out: PathLike | None = None,
        baseline: PathLike | Baseline | None = None,
        annotate: bool = False,
        on_progress: Callable[[TaskStatus], None] | None = None,
    ) -> Result:
        """The task's result, also saved in the folder `out` if one is given. An interrupted local task is resumed.

        `baseline` is a file of a reviewer's decisions, which the findings then carry. `annotate` also saves a copy of
        each PDF, DOCX and XLSX source with the findings as comments.
        """
        check_out(out, annotate=annotate)
        known = baseline if isinstance(baseline, Baseline) else read_baseline(baseline)
        with public_errors():
            done = await self._done(task_id, on_progress or (lambda status: None))
            if done.digest and self._digests.pop(task_id, done.digest) != done.digest:
                raise _taken(task_id)
            result = known.applied(await self._records.result(task_id, done))
            if out is not None:
                result = await self._records.save(Path(out), result, done, known, annotate=annotate)
        return result

    async def status(self, task_id: str) -> TaskStatus:
        with public_errors():
            return await self._status(task_id)

    async def tasks(self, *, review: bool = False) -> list[TaskStatus]:
        """Oldest first. With `review`, only those that are marked for review."""
        with public_errors():
            return [status for status in await self._records.statuses() if status.review or not review]

    async def facts(
        self,
        text: str | None = None,
        *,
        task_id: str | None = None,
        period: str | None = None,
        unit: str | None = None,
        pending: bool = False,
        limit: int | None = None,
    ) -> list[FactRecord]:
        """Facts of all tasks, running ones included, newest task first. With `pending`, what the gate held back.

        Every word of `text` must occur in the entity, subject, basis or period. `period` is a prefix.
        """
        query = Query(text=text, period=period, unit=unit, pending=pending)
        found: list[FactRecord] = []
        with public_errors():
            indexes = await Indexes.on(self._bus) if task_id is None else Indexes({})
        for status in [await self.status(task_id)] if task_id is not None else reversed(await self.tasks()):
            if (limit is None or len(found) < limit) and query.may_find(indexes.of(status)):
                # A login that may not read the log sees the facts of finished tasks only.
                with public_errors(), suppress(*[Denied] * (task_id is None)):
                    found += await self._records.facts(status, query)
        return found[:limit]

    async def cancel(self, task_id: str) -> None:
        """Ask a task to stop with what it has. `wait` then gives its result. A finished task is left as it is."""
        if (await self.status(task_id)).state != "finished":
            await self._send(task_id, Control(action="cancel"))

    async def approve(self, task_id: str, approval: str, *, deny: bool = False, by: str | None = None) -> None:
        """Let one of the writes in a status's `approvals` run, or deny it. `by` is by default this machine's user.

        A privileged write needs an approver's key in SWARM_APPROVER_KEY.
        """
        status = await self.status(task_id)
        decision = approver.decision(status, approval, deny=deny, by=by)
        if self._local and status.state == "interrupted":
            with public_errors():
                await self._local.check_keys(task_id)
        await self._send(task_id, decision)
        with anyio.move_on_after(DECISION_SECONDS):
            while any(waiting.id == approval for waiting in (await self.status(task_id)).approvals):  # noqa: ASYNC110
                await anyio.sleep(0.05)
            return
        raise SwarmError(f"No coordinator has taken up the decision on {approval} yet. It counts when one does.")

    async def retry(self, task_id: str, *, max_tokens: int | None = None, model: str | None = None) -> bool:
        """Have a finished task redo what failed or went unfunded. `wait` then gives its new result.

        `max_tokens` is the new ceiling for the whole task, with what it has spent. `model` takes the place of the
        task's own, for the roles that name none. False if it has no gap.
        """
        if max_tokens is not None and max_tokens < 0:
            raise UsageError("max_tokens cannot be negative.")
        if model is not None:
            with public_errors():
                settings = checked(msgspec.to_builtins(msgspec.structs.replace(self._config.settings, model=model)))
            if self._local and (problem := missing_key(model, settings.provider(model))):
                raise UsageError(problem)
        if (before := await self.status(task_id)).state != "finished":
            raise UsageError(f"Task {task_id} is {before.state}. `swarm resume {task_id}` finishes it.")
        result = await self.wait(task_id)
        if result.error and result.error.code != "no_source":
            raise UsageError(f"Task {task_id} cannot be retried. {result.error.message}")
        if not result.gaps:
            return False
        budget = self._asked_budget()
        budget = budget if max_tokens is None else msgspec.structs.replace(budget, max_tokens=max_tokens)
        control = Control(action="retry", budget=budget, model=model, retries=before.retries)
        with public_errors(), anyio.move_on_after(RETRY_SECONDS):
            if not self._local:
                await self._bus.queues.publish(f"control.{task_id}", msgspec.json.encode(control))
            while (await self._status(task_id)).retries == before.retries:
                if self._local:
                    await self._local.retry(task_id, control)
                await anyio.sleep(0.05)
            return True
        raise SwarmError(f"No coordinator has taken up the retry of {task_id} yet. It starts when one does.")

    async def remove(self, task_id: str) -> None:
        """Delete a task's log, sources and result. One that a process runs or can open must be cancelled first."""
        state = (status := await self.status(task_id)).state
        with public_errors():
            if state == "queued" and not await alive(self._bus, "coordinator"):
                await self._bus.queues.withdraw(f"tasks.{task_id}")
                return await self._bus.blobs.delete(task_id)
        if state != "finished" and not (self._local and state == "interrupted"):
            raise UsageError(f"Task {task_id} is {state}. Cancel it and let it finish first.")
        with public_errors():
            if not self._local:
                await self._bus.guarded.get(OPEN_KEYS, task_id)  # A login that may not remove it is refused here.
            for folder in default_folders(task_id, is_local=self._is_local):  # First, since the disk may be full.
                manifest.remove_output(folder, status.created)
            forget_review(home(), status)
            await self._records.remove(task_id)
        return None

    @asynccontextmanager
    async def _open(self) -> AsyncIterator[None]:
        settings = msgspec.structs.replace(self._config.settings, nats=self._nats)
        opening = open_bus(None if self._is_local else settings, cache=settings.cache, store=self._store)
        async with opening as self._bus, anyio.create_task_group() as tasks:
            self._records = Records(self._bus, local=self._is_local)
            self._guard = UploadGuard(self._bus, is_local=self._is_local)
            self._local = LocalSwarm(self._bus, self._config, tasks, self._records.borrow) if self._is_local else None
            async with aclosing(self._records):
                yield
            tasks.cancel_scope.cancel()

    async def _start(self, task_id: str, task: Task, files: list[SourceFile], against: list[SourceFile]) -> None:
        """Whoever else sends a task under this id at the same time, one of them is the task and the others are told."""
        limits, blobs = self._config.settings.limits, self._bus.blobs
        if is_new := await self._records.status(task_id) is None:
            await self._guard.admit(sum(size for file in (*files, *against) if (size := file.size) <= limits.max_bytes))
        uploaded = await upload_all((*files, *against), blobs if is_new else None, task_id, limits)
        stored = tuple([await sealed(self._bus, task_id, source, is_coordinator=self._is_local) for source in uploaded])
        task = msgspec.structs.replace(task, sources=stored[: len(files)], against=stored[len(files) :])
        if is_new and self._local:
            await self._local.submit(task_id, msgspec.json.encode(task))
        elif is_new:
            await self._bus.queues.publish_alone(f"tasks.{task_id}", self._for_fleet(task))
        if (await self._status(task_id)).digest not in (digest := task_digest(task), *[None] * is_new):
            raise _taken(task_id)
        self._digests[task_id] = digest

    async def _send(self, task_id: str, control: Control) -> None:
        with public_errors():
            if self._local:
                await self._local.send(task_id, control)
            else:
                await self._bus.queues.publish(f"control.{task_id}", msgspec.json.encode(control))

    def _check_models(self) -> None:
        """Fail before the work rather than after it."""
        settings = self._config.settings
        with public_errors():
            self._config.prompts(settings)
        if problem := first_missing_key(settings):
            raise UsageError(problem)

    async def _status(self, task_id: str) -> TaskStatus:
        if status := await self._records.status(_checked(task_id)):
            return status
        if expired := await self._records.expired(task_id):
            raise UsageError(f"Task {task_id} had finished, and expired at {expired}. See fleet.retention_seconds.")
        where = f"in {home()}" if self._local else f"in the fleet at {mask_url(self._nats.url or DEFAULT_URL)}"
        raise UsageError(f"There is no task {task_id} {where}.")

    def _asked_budget(self) -> Budget:
        """Only the limits that the user gave, so that the others stay the coordinator's or the task's own."""
        given = (name for name in Budget.__struct_fields__ if self._config.sets(f"budget.{name}"))
        return Budget(**{name: getattr(self._config.settings.budget, name) for name in given})

    def _for_fleet(self, task: Task) -> bytes:
        """The profile travels by name, and of the other settings only those that a task may choose."""
        settings = self._config.settings
        task = msgspec.structs.replace(
            task,
            profile=self._profile,
            budget=self._asked_budget(),
            model=settings.model if self._config.sets("model") else None,
            language=settings.report.language,
            cache=settings.cache.enabled,
            answer=settings.research.answer if self._config.sets("research.answer") else None,
            dry_run=settings.research.dry_run,
        )
        data = msgspec.json.encode(task)
        if len(data) > 3 * self._bus.inline_bytes:
            number = len(task.sources) + len(task.against)
            raise UsageError(f"{number:,} sources do not fit in one message. Submit them as several tasks.")
        return data

    async def _done(self, task_id: str, on_progress: Callable[[TaskStatus], None]) -> Done:
        """Listen first and look second, so that a result cannot slip between the two."""
        subject = f"done.{_checked(task_id)}"
        async with self._bus.notices.listen(subject, f"events.{task_id}") as notices:
            deadline = anyio.current_time() + OUTAGE_SECONDS
            while anyio.current_time() < deadline:
                with suppress(Unavailable):
                    if done := await self._records.done(task_id):
                        return done
                    on_progress(await self._status(task_id))
                    if self._local:
                        await self._local.ensure_running(task_id)
                    deadline = anyio.current_time() + OUTAGE_SECONDS
                with anyio.move_on_after(POLL_SECONDS):
                    async for heard, data in notices:
                        if heard == subject:
                            break
                        with suppress(Malformed):
                            on_progress(decode(data, TaskStatus))
        raise SwarmError(f"NATS has not answered for {OUTAGE_SECONDS:g} s. `swarm resume {task_id}` waits again.")


def bus_of(client: Client) -> Bus:
    """For this package's commands that read a task's log. The client must be open."""
    return client._bus


def records_of(client: Client) -> Records:
    return client._records


def is_local(client: Client) -> bool:
    return client._is_local


def checked_models(client: Client) -> list[str]:
    """Those that its tasks would call. Raises UsageError if a key or a prompt is missing."""
    client._check_models()
    return list(client._config.settings.models_in_use())


def _taken(task_id: str) -> UsageError:
    return UsageError(f"Task {task_id} exists with other sources, fields or question. Remove it, or use another id.")


def _checked(task_id: str) -> str:
    if not re.fullmatch(TASK_ID, task_id):
        raise UsageError(f"Bad task id {task_id!r}: {TASK_ID_RULE}")
    return task_id


def _new_id(name: str) -> str:
    stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:32].rstrip("-")
    return f"{stem or 'task'}-{secrets.token_hex(4)}"


def _validate(sources: int, against: int, fields: tuple[str | Field, ...], question: str | None) -> None:
    if question is not None and not question.strip():
        raise UsageError("The question is empty.")
    if against and (question or not sources):
        raise UsageError("A tie-out needs a draft to hold against its sources, and takes no question.")
    if not (sources or question):
        raise UsageError("A task needs at least one source, or a question.")
    try:
        one = (Source(name="-", text=""),)
        task = Task(sources=one * sources, against=one * against, fields=fields, question=question)
        decode(msgspec.json.encode(task), Task)
    except (Malformed, UnicodeError, TypeError) as error:
        raise UsageError(f"Invalid task: {error}.") from error
