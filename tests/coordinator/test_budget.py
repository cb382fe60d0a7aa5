"""Reservations, limits, steps and retries, with a scripted model."""

import random
from decimal import Decimal

import pytest

from swarm.coordinator import call_lifecycle
from swarm.coordinator.events import CallEnded
from swarm.coordinator.state_machine import Cancel, Tick
from swarm.playbooks import outcome
from swarm.state.calls import Fault, Reply, Tokens, input_bytes, worst_case
from tests.coordinator.scenario import Scenario
from tests.playbooks.test_labels import MODEL, PLANT, STATEMENTS, VAGUE
from tests.processes import long_report
from tests.roles.models.personas import labelling, quiet, seen, writing

SOURCES = {"a.md": long_report(12), "b.md": f"# Claims\n\n{VAGUE}\n\n# Plant\n\n{PLANT}"}
HELPFUL = labelling([("close the Leeds plant", "Leeds plant")], A=("warranty claims", "2023"))
PRICES = {MODEL: {"input_price": 2, "output_price": 10}}


def scenario(answer=HELPFUL, **settings):
    return Scenario(SOURCES, answer=answer, model=MODEL, prompts=STATEMENTS, **settings)


def spent(usage):
    return usage.input_tokens + usage.output_tokens + usage.unconfirmed_tokens


def failing(fault, when=lambda request: True, otherwise=HELPFUL, **more):
    failure = Reply(fault=fault, message=f"It is {fault}.", tokens=Tokens(), **more)
    return lambda request: failure if when(request) else otherwise(request)


@pytest.fixture(scope="module")
def undisturbed():
    return scenario().finish()


@pytest.mark.parametrize("seed", range(30))
def test_the_bill_stays_within_the_budget_whatever_happens(seed):
    """The provider bills the very worst: a token for each byte, and the whole cap."""
    rng, billed = random.Random(seed), 0
    ceiling = rng.choice([3_000, 12_000, 40_000])
    run, on_the_bus = scenario(budget={"max_tokens": ceiling, "max_seconds": 1e6}, calls={"concurrency": 32}), []
    while not run.run.is_finished:
        for sent in run.sent:
            message = run.reply(sent)
            if sent[0].is_call:
                used = Tokens(input_bytes(sent[2]), sent[2].max_output_tokens)
                reply = rng.choice(
                    [
                        *[Reply(text=message.reply.text, tokens=used)] * 3,
                        Reply(text=message.reply.text),
                        Reply(text="{oops", tokens=used),
                        Reply(fault=Fault.TRUNCATED, tokens=used),
                        Reply(fault=Fault.TIMEOUT),
                        Reply(fault=Fault.LOST),
                        Reply(fault=Fault.RATE_LIMITED, tokens=Tokens()),
                    ]
                )
                billed += used.total * (reply.fault is not Fault.RATE_LIMITED)
                message = call_lifecycle.Answered(message.job, message.attempt, reply)
            on_the_bus += [message] * rng.choice([1, 1, 2])
        run.sent.clear()
        if rng.random() < 0.03:
            run.restart(keep=len(run.log))
        elif on_the_bus and rng.random() < 0.9:
            run.tell(on_the_bus.pop(rng.randrange(len(on_the_bus))))
        else:
            run.tell(Tick(), after=1)
    assert 0 < billed <= spent(outcome.result(run.run).usage) <= ceiling
    assert run.run.calls.ledger.held[None].tokens == 0


@pytest.mark.parametrize("seed", range(10))
def test_the_same_replies_in_any_order_give_the_same_result(seed, undisturbed):
    rng, run, on_the_bus = random.Random(seed), scenario(), []
    while not run.run.is_finished:
        on_the_bus += [run.reply(sent) for sent in run.sent]
        run.sent.clear()
        if rng.random() < 0.05:
            run.restart(keep=len(run.log))
        run.tell(on_the_bus.pop(rng.randrange(len(on_the_bus))) if on_the_bus else Tick())
    assert outcome.result(run.run) == undisturbed


def test_a_budget_of_nothing_gives_what_code_found():
    run = scenario(budget={"max_tokens": 0})
    result, by_code = run.finish(), Scenario(SOURCES).finish()
    assert (run.requests, result.facts, result.findings) == ([], by_code.facts, by_code.findings)
    assert (result.stop, [gap.kind for gap in result.gaps]) == ("budget_exhausted", ["unfunded"])
    assert "budget.max_tokens" in result.reason
    assert result.completeness < 1


