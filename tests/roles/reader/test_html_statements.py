"""Statements as accounting software and converters lay them out."""

import pytest

from tests.roles.reader.helpers import document, grid, page_of, pieces, prose, tables
from tests.roles.reader.test_html import BREAK, table

SALES = [["", "2024", "2023"], ["Bikes", "410", "395"], ["Parts", "(95)", "80"], ["", "315", "475"]]


def measured(*rows):
    """A table whose cells are "width:text". All but the first are set flush right, and "^" centres one."""

    def cell(index, written):
        width, _, text = written.partition(":")
        side = "center" if text.startswith("^") else "right" if index and not text.startswith("_") else "left"
        return f'<td style="width:{width}%;text-align:{side}">{text.lstrip("^_")}'

    return "<table>" + "".join("<tr>" + "".join(map(cell, range(99), row.split("|"))) for row in rows) + "</table>"


def grids(page, name="a.html"):
    return [grid(unit) for unit in tables(document(name, page))]


def test_a_table_for_each_row_is_one_statement_under_its_heading():
    rows = (
        "6:14.|94:_<b>STOCKS</b>",
        "48:|24:^Group|4:|23:^Company|1:",
        "41:|14:2024|14:2023|14:2024|14:2023|3:",
        "100:<b>Held for sale</b>",
        "100:Bikes and the",
        "44:parts|12:410|1:|13:395|1:|13:(9|1:_)|13:-|2:",
        "100:<br>",
        "56:|1:|13:|30:",
        "30:|26:410|1:|13:395|1:|13:(9|1:_)|13:-|2:",
        "100:The stocks are pledged as security for the bank loan.",
    )
    report = document("a.html", "<h1>Larch</h1>" + "".join(map(measured, rows)))
    [unit] = tables(report)
    assert grid(unit) == [
        ["", "Group", "<", "Company", "<"],
        ["", "2024", "2023", "2024", "2023"],
        ["Held for sale", "", "", "", ""],
        ["Bikes and the parts", "410", "395", "(9)", "-"],
        ["", "410", "395", "(9)", "-"],
    ]
    assert pieces(unit, "heading") == ["14. STOCKS"]
    assert prose(report) == ["The stocks are pledged as security for the bank loan."]


def test_inner_and_outer_columns_under_a_header_in_its_own_table():
    page = measured("40:|8:|13:|13:2024|13:|13:2023", "40:|8:Note|13:|13:£|13:|13:£") + measured(
        "40:Stocks|8:7|13:410|13:|13:395|13:", "40:Net assets|8:|13:|13:410|13:|13:395"
    )
    assert grids(page) == [
        [
            ["", "", "2024", "2023"],
            ["", "Note", "£", "£"],
            ["Stocks", "7", "410", "395"],
            ["Net assets", "", "410", "395"],
        ]
    ]


def test_inner_and_outer_columns_that_a_row_fills_stay_apart_under_the_year():
    assert grids(table("||2024||2023", "Rent|40||30|", "Wages|60|100|50|80")) == [
        [["", "2024", "<", "2023", "<"], ["Rent", "40", "", "30", ""], ["Wages", "60", "100", "50", "80"]]
    ]


def test_sparse_columns_with_headers_of_their_own_are_not_folded():
    rows = "|colspan=2>2024", "|Debit|Credit", "Rent|40|", "Sales||40"
    assert grids(table(*rows))[0][2:] == [["Rent", "40", ""], ["Sales", "", "40"]]


def boxes(style):
    rows = (
        "".join(f'<div style="{style};width:{w}%">{text}</div>' for w, text in zip((60, 20, 20), row, strict=True))
        for row in SALES
    )
    return list(rows)


def placed(row, column, text):
    return f'<div style="position:absolute;top:{20 * row + column}px;left:{(10, 400, 520)[column]}px">{text}</div>'


