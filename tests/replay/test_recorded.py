"""Three recorded runs give what they gave. record.py makes them anew."""

import json
from pathlib import Path

import pytest

from tests.processes import swarm
from tests.replay.record import restore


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
