"""The sheet on which coordinators divide the fleet's limits, and the holds on calls."""

import random

import pytest

from swarm.config.settings import Fleet
from swarm.runtime.fleet_budget import DailyReserve, Grant, GrantTable, quota_of_shards, reshare
from swarm.runtime.holds import PROBE_SECONDS, Holds
from swarm.state.budget import Amount


def settled(cap, wanted, turn=0):
    sheet, allowed = GrantTable(), {}
    for name in [*wanted] * 3:
        sheet, share = reshare(sheet, name, Grant(wanted={"all": wanted[name]}), wanted.keys(), {"all": cap}, {}, turn)
        allowed[name] = share["all"]
    return allowed


def test_a_limit_goes_to_those_who_want_it():
    assert settled(10, {"a": 0}) == {"a": 10}
    assert settled(10, {"a": 10, "b": 10}) == {"a": 5, "b": 5}
    assert settled(10, {"a": 10, "b": 0, "c": 2}) == {"a": 8, "b": 0, "c": 2}
    assert [settled(1, {"a": 1, "b": 1}, turn)["a"] for turn in range(4)] == [1, 0, 1, 0]


def test_the_calls_of_a_dead_coordinator_count_until_its_shards_are_loaded_elsewhere():
    sheet = GrantTable(lines={"dead": Grant(shards=(0, 1), granted={"all": 7})})
    sheet, allowed = reshare(sheet, "a", Grant(shards=(0,)), {"a"}, {"all": 10}, {}, 0)
    assert allowed == {"all": 3}
    sheet, allowed = reshare(sheet, "a", Grant(shards=(0, 1)), {"a"}, {"all": 10}, {"all": 7}, 0)
    assert (allowed, list(sheet.lines)) == ({"all": 10}, ["a"])


@pytest.mark.parametrize("seed", range(30))
def test_calls_in_flight_never_add_up_to_more_than_the_limit(seed):
    rng, sheet, cap = random.Random(seed), GrantTable(), 1 + seed % 9
    used, allowed, peak = dict.fromkeys("abc", 0), dict.fromkeys("abc", 0), 0
    for step in range(600):
        name, dice = rng.choice("abc"), rng.random()
        if dice < 0.3:
            line = Grant(shards=(ord(name),), wanted={"all": rng.choice([used[name], cap])})
            sheet, share = reshare(sheet, name, line, set("abc"), {"all": cap}, {"all": used[name]}, step // 50)
            allowed[name] = share["all"]
        elif dice < 0.8:
            used[name] += used[name] < allowed[name]
        else:
            used[name] -= used[name] > 0
        peak = max(peak, sum(used.values()))
    assert peak == cap


@pytest.mark.parametrize("coordinators", range(1, 20))
def test_the_shards_are_all_dealt_and_evenly(coordinators):
    live = {f"c{n}" for n in range(coordinators)}
    quotas = [quota_of_shards(16, live, name) for name in live]
    assert (sum(quotas), max(quotas) - min(quotas) <= 1) == (16, True)


@pytest.mark.parametrize("seed", range(30))
def test_a_day_is_never_overspent_though_writes_fail_and_coordinators_die(seed):
    rng, fleet, sheet, spent = random.Random(seed), Fleet(daily_tokens=50_000), GrantTable(), 0
    purses = [DailyReserve(fleet, 4) for _ in range(3)]
    for _ in range(1500):
        reserve, dice = rng.choice(purses), rng.random()
        if dice < 0.4:
            planned, drawn, returned = reserve.plan(sheet, "2025-01-01")
            if is_stored := rng.random() < 0.9:
                sheet = planned
            if rng.random() < 0.99:  # Or the answer was lost.
                reserve.left += drawn if is_stored else returned
        elif dice < 0.402:
            purses[purses.index(reserve)] = DailyReserve(fleet, 4)
        elif reserve.covers(allowance := Amount(rng.randrange(200, 900))):
            spent += (bill := rng.randrange(allowance.tokens + 1))
            reserve.left -= Amount(bill)
    assert 10_000 < spent <= sheet.drawn.tokens <= 50_000


def test_the_next_day_has_its_own_ceiling():
    reserve, sheet = DailyReserve(Fleet(daily_tokens=100), 4), GrantTable(day="2025-01-01", drawn=Amount(90))
    assert not reserve.covers(Amount(50))
    assert (reserve.plan(sheet, "2025-01-01")[1], reserve.is_dry) == (Amount(), True)
    reserve.covers(Amount(50))
    assert (reserve.plan(sheet, "2025-01-02")[1], reserve.is_dry) == (Amount(100), False)


def test_a_hold_lets_one_call_through_now_and_then_and_ends_at_its_deadline():
    holds = Holds(100)
    assert holds.refused("m", "quota", 0)
    assert (holds.reason("m", 1), holds.reason("other", 1), holds.may_probe("m", 1)) == ("quota", None, False)
    assert holds.may_probe("m", PROBE_SECONDS)
    holds.sent("m", PROBE_SECONDS)
    assert not holds.may_probe("m", PROBE_SECONDS + 1)
    assert (holds.refused("m", "quota", 99), holds.refused("m", "quota", 101), holds.reason("m", 101)) == (
        True,
        False,
        None,
    )
    assert holds.refused("m", "key", 10_000)  # Long after, it is a new outage.
