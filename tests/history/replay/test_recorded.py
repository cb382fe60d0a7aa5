"""Three recorded runs give what they gave. record.py makes them anew."""

import json
from pathlib import Path

import pytest

from tests.history.replay.record import RUNS, restore
from tests.processes import swarm


@pytest.mark.parametrize(
    ("task", "stop", "findings", "answer"),
    [("in-code", "stalled", 3, None), ("with-a-model", "goal_met", 2, None), ("research", "goal_met", 0, "412.5")],
)
def test_a_recorded_run(own_home, task, stop, findings, answer):
    restore(own_home)
    done = swarm("replay", task, "--json", "--out", "out")
    result = json.loads(done.stdout)
    assert result.pop("differences")["same"], swarm("replay", task).stdout
    assert (done.returncode, result["stop"], len(result["findings"])) == (0, stop, findings)
    assert (result["answer"] or {}).get("value") == answer
    assert json.loads(Path("out/result.json").read_text(encoding="utf-8")) == result


@pytest.mark.parametrize("task", ["in-code", "with-a-model", "research"])
def test_a_run_of_format_1_opens_whole_and_replays_to_the_same_findings(own_home, task):
    restore(own_home, RUNS.with_name("runs-1.sql.gz"))
    assert swarm("trace", task, "--verify").returncode == 0
    stored = json.loads(swarm("resume", task, "--json").stdout)
    again = json.loads(swarm("replay", task, "--json").stdout)
    assert all(fact["meaning"]["measure"] for fact in stored["facts"] if fact["subject"] and fact["value"])
    assert [finding["id"] for finding in again["findings"]] == [finding["id"] for finding in stored["findings"]]
