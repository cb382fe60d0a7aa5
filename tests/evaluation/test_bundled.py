"""The bundled cases, against the committed baseline.

When a change gains cases, or changes the set, copy summary.json from `swarm eval bundled` over the baseline, and give
the new score in docs/evaluation.md.
"""

import json
from pathlib import Path

from swarm.evaluation.benchmark import load
from swarm.evaluation.cases import read_cases
from swarm.roles.summarizer import short_answer
from tests.evaluation.runs import evaluate
from tests.processes import ROOT

BASELINE = Path(__file__).with_name("baseline.json")
GATE = ("--compare", BASELINE, "--fail-on-regression", "--json")


def test_no_bundled_case_regresses(capsys):
    code = evaluate("bundled", *GATE)
    comparison = json.loads(capsys.readouterr().out)["comparison"]
    assert (comparison["lost"], comparison["newly_wrong"], comparison["left_out"], code) == ([], [], [], 0)


def test_a_swarm_that_drops_a_sign_fails_the_gate(capsys, monkeypatch):
    monkeypatch.setattr(short_answer, "plain", lambda value: f"{abs(value):f}")
    code = evaluate("bundled", *GATE, "--limit", 3)
    assert (json.loads(capsys.readouterr().out)["comparison"]["lost"], code) == (["ferries-loss"], 1)


def test_the_set_is_model_labelled_and_the_manual_gives_its_score():
    cases, baseline = read_cases(load("bundled")), json.loads(BASELINE.read_bytes())
    assert 50 <= len(cases) <= 100
    assert {case.metadata["labels"] for case in cases} == {"model-labelled"}
    page = (ROOT / "docs" / "evaluation.md").read_text(encoding="utf-8")
    for kind, score in (baseline["groups"] | {"all": baseline["score"]}).items():
        assert f"| {kind} | {score['total']} | {score['correct']} | {score['wrong']} | {score['no_answer']} |" in page
