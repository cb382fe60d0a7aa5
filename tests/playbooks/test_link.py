"""The job that links fields and questions to facts, and what stands in for it."""

import json

import pytest

from swarm.coordinator.state_machine import Cancel
from tests.coordinator.scenario import Scenario

REPORT = {"a.md": "Revenue was $4.2 million in 2023. Rent was $0.3 million in 2023."}


def revenue(result):
    [field] = result.fields
    return [fact.value for fact in result.facts if fact.id in field.facts]


@pytest.mark.parametrize("asked", [{"fields": ["revenue 2023"]}, {"question": "What was revenue in 2023?"}])
def test_a_worker_finds_the_figure(asked):
    task, kinds = Scenario(REPORT, **asked), []
    assert revenue(task.finish(lambda sent: kinds.append(sent[0].kind))) == [4_200_000]
    assert kinds.count("link") == 1


@pytest.mark.parametrize(
    "output",
    [
        {"checks": []},
        {"links": [], "ranked": None},
        {"links": [{"figures": [["S1", 999]], "rivals": [], "nearest": []}], "ranked": None},
    ],
)
def test_a_worker_that_cannot_link_costs_no_field(output):
    task = Scenario(REPORT, ["revenue 2023"])
    result = task.finish(lambda sent: sent[0].kind == "link" and task.success(sent, json.dumps(output).encode()))
    assert [why.code for _, why in task.run.failed.values()] == ["bad_output"]
    assert (revenue(result), result.stop, result.gaps) == ([4_200_000], "goal_met", ())


def test_a_task_that_is_cancelled_while_the_job_is_out_has_its_field():
    task = Scenario(REPORT, ["revenue 2023"])
    task.tell(task.reply(task.until("aligner")))
    assert task.until("aligner")[0].kind == "link"
    task.tell(Cancel())
    assert revenue(task.finish()) == [4_200_000]
