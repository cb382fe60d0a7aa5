"""data/draft-1 has a report, and the decisions that were saved on it with version 1 of the ids."""

import json
import shutil
from pathlib import Path

import pytest

import swarm
from tests import processes


@pytest.fixture
def draft(tmp_path):
    shutil.copytree(processes.ROOT / "tests" / "data" / "draft-1", tmp_path, dirs_exist_ok=True)
    return tmp_path / "report.md"


def dismissed(draft):
    return [finding.is_dismissed for finding in swarm.run(draft, baseline="decisions.json").findings]


def saved():
    return json.loads(Path("decisions.json").read_text(encoding="utf-8"))["decisions"]


def test_they_apply_to_the_same_mistakes_although_ids_changed(draft):
    assert {finding.id for finding in swarm.run(draft).findings} != {decision["finding"] for decision in saved()}
    assert dismissed(draft) == [True, True, True]


def test_they_follow_a_mistake_that_moved_but_not_one_that_changed(draft):
    text = draft.read_text().replace("## Inventories", "A new paragraph.\n\n## Inventories")
    draft.write_text(text.replace("5,087.6", "5,089.6"))
    assert dismissed(draft) == [True, False, True]


def test_they_do_not_pass_to_another_row_with_the_same_numbers(draft):
    draft.write_text(draft.read_text().replace("Total emissions", "Total waste"))
    assert dismissed(draft) == [True, False, True]


def test_one_can_be_cleared_or_made_anew_under_its_new_id(draft):
    first, second, _ = (finding.id for finding in swarm.run(draft, task_id="d").findings)
    assert processes.swarm("decide", "d", first, "--clear").returncode == 0
    assert processes.swarm("decide", "d", second, "--confirm").returncode == 0
    assert dismissed(draft) == [False, False, True]
    assert [decision.get("id_version") for decision in saved()] == [None, 3]
