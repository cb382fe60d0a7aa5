"""Validates a submitted task and builds its first event. An invalid task gets a log and a result too."""

import secrets
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec.structs import replace

from swarm.bus.ports import Blobs, Bus, sha256
from swarm.config.loader import Config, ConfigError
from swarm.config.settings import Budget as Limits
from swarm.config.settings import Settings
from swarm.config.validation import checked
from swarm.coordinator.events import StoredSource, TaskOpened
from swarm.protocol import Control, Malformed, decode
from swarm.runtime.url_secrets import sealed
from swarm.state.failure import Failure
from swarm.state.task import Budget, Source, Task
from swarm.state.tools import CALCULATE, SOURCES
from swarm.state.urls import is_url, shown_url

MARKUP_SUFFIXES = (".md", ".markdown", ".html", ".htm", ".xhtml", ".csv", ".tsv")


async def open_task(
    task_id: str, data: bytes, config: Config, bus: Bus, at: str, *, is_local: bool = False
) -> TaskOpened:
    try:
        task = decode(data, Task)
        settings = with_urls_settled(_settings(task, config), is_local=is_local)
        prompts = config.prompts(settings)
    except (Malformed, ConfigError) as error:
        return refused(Failure(code="invalid_task", message=f"Invalid task: {str(error).rstrip('.')}."), config, at)
    given = enumerate((*task.sources, *task.against), 1)
    stored = [
        await _store(task_id, f"S{n}", await sealed(bus, task_id, source, is_coordinator=True), bus.blobs)
        for n, source in given
    ]
    return TaskOpened(
        run=secrets.token_hex(8),
        at=at,
        digest=task_digest(task),
        sources=(*stored[: len(task.sources)], *(replace(s, against=True) for s in stored[len(task.sources) :])),
        fields=task.required,
        settings=settings.masked(),
        prompts=prompts,
        question=(task.question or "").strip(),
    )


def refused(why: Failure, config: Config, at: str) -> TaskOpened:
    settings = config.settings.masked()
    return TaskOpened(
        run=secrets.token_hex(8), at=at, digest=None, sources=(), fields=(), settings=settings, invalid=why
    )


def task_digest(task: Task) -> str:
    """Equal for tasks that ask the same of the same content, however it was sent."""
    asked = [_content(source) for source in task.sources], task.required, task.question
    against = [_content(source) for source in task.against]
    return sha256(msgspec.json.encode((*asked, against) if against else asked))


def digest_of(message: bytes) -> str | None:
    """None for what is no task."""
    try:
        return task_digest(decode(message, Task))
    except Malformed:
        return None


def with_urls_settled(settings: Settings, *, is_local: bool) -> Settings:
    """Unless the config says, URL sources are on for a run on this machine and off in a fleet."""
    enabled = is_local if settings.urls.enabled is None else settings.urls.enabled
    return replace(settings, urls=replace(settings.urls, enabled=enabled))


def retry_settings(stored: Settings, asked: Control, config: Config, *, is_local: bool) -> Settings:
    """The task's own settings, with what may have been put right since. Its steps and prompts stay."""
    now = config.over(
        stored, ("providers", "models", "roles", "calls", "cache", "dispatch", "limits", "urls", "tools", "approval")
    )
    now = with_urls_settled(now if is_local else replace(now, urls=config.settings.urls), is_local=is_local)
    roles = {
        name: replace(now.roles[name], model=role.model, prompts=role.prompts, prompt=role.prompt, fields=role.fields)
        for name, role in stored.roles.items()
    }
    budget = _budget(stored.budget, asked.budget, None if is_local else config.settings.budget)
    settings = checked(msgspec.to_builtins(replace(now, roles=roles, budget=budget, model=asked.model or now.model)))
    if not is_local:
        _check_offered(settings.models_in_use().keys() - stored.models_in_use().keys(), config.settings)
    return settings


def _settings(task: Task, config: Config) -> Settings:
    """A task's profile shapes its work and its report. Its limits, endpoints and models are the operator's."""
    ceiling = wanted = plain = config.settings
    if task == Task(sources=task.sources, against=task.against, fields=task.fields, question=task.question):
        return ceiling
    if task.profile:
        wanted, plain = config.with_profile(task.profile), config.with_profile(None)
    research = wanted.research if wanted.research != plain.research else ceiling.research
    is_dry = task.dry_run or research.dry_run or ceiling.research.dry_run
    settings = replace(
        ceiling,
        budget=_budget(wanted.budget, task.budget, ceiling.budget),
        follow_up=wanted.follow_up,
        review=wanted.review,
        rules=wanted.rules if wanted.rules != plain.rules else ceiling.rules,
        dictionary=ceiling.dictionary | wanted.dictionary,
        report=replace(wanted.report, language=task.language or wanted.report.language),
        model=task.model or wanted.model or ceiling.model,
        models=wanted.models | ceiling.models,
        roles=wanted.roles if wanted.roles != plain.roles else ceiling.roles,
        steps=wanted.steps if wanted.steps != plain.steps else ceiling.steps,
        research=replace(research, answer=task.answer or research.answer, dry_run=is_dry),
        memory=wanted.memory if wanted.memory != plain.memory else ceiling.memory,
        cache=replace(ceiling.cache, enabled=ceiling.cache.enabled and task.cache),
    )
    if task.sources_only:
        tools = tuple(tool for tool in (SOURCES, CALCULATE) if research.tools is None or tool in research.tools)
        memory = replace(settings.memory, namespace=None)
        settings = replace(settings, research=replace(settings.research, tools=tools), memory=memory)
    if settings == ceiling:
        return ceiling
    settings = checked(msgspec.to_builtins(settings))
    _check_offered(set(settings.models_in_use()), ceiling)
    return settings


def _check_offered(models: set[str], ceiling: Settings) -> None:
    allowed = ceiling.models_in_use().keys() | ceiling.models.keys()
    if others := models - allowed:
        choices = ", ".join(sorted(allowed)) or "none; start it with --model"
        raise ConfigError(f"The coordinator does not offer the model {min(others)}. It offers: {choices}.")


def _budget(usual: Limits, asked: Budget, ceiling: Limits | None) -> Limits:
    limits: dict[str, Any] = {}
    for name in Budget.__struct_fields__:
        wanted = getattr(usual if getattr(asked, name) is None else asked, name)
        limits[name] = min((n for n in (wanted, getattr(ceiling, name, None)) if n is not None), default=None)
    return replace(usual, **limits)


def _content(source: Source) -> str | None:
    if source.url:
        return f"url {source.sealed_url.partition('.')[0] if source.sealed_url else source.url}"
    return source.blob if source.text is None else sha256(source.text.encode())


async def _store(task_id: str, source_id: str, source: Source, blobs: Blobs) -> StoredSource:
    if source.url:
        name = "" if is_url(source.name) else source.name
        location = shown_url(source.location) if source.location and is_url(source.location) else source.location
        return StoredSource(
            id=source_id,
            name=name or shown_url(source.url),
            read_as=name,
            location=location,
            url=source.url,
            sealed_url=source.sealed_url,
        )
    read_as, blob, error = source.name, source.blob, source.error
    if source.text is not None:
        # The byte order mark settles the encoding, whatever charset the text declares for itself.
        blob = await blobs.put(task_id, source.text.removeprefix("\ufeff").encode("utf-8-sig"))
        if PurePosixPath(source.name).suffix.lower() not in MARKUP_SUFFIXES:
            read_as += ".txt"
    return StoredSource(
        id=source_id, name=source.name, read_as=read_as, location=source.location, blob=blob, error=error
    )
