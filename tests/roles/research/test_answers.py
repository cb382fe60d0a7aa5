"""Which figures answer a question, and when none does."""

import pytest

from tests.roles.research.reports import ask


@pytest.mark.parametrize(
    ("folder", "question", "values"),
    [
        ("alder", "What was Alder's revenue in Q1 2023?", [714]),
        ("alder", "what was revenue in the second quarter of 2023", [754]),
        ("alder", "What was revenue in Q3 2022?", [638]),
        ("alder", "What were net sales in the latest quarter?", [818]),
        ("alder", "What was revenue in the quarter ended March 31, 2023?", [754]),
        ("alder", "What was revenue in the last two quarters?", [818, 754]),
        ("alder", "What was the revenue booked by Alder in Q2 2023?", [754]),
        ("alder", "What were pump sales in the latest quarter, against the same quarter last year?", [570, 450]),
        ("alder", "What was the revenue of the valves segment in Q3 2023?", [248]),
        ("alder", "How much did Alder invest in R&D in Q3 2023?", [62]),
        ("alder", "What was SG&A in Q3 2023?", [124]),
        ("alder", "What percentage of net sales was R&D in Q3 2023?", [818, 62]),
        ("alder", "最近一个季度的净利润是多少？", [133]),
        ("rivals", "What was Birch's revenue in the latest quarter?", [1270]),
        ("cash", "What were total assets at September 30, 2023?", [2400]),
        ("cash", "What was operating cash flow in the Q3 2023 10-Q?", [640]),
        ("bulletins", "青川市2022年的GDP是多少？", [82000]),
        ("bulletins", "白河2023年的地区生产总值是多少？", [45500]),
        ("bulletins", "2023年全国粮食产量是多少？", [690_000_000]),
    ],
)
def test_a_plain_question_gets_its_figures_and_no_others(folder, question, values):
    assert ask(folder, question) == (values, [])


@pytest.mark.parametrize(
    ("folder", "question", "values"),
    [
        ("alder", "How have net sales changed over time?", {714, 754, 818, 574, 602, 638}),
        ("rivals", "What was the revenue of Alder and Birch in the latest quarter?", {818, 1270}),
        ("bulletins", "青川市历年的地区生产总值", {82000, 86100}),
        ("bulletins", "2023年青川市和全国的粮食产量分别是多少？", {330_000, 690_000_000}),
    ],
)
def test_a_series_or_a_comparison_has_every_member(folder, question, values):
    found, missing = ask(folder, question)
    assert (set(found), missing) == (values, [])


@pytest.mark.parametrize(
    ("folder", "question", "reason"),
    [
        ("alder", "What was Cedar's revenue in Q1 2023?", 'No source is about "Cedar".'),
        ("alder", "what was cedar revenue in q1 2023", 'No figure was found for "cedar revenue".'),
        ("alder", "What was revenue in Q1 2019?", 'No figure for "revenue" was found for "Q1 2019".'),
        ("alder", "What was revenue in 2023?", 'No figure for "revenue" was found for "2023".'),
        ("alder", "What was turbine revenue in Q1 2023?", 'No figure was found for "turbine revenue".'),
        ("alder", "Why did turbine revenue fall?", 'No figure was found for "turbine revenue".'),
        ("alder", "Explain the revenue in Peru.", 'No figure was found for "revenue peru".'),
        ("alder", "What was adjusted net income?", 'No figure was found for "adjusted net income".'),
        ("alder", "What was the operating margin?", 'No figure was found for "operating margin".'),
        ("alder", "How many pumps were there in Q1 2023?", 'No figure was found for "pumps".'),
        ("cash", "What was free cash flow?", 'No figure was found for "free cash flow".'),
        ("bulletins", "黑山市2023年的地区生产总值是多少？", "没有关于“黑山市”的来源。"),
        ("bulletins", "白河市2022年的地区生产总值是多少？", "未找到“2022年”的“地区生产总值”。"),
        ("bulletins", "白河市2023年的粮食产量是多少？", "未找到“粮食产量”的数字。"),
    ],
)
def test_a_near_miss_is_no_answer(folder, question, reason):
    assert ask(folder, question) == ([], [reason])


def test_half_an_answer_names_the_other_half():
    values, missing = ask("alder", "What was the revenue of Alder and Cedar in Q3 2023?")
    assert (values, missing) == ([818], ['No source is about "Cedar".'])


def test_the_year_to_date_does_not_pass_for_a_quarter():
    values, missing = ask("cash", "What was operating cash flow in Q3 2023?")
    assert (values, missing) == ([640], ['For "Q3 2023", "operating cash flow" is stated only for the year to date.'])


def test_a_part_does_not_pass_for_the_whole():
    values, missing = ask("cash", "What was debt at September 30, 2023?")
    assert (values, missing) == ([1100], ['No figure is labelled "debt". Those shown are the nearest.'])


def test_a_breakdown_has_the_whole_first_and_then_its_parts():
    values, _ = ask("alder", "What was the breakdown of net sales in Q3 2023?")
    assert values[0] == 818
    assert {570, 248} <= set(values)


def test_a_topic_without_figures_does_not_hide_one_with_them():
    values, missing = ask("alder", "For Q3 2023, compare net income with the hiring strategy discussed.")
    assert values[0] == 133
    assert not any("net income" in sentence for sentence in missing)
