"""The cache of replies."""

from pathlib import Path

import pytest

from swarm import Client
from swarm.runtime.backend import open_bus
from swarm.runtime.reply_cache import Key, recall, remember
from swarm.state.calls import Reply
from tests.roles.models.personas import quiet

pytestmark = pytest.mark.anyio


async def test_replies_of_an_older_version_of_a_model_stop_counting():
    async with open_bus(None) as bus:
        await remember(bus, {Key("m", "a"): Reply(text="old", version="m-01")})
        assert await recall(bus, Key("m", "a"))
        await remember(bus, {Key("m", "b"): Reply(text="new", version="m-02")})
        assert await recall(bus, Key("m", "a")) is None


async def test_a_task_takes_only_its_own_replies_with_it(serving):
    provider = serving(quiet)

    async def calls_for(client, text):
        Path("a.txt").write_text(text)  # noqa: ASYNC240
        before = len(provider.calls)
        result = await client.wait(await client.submit("a.txt"))
        return result.task_id, len(provider.calls) - before

    async with Client(overrides=["model=openai:mock"]) as client:
        gone, first = await calls_for(client, "Revenue was $4 million in 2023.")
        await calls_for(client, "Costs were $3 million in 2023.")
        await client.remove(gone)
        assert (await calls_for(client, "Costs were $3 million in 2023."))[1] == 0
        assert (await calls_for(client, "Revenue was $4 million in 2023."))[1] == first > 0
