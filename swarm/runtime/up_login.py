"""The login that `swarm up` makes, which its own user's commands find in SWARM_HOME."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from swarm.config.loader import home
from swarm.config.settings import Login, Nats

USER = "swarm"
_LOOPBACK = re.compile(r"(?:nats://)?(?:127\.0\.0\.1|localhost)(?::(\d+))?/?")


def folder() -> Path:
    """Only its owner may enter it."""
    return home() / "nats"


@contextmanager
def announced(port: int) -> Iterator[Login]:
    """The password lasts, so that other clients keep theirs. The port is given out only while the server is ours."""
    if not (password := folder() / "password").exists():
        password.touch(mode=0o600)
        password.write_text(secrets.token_urlsafe(24))
    (folder() / "port").write_text(str(port))
    try:
        yield Login(user=USER, password=password.read_text().strip())
    finally:
        (folder() / "port").unlink(missing_ok=True)


def with_login(nats: Nats) -> Nats:
    """If it names no login, and either that server or none."""
    named = _LOOPBACK.fullmatch(nats.url or "localhost")
    if named and not (nats.user or nats.password or nats.token or nats.creds):
        with suppress(OSError):
            port = (folder() / "port").read_text()
            if not nats.url or port == (named[1] or "4222"):
                password = (folder() / "password").read_text().strip()
                return replace(nats, url=f"nats://127.0.0.1:{port}", user=USER, password=password)
    return nats
