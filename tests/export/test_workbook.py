"""facts.xlsx, as a program that reads workbooks sees it."""

import random
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

import swarm
from swarm.export import workbook
from swarm.state.decisions import Decision
from tests.coordinator.scenario import Scenario
from tests.export.saved_pages import TWO_SUMS, saved


def cells(values):
    workbook.write(Path("a.xlsx"), workbook.Sheet("A", {"a": 9}, ({"a": value} for value in values)))
    return openpyxl.load_workbook("a.xlsx")["A"]["A"][1:]


def test_it_has_the_facts_and_the_findings_with_their_decisions():
    first, second = Scenario({"a.md": TWO_SUMS}).finish().findings
    saved({"a.md": TWO_SUMS}, decisions=[Decision(finding=second.id, verdict="dismissed", note="=1+1")])
    book = openpyxl.load_workbook("out/facts.xlsx")
    facts, findings = ([dict(zip(next(s.values), row, strict=True)) for row in list(s.values)[1:]] for s in book)
    assert [(row["period"], row["value"]) for row in facts[:2]] == [("2023", 30), ("2022", 20)]
    meaning = [facts[0][column] for column in ("kind", "period_start", "period_end", "period_assumed")]
    assert meaning == ["level", "2023-01-01", "2023-12-31", False]
    assert facts[0]["measure"] in facts[0]["subject"]
    assert [(row["message"], row["decision"], row["note"]) for row in findings] == [
        (first.message, None, None),
        (second.message, "dismissed", "=1+1"),
    ]
    assert [(s.title, s.freeze_panes, s.auto_filter.ref) for s in book] == [
        ("Facts", "A2", "A1:AH7"),
        ("Findings", "A2", "A1:N3"),
    ]
    assert book["Facts"].column_dimensions["C"].width == 44


def test_a_number_that_excel_would_round_keeps_its_digits_as_text():
    written = ["-0.57", "123456789012345", "4.2E+21", "1234567890123456", "0.1234567890123456", "1E+400", "0"]
    found = [cell.value for cell in cells(map(Decimal, written))]
    assert found == [-0.57, 123456789012345, 42 * 10**20, *written[3:5], "1" + "0" * 400, 0]


def test_any_text_comes_back_as_that_text():
    rng, pieces = (
        random.Random(0),
        ["=", "+", "@", "<r>", "</r>", "&amp;", "]]>", " ", "\n", "_x000D", "_", "7", "😀", "收"],
    )
    texts = ["=1+1", "#N/A", "TRUE", "007", *("".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(300))]
    assert [(cell.data_type, unescape(cell.value)) for cell in cells(texts)] == [("s", text) for text in texts]


def test_what_no_cell_can_hold_is_marked():
    odd, long = (cell.value for cell in cells(["a\x00\x1b\ud800\uffffb", "x" + "😀" * 20_000]))
    assert odd == "a" + "\ufffd" * 4 + "b"
    assert long == "x" + "😀" * 16_382 + "…"


def test_saving_never_replaces_a_source():
    Path("report.html").write_text("<p>Sales were $5 in 2023.")
    with pytest.raises(swarm.UsageError, match=r"report\.html is a source"):
        swarm.run("report.html", out=".")
    assert Path("report.html").read_text() == "<p>Sales were $5 in 2023."
