"""`swarm serve`: settles who may reach the server, and says where it is."""

import ipaddress
import os
import secrets
import socket
import sys
from urllib.parse import quote, urlsplit

import anyio

from swarm.cli.display import note, say
from swarm.cli.options import check_for_fleet
from swarm.client import Client, checked_models, is_local
from swarm.config.settings import Logging
from swarm.metrics.process_log import process_log
from swarm.server import web
from swarm.server.web.guard import Access


def serve(client: Client, overrides: list[str], host: str, port: int, names: list[str], max_bytes: int) -> None:
    if is_local(client):
        checked_models(client)
    else:
        check_for_fleet(overrides)
    given = os.environ.pop("SWARM_SERVE_TOKEN", "").strip()  # The processes that parse uploads need not know it.
    with web.listen(host, port) as listener, process_log("serve", Logging(level="warning")):
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        names = [urlsplit(name if "//" in name else f"//{name}").hostname or name for name in names]
        own = socket.gethostname() if address.is_unspecified else host
        access = Access(
            token=given or secrets.token_urlsafe(24),
            names=frozenset(name.lower() for name in (own, *names)),
            is_loopback=address.is_loopback,
            max_bytes=max_bytes,
        )

        def announce() -> None:
            """A token that the operator chose outlives this process, so it stays out of logs."""
            shown = "SWARM_SERVE_TOKEN" if given and not sys.stdout.isatty() else quote(access.token, safe="")
            place = "on this machine" if is_local(client) else "in the fleet"
            name = names[0] if names and not address.is_loopback else own
            say(f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={shown}")
            note(f"Open that address. Tasks run {place}. Ctrl-C stops the server.")
            if not address.is_loopback:
                note("Files and the token cross the network in the clear, unless a proxy with TLS stands in front.")

        anyio.run(web.serve, client, listener, access, announce)
