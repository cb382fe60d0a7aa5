"""Sentences against the facts that they cite. A case is "ids | sentence" or "ids | sentence | formula"; all are
model-labelled."""

import pytest

from swarm.roles.summarizer.prompt_facts import figure, spoken_period
from swarm.roles.summarizer.prose_checks import Checker
from swarm.roles.summarizer.replies import Sentence
from swarm.roles.summarizer.report import CheckedSentence
from tests.roles.summarizer.samples import FACTS, fact

TRUE = """
1 | Net sales were $4.2 million in 2023.
1 | In fiscal 2023, sales reached $4,200,000 [F1].
1 | The company reported FY23 revenue of about $4 million.
1 | Net sales exceeded $4 million.
1 | The company generated $4.2 million in net sales during 2023.
1 2 | Net sales rose from $3.5 million in 2022 to $4.2 million in 2023.
1 2 | Net sales rose to $4.2 million in 2023 from $3.5 million in 2022.
1 2 | In 2023, net sales were $4.2 million, up from $3.5 million a year earlier.
1 2 | Net sales were $4.2 million in 2023, compared with $3.5 million in 2022.
1 2 | Net sales were $4.2 million and $3.5 million in 2023 and 2022, respectively.
1 2 | Between 2022 and 2023, net sales grew from $3.5 million to $4.2 million.
1 2 | Net sales grew 20% to $4.2 million in 2023. | (F1-F2)/F2*100
1 2 | Net sales were $4.2 million in 2023, a 20% increase over 2022. | (F1 / F2 - 1) * 100
1 2 | Net sales increased by $0.7 million, or 20%, in 2023. | F1-F2; (F1-F2)/F2
1 2 | Net sales were higher in 2023 than in 2022.
1 2 | Net sales were lower in 2022 than in 2023.
1 2 | Net sales rose to $4.2 million (2022: $3.5 million).
1 2 | Net sales of $3.5 million in 2022 were lower than the $4.2 million of 2023.
1 2 | Net sales totalled $7.7 million over 2022 and 2023. | F1+F2
3 4 | Net income fell 12.5% to $612,400. | (F3-F4)/F4*100
3 4 | Net income declined by $87,600 in 2023. | F4-F3
1 2 3 4 | Net sales rose to $4.2 million, while net income fell to $612 thousand.
1 3 | In 2023, net sales were $4.2 million and net income was $612,400.
1 3 | Net sales and net income were $4.2 million and $612,400, respectively.
1 5 | Cost of sales was $2.1 million, or 50% of net sales. | F5/F1*100
1 5 | On net sales of $4.2 million, cost of sales came to $2.1 million.
6 | Gross margin was 44.5% in the third quarter of 2023.
6 | Third-quarter gross margin was 44.5 percent.
6 7 | Gross margin widened to 44.5% in Q3 2023 from 42.3% in Q3 2022.
6 7 | In the third quarter, gross margin rose from 42.3% in 2022 to 44.5% in 2023.
6 7 | Gross margin rose 2.2 percentage points in Q3 2023. | F6-F7
6 7 | Gross margin was up 220 basis points. | F6-F7
8 | The company had 1,234 employees as of December 31, 2023.
8 | It had about 1,200 employees at the end of 2023.
9 | The company ran more than 500 stores in 2023.
10 | Shipments fell 8% in 2023.
10 | Shipments were down 8% year over year.
10 | The decline in shipments was 8%.
11 | The company posted an operating loss of $1.4 million in 2023.
11 | Operating income was -$1.4 million.
12 | Office 365 had 67 million subscribers in 2023.
13 | Diluted EPS was $4.67 for the nine months ended July 1, 2023.
14 | Capital spending is expected to be between $5 million and $7 million in 2024.
15 16 | Sales were $1.05 million in Europe and $840,000 in Asia.
15 16 | Europe sales were $210,000 higher than Asia sales. | F15-F16
15 1 | Europe made up 25% of net sales in 2023. | F15/F1*100
15 16 | Europe and Asia together had sales of $1.89 million. | F15+F16
17 | Adjusted EBITDA was $1.9 million.
18 | The company has no plan to pay a dividend.
19 | In 2021 the board approved 12 new depots.
20 21 | Norvale took 310 orders, and Brightmoor took 270 orders.
22 | R&D expenses, on a reported basis, were $1.4 million.
23 10 | Traffic increased 13.6%, but shipments decreased 8%.
31 | 2023年营业收入为12.5亿元。
31 | 公司 2023 年实现营收 １２.５ 亿元。
31 | 二〇二三年营业收入为十二点五亿元。
31 32 | 营业收入由2022年的10亿元增至2023年的12.5亿元。
31 32 | 2023年营业收入12.5亿元，较2022年增长25%。 | (F31-F32)/F32*100
31 32 | 2023年营业收入为12.5亿元，上年为10亿元。
31 32 | 2023年营业收入比上年增加2.5亿元。 | F31-F32
31 32 | 2023年营业收入为12.5亿元，高于2022年的10亿元。
31 32 | 2022年和2023年营业收入分别为10亿元和12.5亿元。
33 34 | 2023年净利润为8640万元，同比下降10%。 | (F33-F34)/F34*100
33 | 2023年净利润约0.86亿元。
31 32 33 34 | 营业收入进一步增长，而净利润有所下降。
31 33 | 2023年净利润占营业收入的6.9%。 | F33/F31*100
35 36 | 2023年第三产业增加值1520.3亿元，增长4.8%。
35 37 | 第一产业增加值为610.2亿元，第三产业增加值为1520.3亿元。
38 | 全年居民消费价格比上年下降0.8%。
39 | 2023年末常住人口866.6万人。
40 41 | 2023年第一季度毛利率为31.2%，同比提高1.5个百分点。 | F40-F41
42 | 2023年上半年营业亏损320万元。
44 | 2023年社会消费品零售总额超过1900亿元。
45 | 2023年自然增长率为-0.57‰。
46 | 补贴为至少20万元。
1 | 2023年 Net sales 为420万美元。
"""
FALSE = """
22 | R&D expenses, one of the main costs, were $1.4 million.
1 | Net sales were $4.2 million in 2023, and the founder resigned.
 | Net sales were strong.
1 99 | Net sales were $4.2 million.
1 | Net sales were $4.2 million [S2].
1 | Net sales were $4.2 million (p. 9).
1 | Net sales were $4.2 million, see example.org/sales.
1 | Net sales were $9.2 million.
1 | Net sales were $4.2 billion.
1 | Net sales were €4.2 million.
1 | Net sales were 4.2 million.
1 | Net sales were -$4.2 million.
1 | Net sales were $4.23 million.
1 | Net sales were more than $4.2 million.
1 | Net sales were less than $4 million.
1 | Net sales were nearly $4 million.
1 | Net sales were not $4.2 million.
1 | Net sales were $3.5 million.
1 | Net sales were $4.2 million in 2021.
1 | Net sales were $4.2 million in Q3.
1 | Net sales were $4.2 million in March.
1 | Net sales were $4.2 million in the year ended June 17, 2023.
1 | Net sales were $4.2 million across seven regions.
1 | Net sales were $4.2 million, the second best result.
1 | Net sales doubled.
1 | Net sales were in the billions.
1 | Net sales were $4.2 million (see note 7).
1 | Net sales were $4.2 million, or ¾ of the plan.
1 | Net sales were ٩ million.
1 | Net sales were ni\u200bne million.
1 | Net sales rose to $4.2 million.
1 | Net sales rose by $4.2 million.
1 | Net income was $4.2 million.
1 | Cost of sales was $4.2 million.
1 | Headcount was $4.2 million.
1 | The weather was fine.
5 | Sales were $2.1 million.
15 | Africa sales were $1.05 million.
22 | Marketing and development expenses were $1.4 million.
3 | Gross profit was $612,400.
3 | The net loss was $612,400.
1 2 | Net sales were $3.5 million in 2023 and $4.2 million in 2022.
1 2 | In 2022, net sales were $4.2 million, up from $3.5 million.
1 2 | Net sales were $3.5 million and $4.2 million in 2023 and 2022, respectively.
1 2 | Net sales were $3.5 million, against $4.2 million a year earlier.
1 2 | Net sales fell from $4.2 million to $3.5 million.
1 2 | Net sales rose from $4.2 million to $3.5 million.
1 2 | Net sales declined to $4.2 million in 2023.
1 2 | Net sales were flat.
1 2 | Net sales were higher in 2022 than in 2023.
1 2 | Net sales plummeted in 2023.
1 | Net sales were $4.2 million per employee.
1 5 | Net sales were 50% of cost of sales. | F5/F1*100
31 33 | 营业收入占净利润的6.9%。 | F33/F31*100
15 16 | Europe sales were $1.89 million, more than Asia. | F15+F16
1 2 | Net sales were $4.2 million and marketing was $3.5 million.
1 2 | Net sales grew 20%.
1 2 | Net sales grew 25%. | (F1-F2)/F2*100
1 2 | Net sales fell 20%. | (F1-F2)/F2*100
1 2 | Net sales grew 20% in 2022. | (F1-F2)/F2*100
1 2 | Net sales grew 16.7%. | (F1-F2)/F1*100
1 2 | Net sales grew 120%. | F1/F2*100
1 2 | Net sales grew 37%. | 37
1 2 | Net sales grew 2%. | F1/F1+F2/F2
1 2 | Net sales were $11.9 million. | F1+F1+F2
1 2 | Net sales grew 20%. | (F1-F2)/F2*100+1-1
1 8 | Net sales and employees came to $4,201,234. | F1+F8
1 4 | Net sales exceeded net income by $3.5 million. | F1-F4
1 3 | Net sales were $612,400 and net income was $4.2 million.
1 3 | Net sales and net income were $612,400 and $4.2 million, respectively.
1 2 3 4 | Net sales fell, while net income rose.
6 | Gross margin was 44.5% in 2023.
6 | Gross margin was 44.5% in Q2 2023.
6 | Gross margin rose 44.5%.
6 7 | Gross margin rose 2.2%. | F6-F7
8 | It had 1,200 employees.
9 | The chain ran 500 stores.
10 | Shipments rose 8%.
10 | Shipments were 8%.
10 | Shipments fell to 8%.
11 | Operating income was $1.4 million.
12 | Office had 365 million subscribers.
12 | Office 360 had 67 million subscribers.
13 | Diluted EPS was $4.67 in 2023.
13 | Basic EPS was $4.67.
14 | Capital spending was $5 million to $7 million in 2024.
14 | Capital spending is forecast at $5 million.
15 16 | Sales were $840,000 in Europe and $1.05 million in Asia.
15 16 | Asia sales were $210,000 higher than Europe sales. | F15-F16
15 16 | Asia sales were higher than Europe sales.
17 | EBITDA was $1.9 million.
18 | The company plans to pay a dividend.
19 | The board approved 15 new depots.
20 21 | Norvale took 270 orders, and Brightmoor took 310 orders.
22 | Research and development expenses were $1 million.
31 | 2023年营业收入为12.5万元。
31 | 2023年营业收入为１３.５亿元。
31 | 2023年营业收入为十三点五亿元。
31 | 2023年营业收入为12.5亿美元。
31 | 2023年营业收入为12.5亿元，居全省第三。
31 | 2023年营业收入翻了一番。
31 | 营业收入为玖亿元。
31 | 2023年营业成本为12.5亿元。
31 | 2023年第二季度营业收入为12.5亿元。
31 32 | 2022年营业收入为12.5亿元，2023年为10亿元。
31 32 | 营业收入由2022年的10亿元降至2023年的12.5亿元。
33 34 | 2023年净利润同比增长10%。 | (F33-F34)/F34*100
31 33 | 营业收入为8640万元，净利润为12.5亿元。
35 37 | 第一产业增加值为1520.3亿元，第三产业增加值为610.2亿元。
35 | 第二产业增加值为1520.3亿元。
36 | 第三产业增加值下降4.8%。
38 | 居民消费价格上涨0.8%。
42 | 2023年上半年营业利润为320万元。
43 | 2023年进口额为45亿美元。
44 | 2023年社会消费品零售总额为1900亿元。
"""
CHECKER = Checker(list(FACTS.values()), "en")


