"""One NATS connection: it fails fast at the start, and then reconnects for ever."""

import json
import logging
import math
import re
import ssl
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import anyio
import nats.errors
from nats.aio.client import Client
from nats.aio.subscription import Subscription
from nats.js.api import Header, RawStreamMsg
from nats.js.errors import APIError, NotFoundError

from swarm.bus.nats.login import options
from swarm.bus.ports import BusError, Conflict, Denied, Full, Party, Unavailable
from swarm.config.settings import DEFAULT_URL, Login, Nats, mask_url

CONNECT_SECONDS = 2.5
WRONG_SEQUENCE, NO_STREAM, NOT_STORED, NO_LEADER = (10071, 10158, 10164), 10059, 10077, 10008
log = logging.getLogger(__name__)


class Server:
    def __init__(self, prefix: str, party: Party) -> None:
        self.client = Client()
        self.js = self.client.jetstream()
        self._prefix, self._party = prefix, party
        self.refusal = -math.inf, ""  # When the server last refused a subject, and which.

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
    def translated(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except (nats.errors.Error, OSError) as error:  # TimeoutError is an OSError.
            code = getattr(error, "err_code", None)
            if isinstance(error, TimeoutError) and self.refusal[0] >= began:  # A refused request only times out.
                subject = self.refusal[1]
                raise Denied(f"NATS does not let this login use {subject}. {self._way_in(subject)}") from error
            if code == NO_STREAM:
                raise Denied(f"This login does not reach that stream. {self._way_in()}") from error
            if code == NOT_STORED and "maximum messages" in str(error):
                raise Full("The queue is full.") from error
            raise Unavailable(f"NATS did not complete a request: {str(error) or 'timeout'}.") from error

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
                return (await self.js.publish(subject, data, headers=fence)).seq
            except APIError as error:
                if error.err_code in WRONG_SEQUENCE:
                    raise Conflict(f"{self.relative(subject)} no longer ends at {after}.") from error
                raise

    async def message(self, stream: str, subject: str, *, after: int | None = None) -> RawStreamMsg | None:
        """The last message on a subject, or the first past a position. It comes from the leader, so is never stale."""
        with self.translated():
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
            request = json.dumps({"subjects_filter": pattern, "offset": len(found)}).encode()
            with self.translated():
                reply = json.loads((await self.client.request(f"$JS.API.STREAM.INFO.{stream}", request, 5)).data)
                if "error" in reply:
                    APIError.from_error(reply["error"])
            page = reply["state"].get("subjects") or {}
            found |= page
            if not page or len(found) >= reply.get("total", 0):
                return found

    async def purge(self, stream: str, subject: str, *, before: int | None = None) -> None:
        with self.translated():
            await self.js.purge_stream(stream, subject=subject, seq=before)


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
    # A cluster that is choosing its leader is slow or says so, and is worth waiting for.
    with server.translated(), suppress(TimeoutError):
        try:
            await server.js.account_info()
        except APIError as error:
            if error.err_code != NO_LEADER:
                raise BusError(f"The NATS server at {shown} has JetStream off. Start it with -js.") from error
