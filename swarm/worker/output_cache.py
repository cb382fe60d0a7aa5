"""The cache of parsed sources, and on one machine of what code made of them.

An entry only points at a blob of the last task that used it. So the cache needs no size bound of its own, and removing
that task removes its text.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import msgspec

from swarm import roles
from swarm.bus.ports import Bus, MissingBlob, sha256
from swarm.protocol import PARSED_KEYS, Malformed, TaskId, decode
from swarm.roles import reader
from swarm.roles.reader import ocr
from swarm.state.task import Sha256
from swarm.state.work import ReadInput

CACHED_ROLES = ("extractor", "verifier", "aligner")
MIN_BYTES = 20_000  # Of a job's input. A smaller one is done as soon as it is looked up.
_STAMPS = re.compile(rb'"at":"[^"]*"')  # When a sighting was admitted, which no check looks at.


class _Entry(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    task: TaskId
    blob: Sha256


class OutputCache:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def get(self, key: str) -> bytes | None:
        if data := await self._bus.keys.get(PARSED_KEYS, key):
            with suppress(Malformed, MissingBlob):
                entry = decode(data, _Entry)
                return await self._bus.blobs.get(entry.task, entry.blob)
        return None

    async def put(self, key: str, task_id: str, output: bytes) -> str:
        """Its blob in that task."""
        blob = await self._bus.blobs.put(task_id, output)
        await self._bus.keys.put(PARSED_KEYS, key, msgspec.json.encode(_Entry(task=task_id, blob=blob)))
        return blob

    async def through(self, task_id: str, role: str, payload: bytes, work: Callable[[], Awaitable[bytes]]) -> bytes:
        key = sha256(f"{_code_version()} {role}".encode() + _STAMPS.sub(b"", payload))
        await self.put(key, task_id, output := await self.get(key) or await work())
        return output


def document_key(wanted: ReadInput) -> str:
    """The limits count too, or a source that is past a lower limit would get through. So does having OCR."""
    suffix = PurePosixPath(wanted.name).suffix.lower()
    return sha256(msgspec.json.encode((reader.READER_VERSION, wanted.blob, suffix, wanted.limits, ocr.is_available())))


@cache
def _code_version() -> str:
    """It changes with any file of the roles or of their word lists, as on an upgrade."""
    root = Path(roles.__file__).parent.parent
    paths = (path for folder in ("roles", "state", "config") for path in (root / folder).rglob("*.*"))
    stats = {str(path): path.stat() for path in paths if path.parent.name != "__pycache__"}
    return sha256(repr(sorted((name, stat.st_mtime_ns, stat.st_size) for name, stat in stats.items())).encode())
