import cProfile

import pytest

from swarm.roles.aligner import align
from swarm.state.work import AlignInput
from tests.roles.aligner.test_align import aligned, failures, sightings_in
from tests.roles.extractor.table_samples import markdown

ROWS = """|2024|2023
Freight revenue|$48,315|$43,102
Selling and marketing expense|7,496|6,120
Net cash provided by (used in) investing activities|(12,644)|(9,871)
Valuation allowance|(31,416)|(28,530)"""
STATED, UNSTATED = markdown(ROWS, "(in thousands)"), markdown(ROWS)
PADDING = markdown("|2024\n" + "\n".join(f"Shop {n}x|{n}" for n in range(250)))


@pytest.mark.parametrize("table", [STATED, UNSTATED])
@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("Freight revenue for our rail unit rose to ${} million in 2024 from $43.1 million in 2023.", "48.3", "43.8"),
        ("As a result of i) and ii) freight revenues grew from ${} million in 2023 to $48.3 million.", "43.1", "34.1"),
        ("Selling and marketing expenses were ${} million in fiscal 2024.", "7.5", "5.7"),
        ("Net cash used in investing activities was ${} million in 2024, driven by new ships.", "12.6", "16.2"),
        ("Freight revenue for 2024 (reflecting 213 days of ownership) was ${} million.", "48.3", "84.3"),
        ("In 2024, net cash from investing activities was ${} million of cash.", "12.6", "16.2"),
        ("Freight revenue was $48.3 million in 2024, or 70% of sales, against ${} million in 2023.", "43.1", "41.3"),
        ("Freight revenue, which is billed monthly, was ${} million in 2024.", "48.3", "43.8"),
        ("Freight revenue increased ${} million or 12% in 2024.", "5.2", "2.5"),
        ("Freight revenue increased $5.2 million or {}% in 2024.", "12", "21"),
    ],
)
def test_a_sentence_that_repeats_a_row_must_repeat_it_rightly(table, sentence, right, wrong):
    assert {outcome for outcome, _, _ in aligned(f"{sentence.format(right)}\n\n{table}")} == {"passed"}
    [(outcome, numbers)] = failures(f"{sentence.format(wrong)}\n\n{table}")
    assert outcome == "error"
    assert wrong in numbers[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "Freight revenue included $8.3 million of surcharges in 2024.",
        "Freight revenue in Mexico was $18.9 million in 2024.",
        "Freight revenue was $13.3 million in the fourth quarter of 2024.",
        "We expect freight revenue of $49.3 million in 2024.",
        "In constant currency, freight revenue increased $5.2 million or 15% in 2024.",
        "Freight revenue increased $5.2 million in 2024, $5.9 million of which came from new routes.",
        "Freight revenue was $48,315 in 2024.",
        "Selling and marketing expenses were $7.4 million in 2024.",
    ],
)
def test_parts_plans_other_bases_and_cut_figures_are_no_errors(sentence):
    assert failures(f"{sentence}\n\n{STATED}") == []


def test_a_wrong_change_shows_both_cells_and_blames_the_sentence():
    found = sightings_in("S1", f"Freight revenue increased $2.5 million or 12% in 2024.\n\n{STATED}")
    [check] = [check for check in align(AlignInput(sightings=tuple(found))).checks if not check.passed]
    assert (check.kind, found[check.stated].evidence.text) == ("change", "$2.5 million")
    assert check.message == (
        'The change in "Freight revenue" for 2024 is stated as $2.5 million, but a table goes from $43,102 '
        "(in thousands) to $48,315 (in thousands), which is 5.21 million, a difference of 2.71 million."
    )
    assert "$2.5 million" in check.chinese
    assert "相差271万" in check.chinese


@pytest.mark.parametrize("said", ["were $5.9 million", "were $8.2 million", "increased $1.9 million or 22%"])
def test_a_stale_figure_is_found_alike_in_a_short_report_and_a_long_one(said):
    sentence = f"Selling and marketing expenses {said} in 2024."
    [(_, numbers)] = short = failures(f"{sentence}\n\n{STATED}")
    assert "7,496" in numbers
    assert failures(f"{sentence}\n\n{STATED}\n{PADDING}") == short


def test_a_figure_under_a_year_that_the_table_lacks_is_not_borne_out():
    [(outcome, numbers, message)] = aligned(f"Freight revenue was $43.1 million in 2022.\n\n{STATED}")
    assert (outcome != "passed", numbers) == (True, ["$43.1 million", "$43,102"])
    assert "for 2023" in message


def test_one_amount_in_two_units_is_one_figure():
    table = markdown("MWh|2024|2023\nElectricity used|48,210|51,900\nGas used|12,440|13,050")
    assert [check[0] for check in aligned(f"Electricity used was 48.2 GWh in 2024.\n\n{table}")] == ["passed"]
    [(_, numbers)] = failures(f"Electricity used was 41.5 GWh in 2024.\n\n{table}")
    assert numbers == ["41.5 GWh", "48,210"]


def test_figures_that_agree_show_which_dates_a_fiscal_quarter_has():
    table = markdown(
        "|Three months ended October 29, 2023\nRevenue|$18,120\nRoyalties|2,856\nFees|4,163", "(in millions)"
    )
    said = {"Revenue": "18.12", "Royalties": "2.86", "Fees": "4.61"}
    text = " ".join(f"{name} for the third quarter of fiscal 2024 totaled ${n} billion." for name, n in said.items())
    assert failures(f"{text}\n\n{table}") == [("error", ["$4.61 billion", "4,163"])]


