"""Serves /metrics, /healthz and /readyz, from threads of its own so that it answers while the process is busy."""

import socket
import threading
import time
from collections.abc import Callable, Iterable
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

import anyio
from prometheus_client import REGISTRY, CollectorRegistry, Gauge, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from swarm.errors import UsageError

STUCK_SECONDS = 30.0


class Health:
    """A process is healthy while its event loop turns, even with the bus away: a restart would not bring that back."""

    def __init__(self) -> None:
        self.unready: Callable[[], str | None] = lambda: "starting"
        self.trouble: Callable[[], str | None] = lambda: "starting"  # With the bus.
        self._turned = time.monotonic()

    def register(self, registry: CollectorRegistry) -> None:
        is_up = Gauge("swarm_bus_up", "1 while this process can write to the bus.", registry=registry)
        is_up.set_function(lambda: not self.trouble())

    def unhealthy(self) -> str | None:
        return "the event loop is stuck" if time.monotonic() - self._turned > STUCK_SECONDS else None

    async def keep(self) -> None:
        while True:
            self._turned = time.monotonic()
            await anyio.sleep(1)


class _Quiet(WSGIRequestHandler):
    timeout = 30

    def log_message(self, format: str, *args: object) -> None:
        """A line for each scrape would drown the log."""


def serve(host: str, port: int, health: Health) -> None:
    metrics = make_wsgi_app()
    health.register(REGISTRY)

    def app(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] in ("/", "/metrics"):
            body: Iterable[bytes] = metrics(request, respond)
            return body
        if request["PATH_INFO"] not in ("/healthz", "/readyz"):  # Or a mistyped probe would always pass.
            respond("404 Not Found", [("Content-Type", "text/plain")])
            return [b"There are /metrics, /healthz and /readyz.\n"]
        trouble = health.unhealthy() or (
            health.trouble() or health.unready() if request["PATH_INFO"] == "/readyz" else None
        )
        respond("503 Service Unavailable" if trouble else "200 OK", [("Content-Type", "text/plain")])
        return [f"{trouble or 'ok'}\n".encode()]

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, request: object, client_address: object) -> None:
            """A scraper that hangs up is not our fault."""

    try:
        server = make_server(host, port, app, Server, _Quiet)
    except OSError as error:
        raise UsageError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from error
    threading.Thread(target=server.serve_forever, daemon=True).start()
