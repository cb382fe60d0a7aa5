"""The window, retries, and what becomes of bad replies."""

import json

import pytest

from swarm.coordinator.events import JobFailed, JobSent
from swarm.coordinator.state_machine import Tick
from swarm.state.failure import Failure
from tests.coordinator.scenario import Scenario
from tests.coordinator.test_stops import REVENUE, kinds
from tests.processes import long_report


def always_failing(run, role):
    return lambda sent: run.failure(sent) if sent[0].role == role else None


def test_a_slow_unit_holds_one_slot_while_the_others_go_on_to_the_verifier():
    run = Scenario({"a.md": long_report(10)}, dispatch={"window": 2})
    slow = run.until("extractor")
    while run.sent:
        run.tell(run.reply(run.sent.pop()))
    assert list(run.run.open) == [slow[0].id]
    assert len(run.run.processed) == len(run.run.units) - 1


def test_a_job_is_retried_twice_after_half_a_second_and_then_a_second():
    run = Scenario(REVENUE)
    sent = run.until("extractor")
    for attempt, pause in [(2, 0.5), (3, 1.0)]:
        run.tell(run.failure(sent))
        assert run.tell(Tick(), after=pause - 0.125) == []
        run.tell(Tick(), after=0.125)
        sent = run.sent.pop()
        assert sent[1] == attempt
    run.tell(run.failure(sent))
    result = run.finish()
    assert (result.stop, kinds(result), result.completeness) == ("stalled", ["failed_unit"], 0)
    assert "a.md" in result.gaps[0].message
    assert "It broke." in result.gaps[0].message


def test_a_final_failure_is_not_retried():
    run = Scenario(REVENUE)
    [failed, *_] = run.tell(run.failure(run.until("reader"), Failure(code="encrypted", message="It is locked")))
    assert failed.retry_at is None
    assert run.finish().sources[0].error == "It is locked."


def test_a_repeated_failure_uses_up_one_retry_only():
    run = Scenario(REVENUE)
    failure = run.failure(run.until("extractor"))
    for pause in (0, 0, 1, 0):
        run.tell(Tick(), after=pause)
        run.tell(failure)
    assert sum(isinstance(event, JobFailed) for event in run.log) == 1


def test_a_silent_job_is_sent_again_without_using_up_a_retry():
    run = Scenario(REVENUE)
    run.until("extractor")
    resent = [event for _ in range(5) for event in run.tell(Tick(), after=200)]
    assert [(type(event), event.attempt) for event in resent] == [(JobSent, 1)] * 5
    assert run.finish().stop == "goal_met"


def test_candidates_that_were_never_verified_wait_in_pending():
    run = Scenario(REVENUE)
    result = run.finish(always_failing(run, "verifier"))
    assert (result.facts, kinds(result)) == ((), ["failed_unit"])
    assert [(item.reason, item.text) for item in result.pending] == [("verifier", "$4.2 million")]


def test_a_task_whose_facts_were_not_compared_has_not_met_its_goal():
    run = Scenario(REVENUE)
    result = run.finish(always_failing(run, "aligner"))
    assert (result.stop, kinds(result), len(result.facts)) == ("stalled", ["not_compared"], 1)


def test_the_report_is_the_same_when_the_summarizer_fails():
    healthy, run = Scenario(REVENUE), Scenario(REVENUE)
    assert run.finish(always_failing(run, "summarizer")) == healthy.finish()
    assert run.run.report == healthy.run.report


@pytest.mark.parametrize(
    ("role", "output"),
    [
        *((role, b"[1, 2") for role in ("reader", "extractor", "verifier", "aligner", "summarizer")),
        ("reader", b'{"title": null, "text": "a", "units": {}, "placements": [["missing", [0]]]}'),
        ("summarizer", b'{"markdown": "Sales were 9.", "cited": ["invented"]}'),
    ],
)
def test_output_that_is_not_valid_costs_one_attempt(role, output):
    run = Scenario(REVENUE)
    [failed] = run.tell(run.success(run.until(role), output))
    assert failed.failure.code == "bad_output"
    assert run.finish() == Scenario(REVENUE).finish()


def test_a_lying_extractor_loses_only_the_candidates_that_it_lied_about():
    run = Scenario({"a.md": "Revenue was $4.2 million in 2023. Profit was $1.1 million in 2023."})
    sent = run.until("extractor")
    output = json.loads(run.reply(sent).reply.data)
    output["candidates"][0]["claim"]["value"] = "9200000"
    output["candidates"].append({"claim": "Sales are great"})
    run.tell(run.success(sent, json.dumps(output).encode()))
    result = run.finish()
    assert [fact.value for fact in result.facts] == [1_100_000]
    assert sorted(item.reason for item in result.pending) == ["schema", "value"]
    assert "9,200,000" not in run.run.report.markdown


def test_a_role_that_may_not_propose_facts_adds_none():
    run = Scenario(REVENUE)
    sent = run.until("extractor")
    run.tell(run.success(sent, run.reply(sent).reply.data, by="summarizer"))
    result = run.finish()
    assert (result.facts, [item.reason for item in result.pending]) == ((), ["role"])


def test_a_check_on_a_number_that_is_no_fact_is_dropped():
    run = Scenario(REVENUE)
    check = {"kind": "sum", "passed": False, "figures": [0, 7], "message": "Made up."}
    run.tell(run.success(run.until("verifier"), json.dumps({"objections": [], "checks": [check]}).encode()))
    assert run.finish().findings == ()


def test_a_unit_in_two_sources_is_processed_once_and_cited_twice():
    run = Scenario({"a.md": REVENUE["a.md"], "b.md": REVENUE["a.md"]})
    [fact] = run.finish().facts
    assert [evidence.source for evidence in fact.evidence] == ["S1", "S2"]
    assert sum(isinstance(event, JobSent) and event.job.startswith("extract") for event in run.log) == 1
