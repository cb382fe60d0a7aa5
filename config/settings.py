"""Every setting, with its type, its bounds and its built-in default."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=30 * 24 * 3600)]


class Budget(msgspec.Struct, frozen=True, kw_only=True):
    max_rounds: Count = 5
    max_seconds: Seconds = 3600.0


class Dispatch(msgspec.Struct, frozen=True, kw_only=True):
    window: Count = 16  # Jobs of one task on the bus at once.
    retries: Annotated[int, Meta(ge=0, le=20)] = 2
    retry_seconds: Seconds = 0.5  # Before the first retry; doubles for each further one.


class FollowUp(msgspec.Struct, frozen=True, kw_only=True):
    units_per_field: Count = 8


class Review(msgspec.Struct, frozen=True, kw_only=True):
    below_completeness: Annotated[float, Meta(ge=0, le=1)] = 0.95


class Report(msgspec.Struct, frozen=True, kw_only=True):
    key_facts: Annotated[int, Meta(ge=0)] = 40


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """For one source."""

    max_bytes: Count = 100_000_000
    max_pages: Count = 2000
    max_numbers: Count = 250_000


class Role(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Seconds


class Roles(msgspec.Struct, frozen=True, kw_only=True):
    reader: Role = Role(timeout_seconds=300.0)
    extractor: Role = Role(timeout_seconds=120.0)
    verifier: Role = Role(timeout_seconds=120.0)
    aligner: Role = Role(timeout_seconds=120.0)
    summarizer: Role = Role(timeout_seconds=120.0)


class Worker(msgspec.Struct, frozen=True, kw_only=True):
    processes: Annotated[int, Meta(ge=1, le=256)] = 2


class Nats(msgspec.Struct, frozen=True, kw_only=True):
    url: str | None = None
    prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*\Z")] = "swarm"


class Metrics(msgspec.Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    budget: Budget = Budget()
    dispatch: Dispatch = Dispatch()
    follow_up: FollowUp = FollowUp()
    review: Review = Review()
    report: Report = Report()
    limits: Limits = Limits()
    roles: Roles = Roles()
    worker: Worker = Worker()
    nats: Nats = Nats()
    metrics: Metrics = Metrics()

    def masked(self) -> "Settings":
        """A copy that is safe to print or store."""
        url = self.nats.url and mask_url(self.nats.url)
        return msgspec.structs.replace(self, nats=msgspec.structs.replace(self.nats, url=url))

    def as_yaml(self) -> str:
        return msgspec.yaml.encode(self.masked()).decode()


def mask_url(url: str) -> str:
    """Hide the user, password or token. A password may hold any character, so all up to the last @ goes."""
    return re.sub(r"^(\w+://)?.*@", r"\1***@", url, flags=re.DOTALL)