@pytest.mark.parametrize(
    "page",
    [
        table("|2024|2023") + table("Bikes|410|395") + table("Parts|(95)|80", "|315|475"),
        table("|2024|2023", "Bikes|410|395") + BREAK + table("Parts|(95)|80", "|315|475"),
        f"<p><b>Sales</b>{table('|2024|2023', 'Bikes|410|395')}<p>Page 1</p>{BREAK}"
        f"<p><b>Sales - continued</b>{table('|2024|2023', 'Parts|(95)|80', '|315|475')}<p>Page 2",
        table(table("|2024|2023"), table("Bikes|410|395", "Parts|(95)|80", "|315|475")),
        table("|2024|2023", "Bikes|410|395", "Parts|<table><tr><td>(<td>95<td>)</table>|80", "|315|475"),
        "".join(boxes("float:left")),
        "".join(f"<div>{row}</div>" for row in boxes("float:left")),
        "".join(f"<p>{row.replace('div', 'span')}</p>" for row in boxes("display:inline-block")),
        "".join(f'<div style="display:flex">{row}</div>' for row in boxes("")),
        '<div style="display:table">'
        + "".join(f'<div style="display:table-row">{row}</div>' for row in boxes("display:table-cell"))
        + "</div>",
        "".join(placed(row, column, SALES[row][column]) for column in range(3) for row in range(4)),
    ],
    ids=range(11),
)
def test_one_statement_however_it_is_laid_out(page):
    assert grids(page) == [SALES]


def test_a_row_keeps_its_page():
    report = document("a.html", table("|2024", "Bikes|410") + BREAK + table("|2024", "Parts|95"))
    assert (len(tables(report)), page_of(report, "410"), page_of(report, "95")) == (1, 1, 2)


@pytest.mark.parametrize(
    "between", ["<h2>Staff</h2>", "<p>Staff were as follows.</p>", table("5|<b>Staff</b>"), table("|Men|Women")]
)
def test_what_parts_two_tables(between):
    assert len(grids(table("|2024|2023", "Bikes|410|395") + between + table("Shops|12|14", "Works|30|31"))) == 2


def test_a_table_of_words_does_not_head_the_next():
    words = table("Director|A Larch", "Secretary|B Oak", "Auditor|C Elm")
    assert len(grids(words + table("Bikes|410", "Parts|95"))) == 2
    assert len(grids("|Who|Role|\n|-|-|\n|A|B|\n\n||2024|\n|-|-|\n|Bikes|410|\n", "a.md")) == 2


def test_notes_that_share_one_table():
    page = "<h1>Larch</h1>" + table(
        "4|<b>Debtors</b>|2024|2023",
        "|Trade|410|395",
        "|colspan=3>All of the debts are due within one year of the date.",
        "5|colspan=3><b>Creditors</b>",
        "||2024|2023",
        "|Bank|95|80",
    )
    assert [(pieces(unit, "heading"), grid(unit)) for unit in tables(document("a.html", page))] == [
        (["4 Debtors"], [["", "2024", "2023"], ["Trade", "410", "395"]]),
        (["5 Creditors"], [["", "2024", "2023"], ["Bank", "95", "80"]]),
    ]


def test_a_numbered_section_of_a_table_stays_in_it():
    assert len(grids(table("|2024", "<b>1. Assets</b>", "Cash|410", "<b>2. Debts</b>", "Bank|95"))[0]) == 5


def test_a_running_header_is_no_header_of_the_figures():
    body = measured("60:|20:2024|20:2023", "60:Bikes|20:410|20:395")
    report = document("a.html", BREAK.join([measured("50:Contents|50:Larch Limited") + body + "<p>Good year.</p>"] * 2))
    assert {tuple(grid(unit)[0]) for unit in tables(report)} == {("", "2024", "2023")}


def test_positioned_prose_in_columns_keeps_its_order():
    first, last = (f"{what} rose in every region and in every quarter." for what in ("Sales", "Debt"))
    page = placed(0, 0, first) + placed(1, 0, "Costs fell.") + placed(0, 1, last)
    assert prose(document("a.html", page)) == [f"{first}\n\nCosts fell.\n\n{last}"]


