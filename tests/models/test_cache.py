"""The cache of replies."""

import pytest

from swarm.backend import open_bus
from swarm.reply_cache import ENTRIES, ReplyCache
from swarm.state.calls import Reply

pytestmark = pytest.mark.anyio


async def test_the_oldest_entries_go_when_the_bound_is_reached():
    async with open_bus(None) as bus:
        cache = ReplyCache(bus)
        for n in range(100):
            await cache.put(("m", f"k{n}"), Reply(text="x" * 200), "task-1", 5_000)
            assert sum([len(await bus.keys.get(ENTRIES, key)) for key in await bus.keys.names(ENTRIES)]) <= 5_000
        assert (await cache.get(("m", "k0")), (await cache.get(("m", "k90"))).text) == (None, "x" * 200)


async def test_replies_of_an_older_version_of_a_model_stop_counting():
    async with open_bus(None) as bus:
        cache = ReplyCache(bus)
        await cache.put(("m", "a"), Reply(text="old", version="m-01"), "t", 5_000)
        assert await cache.get(("m", "a"))
        await cache.put(("m", "b"), Reply(text="new", version="m-02"), "t", 5_000)
        assert await cache.get(("m", "a")) is None


async def test_a_task_takes_only_its_own_replies_with_it():
    async with open_bus(None) as bus:
        cache = ReplyCache(bus)
        for key, task in (("a", "t-1"), ("b", "t-1-2")):
            await cache.put(("m", key), Reply(text=key), task, 5_000)
        await cache.forget("t-1")
        assert await bus.keys.names(ENTRIES) == ["b"]
