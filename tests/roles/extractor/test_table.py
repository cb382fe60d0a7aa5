from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.roles.extractor.table import table_candidates
from swarm.roles.verifier import verify
from swarm.state.text.quantities import scale_of, unit_of
from swarm.state.text.times import supports
from swarm.state.work import VerifyInput
from tests.roles.extractor.table_samples import candidates, claims, table, table_in


def test_a_figure_is_labelled_from_its_row_column_and_caption():
    unit = table("|2024|2023\nRevenue|$1,250|$1,100\nRoyalties (1)|(75)|—", "(in millions)")
    found = candidates(unit)
    royalties = found["(75)"]
    assert (royalties.claim.subject, royalties.claim.period) == ("Royalties", "2024")
    assert (royalties.claim.value, royalties.claim.step, royalties.claim.unit) == (-75_000_000, 1_000_000, "USD")
    assert royalties.scale_from.of(unit.text) == "in millions"
    assert royalties.unit_from.of(unit.text) == "$"
    assert found["—"].claim.value == 0
    assert list(found) == ["$1,250", "$1,100", "(75)", "—"]


@pytest.mark.parametrize(
    "spanning",
    [
        "|Three months ended June 30,||Six months ended June 30,|",
        "||Three months ended June 30,||Six months ended June 30,",
    ],
)
def test_a_spanning_header_reaches_all_its_columns(spanning):
    found = claims(f"{spanning}\n|2024|2023|2024|2023\nRevenue|11|12|13|14")
    assert [c.period for c in found.values()] == ["2024-06-30/3M", "2023-06-30/3M", "2024-06-30/6M", "2023-06-30/6M"]


def test_a_sign_in_a_cell_of_its_own_does_not_shift_the_column():
    found = candidates(
        table_in(
            "t.html",
            "<table><tr><td></td><td colspan=2>2024</td><td colspan=2>2023</td></tr>"
            "<tr><td>Hardware</td><td>$</td><td>310</td><td>$</td><td>290</td></tr>"
            "<tr><td>Software</td><td colspan=2>45</td><td colspan=2>41</td></tr></table>",
        )
    )
    assert [(c.claim.value, c.claim.period, c.claim.unit) for c in found.values()] == [
        (310, "2024", "USD"),
        (290, "2023", "USD"),
        (45, "2024", "USD"),
        (41, "2023", "USD"),
    ]


def test_a_header_lower_down_takes_over():
    found = claims("|2024|2023\nRevenue|15|14\n|2022|2021\nRevenue|13|12")
    assert [claim.period for claim in found.values()] == ["2024", "2023", "2022", "2021"]


def test_periods_may_run_down_the_rows():
    found = candidates(table_in("t.csv", "Year,Revenue,Staff\n2023,410,35\n2024,520,38\n"))
    assert [(c.claim.subject, c.claim.period) for c in found.values()] == [
        ("Revenue", "2023"),
        ("Staff", "2023"),
        ("Revenue", "2024"),
        ("Staff", "2024"),
    ]


@pytest.mark.parametrize(
    ("rows", "printed"),
    [
        ("|Note|2024\nStock|7|310\nDebtors|8|95", ["310", "95"]),
        ("Order ID|Buyer|Amount\n10441|Birch|310\n10442|Alder|95", ["310", "95"]),
        ("Mill|Founded|Output\nBirch|1987|310\nAlder|2004|95", ["310", "95"]),
        ("Days late|1-30|31-60|Total\nInvoices|310|95|405", ["310", "95", "405"]),
        ("|2024|2023\nCrates|2010|1950", ["2010", "1950"]),
        ("Contents|\nLetter|1\nResults|4\nRisks|9\nAccounts|12", []),
    ],
)
def test_years_ids_notes_and_pages_are_not_quantities(rows, printed):
    assert list(claims(rows)) == printed


def test_different_things_get_different_subjects():
    found = claims("""
        |2024|Change
        Coast:||
        Net sales|70|5%
        Other|11|
        Inland:||
        Net sales|60|
        Total Inland|61|
        Net income|20|
    """)
    assert {text: claim.subject for text, claim in found.items()} == {
        "70": "Coast: Net sales",
        "5%": "Coast: Net sales change",
        "11": "Coast: Other",
        "60": "Inland: Net sales",
        "61": "Total Inland",
        "20": "Net income",
    }
    assert found["5%"].period == "2024"


