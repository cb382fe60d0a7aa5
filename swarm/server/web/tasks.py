"""Starts and follows a server's tasks, and keeps the latest of them ready for review and download."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup
from starlette.exceptions import HTTPException

from swarm.client import Client, is_local, records_of
from swarm.errors import SwarmError, UsageError
from swarm.export.manifest import manifest_of
from swarm.export.page.content import Served
from swarm.export.page.crops import Crops
from swarm.export.page.template import render
from swarm.protocol import Done, Files, TaskStatus, pretty
from swarm.runtime.reviews import Reviewed, Reviews
from swarm.runtime.sources import SourceFile
from swarm.server.web.messages import FileList, Review
from swarm.state.document import Document
from swarm.state.result import Result
from swarm.state.ticks import number_ids

DECISIONS = "decisions.json"
MAX_RUNNING = 32  # On this machine. A fleet has its own queue.
MAX_HELD = 8  # Finished tasks in memory and on disk.
log = logging.getLogger(__name__)


@dataclass
class Finished:
    done: Done
    result: Result
    reviewed: Reviewed
    folder: Path
    lock: anyio.Lock = field(default_factory=anyio.Lock)
    stored: tuple[Files, dict[str, Document], Crops] | None = None
    written: tuple[dict[str, int], FileList] | None = None  # With the revisions that the folder shows.


class Tasks:
    def __init__(self, client: Client, reviews: Reviews, scratch: Path, group: TaskGroup) -> None:
        self.client, self.reviews = client, reviews
        self._scratch, self._group = scratch, group
        self._running: set[str] = set()
        self._held: dict[str, Finished] = {}  # The one that was used last comes last.

    async def resume(self) -> None:
        """Those that an earlier server left unfinished."""
        own = self.reviews.uploads()
        for status in await self.client.tasks():
            if status.task_id in own and status.state != "finished":
                self._follow(status.task_id)

    async def start(
        self, files: Sequence[SourceFile], against: Sequence[SourceFile], question: str | None, fields: Sequence[str]
    ) -> str:
        if is_local(self.client) and len(self._running) >= MAX_RUNNING:
            raise HTTPException(429, f"{MAX_RUNNING} tasks are running. Send this one when some have ended.")
        with anyio.CancelScope(shield=True):  # Or a task could be left half opened.
            task_id = await self.client.submit(
                files, against=against, question=question, fields=fields, sources_only=question is not None
            )
            self.reviews.add_upload(task_id)
            self._follow(task_id)
        return task_id

    async def status(self, task_id: str) -> TaskStatus:
        try:
            return await self.client.status(task_id)
        except UsageError as error:
            self._drop(task_id)
            raise HTTPException(404, "There is no such task.") from error

    async def remove(self, task_id: str) -> None:
        await self.status(task_id)
        try:
            await self.client.remove(task_id)
        except UsageError as error:
            raise HTTPException(409, str(error)) from error
        self._drop(task_id)

    async def finished(self, task_id: str) -> Finished:
        if (status := await self.status(task_id)).state != "finished":
            raise HTTPException(409, f"The task is {status.state}. Ask again when it has finished.")
        while (done := await records_of(self.client).done(task_id)) is None:  # It follows the status by a moment.
            await self.client.wait(task_id)
        if task_id not in self._held or self._held[task_id].done != done:
            result = await records_of(self.client).result(task_id, done)
            if task_id not in self._held or self._held[task_id].done != done:
                self._drop(task_id)
                self._held[task_id] = Finished(done, result, _reviewed(status, result), self._scratch / task_id)
        self._held[task_id] = task = self._held.pop(task_id)
        for idle in [name for name, held in self._held.items() if not held.lock.locked()][:-MAX_HELD]:
            self._drop(idle)
        return task

    def review(self, task: Finished) -> Review:
        known, revisions = self.reviews.of(task.reviewed)
        return Review(known.carried(task.result), revisions)

    async def page(self, task: Finished) -> str:
        async with task.lock:
            task.stored = task.stored or await records_of(self.client).files(task.result.task_id, task.done)
        known, revisions = self.reviews.of(task.reviewed)
        result, served = known.applied(task.result), Served(root="../../", revisions=revisions)
        return await anyio.to_thread.run_sync(render, result, *task.stored, known.carried(result), served)

    async def files(self, task: Finished) -> FileList:
        """Writes the output folder anew if a decision has changed since."""
        async with task.lock:
            known, revisions = self.reviews.of(task.reviewed)
            if task.written is None or task.written[0] != revisions:
                records = records_of(self.client)
                result = await records.save(task.folder, known.applied(task.result), task.done, known, annotate=True)
                names = sorted([*manifest_of(task.folder).files, DECISIONS], key=_rank)
                task.written = revisions, FileList(names, result.annotated)
            return task.written[1]

    async def file(self, task: Finished, name: str) -> bytes:
        """The name is only ever looked up."""
        if name == DECISIONS:
            return pretty(self.review(task).decided)
        if name not in (await self.files(task)).files:
            raise HTTPException(404, "The task has no such file.")
        async with task.lock:
            return await anyio.Path(task.folder, name).read_bytes()

    def _follow(self, task_id: str) -> None:
        async def wait() -> None:
            try:
                await self.client.wait(task_id)
                self.review(await self.finished(task_id))  # It inherits now, before an earlier draft can be deleted.
            except (SwarmError, HTTPException) as error:
                log.warning("Task %s is no longer followed: %s", task_id, error)
            except Exception:
                log.exception("Task %s is no longer followed.", task_id)
            finally:
                self._running.discard(task_id)

        self._running.add(task_id)
        self._group.start_soon(wait)

    def _drop(self, task_id: str) -> None:
        if task := self._held.pop(task_id, None):
            shutil.rmtree(task.folder, ignore_errors=True)
            task.written = None


def _reviewed(status: TaskStatus, result: Result) -> Reviewed:
    texts = {item.place: item.text for fact in result.facts for item in fact.evidence if item.status}
    texts |= {(item.source, item.start): item.text for item in result.unread}
    return Reviewed(
        status=status,
        findings={finding.id: finding for finding in result.findings},
        numbers={name: texts[place] for place, name in number_ids(result).items()},
        facts={fact.id for fact in result.audited_facts},
    )


def _rank(name: str) -> tuple[bool, bool, bool, str]:
    """What a reviewer wants most comes first."""
    return not name.startswith("annotated/"), "/" in name, not name.startswith(("report.", "facts.")), name
