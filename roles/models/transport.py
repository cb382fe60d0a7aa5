"""The HTTP client that both SDKs are given. It sends over aiohttp, for far less CPU than httpx2 itself takes.

The SDKs' own bridge to aiohttp will not do. It reports a dropped connection as one that was never made, so a call
that may have been billed would be refunded, and it has at most 100 calls in flight.
"""

import logging
import re
from collections.abc import Container, Mapping
from typing import Any
from urllib.request import getproxies

import aiohttp
import httpx2

from swarm.roles.log_levels import quieten
from swarm.state.precompiled import compiled

CONNECT_SECONDS = 10.0
# An idle connection is dropped before its server would drop it, since a call lost that way is charged in full.
IDLE_SECONDS = 3.0
_LOOPBACK = compiled(r"http://(localhost|127(\.\d+){3}|\[::1\])([:/]|\Z)", re.IGNORECASE)
_HEADERS = compiled(r"accept(-encoding)?|content-type|user-agent|anthropic-version")


class Http(httpx2.AsyncClient):
    """For one server. It reads each reply whole, follows no redirect, and has a deadline only for connecting."""

    def __init__(self, url: str, own: Mapping[str, str], more_headers: Container[str]) -> None:
        # A proxy cannot reach a server on this machine. Where one may apply, httpx2 does the sending.
        self._is_direct = bool(_LOOPBACK.match(url)) or not getproxies().keys() & {"http", "https", "all"}
        super().__init__(
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=256, keepalive_expiry=IDLE_SECONDS),
            transport=httpx2.AsyncBaseTransport() if self._is_direct else None,
        )
        quieten("httpx2", logging.WARNING)  # At INFO it has a line for every request.
        self._own, self._more_headers = own, more_headers
        self._tls = httpx2.create_ssl_context() if self._is_direct and url.lower().startswith("https:") else True
        self._heads: dict[str, tuple[httpx2.URL, httpx2.Headers]] = {}
        self._session: aiohttp.ClientSession | None = None  # It can only be made in the event loop.

    def build_request(self, method: str, url: httpx2.URL | str, **parts: Any) -> httpx2.Request:
        """Requests to one address differ only in their bodies."""
        if (address := str(url)) not in self._heads:
            first = super().build_request(method, url, **parts)
            # The SDKs add headers from the environment, which may hold what was meant for another server.
            kept = {n: v for n, v in first.headers.items() if _HEADERS.fullmatch(n) or n in self._more_headers}
            (headers := httpx2.Headers(kept)).update(self._own)
            self._heads[address] = first.url.copy_with(userinfo=b""), headers
        url, headers = self._heads[address]
        timeout = {"timeout": self.timeout.as_dict()}
        return httpx2.Request(method, url, headers=headers, content=parts.get("content"), extensions=timeout)

    async def send(self, request: httpx2.Request, **_: Any) -> httpx2.Response:
        if not self._is_direct:
            return await super().send(request, follow_redirects=False)
        if request.url.scheme not in ("http", "https"):
            raise httpx2.UnsupportedProtocol("The address must begin with http:// or https://.")
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=IDLE_SECONDS, ssl=self._tls),
            timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # The response that is made below does it.
            max_field_size=65536,
        )
        try:
            async with self._session.request(
                request.method,
                str(request.url),
                headers=request.headers.multi_items(),
                data=request.content or None,
                allow_redirects=False,
            ) as reply:
                body = await reply.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise httpx2.ConnectError(str(error)) from error
        except aiohttp.InvalidURL as error:
            raise httpx2.UnsupportedProtocol("The address is not valid.") from error
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(str(error)) from error
        return httpx2.Response(reply.status, headers=reply.raw_headers, content=body, request=request)

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()
        await super().aclose()