def verdict(case):
    ids, text, *formula = (part.strip() for part in case.split("|"))
    return CHECKER.sentence(Sentence(tuple(f"F{n}" for n in ids.split()), text, "".join(formula)), FACTS)


@pytest.mark.parametrize("case", TRUE.strip("\n").split("\n"))
def test_a_true_sentence_passes(case):
    assert isinstance(verdict(case), CheckedSentence), verdict(case)


@pytest.mark.parametrize("case", FALSE.strip("\n").split("\n"))
def test_a_false_or_unsupported_sentence_fails(case):
    assert isinstance(verdict(case), str)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("period", ["2023", "2023-Q4", "2023-H2", "2023-05", "2023-07-01", "2024-02-03/12M", "2023/9M"])
def test_a_figure_and_a_period_pass_as_they_are_shown_to_the_model(language, period):
    cash = fact("Cash", period, "(1,242,408)", value=FACTS["F1"].value * -301, unit="USD")
    text = f"Cash was {figure(cash, language)} in {spoken_period(cash.meaning.period, language)}."
    assert CHECKER.sentence(Sentence(("F1",), text), {"F1": cash}) == CheckedSentence(text, (cash,))


def test_a_formula_is_shown_with_the_printed_figures_and_codes_own_result():
    passage = verdict("3 | Net income fell 12.5%. | (F4-F3)/F4*100 = 99")
    assert passage.formulas == ("($612,400 − $700,000) / $700,000 × 100 ≈ -12.5%",)
    assert passage.facts == (FACTS["F3"], FACTS["F4"])


def test_a_citation_that_the_sentence_does_not_use_is_left_out_and_lends_it_no_year():
    assert verdict("1 8 | Net sales were $4.2 million.").facts == (FACTS["F1"],)
    assert "2024" in verdict("1 14 | Net sales were strong in 2024.")


@pytest.mark.parametrize(
    ("heading", "kept"),
    [("Results for 2023", True), ("Sales growth", True), ("Sales decline", False), ("Top 10", False), ("", False)],
)
def test_a_heading_that_the_facts_do_not_bear_out_gives_way_to_a_subject(heading, kept):
    passages = [verdict("1 2 | Net sales rose.")]
    assert CHECKER.heading(heading, passages) == (heading if kept else "Net sales")
