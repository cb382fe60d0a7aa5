"""Open one of the two back ends, and turn what goes wrong in it into the API's own errors."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from swarm.bus.ports import Bus, BusError
from swarm.config.loader import ConfigError, home
from swarm.config.settings import Nats
from swarm.coordinator.log import LogError
from swarm.errors import SwarmError, UsageError
from swarm.protocol import KEPT, QUEUES, Malformed
from swarm.roles.models.asking import BadPrompt

DEFAULT_URL = "nats://127.0.0.1:4222"


@asynccontextmanager
async def open_bus(fleet: Nats | None) -> AsyncIterator[Bus]:
    """The fleet's bus, or this machine's if there is none."""
    with public_errors():
        if fleet is None:
            from swarm.bus.embedded import open_embedded

            opening = open_embedded(home(), QUEUES)
        else:
            from swarm.bus.nats import open_nats

            opening = open_nats(fleet.url or DEFAULT_URL, fleet.prefix, QUEUES, kept=KEPT)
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
