"""A worker's side of reading a source: everything around the parser that needs the bus."""

from collections.abc import Awaitable, Callable

from swarm.bus.ports import Bus
from swarm.config.settings import Settings
from swarm.protocol import JobMessage, decode
from swarm.state.work import ReadInput
from swarm.worker.parsed import ParsedCache

Parse = Callable[[bytes, bytes], Awaitable[bytes]]  # From a ReadInput and a file to a Document.


async def read(bus: Bus, settings: Settings, job: JobMessage, payload: bytes, parse: Parse) -> str:
    """The blob of the document. `settings` are the worker's own."""
    wanted, parsed = decode(payload, ReadInput), ParsedCache(bus)
    # The task must hold the source itself, or knowing a hash would be enough to read another task's document.
    source = await bus.blobs.get(job.task, wanted.blob)
    blob = await bus.blobs.put(job.task, await parsed.get(wanted) or await parse(payload, source))
    await parsed.put(wanted, job.task, blob)
    return blob
