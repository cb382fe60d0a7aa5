"""What a tie-out makes of its checks, in the pure coordinator."""

import json
import zipfile
from pathlib import Path

import msgspec
import openpyxl
import pytest

from swarm.roles.aligner import _distinct
from swarm.state.checks import Check
from swarm.state.result import Result
from swarm.state.work import Aligned
from tests.coordinator.scenario import Scenario
from tests.export.saved_pages import saved
from tests.playbooks.tie_out.drafts import ACCOUNTS, DRAFT, RIGHT, STAFF, STALE, STATUSES, UNSUPPORTED, scenario
from tests.roles.models.personas import writing


def rows(result):
    return [(row.evidence.text, row.status, [e.text for e in row.against]) for row in result.tie_out]


def aligned_by_hand(task, *figures, **check):
    """The aligner answers with one check, of the numbers that are printed so."""
    sent = task.until("aligner")
    given = json.loads(sent[2])
    assert given["against"] == ["S2"]
    texts = [sighting["evidence"]["text"] for sighting in given["sightings"]]
    made = Check(kind="conflict", figures=tuple(map(texts.index, figures)), **check)
    task.tell(task.success(sent, msgspec.json.encode(Aligned(checks=(made,)))))
    return task.finish()


def test_each_figure_of_the_draft_has_a_row_and_all_else_is_about_the_draft():
    result = scenario().finish()
    assert rows(result) == [
        ("$412.6 million", "matched", ["412.6"]),
        ("$64.8 million", "different", ["68.4"]),
        ("$310 million", "not_found", []),
    ]
    [finding] = result.findings  # And none about the staff, who do not add up.
    assert [row.finding for row in result.tie_out] == [None, finding.id, None]
    assert finding.culprit == result.tie_out[1].evidence
    assert [row.fact for row in result.tie_out] == [fact.id for fact in result.audited_facts]
    assert msgspec.structs.astuple(result.numbers) == (1, 1, 1, 0)
    assert ({page.source for page in result.pages}, result.checks.failed) == ({"S1"}, 1)
    assert set(result.cited) == {row.fact for row in result.tie_out} | {
        fact.id for fact in result.facts if fact.evidence[0].text == "68.4"
    }


def test_an_audit_has_no_rows_and_a_result_from_before_tie_outs_opens():
    result = Scenario({"draft.md": DRAFT, "accounts.md": ACCOUNTS}).finish()
    assert (result.tie_out, len(result.findings)) == ((), 2)
    old = msgspec.to_builtins(result)
    del old["tie_out"], old["sources"][0]["against"]
    assert msgspec.convert(old, Result) == result


def test_a_copied_table_is_matched_whatever_the_aligner_says_and_its_mistake_is_the_drafts_too():
    task = scenario(STAFF, f"{STAFF}\nThey drove 977 trucks.\n")
    result = aligned_by_hand(task, "30", "977", passed=False, rule="tie-out", odds=30.0)
    assert rows(result) == [(text, "matched", [text]) for text in ("30", "12", "45")]
    assert {e.source for row in result.tie_out for e in row.against} == {"S2"}
    [finding] = result.findings
    assert (finding.kind, {e.source for e in finding.evidence}) == ("sum", {"S1"})


def test_a_copied_sentence_matches_each_of_two_equal_numbers_with_its_own():
    said = "Rent was $7 million and wages were $7 million in 2023.\n"
    result = scenario(said, said).finish()
    assert [[e.start for e in row.against] for row in result.tie_out] == [[9], [35]]


@pytest.mark.parametrize(
    "draft", ["Net income was $49.2 million in 2023.\n", "| $ million | 2023 |\n|---|---|\n| Net income | 49.2 |\n"]
)
def test_a_draft_is_not_blamed_for_a_conflict_within_its_source(draft):
    source = f"Net income was $52.4 million in 2023.\n\n{ACCOUNTS}"
    assert "conflict" in [finding.kind for finding in Scenario({"accounts.md": source}).finish().findings]
    result = scenario(draft, source).finish()
    assert ([row.status for row in result.tie_out], result.findings) == (["matched"], ())