def test_a_call_waits_for_open_reservations_rather_than_going_unfunded(undisturbed):
    run = scenario(budget={"max_tokens": spent(undisturbed.usage) + 4_500, "summary_share": 0})
    assert run.finish().facts == undisturbed.facts
    assert 3 * worst_case(run.requests[0][2]).total > 4_500


def test_part_of_the_budget_is_held_back_for_the_summary():
    run = scenario(budget={"max_tokens": 10_000, "summary_share": 0.7})
    assert run.finish().stop == "budget_exhausted"
    assert "## Summary" in run.run.report.markdown


def test_cost_comes_from_the_prices_and_has_its_own_ceiling(undisturbed):
    usage = scenario(models=PRICES).finish().usage
    assert undisturbed.usage.cost is None
    assert usage.cost == Decimal(2 * usage.input_tokens + 10 * usage.output_tokens) / 1_000_000
    result = scenario(models=PRICES, budget={"max_cost": 0.018}).finish()
    assert 0 < result.usage.cost <= Decimal("0.018")
    assert "budget.max_cost" in result.reason


@pytest.mark.parametrize("limit", [{"max_tokens": 3_000}, {"max_cost": 0.013}, {"max_seconds": 5}])
def test_a_role_has_a_budget_of_its_own(limit):
    run = scenario(
        models=PRICES, roles={"extractor": {"budget": limit}}, calls={"concurrency": 1}, dispatch={"window": 2}
    )

    def slowly(sent):
        run.spent += 2 * sent[0].is_call

    result = run.finish(slowly)
    assert f"roles.extractor.budget.{next(iter(limit))}" in result.reason
    assert {"extractor", "summarizer"} <= {row.role for row in result.usage.by_role if row.calls}


def test_a_role_works_only_in_as_many_rounds_as_its_budget_has():
    def rounds(**roles):
        run = Scenario({"a.md": VAGUE}, ["warranty claims 2023"], answer=quiet, model=MODEL, roles=roles)
        run.finish()
        return {e.record.round for e in run.log if isinstance(e, CallEnded) and e.record.role == "extractor"}

    assert (rounds(), rounds(extractor={"budget": {"max_rounds": 1}})) == ({1, 2}, {1})


def test_calls_in_flight_at_a_cancel_are_charged_in_full_and_codes_findings_stay():
    run = scenario()
    while not run.requests:
        run.tell(run.reply(run.sent.pop(0)) if run.sent else Tick())
    run.tell(Cancel())
    result = outcome.result(run.run)
    assert result.usage.unconfirmed_tokens == sum(worst_case(request).total for *_, request in run.requests)
    assert (result.stop, result.findings) == ("cancelled", Scenario(SOURCES).finish().findings)
    assert [gap.kind for gap in result.gaps] == ["unprocessed"]
    run.sent.clear()
    assert numbers_and_labels(run.retry()) == numbers_and_labels(scenario().finish())


def test_a_retry_redoes_only_what_went_unfunded(undisturbed):
    run = scenario(budget={"max_tokens": 5_000})
    assert run.finish().stop == "budget_exhausted"
    result = run.retry(max_tokens=1_000_000)
    asked = [request.user for _, job, request in run.requests if job.kind != "write"]
    assert len(asked) == len(set(asked))
    assert (result.stop, result.gaps, numbers_and_labels(result)) == ("goal_met", (), numbers_and_labels(undisturbed))


def numbers_and_labels(result):
    return [(fact.id, fact.subject, fact.statement) for fact in result.facts]


@pytest.mark.parametrize("role", ["reader", "extractor", "verifier", "aligner"])
def test_a_retry_redoes_a_job_in_code_that_failed(role):
    run = Scenario(SOURCES)
    assert run.finish(lambda sent: run.failure(sent) if sent[0].role == role else None).gaps
    result, healthy = run.retry(), Scenario(SOURCES).finish()
    assert (result.stop, result.pending, numbers_and_labels(result)) == ("goal_met", (), numbers_and_labels(healthy))
    assert [finding.message for finding in result.findings] == [finding.message for finding in healthy.findings]


