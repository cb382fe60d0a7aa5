"""Taking a question apart."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from swarm.roles.research.answers import MAX_FACTS
from swarm.roles.research.answers.asked_periods import when_of
from tests.roles.research.reports import SOURCES, ask

QUICK = settings(max_examples=200, deadline=None, database=None)
PIECES = [
    *("What was", "how many", "why", "compare", "with", "and", "of", "by segment", "Alder's", "Cedar", "revenue"),
    *("net income", "R&D", "SG&A", "this expense", "share", "Q1", "Q4 2023", "Q9", "2023", "0000", "FY99", "H2"),
    *("February 30, 2023", "latest quarter", "last year", "last 0 years", "past two quarters", "over time", "since"),
    *("to", "previous quarter", "year to date", "10-Q", "青川市", "全国", "的", "和", "第四季度", "最近三年", "同比"),
    *("2022至2023年", "生产总值", "增长", "占", "?", ",", "'", "(", "{}", "%", "\\", "\n", "İ", "²"),
]


@pytest.mark.parametrize(
    ("question", "periods"),
    [
        ("sales in Q1 2023", ["2023-Q1"]),
        ("sales in Q1 and Q2 2023", ["2023-Q1", "2023-Q2"]),
        ("In 2023, sales in the third quarter", ["2023-Q3"]),
        ("sales at june 30, 2023", ["2023-06-30"]),
        ("2022和2023年的收入", ["2022", "2023"]),
        ("2023年第二季度的收入", ["2023-Q2"]),
        ("Wie hoch war der Umsatz im ersten Quartal 2023?", ["2023-Q1"]),
        ("notes due 2031", []),
    ],
)
def test_the_periods_that_a_question_names(question, periods):
    assert [str(asked.period) for asked in when_of(question)[0].periods] == periods


@pytest.mark.parametrize("words", ["over time", "across the quarters", "in each year", "历年", "走势"])
def test_words_that_ask_for_a_series(words):
    when, rest = when_of(f"sales {words}")
    assert when.series
    assert rest.split() in (["sales"], ["sales", "in"])


@seed(6)
@QUICK
@given(
    st.integers(1990, 2049),
    st.integers(1, 4),
    st.sampled_from(["Q{n} {year}", "q{n} {year}", "{year} Q{n}", "the {word} quarter of {year}", "{year}年第{n}季度"]),
    st.sampled_from(["What were sales in {}?", "For {}, what were sales?", "{} sales"]),
)
def test_a_quarter_is_found_however_it_is_written(year, n, form, frame):
    word = ("first", "second", "third", "fourth")[n - 1]
    when, rest = when_of(frame.format(form.format(year=year, n=n, word=word)))
    assert [str(asked.period) for asked in when.periods] == [f"{year}-Q{n}"]
    assert "sales" in rest
    assert not any(map(str.isdigit, rest))


@seed(6)
@QUICK
@given(
    st.sampled_from(sorted(SOURCES)),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=9),
    st.sampled_from([" ", ""]),
)
def test_any_question_gets_figures_or_a_reason(folder, pieces, joint):
    values, missing = ask(folder, joint.join(pieces))
    assert values or missing
    assert len(values) <= MAX_FACTS
