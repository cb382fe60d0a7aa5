"""One suite for both back ends."""

import random

import anyio
import pytest

from swarm.bus.embedded import open_embedded
from swarm.bus.nats import open_nats
from swarm.bus.ports import Conflict, MissingBlob, sha256
from swarm.config.models import Cache
from swarm.config.settings import Nats, Settings

pytestmark = pytest.mark.anyio
LAYOUT = {"intake": ("tasks", "control"), "jobs": ("jobs",)}
CACHE = Cache(max_bytes=20_000)


@pytest.fixture(params=["embedded", "nats"])
def connect(request, tmp_path):
    """Each call opens the same store again, as another process would."""
    if request.param == "embedded":
        return lambda: open_embedded(tmp_path / "store", LAYOUT, CACHE)
    server = request.getfixturevalue("nats_server")
    settings = Settings(nats=Nats(url=server.url, prefix="team.a"), cache=CACHE)
    return lambda: open_nats(settings, "coordinator", LAYOUT, kept="done")


@pytest.fixture
async def bus(connect):
    async with connect() as opened:
        yield opened


async def take(consumer, count):
    taken = []
    with anyio.fail_after(30):
        while len(taken) < count:
            taken += await consumer.pull(count - len(taken))
    return taken


async def test_a_queue_keeps_the_order_of_all_its_subjects(bus):
    for subject in ("tasks.a", "control.a", "tasks.b"):
        await bus.queues.publish(subject, subject.upper().encode())
    async with bus.queues.consume("intake") as consumer:
        got = [(item.subject, item.data) for item in await take(consumer, 3)]
    assert got == [("tasks.a", b"TASKS.A"), ("control.a", b"CONTROL.A"), ("tasks.b", b"TASKS.B")]


async def test_consumers_of_a_subject_share_its_messages_and_see_no_others(bus):
    for subject, data in [("jobs.x", b"1"), ("jobs.y", b"other"), ("jobs.x", b"2")]:
        await bus.queues.publish(subject, data)
    async with bus.queues.consume("jobs", "jobs.x") as one, bus.queues.consume("jobs", "jobs.x") as two:
        assert [item.data for item in await take(one, 1) + await take(two, 1)] == [b"1", b"2"]


async def test_a_waiting_consumer_wakes_for_a_new_message(bus):
    async with bus.queues.consume("jobs", "jobs.x") as consumer, anyio.create_task_group() as tasks:
        tasks.start_soon(bus.queues.publish, "jobs.x", b"late")
        assert [item.data for item in await take(consumer, 1)] == [b"late"]


async def test_a_released_message_comes_back_and_an_acknowledged_one_does_not(bus):
    await bus.queues.publish("jobs.x", b"kept")
    await bus.queues.publish("jobs.x", b"returned")
    async with bus.queues.consume("jobs", "jobs.x") as consumer:
        kept, returned = await take(consumer, 2)
        await kept.touch()
        await kept.ack()
        await returned.release()
        [again] = await take(consumer, 1)
    assert (again.data, again.deliveries) == (b"returned", 2)


async def test_the_message_of_a_consumer_that_went_away_goes_to_another(bus):
    await bus.queues.publish("jobs.x", b"orphan")
    async with bus.queues.consume("jobs", "jobs.x") as first:
        await take(first, 1)
    async with bus.queues.consume("jobs", "jobs.x") as second:
        assert [item.data for item in await take(second, 1)] == [b"orphan"]


async def test_waiting_messages_can_be_seen_without_taking_them(bus):
    assert await bus.queues.waiting("tasks") == {}
    for subject, data in [("tasks.b", b"first"), ("tasks.b", b"second"), ("tasks.a", b""), ("control.c", b"")]:
        await bus.queues.publish(subject, data)
    assert await bus.queues.waiting("tasks") == {"tasks.a": 1, "tasks.b": 2}
    assert [await bus.queues.peek(f"tasks.{name}") for name in "abc"] == [b"", b"first", None]
    await bus.queues.withdraw("tasks.b")
    assert (await bus.queues.waiting("tasks"), await bus.queues.size("intake")) == ({"tasks.a": 1}, 2)


async def test_the_oldest_message_that_no_consumer_has_taken_can_be_seen(bus):
    await bus.queues.publish_all([("jobs.x", b"1"), ("jobs.y", b"other"), ("jobs.x", b"2")])
    assert await bus.queues.peek("jobs.x", untaken=True) == b"1"
    async with bus.queues.consume("jobs", "jobs.x") as consumer:
        await take(consumer, 1)
        assert (await bus.queues.peek("jobs.x"), await bus.queues.peek("jobs.x", untaken=True)) == (b"1", b"2")


async def test_every_listener_hears_a_broadcast(bus):
    async with bus.notices.listen("events.a") as exact, bus.notices.listen("events.*") as every:
        await bus.notices.broadcast("events.b", b"1")
        await bus.notices.broadcast("events.a", b"2")
        assert await anext(exact) == ("events.a", b"2")
        assert [await anext(every), await anext(every)] == [("events.b", b"1"), ("events.a", b"2")]


async def test_a_kept_notice_reaches_listeners_and_late_readers(bus, connect):
    async with bus.notices.listen("done.a") as live:
        await bus.notices.keep("done.a", b"result")
        assert await anext(live) == ("done.a", b"result")
    await bus.notices.keep("done.a", b"second")
    async with connect() as late:
        assert (await late.notices.kept("done.a"), await late.notices.kept("done.b")) == (b"result", None)
        await late.notices.forget("done.a")
    assert await bus.notices.kept("done.a") is None


