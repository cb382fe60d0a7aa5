"""The cache of parsed sources.

An entry only points at the document blob of the last task that used it. So the cache needs no size bound of its
own, and removing that task removes its text.
"""

from contextlib import suppress
from pathlib import PurePosixPath

import msgspec

from swarm.bus.ports import Bus, MissingBlob, sha256
from swarm.protocol import PARSED_KEYS, Malformed, TaskId, decode
from swarm.roles import reader
from swarm.roles.reader import ocr
from swarm.state.task import Sha256
from swarm.state.work import ReadInput


class _Entry(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    task: TaskId
    blob: Sha256


class ParsedCache:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    async def get(self, wanted: ReadInput) -> bytes | None:
        if data := await self._bus.keys.get(PARSED_KEYS, _key(wanted)):
            with suppress(Malformed, MissingBlob):
                entry = decode(data, _Entry)
                return await self._bus.blobs.get(entry.task, entry.blob)
        return None

    async def put(self, wanted: ReadInput, task_id: str, blob: str) -> None:
        await self._bus.keys.put(PARSED_KEYS, _key(wanted), msgspec.json.encode(_Entry(task=task_id, blob=blob)))


def _key(wanted: ReadInput) -> str:
    """The limits count too, or a source that is past a lower limit would get through. So does having OCR."""
    suffix = PurePosixPath(wanted.name).suffix.lower()
    return sha256(msgspec.json.encode((reader.READER_VERSION, wanted.blob, suffix, wanted.limits, ocr.is_available())))
