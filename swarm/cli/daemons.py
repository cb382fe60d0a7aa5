"""The commands that run until they are told to stop: coordinator and worker."""

import logging
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio

from swarm.backend import open_bus, public_errors
from swarm.bus.ports import Bus
from swarm.config.loader import Config
from swarm.coordinator.service import coordinate_fleet
from swarm.errors import UsageError
from swarm.roles.models.client import missing_key
from swarm.worker.service import Worker

log = logging.getLogger(__name__)


def load_config(profile: str | None, file: Path | None, overrides: list[str]) -> Config:
    with public_errors():
        return Config(profile=profile, file=file, overrides=overrides)


def coordinator(config: Config, metrics_port: int | None) -> None:
    from swarm.metrics import CoordinatorMetrics

    with public_errors():
        config.prompts(config.settings)
    observer = CoordinatorMetrics(config.settings)
    _serve("coordinator", config, metrics_port, lambda bus: coordinate_fleet(bus, config, observer))


def worker(config: Config, names: str, metrics_port: int | None) -> None:
    from swarm.metrics import WorkerMetrics

    known = tuple(config.settings.roles)
    roles = known if names == "all" else tuple(dict.fromkeys(name.strip() for name in names.split(",")))
    if unknown := [role for role in roles if role not in known]:
        raise UsageError(f"Unknown role {unknown[0]!r}. Choose from: {', '.join(known)}, or all.")
    for model, callers in config.settings.models_in_use().items():
        if set(callers) & set(roles) and (problem := missing_key(model, config.settings.provider(model))):
            raise UsageError(problem)
    observer = WorkerMetrics(roles)

    async def work(bus: Bus) -> None:
        log.info("The worker is ready.")
        await Worker(bus, roles, config.settings, observer).serve()

    _serve(names, config, metrics_port, work)


async def stop_on_signal(scope: anyio.CancelScope) -> None:
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async for _ in signals:
            scope.cancel()


def _serve(name: str, config: Config, metrics_port: int | None, work: Callable[[Bus], Awaitable[None]]) -> None:
    from swarm import metrics

    logging.basicConfig(format=f"%(asctime)s %(levelname)s {name}: %(message)s", level=logging.INFO)
    if metrics_port:
        metrics.serve(config.settings.metrics.host, metrics_port)

    async def main() -> None:
        async with open_bus(config.settings.nats) as bus, anyio.create_task_group() as tasks:
            tasks.start_soon(stop_on_signal, tasks.cancel_scope)
            await work(bus)
        log.info("Stopped.")

    anyio.run(main)
