import re

import pytest

from swarm.roles.extractor import extract
from swarm.roles.verifier import verify
from swarm.state.work import ExtractInput, VerifyInput
from tests.roles.extractor.passages import passage
from tests.roles.rules.outcomes import weighed_within

_CHOICE = re.compile(r"<([^|>]*)\|([^>]*)>")


def checked(text):
    """Each check, with the numbers that take part."""
    unit = passage(text)
    found = extract(ExtractInput(unit=unit)).candidates
    checks = weighed_within(verify(VerifyInput(unit=unit, candidates=tuple(found))).checks, found)
    return [(check, [found[index].text for index in check.figures]) for check in checks]


def failures(text):
    return [(check.kind, check.severity) for check, _ in checked(text) if not check.passed]


# Each holds <the right number|a wrong one>.
ARITHMETIC = [
    "Revenue increased by <5|15>% to $21 million from $20 million.",
    "Sales rose $<1.2|2.1> million, or 6%, to $21.2 million in 2023, compared with $20.0 million in 2022.",
    "Sales were $<21.0|27.0> million, up 5% from $20.0 million a year ago.",
    "Costs went from $410 million in 2022 to $450 million in 2023, an increase of $<40|60> million.",
    "Rent was $450 and $410 in 2023 and 2022, respectively, an increase of $<40|60>.",
    "Rent was $410 and $450 in 2022 and 2023, respectively, an increase of <9.8|8.9>%.",
    "Gross margin decreased by <130|310> basis points to 38.7% from 40.0% in the full year 2018.",
    "The rate was 24.1%, up <1.6|2.6> percentage points from 22.5%.",
    "Sales were $93,662 for the year ended December 31, 2019, a decrease of $9,688 or <9.4|4.9>% versus prior year.",
    "Sales were $450 million compared to $410 million in 2022. The increase of $<40|70> million was due to prices.",
    "Sales rose <10|20>% (7% in constant currency) to $440 million from $400 million.",
    "Income rose <25.0|52.0>% to $150 million, or 15.0% of sales, compared to $120 million, or 14.0% of sales.",
    "Sales were $110 and $240, up <10|30>% and 20% from $100 and $200, respectively.",
    "Sales were $440 million, a <10|16>% increase over $400 million in 2022.",
    "Revenue grew <10|19>% to £440m (2018: £400m).",
    "Staff increased by <119|191> employees, from 1,501 at June 30, 2018 to 1,620 employees at June 30, 2019.",
    "Revenue of $21.0 million was <5|25>% higher than the $20.0 million reported last year.",
    "Revenue was $21.0 million, up <5|25>% from 2022's $20.0 million.",
    "Revenue was $20.0 million in 2022 and $21.0 million in 2023, an increase of <5|25>%.",
    "营业收入25.0亿元，是上年20.0亿元的<1.25|2.5>倍。",
    "Net loss increased $<2.0|3.0> million to $7.0 million from $5.0 million.",
    "We had commitments of $5.3 million, of which $<3.7|7.3> million expire in a year and $1.6 million later.",
    "Spending totalled $<1,720|1,270> million, comprising $587 million for Coast and $1,133 million for Inland.",
    "Debt was $90 million, of which $<60|40> million is secured and the remaining $30 million is not.",
    "Research cost $30 million, or <25|35>% of revenue of $120 million.",
    "Revenue was $120 million. Research expense was $30 million, or <25|35>% of revenue.",
    "In all, 8 out of 25 agencies (<32|42>%) met the goal.",
    "Coast accounted for 45% of sales, Inland for <30|20>% and exports for the remaining 25%.",
    "Revenue was $200 million. Gross profit was $80 million. Gross margin was <40|46>%.",
    "Exports were $80 billion and imports were $65 billion, leaving a surplus of $<15|25> billion.",
    "全年粮食产量70650万吨，比上年增加1109万吨，增产<1.6|2.6>%。",
    "营业收入由上年的20.0亿元增至25.0亿元，增长<25.0|35.0>%。",
    "公司实现营业收入25.0亿元，较上年同期的20.0亿元增长<25.0|35.0>%。",
    "营业收入25.0亿元，上年同期为20.0亿元，同比增长<25.0|35.0>%。",
    "城镇化率由60.2%提高到61.5%，提高<1.3|3.1>个百分点。",
    "地区生产总值<900.5|950.0>亿元，增长5%。其中，第一产业增加值100.1亿元，增长3%；第二产业增加值300.2亿元；第三产业增加值500.2亿元。",
    "地区生产总值900.5亿元。第一产业增加值<100.1|110.1>亿元。第二产业增加值300.2亿元。第三产业增加值500.2亿元。",
    "零售总额500.0亿元。按经营地分，城镇零售额400.0亿元，其中城区210.0亿元；乡村零售额<100.0|130.0>亿元。",
    "零售总额500.0亿元。按经营地分，城镇400.0亿元；乡村100.0亿元。按消费类型分，商品零售额<430.0|340.0>亿元；餐饮收入70.0亿元。",
    "年末常住人口866.6万人，其中男性<428.2|482.2>万人，女性438.4万人。",
    "进出口总额500亿元。其中，出口300亿元，增长7%；进口200亿元，增长2%。贸易顺差<100|140>亿元。",
    "年末就业人员73439万人，其中城镇就业人员47345万人，占就业人员比重为<64.5|46.5>%。",
    "三次产业结构为7.1:<38.3|33.8>:54.6。",
    "第一产业增加值占地区生产总值比重为6.8%，第二产业增加值比重为<36.5|35.6>%，第三产业增加值比重为56.7%。",
]


