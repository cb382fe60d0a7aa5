"""Loads the files and documents that a job names, from blobs or URLs."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio.to_thread
import msgspec
from msgspec.structs import replace

from swarm.bus.ports import Bus, MissingBlob, sha256
from swarm.config.settings import Settings, Urls
from swarm.protocol import JobMessage, Malformed, decode
from swarm.state.failure import JobError
from swarm.state.work import LaidOut, PagesInput, ReadInput, SearchInput
from swarm.worker.output_cache import OutputCache, document_key
from swarm.worker.sealing import KeyPair

Parse = Callable[[bytes, bytes], Awaitable[bytes]]  # From a ReadInput and a file to a Document.


class TypedUrls(Urls, frozen=True, kw_only=True):
    """Marks a run on the user's own machine, whose URLs may be private. No config or message decodes to this."""


async def read(bus: Bus, settings: Settings, job: JobMessage, payload: bytes, parse: Parse, keys: KeyPair) -> str:
    """The blob of the document, or of a `PageCount`. `settings` are the worker's own."""
    wanted, parsed = decode(payload, ReadInput), OutputCache(bus)
    if wanted.url or wanted.text:
        if wanted.url:
            suffix, source = await _download(_whole_url(wanted, job.task, keys), wanted, settings.urls)
        else:
            suffix, source = ".txt", (wanted.text or "").encode("utf-8-sig")
        wanted = ReadInput(name=f"download{suffix}", blob=sha256(source), limits=wanted.limits)
    elif wanted.blob:
        # The task must hold the source itself, or knowing a hash would be enough to read another task's document.
        source = await bus.blobs.get(job.task, wanted.blob)
    else:
        raise JobError("bad_input", "The job names neither a blob nor a URL.")
    if (output := await parsed.get(key := document_key(wanted))) is None:
        laid_out = []
        for blob in wanted.ranges:
            with suppress(MissingBlob, Malformed):
                laid_out.append(decode(await bus.blobs.get(job.task, blob), LaidOut))
        output = await parse(msgspec.json.encode(replace(wanted, laid_out=tuple(laid_out))), source)
    if wanted.split_from and output.startswith(b'{"page_count"'):
        return await bus.blobs.put(job.task, output)
    return await parsed.put(key, job.task, output)


async def source_for(bus: Bus, job: JobMessage, payload: bytes) -> bytes:
    """The file whose pages are to be laid out, or the documents that a search names, as one JSON array."""
    if job.kind == "pages":
        return await bus.blobs.get(job.task, decode(payload, PagesInput).blob)
    if job.kind == "search":
        stored = [await bus.blobs.get(job.task, blob) for *_, blob in decode(payload, SearchInput).sources]
        return b"[%b]" % b",".join(stored)
    return b""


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
