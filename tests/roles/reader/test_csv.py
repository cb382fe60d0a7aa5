import pytest

from tests.roles.reader.helpers import document, grid, pieces, prose, tables, units

SALES = [["Item", "2024"], ["Bikes", "410"], ["Parts", "95"]]


def grids(source):
    return [grid(table) for table in tables(document("a.csv", source))]


@pytest.mark.parametrize(
    "source",
    [
        "Item,2024\nBikes,410\nParts,95",
        "Item;2024\r\nBikes;410\r\nParts;95\r\n",
        "Item\t2024\rBikes\t410\rParts\t95",
        "Item|2024\nBikes|410\nParts|95",
        "sep=:\nItem:2024\nBikes:410\nParts:95",
        '"Item", "2024"\n"Bikes", "410"\n"Parts", "95"',
        "\n,,\n,Item,,2024,\n,Bikes,,410,\n,,\n\n,Parts,,95,\n",
    ],
)
def test_one_table_however_it_was_saved(source):
    assert grids(source) == [SALES]


def test_quotes_line_breaks_and_ragged_rows():
    source = 'Item,2024,2023\n"Bikes, ""road""\nand city","1,410"\nParts,95,90,est.'
    assert grids(source) == [
        [["Item", "2024", "2023", ""], ['Bikes, "road" and city', "1,410", "", ""], ["Parts", "95", "90", "est."]]
    ]


def test_decimal_commas_do_not_pass_for_separators():
    report = document("a.csv", "Sales, net\nBikes;4,5;1,25\nParts;2,5;3,75")
    assert grid(tables(report)[0]) == [["Bikes", "4,5", "1,25"], ["Parts", "2,5", "3,75"]]
    assert units(report)[0].decimal_mark == ","


def test_title_rows_become_captions_and_notes_become_prose():
    report = document("a.csv", "Larch sales,\n(in thousands),\n,\nItem,2024\nBikes,410\nParts,95\n\nParts rose 4%.,")
    [table] = tables(report)
    assert (grid(table), pieces(table, "caption")) == (SALES, ["Larch sales", "(in thousands)"])
    assert prose(report)[-1] == "Parts rose 4%."


def test_a_new_header_after_an_empty_row_starts_a_new_table_but_a_section_label_does_not():
    first, second = grids("Item,2024\nBikes,410\n\nOther:\nParts,95\n\nShop,Staff\nLeeds,12")
    assert (len(first), second) == (4, [["Shop", "Staff"], ["Leeds", "12"]])


def test_a_preamble_of_names_and_values_describes_the_table():
    [table] = tables(document("a.csv", "Company:,Larch\nUnit,USD thousands\n\nItem,2024,2023\nBikes,410,395"))
    assert pieces(table, "caption") == ["Company: Larch", "Unit: USD thousands"]


def test_two_figures_in_one_cell_do_not_read_as_one():
    assert grids('Bikes,"100\n200"\nParts,95') == [[["Bikes", "100; 200"], ["Parts", "95"]]]


def test_leading_spaces_indent_a_label():
    [table] = tables(document("a.csv", "Sales,505\n  Bikes,410\n  Parts,95"))
    assert [row.indent for row in table.rows] == [0, 1, 1]


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        *((encoding, "Café €") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(("cp1252", label) for label in ("Umsätze", "£m", "Owner’s share", "Société Générale")),
        *((encoding, "营业收入") for encoding in ("utf-8", "utf-16", "gb18030")),
        ("gb18030", "合计"),
        ("utf-8", "Pitch in μm"),
    ],
)
def test_the_usual_encodings(encoding, label):
    assert grids(f"Item,2024\n{label},410\n".encode(encoding)) == [[["Item", "2024"], [label, "410"]]]
