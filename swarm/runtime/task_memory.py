"""Recalls from memory before a task's first event, and writes to it after the last.

This is no job, because only a coordinator's login may reach the memory. It holds hosts and preferences that steer the
planner, so a worker that parses hostile files must not be able to write it.
"""

import msgspec
from msgspec.structs import replace

from swarm import memory
from swarm.bus.ports import Bus
from swarm.coordinator import events as ev
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run
from swarm.playbooks import reading
from swarm.state.result import Result


async def with_recalled(bus: Bus, task_id: str, opened: ev.TaskOpened) -> tuple[ev.TaskOpened, list[ev.SourceRead]]:
    """Remembered passages become sources that are read already, so their numbers pass the gate again."""
    if not opened.question:
        return opened, []
    recalled = await memory.recall(bus, opened.settings.memory, opened.question)
    sources, reads = [*opened.sources], []
    for found in recalled.sources:
        name, blob = f"S{len(sources) + 1}", await bus.blobs.put(task_id, msgspec.json.encode(found.document))
        location = found.url or found.location
        sources.append(ev.StoredSource(id=name, kind="memory", name=found.name, read_as="", location=location))
        reads.append(reading.source_read(name, blob, found.document, found.accessed))
    return replace(opened, sources=tuple(sources), trusted=recalled.trusted, preferences=recalled.preferences), reads


async def keep(bus: Bus, run: Run, result: Result, library: Library) -> None:
    if not run.opened.settings.research.dry_run:
        await memory.remember(bus, run.opened.settings.memory, result, library.documents)