HAN = markdown("项目|2023年|2022年\n营业收入|48,315.20|43,102.75\n工业增加值|9,871.40|9,120.00", "单位：万元")


def test_chinese_prose_is_held_against_its_table():
    assert failures(f"2023年，公司实现营业收入4.83亿元，同比增长12.1%。\n\n{HAN}") == []
    assert failures(f"2023年，公司实现营收4.38亿元，同比增长12.1%。\n\n{HAN}") == [("error", ["4.38亿元", "48,315.20"])]
    [(_, numbers)] = failures(f"2023年，公司实现营业收入4.83亿元，同比增长21.1%。\n\n{HAN}")
    assert numbers == ["21.1%", "48,315.20", "43,102.75"]


def test_growth_at_constant_prices_is_not_held_against_current_prices():
    assert failures(f"2023年工业增加值9,871.40万元，比上年增长4.2%。\n\n{HAN}") == []


@pytest.mark.parametrize(
    ("sources", "factor"),
    [
        ([f"Freight revenue was $48.3 billion in 2024.\n\n{STATED}"], "1,000"),
        ([f"2023年营业收入48,315.20亿元。\n\n{HAN}"], "10,000"),
        (["Revenue was $4.2 million in 2023.", "Net sales were $4.2 billion in 2023."], "1,000"),
        ([STATED, markdown(ROWS, "(in millions)")], "1,000"),
    ],
)
def test_the_same_digits_at_another_scale_are_one_unit_slip(sources, factor):
    [(outcome, _, message)] = [check for check in aligned(*sources) if check[0] != "passed"]
    assert outcome == "error"
    assert f"{factor} times apart, which is likely a unit slip" in message


def test_a_scale_that_is_not_stated_cannot_slip():
    assert failures(f"Freight revenue was $48.3 billion in 2024.\n\n{UNSTATED}") == []
    assert failures(STATED, UNSTATED) == []


def test_many_sentences_about_many_like_rows_take_linear_work():
    def calls(count):
        rows = markdown("|2024|2023\n" + "\n".join(f"Revenue|{1000 + n}|{900 + n}" for n in range(count)))
        text = "\n\n".join(f"Revenue was ${n}.5 million in 2024." for n in range(count // 4))
        job = AlignInput(sightings=tuple(sightings_in("S1", f"{text}\n\n{rows}")))
        with cProfile.Profile() as profile:
            align(job)
        return sum(entry.callcount for entry in profile.getstats())

    calls(4)  # Imports are not counted.
    assert calls(330) < 5 * calls(110)


MOVED = markdown(
    "|2024|2023|% change\nRoyalties|$440|$500|(12.0)\nNet loss|(66)|(60)|10.0\nOther income (expense)|45|50|(10.0)",
    "(in millions)",
)


@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("Royalties {} 12.0% to $440 million in 2024.", "fell", "rose"),
        ("Royalties {} by $60 million in 2024.", "decreased", "increased"),
        ("Royalties were $440 million in 2024, {} 12%.", "down", "up"),
    ],
)
def test_a_change_must_go_the_way_of_its_row(sentence, right, wrong):
    assert not failures(f"{sentence.format(right)}\n\n{MOVED}")
    found = aligned(f"{sentence.format(wrong)}\n\n{MOVED}")
    [(outcome, numbers, message)] = [check for check in found if check[0] != "passed"]
    assert (outcome, numbers[1:]) == ("error", ["$440", "$500"])
    assert f'"{wrong}"' in message
    assert not any(numbers[0] in agreed for outcome, agreed, _ in found if outcome == "passed")


@pytest.mark.parametrize(
    "sentence",
    [
        "Net loss increased 10.0% to $66 million in 2024.",
        "Royalties improved 12.0% in 2024.",
        "Royalties in Peru rose 12% in 2024.",
        "Other expense increased $5 million in 2024.",
        "Royalties in 2024 were 12% higher than a rival's.",
    ],
)
def test_a_direction_that_the_row_cannot_speak_for_is_left_alone(sentence):
    assert not failures(f"{sentence}\n\n{MOVED}")


@pytest.mark.parametrize(
    "rows",
    [
        "|2024\nFerries|300\nCargo|900\nTotal revenue|1,200",
        "|2024|Share\nFerries|300|25.0%\nCargo|900|75.0%\nTotal revenue|1,200|100.0%",
    ],
)
def test_a_share_in_a_sentence_is_held_to_its_row_and_total(rows):
    text = "Ferries accounted for {}% of revenue in 2024.\n\n" + markdown(rows, "(in millions)")
    assert not failures(text.format(25))
    assert [numbers for _, numbers in failures(text.format(32))] == [["32%", "300", "1,200"]]


@pytest.mark.parametrize("basis", ["Adjusted", "Underlying", "Pro forma"])
def test_a_figure_on_another_basis_is_held_only_against_a_row_of_that_basis(basis):
    text = f"{basis} operating income was $124.0 million in 2025.\n\n"
    table = markdown("|2025|2024\nRevenue|842.6|752.3\n{} income|118.0|100.2", "($ millions)")
    assert failures(text + table.format("Operating")) == []
    assert len(failures(text + table.format(f"{basis} operating"))) == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "Freight revenue rose to $48.3 million in 2024.",
        "Freight revenue fell to $48.3 million in 2024 from $51.0 million in 2021.",
        "Freight revenue fell to $48.3 million in 2024, compared with 2021.",
    ],
)
def test_a_direction_that_holds_or_has_another_base_is_left_alone(sentence):
    assert failures(f"{sentence}\n\n{STATED}") == []
