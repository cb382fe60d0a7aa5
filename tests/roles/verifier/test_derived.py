import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.roles.extractor.table import table_candidates
from swarm.roles.verifier import verify
from swarm.state.work import VerifyInput
from tests.roles.extractor.table_samples import table
from tests.roles.rules.outcomes import weighed_within


def failures(rows, caption=""):
    """Each failed check, with the number that it holds to be stated wrongly."""
    unit = table(rows, caption)
    found = table_candidates(unit)
    checks = weighed_within(verify(VerifyInput(unit=unit, candidates=tuple(found))).checks, found)
    return [(check, None if check.stated is None else found[check.stated].text) for check in checks if not check.passed]


# In each table, [right>wrong] marks the number that is mistyped.
TABLES = {
    "change": {
        "amount": "|2024|2023|Change\nCoast|1,310|1,205|105\nInland|452|431|[21>12]\nIsles|77|90|(13)",
        "percent": "|2024|2023|% Change\nCoast|1,310|1,205|8.7%\nInland|452|431|[4.9%>9.4%]\nIsles|77|90|(14.4)%",
        "two rows": "|2023|2024|Growth\nCoast|1,205|1,310|8.7%\nInland|431|452|[4.9%>9.4%]",
        "one row": "|2024|2023|Change\nRevenue|1,200|1,000|[20%>25%]",
        "between": "|2024|Change|2023|Change|2022\nA|660|10%|600|[20%>26%]|500\nB|90|(25)%|120|50%|80\n"
        "C|57|14%|50|25%|40",
        "under one header": "|||Increase (Decrease)|\n|2024|2023|Amount|Percent\nA|298|340|(42)|[(12)%>(21)%]\n"
        "B|190|178|12|7%\nC|510|400|110|28%",
        "favourable": "|2024|2023|Variance\nSales|936|1,033|(97)\nCosts|683|746|[63>36]\nFuel costs|314|284|(30)",
        "negative costs": "|2024|2023|Change %\nA|(2,329)|(1,951)|[19.4>14.9]\nB|5,368|5,955|-9.9\nC|(305)|(400)|-23.8",
        "points": "|2024|2023|Change\nSales|865|824|5.0%\nProfit|579|603|(4.0)%\n"
        "Return|15.2%|17.1%|[(190) bps>(910) bps]",
        "Chinese": "项目|本期|上年同期|同比增减\n收入|4755.11|5699.63|[-16.57%>-15.67%]\n费用|776.98|1,575.14|-50.67%",
        "a growth row": "|2021|2022|2023|2024\nSales|400|460|575|621\nGrowth||15.0%|[25.0%>52.0%]|8.0%",
        "years down": "Year|Sales|Growth\n2021|400|\n2022|460|15.0%\n2023|575|[25.0%>52.0%]\n2024|621|8.0%",
        "a change row": "|Coast|Inland|Isles\n2024|1,310|452|77\n2023|1,205|431|90\nChange|8.7%|[4.9%>9.4%]|(14.4)%",
    },
    "share": {
        "of the total": "|Sales|% of total\nCoast|612|[51.0%>57.0%]\nInland|408|34.0%\nIsles|180|15.0%\n"
        "Total|1,200|100.0%",
        "Chinese": "指标|人数|比重（%）\n全市|866.6|100.0\n城镇|390.2|[45.0>54.0]\n乡村|476.4|55.0\n男性|430.1|49.6",
        "of revenue": "|2024|2023\nRevenue|9,140|8,312\nResearch|1,371|1,164\n% of revenue|[15%>18%]|14%",
        "a margin": "|2024\nNet sales|9,140\nGross profit|4,119\nGross margin|[45.1%>41.5%]",
        "the tax rate": "|2024|2023\nProfit before tax|914|831\nIncome tax expense|192|191\n"
        "Effective tax rate|[21.0%>12.0%]|23.0%",
        "毛利率": "项目|2024年|2023年\n营业收入|9,140|8,312\n毛利|4,119|3,442\n毛利率|45.07%|[41.41%>44.11%]",
    },
    "sum": {
        "rolled across": "|Opening balance|Additions|Disposals|Closing balance\n"
        "Land|1,310|205|(40)|[1,475>1,745]\n"
        "Plant|4,520|431|(77)|4,874",
        "期初 to 期末": "项目|期初余额|本期增加|本期减少|期末余额\n工资|1,310.25|205.10|40.05|[1,475.30>1,745.30]\n"
        "福利|4,520.00|431.50|77.25|4,874.25",
        "rolled down": "|2024\nOpening balance|1,310\nAdditions|205\nDisposals|(40)\nClosing balance|[1,475>1,745]",
        "rolled between days": "|2024|2023\nAt 1 January|65.6|64.8\nProfit|(0.3)|2.3\nExchange|(4.2)|(1.5)\n"
        "At 31 December|[61.1>16.1]|65.6",
        "a total not called one": "|2024|2023\nLand|24,691|23,447\nPlant|80,206|78,315\n"
        "At cost|[104,897>104,987]|101,762",
        "a schedule": "|Due\nNext year|1,426\nThereafter|6,165\nTotal principal|[7,591>7,951]\nDiscount|(93)",
        "quarters to a year": "|Q1 2024|Q2 2024|Q3 2024|Q4 2024|2024\nCoast|131|142|157|166|[596>569]\n"
        "Inland|257|266|241|290|1,054\nIsles|412|377|398|405|1,592",
        "rolled across one row": "|Opening|Additions|Disposals|Closing\nLand|1,310|205|40|[1,475>1,745]",
        "rolled over years": "|Units\nBalance at December 31, 2022|1,310\nGranted|205\nVested|(40)\n"
        "Balance at December 31, 2023|1,475\nGranted|311\nVested|(92)\n"
        "Balance at December 31, 2024|[1,694>1,964]",
        "net across": "|Gross|Amortization|Net\nBrands|1,310|(205)|[1,105>1,015]\n"
        "Patents|4,520|(431)|4,089\nLists|770|(90)|680",
        "like columns": "|Coast|Coast|Inland|Inland|Total|Total\n|2024|2023|2024|2023|2024|2023\n"
        "Sales|131|120|57|66|[188>198]|186\nProfit|31|22|17|16|48|38",
        "both sides": "|2024|2023\nCash|310|280\nPlant|2,104|1,907\nTotal assets|2,414|2,187\n"
        "Total liabilities|1,200|1,100\n"
        "Total equity|1,214|1,087\nTotal liabilities and equity|[2,414>2,144]|2,187",
    },
}


