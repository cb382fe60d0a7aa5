"""The back end for a fleet: NATS JetStream."""

import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import product

import anyio

from swarm.bus.nats import streams
from swarm.bus.nats.blobs import NatsBlobs
from swarm.bus.nats.connection import connect
from swarm.bus.nats.messages import NatsNotices, NatsQueues
from swarm.bus.nats.storage import NatsCache, NatsKeys, NatsLeases, NatsLogs
from swarm.bus.nats.usage import NatsStorage
from swarm.bus.ports import Bus, Party, QueueLayout, Unavailable
from swarm.config.settings import Login, Settings

ELECTION_SECONDS = 15.0  # For how long a server that answers may have no JetStream to offer.


@asynccontextmanager
async def open_nats(settings: Settings, party: Party, layout: QueueLayout, *, kept: str) -> AsyncIterator[Bus]:
    """`kept` is the first token of the notices that are stored for late readers."""
    nats = settings.nats
    async with AsyncExitStack() as stack:
        server = guarded = await stack.enter_async_context(connect(nats, party))
        if nats.log != Login() and party != "worker":
            guarded = await stack.enter_async_context(connect(nats, party, nats.log))
        queues, deadline = NatsQueues(server, layout), time.monotonic() + ELECTION_SECONDS
        roles = settings.roles if party == "coordinator" else {}
        while True:
            try:
                await streams.prepare(server, guarded, settings, layout, kept, is_coordinator=party == "coordinator")
                # A login that may create a consumer can have it deliver anywhere, so workers must find theirs made.
                for queue, role in product(layout.keys() & streams.EXPIRING, roles):
                    async with queues.consume(queue, f"{queue}.{role}"):
                        pass
                break
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
                await anyio.sleep(1)
        yield Bus(
            queues=queues,
            notices=NatsNotices(server, kept),
            blobs=NatsBlobs(server),
            keys=NatsKeys(server, "keys"),
            starts=NatsKeys(server, "starts"),
            members=NatsKeys(server, "members"),
            logs=NatsLogs(guarded),
            leases=NatsLeases(NatsKeys(guarded, "leases")),
            guarded=NatsKeys(guarded, "guarded"),
            cache=NatsCache(guarded),
            storage=NatsStorage(server, guarded, nats.max_bytes),
            trouble=lambda: server.trouble() or guarded.trouble(),
            inline_bytes=server.inline_bytes,
        )
