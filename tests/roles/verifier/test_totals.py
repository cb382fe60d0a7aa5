import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.roles.extractor.table import table_candidates
from swarm.roles.verifier import verify
from swarm.state.work import VerifyInput
from tests.roles.extractor.table_samples import table
from tests.roles.rules.outcomes import weighed_within


def checked(rows: str, caption: str = "") -> tuple[list[list[str]], list[list[str]], list[str]]:
    """The numbers of each passed check and of each failed one, and the messages."""
    unit = table(rows, caption)
    found = table_candidates(unit)
    checks = weighed_within(verify(VerifyInput(unit=unit, candidates=tuple(found))).checks, found)
    passed, failed = ([[found[i].text for i in c.figures] for c in checks if c.passed is ok] for ok in (True, False))
    return passed, failed, [check.message for check in checks if not check.passed]


def test_a_wrong_total_says_what_is_stated_what_follows_and_the_difference():
    passed, failed, messages = checked("|2024|2023\nCoast|$1,310|$1,205\nInland|452|431\nTotal sales|$1,726|$1,636")
    assert passed == [["$1,205", "431", "$1,636"]]
    assert failed == [["$1,310", "452", "$1,726"]]
    assert messages == ['"Total sales" under "2024" is stated as $1,726, but 1,310 + 452 = 1,762, a difference of 36.']


WRONG = {
    "one column": ("|Amount\nRent|100\nWages|200\nFuel|300\nTotal|700", ["100", "200", "300", "700"]),
    "one column, too low": ("|Amount\nRent|100\nWages|200\nFuel|300\nTotal|550", ["100", "200", "300", "550"]),
    "one column, a row left out": ("|Amount\nRent|100\nWages|200\nFuel|300\nTotal|500", ["100", "200", "300", "500"]),
    "one column, far off": ("|Amount\nRent|100\nWages|200\nTotal|900", ["100", "200", "900"]),
    "one column, named": ("|2024\nGoods|120\nServices|80\nTotal revenue|230", ["120", "80", "230"]),
    "an invoice": (
        "|Amount\nBolts|20.00\nNuts|19.00\nSubtotal|39.00\nTax|3.90\nTotal|44.90",
        ["39.00", "3.90", "44.90"],
    ),
    "equal cells count twice": ("|Amount\nRent|40\nWages|40\nTotal|90", ["40", "40", "90"]),
    "beside shares": ("|Sales|Share\nCoast|600|60%\nInland|400|40%\nTotal|1,100|100%", ["600", "400", "1,100"]),
    "beside prices": ("|Price|Cost\nBolts|2.50|250\nNuts|1.20|120\nTotal|1.85|390", ["250", "120", "390"]),
    "across": ("|Q1|Q2|Total\nCoast|131|142|273\nInland|57|66|132", ["57", "66", "132"]),
    "across one row": ("|Q1|Q2|Total\nCoast|131|142|283", ["131", "142", "283"]),
    "on top": ("地区|2024年|2023年\n合计|912|805\n东部|540|470\n西部|327|335", ["912", "540", "327"]),
    "on top, one column": ("地区|产量\n合计|912\n东部|540\n西部|327", ["912", "540", "327"]),
    "unlabelled": ("|2024|2023\nCoast|131|142\nInland|57|66\n|198|208", ["131", "57", "198"]),
    "costs subtracted": (
        "|2024|2023\nRevenue|9,140|8,312\nCost of sales|5,021|4,870\nGross profit|4,191|3,442",
        ["9,140", "5,021", "4,191"],
    ),
    "less": ("|2024|2023\nPlant|914|831\nLess: depreciation|302|287\nTotal|621|544", ["914", "302", "621"]),
    "nested": (
        "|2024|2023\nCash|31|28\nStock|54|47\nTotal current|85|75\nPlant|210|190\nTotal assets|259|265",
        ["85", "210", "259"],
    ),
    "of which": (
        "|2024|2023\nLoans|540|470\nof which overdue|33|21\nBonds|327|335\nTotal|876|805",
        ["540", "327", "876"],
    ),
}


@pytest.mark.parametrize(("rows", "numbers"), WRONG.values(), ids=WRONG)
def test_a_wrong_total_fails_one_check(rows, numbers):
    assert checked(rows)[1] == [numbers]