@pytest.mark.parametrize(
    ("kind", "rows"), [pytest.param(kind, rows, id=name) for kind in TABLES for name, rows in TABLES[kind].items()]
)
def test_only_the_mistyped_table_fails(kind, rows):
    before, right, wrong, after = rows.replace("[", ">").replace("]", ">").split(">")
    assert failures(before + right + after) == []
    failed = failures(before + wrong + after)
    assert (kind, "error", wrong) in [(check.kind, check.severity, stated) for check, stated in failed]
    assert all(check.chinese for check, _ in failed)


INNOCENT = {
    "constant prices": "指标|2024年|2023年|比上年增长（%）\n地区生产总值|18500.81|17421.40|4.5",
    "constant currency": "|2024|2023|Change|Change at constant currency\nA|660|600|10%|10%\nB|90|120|(25)%|(25)%\n"
    "C|570|500|14%|19%",
    "mostly another basis": "|2024|2023|Change\nA|660|600|10%\nB|900|1,200|(21)%\nC|570|500|19%\nD|450|400|7%",
    "not meaningful": "|2024|2023|Change\nA|660|600|10%\nB|90|120|(25)%\nC|40|(5)|nm\nD|31|(20)|100%\nE|70|50|—",
    "rounded amounts": "|2024|2023|Change\nA|660|600|10.0%\nB|90|120|(25.0)%\nC|(16)|(5)|248.9%",
    "costs over revenue": "|2024|% of revenue\nRevenue|500|100%\nCosts|700|140%\nLoss|(200)|(40)%",
    "an adjusted margin": "|2024\nRevenue|9,140\nOperating profit|914\nAdjusted profit|1,371\nOperating margin|15.0%",
    "a ratio of changes": "|2024|2023|Change\nRevenue|9,140|8,312|828\nCost of sales|5,021|4,870|151\n"
    "Gross profit|4,119|3,442|677\nGross margin|45.1%|41.4%|81.8%",
    "a change in a margin": "|2024|2023|Change\nRevenue|9,140|8,312|828\nCost of sales|5,021|4,870|151\n"
    "Gross profit|4,119|3,442|677\nGross margin|45.1%|41.4%|3.7%",
    "stakes": "|Ownership\nAlpha|51%\nBeta|30%\nGamma|25%",
    "a part of a balance": "|Shares\nOutstanding at January 1|1,200\nGranted|300\nExercised|(100)\n"
    "Exercisable at December 31|520",
    "revalued": "|Fair value\nOpening|5,400\nGranted|2,000\nExercised|610\nClosing|9,100",
    "revalued beside shares": "|Shares|Intrinsic value\nOpening|1,200|5,400\nGranted|300|\nExercised|(100)|610\n"
    "Closing|1,400|9,100",
    "some of the shares": "|Share\nCoast|41%\nInland|33%\nIsles|12%",
}


