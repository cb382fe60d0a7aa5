import os
from contextlib import ExitStack

import pytest

from tests.deploy.shipped import DEPLOY, PASSWORDS, is_old, server_env
from tests.processes import Fleet, NatsServer


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def processes(stack, tmp_path):
    return Fleet(tmp_path, stack)


@pytest.fixture
def serve(nats_program, stack, tmp_path):
    """Starts a server on loopback from a config file, with variables that only it sees."""

    def start(config, *options, **env):
        server = NatsServer(nats_program, None, "-c", str(config), *options)
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (server_env(tmp_path / f"store-{server.port}") | env).items():
                patch.setenv(name, value)
            server.start()
        stack.callback(server.kill)
        return server

    return start


@pytest.fixture
def become(monkeypatch):
    """Gives the commands that follow the login of one of the shipped users."""

    def login(user):
        for name in [name for name in os.environ if name.startswith("NATS_LOG_")]:
            monkeypatch.delenv(name)
        for prefix, name in {"NATS": user, "NATS_LOG": user == "coordinator" and "log"}.items():
            if name:
                monkeypatch.setenv(f"{prefix}_USER", name)
                monkeypatch.setenv(f"{prefix}_PASSWORD", PASSWORDS[name])

    return login


@pytest.fixture
def shipped_server(serve, nats_program, monkeypatch):
    server = serve(DEPLOY / "nats" / ("single-2.9.conf" if is_old(nats_program) else "single.conf"), "-m", "-1")
    monkeypatch.setenv("NATS_URL", server.url)
    return server