INNOCENT = {
    "rounding": "|2024\nCoast|33.3\nInland|33.3\nIsles|33.3\nTotal|100.0",
    "prices": "|Units|Price\nBolts|100|2.50\nNuts|120|1.20\nTotal|220|1.79",
    "an average not called one": "|Staff|Tenure\nCoast|140|61\nInland|95|55\nTotal|235|59",
    "per share": "|Q1|Q2|Total\nIncome|131|142|273\nEarnings per share|1.31|1.48|2.71",
    "quantity times days": "|Crew|Days|Total\nSurvey|20|10|200",
    "growth": "|2024|Growth\nCoast|131|4%\nInland|57|9%\nTotal|188|6%",
    "of which": "|2024\nLoans|540\nof which overdue|33\nBonds|327\nTotal|867",
    "其中": "项目|2024年\n工业|540\n其中：采矿|33\n制造|410\n农业|327\n合计|867",
    "highlights": "|2024|2023\nCash|31|28\nWorking capital|54|47\nTotal assets|410|395",
    "an unsigned cost": "|2024\nDebtors|540\nAllowance|33\nTotal|507",
    "a subtotal not called one": "|2024\nCoast|31\nIsles|54\nSeaboard|85\nInland|40\nTotal|125",
    "a chance subtotal": "|Due\nFirst|525\nSecond|225\nThird|300\nFourth|800\nTotal|1,850",
    "a part not given": "|2024|2023\nCoast|131|142\nIsles|n/a|12\nInland|57|66\nTotal|201|220",
    "changes signed by effect": "|2024|2023|Change\nRent|683|746|63\nFuel|314|284|(30)\nTotal|997|1,030|(33)",
}


@pytest.mark.parametrize("rows", INNOCENT.values(), ids=INNOCENT)
def test_a_total_with_an_innocent_reading_fails_nothing(rows):
    assert checked(rows)[1] == []


def test_equal_instalments_bear_out_no_sum_of_each_other():
    rows = "".join(f"{part} instalment|1,250|1,175\n" for part in ("First", "Second", "Third", "Fourth"))
    assert checked(f"|2024|2023\n{rows}")[:2] == ([], [])


def test_a_table_of_some_of_the_parts_fails_nothing():
    assert checked("|2024\nCoast|131\nInland|57\nTotal|410", "Our largest markets:")[1] == []


def test_a_wrong_cell_fails_its_row_and_its_column():
    _, failed, _ = checked("|Q1|Q2|Total\nCoast|131|142|273\nInland|75|66|123\nTotal|188|208|396")
    assert failed == [["131", "75", "188"], ["75", "66", "123"]]


def test_a_slip_in_each_column_is_told_from_rows_that_are_not_shown():
    parts = "|2024|2023\nCoast|13,104|12,053\nInland|4,527|4,318\n"
    assert len(checked(f"{parts}Total|17,361|19,371")[1]) == 2
    assert checked(f"{parts}Total assets|19,874|18,418")[1] == []


def test_a_bare_total_that_is_off_in_every_column_is_only_a_warning():
    unit = table("|2024|2023\nCoast|131|120\nInland|45|43\nTotal|198|184")
    checks = weighed_within(
        verify(VerifyInput(unit=unit, candidates=tuple(table_candidates(unit)))).checks, table_candidates(unit)
    )
    assert [(check.passed, check.severity) for check in checks] == [(False, "warning")] * 2


def test_a_long_list_is_added_up_whole():
    rows = "".join(f"Shop {n}x|{n + 7}\n" for n in range(1000))
    assert [len(numbers) for numbers in checked(f"Shop|Sales\n{rows}Total|506,500")[0]] == [1001]
    assert [len(numbers) for numbers in checked(f"Shop|Sales\n{rows}Total|560,500")[1]] == [1001]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(st.integers(-99_999, 999_999), min_size=3, max_size=3), min_size=2, max_size=9))
def test_a_true_total_fails_nothing_however_it_rounds(parts):
    exact = [*parts, [sum(column) for column in zip(*parts, strict=True)]]
    labels = [*(f"Shop {letter}" for letter in "ABCDEFGHI"[: len(parts)]), "Total"]
    rows = ["|".join([label, *(f"{n / 100:,.1f}" for n in row)]) for label, row in zip(labels, exact, strict=True)]
    assert checked("\n".join(["|2024|2023|2022", *rows]))[1] == []


@pytest.mark.parametrize("cost", ["(2.6)|(2.0)", "2.6|2.0"])
def test_a_gross_profit_is_checked_however_small_its_figures(cost):
    rows = f"|2022|2021\nTurnover|6.1|5.0\nCost of goods sold|{cost}\nGross profit|3.5|"
    assert checked(rows + "3.0")[1] == []
    [message] = checked(rows + "3.8")[2]
    assert "5.0 - 2.0 = 3.0" in message


def test_a_gross_profit_is_checked_in_a_lone_column_but_a_margin_is_not():
    rows = "|2022\nRevenue|90\nCost of sales|50\n"
    assert checked(rows + "Gross profit|44")[1] == [["90", "50", "44"]]
    assert checked(rows + "Gross margin|44")[1] == []


def test_a_cost_that_is_blank_where_the_sum_holds_is_still_subtracted():
    rows = "项目|本期|上期\n营业收入|0.00|0.00\n减：营业成本|0.00|0.00\n税金及附加|40.00|\n管理费用|5,210.35|6,118.42\n"
    [message] = checked(rows + "财务费用|310.20|274.16\n营业利润|-5,960.55|-6,392.58")[2]
    assert "-40.00 - 5,210.35 - 310.20 = -5,560.55" in message
