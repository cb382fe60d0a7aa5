"""Runs tool jobs. A read may run twice. A write runs only for the worker that creates its start marker."""

import time

import anyio
import msgspec
from anyio.abc import TaskGroup

from swarm.bus.ports import START_SECONDS, Bus
from swarm.bus.retry import until_available
from swarm.config.settings import Settings
from swarm.protocol import JobMessage, decode
from swarm.roles.tools.toolbox import Toolbox
from swarm.state.failure import JobError
from swarm.state.tools import ListInput, ToolInput
from swarm.worker.calls import claim

KINDS = ("tools", "tool")


class Tools:
    tasks: TaskGroup  # The worker's, in which the servers live.

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._boxes: dict[bytes, Toolbox] = {}  # On one machine, a resumed task may have other tools than a new one.

    async def run(self, settings: Settings, job: JobMessage, payload: bytes) -> bytes:
        """`settings` are the worker's own, so a job cannot choose a command or an address."""
        if (key := msgspec.json.encode((settings.tools, settings.urls, settings.limits))) not in self._boxes:
            self._boxes[key] = Toolbox(settings, self.tasks)
        if job.kind == "tools":
            return msgspec.json.encode(await self._boxes[key].list(decode(payload, ListInput).servers))
        wanted = decode(payload, ToolInput)
        if wanted.approved != "read":
            await self._claim(job, wanted)
        output, content = await self._boxes[key].call(wanted)
        blob = await until_available(self._bus.blobs.put, job.task, content) if content else None
        return msgspec.json.encode(msgspec.structs.replace(output, blob=blob))

    async def _claim(self, job: JobMessage, wanted: ToolInput) -> None:
        if time.time() - wanted.approved_at > START_SECONDS / 2:
            raise JobError("unknown_outcome", "It was approved so long ago that nothing shows whether it ran.")
        if not await claim(self._bus, job):
            # Whoever has the marker may be alive, and then its result must come first.
            await anyio.sleep(job.timeout_seconds)
            raise JobError("unknown_outcome", "Another worker began it and was not heard of again.")
