"""Runs a coordinator and workers inside this process, for `swarm run` and the Python API."""

from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING

import anyio
import msgspec
from anyio.abc import TaskGroup

from swarm.bus.ports import Bus
from swarm.config.loader import Config
from swarm.config.models import PROVIDERS
from swarm.config.settings import Settings, Urls
from swarm.config.tools import Tools
from swarm.coordinator.task_state import fold
from swarm.errors import UsageError
from swarm.protocol import CONTROL_KEYS, STATUS_KEYS, Control, task_lease
from swarm.roles.models.client import first_missing_key
from swarm.runtime.inbox import InboxMessage
from swarm.runtime.intake import with_urls_settled
from swarm.runtime.task_log import TaskLog
from swarm.worker.pool import Pool
from swarm.worker.sources import TypedUrls

if TYPE_CHECKING:  # Slow to import, and most commands run no task.
    from swarm.runtime.router import Coordinator

POLL_SECONDS = 0.1


class LocalSwarm:
    def __init__(self, bus: Bus, config: Config, tasks: TaskGroup, lend: Callable[[Pool], None]) -> None:
        """`lend` is given the worker's processes, once there is a worker."""
        self._bus = bus
        self._lend = lend
        self._config = config
        self._tasks = tasks
        self._coordinator: Coordinator | None = None
        self._held: set[str] = set()

    async def submit(self, task_id: str, task: bytes) -> None:
        """Returns once the task is in its log, so that an interruption after that leaves something to resume."""
        while await self._bus.keys.get(STATUS_KEYS, task_id) is None:
            if await self._take(task_id):
                async with self._bus.notices.listen(f"events.{task_id}") as events:
                    self._started()
                    await self._bus.queues.publish(f"tasks.{task_id}", task)
                    await anext(events)
            else:
                await anyio.sleep(POLL_SECONDS)  # Another process is opening a task with this id.

    async def ensure_running(self, task_id: str) -> None:
        """Take the task up, unless this or another process already runs it."""
        if not (self._coordinator and self._coordinator.owns(task_id)) and await self._take(task_id):
            await TaskLog(self._bus, task_id).read()  # An unusable log is the caller's to hear about.
            self._started().adopt(task_id)

    async def send(self, task_id: str, control: Control) -> None:
        """Whichever process runs the task looks for the key."""
        key = f"{task_id}.{control.approval}" if control.approval else task_id
        await self._bus.keys.put(CONTROL_KEYS, key, msgspec.json.encode(control))
        await self.ensure_running(task_id)
        await self._forward_controls()

    async def check_keys(self, task_id: str) -> None:
        """Raises UsageError if this process could not make the task's calls."""
        run = fold(task_id, await TaskLog(self._bus, task_id).read())
        settings = self._resumed(run.opened.settings) if run else self._config.settings
        if problem := first_missing_key(settings):
            raise UsageError(f"No process runs {task_id}, so it would go on in this one. {problem}")

    async def retry(self, task_id: str, control: Control) -> None:
        is_running = self._coordinator and self._coordinator.owns(task_id)
        if not is_running and await self._take(task_id):
            await TaskLog(self._bus, task_id).read()
            self._started().adopt(task_id).post(InboxMessage(control))

    def _settings_of(self, task_id: str) -> Settings:
        stored = self._coordinator and self._coordinator.settings_of(task_id)
        return self._resumed(stored) if stored else self._config.settings

    def _resumed(self, stored: Settings) -> Settings:
        """A task calls the endpoints that it began with, unless this process was told of others."""
        now = self._config.settings
        told = {name: provider for name, provider in now.providers.items() if provider != PROVIDERS.get(name)}
        urls = stored.urls if now.urls == Urls() else now.urls
        return msgspec.structs.replace(
            stored,
            providers=stored.providers | told,
            urls=TypedUrls(**msgspec.structs.asdict(urls)),
            tools=stored.tools if now.tools == Tools() else now.tools,
        )

    async def _take(self, task_id: str) -> bool:
        if taken := await self._bus.leases.take(task_lease(task_id)):
            self._held.add(task_id)
        return taken

    def _started(self) -> "Coordinator":
        from swarm.runtime.router import coordinate_locally
        from swarm.worker.service import Worker

        if self._coordinator is None:
            config = copy(self._config)
            config.settings = with_urls_settled(config.settings, is_local=True)
            self._coordinator = coordinate_locally(self._bus, config, self._tasks)
            worker = Worker(self._bus, None, self._config.settings, settings_of=self._settings_of)
            self._lend(worker.pool)
            self._tasks.start_soon(worker.serve)
            self._tasks.start_soon(self._watch, self._coordinator)
        return self._coordinator

    async def _watch(self, coordinator: "Coordinator") -> None:
        while True:
            await anyio.sleep(POLL_SECONDS)
            await self._forward_controls()
            for task_id in [task_id for task_id in self._held if not coordinator.owns(task_id)]:
                if await self._bus.notices.kept(f"done.{task_id}"):
                    self._held.discard(task_id)
                    await self._bus.leases.release(task_lease(task_id))

    async def _forward_controls(self) -> None:
        for key in await self._bus.keys.names(CONTROL_KEYS):
            if (task_id := key.partition(".")[0]) in self._held and (
                data := await self._bus.keys.get(CONTROL_KEYS, key)
            ):
                await self._bus.queues.publish(f"control.{task_id}", data)
                await self._bus.keys.delete(CONTROL_KEYS, key)
