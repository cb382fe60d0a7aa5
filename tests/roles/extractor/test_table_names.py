import pytest

from swarm.roles.extractor.table import table_candidates
from tests.roles.extractor.table_samples import claims, table


def named(rows, caption=""):
    return [(found.text, found.claim.subject, found.claim.period) for found in table_candidates(table(rows, caption))]


def test_a_measure_in_the_corner_names_the_rows_down_to_their_total():
    found = claims("Revenue|2024\nCoast|610\nInland|420\nTotal|1,030\nRoyalties paid|75")
    subjects = [claim.subject for claim in found.values()]
    assert subjects == ["Revenue: Coast", "Revenue: Inland", "Revenue", "Royalties paid"]


def test_a_corner_that_is_no_measure_names_nothing():
    assert claims("Region|2024\nCoast|610\nInland|420")["610"].subject == "Coast"


def test_a_quarter_with_a_short_year_is_a_period():
    found = named("|Q3-22|Q4 22|Fiscal Year 2022\nDues|11|12|45")
    assert found == [("11", "Dues", "2022-Q3"), ("12", "Dues", "2022-Q4"), ("45", "Dues", "2022")]


ROLLED = "|2024|2023\nReserve at beginning of year|{}|310\nAdditions|25|40\nReserve at end of year|375|350"


def test_an_opening_balance_is_the_closing_one_of_the_year_before():
    assert named(ROLLED.format(350))[:2] == [
        ("350", "Reserve at end of year", "2023"),
        ("310", "Reserve at end of year", "2022"),
    ]


def test_a_restated_opening_balance_keeps_its_name_and_year():
    assert named(ROLLED.format(348))[0] == ("348", "Reserve at beginning of year", "2024")


def test_a_row_of_units_keeps_the_periods_of_the_columns():
    found = claims("|2024|2023\n|£m|£m\nProfit|610|420\n|pence|pence\nEarnings per share|12.5|8.4")
    assert [(found[text].period, found[text].unit) for text in ("12.5", "8.4")] == [
        ("2024", "pence"),
        ("2023", "pence"),
    ]


def test_a_row_of_units_may_have_a_label_or_be_one_of_counts():
    found = claims(
        "|2024|2023\n|$000|$000\nProfit|610|420\n|No.|No.\nShares|7,100|7,000\nPer share|Cents|Cents\nBasic|8.6|6.0"
    )
    assert [(found[text].period, found[text].unit, float(found[text].value)) for text in ("7,000", "8.6")] == [
        ("2023", None, 7000),
        ("2024", "cent", 8.6),
    ]


def test_a_column_of_notes_stays_one_under_a_row_of_units():
    found = claims("|Notes|2024|2023\nProfit|5|610|420\n||Cents|Cents\nBasic|7|8.6|6.0\nDiluted|7|8.5|5.9")
    assert "7" not in found
    assert (found["8.5"].period, found["5.9"].period) == ("2024", "2023")


@pytest.mark.parametrize(("header", "period"), [("|%|%", None), ("|£m|%", "2024")])
def test_columns_under_one_unit_do_not_share_the_period_of_the_report(header, period):
    found = claims(f"{header}\nReturn|8.3|10.2", "# Alder plc annual report 2024\n\n## Key figures")
    assert [claim.period for claim in found.values()] == [period, period]


def test_the_corner_dates_a_year_under_a_heading_for_several_columns():
    found = named("|Pumps|Valves\nFor the six months ended June 30,|2025|2025\nDues|11|12")
    assert [period for _, _, period in found] == ["2025-06-30/6M"] * 2
