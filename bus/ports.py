"""The interfaces that a back end implements. All payloads are opaque bytes.

Subjects are relative: a back end that shares a server adds its own prefix.
"""

import hashlib
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

Party = Literal["client", "worker", "coordinator"]
QueueLayout = Mapping[str, tuple[str, ...]]  # For each queue, the first tokens of the subjects that it captures.
TOUCH_SECONDS = 1.0  # How often to touch a delivery or renew a lease in order to keep it.
LEASE_SECONDS = 8 * TOUCH_SECONDS  # A lease that is not renewed lasts at least this long.
START_SECONDS = 7 * 24 * 3600.0  # A start marker lasts at least this long, and so longer than any queued message.


class BusError(Exception):
    """The back end failed."""


class Unavailable(BusError):
    """The back end did not answer. The call may or may not have taken effect; it is worth trying again."""


class Gone(Unavailable):
    """The back end has lost what it stored, and must be set up again."""


class Denied(BusError):
    """The back end does not let this login do that."""


class Full(BusError):
    """The queue takes no more."""


class Conflict(BusError):
    """Another writer got there first."""


class MissingBlob(BusError):
    """No blob has that digest."""


class Delivery(Protocol):
    """A message that returns to its queue unless it is acknowledged."""

    @property
    def subject(self) -> str: ...

    @property
    def data(self) -> bytes: ...

    @property
    def deliveries(self) -> int:
        """At least how many times it was handed out, this time included."""

    async def ack(self) -> None: ...

    async def touch(self) -> None:
        """Say that work goes on, so that it is not handed to another."""

    async def release(self) -> None:
        """Hand it back now."""


class Consumer(Protocol):
    async def pull(self, most: int) -> list[Delivery]:
        """Wait for messages, oldest first. May return none."""


class Queues(Protocol):
    """Each message goes to one consumer, at least once."""

    async def publish(self, subject: str, data: bytes) -> None: ...

    async def publish_alone(self, subject: str, data: bytes) -> None:
        """Unless the subject has a message already."""

    async def publish_all(self, messages: Sequence[tuple[str, bytes]]) -> None:
        """Cheaper than one at a time, and less sure: a message may be lost while a cluster changes its leader."""

    def consume(self, queue: str, subject: str | None = None) -> AbstractAsyncContextManager[Consumer]:
        """Share a queue with other consumers. A queue is consumed either whole or by exact subjects."""

    async def size(self, queue: str) -> int:
        """How many messages are not yet acknowledged."""

    async def waiting(self, token: str) -> dict[str, int]:
        """The same for each subject with this first token that has any."""

    async def peek(self, subject: str, *, untaken: bool = False) -> bytes | None:
        """The oldest such message on a subject, or the oldest that no consumer of that subject has been handed."""

    async def withdraw(self, subject: str, which: Callable[[bytes], bool] | None = None) -> None:
        """Take that subject's messages out of the queue, or some of them."""


class Notices(Protocol):
    """Each message goes to all who listen at the time."""

    async def broadcast(self, subject: str, data: bytes) -> None: ...

    async def keep(self, subject: str, data: bytes) -> None:
        """Broadcast, and store for late readers unless one is stored. Only for the first token that the bus keeps."""

    async def kept(self, subject: str) -> bytes | None: ...

    async def forget(self, subject: str) -> None: ...

    def listen(self, *subjects: str) -> AbstractAsyncContextManager[AsyncIterator[tuple[str, bytes]]]:
        """Subjects and their messages. A subject's last token may be `*`."""


class Logs(Protocol):
    async def append(self, name: str, data: bytes, *, after: int) -> int:
        """Append only if the last entry's position is `after` (0 for none), and return the new position.

        Repeating an append that was stored is not a conflict, so rivals must write different bytes.
        """

    async def read(self, name: str) -> list[tuple[int, bytes]]: ...

    async def delete(self, name: str) -> None: ...


class Blobs(Protocol):
    """Bytes of any size, named by their SHA-256 within a scope that is deleted as a whole."""

    async def put(self, scope: str, data: bytes) -> str: ...

    async def get(self, scope: str, digest: str) -> bytes: ...

    async def size(self, scope: str, digest: str) -> int:
        """0 if it is missing."""

    async def discard(self, scope: str, digests: Collection[str]) -> None: ...

    async def scopes(self) -> set[str]: ...

    async def delete(self, *scopes: str) -> None: ...


class Keys(Protocol):
    """Small values in groups."""

    async def get(self, group: str, key: str) -> bytes | None: ...

    async def put(self, group: str, key: str, value: bytes) -> None: ...

    async def claim(self, group: str, key: str, value: bytes) -> bool:
        """Put it unless the key is there, and say whether the key now has this value. Safe to repeat."""

    async def swap(self, group: str, key: str, old: bytes | None, new: bytes) -> bool:
        """Put `new` only if the key has the value `old`, or is missing for None, and say whether it did."""

    async def delete(self, group: str, key: str) -> None: ...

    async def clear(self, group: str) -> None: ...

    async def names(self, group: str) -> list[str]:
        """Sorted."""

    async def items(self, group: str) -> dict[str, bytes]:
        """In the same order."""


class Cache(Protocol):
    """Values of which the oldest go when they outgrow a bound. A write may be lost."""

    async def get(self, key: str) -> bytes | None: ...

    async def put(self, values: Mapping[str, bytes]) -> None: ...

    async def delete(self, keys: Collection[str]) -> None: ...


class Leases(Protocol):
    """Names held by one open bus at a time. They come free when its process dies."""

    async def take(self, name: str) -> bool:
        """Take or renew."""

    async def release(self, name: str) -> None: ...

    async def is_held(self, name: str) -> bool: ...

    async def held(self) -> list[str]:
        """Sorted, by whomever."""


class Storage(Protocol):
    async def usage(self) -> tuple[int, int | None]:
        """The bytes in use, and the most that there may be if that is known. Only one process may ask at a time."""

    async def set_open(self, queue: str, is_open: bool) -> None:
        """A queue that is closed refuses every new message with Full."""


@dataclass(frozen=True, kw_only=True)
class Bus:
    queues: Queues
    notices: Notices
    blobs: Blobs
    keys: Keys
    starts: Keys  # In a fleet these go after START_SECONDS,
    members: Keys  # and these after LEASE_SECONDS.
    # A fleet can keep the next four out of the reach of workers and clients.
    logs: Logs
    leases: Leases
    guarded: Keys
    cache: Cache
    storage: Storage
    trouble: Callable[[], str | None]  # Why writes fail, for a process that writes every few seconds.
    inline_bytes: int  # A payload up to this size fits in a message together with its envelope.


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
