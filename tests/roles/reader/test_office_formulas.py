import io

import pytest
from xlsxwriter import Workbook

from tests.roles.reader.helpers import document, grid, tables
from tests.roles.reader.office_files import changed

ROWS = [["A", 10], ["Unseen", 20], ["C", 30]]


def costs(*formulas, hidden=False, table=False):
    """Three costs in B2:B4, and below them each formula with its saved value."""
    with Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet("Income")
        book.define_name("Spending", "=Income!$B$2:$B$4")
        for number, row in enumerate([["Item", "Cost"], *ROWS]):
            sheet.write_row(number, 0, row)
        if table:
            sheet.add_table("A1:B4", {"name": "Costs", "columns": [{"header": "Item"}, {"header": "Cost"}]})
        sheet.set_row(2, options={"hidden": hidden})
        for number, (formula, value) in enumerate(formulas, start=4):
            sheet.write(number, 0, "Result")
            sheet.write_formula(number, 1, formula, None, value)
    return data.getvalue()


def results(data):
    result = document("a.xlsx", data)
    return [row[1] for row in grid(tables(result)[0])[4:]], bool(result.omissions)


@pytest.mark.parametrize(
    ("formula", "value", "is_kept"),
    [
        ("SUBTOTAL(109,Costs[Cost])", 40, False),
        ("SUBTOTAL(109,Costs[[#Data],[Cost]])", 40, False),
        ("SUBTOTAL(9,Spending)", 40, False),
        ("SUBTOTAL(9,Income!B2:B4)", 40, False),
        ("SUBTOTAL(9,B2:B4)", 60, True),
        ("SUBTOTAL(101,Costs[Cost])", 20, False),
        ("_xlfn.AGGREGATE(9,5,Costs[Cost])", 40, False),
        ("_xlfn.AGGREGATE(9,6,Costs[Cost])", 60, True),
        ("SUM(Costs[Cost])", 60, True),
    ],
)
def test_a_hidden_row_is_left_out_if_its_total_skips_it(formula, value, is_kept):
    result = document("a.xlsx", costs((formula, value), hidden=True, table=True))
    assert ("Unseen" in result.text, result.omissions) == (is_kept, ())


def test_a_total_that_skips_a_row_which_another_counts_is_a_gap():
    result = document("a.xlsx", costs(("SUBTOTAL(109,B2:B4)", 40), ("SUM(B2:B4)", 60), hidden=True))
    assert "Unseen" in result.text
    assert "40" not in result.text
    assert "Income!B5" in result.omissions[0]


def test_a_share_of_everything_does_not_keep_a_row_that_the_total_skips():
    result = document("a.xlsx", costs(("SUBTOTAL(109,B2:B4)", 40), ("B5/SUM(B2:B4)", 0.67), hidden=True))
    assert ("Unseen" in result.text, result.omissions) == (False, ())


@pytest.mark.parametrize("formula", ["SUM(B2:B4)", "B2*B3/4", "AVERAGE(B2:B4)", "A2", "Other!B2"])
def test_a_zero_that_was_never_calculated_is_no_figure(formula):
    assert results(costs((formula, 0), ("B5*2", 0))) == (["#N/A", "#N/A"], True)


def test_a_zero_that_its_cells_refute_is_no_figure_beside_calculated_ones():
    data = changed(costs(("B2+B3", 30), ("SUM(B2:B4)", 0)), (' fullCalcOnLoad="1"', ""))
    assert results(data) == (["30", "#N/A"], True)


def test_a_calculated_zero_is_a_figure():
    assert results(costs(("B2+B3-B4", 0), ("B5*2", 0))) == (["0", "0"], False)
    assert results(costs(("SUM(B2:B4)", 60), ('COUNTIF(B2:B4,">99")', 0))) == (["60", "0"], False)
    assert results(changed(costs(('COUNTIF(B2:B4,">99")', 0)), (' fullCalcOnLoad="1"', ""))) == (["0"], False)


def test_a_shared_formula_is_tested_against_its_own_cells():
    data = changed(
        costs(("B2-10", 0), ("NEXT", 0)),
        ("<f>B2-10", '<f t="shared" ref="B5:B6" si="0">B2-10'),
        ("<f>NEXT</f>", '<f t="shared" si="0"/>'),
    )
    assert results(data) == (["0", "#N/A"], True)


def test_every_cell_of_an_uncalculated_array_is_no_figure():
    with Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
        sheet.write_array_formula("C1:C3", "{=B1:B3*2}")
    assert [row[2] for row in grid(tables(document("a.xlsx", data.getvalue()))[0])] == ["#N/A"] * 3
