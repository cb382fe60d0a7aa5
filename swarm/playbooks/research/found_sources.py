"""Turns fetched pages, search snippets and tool outputs into sources, and queues their reading."""

import re
from collections.abc import Iterable

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.events import StoredSource
from swarm.coordinator.research_events import Action
from swarm.coordinator.research_state import Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks import audit, reading
from swarm.state.lang import UNSPACED, Lexicon
from swarm.state.phrases import clip, tool_call
from swarm.state.tools import FETCH

_SCALE = Lexicon("numbers", (UNSPACED,)).source("scales")
# An engine cuts a snippet anywhere, so a number beside a cut may have lost its scale or some of its digits.
_BESIDE_CUT = re.compile(
    r"(?<![\w$€£¥.,])[$€£¥]?[\d.,]*\d[a-z]*\s*(?=…|\.\.\.)"  # Before it.
    r"|(?:(?<=…)|(?<=\.\.\.))\s*[\d.,]*\d"  # After it.
    rf"|(?<=[^\x00-\x7f])[\d.,]*\d{_SCALE}?(?=…|\.\.\.)"  # Before it, in Chinese.
)
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")


def go_on(run: Run, threads: Iterable[Thread]) -> list[ev.Event]:
    """Nothing once all that they brought is through."""
    known = {_identity(source): source.id for source in run.opened.sources}
    new: list[StoredSource] = []
    links: dict[str, str] = {}
    for action in (run.research.actions[name] for thread in threads for name in thread.actions or ()):
        if source := _source(run, action, f"S{len(run.opened.sources) + len(new) + 1}"):
            links[action.id] = known.setdefault(_identity(source), source.id)
            if links[action.id] == source.id:
                new.append(source)
    if links:
        reads = tuple(reading.reading_job(run, source.id) for source in new)
        return [ev.SourcesFound(sources=tuple(new)), rev.ActionsSourced(sources=links), ev.JobsQueued(jobs=reads)]
    jobs = audit.extraction_jobs(run, run.round, {})
    return [ev.JobsQueued(jobs=jobs)] if jobs else []


def _identity(source: StoredSource) -> tuple[object, ...]:
    return source.kind, source.name, source.location, source.blob, source.text


def _source(run: Run, action: Action, source_id: str) -> StoredSource | None:
    """The one that it still lacks. For a page that cannot be fetched or read, that is its search snippet."""
    output, hit = action.output, action.hit
    url = _LOGIN.sub("", str(action.arguments.get("url")), count=1) if action.tool == FETCH else None
    if action.source is None and output and output.blob:
        name = clip(output.title or (hit and hit.title) or url or action.tool, 200)
        return StoredSource(
            id=source_id,
            kind="web" if url else "tool",
            name=name,
            read_as=f"output{output.suffix}",
            location=url or tool_call(action.tool, action.arguments),
            blob=output.blob,
        )
    is_unread = action.source and action.source not in run.read and run.source(action.source).kind == "web"
    if hit and hit.snippet.strip() and (is_unread or (action.status == "failed" and not action.source)):
        name, text = clip(hit.title or hit.url, 200), _BESIDE_CUT.sub("", hit.snippet)
        return StoredSource(id=source_id, kind="snippet", name=name, read_as="snippet.txt", location=url, text=text)
    return None
