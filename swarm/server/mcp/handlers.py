"""MCP tool handlers. A caller sees only tasks that `swarm mcp` started on files in the served folders."""

import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup
from msgspec.structs import replace

from swarm.client import Client, bus_of
from swarm.config.settings import Settings
from swarm.coordinator.events import TaskOpened
from swarm.errors import SwarmError, UsageError
from swarm.protocol import Done, Files, TaskStatus, decode
from swarm.runtime.backend import public_errors
from swarm.runtime.progress import stage
from swarm.runtime.records import Query
from swarm.runtime.task_log import LogError, TaskLog
from swarm.server.mcp import replies
from swarm.server.mcp.folders import Folders
from swarm.server.mcp.replies import FACTS_PER_PAGE, MAX_FILES, MAX_LISTED, Facts, Overview, Standing, TaskLine
from swarm.server.mcp.tools import Arguments, Ask, Audit, Lookup, Status
from swarm.state.facts import Fact
from swarm.state.phrases import clip, phrase
from swarm.state.tools import CALCULATE, SOURCES

Progress = Callable[[str], Awaitable[None]]
# Any other tool, or memory, could bring in what lies outside the folders. With these there is no write to approve.
CONFINED = {"research.tools": f"[{SOURCES},{CALCULATE}]", "memory.namespace": "null", "urls.enabled": "false"}
MAX_RUNNING = 8
_TASK_ID = re.compile("mcp-[0-9a-f]{16}")
_SUMMARY = re.compile(rf"^## (?:{phrase('summary', 'en')}|{phrase('summary', 'zh')})\n(.*?)^## ", re.M | re.S)
log = logging.getLogger(__name__)


