"""The commands that run until they are told to stop: coordinator and worker."""

import logging
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from swarm.backend import open_bus, public_errors
from swarm.bus.ports import Bus, Party
from swarm.config.loader import Config
from swarm.errors import UsageError
from swarm.logs import process_log
from swarm.roles.models.client import missing_key

if TYPE_CHECKING:
    from swarm.metrics.server import Health

log = logging.getLogger(__name__)


def load_config(profile: str | None, file: Path | None, overrides: list[str]) -> Config:
    with public_errors():
        return Config(profile=profile, file=file, overrides=overrides)


def coordinator(config: Config, metrics_port: int | None) -> None:
    from swarm.coordinator.fleet import FleetCoordinator
    from swarm.metrics.coordinator import CoordinatorMetrics

    with public_errors():
        config.prompts(config.settings)
    observer = CoordinatorMetrics(config.settings)

    async def work(bus: Bus, health: "Health") -> None:
        service = FleetCoordinator(bus, config, observer)
        health.unready = lambda: _unconnected(bus) or (None if service.is_ready else "starting")
        await _until_signalled(service.serve)

    _serve("coordinator", "coordinator", config, metrics_port, work)


def worker(config: Config, names: str, metrics_port: int | None) -> None:
    from swarm.metrics.worker import WorkerMetrics
    from swarm.worker.service import Worker

    known = tuple(config.settings.roles)
    roles = known if names == "all" else tuple(dict.fromkeys(name.strip() for name in names.split(",")))
    if unknown := [role for role in roles if role not in known]:
        raise UsageError(f"Unknown role {unknown[0]!r}. Choose from: {', '.join(known)}, or all.")
    for model, callers in config.settings.models_in_use().items():
        if set(callers) & set(roles) and (problem := missing_key(model, config.settings.provider(model))):
            raise UsageError(problem)
    observer = WorkerMetrics(roles)

    async def work(bus: Bus, health: "Health") -> None:
        service = Worker(bus, roles, config.settings, observer)
        health.unready = lambda: _unconnected(bus) or ("draining" if service.is_draining else None)
        await _until_signalled(service.serve, service.drain, config.settings.worker.drain_seconds)

    _serve("worker", names, config, metrics_port, work)


def _unconnected(bus: Bus) -> str | None:
    return None if bus.is_connected() else "not connected to NATS"


async def _until_signalled(
    serve: Callable[[], Awaitable[None]], drain: Callable[[], None] | None = None, seconds: float = 0
) -> None:
    """A first SIGTERM drains, for so many seconds at most. Any other signal stops at once."""

    async def listen() -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            if await anext(signals) == signal.SIGTERM and drain:
                drain()
                with anyio.move_on_after(seconds):
                    await anext(signals)
            tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(listen)
        await serve()
        tasks.cancel_scope.cancel()


def _serve(
    party: Party, name: str, config: Config, metrics_port: int | None, work: Callable[[Bus, "Health"], Awaitable[None]]
) -> None:
    from swarm.metrics import server

    health = server.Health()
    if metrics_port:
        server.serve(config.settings.metrics.host, metrics_port, health)

    async def main() -> None:
        async with open_bus(config.settings, party) as bus, anyio.create_task_group() as tasks:
            tasks.start_soon(health.keep)
            await work(bus, health)
            tasks.cancel_scope.cancel()
        log.info("Stopped.")

    with process_log(name, config.settings.logging):
        anyio.run(main)
