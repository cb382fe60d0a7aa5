import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab import platypus

from tests.roles.reader.pdf_builder import CHINESE, HEIGHT, LEFT, Sheet, spelt


def test_signs_join_their_number_and_a_blank_keeps_its_column():
    sheet = Sheet()
    sheet.lines("(in millions)")
    sheet.row("", "2025", "2024", "Change")
    for x, sign in [(280, "$"), (336, "$"), (401, ")"), (473, "%")]:
        sheet.put(x, sign)
    sheet.row("Dues", "1,200.5", "(310.0", "4.2")
    sheet.row("Fines", "", "—", "n/a")
    assert spelt(sheet.parse()) == [
        "(in millions)",
        ["|2025|2024|Change", "Dues|$1,200.5|$(310.0)|4.2%", "Fines||—|n/a"],
    ]


@pytest.mark.parametrize("underlined", [True, False])
def test_a_spanning_header_stands_over_its_columns(underlined):
    sheet = Sheet()
    for centre, text in [(352, "Three months"), (492, "Nine months")]:
        sheet.put(centre, text, align="centre")
        if underlined:
            sheet.underline(centre - 55, centre + 50)
    sheet.y += 15
    sheet.row("", "2025", "2024", "2025", "2024")
    sheet.row("Dues", "1,010", "1,020", "3,030", "3,040")
    sheet.row("Fines", "11", "12", "31", "32")
    [table] = spelt(sheet.parse())
    assert table[:2] == ["|Three months|<|Nine months|<", "|2025|2024|2025|2024"]


def test_a_date_over_the_middle_year_heads_all_three():
    sheet = Sheet()
    sheet.put(389, "June 30,", align="centre")
    sheet.y += 12
    sheet.row("", "2025", "2024", "2023")
    sheet.row("Dues", "1,010", "1,020", "1,030")
    assert spelt(sheet.parse()) == [["|June 30,|<|<", "|2025|2024|2023", "Dues|1,010|1,020|1,030"]]


def test_wrapped_headings_are_one_cell_and_a_caption_under_them_spans_all():
    sheet = Sheet()
    sheet.row("", "Gross", "", "Net")
    sheet.row("", "amount", "Relief", "amount")
    sheet.put(388, "(in thousands)", align="centre")
    sheet.y += 14
    sheet.row("Dues", "1,010", "10", "1,000")
    [table] = spelt(sheet.parse())
    assert table[:2] == ["|Gross amount|Relief|Net amount", "|(in thousands)|<|<"]


@pytest.mark.parametrize(("heading", "lengths"), [("pence", [6]), ("%", [6]), ("Group", [3, 3])])
def test_a_row_of_units_goes_on_with_the_table_and_another_header_starts_one(heading, lengths):
    sheet = Sheet()
    sheet.row("", "2025", "2024")
    sheet.row("Dues", "1,010", "1,020")
    sheet.row("Fines", "110", "120")
    sheet.row("", heading, heading)
    sheet.row("Yield", "12.5", "8.4")
    sheet.row("Levy", "5.5", "4.4")
    tables = spelt(sheet.parse())
    assert [len(table) for table in tables] == lengths
    assert tables[-1][-3] == f"|{heading}|{heading}"


def test_labels_keep_their_sections_and_indents_and_lose_their_wraps_and_leaders():
    sheet = Sheet()
    sheet.row("", "2025", "2024")
    sheet.row("Income:")
    sheet.row("Dues" + "." * 60, "120", "110", indent=10)
    sheet.row("of which ferries " + ". " * 20, "20", "10", indent=20)
    sheet.row("Rent from sheds and", indent=10)
    sheet.row("Warehouses", "30", "25", indent=16)
    sheet.row("Fees for piloting", "5", "4", indent=10)
    sheet.row("at night", indent=16)
    sheet.row("Total", "155", "139")
    parsed = sheet.parse()
    assert spelt(parsed)[0][1:] == [
        "Income:",
        "Dues|120|110",
        "of which ferries|20|10",
        "Rent from sheds and Warehouses|30|25",
        "Fees for piloting at night|5|4",
        "Total|155|139",
    ]
    assert [row.indent for row in parsed.blocks[0].rows[1:]] == [0, 10, 20, 10, 10, 0]


@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_goes_on_over_the_page(repeats_header):
    sheet = Sheet()
    for page, name in enumerate(["North", "South", "East", "West"]):
        sheet.y = 50
        if repeats_header or not page:
            sheet.row("Berth", "2025", "2024")
        sheet.row(name, "120", "110")
        sheet.at(760, lambda page=page: sheet.put(300, str(page + 1)))
        sheet.new_page()
    parsed = sheet.parse()
    assert spelt(parsed) == [["Berth|2025|2024", "North|120|110", "South|120|110", "East|120|110", "West|120|110"]]
    assert [row.page for row in parsed.blocks[0].rows] == [1, 1, 2, 3, 4]


