import pytest

from swarm.bus.embedded import open_embedded
from swarm.bus.nats import open_nats
from swarm.config.settings import Nats, Settings
from swarm.protocol import KEPT, QUEUES


@pytest.fixture
async def bus(own_home):
    async with open_embedded(own_home, QUEUES) as opened:
        yield opened


@pytest.fixture(params=["embedded", "nats"])
def connect(request, own_home):
    """Each call opens the same store again, as another coordinator would."""
    if request.param == "embedded":
        return lambda: open_embedded(own_home, QUEUES)
    settings = Settings(nats=Nats(url=request.getfixturevalue("nats_server").url))
    return lambda: open_nats(settings, "coordinator", QUEUES, kept=KEPT)
