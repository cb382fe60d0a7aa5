"""Downloads an untrusted URL, with protection against server-side request forgery.

Each hop's host is looked up once, all of its addresses are checked, and the connection goes to one of those very
addresses. Requests go straight to a transport: a client would add the environment's proxy and .netrc, and log the URL.
A message names at most a host. It never has a path, a query, an address that was looked up, or a server's own words.
"""

import logging
import socket
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from ipaddress import ip_address

import anyio
import httpx2

from swarm.config.settings import Urls
from swarm.roles.download.addresses import Address, is_link_local, is_listed, is_public, literal
from swarm.roles.log_levels import quieten
from swarm.state.failure import JobError
from swarm.state.precompiled import compiled

MAX_REDIRECTS = 10
CONNECT_SECONDS = 5.0  # For an address that has another after it.
ACCEPT_LANGUAGE = "en, *;q=0.5"  # A request without one is often taken for a robot's.
_PORTS = {"http": 80, "https": 443}
_NAME = compiled(r"[a-z0-9_][a-z0-9_.-]{0,253}")
_HEADERS = {"Accept": "*/*", "Accept-Language": ACCEPT_LANGUAGE, "Accept-Encoding": "gzip"}
_PASSING = (408, 429, 500, 502, 503, 504)
_SOON = ("0", "1")  # A Retry-After that the next attempts can meet.


@dataclass(frozen=True, kw_only=True)
class Download:
    url: str = field(repr=False)  # After redirects. It may hold secrets.
    content_type: str
    disposition: str
    data: bytes = field(repr=False)


async def fetch(url: str, settings: Urls, max_bytes: int, *, is_typed: bool = False) -> Download:
    """Raises JobError: bad_url, refused_address, unreachable, http_error, too_large or timeout.

    `settings` must be the operator's. `is_typed` says that this machine's own user gave the URL, so that it may be
    private. Never set it for a URL that came from a fleet's task, a document or a model.
    """
    quieten("httpcore2", logging.INFO)  # At DEBUG it prints a redirect's target.
    with anyio.move_on_after(settings.timeout_seconds):
        try:
            return await _follow(_parsed(url), settings, max_bytes, is_inside=is_typed)
        except httpx2.DecodingError:
            raise JobError("http_error", "the server sent compressed data that is damaged") from None
        except (httpx2.TransportError, ssl.SSLError):
            raise JobError("unreachable", "the server's answer broke off, or is not HTTP", retry=True) from None
        except (OSError, ValueError) as error:  # Such as a missing SSL_CERT_FILE, or a name that TLS cannot carry.
            raise JobError("unreachable", f"the request could not be made ({type(error).__name__})") from None
    cause = f"the download took more than {settings.timeout_seconds:g} s"
    raise JobError("timeout", f"{cause}; try again later or raise urls.timeout_seconds")


async def _follow(first: httpx2.URL, settings: Urls, max_bytes: int, *, is_inside: bool) -> Download:
    """`is_inside` holds from a URL that the user typed until the first public host."""
    url = first
    for hop in range(MAX_REDIRECTS + 1):
        addresses = await _addresses(url)
        if not is_listed(_host(url), _port(url), settings.allow_hosts):
            is_own = is_inside and (_host(url) == _host(first) or not any(map(is_link_local, addresses)))
            if not (is_own or all(map(is_public, addresses))):
                about = f"it redirects to {_host(url)}, which" if hop else _host(url)
                way_out = "only hosts in urls.allow_hosts may have one"
                raise JobError("refused_address", f"{about} has a private or reserved address; {way_out}")
        is_inside = is_inside and not any(map(is_public, addresses))
        async with _get(url, addresses, {"User-Agent": settings.user_agent, **_credentials(first, url)}) as response:
            if not response.has_redirect_location:
                _check_status(response)
                return Download(
                    url=str(url),
                    content_type=response.headers.get("Content-Type", ""),
                    disposition=response.headers.get("Content-Disposition", ""),
                    data=await read_body(response, max_bytes),
                )
            url = _parsed(response.headers["Location"], base=url)
    raise JobError("http_error", f"it redirects more than {MAX_REDIRECTS} times; it may need a browser or a login")


