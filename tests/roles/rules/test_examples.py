"""Each rule's examples, as its page in the manual shows them."""

from pathlib import Path

import pytest

import swarm
from swarm.roles.rules import rules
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
