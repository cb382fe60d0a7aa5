import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.roles.extractor import extract
from swarm.state.task import Field
from swarm.state.text.quantities import scan
from swarm.state.text.sentences import sentences_within
from swarm.state.text.times import supports
from swarm.state.work import ExtractInput
from tests.roles.extractor.passages import passage


def claims(unit, *focus):
    return [candidate.claim for candidate in extract(ExtractInput(unit=unit, focus=focus)).candidates]


def labels(unit):
    return [" | ".join(filter(None, (c.entity, c.subject, c.period, c.basis))) for c in claims(unit)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Revenue was $4.2 million in 2023.", ["Revenue | 2023"]),
        ("In 2023, revenue reached $4,200,000.", ["revenue | 2023"]),
        ("The company had 1,200 employees in 2023.", ["employees | 2023"]),
        ("The company employed 1,200 people in 2023.", ["employees | 2023"]),
        ("At year-end 2023 we had $2 million of cash and cash equivalents.", ["cash and cash equivalents | 2023"]),
        (
            "In 2023, sales increased by 5% to $21 million from $20 million in 2022.",
            ["sales change | 2023", "sales | 2023", "sales | 2022"],
        ),
        ("Rent fell $3 million, or 4%, in 2023.", ["Rent change | 2023 | decrease"] * 2),
        ("Rent was $5 in 2023, a 25% increase.", ["Rent | 2023", "Rent change | 2023"]),
        ("Rent was $5 and $4 in 2023 and 2022, respectively.", ["Rent | 2023", "Rent | 2022"]),
        ("Rent was £5 in Q3 2023, compared with £4 a year earlier.", ["Rent | 2023-Q3", "Rent | 2022-Q3"]),
        ("Profit was £5m in 2023 (2022: £4m).", ["Profit | 2023", "Profit | 2022"]),
        ("Profit was $1 million, or $0.50 per share, in 2023.", ["Profit | 2023", "Profit per share | 2023"]),
        ("Adjusted profit was $3 in 2023.", ["profit | 2023 | adjusted"]),
        ("We expect revenue of $5 to $7 million in 2024.", ["revenue | 2024 | forecast"]),
        ("Acme Corp reported revenue of $5 million in 2023.", ["Acme | revenue | 2023"]),
        (
            "2023年营业收入为4.2亿元，同比下降5%，上年为4.4亿元。",
            ["营业收入 | 2023", "营业收入变动 | 2023 | decrease", "营业收入 | 2022"],
        ),
        ("2023年出口总额5亿元，占贸易总额比重为40%。", ["出口总额 | 2023", "出口总额占贸易总额比重 | 2023"]),
        ("甲公司2023年实现净利润500万元。", ["甲公司 | 净利润 | 2023"]),
    ],
)
def test_plain_sentences_are_labelled_with_confidence(text, expected):
    assert labels(passage(text)) == expected
    assert {claim.confidence for claim in claims(passage(text))} == {"high"}


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was $9 million in 2023, including $3 million of fees.",
        "In 2023 revenue was $9 million, compared to $8 million.",
        "Revenue was $9 million in Asia in 2023 and $8 million in Europe.",
        "In 2023 rent and power were $9 and $8, respectively.",
        "Revenue was $9 million in 2023. If prices rose, revenue would be $10 million in 2023.",
        "Revenue was $9 million in 2023. Fourth-quarter revenue was $3 million.",
        "2023年夏粮播种面积5万亩，总产量2万吨；秋粮播种面积6万亩，总产量3万吨。",
    ],
)
def test_different_things_never_share_a_confident_label(text):
    sure = [(c.subject.lower(), c.period, c.basis, c.unit) for c in claims(passage(text)) if c.confidence == "high"]
    assert len(sure) == len(set(sure))


def test_years_listed_before_their_values_are_shared_out_with_less_confidence():
    unit = passage("In 2023 and 2022, rent was $5 and $4, respectively.")
    assert labels(unit) == ["rent | 2023", "rent | 2022"]
    assert {claim.confidence for claim in claims(unit)} == {"medium"}


