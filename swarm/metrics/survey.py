"""A snapshot of the fleet: live processes and queue depths."""

import time
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from swarm.bus.ports import Bus
from swarm.metrics.members import Member, alive, serving
from swarm.protocol import STORAGE_KEY, JobMessage, Malformed, StorageReport, decode

WORK = ("jobs", "calls")


class RoleSurvey(msgspec.Struct, frozen=True, kw_only=True):
    workers: int
    depth: int  # Jobs and calls that wait, and jobs that are in work.
    oldest_seconds: float  # Of those that no worker has taken.


class Survey(msgspec.Struct, frozen=True, kw_only=True):
    coordinators: list[Member]
    workers: list[Member]
    intake: int
    roles: dict[str, RoleSurvey]
    storage: StorageReport | None = None


async def survey(bus: Bus, roles: Iterable[str]) -> Survey:
    workers = await alive(bus, "worker")
    waiting = {subject: count for queue in WORK for subject, count in (await bus.queues.waiting(queue)).items()}
    found = {}
    for role in dict.fromkeys((*roles, *(role for worker in workers for role in worker.roles if role.isidentifier()))):
        subjects = [subject for queue in WORK if (subject := f"{queue}.{role}") in waiting]
        found[role] = RoleSurvey(
            workers=serving(workers, role),
            depth=sum(waiting[subject] for subject in subjects),
            oldest_seconds=max([await _age(bus, subject) for subject in subjects], default=0.0),
        )
    coordinators, intake = await alive(bus, "coordinator"), await bus.queues.size("intake")
    return Survey(
        coordinators=coordinators, workers=workers, intake=intake, roles=found, storage=await storage_report(bus)
    )


async def storage_report(bus: Bus) -> StorageReport | None:
    """None until a coordinator has made one."""
    with suppress(Malformed):
        return decode(await bus.keys.get(*STORAGE_KEY) or b"", StorageReport)
    return None


async def _age(bus: Bus, subject: str) -> float:
    with suppress(Malformed):
        return max(0.0, time.time() - decode(await bus.queues.peek(subject, untaken=True) or b"", JobMessage).sent_at)
    return 0.0
