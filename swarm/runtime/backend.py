"""Opens the embedded or the NATS back end, and maps its errors to those of the API."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from msgspec.structs import replace

from swarm.bus.ports import Bus, BusError, Party
from swarm.config.loader import ConfigError, home
from swarm.config.models import Cache
from swarm.config.settings import Settings
from swarm.errors import SwarmError, UsageError
from swarm.protocol import KEPT, QUEUES, Malformed
from swarm.roles.models.prompts import BadPrompt
from swarm.runtime.task_log import LogError
from swarm.runtime.up_login import with_login


@asynccontextmanager
async def open_bus(
    fleet: Settings | None, party: Party = "client", *, cache: Cache | None = None, store: Path | None = None
) -> AsyncIterator[Bus]:
    """The bus of the fleet that these settings name, or else this machine's, with that bound on its `cache`."""
    with public_errors():
        if fleet is None:
            from swarm.bus.embedded import open_embedded

            opening = open_embedded(store or home(), QUEUES, cache)
        else:
            from swarm.bus.nats import open_nats

            opening = open_nats(replace(fleet, nats=with_login(fleet.nats)), party, QUEUES, kept=KEPT)
        async with opening as bus:
            yield bus


@contextmanager
def public_errors() -> Iterator[None]:
    """Also unwraps the exception groups that task groups put around a single error."""
    try:
        try:
            yield
        except BaseExceptionGroup as group:
            first: BaseException = group
            while isinstance(first, BaseExceptionGroup):
                first = first.exceptions[0]
            raise first from first.__cause__
    except (ConfigError, BadPrompt) as error:
        raise UsageError(str(error)) from error
    except (BusError, LogError) as error:
        raise SwarmError(str(error)) from error
    except Malformed as error:
        raise SwarmError(f"A stored record cannot be read: {error}.") from error
