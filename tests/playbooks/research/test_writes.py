"""A write runs only once, and only as it was approved."""

import msgspec
import pytest

from swarm.coordinator.research_events import ActionDecided
from swarm.coordinator.state_machine import Cancel, Tick
from swarm.playbooks.research import signatures
from swarm.state.failure import Failure
from tests.playbooks.research.scripted import Script, give_up, say, use
from tests.playbooks.research.world import BUYER, World

NOTE = "Leave a note."
WRITE = [use("desk__note", text="the minutes"), say("It has taken the minutes.", "has taken")]
FIND = [use("web_search", query="alder"), say("Birch Industries", "was bought by")]


def statuses(result):
    return [(action.status, action.by) for action in result.actions if action.permission != "read"]


def test_a_write_freezes_only_its_own_researcher_and_outlives_a_restart():
    world = World(Script({NOTE: WRITE, BUYER: FIND}))
    [approval] = world.waiting()
    assert (approval.tool, approval.arguments) == ("desk__note", {"text": "the minutes"})
    assert [thread.is_answered for thread in world.run.research.threads.values()] == [False, True]
    world.restart()
    assert world.waiting() == (approval,)
    world.decide(approval)
    assert not any(isinstance(event, ActionDecided) for event in world.decide(approval))
    result = world.finish()
    assert (result.stop, statuses(result)) == ("goal_met", [("done", "someone")])
    assert world.used.count(("desk__note", "the minutes")) == 1
    assert result.sources[-1].location == 'desk__note {"text":"the minutes"}'
    assert '| desk__note | `{"text":"the minutes"}` | done | someone |' in world.run.report.markdown.replace("\\_", "_")


def test_an_approval_covers_only_its_arguments_and_the_same_write_is_not_made_twice():
    world = World(Script({NOTE: [WRITE[0], WRITE[0], use("desk__note", text="the keys"), give_up]}))
    [first] = world.waiting()
    world.decide(first)
    [second] = world.waiting()
    world.decide(first)
    assert world.waiting() == (second,)
    assert world.used == [("desk__note", "the minutes")]


@pytest.mark.parametrize("status", ["denied", "expired"])
def test_a_write_that_is_denied_or_not_decided_in_time_never_runs(status):
    script = Script({NOTE: [WRITE[0], WRITE[0], give_up]})
    world = World(script, approval={"timeout_seconds": 60})
    [approval] = world.waiting()
    world.decide(approval, "deny") if status == "denied" else world.tell(Tick(), after=61)
    world.decide(approval)
    result = world.finish()
    assert [found for found, _ in statuses(result)] == [status, "repeated"]
    assert (result.fields[0].error, len(script.seen("plan"))) == (status, 1)
    assert "did not run" in script.seen("turn")[1]
    assert world.used == []


def test_a_privileged_write_needs_an_approvers_signature():
    (secret, public), (other, _) = signatures.new_key(), signatures.new_key()
    world = World(Script({NOTE: [use("desk__erase", text="all"), give_up]}), approval={"approvers": {"ops": public}})
    [approval] = world.waiting()
    for signature in (None, "zz", signatures.sign(other, "t", approval.id), signatures.sign(secret, "u", approval.id)):
        world.decide(approval, signature=signature)
    assert (world.waiting(), world.used) == ((approval,), [])
    world.decide(approval, signature=signatures.sign(secret, "t", approval.id))
    assert statuses(world.finish()) == [("done", "ops")]
    assert secret.encode() not in msgspec.json.encode(world.log)


def test_a_privileged_write_is_refused_where_nobody_could_approve_it():
    result = World(Script({NOTE: [use("desk__erase", text="all"), give_up]})).finish()
    assert statuses(result) == [("refused", None)]
    assert "approval.approvers names none" in result.gaps[-1].detail


@pytest.mark.parametrize(
    "failure", [Failure(code="unknown_outcome", message="It died."), Failure(code="lost", message="Lost.", retry=True)]
)
def test_a_write_whose_outcome_is_unknown_is_never_made_again(failure):
    world = World(Script({NOTE: [WRITE[0], WRITE[0], give_up]}), broken={"desk__note": failure})
    world.decide(*world.waiting())
    result = world.finish()
    assert statuses(result) == [("unknown", "someone"), ("repeated", None)]
    assert any("Nobody knows whether" in gap.message for gap in result.gaps)
    world.retry()
    assert len(world.used) == 1


def test_a_read_is_tried_three_times_and_its_error_goes_to_the_model():
    script = Script({NOTE: [use("desk__look", text="x"), give_up]})
    world = World(script, broken={"desk__look": Failure(code="timeout", message="It took too long.", retry=True)})
    assert world.finish().gaps[-1].message == "The tool desk__look failed (timeout)."
    assert len(world.used) == 3
    assert "Error timeout. It took too long." in script.seen("turn")[1]


def test_a_dry_run_records_every_call_and_makes_none():
    world = World(Script({NOTE: [WRITE[0], give_up], BUYER: [FIND[0], give_up]}), research={"dry_run": True})
    result = world.finish()
    assert [(action.tool, action.status) for action in result.actions] == [
        ("desk__note", "recorded"),
        ("web_search", "recorded"),
    ]
    assert [field.error for field in result.fields] == ["dry_run"] * 2
    assert "This was a dry run" in world.run.report.markdown
    assert world.used == []


def test_no_approval_counts_once_the_task_is_cancelled():
    world = World(Script({NOTE: WRITE}))
    [approval] = world.waiting()
    world.tell(Cancel())
    world.decide(approval)
    assert (statuses(world.finish()), world.used) == ([("failed", None)], [])
