import pytest

from swarm.state.document import Span
from swarm.state.period import parse
from swarm.state.text.times import find_periods, period_of, supports
from swarm.state.text.tokens import normalise


@pytest.mark.parametrize(
    ("header", "period"),
    [
        ("Fiscal 2023", "2023"),
        ("Q4 FY23", "2023-Q4"),
        ("first half of 2023", "2023-H1"),
        ("1 July 2023", "2023-07-01"),
        ("Three Months Ended July 1, 2023", "2023-07-01/3M"),
        ("39 Weeks Ended July 1, 2023", "2023-07-01/9M"),
        ("Year Ended December 31, 2023", "2023"),
        ("Year Ended February 3, 2024", "2024-02-03/12M"),
        ("2023 年 1-3 月", "2023-Q1"),
        ("2023年前三季度", "2023-09-30/9M"),
        ("二〇二三年末", "2023-12-31"),
        ("2023 and 2022", None),
        ("2000 tonnes", None),
    ],
)
def test_a_header_has_one_spelling_and_supports_it(header, period):
    assert period_of(header) == parse(period)
    assert period is None or supports(header, parse(period))


def test_a_second_year_takes_the_shape_of_the_first():
    text = "the six months ended June 30, 2023 and 2022"
    assert [period.code for _, period in find_periods(text, Span(0, len(text)))] == ["2023-06-30/6M", "2022-06-30/6M"]


def test_an_unnamed_year_needs_words_that_lead_to_it():
    assert supports("2023 was better than last year", parse("2022"))
    assert not supports("2023 was good", parse("2022"))


def test_a_fiscal_quarter_is_not_taken_for_a_calendar_one():
    assert parse("2023").is_same(parse("2023-12-31/12M"))
    assert not parse("2023-Q1").is_same(parse("2023-03-31/3M"))


def test_labels_fold_typing_but_not_meaning():
    assert normalise("The  Company’s R&D") == normalise("companys r and d")
    assert normalise("營業 收入：") == "营业收入"
    assert normalise("Class A shares") != normalise("Class shares")


@pytest.mark.parametrize("header", ["2019 £m", "2019 US$'000", "2019 $", "2019 %", "2019 RMB’Million"])
def test_a_year_above_its_unit_is_a_year(header):
    assert period_of(header).code == "2019"