@pytest.mark.parametrize("text", ARITHMETIC)
def test_right_arithmetic_passes_and_a_wrong_number_is_an_error(text):
    right = checked(_CHOICE.sub(r"\1", text))
    assert right
    assert all(check.passed for check, _ in right)
    wrong = _CHOICE.search(text)[2]
    errors = [numbers for c, numbers in checked(_CHOICE.sub(r"\2", text)) if not c.passed and c.severity == "error"]
    assert any(wrong in number for numbers in errors for number in numbers)


@pytest.mark.parametrize(
    "text",
    [
        "Sales rose 3% in constant currency to $440 million from $400 million.",
        "Sales grew at a compound annual rate of 10% from $100 million to $161 million.",
        "Sales increased 15.6% compared to an increase of 37.9% in 2021.",
        "Sales were $13.1 billion, down from $19.3 billion a year ago and up from $11.0 billion a quarter ago.",
        "Sales were $21.0 million, up 5% sequentially, compared with $15.0 million a year ago.",
        "Net loss decreased to $(3) million from $(5) million.",
        "The cost ratio improved to 58% from 61%.",
        "Net loss was $5 million compared to net income of $3 million, a decrease of $8 million.",
        "Margin rose 2% to 40% from 38%.",
        "Sales increased 16.2% to $2.4 billion compared to $2.1 billion.",
        "Operating loss was $987 million, including $1.5 billion of amortization.",
        "Cash from operations was $45.0 million, consisting of $24.2 million of income and $47.6 million of charges.",
        "We have 100 employees, of whom 60 are women and 70 work full time.",
        "In June, $40.7 billion remained of this $60.0 billion program.",
        "Net retention was 140%, the payout ratio was 120% and bonuses were 140% of target.",
        "Research expense represented 140% of revenue.",
        "Net income fell 140%.",
        "Revenue rose 5% to $21.0 million, compared with $18.0 million two years ago.",
        "Revenue was $30.0 million, up 20% from 2022, compared with $29.0 million in the third quarter.",
        "Sales increased $5.0 million to $30.0 million from $2.0 million of new contracts.",
        "地区生产总值由17421.40亿元增至18500.81亿元，按不变价格计算增长4.5%。",
        "居民人均可支配收入23102元，其中城镇居民33084元，农村居民16342元。",
        "居民出境14589万人次，其中因私出境14015万人次，赴港澳台出境9712万人次。",
        "利润总额50亿元，其中制造业60亿元。",
        "全市港口吞吐量4081万吨，其中外贸吞吐量900万吨，占全省港口吞吐量的8.1%。",
        "财政收入完成预算的105%，占年初预算的105%。",
    ],
)
def test_another_basis_a_sign_an_overlap_or_rounding_is_no_finding(text):
    assert failures(text) == []


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("Sales fell from $20 million to $21 million.", ("change", "error")),
        ("Sales doubled to $26.0 million from $20.0 million.", ("change", "error")),
        ("产量由20万吨下降至21万吨。", ("change", "error")),
        ("一般公共预算收入202.27亿元，其中税收收入236.35亿元。", ("sum", "warning")),
        ("共有景区3950家，其中甲类1260家，乙类2330家。", ("sum", "warning")),
        ("Capacity utilisation was 140%.", ("impossible", "warning")),
        ("Exports accounted for 140% of total revenue.", ("impossible", "warning")),
        ("Revenue fell by 140%.", ("impossible", "warning")),
        ("煤炭占能源消费总量比重为153.2%。", ("impossible", "warning")),
        ("粮食产量500万吨，下降120%。", ("impossible", "warning")),
    ],
)
def test_a_wrong_direction_an_oversized_part_and_an_impossible_value_are_found(text, finding):
    assert failures(text) == [finding]


def test_a_message_says_what_is_stated_what_follows_and_the_difference():
    [(check, numbers)] = checked("Revenue increased by 15% to $21.0 million from $20.0 million.")
    assert numbers == ["15%", "$21.0 million", "$20.0 million"]
    assert check.stated == 0
    assert check.message == (
        'The change in "Revenue" is stated as 15%, but from $20.0 million to $21.0 million is 5%, '
        "a difference of 10 percentage points."
    )
    assert check.chinese == "文中“Revenue”的变动为15%，但由$20.0 million到$21.0 million应为5%，相差10个百分点。"


@pytest.mark.parametrize("text", ["Its league position climbed from 9 to 4.", "综合排名由9位上升至4位。"])
def test_a_rank_may_rise_to_a_smaller_number(text):
    assert not failures(text)
    assert failures("Our cash position rose from $9 million to $4 million.") == [("change", "error")]


def test_a_message_names_the_measure_and_counts_points():
    [(turned, _)] = checked("Vacancy rose from 6.5% to 5.0%.")
    assert turned.message == (
        'The text says "rose" of "Vacancy", but from 6.5% to 5.0% is a fall of 1.5 percentage points.'
    )
    assert turned.chinese.endswith("下降1.5个百分点。")
    [(part, _)] = checked("Grants were $40 million, of which $55 million were federal.")
    assert part.message.startswith('A part of "Grants" is')
    assert part.chinese.startswith("文中“Grants”的分项为")


@pytest.mark.parametrize(
    ("text", "right", "wrong", "kind"),
    [
        ("We have 260 vans, of which {} in Leeds, 70 in York and 40 in Hull.", 150, 185, "sum"),
        ("We surveyed 800 tenants and 600 replied, a response rate of {}%.", 75, 82, "share"),
        ("In all 45 of 60 pupils passed, a pass rate of {}%.", 75, 82, "share"),
    ],
)
def test_a_likely_reading_that_fails_is_a_warning(text, right, wrong, kind):
    assert [check.passed for check, _ in checked(text.format(right))] == [True]
    assert failures(text.format(wrong)) == [(kind, "warning")]