def _parsed(text: str, base: httpx2.URL | None = None) -> httpx2.URL:
    about = "it redirects to a URL that" if base else "the URL"
    try:
        url = base.join(text) if base else httpx2.URL(text)
        if url.scheme not in _PORTS:
            raise JobError("bad_url", f"{about} does not start with http:// or https://")
        if (literal(_host(url)) or _NAME.fullmatch(_host(url))) and 0 < _port(url) < 65536:
            return url
    except (httpx2.InvalidURL, ValueError):
        pass
    raise JobError("bad_url", f"{about} is not valid; check its host and port, and percent-encode any password")


def _host(url: httpx2.URL) -> str:
    return url.raw_host.decode("ascii")


def _port(url: httpx2.URL) -> int:
    return _PORTS[url.scheme] if url.port is None else url.port


async def _addresses(url: httpx2.URL) -> list[Address]:
    if address := literal(_host(url)):
        return [address]
    try:
        found = await anyio.getaddrinfo(url.raw_host, _port(url), type=socket.SOCK_STREAM)
    except OSError as error:
        is_passing = error.errno == socket.EAI_AGAIN
        raise JobError("unreachable", f"the host {_host(url)} was not found", retry=is_passing) from None
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def _credentials(first: httpx2.URL, url: httpx2.URL) -> dict[str, str]:
    """The first URL's user and password, for its own server only, which may move the request from http to https."""
    given, now = (first.scheme, _port(first)), (url.scheme, _port(url))
    is_upgraded = given == ("http", 80) and now == ("https", 443)
    if first.userinfo and _host(url) == _host(first) and (now == given or is_upgraded):
        return {"Authorization": f"Basic {b64encode(f'{first.username}:{first.password}'.encode()).decode()}"}
    return {}


@asynccontextmanager
async def _get(url: httpx2.URL, addresses: list[Address], headers: dict[str, str]) -> AsyncIterator[httpx2.Response]:
    """With a transport of its own, so that a connection which was verified for one name never serves another."""
    async with httpx2.AsyncHTTPTransport() as transport:
        for address in addresses:
            request = httpx2.Request(
                "GET",
                url.copy_with(host=str(address)),
                headers={"Host": url.netloc.decode("ascii"), **_HEADERS, **headers},
                extensions={
                    "sni_hostname": _host(url).removesuffix("."),
                    "timeout": {"connect": None if address == addresses[-1] else CONNECT_SECONDS},
                },
            )
            try:
                response = await transport.handle_async_request(request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                _check_tls(error, _host(url))
                continue
            async with aclosing(response):
                yield response
            return
    raise JobError("unreachable", f"no connection could be made to {_host(url)} on port {_port(url)}", retry=True)


def _check_tls(error: BaseException | None, host: str) -> None:
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            way_out = "SSL_CERT_FILE can name the certificates to trust"
            raise JobError("unreachable", f"the certificate of {host} is expired, untrusted or another's; {way_out}")
        if type(error) is ssl.SSLError:  # Its subclasses are about a connection that broke.
            raise JobError("unreachable", f"no TLS connection could be agreed with {host}; check the scheme and port")
        error = error.__cause__ or error.__context__


def _check_status(response: httpx2.Response) -> None:
    if (status := response.status_code) not in (200, 203):
        answer = f"the server answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
        way_out = "; if it needs a login or a browser, download the file and give that" * (status in (401, 403))
        way_out += ", or name yourself and an e-mail address in urls.user_agent" * (status == 403)
        is_passing = status in _PASSING and response.headers.get("Retry-After", "0") in _SOON
        raise JobError("http_error", answer + way_out, retry=is_passing)


async def read_body(response: httpx2.Response, max_bytes: int) -> bytes:
    too_large = JobError("too_large", f"the download has more than {max_bytes:,} bytes; raise limits.max_bytes")
    if int(response.headers.get("Content-Length", "0")) > max_bytes:
        raise too_large
    # Layers can expand without end and yield nothing, which neither the size limit nor the deadline would stop.
    if len(response.headers.get_list("Content-Encoding", split_commas=True)) > 1:
        raise JobError("http_error", "the server compressed its answer more than once, which is not supported")
    data = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:  # Decoded, and at most 1 MiB each.
            data += chunk
            if len(data) > max_bytes:
                raise too_large
    return bytes(data)