def test_a_source_is_never_the_culprit_even_where_an_audit_would_blame_it():
    table = "| $ million | 2023 |\n|---|---|\n| Revenue | 412.6 |\n| Operating income | 68.4 |\n"
    source = RIGHT + STALE
    assert Scenario({"draft.md": table, "accounts.md": source}).finish().findings[0].culprit.source == "S2"
    result = scenario(table, source).finish()
    assert [finding.culprit.text for finding in result.findings] == ["68.4"]
    assert rows(result)[1] == ("68.4", "different", ["$64.8 million"])


def test_nor_is_it_in_a_check_of_no_rule():
    result = aligned_by_hand(scenario(UNSUPPORTED), "68.4", "$310 million", passed=False, message="They differ.")
    assert rows(result) == [("$310 million", "different", ["68.4"])]


@pytest.mark.parametrize(("language", "formula"), [("en", "412.6 - 68.4"), ("zh", "412.6 减 68.4")])
def test_the_message_of_a_check_that_passed_is_its_formula(language, formula):
    task = scenario("Costs were $344.2 million in 2023.", report={"language": language})
    words = {"message": "412.6 - 68.4", "chinese": "412.6 减 68.4"}
    [row] = aligned_by_hand(task, "$344.2 million", "412.6", "68.4", passed=True, rule="tie-out", **words).tie_out
    assert (row.status, row.formula, [e.text for e in row.against]) == ("matched", formula, ["412.6", "68.4"])
    assert formula in task.run.report.markdown


@pytest.mark.parametrize(("odds", "status", "against"), [(30.0, "different", ["68.4"]), (-30.0, "not_found", [])])
def test_a_check_that_failed_counts_only_if_it_survives_weighing(odds, status, against):
    task = scenario(UNSUPPORTED)
    result = aligned_by_hand(task, "$310 million", "68.4", passed=False, rule="tie-out", message="No.", odds=odds)
    assert rows(result) == [("$310 million", status, against)]
    assert [result.tie_out[0].finding] == ([finding.id for finding in result.findings] or [None])


def test_a_tie_out_check_is_kept_although_another_rule_made_the_same_comparison():
    checks = [Check(kind="conflict", passed=True, figures=(0, 1), rule=rule) for rule in ("repeated-row", "tie-out")]
    assert list(_distinct(checks)) == checks


def test_only_the_draft_fills_a_field():
    result = scenario(fields=["revenue 2023", "net income 2023"]).finish()
    assert [bool(field.facts) for field in result.fields] == [True, False]


def test_no_model_is_shown_a_passage_of_a_source():
    task = scenario(DRAFT, f"Leases were $9.7 million in 2023.\n\n{ACCOUNTS}", answer=writing, model="openai:mock")
    task.finish()
    assert {"extractor", "summarizer"} <= {job.role for _, job, _ in task.requests}
    assert [job.id for _, job, request in task.requests if "Leases" in request.user] == []


def test_the_report_is_in_the_language_of_the_draft():
    task = scenario("# 简报\n\n2023年营业收入为4.126亿美元。2023年订单金额为3.1亿美元。\n")
    task.finish()
    assert task.run.report.markdown.startswith("# 来源核对：简报\n\n**2 个数字：1 个相符，0 个不符，1 个未找到。**")


def test_the_report_puts_what_needs_a_look_first_and_the_workbook_keeps_text_as_text():
    saved(scenario(f"{RIGHT}{STALE}=HYPERLINK(A) stood at $310 million in 2023.\n"))
    report = Path("out/report.md").read_text()
    assert "**3 figures: 1 matched, 1 different, 1 not found.**" in report
    headings = [line for line in report.splitlines() if line.startswith("### ")]
    assert headings[:3] == ["### Different (1)", "### Not found (1)", "### Matched (1)"]
    header, *cells = openpyxl.load_workbook("out/facts.xlsx")["Tie-out"].values
    listed = [dict(zip(header, row, strict=True)) for row in cells]
    assert [row["status"] for row in listed] == STATUSES
    assert [listed[1][name] for name in ("value", "against_value", "against_file")] == [64.8e6, 68.4e6, "accounts.md"]
    assert listed[2]["quote"].startswith("=HYPERLINK")
    with zipfile.ZipFile("out/facts.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