@pytest.mark.parametrize("new_page", [True, False])
def test_another_header_starts_another_table(new_page):
    sheet = Sheet()
    sheet.row("Berth", "2025", "2024")
    sheet.row("North", "120", "110")
    if new_page:
        sheet.new_page()
    sheet.row("Berth", "2023", "2022")
    sheet.row("North", "100", "90")
    assert spelt(sheet.parse()) == [["Berth|2025|2024", "North|120|110"], ["Berth|2023|2022", "North|100|90"]]


def test_a_header_in_plain_words_starts_another_table_too():
    sheet = Sheet()
    for kind in ("Boats", "Carts"):
        sheet.row(kind, "Owned", "Leased")
        sheet.row("Large", "120", "110")
    assert spelt(sheet.parse()) == [["Boats|Owned|Leased", "Large|120|110"], ["Carts|Owned|Leased", "Large|120|110"]]


def test_the_shading_of_spacer_cells_is_no_grid():
    sheet = Sheet()
    sheet.row("Berth", "2025", "2024")
    sheet.canvas.setFillColorRGB(0.8, 0.93, 1)
    top = HEIGHT - sheet.y + 10
    for x in (60, 340, 410):
        sheet.canvas.rect(x, top - 14, 2, 14, stroke=0, fill=1)
    sheet.canvas.setFillColorRGB(0, 0, 0)
    for y in (top, top - 14):
        sheet.canvas.line(60, y, 412, y)
    sheet.row("North", "120", "110")
    assert spelt(sheet.parse()) == [["Berth|2025|2024", "North|120|110"]]


def draw_grid(sheet, rows, widths, *style):
    table = platypus.Table(rows, colWidths=widths, style=[("FONT", (0, 0), (-1, -1), sheet.font, 10), *style])
    table.wrapOn(sheet.canvas, 500, 500)
    table.drawOn(sheet.canvas, LEFT, 400)


def test_rules_give_the_cells_of_a_grid():
    sheet = Sheet(CHINESE)
    rows = [
        ["项目", "金额", ""],
        ["", "本期", "上期"],
        ["销售风筝收到\n的现金", "1,234,567.\n89", ""],
        ["合    计", "", "5.00"],
    ]
    spans = ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 0), (0, 1))
    draw_grid(sheet, rows, [100, 70, 70], ("GRID", (0, 0), (-1, -1), 0.5, "black"), *spans)
    assert spelt(sheet.parse()) == [["项目|金额|<", "|本期|上期", "销售风筝收到的现金|1,234,567.89", "合计||5.00"]]


def test_a_frame_with_no_rules_between_its_rows_still_has_rows():
    sheet = Sheet()
    rows = [["Berth", "2025", "2024"], ["North", "120", "110"], ["South", "180", "175"]]
    rules = ("BOX", (0, 0), (-1, -1), 0.5, "black"), ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black")
    draw_grid(sheet, rows, [100, 70, 70], *rules)
    assert spelt(sheet.parse()) == [["|".join(row) for row in rows]]


FIGURES = st.integers(-9_999_999, 9_999_999).map(lambda n: f"({-n / 10:,.1f})" if n < 0 else f"{n / 10:,.1f}")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(FIGURES, FIGURES | st.just(""), FIGURES | st.just("—")), min_size=1, max_size=8))
def test_every_figure_lands_in_its_own_row_and_column(figures):
    rows = [("Berth", "2025", "2024", "2023"), *((f"Quay {'ABCDEFGH'[n]}", *row) for n, row in enumerate(figures))]
    sheet = Sheet()
    for row in rows:
        sheet.row(*row)
    assert spelt(sheet.parse()) == [["|".join(row) for row in rows]]


@pytest.mark.parametrize("section", [[], ["Harbour:"]])
def test_a_header_at_the_foot_of_a_page_heads_the_rows_on_the_next(section):
    sheet = Sheet()
    sheet.y = 560
    sheet.row("Berth", "2023", "2022")
    sheet.row("North", "100", "90")
    sheet.y += 20
    sheet.lines("The dues were as follows.")
    sheet.row("", "2025", "2024")
    for label in section:
        sheet.row(label)
    sheet.new_page()
    sheet.row("Dues", "1,010", "1,020")
    sheet.row("Fines", "11", "12")
    assert spelt(sheet.parse()) == [
        ["Berth|2023|2022", "North|100|90"],
        "The dues were as follows.",
        ["|2025|2024", *section, "Dues|1,010|1,020", "Fines|11|12"],
    ]
