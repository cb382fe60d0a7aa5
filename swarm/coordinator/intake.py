"""Turn a submitted task into the first event of its log. An invalid task gets a log and a result too."""

import secrets
from collections.abc import Iterable
from pathlib import PurePosixPath

import msgspec

from swarm.bus.ports import Blobs, sha256
from swarm.config.loader import Config, ConfigError
from swarm.config.settings import Budget, Settings
from swarm.coordinator.events import StoredSource, TaskOpened
from swarm.protocol import Malformed, decode
from swarm.state.failure import Failure
from swarm.state.task import Source, Task

MARKUP_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".xhtml", ".csv", ".tsv")


async def open_task(task_id: str, data: bytes, config: Config, blobs: Blobs, at: str) -> TaskOpened:
    try:
        task = decode(data, Task)
        settings = _settings(task, config)
    except (Malformed, ConfigError) as error:
        return refused(Failure(code="invalid_task", message=f"Invalid task: {str(error).rstrip('.')}."), config, at)
    return TaskOpened(
        run=secrets.token_hex(8),
        at=at,
        digest=task_digest(task),
        sources=tuple([await _store(task_id, f"S{n}", source, blobs) for n, source in enumerate(task.sources, 1)]),
        fields=task.required,
        settings=settings.masked(),
    )


def refused(why: Failure, config: Config, at: str) -> TaskOpened:
    settings = config.settings.masked()
    return TaskOpened(
        run=secrets.token_hex(8), at=at, digest=None, sources=(), fields=(), settings=settings, invalid=why
    )


def task_digest(task: Task) -> str:
    """Equal for tasks that ask the same of the same content, however it was sent."""
    contents: Iterable[str | None] = (s.blob if s.text is None else sha256(s.text.encode()) for s in task.sources)
    return sha256(msgspec.json.encode((list(contents), task.required)))


def _settings(task: Task, config: Config) -> Settings:
    """A task's profile shapes its work and its report. Its limits and endpoints stay the operator's."""
    ceiling = config.settings
    wanted = config.with_profile(task.profile) if task.profile else ceiling
    budget = Budget(
        max_rounds=min(task.budget.max_rounds or wanted.budget.max_rounds, ceiling.budget.max_rounds),
        max_seconds=min(task.budget.max_seconds or wanted.budget.max_seconds, ceiling.budget.max_seconds),
    )
    return msgspec.structs.replace(
        ceiling, budget=budget, follow_up=wanted.follow_up, review=wanted.review, report=wanted.report
    )


async def _store(task_id: str, source_id: str, source: Source, blobs: Blobs) -> StoredSource:
    read_as, blob, error = source.name, source.blob, source.error
    if source.text is not None:
        # The byte order mark settles the encoding, whatever charset the text declares for itself.
        blob = await blobs.put(task_id, source.text.removeprefix("\ufeff").encode("utf-8-sig"))
        if PurePosixPath(source.name).suffix.lower() not in MARKUP_SUFFIXES:
            read_as += ".txt"
    elif source.url is not None:
        error = "URL sources are not supported; download the file and send that"
    return StoredSource(
        id=source_id, name=source.name, read_as=read_as, location=source.location, blob=blob, error=error
    )
