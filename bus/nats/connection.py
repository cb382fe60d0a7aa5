"""One connection to NATS: a first connect that fails fast, endless reconnects, and the calls that all ports share."""

import json
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
import nats.errors
from nats.aio.client import Client
from nats.js.api import RawStreamMsg
from nats.js.errors import NotFoundError, ServiceUnavailableError
from nats.js.kv import KeyValue

from swarm.bus.ports import BusError, Unavailable
from swarm.config.settings import mask_url

CONNECT_SECONDS = 2.5
log = logging.getLogger(__name__)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except (nats.errors.Error, OSError) as error:  # TimeoutError is an OSError.
        raise Unavailable(f"NATS did not complete a request: {str(error) or 'timeout'}.") from error


class Server:
    def __init__(self, client: Client, prefix: str) -> None:
        self.client = client
        self.js = client.jetstream()
        self._prefix = prefix
        # Headers do not count against max_payload, and stored messages come back in base64, so stay well below it.
        self.inline_bytes = min(client.max_payload // 4, 256 * 1024)

    def subject(self, relative: str) -> str:
        return f"{self._prefix}.{relative}"

    def relative(self, subject: str) -> str:
        return subject.removeprefix(f"{self._prefix}.")

    def name(self, short: str) -> str:
        """The name of a stream or bucket."""
        return f"{self._prefix.replace('.', '_')}_{short}"

    async def ensure_stream(self, short: str, tokens: tuple[str, ...], **config: Any) -> None:
        """Create it if it is missing. One that exists is left as the operator tuned it."""
        with translated():
            try:
                await self.js.stream_info(self.name(short))
            except NotFoundError:
                subjects = [self.subject(f"{token}.>") for token in tokens]
                await self.js.add_stream(name=self.name(short), subjects=subjects, **config)

    async def ensure_bucket(self, short: str, **config: Any) -> KeyValue:
        with translated():
            try:
                return await self.js.key_value(self.name(short))
            except NotFoundError:
                return await self.js.create_key_value(bucket=self.name(short), **config)

    async def message(self, stream: str, subject: str, *, after: int) -> RawStreamMsg | None:
        """The first message on a subject past a sequence number."""
        with translated(), suppress(NotFoundError):
            return await self.js.get_msg(stream, seq=after + 1, subject=subject, next=True)
        return None

    async def subjects(self, stream: str, pattern: str) -> list[str]:
        """The subjects that hold a message. The client library reads only the first page of them."""
        found: list[str] = []
        while True:
            request = json.dumps({"subjects_filter": pattern, "offset": len(found)}).encode()
            with translated():
                reply = json.loads((await self.client.request(f"$JS.API.STREAM.INFO.{stream}", request, 10)).data)
            if "error" in reply:
                raise Unavailable(f"NATS cannot list the stream {stream}: {reply['error'].get('description')}.")
            page = reply["state"].get("subjects") or {}
            found += page
            if not page or len(found) >= reply.get("total", 0):
                return sorted(found)

    async def purge(self, stream: str, subject: str) -> None:
        with translated():
            await self.js.purge_stream(stream, subject=subject)


@asynccontextmanager
async def connect(url: str, prefix: str) -> AsyncIterator[Server]:
    client = Client()
    try:
        await _first_connect(client, url)
        yield Server(client, prefix)
    finally:
        with anyio.move_on_after(1, shield=True), suppress(nats.errors.Error, OSError):
            if client.is_connected or client.is_reconnecting:
                await client.close()


async def _first_connect(client: Client, url: str) -> None:
    shown = mask_url(url)
    connected = False

    async def on_error(error: Exception) -> None:
        if connected:
            log.log(logging.DEBUG if client.is_reconnecting else logging.WARNING, "NATS at %s: %s", shown, error)
        elif "authorization" in str(error).lower():
            raise BusError(f"The NATS server at {shown} refused the credentials. Check NATS_URL.")
        elif isinstance(error, ConnectionRefusedError):
            attempt.cancel()

    async def on_reconnect() -> None:
        log.info("Connected to NATS at %s again.", shown)

    with anyio.move_on_after(CONNECT_SECONDS) as attempt:
        try:
            await client.connect(
                url,
                error_cb=on_error,
                reconnected_cb=on_reconnect,
                max_reconnect_attempts=-1,
                reconnect_time_wait=1,
                ping_interval=3,
                max_outstanding_pings=3,
            )
            await client.jetstream().account_info()
        except ServiceUnavailableError as error:
            raise BusError(f"The NATS server at {shown} has JetStream off. Start it with -js.") from error
        except (nats.errors.Error, OSError, ValueError):
            # The library's message may repeat the credentials.
            raise BusError(f"Cannot use {shown} as a NATS server. NATS_URL looks like nats://HOST:4222.") from None
        connected = True
    if not connected:
        raise BusError(f"No NATS server answers at {shown}. Start one with `swarm up` or `nats-server -js`.")
