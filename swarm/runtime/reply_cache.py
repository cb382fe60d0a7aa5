"""The cache of model replies on the bus. Only a coordinator reads and writes it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec

from swarm.bus.ports import Bus, sha256
from swarm.config.settings import Settings
from swarm.protocol import Malformed, decode
from swarm.state.calls import Reply


class Key(NamedTuple):
    model: str  # Under it lies the version that the model last reported.
    entry: str


class _Entry(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    reply: Reply


def model_key(settings: Settings, model: str) -> str:
    provider = settings.provider(model)
    parts = model, provider.endpoint(), settings.options(model).version, *filter(None, [provider.body])
    return sha256(msgspec.json.encode(parts))


def key_of(model: str, role: str, request_hash: str) -> Key:
    return Key(model, sha256(f"{model} {role} {request_hash}".encode()))


async def recall(bus: Bus, key: Key) -> Reply | None:
    """A name can move on to a newer model. Once any reply shows that, those of the older one no longer count."""
    if data := await bus.cache.get(key.entry):
        with suppress(Malformed):
            reply = decode(data, _Entry).reply
            if await bus.cache.get(key.model) == msgspec.json.encode(reply.version):
                return reply
    return None


async def remember(bus: Bus, replies: Mapping[Key, Reply]) -> None:
    """Versions go in last, so that they outlast their replies."""
    entries = {key.entry: msgspec.json.encode(_Entry(reply=reply)) for key, reply in replies.items()}
    entries |= {key.model: msgspec.json.encode(reply.version) for key, reply in replies.items()}
    if fitting := {key: data for key, data in entries.items() if len(data) <= bus.inline_bytes}:
        await bus.cache.put(fitting)
