"""Units that travel together, and PDFs that are read by ranges, give what they give one by one."""

import io
import json

import pypdfium2
import pytest
from msgspec.structs import replace

from benchmarks.scaling import report
from swarm.coordinator.events import JobDone, JobSent, UnitJudged
from swarm.playbooks.outcome import result as result_of
from swarm.roles.jobs import perform
from tests.coordinator.scenario import Scenario
from tests.processes import ROOT

SOURCES = {"a.md": report(12) + "\n\n## End\n\nCosts rose 50% from $200 million to $220 million."}
TOGETHER = {"units_per_job": 10}


def substance(result):
    facts = [replace(f, evidence=tuple(replace(e, job="", at="") for e in f.evidence)) for f in result.facts]
    return result.stop, facts, [f.id for f in result.findings], result.gaps, result.pending


def sent(run):
    return [event.job for event in run.log if isinstance(event, JobSent)]


@pytest.fixture(scope="module")
def singly():
    result = Scenario(SOURCES).finish()
    assert result.findings
    return substance(result)


def test_a_batch_gives_the_same_result_in_fewer_jobs(singly):
    run = Scenario(SOURCES, dispatch=TOGETHER)
    assert substance(result := run.finish()) == singly
    assert len(sent(run)) == 3 + 2 * 3
    verdicts = [verdict for event in run.log if isinstance(event, JobDone) for verdict in event.verdicts]
    assert sum(verdict.new_facts for verdict in verdicts if isinstance(verdict, UnitJudged)) == len(result.facts)
    run.restart()
    assert result_of(run.run) == result


@pytest.mark.parametrize("role", ["extractor", "verifier"])
def test_a_worker_that_knows_nothing_of_batches_gets_the_rest_singly(singly, role):
    run = Scenario(SOURCES, dispatch=TOGETHER)

    def first_only(job):
        if job[0].role == role:
            return run.success(job, perform(role, json.dumps(json.loads(job[2]) | {"more": []}).encode(), b""))
        return None

    assert substance(run.finish(first_only)) == singly
    assert len(set(sent(run))) == len(sent(run))


@pytest.mark.parametrize("role", ["extractor", "verifier"])
def test_a_unit_that_breaks_its_worker_costs_no_other_and_a_retry_brings_it(singly, role):
    run = Scenario(SOURCES, dispatch=TOGETHER)
    result = run.finish(lambda job: run.failure(job) if job[0].role == role and b"Costs rose" in job[2] else None)
    assert [gap.kind for gap in result.gaps] == ["failed_unit"]
    assert len(result.facts) == len(singly[1]) - 3
    assert substance(run.retry()) == singly


@pytest.fixture(scope="module")
def pdf():
    data = (ROOT / "examples" / "annual-report.pdf").read_bytes()
    assert len(pypdfium2.PdfDocument(io.BytesIO(data))) >= 2
    return {"a.pdf": data}


@pytest.mark.parametrize("fault", ["none", "failure", "garbage"])
def test_a_pdf_is_read_alike_by_ranges_whatever_becomes_of_one(pdf, fault):
    whole, run = Scenario(pdf), Scenario(pdf, dispatch={"pages_per_job": 1})

    def first_range(job):
        if job[0].id == "read-S1-p1" and fault != "none":
            return run.failure(job) if fault == "failure" else run.success(job, b'{"laid_out": "AAAA"}')
        return None

    assert substance(run.finish(first_range)) == substance(whole.finish())
    assert run.run.read["S1"].blob == whole.run.read["S1"].blob
    assert {"read-S1-p1", "read-S1-p2", "read-S1-whole"} <= set(sent(run))
