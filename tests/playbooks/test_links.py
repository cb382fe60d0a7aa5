"""What the aligner's model is shown, and what code makes of its links and explanations."""

import random
import re

import pytest
from msgspec.structs import replace

from tests.coordinator.scenario import Scenario
from tests.playbooks.test_labels import vague
from tests.processes import ROOT
from tests.roles.models.personas import linking, quiet, seen

ALIGNER = {"aligner": {"model": "openai:m"}}
TABLE = """

| (in millions) | 2024 | 2023 |
|---|---|---|
| Ferries | $3,120 | $2,910 |
| Cargo | 9,713 | 9,082 |
| Hotels | 1,407 | 1,352 |
| Net income | 6,747 | 6,379 |
"""


def run_with(answer, text, **settings):
    run = Scenario({"a.md": text}, answer=answer, roles=ALIGNER, **settings)
    return run, run.finish()


def status_of(result, text):
    return next(item.status for fact in result.facts for item in fact.evidence if item.text == text)


@pytest.mark.parametrize(
    ("sentence", "right", "wrong", "link", "mend"),
    [
        ("We earned ${} million in 2024.", "6,747", "7,400", ("same", "6,747"), "$6,747 million"),
        ("We earned ${} billion in 2024.", "6.75", "7.40", ("same", "6,747"), "$6.75 billion"),
        ("Our ships brought in ${} billion.", "12.83", "11.20", ("sum", "$3,120", "9,713"), "$12.83 billion"),
        ("Trade brought ${} billion.", "14.24", "12.90", ("sum", "$3,120", "9,713", "1,407"), "$14.24 billion"),
        ("Boxes beat people by ${} billion.", "6.59", "5.10", ("difference", "9,713", "$3,120"), "$6.59 billion"),
    ],
)
def test_code_works_out_a_link_that_it_could_not_make(sentence, right, wrong, link, mend):
    assert not Scenario({"a.md": sentence.format(wrong) + TABLE}).finish().findings
    _, result = run_with(linking(*link), sentence.format(wrong) + TABLE)
    [finding] = result.findings
    assert (finding.severity, finding.rule, len(finding.evidence)) == ("warning", "model-pair", len(link))
    assert (finding.mend, "a model takes" in finding.message) == (mend, True)
    _, result = run_with(linking(*link), sentence.format(right) + TABLE)
    assert (result.findings, status_of(result, mend)) == ((), "agreed")


def test_two_sentences_in_other_words_are_linked_across_sources():
    sources = {"a.md": "The top line was $4.2 million in 2023.", "b.md": "Revenue was $4.7 million in 2023."}
    [finding] = Scenario(sources, answer=linking("same", "$4.7 million"), roles=ALIGNER).finish().findings
    assert (finding.severity, [e.text for e in finding.evidence]) == ("warning", ["$4.2 million", "$4.7 million"])


def test_a_chinese_report_is_asked_about_and_told_in_chinese():
    text = "2024年公司赚了740亿元。\n\n| 单位：亿元 | 2024年 | 2023年 |\n|---|---|---|\n| 净利润 | 674 | 637 |"
    run, result = run_with(linking("same", "674"), text)
    assert run.requests[0][2].system.startswith("你")
    assert "模型认为" in result.findings[0].message


def test_a_number_that_code_has_checked_or_that_has_no_candidate_costs_no_call():
    run, _ = run_with(quiet, f"Net income was $6,747 million in 2024. We own 45 ships.{TABLE}")
    assert run.requests == []


@pytest.mark.parametrize(
    "link",
    [
        {"kind": "same", "of": []},
        {"kind": "same", "of": ["C999"]},
        {"kind": "same", "of": ["C1", "C2"]},
        {"kind": "sum", "of": ["C1", "C1"]},
        {"kind": "share", "of": ["C1", "C2"]},
        {"kind": "times two", "of": ["C1"]},
        {"kind": "none", "of": None},
        {"kind": "same", "of": ["N1"]},
    ],
)
def test_a_link_that_cannot_hold_gives_nothing(link):
    run, result = run_with(lambda _: {"links": [{"id": "N1"} | link]}, f"We earned $7,400 million in 2024.{TABLE}")
    assert (len(run.requests), result.findings, result.gaps) == (1, (), ())
    assert status_of(result, "$7,400 million") == "unchecked"


def test_few_equal_digits_under_other_words_bear_nothing_out():
    _, result = run_with(linking("same", "$3,120"), f"The lawsuit may cost $3 billion.{TABLE}")
    assert status_of(result, "$3 billion") == "unchecked"


@pytest.mark.parametrize("seed", range(12))
def test_a_model_that_links_at_random_changes_nothing_that_code_found(seed):
    def answer(request):
        offered = re.findall(r"\[(C\d+)\]", request.user)
        kinds = rng.choices(["same", "same", "sum", "difference", "growth", "share", "ratio"], k=40)
        links = [
            {"id": f"N{n}", "kind": kind, "of": rng.choices(offered, k=1 + (kind != "same"))}
            for n, kind in enumerate(kinds * bool(offered), 1)
        ]
        return {"links": links, "explanations": []}

    rng, memo = random.Random(seed), "Takings came to $470.0 million in 2025, of which we kept $58.1 million."
    sources = {"a.pdf": (ROOT / "examples" / "annual-report.pdf").read_bytes(), "b.md": memo}
    by_code, run = Scenario(sources).finish(), Scenario(sources, answer=answer, roles=ALIGNER)
    result = run.finish()
    assert run.requests
    assert [(f.id, f.message) for f in result.findings if f.rule != "model-pair"] == [
        (f.id, f.message) for f in by_code.findings
    ]
    assert {finding.severity for finding in result.findings if finding.rule == "model-pair"} <= {"warning"}
    assert [replace(fact, evidence=()) for fact in result.facts] == [replace(f, evidence=()) for f in by_code.facts]


@pytest.mark.parametrize(
    ("words", "explanation"),
    [("ITS  depots", "its depots"), ("on Mars", None), ("Cargo", None), ("$10,400 million", None)],
)
def test_a_warning_is_explained_only_by_the_sources_words_and_stays(words, explanation):
    def answer(request):
        return {"explanations": [{"id": "W1", "words": words}]} if seen(request).kind == "explain" else quiet(request)

    sources = {"a.md": f"Cargo and its depots came to $10,400 million in 2024.{TABLE}"}
    [before] = Scenario(sources).finish().findings
    run = Scenario(sources, answer=answer, roles=ALIGNER)
    [finding] = run.finish().findings
    assert (finding.id, finding.severity, finding.explanation) == (before.id, "warning", explanation)
    assert ("explained by the words" in run.run.report.markdown) == bool(explanation)


def test_a_small_budget_goes_to_the_links_first():
    text = f"{vague(40)}## Results\n\nWe earned $7,400 million in 2024.{TABLE}"
    run = Scenario({"a.md": text}, answer=linking("same", "6,747"), model="openai:m", budget={"max_tokens": 6_000})
    result = run.finish()
    assert (result.stop, [finding.rule for finding in result.findings]) == ("budget_exhausted", ["model-pair"])