def test_a_column_that_is_no_period_qualifies_the_subject_and_lowers_confidence_in_the_period():
    claim = claims("|Coast|Inland\nNet sales|70|60", "Sales by region in 2024 were as follows:")["60"]
    assert (claim.subject, claim.period, claim.confidence) == ("Net sales (Inland)", "2024", "medium")


def test_a_total_of_nothing_named_has_low_confidence():
    assert claims("|2024\nApples|3\nPears|4\nTotal|7")["7"].confidence == "low"


def test_a_basis_is_kept_apart_from_the_subject():
    claim = claims("|2024|2023 (restated)\nRevenue|15|14")["14"]
    assert (claim.subject, claim.period, claim.basis) == ("Revenue", "2023", "restated")


def test_a_year_in_a_schedule_says_when_an_amount_is_due():
    claim = claims("|Leases\n2025|40\n2026|30\nThereafter|90", "Payments due as of June 30, 2024:")["30"]
    assert (claim.subject, claim.period) == ("Payments due: Leases: 2026", "2024-06-30")


@pytest.mark.parametrize(
    ("caption", "row", "value", "unit"),
    [
        ("(in millions, except per share amounts)", "Diluted earnings per share|2.15", "2.15", "USD"),
        ("(in millions, except per share amounts)", "Dividends paid ($0.40 per share)|215", "215e6", "USD"),
        ("(in millions, except per share amounts)", "Weighted average shares|215", "215e6", None),
        ("(in millions, except share and per share data)", "Weighted average shares|215", "215", None),
        ("(dollars in millions, shares in thousands)", "Shares used in earnings per share|215", "215e3", None),
        ("(in millions)", "Number of employees|215", "215", None),
        ("(in millions)", "Gross margin (%)|21.5", "21.5", "%"),
        ("(in millions)", "Gross margin|21.5%", "21.5", "%"),
        ("(in millions)", "4.5% notes due 2031|215", "215e6", "USD"),
        ("(in millions)", "Backlog (in billions)|2.1", "2.1e9", "USD"),
    ],
)
def test_a_caption_has_its_exceptions(caption, row, value, unit):
    claim = claims(f"|2024\nRevenue|$900\n{row}", caption)[row.partition("|")[2]]
    assert (claim.value, claim.unit) == (Decimal(value), unit)


def test_a_percent_sign_at_the_head_of_a_column_holds_below_it():
    found = claims("|2024|Share\nCoast|$70|58.3%\nInland|50|41.7", "(in millions)")
    assert (found["41.7"].value, found["41.7"].unit) == (Decimal("41.7"), "%")


def test_a_row_that_calls_itself_a_percentage_keeps_its_sign_to_itself():
    found = claims("|2024\nPercentage of net sales|10%\nNet income|127", "(in millions of dollars)")
    assert (found["127"].value, found["127"].unit) == (127_000_000, "USD")


def test_a_chinese_table_has_its_scale_above_it_and_blank_items():
    found = claims(
        "项目|2024年\n一、营业收入|1,200.5\n销售费用|\n管理费用|80.2\n基本每股收益（元/股）|0.35", "单位：万元"
    )
    assert [(c.subject, c.value) for c in found.values()] == [
        ("营业收入", 12_005_000),
        ("管理费用", 802_000),
        ("基本每股收益", Decimal("0.35")),
    ]
    assert found["80.2"].unit == "CNY"


def test_a_column_of_units_lends_to_its_row():
    claim = claims("产品|单位|2024年\n水泥|万吨|31.5")["31.5"]
    assert (claim.subject, claim.value, claim.unit) == ("水泥", 315_000, unit_of("万吨"))


def test_a_number_in_a_cell_of_text_is_a_quantity_without_a_borrowed_scale():
    claim = claims("|2024\nDebtors, net of an allowance of $12 million|310", "(in thousands)")["$12 million"]
    assert (claim.value, claim.subject, claim.period) == (12_000_000, "Debtors, net of an allowance", "2024")


