"""Small files as people write them. Each stands for a kind of file, and cases.jsonl says what is right for it.

quiet     no finding                    no_error  no error, though a warning may do
cites     each is in some finding       values    each is a fact's value, with its sign
absent    none is a fact's value        complete  the goal is met, with no gap
period    by value, as a pattern        label     by value: a pattern in its subject, unit or basis
unfilled  no required field is filled   or_gap    a gap may stand in for what was to be read
answer    is in the short answer
"""

import json
import re
from decimal import Decimal

import pytest

import swarm
from tests.processes import ROOT

FOLDER = ROOT / "tests" / "cases"
CASES = list(map(json.loads, (FOLDER / "cases.jsonl").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["files"][0])
def test_a_file_is_read_as_its_author_meant(case):
    options = list(zip(case.get("options", [])[::2], case.get("options", [])[1::2], strict=True))
    asked = {name.removeprefix("--"): value for name, value in options if name != "--field"}
    fields = [value for name, value in options if name == "--field"]
    result = swarm.run([FOLDER / name for name in case["files"]], fields=fields, **asked)
    assert "answer" not in case or case["answer"] in result.answer.value
    facts = [fact for fact in result.facts if fact.value is not None]
    values = {float(value) for fact in facts for value in (fact.value, fact.value_to) if value is not None}
    assert not (case.get("quiet") and result.findings)
    assert not (case.get("no_error") and [found for found in result.findings if found.severity == "error"])
    assert values.isdisjoint(case.get("absent", ()))
    assert not case.get("complete") or (result.stop == "goal_met" and not result.gaps)
    assert not (case.get("unfilled") and result.stop == "goal_met")
    if case.get("or_gap") and result.gaps:
        return
    assert set(case.get("values", ())) <= values
    cited = {evidence.text.strip("()$£") for finding in result.findings for evidence in finding.evidence}
    assert all(any(number in text for text in cited) for number in case.get("cites", ()))
    for key, fields in (("period", ["period"]), ("label", ["subject", "unit", "basis"])):
        for value, pattern in case.get(key, {}).items():
            said = [" / ".join(str(getattr(f, name)) for name in fields) for f in facts if f.value == Decimal(value)]
            assert any(re.search(pattern, text, re.IGNORECASE) for text in said), said
