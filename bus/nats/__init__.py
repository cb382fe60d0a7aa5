"""The back end for a fleet: NATS JetStream. Streams and buckets that are missing are created on start."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from swarm.bus.nats.connection import connect
from swarm.bus.nats.messages import NatsNotices, NatsQueues
from swarm.bus.nats.storage import NatsBlobs, NatsKeys, NatsLeases, NatsLogs
from swarm.bus.ports import Bus, QueueLayout


@asynccontextmanager
async def open_nats(url: str, prefix: str, layout: QueueLayout, *, kept: str) -> AsyncIterator[Bus]:
    """`kept` is the first token of the notices that are stored for late readers."""
    async with connect(url, prefix) as server:
        yield Bus(
            queues=await NatsQueues.create(server, layout),
            notices=await NatsNotices.create(server, kept),
            logs=await NatsLogs.create(server),
            blobs=await NatsBlobs.create(server),
            keys=await NatsKeys.create(server),
            leases=await NatsLeases.create(server),
            inline_bytes=server.inline_bytes,
        )
