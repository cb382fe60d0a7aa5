"""From settings to the client library's options for TLS and logging in."""

import ssl
from typing import Any

from swarm.bus.ports import BusError
from swarm.config.settings import DEFAULT_URL, Login, Nats, mask_url


def options(nats: Nats, login: Login | None) -> dict[str, Any]:
    """With a `login`, the one in the URL and the settings' own are left out."""
    urls = [url.strip() for url in (nats.url or DEFAULT_URL).split(",")]
    if login:
        urls = [mask_url(url).replace("***@", "") for url in urls]
    login = login or nats
    return {
        "servers": urls if len(urls) > 1 else urls[0],
        "user": login.user,
        "password": login.password,
        "token": login.token,
        "user_credentials": login.creds,
        "tls": _tls(nats),
    }


def _tls(nats: Nats) -> ssl.SSLContext | None:
    if not (nats.ca or nats.cert):
        return None
    try:
        context = ssl.create_default_context(cafile=nats.ca)
        if nats.cert:
            context.load_cert_chain(nats.cert, nats.key)
    except OSError as error:
        raise BusError(f"Cannot use the files in nats.ca, nats.cert and nats.key: {error.strerror}.") from error
    return context
