"""Maps the TLS and login settings to the client library's options."""

import re
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from swarm.bus.ports import BusError
from swarm.config.settings import DEFAULT_URL, Login, Nats

_CREDS = re.compile(rb"BEGIN NATS USER JWT-+\n\S+\n.*BEGIN USER NKEY SEED-+\nSU[A-Z2-7]{56}\n", re.DOTALL)


def options(nats: Nats, login: Login | None) -> dict[str, Any]:
    """With a `login`, the one in the URL and the settings' own are left out."""
    servers, in_url = _split(nats.url or DEFAULT_URL)
    section, login = ("nats.log", login) if login else ("nats", nats)
    if bool(login.user) != bool(login.password):
        raise BusError(f"Set both {section}.user and {section}.password, or neither.")
    if login.creds:
        _check_creds(login.creds, section)
    elif login is nats and not (login.user or login.token):
        login = in_url
    return {
        "servers": servers,
        "user": login.user or None,
        "password": login.password or None,
        "token": login.token or None,
        "user_credentials": login.creds or None,
        "tls": _tls(nats),
    }


def _split(urls: str) -> tuple[list[str], Login]:
    """The servers, and the first login among them. Its password may hold any character, even a comma."""
    servers, login = [], None
    for url in re.split(r",\s*(?=\w+://)", urls.strip()):
        scheme, rest = re.findall(r"\A(\w+://)?(.*)", url, re.DOTALL)[0]
        secret, _, hosts = rest.rpartition("@")
        servers += [scheme + host.strip() for host in hosts.split(",")]
        if secret and not login:
            user, colon, password = map(unquote, secret.partition(":"))
            login = Login(user=user, password=password) if colon else Login(token=user)
    return servers, login or Login()


def _check_creds(path: str, section: str) -> None:
    """The library would look for a missing JWT for ever."""
    try:
        if not _CREDS.search(Path(path).read_bytes()):
            raise BusError(f"The file in {section}.creds does not hold a user's JWT and NKey seed, with \\n line ends.")
    except OSError as error:
        raise BusError(f"Cannot read the file in {section}.creds: {error.strerror}.") from None


def _tls(nats: Nats) -> ssl.SSLContext | None:
    if nats.key and not nats.cert:
        raise BusError("The setting nats.key needs nats.cert too.")
    if not (nats.ca or nats.cert):
        return None
    try:
        context = ssl.create_default_context(cafile=nats.ca or None)
        if nats.cert:
            context.load_cert_chain(nats.cert, nats.key or None, password="")  # Or it would ask at the terminal.
    except OSError as error:
        raise BusError(f"Cannot use the files in nats.ca, nats.cert and nats.key: {error.strerror}.") from error
    return context
