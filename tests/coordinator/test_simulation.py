"""Whatever the bus and the processes do, the result is that of an undisturbed run."""

import random

import pytest

from swarm.coordinator.events import JobSent, RoundStarted
from swarm.coordinator.state_machine import Tick
from swarm.playbooks import outcome
from tests.coordinator.scenario import Scenario
from tests.coordinator.test_stops import NEEDS_A_FOLLOW_UP, STAFF
from tests.processes import long_report

SOURCES = {"a.md": long_report(8), "b.md": long_report(2), "staff.md": NEEDS_A_FOLLOW_UP, "empty.txt": ""}


class Timeless(Scenario):
    """Evidence says when it was written, which is all that a delay may change."""

    def time_of_day(self):
        return "2025-01-02T03:04:05Z"


def scenario(window=4):
    return Timeless(SOURCES, [STAFF, "dividend 2023"], dispatch={"window": window}, budget={"max_seconds": 1e6})


@pytest.fixture(scope="module")
def undisturbed():
    calm = scenario()
    result = calm.finish()
    assert {finding.kind for finding in result.findings} == {"sum", "conflict"}
    assert [bool(field.facts) for field in result.fields] == [True, False]
    assert (result.stop, result.rounds) == ("stalled", 4)
    return calm, result


@pytest.mark.parametrize("seed", range(40))
def test_results_that_are_shuffled_repeated_lost_or_failed_and_restarts_change_nothing(seed, undisturbed):
    rng = random.Random(seed)
    window = rng.choice([1, 3, 50])
    run, on_the_bus = scenario(window), []
    while not run.run.is_finished:
        for sent in run.sent:
            may_fail = sent[1] <= 2 and rng.random() < 0.2
            on_the_bus += [run.failure(sent) if may_fail else run.reply(sent)] * rng.choice([0, 1, 1, 1, 2])
        run.sent.clear()
        if rng.random() < 0.03:
            run.restart(keep=len(run.log))
        elif on_the_bus and rng.random() < 0.9:
            run.tell(on_the_bus.pop(rng.randrange(len(on_the_bus))))
        else:
            run.tell(Tick(), after=rng.choice([0.1, 1, 200]))
        assert len(run.run.open) <= window
    assert outcome.result(run.run) == undisturbed[1]
    assert run.run.report == undisturbed[0].run.report


def test_a_restart_after_any_event_ends_the_same(undisturbed):
    calm, result = undisturbed
    for keep in range(1, len(calm.log) + 1):
        run = scenario()
        run.blobs, run.log = calm.blobs, calm.log
        run.restart(keep)
        assert run.finish() == result, f"after event {keep}, a {type(calm.log[keep - 1]).__name__}"


def test_no_job_is_sent_twice_when_nothing_goes_wrong(undisturbed):
    sent = [event.job for event in undisturbed[0].log if isinstance(event, JobSent)]
    assert len(sent) == len(set(sent))


def test_a_round_with_nothing_left_to_try_costs_nothing(undisturbed):
    log = undisturbed[0].log
    last_round = max(n for n, event in enumerate(log) if isinstance(event, RoundStarted))
    assert [event.job for event in log[last_round:] if isinstance(event, JobSent)] == ["summarize"]
