"""A recording gives its result back, whatever befell the task, and changed code shows as a difference."""

import json
import os
import random

import pytest

from swarm.config.settings import Budget
from swarm.coordinator import call_lifecycle
from swarm.coordinator.state_machine import Cancel, Tick
from swarm.playbooks import outcome
from swarm.state.calls import Fault, Reply, Tokens
from swarm.state.failure import Failure, JobError
from tests.coordinator.scenario import remembered
from tests.history.replay.recorder import TapedAudit, TapedWorld
from tests.playbooks.research.scripted import Script, claim, say, use
from tests.playbooks.research.world import BUYER, PAGES, QUESTION, REVENUE
from tests.processes import long_report
from tests.roles.models.personas import labelling

SEEDS = range(int(os.environ.get("SEEDS", 25)))
MODEL = labelling(A=("depot shipped", "2023"))
FAULTS = (Fault.RATE_LIMITED, Fault.SERVER_ERROR, Fault.TRUNCATED, Fault.REFUSAL, Fault.OVERFLOW)


def audit(**settings):
    return TapedAudit({"a.md": long_report(8)}, ["dividend 2023"], answer=MODEL, model="local:m", **settings)


def research(pages=PAGES, **settings):
    turns = {
        BUYER: [use("web_search", query="alder"), use("desk__note", text="sold"), say("Birch Industries", "bought by")],
        REVENUE: [use("desk__look", text="x"), use("web_search", query="birch"), say("$412.5 million", "$412.5")],
    }
    script = Script(
        turns | {QUESTION: turns[REVENUE]},
        plans=[list(turns)],
        answers=[claim("412.5", "| $412.5 million", unit="million USD")] * 99,
    )
    return TapedWorld(script, pages=pages, research={"answer": "short"}, **settings)


def disturb(task, rng, cancel_at=None):
    """Out of order, with faults, slow workers and approvals that may be denied or forgotten."""
    steps = 0
    while not task.run.is_finished:
        steps += 1
        if steps == cancel_at:
            task.tell(Cancel())
        elif task.sent:
            sent, luck = task.sent.pop(rng.randrange(len(task.sent))), rng.random()
            if luck > 0.15:
                message = task.reply(sent)
            elif not sent[0].is_call:
                message = task.failure(sent) if sent[1] == 1 else task.reply(sent)
            elif luck < 0.03:
                message = call_lifecycle.Unstarted(sent[0].id, sent[1])
            else:
                bad = rng.choice([Reply(text="?", tokens=Tokens(5, 1)), Reply(fault=rng.choice(FAULTS), message="No.")])
                message = call_lifecycle.Answered(sent[0].id, sent[1], bad)
            task.tell(message, after=rng.choice([0, 0.01, 0.5]))
        elif task.run.research.waiting and rng.random() < 0.8:
            task.decide(task.waiting()[0], rng.choice(["approve", "deny"]))
        else:
            task.tell(Tick(), after=1e4 if task.run.research.waiting else 1)
    return outcome.result(task.run)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_audit_with_faults_limits_cancels_and_retries_replays_the_same(seed):
    rng = random.Random(seed)
    budget = {"max_tokens": rng.choice([6000, 20_000, 10**6]), "max_seconds": rng.choice([3, 8, 1e6])}
    task = audit(budget=budget, dispatch={"window": rng.choice([1, 4, 16])})
    disturb(task, rng, rng.choice([None, rng.randrange(1, 80)]))
    if seed % 3 == 0:
        task.retry(max_tokens=10**6)
    found, result = task.replay()
    assert found.same, found
    assert result == outcome.result(task.run)


@pytest.mark.parametrize("seed", SEEDS)
def test_research_with_dead_pages_and_approvals_replays_the_same(seed):
    rng = random.Random(seed)
    gone = {"https://news.test/alder-2": Failure(code="http_503", message="Alder was sold.", retry=True)}
    task = research(PAGES | gone, budget={"max_seconds": rng.choice([4, 1e6, 1e6])})
    disturb(task, rng, rng.choice([None, None, rng.randrange(1, 40)]))
    found, result = task.replay()
    assert found.same, found
    assert result == outcome.result(task.run)


def blind_to(text):
    def perform(role, payload, source):
        output = remembered(role, payload, source)
        if role != "extractor":
            return output
        return json.dumps({"candidates": [c for c in json.loads(output)["candidates"] if c["text"] != text]}).encode()

    return perform


def test_code_that_now_misses_a_number_loses_its_fact_and_its_finding():
    task = TapedAudit({"a.md": long_report(8)})
    task.finish()
    found, _ = task.replay(blind_to("$4.8 million"))
    assert [fact.value for fact in found.facts.vanished] == [4_800_000]
    assert [finding.kind for finding in found.findings.vanished] == ["conflict"]
    assert not (found.same or found.facts.appeared or found.unrecorded)


def test_a_reply_is_never_given_to_another_request():
    task = audit()
    before = task.finish()
    found, result = task.replay(blind_to("$4.8 million"))
    assert found.unrecorded
    assert ("gap model", 0, 1) in [(shift.name, shift.before, shift.after) for shift in found.failures]
    assert found.gaps.appeared[0].message.startswith("The recording has no reply")
    assert 0 < result.usage.calls < before.usage.calls


def test_a_job_that_failed_in_code_is_done_again_and_its_cure_shows():
    task = TapedAudit({"a.md": long_report(8)})
    task.finish(lambda sent: task.failure(sent) if sent[0].role == "aligner" else None)
    found, _ = task.replay()
    assert (found.outcome[0].before, found.outcome[0].after) == ("stalled", "goal_met")
    assert [finding.kind for finding in found.findings.appeared] == ["conflict"]
    assert {shift.name: shift.after for shift in found.failures} == {"gap not_compared": 0, "job aligner crashed": 0}


def test_code_that_now_crashes_still_ends_with_a_result():
    def broken(role, payload, source):
        if role == "verifier":
            raise JobError("crashed", "It broke.", retry=True)
        return remembered(role, payload, source)

    task = research()
    disturb(task, random.Random(1))
    found, result = task.replay(broken)
    assert (found.same, result.answer) == (False, None)
    assert "job verifier crashed" in [shift.name for shift in found.failures]


def test_a_larger_budget_asks_for_calls_that_were_never_made():
    task = audit(budget={"max_tokens": 4000})
    task.finish()
    found, _ = task.replay(budget=Budget())
    assert found.unrecorded
    assert {shift.name: shift.after for shift in found.failures} == {"gap model": 1, "gap unfunded": 0}
