"""Documents that trip up naive tools, from their bytes to the result."""

import csv
import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
from openpyxl import Workbook

from swarm.export import folder
from swarm.protocol import Files
from tests.coordinator.scenario import Scenario
from tests.roles.reader.pdf_builder import Sheet


def audit(*texts, suffix="md"):
    return Scenario({f"{n}.{suffix}": text for n, text in enumerate(texts)}).finish()


def table(*rows):
    header, *body = (f"| {row} |" for row in rows)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *body]) + "\n"


def values(result):
    return [fact.value for fact in result.facts]


def severities(result):
    return [finding.severity for finding in result.findings]


def test_growth_at_constant_prices_is_another_basis():
    text = "# {0}年统计公报\n\n{0}年全市实现地区生产总值{1}亿元{2}。"
    result = audit(text.format(2023, "17421.40", ""), text.format(2024, "18500.81", "，按不变价格计算，比上年增长4.5%"))
    assert (len(result.facts), result.findings) == (3, ())
    one_sentence = "地区生产总值由上年的17421.40亿元增加到18500.81亿元，{}增长4.5%。"
    assert severities(audit(one_sentence.format("按不变价格计算，"))) == []


def test_a_restated_segment_is_a_warning_that_shows_both_with_pages():
    def report(year, *rows):
        head = f"Orvane Corporation Annual Report {year}\n\nSegment revenue (in millions)\n\n"
        return "Contents\n\f" + head + f"Segment\t{year}\t{year - 1}\n" + "\n".join(rows) + "\n"

    earlier = report(2022, "Cloud\t$75,251\t$60,080", "Devices\t59,655\t54,093", "Office\t63,364\t53,915")
    later = report(2023, "Cloud\t$87,907\t$74,965", "Devices\t54,734\t59,655", "Office\t69,274\t63,364")
    [finding] = audit(earlier, later, suffix="txt").findings
    assert (finding.severity, [(e.text[-6:], e.page) for e in finding.evidence]) == (
        "warning",
        [("75,251", 2), ("74,965", 2)],
    )
    assert "[S1] p. 2" in finding.message
    assert "[S2] p. 2" in finding.message


def test_parts_that_miss_their_total_by_rounding_are_no_finding():
    rows = ("Region | 2023", "North | 10.4", "South | 20.4", "West | 30.4")
    assert audit(table(*rows, "Total | 61.3")).checks.passed == 1
    assert severities(audit(table(*rows, "Total | 62.2"))) == ["error"]


@pytest.mark.parametrize("column", ["Average price", "Interest rate (%)", "Price per unit"])
def test_a_column_of_prices_rates_or_averages_is_not_summed(column):
    result = audit(table(f"Lot | Units | {column}", "First | 100 | 4.20", "Second | 300 | 5.10", "Total | 400 | 4.88"))
    assert (result.findings, result.checks.passed >= 1) == ((), True)


@pytest.mark.parametrize(
    "rows",
    [
        ("Item | 2023", "Goods | 700", "of which exports | 250", "Services | 300", "Total | 1,000"),
        ("项目 | 2023年", "商品 | 700", "其中：出口 | 250", "服务 | 300", "合计 | 1,000"),
    ],
)
def test_of_which_rows_are_not_added_twice(rows):
    result = audit(table(*rows))
    assert (result.findings, result.checks.passed >= 1) == ((), True)


@pytest.mark.parametrize(
    ("caption", "rows", "scale"),
    [
        (
            "(in millions, except per share amounts)",
            ("| 2023", "Net income | $412", "Earnings per share | $2.46"),
            10**6,
        ),
        ("单位：万元", ("项目 | 2023年", "净利润 | 412", "基本每股收益（元） | 2.46"), 10**4),
    ],
)
def test_a_captions_scale_is_applied_and_not_to_per_share_rows(caption, rows, scale):
    assert values(audit(f"{caption}\n\n{table(*rows)}")) == [412 * scale, Decimal("2.46")]


def test_split_cells_spanned_headers_and_dashes_give_the_right_value_in_the_right_column():
    page = """<table><tr><td><td colspan=3>2023<td colspan=3>2022
        <tr><td>Gain<td>$<td>(1,200<td>)<td>$<td>—<td>
        <tr><td>Margin<td><td>12.5<td>%<td><td>9.1<td>%</table>"""
    found = [(f.subject, f.period, f.value, f.unit) for f in audit(page, suffix="html").facts]
    assert [row[:3] for row in found[:2]] == [("Gain", "2023", -1200), ("Gain", "2022", 0)]
    assert found[2:] == [("Margin", "2023", Decimal("12.5"), "%"), ("Margin", "2022", Decimal("9.1"), "%")]


def test_a_note_mark_is_neither_a_value_nor_a_digit():
    result = audit(table("| 2023 | 2022", "Order intake1 | 532.0(2) | 498.5", "Backlog | 910.2 | 870.0"))
    assert (result.facts[0].subject, values(result)[:2], len(result.facts)) == (
        "Order intake",
        [532, Decimal("498.5")],
        4,
    )


@pytest.mark.parametrize(
    ("words", "found"), [("increased by 5%", []), ("increased by 15%", ["error"]), ("decreased by 5%", ["error"])]
)
def test_a_change_a_new_value_and_an_old_one_are_checked_against_each_other(words, found):
    result = audit(f"Sales {words} to $21.0 million from $20.0 million.")
    assert (severities(result), result.numbers.unchecked) == (found, 0)


