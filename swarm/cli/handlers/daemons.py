"""`swarm coordinator` and `swarm worker`: long-running processes and their signal handling."""

import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from swarm.bus.ports import Bus, Gone, Party
from swarm.cli.options import Exit
from swarm.config.loader import Config
from swarm.config.settings import Logging, Settings
from swarm.errors import SwarmError, UsageError
from swarm.metrics.process_log import process_log
from swarm.roles.models.client import missing_key
from swarm.runtime.backend import open_bus, public_errors

if TYPE_CHECKING:
    from swarm.metrics.server import Health

log = logging.getLogger(__name__)


def load_config(profile: str | None, file: Path | None, overrides: list[str]) -> Config:
    with public_errors():
        return Config(profile=profile, file=file, overrides=overrides)


def coordinator(load: Callable[[], Config], metrics_port: int | None) -> None:
    from swarm.metrics.coordinator import CoordinatorMetrics
    from swarm.runtime.fleet import FleetCoordinator

    async def work(bus: Bus, health: "Health") -> None:
        service = FleetCoordinator(bus, config, observer)
        health.unready = lambda: None if service.is_ready else "starting"
        await _until_signalled(service.serve)

    with _daemon("coordinator", load) as config:
        config.prompts(config.settings)
        observer = CoordinatorMetrics(config.settings)
        _serve("coordinator", config.settings, metrics_port, work)


def worker(load: Callable[[], Config], names: str, metrics_port: int | None) -> None:
    from swarm.metrics.worker import WorkerMetrics
    from swarm.worker.service import Worker

    async def work(bus: Bus, health: "Health") -> None:
        service = Worker(bus, roles, config.settings, observer)
        health.unready = lambda: "draining" if service.is_draining else None
        await _until_signalled(service.serve, service.drain, config.settings.worker.drain_seconds)

    with _daemon(names, load) as config:
        roles = _roles(names, config.settings)
        observer = WorkerMetrics(roles)
        _serve("worker", config.settings, metrics_port, work)


def _roles(names: str, settings: Settings) -> tuple[str, ...]:
    """Raises UsageError for a role that this process cannot serve."""
    known = tuple(settings.roles)
    roles = known if names == "all" else tuple(dict.fromkeys(name.strip() for name in names.split(",")))
    if unknown := [role for role in roles if role not in known]:
        raise UsageError(f"Unknown role {unknown[0]!r}. Choose from: {', '.join(known)}, or all.")
    for model, callers in settings.models_in_use().items():
        if set(callers) & set(roles) and (problem := missing_key(model, settings.provider(model))):
            raise UsageError(problem)
    return roles


@contextmanager
def _daemon(name: str, load: Callable[[], Config]) -> Iterator[Config]:
    """An error that ends the process is the last line of its log. One in the config is in the default format."""
    with process_log(name, Logging()), _fatal():
        config = load()
    with process_log(name, config.settings.logging), _fatal():
        yield config


@contextmanager
def _fatal() -> Iterator[None]:
    try:
        with public_errors():
            yield
    except SwarmError as error:
        log.error("%s", error)
        sys.exit(Exit.BAD_INPUT if isinstance(error, UsageError) else Exit.INTERNAL)
    except Exception:
        log.exception("Internal error.")
        sys.exit(Exit.INTERNAL)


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
    party: Party, settings: Settings, metrics_port: int | None, work: Callable[[Bus, "Health"], Awaitable[None]]
) -> None:
    from swarm.metrics import server

    health = server.Health()
    if metrics_port:
        server.serve(settings.metrics.host, metrics_port, health)

    async def main() -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(health.keep)
            while not await _has_ended(party, settings, health, work):
                log.error("NATS has lost the fleet's streams, and its tasks with them. Creating the streams again.")
            tasks.cancel_scope.cancel()
        log.info("Stopped.")

    anyio.run(main)


async def _has_ended(
    party: Party, settings: Settings, health: "Health", work: Callable[[Bus, "Health"], Awaitable[None]]
) -> bool:
    """False if it is to be begun again on a new bus."""
    has_ended = True
    async with open_bus(settings, party) as bus:
        health.trouble = bus.trouble
        try:
            await work(bus, health)
        except* Gone:
            has_ended = False
    return has_ended
