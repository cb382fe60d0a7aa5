"""A field and a short question are linked to the one figure that states them, or to none."""

import pytest

from tests.coordinator.scenario import Scenario

ACCOUNTS = """# Alder Inc. annual report 2023

## Pro forma results

| $ million | 2023 | 2021 |
|---|---|---|
| Royalties | 19 | 17 |

## Pumps segment

| $ million | 2023 | 2022 |
|---|---|---|
| Operating income | 44 | 41 |
| Warranty costs | 7 | 6 |

## Revenue by product

| $ million | 2023 | 2022 |
|---|---|---|
| Pumps | 570 | 450 |
| Industrial Valves Group (IVG) | 248 | 188 |
| Total revenue | 818 | 638 |

## Consolidated statements of operations

| $ million | 2023 | 2022 |
|---|---|---|
| Net sales | 818 | 638 |
| Research and development | (62) | (47) |
| Operating income (loss) | 162 | (15) |
| Profit for the year | 133 | 12 |

## Consolidated balance sheets

| $ million | December 31, 2023 | December 31, 2022 |
|---|---|---|
| Current assets: | | |
| Cash at bank and in hand | 95 | 81 |
| Inventories | 210 | 190 |
| Current liabilities: | | |
| Deferred revenue | 31 | 27 |
| Long-term liabilities: | | |
| Deferred revenue | 4 | 3 |

## Notes

| $ million | 2023 | 2022 | 2021 |
|---|---|---|---|
| Inventories | 9 | 8 | 5 |

Margins widened, due to lower rates and rent income of $3 million in 2023.
"""
INTERIM = "\n".join(
    [
        "# Birch Inc.\n\n| $ million | Six months ended June 30, 2023 | Six months ended June 30, 2022 |\n|-|-|-|",
        *(f"| Item {chr(98 + n // 5)}{chr(98 + n % 5)} | {700 + 13 * n} | {600 + 11 * n} |" for n in range(30)),
        "\n| $ million | 2023 | 2022 |\n|-|-|-|\n| Rent | 12 | 11 |",
    ]
)
STUDY = """# A trial of two diets

Among seniors, 59% go online. Fully 87% of graduates go online. Just 7% of voters decline to name a party.

| | Fasting (n = 40) | Control (n = 38) |
|---|---|---|
| Weight, kg | 68.8 ± 2.6 | 64.5 ± 3.4 |
| Age, median (IQR) | 41 (30–52) | 44 (31–55) |
"""
BULLETIN = """# 2023年青川市统计公报

2023年，全市粮食总产量33万吨，比上年下降1.5%。地区生产总值861亿元，按不变价格计算，比上年增长5.3%。娱乐场所45个，营业收入5.8亿元。
"""


def both(source, phrase):
    """The value in millions of money, which a field and a question must agree on."""
    result = Scenario({"a.md": source}, [phrase], question=f"{phrase}?", research={"answer": "short"}).finish()
    field, facts = result.fields[0], {fact.id: fact for fact in result.facts}
    assert field.facts[:1] == (result.answer.evidence if result.answer else ())
    fact = facts[field.facts[0]] if field.facts else None
    return fact and float(fact.value) / (10**6 if fact.unit in ("USD", "CNY") else 1)