def test_the_date_below_a_title_does_not_take_its_place():
    [unit] = tables(document("a.html", "<h1>Larch</h1><p><b>Balance Sheet</b><p><b>31 May 2024</b>" + table("Cash|4")))
    assert pieces(unit, "heading") == ["Balance Sheet 31 May 2024"]


def test_the_title_of_a_journals_table_heads_no_prose():
    exhibit = f"<p>Table 1</p><div><h2>Patients.</h2></div>{table('|n', 'Men|13<sup>b</sup>')}<p>b</p><p>Of 20.</p>"
    page = f"<h1>Trial</h1><div><h2>Results</h2><div><h2>Sample</h2><div>{exhibit}</div><p>It rose 4%.</p></div></div>"
    report = document("a.html", page)
    [unit] = tables(report)
    assert (pieces(unit, "caption"), grid(unit)[1]) == (["Table 1: Patients."], ["Men", "13ᵇ"])
    assert prose(report)[-1] == "ᵇ Of 20.\n\nIt rose 4%."
    assert {tuple(pieces(each, "heading")) for each in report.units.values()} == {("Results", "Sample")}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", table("|2024", "Sold:<br>Bikes and<br>frames<br>Parts|410<br>95")),
        ("a.md", "||2024|\n|-|-|\n|Sold:<br>Bikes and<br>frames<br>Parts|410<br>95|"),
        ("a.csv", ',2024\n"Sold:\nBikes and\nframes\nParts","410\n95"'),
    ],
)
def test_the_lines_of_stacked_cells_are_rows(name, source):
    assert grids(source, name) == [[["", "2024"], ["Sold:", ""], ["Bikes and frames", "410"], ["Parts", "95"]]]


@pytest.mark.parametrize("label", ["Bikes", "Bikes<br>(restated)", "Bikes<br>Parts<br>Tools"])
def test_figures_without_a_label_each_stay_in_their_cell(label):
    assert grids(table("|2024", f"{label}|410<br>95", "Rent|7"))[0][1][1] == "410; 95"


def test_pages_on_which_every_cell_is_placed():
    def at(top, left, width, text, look=""):
        return f'<div class="{look}" style="top:{top}pt;left:{left}pt;width:{width}pt">{text}</div>'

    def row(top, *texts):
        return "".join(at(top, 350 + 60 * column, 56, text, "r") for column, text in enumerate(texts))

    def page(number, *content):
        footer = at(700, 46, 420, f"- {number} -", "c")
        return f'<div class="page">{at(40, 46, 420, "LARCH LIMITED", "b")}{footer}{"".join(content)}</div>'

    style = ".page{page-break-after:always} .page div{position:absolute} .r{text-align:right} .b{font:bold 9pt Arial}"
    source = f"<style>{style} .c{{text-align:center}}</style><h1>Accounts</h1>"
    source += page(
        1, at(90, 46, 24, "1", "b"), at(90, 68, 400, "Policies", "b"), at(110, 68, 400, "<p>Rent is 4%.</p>")
    )
    source += page(
        2,
        at(90, 46, 24, "2", "b") + at(90, 68, 200, "Debtors", "b") + row(90, "2024", "2023") + row(101, "£", "£"),
        at(120, 68, 150, "Amounts owed by group undertakings and others") + row(131, "410", "395"),
        at(142, 68, 150, "Other") + row(142, "5", "-") + row(164, "415", "395"),
    )
    report = document("a.html", source)
    [unit] = tables(report)
    assert grid(unit) == [
        ["", "2024", "2023"],
        ["", "£", "£"],
        ["Amounts owed by group undertakings and others", "410", "395"],
        ["Other", "5", "-"],
        ["", "415", "395"],
    ]
    assert [pieces(each, "heading")[-1] for each in report.units.values()] == ["1 Policies", "2 Debtors"]
    assert prose(report) == ["Rent is 4%."]


def test_a_row_that_opens_inside_an_unclosed_cell_loses_nothing():
    assert "410" in document("a.html", "<table><tr><td><div>Bikes<tr><td>Parts<td>95</tr>410</div></table>").text
