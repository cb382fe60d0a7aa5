"""One NATS connection: it fails fast at the start, and then reconnects for ever."""

import json
import logging
import math
import re
import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
import nats.errors
from nats.aio.client import Client
from nats.aio.subscription import Subscription
from nats.js.api import Header, RawStreamMsg
from nats.js.errors import APIError, NotFoundError

from swarm.bus.nats.login import options
from swarm.bus.ports import BusError, Conflict, Denied, Full, Gone, Party, Unavailable
from swarm.config.settings import DEFAULT_URL, Login, Nats, mask_url

CONNECT_SECONDS = 2.5
UNWRITTEN_SECONDS = 8.0
WRONG_SEQUENCE, NO_STREAM, NOT_STORED, NO_LEADER, TOO_LARGE = (10071, 10158, 10164), 10059, 10077, 10008, 10054
NO_ROOM, NO_MESSAGE = (10002, 10023, 10047), (10037, 10043, 10057)
OUT_OF_STORAGE = "NATS is out of storage. Remove tasks with `swarm rm`, or give it more."
log = logging.getLogger(__name__)


class Server:
    def __init__(self, prefix: str, party: Party) -> None:
        self.client = Client()
        self.js = self.client.jetstream()
        self._prefix, self._party = prefix, party
        self.refusal = -math.inf, ""  # When the server last refused a subject, and which.
        self.streams: set[str] = set()  # Those that are known to have been there.
        self._written = time.monotonic()  # When a write was last acknowledged,
        self._was_full = -math.inf  # and when one was last refused for lack of room.

    @property
    def is_old(self) -> bool:
        version = self.client.connected_server_version
        return (version.major, version.minor) < (2, 10)

    @property
    def is_cluster(self) -> bool:
        return bool(self.client._server_info.get("cluster"))  # The library has no public way to it.

    def trouble(self) -> str | None:
        if not self.client.is_connected:
            return "not connected to NATS"
        if time.monotonic() - self._was_full < UNWRITTEN_SECONDS:
            return "NATS is out of storage"
        return "NATS acknowledges no write" if time.monotonic() - self._written > UNWRITTEN_SECONDS else None

    @property
    def inline_bytes(self) -> int:
        """Headers do not count against max_payload, and stored messages come back in base64, so stay well below it."""
        return min(self.client.max_payload // 4, 256 * 1024)

    def subject(self, relative: str) -> str:
        return f"{self._prefix}.{relative}"

    def relative(self, subject: str) -> str:
        return subject.removeprefix(f"{self._prefix}.")

    def name(self, short: str) -> str:
        """The name of a stream or bucket."""
        return f"{self._prefix.replace('.', '_')}_{short}"

    @contextmanager
    def translated(self, stream: str | None = None) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except (nats.errors.Error, OSError) as error:  # TimeoutError is an OSError.
            code = getattr(error, "err_code", None)
            if isinstance(error, TimeoutError) and self.refusal[0] >= began:  # A refused request only times out.
                subject = self.refusal[1]
                raise Denied(f"NATS does not let this login use {subject}. {self._way_in(subject)}") from error
            if code == NO_STREAM and stream in self.streams:
                raise Gone(f"NATS has lost the stream {stream}, as when it comes back with an empty store.") from error
            if code == NO_STREAM:
                way_out = f"Start a coordinator, which creates it. {self._way_in()}"
                raise Denied(
                    f"{stream or 'A stream'} is missing, or this login does not reach it. {way_out}"
                ) from error
            if code == NOT_STORED and "maximum messages" in str(error):
                raise Full(
                    "its intake queue is full. Submit it again later, or raise fleet.max_waiting_tasks"
                ) from error
            if code == TOO_LARGE:
                raise Full("its storage is nearly full. Remove tasks with `swarm rm`, or give NATS more") from error
            if code in NO_ROOM or (code == NOT_STORED and re.search("maximum bytes|no space", str(error))):
                self._was_full = time.monotonic()
                raise Unavailable(OUT_OF_STORAGE) from error
            hint = " If that lasts, see whether its disk is full." * (self.client.is_connected and not code)
            raise Unavailable(f"NATS did not complete a request: {str(error) or 'timeout'}.{hint}") from error

    def _way_in(self, subject: str = "") -> str:
        if self._party == "worker":
            login = "NATS_USER=worker"
        elif subject.startswith(self.subject("tasks.")):
            login = "NATS_USER=client"
        else:
            login = "NATS_USER=coordinator and NATS_LOG_USER=log"
        return f"With the shipped accounts, it needs {login}."

    async def store(self, subject: str, data: bytes, *, after: int | None = None) -> int:
        """The message's position. With `after`, only if that is the position of the subject's last, or 0 for none."""
        fence = None if after is None else {Header.EXPECTED_LAST_SUBJECT_SEQUENCE.value: str(after)}
        with self.translated():
            try:
                receipt = await self.js.publish(subject, data, headers=fence)
            except APIError as error:
                if error.err_code in WRONG_SEQUENCE:
                    raise Conflict(f"{self.relative(subject)} no longer ends at {after}.") from error
                raise
        self._written = time.monotonic()
        return receipt.seq

    async def api(self, subject: str, stream: str | None = None, **request: object) -> Any:
        """For what the client library does not offer."""
        with self.translated(stream):
            reply = json.loads((await self.client.request(f"$JS.API.{subject}", json.dumps(request).encode(), 5)).data)
            if "error" in reply and reply["error"].get("err_code") not in NO_MESSAGE:
                APIError.from_error(reply["error"])
        return reply

    async def message(self, stream: str, subject: str, *, after: int | None = None) -> RawStreamMsg | None:
        """The last message on a subject, or the first past a position. It comes from the leader, so is never stale."""
        with self.translated(stream):
            try:
                if after is None:
                    return await self.js.get_last_msg(stream, subject)
                return await self.js.get_msg(stream, seq=after + 1, subject=subject, next=True)
            except NotFoundError as error:
                if error.err_code == NO_STREAM:
                    raise
        return None

    async def data(self, stream: str, subject: str, *, after: int | None = None) -> bytes | None:
        message = await self.message(stream, subject, after=after)
        return (message.data or b"") if message else None

    async def subjects(self, stream: str, pattern: str) -> dict[str, int]:
        """The subjects that hold messages, with how many. The client library reads only the first page of them."""
        found: dict[str, int] = {}
        while True:
            reply = await self.api(f"STREAM.INFO.{stream}", stream, subjects_filter=pattern, offset=len(found))
            page = reply["state"].get("subjects") or {}
            found |= page
            if not page or len(found) >= reply.get("total", 0):
                return found

    async def purge(self, stream: str, subject: str, *, before: int | None = None) -> None:
        with self.translated(stream):
            await self.js.purge_stream(stream, subject=subject, seq=before)

    async def delete(self, stream: str, subject: str, which: Callable[[bytes], bool] | None = None) -> None:
        """One by one."""
        position = 0
        while (message := await self.message(stream, subject, after=position)) and message.seq:
            position = message.seq
            if which is None or which(message.data or b""):
                await self.api(f"STREAM.MSG.DELETE.{stream}", stream, seq=position, no_erase=True)

    async def free(self, stream: str, subject: str) -> None:
        """For what is large. 2.9 goes on counting purged bytes against its limit until it is restarted."""
        await (self.delete if self.is_old else self.purge)(stream, subject)


async def unsubscribe(subscription: Subscription) -> None:
    with anyio.move_on_after(1, shield=True), suppress(nats.errors.Error):
        await subscription.unsubscribe()


@asynccontextmanager
async def connect(settings: Nats, party: Party, login: Login | None = None) -> AsyncIterator[Server]:
    server = Server(settings.prefix, party)
    try:
        await _first_connect(server, settings, party, login)
        yield server
    finally:
        with anyio.move_on_after(1, shield=True), suppress(nats.errors.Error, OSError):
            if server.client.is_connected or server.client.is_reconnecting:
                await server.client.close()


async def _first_connect(server: Server, settings: Nats, party: Party, login: Login | None) -> None:
    client, shown = server.client, mask_url(settings.url or DEFAULT_URL)
    connected, untried = False, 1 + (settings.url or "").count(",")

    async def on_error(error: Exception) -> None:
        nonlocal untried
        if refused := re.search(r'permissions violation for \w+ to "(.*?)"', str(error), re.IGNORECASE):
            server.refusal = time.monotonic(), refused[1]
        if connected:
            log.log(logging.DEBUG if client.is_reconnecting else logging.WARNING, "NATS at %s: %s", shown, error)
        elif "authorization" in str(error).lower():
            which = "nats.log" if login else "NATS_URL and the login"
            raise BusError(f"The NATS server at {shown} refused the credentials. Check {which}.")
        elif isinstance(error, ssl.SSLError | nats.errors.SecureConnWantedError):
            raise BusError(f"No TLS connection to the NATS server at {shown}: {error}. See nats.ca and nats.cert.")
        elif isinstance(error, ConnectionRefusedError):
            untried -= 1
            if not untried:
                attempt.cancel()

    async def on_reconnect() -> None:
        log.info("Connected to NATS at %s again.", shown)

    with anyio.move_on_after(CONNECT_SECONDS) as attempt:
        try:
            await client.connect(
                **options(settings, login),
                name=f"factswarm {party}",
                inbox_prefix=f"_INBOX.{party}",
                error_cb=on_error,
                reconnected_cb=on_reconnect,
                max_reconnect_attempts=-1,
                reconnect_time_wait=1,
                ping_interval=3,
                max_outstanding_pings=3,
            )
        except (nats.errors.Error, OSError, ValueError):
            # The library's message may repeat the credentials.
            raise BusError(f"Cannot use {shown} as a NATS server. NATS_URL looks like nats://HOST:4222.") from None
        connected = True
    if not connected:
        raise BusError(f"No NATS server answers at {shown}. Start one with `swarm up` or `nats-server -js`.")
    if server.is_old and server.is_cluster:
        cause = "in which two writers can both win the same append"
        raise BusError(f"{shown} is a NATS 2.9 cluster, {cause}. Upgrade it to 2.10 or later, or run one server alone.")
    # A cluster that is choosing its leader is slow or says so, and is worth waiting for.
    with server.translated(), suppress(TimeoutError):
        try:
            await server.js.account_info()
        except APIError as error:
            if error.err_code != NO_LEADER:
                way_out = "Start it with -js. If its disk was full, make room and restart it."
                raise BusError(f"The NATS server at {shown} has JetStream off. {way_out}") from error