@pytest.mark.parametrize("rows", INNOCENT.values(), ids=INNOCENT)
def test_a_figure_with_an_innocent_reading_fails_nothing(rows):
    assert failures(rows) == []


def test_a_wrong_change_says_what_is_stated_what_follows_and_the_difference():
    [(check, _)] = failures("|2024|2023|Change\nRevenue|$1,200|$1,000|25%")
    assert check.message == (
        '"Revenue" under "Change" is stated as 25%, but from $1,000 to $1,200 is a rise of 20%, '
        "a difference of 5 points."
    )
    assert check.chinese == "“Change”下的“Revenue”列示为 25%，但从 $1,000 到 $1,200 为增加 20%，相差 5 个百分点。"


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ("|Market share\nCoast|140%\nInland|33%", ("impossible", "warning")),
        ("|2024|2023\nGross margin|145%|41%", ("impossible", "warning")),
        ("|Share\nCoast|51%\nInland|43%\nIsles|15%", ("share", "warning")),
        ("|Share\nCoast|51%\nInland|43%\nIsles|15%\nTotal|100%", ("share", "error")),
        ("|2024|2023|Change\nA|660|600|10%\nB|90|120|25%\nC|57|50|14%\nD|40|50|(20)%", ("change", "warning")),
    ],
)
def test_shares_over_their_whole_and_a_lost_sign(rows, found):
    assert [(check.kind, check.severity) for check, _ in failures(rows)] == [found]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(st.integers(100, 999_999), st.integers(100, 999_999)), min_size=1, max_size=8))
def test_true_changes_and_shares_fail_nothing_however_they_round(pairs):
    pairs = [*pairs, tuple(map(sum, zip(*pairs, strict=True)))]
    labels = [*"ABCDEFGH"[: len(pairs) - 1], "Total"]
    rows = [
        f"{label}|{new / 100:,.1f}|{new / pairs[-1][0]:.1%}|{old / 100:,.1f}|"
        f"{(new - old) / 100:,.1f}|{new / old - 1:.1%}"
        for label, (new, old) in zip(labels, pairs, strict=True)
    ]
    assert failures("\n".join(["|2024|% of total|2023|Change|% change", *rows])) == []


def test_a_point_typed_for_a_comma_is_only_a_warning():
    rows = "|2024|2023\nCoast|2,104,563|1,900,410\nInland|873,915|702,118\nTotal|2.978,478|2,602,528"
    assert [check.severity for check, _ in failures(rows)] == ["warning"]
