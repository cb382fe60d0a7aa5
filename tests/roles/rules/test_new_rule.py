"""The rule that docs/architecture.md shows works as one new file."""

import json
import os
import shutil
import subprocess
import sys

from tests.docs.pages import blocks
from tests.processes import ROOT


def test_one_file_adds_a_rule_that_can_be_switched_off(tmp_path):
    for folder in ("swarm", "roles", "state", "bus", "config"):
        skipped = shutil.ignore_patterns("roles", "state", "bus", "config") if folder == "swarm" else None
        shutil.copytree(ROOT / folder, tmp_path / "copy" / folder, ignore=skipped)
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "copy")
    [rule] = (block.text for block in blocks("docs/architecture.md") if block.language == "python")
    (tmp_path / "copy/roles/rules/over_capacity.py").write_text(rule)
    (tmp_path / "ward.md").write_text(
        "| Ward | Filled | Capacity |\n|-|-|-|\n| East | 320 | 300 |\n| West | 95 | 110 |"
    )

    def findings(*options):
        command = [sys.executable, "-m", "swarm", "run", tmp_path / "ward.md", "--json", *options]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "copy")}, capture_output=True)
        return json.loads(done.stdout)["findings"]

    [found] = findings()
    assert (found["rule"], found["severity"]) == ("over-capacity", "error")
    assert "320 exceeds the capacity of 300" in found["message"]
    assert findings("--set", "rules.ignore=[over-capacity]") == []
