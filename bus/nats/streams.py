"""Creates a fleet's streams, buckets and object store, in the layout that NATS clients expect."""

import logging
from typing import Any

from nats.js.api import DiscardPolicy, RetentionPolicy, StoreCompression, StreamConfig
from nats.js.errors import APIError, NotFoundError

from swarm.bus.nats.connection import NO_ROOM, Server
from swarm.bus.ports import LEASE_SECONDS, START_SECONDS, BusError, Denied, QueueLayout
from swarm.config.settings import Settings

INTAKE, EXPIRING = "intake", ("jobs", "calls")  # Of the queues. A coordinator sends again what expires.
# The percentage of nats.max_bytes that each stream may hold, and 1 for any other. So no flood reaches the leases.
_SHARES = {"blobs": 54, "log": 20, "results": 4, "jobs": 4, "done": 4, "intake": 2, "calls": 2, "keys": 2, "guarded": 3}
NEEDS_MAX_BYTES, NO_PEERS = 10113, 10005
CLUSTER_REPLICAS = 3
log = logging.getLogger(__name__)
_NEW: dict[str, Any] = {"discard": DiscardPolicy.NEW}
_STORE: dict[str, Any] = _NEW | {"allow_rollup_hdrs": True, "allow_direct": True}
_PACKED: dict[str, Any] = {"compression": StoreCompression.S2}  # A server before 2.10 ignores it.
_LAST: dict[str, Any] = {"max_msgs_per_subject": 1, "allow_direct": True}


async def prepare(
    server: Server, guarded: Server, settings: Settings, layout: QueueLayout, kept: str, *, is_coordinator: bool
) -> None:
    """Anyone creates the shared streams if they are missing. Only a coordinator's settings change one that exists."""
    shared = [_queue(server, settings, queue, tokens) for queue, tokens in layout.items()]
    blobs = server.name("blobs")
    shared += [
        _plain(server, kept, (kept,), **_LAST | _NEW),
        StreamConfig(name=f"OBJ_{blobs}", subjects=[f"$O.{blobs}.C.>", f"$O.{blobs}.M.>"], **_STORE | _PACKED),
        _bucket(server, "starts", START_SECONDS),
        _bucket(server, "members", LEASE_SECONDS),
        _bucket(server, "keys"),  # Last, so that where it is, all are.
    ]
    if guarded is not server:  # Logins have limits here, and with a rollup header any writer could empty a stream.
        shared = [stream.evolve(allow_rollup_hdrs=False) for stream in shared]
    if is_coordinator or not await _stored(server, shared[-1]):
        await _create(server, guarded, settings, shared, is_coordinator=is_coordinator)
    server.streams.update(stream.name or "" for stream in shared)


async def _create(
    server: Server, guarded: Server, settings: Settings, shared: list[StreamConfig], *, is_coordinator: bool
) -> None:
    logs = _plain(guarded, "log", ("log",), **_NEW)
    if is_coordinator:
        await _refuse_a_second_log(server, guarded, shared[-1], logs)
    try:
        for stream in shared:
            await _ensure(server, stream, settings, update=is_coordinator)
    except Denied as error:
        if is_coordinator:
            raise
        raise Denied(
            "This fleet has no streams yet, and this login may not create them. Start a coordinator."
        ) from error
    if is_coordinator:
        replies = _plain(guarded, "replies", ("replies",), max_bytes=settings.cache.max_bytes, **_LAST)
        for stream in (logs, replies, _bucket(guarded, "leases", LEASE_SECONDS), _bucket(guarded, "guarded")):
            await _ensure(guarded, stream, settings, update=True)
            guarded.streams.add(stream.name or "")


async def _refuse_a_second_log(server: Server, guarded: Server, keys: StreamConfig, log: StreamConfig) -> None:
    """With logs and leases of its own, a coordinator would take every shard, and tasks that the others cannot see."""
    if await _stored(guarded, log) or not (stored := await _stored(server, keys)):
        return
    if guarded is server and not stored.allow_rollup_hdrs:
        raise Denied(
            "This fleet keeps its logs under a login of their own, which this coordinator lacks. "
            "Set NATS_LOG_USER and NATS_LOG_PASSWORD, or nats.log."
        )
    if guarded is not server and stored.allow_rollup_hdrs and await _stored(server, log):
        raise Denied(
            "This fleet was begun without a nats.log login, and that login does not reach its logs. "
            "Leave it out, or delete the fleet's streams and begin again."
        )


def _plain(server: Server, short: str, tokens: tuple[str, ...], **config: Any) -> StreamConfig:
    return StreamConfig(name=server.name(short), subjects=[server.subject(f"{token}.>") for token in tokens], **config)


def _queue(server: Server, settings: Settings, queue: str, tokens: tuple[str, ...]) -> StreamConfig:
    return _plain(
        server,
        queue,
        tokens,
        retention=RetentionPolicy.WORK_QUEUE,
        max_msgs=settings.fleet.max_waiting_tasks if queue == INTAKE else None,
        max_age=START_SECONDS / 2 if queue in EXPIRING else None,
        **_NEW,
    )


def _bucket(server: Server, short: str, seconds: float | None = None) -> StreamConfig:
    name = server.name(short)
    return StreamConfig(name=f"KV_{name}", subjects=[f"$KV.{name}.>"], max_age=seconds, **_STORE | _LAST)


async def _stored(server: Server, stream: StreamConfig) -> StreamConfig | None:
    with server.translated():
        try:
            return (await server.js.stream_info(stream.name or "")).config
        except NotFoundError:
            return None


async def _ensure(server: Server, stream: StreamConfig, settings: Settings, *, update: bool) -> None:
    """What no setting governs is left as the operator tuned it, and replicas are never taken away."""
    if total := settings.nats.max_bytes:
        share = total * _SHARES.get((stream.name or "").rpartition("_")[2], 1) // 100
        stream = stream.evolve(max_bytes=min(share, stream.max_bytes or share))
    stored, asked = await _stored(server, stream), settings.nats.replicas
    with server.translated():
        for replicas in [asked] if asked else range(CLUSTER_REPLICAS if server.is_cluster else 1, 0, -1):
            try:
                return await _put(server, stream, stored, replicas) if update or stored is None else None
            except APIError as error:
                if error.err_code == NEEDS_MAX_BYTES:
                    raise BusError("This NATS account needs a size for every stream. Set nats.max_bytes.") from error
                if error.err_code in NO_ROOM and stream.discard != DiscardPolicy.NEW and (stream.max_bytes or 0) > 1e6:
                    smaller = stream.evolve(max_bytes=(stream.max_bytes or 0) // 16)  # A cache can do with less.
                    return await _ensure(server, smaller, settings, update=update)
                if error.err_code != NO_PEERS or asked or replicas == 1:
                    raise
                log.warning("The cluster has too few servers up for %d replicas of %s.", replicas, stream.name)
    return None


async def _put(server: Server, stream: StreamConfig, stored: StreamConfig | None, replicas: int) -> None:
    if stored is None:
        await server.js.add_stream(stream, num_replicas=replicas)
        return
    wanted = stored.evolve(
        num_replicas=max(replicas, stored.num_replicas or 1),
        max_msgs=stream.max_msgs or stored.max_msgs,
        max_bytes=stream.max_bytes or stored.max_bytes,
        discard=stream.discard,
    )
    if wanted != stored:
        await server.js.update_stream(wanted)