def test_proposals_that_could_not_be_verified_wait_for_a_retry(undisturbed):
    run = scenario(failing(Fault.REFUSAL, lambda request: seen(request).kind == "judge"))
    result = run.finish()
    assert not any(evidence.model for fact in result.facts for evidence in fact.evidence)
    assert any(item.message.startswith("Not verified") for item in result.pending)
    run.model = HELPFUL
    result = run.retry()
    assert numbers_and_labels(result) == numbers_and_labels(undisturbed)
    assert not any(item.message.startswith("Not verified") for item in result.pending)


def test_waits_double_with_jitter_and_honour_retry_after():
    def waits(**more):
        run = Scenario({"a.md": VAGUE}, answer=failing(Fault.OVERLOADED, **more), roles={"extractor": {"model": MODEL}})
        run.finish()
        ends = [event for event in run.log if isinstance(event, CallEnded) and event.again]
        return [event.again.at - event.at for event in ends]

    assert [1 < wait / (0.5 * 2**n) < 1.25 for n, wait in enumerate(waits())] == [True] * 4
    assert waits(retry_after=7) == [7] * 4
    assert waits(retry_after=3600) == []


def test_a_provider_that_is_down_is_not_tried_for_every_unit():
    run = Scenario({"a.md": long_report(100)}, answer=failing(Fault.UNREACHABLE), model=MODEL)
    assert [gap.kind for gap in run.finish().gaps] == ["model"]
    assert len({job.id for _, job, _ in run.requests}) < 30


@pytest.mark.parametrize("fault", [Fault.KEY, Fault.REFUSAL, Fault.OVERLOADED, Fault.BAD_REPLY])
def test_a_fallback_model_takes_over(fault, undisturbed):
    roles = {role: {"fallback": "anthropic:b"} for role in ("extractor", "verifier", "aligner")}
    run = scenario(
        failing(fault, lambda request: request.model == MODEL), roles=roles | {"summarizer": {"model": "none"}}
    )
    result = run.finish()
    assert (result.stop, numbers_and_labels(result)) == ("goal_met", numbers_and_labels(undisturbed))


def test_the_summary_gets_five_tries_and_then_the_code_only_report_stands():
    run = Scenario(
        SOURCES,
        answer=failing(Fault.RATE_LIMITED),
        roles={"summarizer": {"model": MODEL}},
        dispatch={"retry_seconds": 20},
        calls={"patience_seconds": 900},
    )
    result, times = run.finish(), [at for at, *_ in run.requests]
    assert (len(times), result.stop, [gap.kind for gap in result.gaps]) == (5, "goal_met", ["model"])
    assert 60 <= max(map(float.__sub__, times[1:], times)) <= 60.25
    assert "## Key facts" in run.run.report.markdown


def test_a_summary_that_overflows_sheds_facts_and_is_lossy():
    too_long = failing(Fault.OVERFLOW, lambda request: len(request.user) > 600, writing)
    run = Scenario({"a.md": long_report(14)}, answer=too_long, roles={"summarizer": {"model": MODEL}})
    assert run.finish().lossy
    assert "## Summary" in run.run.report.markdown


def test_the_deadline_ends_a_summary_that_never_comes():
    run = Scenario(SOURCES, answer=quiet, roles={"summarizer": {"model": MODEL}}, budget={"max_seconds": 30})
    run.until("summarizer")
    run.tell(Tick(), after=30)
    result = outcome.result(run.run)
    assert (run.run.is_finished, result.stop, [gap.kind for gap in result.gaps]) == (True, "goal_met", ["unprocessed"])


@pytest.mark.parametrize("parallel", [True, False])
def test_a_step_starts_with_the_one_before_it_or_after_it(parallel):
    steps = [{"role": "extractor"}, {"role": "verifier", "parallel": parallel, "model": "anthropic:b"}]
    run = scenario(steps=steps)
    slow = next(
        sent
        for sent in iter(lambda: run.until("extractor"), None)
        if sent[0].is_call or run.tell(run.reply(sent)) is None
    )
    while run.sent:
        run.tell(run.reply(run.sent.pop(0)))
    assert list(run.run.calls.open) == [slow[0].id]
    assert any(request.model == "anthropic:b" for *_, request in run.requests) == parallel


def test_a_model_that_is_silent_from_the_start_is_given_up_after_one_deadline():
    run = Scenario({"a.md": VAGUE}, answer=failing(Fault.TIMEOUT), model=MODEL)
    assert ([gap.kind for gap in run.finish().gaps], len(run.requests)) == (["model"], 1)
