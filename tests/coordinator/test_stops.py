"""Each way in which a task ends."""

from swarm.coordinator.state_machine import Cancel, Tick
from swarm.playbooks import outcome
from swarm.state.task import Field
from tests.coordinator.scenario import Scenario
from tests.processes import long_report

REVENUE = {"a.md": "Revenue was $4.2 million in 2023."}
NEEDS_A_FOLLOW_UP = "# People\n\nThe company had 1,200 employees in 2023."
STAFF = Field(name="crew size", period="2023", description="employees")


def kinds(result):
    return [gap.kind for gap in result.gaps]


def test_the_goal_is_met_when_all_is_processed_and_every_field_is_filled():
    result = Scenario(REVENUE, ["revenue 2023"]).finish()
    assert (result.stop, result.rounds, result.completeness, result.review) == ("goal_met", 1, 1.0, False)
    assert result.fields[0].facts == (result.facts[0].id,)


def test_a_source_without_numbers_meets_the_goal_too():
    result = Scenario({"a.md": "Nothing to count here."}).finish()
    assert (result.stop, result.facts) == ("goal_met", ())


def test_two_rounds_without_a_new_fact_stall_the_task():
    result = Scenario(REVENUE, ["revenue 2023", "headcount 2023"]).finish()
    assert (result.stop, result.rounds, result.completeness, result.review) == ("stalled", 3, 0.5, True)
    assert kinds(result) == ["missing_field"]
    assert "headcount 2023" in result.gaps[0].message


def test_a_follow_up_round_fills_a_field_that_the_first_labels_missed():
    result = Scenario({"a.md": NEEDS_A_FOLLOW_UP}, [STAFF]).finish()
    assert (result.stop, result.rounds) == ("goal_met", 2)
    [fact] = result.facts
    assert (fact.value, fact.evidence[0].job) == (1200, "extract-2-1")


def test_a_follow_up_round_does_not_take_a_fact_from_another_field():
    result = Scenario({"a.md": NEEDS_A_FOLLOW_UP}, ["employees 2023", STAFF]).finish()
    assert result.fields[0].facts


def test_a_disputed_figure_does_not_fill_a_field():
    result = Scenario(REVENUE | {"b.md": "Revenue was $4.8 million in 2023."}, ["revenue 2023"]).finish()
    assert (result.stop, result.completeness, len(result.fields[0].disputed)) == ("stalled", 0, 2)
    assert "disputed" in result.gaps[0].message


def test_the_round_limit_exhausts_the_budget():
    result = Scenario(REVENUE, ["headcount 2023"], budget={"max_rounds": 2}).finish()
    assert (result.stop, result.rounds) == ("budget_exhausted", 2)
    assert "budget.max_rounds" in result.reason


def test_the_time_limit_ends_a_task_in_mid_round_with_a_report_and_no_worker():
    run = Scenario({"a.md": long_report(20)}, budget={"max_seconds": 10}, dispatch={"window": 1})
    run.tell(run.reply(run.until("verifier")))
    run.tell(Tick(), after=10)
    result = outcome.result(run.run)
    assert (result.stop, kinds(result)) == ("budget_exhausted", ["unprocessed", "not_compared"])
    assert len(result.facts) == 1
    assert 0 < result.completeness < 0.1
    assert "budget.max_seconds" in run.run.report.markdown


def test_a_cancelled_task_keeps_what_it_found_and_ignores_late_results():
    run = Scenario({"a.md": long_report(20)})
    run.tell(run.reply(run.until("verifier")))
    run.tell(Cancel())
    before = outcome.result(run.run)
    assert [run.tell(run.reply(sent)) for sent in list(run.sent)] == [[]] * len(run.sent)
    assert (before.stop, len(before.facts)) == ("cancelled", 1)


def test_a_task_cancelled_after_all_its_work_is_still_not_complete():
    run = Scenario(REVENUE)
    run.until("aligner")
    run.tell(Cancel())
    assert outcome.result(run.run).completeness < 1


def test_a_task_fails_when_no_source_can_be_read():
    result = Scenario({"a.md": ""}).finish()
    assert (result.stop, result.error.code, result.rounds, result.completeness) == ("failed", "no_source", 0, 0)
    assert "a.md" in result.reason
    assert "empty" in result.reason


def test_an_unread_source_counts_as_one_unit_and_the_others_go_on():
    result = Scenario(REVENUE | {"b.pdf": "not a PDF"}).finish()
    assert (result.stop, result.completeness, kinds(result)) == ("stalled", 0.5, ["unread_source"])
    assert [source.error is None for source in result.sources] == [True, False]
    assert len(result.facts) == 1


def test_low_completeness_alone_marks_a_task_for_review():
    def review(threshold):
        fields = ["revenue 2023", "headcount 2023"]
        return Scenario(REVENUE, fields, budget={"max_rounds": 1}, review={"below_completeness": threshold}).finish()

    assert (review(0.6).review, review(0.5).review) == (True, False)
