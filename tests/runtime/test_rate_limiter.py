"""The limits on calls in flight, on a clock that the test turns."""

import pytest

from swarm.config.models import Calls, Provider, Role
from swarm.config.settings import Settings
from swarm.runtime.rate_limiter import Throttle, Wish, caps_of
from swarm.state.calls import Fault, Reply, Tokens

GOOD = Reply(text="{}", tokens=Tokens(1, 1))


def wish(role="extractor", cap=None, provider=None, **calls):
    providers = {"openai": provider or Provider()}
    settings = Settings(calls=Calls(**calls), roles={role: Role(concurrency=cap)}, providers=providers)
    return Wish(role, "openai:m", caps_of(settings), 90)


def fill(throttle, wanted, now=0.0, task="t"):
    """How many calls may start, after which they all end."""
    count = 0
    while throttle.take(task, wanted, now, str):
        count += 1
    throttle.update(task, [], now, waits=False)
    return count


def warmed(wanted, granted=()):
    throttle = Throttle()
    throttle.granted = dict(granted)
    for _ in range(50):
        throttle.observe(wanted, GOOD, 1.0, 120, 0.0)
    return throttle


def test_it_starts_low_and_grows_to_the_global_or_the_roles_cap():
    assert fill(Throttle(), wish()) == 2
    assert fill(warmed(wish()), wish()) == 10
    assert fill(warmed(wish()), wish(cap=3)) == 3
    assert fill(warmed(wish(), {"all": 4}), wish()) == 4
    assert fill(warmed(wish()), wish(provider=Provider(concurrency=5))) == 5


def test_the_cap_holds_over_all_tasks_and_they_take_turns():
    one, woken = wish(concurrency=1), []
    throttle = Throttle()
    assert throttle.take("large", one, 0, str)
    assert not throttle.take("small", one, 0, lambda: woken.append("small"))
    assert not throttle.take("large", one, 0, str)
    throttle.update("large", [], 1, waits=True)
    assert woken
    assert not throttle.take("large", one, 1, str)
    assert throttle.take("small", one, 1, str)


@pytest.mark.parametrize("paced", [wish(per_minute=10), wish(provider=Provider(per_minute=10), per_minute=20)])
def test_requests_are_spaced_to_the_limit_per_minute(paced):
    throttle = warmed(paced)
    assert [second for second in range(20) if fill(throttle, paced, second)] == [0, 6, 12, 18]


def test_a_burst_of_429s_halves_the_limit_once_and_pauses_for_retry_after():
    throttle = warmed(wish())
    for _ in range(10):
        throttle.observe(wish(), Reply(fault=Fault.RATE_LIMITED, retry_after=30), 0.5, 120, 100.0)
    assert (fill(throttle, wish(), 129), fill(throttle, wish(), 130)) == (0, 5)


def test_rising_latency_slows_it_down():
    throttle = warmed(wish())
    for now in (100, 200, 300):
        throttle.observe(wish(), GOOD, 20.0, 120, now)
    assert fill(throttle, wish(), 300) == 1
