"""Keeps the password or signature of a URL out of every queue, log and file.

A client seals the URL with the fleet's key, which only coordinators can open. For its job they seal it again with the
keys of the readers' workers, which are never stored.
"""

import hashlib
from contextlib import suppress

from msgspec.structs import replace

from swarm.bus.ports import Bus
from swarm.coordinator.events import StoredSource
from swarm.errors import SwarmError
from swarm.metrics.members import alive
from swarm.protocol import SEALING_KEY
from swarm.state.task import Source
from swarm.state.urls import is_url, shown_url
from swarm.state.work import ReadInput
from swarm.worker.sealing import KeyPair, seal

_PRIVATE_KEY = "fleet", "opening"  # Guarded.


async def fleet_keys(bus: Bus) -> KeyPair:
    """For a coordinator. They are made on first use."""
    if (private := await bus.guarded.get(*_PRIVATE_KEY)) is None:
        await bus.guarded.claim(*_PRIVATE_KEY, KeyPair().private)
        private = await bus.guarded.get(*_PRIVATE_KEY)
    keys = KeyPair(private)
    if await bus.keys.get(*SEALING_KEY) != keys.public.encode():
        await bus.keys.put(*SEALING_KEY, keys.public.encode())
    return keys


async def sealed(bus: Bus, task_id: str, source: Source, *, is_coordinator: bool) -> Source:
    """A fingerprint leads, which tells two URLs apart. It is slow to make, so that it gives no password away."""
    if not source.url or source.sealed_url or not is_url(source.url) or shown_url(source.url) == source.url:
        return source
    key = (await fleet_keys(bus)).public if is_coordinator else (await bus.keys.get(*SEALING_KEY) or b"").decode()
    if not key:
        raise SwarmError(
            "A URL with a login or a query is sealed with a key that a coordinator makes. Start one first."
        )
    fingerprint = hashlib.scrypt(source.url.encode(), salt=task_id.encode(), n=4096, r=8, p=1, dklen=16).hex()
    return replace(source, url=shown_url(source.url), sealed_url=f"{fingerprint}.{seal(key, task_id, source.url)}")


async def for_workers(bus: Bus, task_id: str, source: StoredSource, job: ReadInput, *, is_local: bool) -> ReadInput:
    """On one machine a job never leaves the process."""
    url = source.url
    if source.sealed_url:
        url = (await fleet_keys(bus)).open(task_id, source.sealed_url.rpartition(".")[2])
    if url is None:
        return job
    if is_local or shown_url(url) == url:
        return replace(job, url=url, sealed_url=None)
    copies: dict[str, str] = {}
    for worker in await alive(bus, "worker"):
        with suppress(ValueError):
            copies |= {worker.key: seal(worker.key, task_id, url)} if "reader" in worker.roles else {}
    return replace(job, url=shown_url(url), sealed_url=copies)
