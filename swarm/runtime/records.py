"""Reads and deletes stored tasks, results and facts. It needs no coordinator."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import anyio.to_thread
import msgspec

from swarm import protocol
from swarm.bus.ports import Bus
from swarm.coordinator.task_state import fold
from swarm.errors import UsageError
from swarm.export.baseline import Baseline
from swarm.export.page.crops import Crops, crop
from swarm.metrics.members import alive
from swarm.protocol import Done, Expired, Files, Malformed, TaskStatus, decode
from swarm.runtime.intake import task_digest
from swarm.runtime.task_index import TaskIndex, label_of
from swarm.runtime.task_log import TaskLog
from swarm.state.checks import Finding
from swarm.state.document import Document
from swarm.state.facts import Fact, Pending
from swarm.state.number_status import NumberStatus
from swarm.state.result import Result
from swarm.state.task import TASK_ID, Task
from swarm.state.text.tokens import normalise
from swarm.state.urls import shown_url
from swarm.worker.pool import Pool


class FactRecord(msgspec.Struct, frozen=True, kw_only=True):
    """A fact or a pending item, with the task that holds it. One of the two is set."""

    task_id: str
    source_name: str  # Of its first evidence.
    fact: Fact | None = None
    pending: Pending | None = None


class Query(msgspec.Struct, frozen=True, kw_only=True):
    text: str | None = None
    period: str | None = None
    unit: str | None = None
    pending: bool = False

    def admits(self, item: Fact | Pending) -> bool:
        unit = item.unit if isinstance(item, Fact) else None
        return self._fits(normalise(label_of(item)) if self.text else "", [item.period or ""], [unit or ""])

    def may_find(self, index: TaskIndex | None) -> bool:
        labels = index and (index.pending if self.pending else index.facts)
        return not labels or self._fits(labels.words, labels.periods, labels.units)

    def _fits(self, label: str, periods: Sequence[str], units: Sequence[str]) -> bool:
        if self.period and not any(period.casefold().startswith(self.period.casefold()) for period in periods):
            return False
        if self.unit and self.unit.casefold() not in map(str.casefold, units):
            return False
        return not self.text or all(word in label for word in (normalise(self.text) or self.text).split())


class _Findings(msgspec.Struct):
    findings: tuple[Finding, ...]


class Records:
    def __init__(self, bus: Bus, *, local: bool) -> None:
        self._bus = bus
        self._local = local
        self._own = self._borrowed = Pool(1)

    def borrow(self, pool: Pool) -> None:
        """Its processes draw the crops and write the copies while they have no job, which spares starting one."""
        self._borrowed = pool

    @property
    def _drawing(self) -> Pool:
        return self._borrowed if self._borrowed.is_idle else self._own

    async def aclose(self) -> None:
        """Ends the process that `files` may have started."""
        await self._own.aclose()

    async def status(self, task_id: str) -> TaskStatus | None:
        # The queue comes first: a task leaves it only after its status is stored.
        waiting = await self._bus.queues.peek(f"tasks.{task_id}")
        return await self._stored_status(task_id) or (None if waiting is None else _queued(task_id, waiting))

    async def statuses(self) -> list[TaskStatus]:
        """Oldest first."""
        waiting = {subject.partition(".")[2] for subject in await self._bus.queues.waiting("tasks")}
        stored = await self._bus.keys.items(protocol.STATUS_KEYS)
        found: list[TaskStatus | None] = [await self.as_it_stands(data) for data in stored.values()]
        found += [await self.status(task_id) for task_id in waiting - stored.keys() if re.fullmatch(TASK_ID, task_id)]
        return sorted(filter(None, found), key=lambda status: (not status.created, status.created, status.task_id))

    async def done(self, task_id: str) -> Done | None:
        data = await self._bus.notices.kept(f"done.{task_id}")
        return decode(data, Done) if data and not decode(data, Expired).expired else None

    async def expired(self, task_id: str) -> str | None:
        """When it did, if it has."""
        return decode(await self._bus.notices.kept(f"done.{task_id}") or b"{}", Expired).expired

    async def result(self, task_id: str, done: Done) -> Result:
        return decode(await self._bus.blobs.get(task_id, done.blob), Result)

    async def files(self, task_id: str, done: Done) -> tuple[Files, dict[str, Document], Crops]:
        """With each source that was read, and the parts of PDF pages that its findings stand on."""
        fetch = partial(self._bus.blobs.get, task_id)
        files = decode(await fetch(done.files), Files)
        documents = {source: decode(await fetch(blob), Document) for source, blob in files.documents.items()}
        findings = decode(await fetch(done.blob), _Findings).findings if files.pdfs else ()
        return files, documents, await crop(findings, documents, files.pdfs, fetch, self._drawing)

    async def save(
        self, folder: Path, result: Result, done: Done, known: Baseline | None = None, *, annotate: bool = False
    ) -> Result:
        """With the annotated copies that were asked for. Raises UsageError if the folder cannot be written."""
        from swarm.export.folder import save  # These are slow to import, and most commands save nothing.

        files, documents, crops = await self.files(result.task_id, done)
        known, copies = known or Baseline(), dict[str, bytes]()
        if annotate:
            from swarm.export.annotate import Annotator

            annotator = Annotator(files, documents, partial(self._bus.blobs.get, result.task_id), self._drawing)
            result, copies = await annotator.copies(result, known.ticked(result))
        status = await self._stored_status(result.task_id)
        try:
            write = partial(
                save,
                folder,
                result,
                files,
                documents,
                crops,
                decisions=known.carried(result),
                copies=copies,
                created=status.created if status else None,
            )
            await anyio.to_thread.run_sync(write)
        except OSError as error:
            way_out = f"`swarm resume {result.task_id} --out DIR` writes the result elsewhere"
            raise UsageError(f"Cannot write to {folder}: {error.strerror}. {way_out}.") from error
        return result

    async def facts(self, status: TaskStatus, query: Query) -> list[FactRecord]:
        """A finished task's come from its result, so that they need no access to the log."""
        task_id, facts, pending = status.task_id, list[Fact](), list[Pending]()
        if status.state == "queued":
            return []
        if done := await self.done(task_id):
            result = await self.result(task_id, done)
            names = {source.id: source.name for source in result.sources}
            facts, pending = list(filter(query.admits, result.facts)), list(result.pending)
        elif run := fold(task_id, await TaskLog(self._bus, task_id).read()):
            from swarm.playbooks.outcome import all_checks  # Slow to import.

            names = {source.id: source.name for source in run.opened.sources}
            facts = list(map(NumberStatus(all_checks(run)).marked, filter(query.admits, run.store.facts())))
            pending = list(run.store.pending())
        if query.pending:
            items = filter(query.admits, pending)
            return [FactRecord(task_id=task_id, source_name=names[item.source], pending=item) for item in items]
        return [FactRecord(task_id=task_id, source_name=names[fact.evidence[0].source], fact=fact) for fact in facts]

    async def remove(self, task_id: str) -> None:
        """The status goes last, so that a removal that was interrupted can be asked for again."""
        await erase(self._bus, task_id)
        await self._bus.blobs.delete(task_id)
        if self._local:  # In a fleet the markers must outlast any call that is still queued, so they expire instead.
            await self._bus.starts.clear(task_id)
            await self._bus.keys.delete(protocol.CONTROL_KEYS, task_id)
        await self._bus.keys.delete(protocol.STATUS_KEYS, task_id)

    async def _stored_status(self, task_id: str) -> TaskStatus | None:
        data = await self._bus.keys.get(protocol.STATUS_KEYS, task_id)
        return None if data is None else await self.as_it_stands(data)

    async def as_it_stands(self, stored: bytes) -> TaskStatus:
        status = decode(stored, TaskStatus)
        if status.state == "running" and not await self._is_run(status.task_id):
            jobs = msgspec.structs.replace(status.jobs, queued=status.jobs.queued + status.jobs.running, running=0)
            return msgspec.structs.replace(status, state="interrupted", jobs=jobs)
        return status

    async def _is_run(self, task_id: str) -> bool:
        if self._local:
            return await self._bus.leases.is_held(protocol.task_lease(task_id))
        return bool(await alive(self._bus, "coordinator"))


async def erase(bus: Bus, task_id: str) -> None:
    """All of a task but its blobs and its status. A cached reply goes too, since it may quote the sources."""
    await bus.cache.delete(await TaskLog(bus, task_id).cached())
    await bus.logs.delete(task_id)
    await bus.keys.delete(protocol.INDEX_KEYS, task_id)
    await bus.notices.forget(f"done.{task_id}")
    await bus.guarded.delete(protocol.OPEN_KEYS, task_id)


async def forget_expired(bus: Bus, task_id: str) -> None:
    if await bus.keys.get(protocol.EXPIRED_KEYS, task_id) is not None:
        await bus.notices.forget(f"done.{task_id}")
        await bus.keys.delete(protocol.EXPIRED_KEYS, task_id)


def _queued(task_id: str, data: bytes) -> TaskStatus:
    try:
        task = decode(data, Task)
    except Malformed:
        return TaskStatus(task_id=task_id, state="queued")
    first = next((shown_url(source.url) if source.url else source.name for source in task.sources), None)
    return TaskStatus(
        task_id=task_id,
        state="queued",
        digest=task_digest(task),
        question=(task.question or "")[: protocol.MAX_QUESTION] or None,
        first_source=first,
        sources=len(task.sources) + len(task.against),
    )