async def test_logs_are_separate_ordered_and_durable(bus, connect):
    first = await bus.logs.append("a", b"1", after=0)
    await bus.logs.append("b", b"other", after=0)
    second = await bus.logs.append("a", b"2", after=first)
    async with connect() as later:
        assert await later.logs.read("a") == [(first, b"1"), (second, b"2")]


@pytest.mark.parametrize("length", [200, 700])
async def test_a_long_log_comes_back_whole(bus, length):
    entries = [(0, b"")]
    for number in range(length):
        data = b"%d" % number * 5000
        entries.append((await bus.logs.append("a", data, after=entries[-1][0]), data))
        await bus.logs.append(f"b{number}", b"other", after=0)
    assert await bus.logs.read("a") == entries[1:]


async def test_of_two_writers_at_one_position_exactly_one_wins(bus, connect):
    position = await bus.logs.append("a", b"start", after=0)
    async with connect() as rival:
        await rival.logs.append("a", b"rival", after=position)
    for stale in (0, position, position + 50):
        with pytest.raises(Conflict):
            await bus.logs.append("a", b"mine", after=stale)
    assert [data for _, data in await bus.logs.read("a")] == [b"start", b"rival"]


async def test_repeating_an_append_that_was_stored_adds_nothing(bus):
    assert await bus.logs.append("a", b"1", after=0) == await bus.logs.append("a", b"1", after=0)
    assert len(await bus.logs.read("a")) == 1


async def test_a_deleted_log_can_start_again(bus):
    await bus.logs.append("a", b"old", after=0)
    await bus.logs.delete("a")
    await bus.logs.append("a", b"new", after=0)
    assert [data for _, data in await bus.logs.read("a")] == [b"new"]


@pytest.mark.parametrize("size", [0, 10, 3_000_000])
async def test_a_blob_of_any_size_comes_back_by_its_hash(bus, size):
    data = random.Random(size).randbytes(size)
    assert await bus.blobs.put("a", data) == await bus.blobs.put("a", data) == sha256(data)
    assert await bus.blobs.get("a", sha256(data)) == data


async def test_blobs_belong_to_their_scope_and_go_with_it(bus):
    digest = await bus.blobs.put("a", b"shared")
    await bus.blobs.put("ab", b"shared")
    await bus.blobs.delete("a")
    for scope in ("a", "never"):
        with pytest.raises(MissingBlob):
            await bus.blobs.get(scope, digest)
    assert (await bus.blobs.get("ab", digest), await bus.blobs.scopes()) == (b"shared", {"ab"})


async def test_keys_are_listed_by_group(bus):
    for group, key, value in [("g", "b", b"1"), ("g", "a", b"2"), ("g", "a", b"3"), ("g", "c", b"4"), ("h", "d", b"5")]:
        await bus.keys.put(group, key, value)
    await bus.keys.delete("g", "c")
    await bus.keys.delete("g", "never")
    assert await bus.keys.names("g") == ["a", "b"]
    assert [await bus.keys.get("g", key) for key in "abcd"] == [b"3", b"1", None, None]


async def test_a_key_is_claimed_by_exactly_one_and_a_group_is_cleared_alone(bus):
    tokens = [str(n).encode() for n in range(8)]
    won = await anyio.gather(*(bus.keys.claim("g", "k", token) for token in tokens))
    assert sum(won) == 1
    assert await bus.keys.claim("g", "k", tokens[won.index(True)])
    await bus.keys.put("g-2", "k", b"1")
    await bus.keys.clear("g")
    assert (await bus.keys.names("g"), await bus.keys.names("g-2")) == ([], ["k"])


async def test_of_those_who_swap_one_value_exactly_one_succeeds(bus):
    assert [await bus.keys.swap("g", "k", old, b"0") for old in (b"x", None, None)] == [False, True, False]
    won = await anyio.gather(*(bus.keys.swap("g", "k", b"0", b"%d" % n) for n in range(1, 9)))
    assert (sum(won), await bus.keys.get("g", "k")) == (1, b"%d" % (won.index(True) + 1))


async def test_the_oldest_values_leave_a_cache_that_outgrows_its_bound(bus):
    for n in range(100):
        await bus.cache.put({f"k{n}": b"x" * 1000})
    with anyio.fail_after(30):
        while not await bus.cache.get("k99"):  # noqa: ASYNC110
            await anyio.sleep(0.01)
    await bus.cache.delete(["k98"])
    kept = [n for n in range(100) if await bus.cache.get(f"k{n}")]
    assert kept == [*range(kept[0], 98), 99]
    assert 80 <= kept[0] <= 85


async def test_a_lease_has_one_holder_until_it_is_released(bus, connect):
    async with connect() as rival:
        assert not await rival.leases.is_held("x")
        assert await bus.leases.take("x")
        assert await bus.leases.take("x")
        await rival.leases.release("x")
        assert (await rival.leases.is_held("x"), await rival.leases.held()) == (True, ["x"])
        assert not await rival.leases.take("x")
        await bus.leases.release("x")
        assert await rival.leases.take("x")


async def test_a_lease_comes_free_when_its_holder_is_gone(bus, connect):
    async with connect() as holder:
        assert await holder.leases.take("x")
    with anyio.fail_after(30):
        while not await bus.leases.take("x"):  # noqa: ASYNC110
            await anyio.sleep(0.1)
    assert await bus.leases.is_held("x")