@pytest.mark.parametrize(
    ("source", "phrase", "value"),
    [
        (ACCOUNTS, "turnover FY23", 818),
        (ACCOUNTS, "revenue", 818),
        (ACCOUNTS, "pump sales 2022", 450),
        (ACCOUNTS, "IVG revenue 2023", 248),
        (ACCOUNTS, "R&D spend 2023", -62),
        (ACCOUNTS, "operating profit 2023", 162),
        (ACCOUNTS, "operating loss 2022", -15),
        (ACCOUNTS, "net income 2023", 133),
        (ACCOUNTS, "cash and equivalents at December 31, 2023", 95),
        (ACCOUNTS, "inventory 2023", 210),
        (ACCOUNTS, "pro forma royalties 2023", 19),
        (INTERIM, "item bc H1 2023", 713),
        (STUDY, "mean weight of the control group", 64.5),
        (STUDY, "median age, fasting group", 41),
        (STUDY, "share of seniors who go online", 59),
        (STUDY, "share of voters who decline to name a party", 7),
        (BULLETIN, "2023年粮食产量", 330_000),
        (BULLETIN, "2023年GDP增速", 5.3),
        (BULLETIN, "2023年娱乐场所的营业收入", 580),
    ],
    ids=lambda value: str(value)[:40],
)
def test_other_words_for_the_same_figure_find_it(source, phrase, value):
    assert both(source, phrase) == value


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        (ACCOUNTS, "revenue 2021"),
        (ACCOUNTS, "revenue Q4 2023"),
        (ACCOUNTS, "turbine revenue 2023"),
        (ACCOUNTS, "Cedar's revenue 2023"),
        (ACCOUNTS, "highest revenue"),
        (ACCOUNTS, "adjusted net income 2023"),
        (ACCOUNTS, "pump net income 2023"),
        (ACCOUNTS, "operating loss 2023"),
        (ACCOUNTS, "operating margin 2023"),
        (ACCOUNTS, "royalties 2023"),  # Only pro forma.
        (ACCOUNTS, "warranty costs 2023"),  # Only one segment's.
        (ACCOUNTS, "deferred revenue 2023"),  # In two parts.
        (ACCOUNTS, "inventories 2021"),  # The note's row is not the balance sheet's.
        (ACCOUNTS, "cash equivalents 2023"),
        (INTERIM, "item bc 2023"),
        (INTERIM, "item bc Q2 2023"),
        (INTERIM, "rent 2022"),  # The columns are halves.
        (STUDY, "weight"),
        (STUDY, "mean age, fasting group"),
        (STUDY, "share of women who go online"),
        (STUDY, "share of seniors who do not go online"),
        (BULLETIN, "2023年蔬菜产量"),
        (BULLETIN, "2023年白河市粮食产量"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_near_miss_finds_nothing(source, phrase):
    assert both(source, phrase) is None


def test_a_fall_is_a_negative_change():
    result = Scenario({"a.md": BULLETIN}, question="2023年粮食产量增速是多少？", research={"answer": "short"}).finish()
    assert (result.answer.value, result.answer.unit) == ("-1.5", "%")


def test_a_named_quarter_is_the_dated_one_with_the_same_figures():
    text = """Net income for the third quarter of fiscal 2024 was $21.3 million.

| $ thousand | Thirteen Weeks Ended November 2, 2024 | Thirteen Weeks Ended October 28, 2023 |
|---|---|---|
| Sales, net of returns | 196,012 | 200,031 |
| Net income | 21,304 | 24,911 |
"""
    assert both(text, "net sales in the third quarter of fiscal 2024") == 196.012


def test_an_unfilled_field_names_the_nearest_facts():
    scenario = Scenario({"a.md": ACCOUNTS}, ["net income 2020"])
    result = scenario.finish()
    [gap] = (gap for gap in result.gaps if gap.kind == "missing_field")
    assert "Nearest: Alder, Profit for the year, 2022: 12,000,000 USD" in gap.message
    assert result.cited[0] == result.fields[0].nearest[0]
    assert "| net income 2020 | nearest |" in scenario.run.report.markdown


def test_an_unsure_short_answer_is_none_and_the_nearest_facts_are_shown():
    scenario = Scenario({"a.md": ACCOUNTS}, question="What was deferred revenue in 2023?", research={"answer": "short"})
    result = scenario.finish()
    [field], values = result.fields, {fact.id: fact.value for fact in result.facts}
    assert (result.answer, field.facts, result.completeness) == (None, (), 0)
    assert {31_000_000, 4_000_000} <= {values[fact] for fact in field.nearest}
    assert "The nearest facts" in scenario.run.report.markdown


def test_a_figure_that_a_check_holds_against_the_statement_leaves_its_field_disputed():
    source = ACCOUNTS.replace("## Notes", "Net sales were $881 million in 2023.\n\n## Notes")
    [field] = Scenario({"a.md": source}, ["net sales 2023"]).finish().fields
    assert (field.facts, len(field.disputed) > 1) == ((), True)


def test_a_log_without_links_still_gives_its_fields():
    scenario = Scenario({"a.md": "Net sales were $412 million in 2023."}, ["revenue 2023"])
    expected = scenario.finish().fields
    scenario.log = [event for event in scenario.log if type(event).__name__ != "FieldsLinked"]
    scenario.restart()
    assert scenario.finish().fields == expected


def test_a_source_in_another_currency_is_no_convenience_translation():
    other = "Net sales were €7 million in 2020."
    result = Scenario({"a.md": ACCOUNTS, "b.md": other}, question="Net sales over time?").finish()
    assert {818_000_000, 7_000_000} <= {fact.value for fact in result.facts if fact.id in result.cited}


def test_a_dash_in_a_row_of_percentages_is_not_the_figure():
    source = "| | 2022 | 2023 | 2023 |\n|---|---|---|---|\n| | % | % | $ |\n| Return on equity | 5.9 | 15.2 | - |\n"
    assert both(source, "ROE 2023") == 15.2
