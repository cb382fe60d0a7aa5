import shutil
import signal
from contextlib import ExitStack

import pytest

from swarm.cli.handlers.up import INSTALL_HINT, find_nats_server
from tests.mock_provider import MockProvider
from tests.processes import Fleet, NatsServer, lacking

# A shell starts a background job with SIGINT ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the developer's tasks, fleet, keys or .env."""
    monkeypatch.setenv("SWARM_HOME", str(tmp_path / "home"))
    for name in ("NATS_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def nats_program():
    return find_nats_server() or lacking(INSTALL_HINT)


@pytest.fixture
def nats_server(nats_program, tmp_path):
    server = NatsServer(nats_program, tmp_path / "jetstream")
    server.start()
    yield server
    server.kill()
    shutil.rmtree(server.store)


@pytest.fixture
def fleet(nats_server, tmp_path, monkeypatch):
    """Starts real `swarm` processes against a real server, and kills what is left of them."""
    monkeypatch.setenv("NATS_URL", nats_server.url)
    with ExitStack() as stack:
        yield Fleet(tmp_path, stack)


@pytest.fixture
def serving(monkeypatch):
    """Starts a mock provider, and points both SDKs at it in this process and those that it starts."""
    with ExitStack() as stack:

        def start(answer, **options):
            provider = stack.enter_context(MockProvider(answer, **options))
            for name, value in provider.env.items():
                monkeypatch.setenv(name, value)
            return provider

        yield start
