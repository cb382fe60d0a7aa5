"""The limits on calls in flight, on a clock that the test turns."""

import pytest
from msgspec.structs import replace

from swarm.config.models import Calls, Provider, Role
from swarm.config.settings import Settings
from swarm.runtime.rate_limiter import RateLimiter, SlotRequest, caps_of
from swarm.state.calls import Fault, Reply, Tokens

GOOD = Reply(text="{}", tokens=Tokens(1, 1))


def wish(role="extractor", cap=None, provider=None, **calls):
    providers = {"openai": provider or Provider()}
    settings = Settings(calls=Calls(**calls), roles={role: Role(concurrency=cap)}, providers=providers)
    return SlotRequest(role, "openai:m", caps_of(settings), 90)


def fill(limiter, wanted, now=0.0, task="t"):
    """How many calls may start, after which they all end."""
    count = 0
    while limiter.take(task, wanted, now, str):
        count += 1
    limiter.update(task, [], now, waits=False)
    return count


def warmed(wanted, granted=()):
    limiter = RateLimiter()
    limiter.granted = dict(granted)
    for _ in range(50):
        limiter.observe(wanted, GOOD, 1.0, 120, 0.0)
    return limiter


def test_it_starts_low_and_grows_to_the_global_or_the_roles_cap():
    assert fill(RateLimiter(), wish()) == 4
    assert fill(warmed(wish()), wish()) == 10
    assert fill(warmed(wish()), wish(cap=3)) == 3
    assert fill(warmed(wish(), {"all": 4}), wish()) == 4
    assert fill(warmed(wish()), wish(provider=Provider(concurrency=5))) == 5


def test_the_cap_holds_over_all_tasks_and_the_oldest_goes_first():
    older, newer = (replace(wish(concurrency=1), since=since) for since in "12")
    limiter, woken = RateLimiter(), []
    assert limiter.take("newer", newer, 0, str)
    assert not limiter.take("older", older, 0, lambda: woken.append("older"))
    limiter.update("newer", [], 1, waits=True)
    assert woken
    assert not limiter.take("newer", newer, 1, str)
    assert limiter.take("older", older, 1, str)


@pytest.mark.parametrize("paced", [wish(per_minute=10), wish(provider=Provider(per_minute=10), per_minute=20)])
def test_requests_are_spaced_to_the_limit_per_minute(paced):
    limiter = warmed(paced)
    assert [second for second in range(20) if fill(limiter, paced, second)] == [0, 6, 12, 18]


def test_a_burst_of_429s_halves_the_limit_once_and_pauses_for_retry_after():
    limiter = warmed(wish())
    for _ in range(10):
        limiter.observe(wish(), Reply(fault=Fault.RATE_LIMITED, retry_after=30), 0.5, 120, 100.0)
    assert (fill(limiter, wish(), 129), fill(limiter, wish(), 130)) == (0, 5)


def test_rising_latency_slows_it_down():
    limiter = warmed(wish())
    for now in (100, 200, 300):
        limiter.observe(wish(), GOOD, 20.0, 120, now)
    assert fill(limiter, wish(), 300) == 1