def test_other_lengths_of_period_and_other_companies_do_not_conflict():
    periods = (
        "Revenue was $4.2 million for the three months ended September 30, 2023. "
        "Revenue was $11.9 million for the nine months ended September 30, 2023."
    )
    assert (len(audit(periods).facts), audit(periods).findings) == (2, ())
    report = "# {} Inc. Annual Report 2023\n\nRevenue was ${} million in 2023."
    assert severities(audit(report.format("Orvane", 4.2), report.format("Pellam", 4.7))) == []
    assert severities(audit(report.format("Orvane", 4.2), report.format("Orvane", 4.7))) == ["error"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Sales were 1.234,5 tonnes, and stock was 1,075 tonnes.", ["1234.5", "1.075"]),
        ("Sales were 1 234,5 tonnes.", ["1234.5"]),
        ("Stock was 1,075 tonnes.", ["1075"]),
        ("毛利率为１２．５％，提高2个百分点。", ["12.5", "2"]),
        ("出口占三成。", ["30"]),
        ("The spread was 25 bps.", ["25"]),
    ],
)
def test_numbers_are_read_as_the_document_writes_them(text, wanted):
    assert values(audit(text)) == list(map(Decimal, wanted))


def test_a_table_over_a_page_break_is_one_table():
    sheet = Sheet()
    sheet.y = 640
    sheet.row("Site", "2023", "2022")
    for name in ("Ayr", "Bude", "Cork", "Deal", "Ely"):
        sheet.row(name, "111", "101")
    sheet.new_page()
    sheet.y = 72
    for row in [("Frome", "111", "101"), ("Goole", "111", "101"), ("Total", "797", "707")]:
        sheet.row(*row)
    [finding] = audit(sheet.data(), suffix="pdf").findings
    assert [evidence.page for evidence in finding.evidence] == [1] * 5 + [2] * 3


def test_two_columns_are_read_in_order_and_a_hyphenated_word_is_joined():
    sheet, filler = Sheet(), ["the season went on much as it had begun and"] * 7
    sheet.lines(
        *filler, "the books were closed. In that year our total reve-", "nue was $4.2 million in 2023, as had been"
    )
    sheet.y = 130
    sheet.lines(
        "planned. Net profit was $1.1 million in 2023 and", *filler, "that was the end of it for the year.", x=320
    )
    first, second = audit(sheet.data(), suffix="pdf").facts
    assert "revenue was $4.2 million in 2023, as had been planned." in first.evidence[0].quote
    assert second.subject == "Net profit"


def test_sources_that_cannot_be_read_are_named_with_their_cause_and_the_others_go_on():
    locked = Sheet(encrypt="secret")
    locked.lines("Sales were 5.")
    sources = {"locked.pdf": locked.data(), "empty.pdf": b"", "torn.pdf": b"%PDF-1.4 torn", "a.md": "Sales were $5."}
    result = Scenario(sources).finish()
    causes = [("locked.pdf", "password"), ("empty.pdf", "empty"), ("torn.pdf", "damaged")]
    assert [
        name in gap.message and cause in gap.message for gap, (name, cause) in zip(result.gaps, causes, strict=True)
    ] == [True] * 3
    assert values(result) == [5]


def test_a_formula_or_a_script_stays_text():
    run = Scenario({"a.csv": "Item,2023\n=cmd(),11\n<script>,12\n"})
    folder.save(Path("out"), run.finish(), Files(report="", config="", documents={}), {})
    with Path("out/facts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert any("cmd" in cell for row in rows for cell in row)
    assert not [cell for row in rows for cell in row if cell.startswith("=")]
    assert "<script" not in run.run.report.markdown


def test_bulletins_in_one_file_are_dated_by_the_year_that_each_opens_with():
    bulletin = "{1}年3月20日\n\n{0}年，全市经济稳中有进。\n\n一、农业\n\n全年粮食产量{2}万吨。\n\n"
    result = audit(
        "某市2021年统计公报\n\n" + bulletin.format(2021, 2022, 98.5) + bulletin.format(2022, 2023, 99.7), suffix="txt"
    )
    assert ([fact.period for fact in result.facts], result.findings) == (["2021", "2022"], ())


def test_a_formula_with_no_saved_value_is_a_gap():
    book, file = Workbook(), io.BytesIO()
    for row in (["Item", 2023], ["Tools", 30], ["Toys", 12], ["Total", "=SUM(B2:B3)"]):
        book.active.append(row)
    book.save(file)
    result = audit(file.getvalue(), suffix="xlsx")
    assert ([gap.kind for gap in result.gaps], result.findings, result.facts[0].evidence[0].cell) == (
        ["unread_part"],
        (),
        "B2",
    )
    assert result.completeness < 1


def test_a_finding_on_numbers_from_ocr_is_a_warning():
    run = Scenario({"a.md": table("Item | 2023", "Tools | 30", "Toys | 12", "Total | 45")})
    sent = run.until("reader")
    document = json.loads(run.reply(sent).reply.data) | {"page_starts": [0], "ocr_pages": [1]}
    run.tell(run.success(sent, json.dumps(document).encode()))
    [finding] = run.finish().findings
    assert (finding.severity, "p. 1 (OCR)" in finding.message) == ("warning", True)


@pytest.mark.parametrize(("rows", "total"), [(3, "6,000 | 200 | 30.0"), (2, "10,000 | 150 | 66.7")])
def test_a_column_that_is_an_average_under_any_name_is_not_summed(rows, total):
    lines = {
        3: ["A | 1,000 | 50 | 20.0", "B | 3,000 | 100 | 30.0", "C | 2,000 | 50 | 40.0"],
        2: ["A | 1,000 | 50 | 20.0", "B | 9,000 | 100 | 90.0"],
    }
    result = audit(table("Store | Sales | Orders | Basket", *lines[rows], f"Total | {total}"))
    assert (result.findings, result.checks.passed) == ((), 2)
