"""`swarm serve`: a page and an HTTP API on which a team submits and reviews tasks."""

import signal
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import anyio
import uvicorn

from swarm.client import Client
from swarm.config.loader import home
from swarm.errors import UsageError
from swarm.runtime.reviews import Reviews
from swarm.server.web.guard import Access, Guard
from swarm.server.web.routes import application
from swarm.server.web.tasks import Tasks

GRACE_SECONDS = 5


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Its own handler raises a signal again at the end, before the store and the child processes are closed."""
        yield


def listen(host: str, port: int) -> socket.socket:
    try:
        [(family, *_), *_] = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise UsageError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(client: Client, listener: socket.socket, access: Access, on_ready: Callable[[], None]) -> None:
    """Until SIGINT or SIGTERM. A task that is unfinished then goes on when a server starts again."""

    async def stop_on_signal() -> None:
        async for _ in signals:
            server.force_exit, server.should_exit = server.should_exit, True

    async with client, anyio.create_task_group() as group:
        with (
            closing(Reviews(home())) as reviews,
            tempfile.TemporaryDirectory(prefix="factswarm-") as scratch,
            anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals,
        ):
            tasks = Tasks(client, reviews, Path(scratch), group)
            # No access log, since an address may hold the token.
            config = uvicorn.Config(
                Guard(application(tasks, access.max_bytes), access),
                access_log=False,
                log_config=None,
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
            server = _Server(config)
            group.start_soon(stop_on_signal)
            await tasks.resume()
            on_ready()
            await server.serve([listener])
            group.cancel_scope.cancel()
