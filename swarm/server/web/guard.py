"""Lets a request through only with the token, for a known host, and from no other site's page."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from swarm.server.web.messages import refusal

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_COOKIE_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True, kw_only=True)
class Access:
    token: str = field(repr=False)
    names: frozenset[str]  # By which the server may be reached, in lower case.
    is_loopback: bool
    max_bytes: int  # Of one request.

    @property
    def cookie(self) -> tuple[str, str]:
        """Servers on one host share their cookies, so each token has its own name."""
        digest = hmac.digest(self.token.encode(errors="replace"), b"cookie", "sha256").hex()
        return f"factswarm-{digest[:8]}", digest[8:]

    def knows(self, host: str) -> bool:
        """Another site can point its own name at this server, but it cannot pose as an address."""
        try:
            return ipaddress.ip_address(host).is_loopback or not self.is_loopback or host in self.names
        except ValueError:
            return host in ("localhost", *self.names)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                (headers := MutableHeaders(scope=message)).update(_HEADERS)
                if _same(request.query_params.get("token"), self._access.token):
                    headers.append("Set-Cookie", self._cookie(request))
            await send(message)

        await (self._refusal(request) or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        access, headers = self._access, request.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not access.knows(_name_in(host)):
            return refusal(403, "The server does not go by this name. Start it with --allow-host NAME.")
        if origin is not None and origin.lower().partition("://")[2] != host:
            return refusal(403, "The request comes from another site's page.")
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token")
        name, value = access.cookie
        may_use_cookie = origin is not None or request.method in ("GET", "HEAD")
        if not (_same(given, access.token) or (may_use_cookie and _same(request.cookies.get(name), value))):
            message = "The token is missing or wrong. Open the address that `swarm serve` printed, with its ?token=."
            return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > access.max_bytes:
            return refusal(413, f"The upload is over the limit of {access.max_bytes / 1e6:g} MB. See --max-upload.")
        return None

    def _cookie(self, request: Request) -> str:
        is_secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
        lasting = f"Path=/; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax"
        return f"{'='.join(self._access.cookie)}; {lasting}{'; Secure' * is_secure}"


def _same(given: str | None, secret: str) -> bool:
    return given is not None and hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