def test_title_and_headings_lend_entity_period_and_segment():
    title = "Acme Ltd annual report 2023"
    assert labels(passage("Revenue was $5.", "Overview", title=title)) == ["Acme | Revenue | 2023"]
    assert labels(passage("Revenue was $2.", "Marine", title=title)) == ["Acme | Revenue (Marine) | 2023"]
    assert labels(passage("Revenue was $1.", "Third quarter of 2023", title=title)) == ["Acme | Revenue | 2023-Q3"]


def test_a_second_look_finds_a_field_in_the_heading():
    [claim] = claims(passage("It came to $5 million in 2023.", "Net sales"), Field(name="net sales 2023"))
    assert (claim.subject, claim.period, claim.confidence) == ("net sales", "2023", "medium")


def test_a_second_look_does_not_take_a_chinese_change_for_the_level():
    assert claims(passage("2023年，减少了，5亿元。", "营业收入"), Field(name="营业收入 2023")) == []


def test_a_second_look_uses_the_description():
    field = Field(name="headcount 2023", description="staff, employees")
    assert [claim.subject for claim in claims(passage("We had 80 employees in 2023."), field)] == ["headcount"]


@pytest.mark.parametrize(
    "text",
    [
        "Cost of sales was $5 million in 2023.",
        "It rose by $5 million in 2023.",
        "It came to $5 million in 2022.",
        "It came to $5 million or perhaps $6 million in 2023.",
    ],
)
def test_a_second_look_does_not_guess(text):
    assert claims(passage(text, "Net sales"), Field(name="net sales 2023")) == []


WORDS = "Revenue was rose by to from $5 7% 1,200 in 2023 FY22 last year and , . ( ) of respectively"
WORDS += " 其中 上年 增长 3亿元 年末 分别 \ue001"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=16).map(" ".join))
def test_every_quantity_gets_one_candidate_that_its_text_supports(text):
    unit = passage(text)
    found = extract(ExtractInput(unit=unit)).candidates
    spans = [quantity.span for quantity in scan(text, unit.body)]
    worded = [span for span in sentences_within(text, unit.body) if any(map(str.isalpha, span.of(text)))]
    assert [candidate.span for candidate in found] == [span for span in spans if span in {c.span for c in found}]
    assert {span for span in spans if any(sentence.holds(span) for sentence in worded)} <= {c.span for c in found}
    assert all(c.quote.holds(c.span) and (not c.claim.period or supports(text, c.claim.meaning.period)) for c in found)


def test_a_forecast_dates_later_forecasts_and_nothing_else():
    unit = passage("We anticipate rent of $9 in 2027. Fees will be $4. Wages were $7.", "Review of 2025")
    assert [claim.period for claim in claims(unit)] == ["2027", "2027", "2025"]


def test_a_heading_that_is_no_name_narrows_only_under_one_that_speaks_of_parts():
    assert labels(passage("Revenue was $2.", "Coastal freight")) == ["Revenue"]
    assert labels(passage("Revenue was $2.", "Segments", "Coastal freight")) == ["Revenue (Coastal freight)"]


def test_a_chinese_name_does_not_make_a_sentence_chinese():
    assert labels(passage("Rent was $5 in Q2 2023, according to 李明.")) == ["Rent | 2023-Q2"]


@pytest.mark.parametrize("heading", ["Vega AG", "Vega plc", "Vega, Inc."])
def test_a_heading_that_names_a_company_gives_the_entity_and_no_part(heading):
    assert labels(passage("Revenue was $5 million in 2024.", heading)) == ["Vega | Revenue | 2024"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Students made up 30% of visitors.", ["Students as a percentage of visitors"]),
        ("Output was 8% lower than that of Vega.", ["Output compared with Vega"]),
        ("Output was 8% lower than last year.", ["Output change | decrease"]),
        ("三次产业协调发展，一次能源供应稳定。", []),
    ],
)
def test_words_that_only_look_like_a_change_or_a_count(text, expected):
    assert labels(passage(text)) == expected