class Handlers:
    def __init__(self, client: Client, folders: Folders, tasks: TaskGroup) -> None:
        self._client, self._bus = client, bus_of(client)
        self._folders = folders
        self._tasks = tasks
        self._running: dict[str, anyio.Event] = {}
        self._starting = anyio.Lock()
        self._files: dict[str, set[str]] = {}  # By task. Empty for one that the caller may not see.

    async def call(self, asked: Arguments, progress: Progress) -> Standing | Facts:
        """A UsageError is for the caller to read. No other error is."""
        with public_errors():
            if isinstance(asked, Lookup):
                return await self._lookup(asked)
            if isinstance(asked, Audit | Ask):
                return await self._standing(await self._start(asked), Status(wait_seconds=asked.wait_seconds), progress)
            assert isinstance(asked, Status)
            if asked.task_id is None:
                return Standing(overview=await self._overview())
            status = await self._status(asked.task_id)
            return await self._standing(status.task_id, asked, progress)

    async def _start(self, asked: Audit | Ask) -> str:
        named = asked.against if isinstance(asked, Audit) else ()
        if named and not asked.paths:
            raise UsageError("With `against`, name the draft in `paths`.")
        files = await anyio.to_thread.run_sync(self._folders.files, asked.paths)
        against = await anyio.to_thread.run_sync(self._folders.files, named) if named else []
        question, fields = (asked.question, ()) if isinstance(asked, Ask) else (None, asked.fields)
        async with self._starting:
            if len(self._running) >= MAX_RUNNING:
                raise UsageError(f"{MAX_RUNNING} tasks are running. Wait for one with `status`, and try again.")
            with anyio.CancelScope(shield=True):  # Or a task could be left half opened.
                task_id = f"mcp-{time.time_ns():016x}"  # So that those of one second keep their order.
                await self._client.submit(files, against=against, question=question, fields=fields, task_id=task_id)
                self._follow(task_id)
        return task_id

    def _follow(self, task_id: str) -> anyio.Event:
        """The waiting outlasts the call, and takes up a task that an earlier server left unfinished."""

        async def wait() -> None:
            try:
                await self._client.wait(task_id)
            except SwarmError as error:
                log.error("Task %s cannot go on: %s", task_id, error)
            finally:
                self._running.pop(task_id).set()

        if task_id not in self._running:
            self._running[task_id] = anyio.Event()
            self._tasks.start_soon(wait)
        return self._running[task_id]

    async def _standing(self, task_id: str, asked: Status, progress: Progress) -> Standing:
        deadline = anyio.current_time() + asked.wait_seconds
        while (status := await self._client.status(task_id)).state != "finished":
            ended = self._follow(task_id)
            if (left := deadline - anyio.current_time()) <= 0:
                note = "Call `status` with this task_id for the result."
                return Standing(task_id=task_id, state="running", progress=stage(status), notes=[note])
            await progress(stage(status))
            with anyio.move_on_after(min(left, 1)):
                await ended.wait()
                break
        result = await self._client.wait(task_id)
        if result.error:
            raise (SwarmError if result.error.code == "internal" else UsageError)(
                clip(result.error.message, replies.MAX_SENTENCE)
            )
        summary = await self._summary(task_id) if result.usage.by_role else None
        return replies.finished(result, summary, asked.offset, asked.tie_out_offset)

    async def _summary(self, task_id: str) -> str | None:
        done = decode(await self._bus.notices.kept(f"done.{task_id}") or b"", Done)
        found = _SUMMARY.search(decode(await self._bus.blobs.get(task_id, done.files), Files).report)
        return found[1].strip() if found else None

    async def _overview(self) -> Overview:
        files = [file.location for file in await anyio.to_thread.run_sync(self._folders.files, ()) if not file.error]
        tasks = [
            TaskLine(
                task_id=s.task_id, state=s.state, about=clip(s.question or s.first_source or "", replies.MAX_SENTENCE)
            )
            for s in (await self._visible())[:MAX_LISTED]
        ]
        folders = list(map(str, self._folders.roots))
        return Overview(folders=folders, files=files[:MAX_FILES], file_count=len(files), tasks=tasks)

    async def _lookup(self, asked: Lookup) -> Facts:
        tasks = await self._visible() if asked.task_id is None else [await self._status(asked.task_id)]
        if not (tasks := [status for status in tasks if status.state == "finished"]):
            raise UsageError("There is no finished task to look in. Start one with `audit`, or wait with `status`.")
        query = Query(text=asked.query, period=asked.period, unit=asked.unit)
        found: list[tuple[Fact, dict[str, str]]] = []
        searched: set[str] = set()
        notes = []
        for status in tasks:
            if fresh := self._files[status.task_id] - searched:
                result = await self._client.wait(status.task_id)
                files = {source: path for source, path in replies.files_of(result).items() if path in fresh}
                found += ((fact, files) for fact in _within(filter(query.admits, result.facts), files))
                searched |= fresh
                notes.append(f"Searched {len(fresh)} of the files of {status.task_id}, as read at {status.created}.")
        page = [replies.cited(*pair) for pair in found[asked.offset : asked.offset + FACTS_PER_PAGE]]
        after = replies.next_offset(asked.offset + len(page), len(found))
        return Facts(facts=page, total=len(found), next_offset=after, notes=notes[:MAX_LISTED])

    async def _visible(self) -> list[TaskStatus]:
        """Newest first."""
        return [status for status in reversed(await self._client.tasks()) if await self._may_see(status.task_id)]

    async def _status(self, task_id: str) -> TaskStatus:
        if await self._may_see(task_id):
            try:
                return await self._client.status(task_id)
            except UsageError:  # It was removed since.
                pass
        raise UsageError("This server has no task with that id. `status` with no id lists its tasks.")

    async def _may_see(self, task_id: str) -> bool:
        if task_id not in self._files and _TASK_ID.fullmatch(task_id) and (opened := await self._opened(task_id)):
            paths = {source.location or "" for source in opened.sources}
            is_ours = _is_confined(opened.settings) and all(self._folders.holds(Path(path)) for path in paths)
            self._files[task_id] = paths if is_ours else set()
        return bool(self._files.get(task_id))

    async def _opened(self, task_id: str) -> TaskOpened | None:
        try:
            async for entry in TaskLog(self._bus, task_id).entries(texts=False):
                if entry.events:
                    return entry.events[0] if isinstance(entry.events[0], TaskOpened) else None
        except LogError as error:
            log.warning("%s", error)
        return None


def _is_confined(settings: Settings) -> bool:
    return settings.research.tools == (SOURCES, CALCULATE) and settings.memory.namespace is None


def _within(facts: Iterable[Fact], sources: dict[str, str]) -> Iterable[Fact]:
    kept = (replace(fact, evidence=tuple(e for e in fact.evidence if e.source in sources)) for fact in facts)
    return (fact for fact in kept if fact.evidence)
