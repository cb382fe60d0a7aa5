import anyio
import pytest

from tests.roles.tools.bench import Bench, HttpServer


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with HttpServer(tmp_path_factory.mktemp("mcp") / "calls") as server:
        yield server


@pytest.fixture
def remote(shared_server):
    """A server takes a second to start, so the tests that leave it alive share one."""
    shared_server.log.write_text("")
    return shared_server


@pytest.fixture
async def bench(tmp_path):
    async with anyio.create_task_group() as tasks:
        yield Bench(tmp_path / "tools", tasks)
        tasks.cancel_scope.cancel()
