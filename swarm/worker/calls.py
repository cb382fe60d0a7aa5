"""Claims and makes a model call, so that each attempt sends at most one request."""

import secrets

import msgspec

from swarm.bus.ports import Bus
from swarm.bus.retry import until_available
from swarm.config.settings import Settings
from swarm.protocol import JobMessage, decode, marker_of
from swarm.roles.models.client import Caller
from swarm.state.calls import Fault, Reply, Request, Tokens


async def claim(bus: Bus, job: JobMessage) -> bool:
    """False if another worker began this attempt, or the coordinator withdrew it."""
    marker = marker_of(job.task, job.run, job.job, job.attempt)
    return await until_available(bus.starts.claim, *marker, secrets.token_hex(8).encode())


async def call(caller: Caller, settings: Settings, job: JobMessage, payload: bytes) -> bytes:
    """`settings` are the worker's own, so a job cannot choose an endpoint or a key."""
    request = decode(payload, Request)
    name = request.model.partition(":")[0]
    if provider := settings.providers.get(name):
        reply = await caller.call(request, provider, job.timeout_seconds)
    else:
        message = f"The {job.role}'s worker has no provider {name}. Set providers.{name} in its config."
        reply = Reply(fault=Fault.SETTING, message=message, tokens=Tokens())
    return msgspec.json.encode(reply)