CELLS = st.one_of(
    st.sampled_from(
        ["", "Total", "Other", "of which: a", "合计", "Change", "Note", "(in millions)", "per share", "£m"]
    ),
    st.sampled_from(["2024", "2023", "Q1", "Balance at June 30, 2024", "n/a", "up 5% to $2 million"]),
    st.sampled_from(["$1,200", "(30)", "4.5%", "—", "12", "0", "3-5"]),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=8))
def test_any_table_gives_candidates_whose_evidence_holds(rows):
    unit = table("\n".join(["Item|A|B|C", *map("|".join, rows), "Last|1|2|3"]))
    found = table_candidates(unit)
    assert len({candidate.span for candidate in found}) == len(found)
    assert verify(VerifyInput(unit=unit, candidates=tuple(found))).objections == ()
    for candidate in found:
        assert not candidate.scale_from or scale_of(candidate.scale_from.of(unit.text))
        assert not candidate.claim.period or supports(unit.text, candidate.claim.meaning.period)


@pytest.mark.parametrize(
    ("report", "heading", "columns", "periods"),
    [
        ("2021年第一季度", "利润表", "本期发生额|上期发生额", ["2021-Q1", "2020-Q1"]),
        ("2021年第一季度", "资产负债表", "期末余额|期初余额", ["2021-03-31", "2020-12-31"]),
        ("2021年半年度", "主要数据", "本报告期末|上年度末", ["2021-06-30", "2020-12-31"]),
        ("2021年年度", "主要数据", "本报告期|上年同期", ["2021", "2020"]),
        ("2021年第三季度", "年初到报告期末利润表", "本期发生额|上期发生额", ["2021-09-30/9M", "2020-09-30/9M"]),
        ("2021年第三季度", "利润表", "本期发生额|上期发生额", [None, None]),
        ("2021年年度", "上年变动", "期末余额|期初余额", [None, None]),
    ],
)
def test_relative_columns_count_from_the_period_on_the_cover(report, heading, columns, periods):
    found = claims(f"项目|{columns}\n甲项|410|385", f"# 远山股份有限公司\n\n{report}报告\n\n## {heading}")
    assert [found["410"].period, found["385"].period] == periods


def test_the_parent_companys_own_statement_has_a_basis_of_its_own():
    assert claims("项目|2021年\n营业收入|410", "## 母公司利润表")["410"].basis == "母公司"
    assert claims("项目|2021年\n营业收入|410", "## 合并利润表")["410"].basis is None


@pytest.mark.parametrize(
    ("opening", "closing", "period"),
    [
        ("January 28, 2023", "February 3, 2024", "2024-02-03/12M"),
        ("December 31, 2023", "June 30, 2024", "2024-06-30/6M"),
        ("January 1, 2024", "December 31, 2024", "2024"),
    ],
)
def test_a_movement_belongs_to_the_time_between_its_balances(opening, closing, period):
    found = claims(f"|Amount\nBalance at {opening}|410\nNet income|55\nBalance at {closing}|465")
    assert found["55"].period == period


@pytest.mark.parametrize("caption", ["(inthousands)", "(thous.)", "(EUR thsd)"])
def test_a_scale_that_is_run_together_or_cut_short_is_lent(caption):
    assert claims("|2024\nRent|41", caption)["41"].value == 41_000


def test_a_minus_after_a_figure_is_its_sign_and_after_a_year_is_not():
    found = claims("|Amount\nRefund|62.40-\nLease|2019-")
    assert {text: str(claim.value) for text, claim in found.items()} == {"62.40-": "-62.40"}


def test_labels_may_stand_to_the_right_of_their_figures():
    found = claims("2023|2024|Shop\n410|432|Quay\n95|88|Mill")
    assert (found["88"].subject, found["88"].period) == ("Mill", "2024")


def test_a_spreadsheet_error_is_no_zero():
    assert list(claims("|2024|2023\nQuay|#DIV/0!|410\nMill|95|88")) == ["410", "95", "88"]


def test_a_line_of_metadata_does_not_name_the_total():
    assert claims("|2024\nQuay|410\nMill|95\nTotal|505", "Exported by: Ledger")["505"].subject == "Total"
