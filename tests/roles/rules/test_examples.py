"""Each rule's examples, as its page in the manual shows them."""

from pathlib import Path

import pytest

import swarm
from swarm.playbooks.outcome import all_checks
from swarm.roles.rules import rules
from swarm.state.weights import weights
from tests.coordinator.scenario import Scenario
from tests.roles.rules.workbooks import workbook_from

EXAMPLES = {f"{code} {n}": (code, one) for code, rule in rules().items() for n, one in enumerate(rule.examples, 1)}
pytestmark = pytest.mark.parametrize(("code", "example"), EXAMPLES.values(), ids=EXAMPLES)


def audit(example, number, **options):
    text = example.text.format(number)
    path = Path("example.xlsx" if example.is_workbook else "example.md")
    path.write_bytes(workbook_from(text) if example.is_workbook else text.encode())
    return swarm.run(path, **options)


def test_the_wrong_number_gives_one_finding_and_the_right_one_none(code, example):
    assert audit(example, example.right).findings == ()
    assert [finding.rule for finding in audit(example, example.wrong).findings] == [code]


def test_a_rule_can_be_switched_off(code, example):
    result = audit(example, example.wrong, overrides=[f"rules.ignore=[{code}]"])
    assert code not in [finding.rule for finding in result.findings]


def test_its_witnesses_have_weights(code, example):
    text = example.text.format(example.wrong)
    task = Scenario({"example.xlsx": workbook_from(text)} if example.is_workbook else {"example.md": text})
    task.finish()
    named = {name for placed in all_checks(task.run) for name, _ in placed.check.witnesses}
    assert named <= {*weights().support, *weights().doubts, *weights().bars}
