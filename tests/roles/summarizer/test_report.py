"""The report and facts.csv, as their readers' programs see them."""

import csv
import re
from decimal import Decimal
from pathlib import Path

import lxml.html
import pytest
from markdown_it import MarkdownIt

from swarm.export import folder
from swarm.protocol import Files
from tests.coordinator.scenario import Scenario
from tests.processes import long_report

HOSTILE = [
    "=cmd|' /C calc'!A0",
    "@SUM(A)",
    "+plus",
    "<script>alert()</script>",
    "[click](javascript:x) ![i](x.png) *bold* `code` a|b",
    "营业收入",
]


def audited(sources, fields=(), **settings):
    run = Scenario(sources, fields, **settings)
    return run.finish(), run.run.report.markdown


def page(markdown):
    return lxml.html.fromstring(MarkdownIt("commonmark").enable("table").render(markdown))


def csv_rows(result):
    folder.save(Path("out"), result, Files(report="", config="", documents={}), {})
    with Path("out/facts.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def hostile():
    rows = "".join(f'"{label}",-{n + 11}\n' for n, label in enumerate(HOSTILE))
    return audited({"<b>x\x1b[2J.csv": f"Item,2023\n{rows}"}, ["<img src=x> 2023"])


def test_the_report_leads_with_findings_and_ends_with_sources():
    _, markdown = audited({"a.md": long_report(9)}, ["Aaab drivers 2023", "dividend 2023"])
    sections = [heading.text for heading in page(markdown).iter("h2")]
    assert sections == ["Findings", "Required fields", "Key facts", "Bases", "Gaps", "Coverage", "Sources"]
    assert "- [S1] Depot survey, a.md, accessed 2025-01-02" in markdown
    assert "| dividend 2023 | missing |" in markdown
    assert "marked for review" in markdown


def test_cited_lists_exactly_the_facts_in_the_tables_with_required_fields_first():
    result, markdown = audited({"a.md": long_report(9)}, ["Aaab drivers 2023"], report={"key_facts": 5})
    by_id = {fact.id: fact for fact in result.facts}
    shown = []
    for table in list(page(markdown).iter("table"))[:-1]:
        header = [cell.text for cell in table.iter("th")]
        rows = [dict(zip(header, (cell.text_content() for cell in row), strict=True)) for row in table.find("tbody")]
        shown += [(row["Subject"], row["As printed"]) for row in rows]
        assert all(re.match(r"\[S1]", row["Where"]) for row in rows)
    assert sorted(shown) == sorted((by_id[i].subject, by_id[i].evidence[0].text) for i in result.cited)
    assert (len(shown), by_id[result.cited[0]].value) == (1 + 3 + 2 + 5, 101)


def test_key_facts_come_from_every_source():
    result, _ = audited({"a.md": long_report(5), "b.md": "Profit was $1 million in 2023."}, report={"key_facts": 2})
    assert [fact.evidence[0].source for fact in result.facts if fact.id in result.cited[-2:]] == ["S1", "S2"]


def test_text_from_a_source_or_a_user_stays_text_in_the_report(hostile):
    result, markdown = hostile
    rendered = page(markdown)
    assert not {"script", "img", "a", "b", "em", "code"} & {element.tag for element in rendered.iter()}
    assert "\x1b" not in markdown
    assert len(result.facts) == len(HOSTILE)
    assert {fact.subject for fact in result.facts} <= {cell.text_content() for cell in rendered.iter("td")}


def test_the_csv_is_utf8_for_excel_with_numbers_as_numbers_and_no_formula(hostile):
    rows = csv_rows(hostile[0])
    assert Path("out/facts.csv").read_bytes().startswith(b"\xef\xbb\xbfid,entity,")
    assert [Decimal(row.pop("value")) for row in rows] == [-11 - n for n in range(len(HOSTILE))]
    assert not [text for row in rows for text in row.values() if text.startswith(("=", "+", "-", "@"))]
    assert (rows[0]["quote"][:5], rows[-1]["subject"]) == ("'=cmd", "营业收入")


def test_the_csv_marks_disputed_facts_and_keeps_a_range_from_becoming_a_date():
    text = "Revenue was $4.2 million in 2023. Revenue was $4.8 million in 2023. Delivery takes 3-5 days."
    rows = csv_rows(audited({"a.md": text})[0])
    assert [row["finding"] for row in rows] == ["error", "error", ""]
    assert (rows[2]["value"], rows[2]["value_to"]) == ("3", "5")
    assert not re.fullmatch(r"\d+-\d+", rows[2]["text"])


def test_every_number_is_agreed_disputed_or_unchecked_by_page():
    table = "Item\t2023\t2022\nTools\t30\t20\nToys\t12\t11\nTotal\t45\t31\n"
    result, markdown = audited({"a.txt": f"We have 7 depots.\n\fNothing here.\n\f{table}"})
    assert [(p.page, p.agreed, p.disputed, p.unchecked) for p in result.pages] == [(1, 0, 0, 1), (3, 3, 3, 0)]
    assert "| [S1] | 3 | 3 | 3 | 0 |" in markdown
    statuses = {row["text"]: row["status"] for row in csv_rows(result)}
    assert (statuses["7"], statuses["31"], statuses["45"]) == ("unchecked", "agreed", "disputed")
