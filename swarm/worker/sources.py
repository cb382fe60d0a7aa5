"""Loads the files and documents that a job names, from blobs or URLs."""

from collections.abc import Awaitable, Callable
from functools import partial

import anyio.to_thread
import msgspec

from swarm.bus.ports import Bus, sha256
from swarm.config.settings import Settings, Urls
from swarm.protocol import JobMessage, decode
from swarm.state.failure import JobError
from swarm.state.work import ReadInput, SearchInput
from swarm.worker.parse_cache import ParsedCache
from swarm.worker.sealing import KeyPair

Parse = Callable[[bytes, bytes], Awaitable[bytes]]  # From a ReadInput and a file to a Document.


class TypedUrls(Urls, frozen=True, kw_only=True):
    """Marks a run on the user's own machine, whose URLs may be private. No config or message decodes to this."""


async def read(bus: Bus, settings: Settings, job: JobMessage, payload: bytes, parse: Parse, keys: KeyPair) -> str:
    """The blob of the document. `settings` are the worker's own."""
    wanted, parsed = decode(payload, ReadInput), ParsedCache(bus)
    if wanted.url or wanted.text:
        if wanted.url:
            suffix, source = await _download(_whole_url(wanted, job.task, keys), wanted, settings.urls)
        else:
            suffix, source = ".txt", (wanted.text or "").encode("utf-8-sig")
        wanted = ReadInput(name=f"download{suffix}", blob=sha256(source), limits=wanted.limits)
        payload = msgspec.json.encode(wanted)
    elif wanted.blob:
        # The task must hold the source itself, or knowing a hash would be enough to read another task's document.
        source = await bus.blobs.get(job.task, wanted.blob)
    else:
        raise JobError("bad_input", "The job names neither a blob nor a URL.")
    blob = await bus.blobs.put(job.task, await parsed.get(wanted) or await parse(payload, source))
    await parsed.put(wanted, job.task, blob)
    return blob


async def documents(bus: Bus, job: JobMessage, payload: bytes) -> bytes:
    """Those that a search names, as one JSON array."""
    stored = [await bus.blobs.get(job.task, blob) for *_, blob in decode(payload, SearchInput).sources]
    return b"[%b]" % b",".join(stored)


def _whole_url(wanted: ReadInput, task_id: str, keys: KeyPair) -> str:
    url = wanted.url if wanted.sealed_url is None else keys.open(task_id, wanted.sealed_url.get(keys.public, ""))
    if url is None:  # The next attempt is sealed for the workers that are alive then.
        raise JobError(
            "sealed", "its login or query was not sealed for this fleet's readers; submit it again", retry=True
        )
    return url


async def _download(url: str, wanted: ReadInput, urls: Urls) -> tuple[str, bytes]:
    from swarm.roles.download import fetch  # The HTTP library is slow to import, and most runs do without.
    from swarm.roles.download.formats import as_file

    if urls.enabled is False:
        raise JobError("urls_off", "the reader's worker has urls.enabled set to false")
    download = await fetch(url, urls, wanted.limits.max_bytes, is_typed=isinstance(urls, TypedUrls))
    return await anyio.to_thread.run_sync(partial(as_file, download, url=url, name=wanted.name))
