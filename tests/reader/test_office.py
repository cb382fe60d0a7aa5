import io
import random
import struct
from datetime import date
from decimal import Decimal
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from swarm.roles.reader import read
from swarm.roles.reader.office.formats import shown_number
from swarm.state.document import Span
from swarm.state.failure import JobError
from swarm.state.text.quantities import read_cell
from swarm.state.work import ReadLimits
from tests.reader.reading import document, grid, pieces, prose, tables


def saved(file):
    file.save(data := io.BytesIO())
    return data.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Income"
    for row in rows:
        book.active.append(row)
    return book, book.active


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1234, "0.0%", "12.3%"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0_);("$"#,##0)', "($1,235)"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"??_)', "-"),
        (1234567, "#,##0,", "1,234,567"),
        (1234567, '0.0,,"M"', "1,234,567"),
        (123456, '0!.0,"万"', "123,456"),
        (-5, "0;[Red]0", "-5"),
        (1500, "#,##0.00 [$€-407]", "1,500.00 €"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_a_number_is_shown_through_its_format(value, code, shown):
    assert shown_number(value, code).text == shown


def test_what_is_shown_reads_back_to_within_its_last_place():
    rng = random.Random(0)
    for _ in range(500):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-2, 11)
        text = shown_number(
            value, rng.choice(["General", "0", "#,##0.00", "#,##0_);(#,##0)", '"$"#,##0.0', "#.##"])
        ).text
        quantity = read_cell(text, Span(0, len(text)), ".")
        assert abs(quantity.value - Decimal(f"{value:.15g}")) <= quantity.step / 2, text


def test_a_sheet_has_captions_merged_headers_several_tables_and_addresses():
    book, sheet = workbook(
        *(["Acme Ltd"], ["(in millions)"], [], [None, "Year ended"], [None, date(2023, 6, 30), date(2022, 6, 30)]),
        *(["Sales", 120, 100], [], ["Staff", 2023, None, "Sites", 2023]),
        *(["North", 5, None, "Owned", 3], ["South", 6, None, "Leased", 4]),
    )
    sheet.merge_cells("B4:C4")
    sheet.merge_cells("A20:B20")
    sheet["XFD1048576"].number_format = "0"
    book.create_sheet("Scratch").append(["Old", 999])
    book["Scratch"].sheet_state = "hidden"
    result = document("a.xlsx", saved(book))
    assert [grid(table) for table in tables(result)] == [
        [["", "Year ended", "<"], ["", "June 30, 2023", "June 30, 2022"], ["Sales", "120", "100"]],
        [["Staff", "2023"], ["North", "5"], ["South", "6"]],
        [["Sites", "2023"], ["Owned", "3"], ["Leased", "4"]],
    ]
    assert "(in millions)" in pieces(tables(result)[0], "caption")
    place = result.position(result.text.index("120"))
    assert (place["sheet"], place["cell"]) == ("Income", "B6")


@pytest.mark.parametrize(("formula", "is_kept"), [("=SUM(B2:B4)", True), ("=SUBTOTAL(109,B2:B4)", False)])
def test_a_hidden_row_stays_if_the_total_counts_it_and_a_formula_with_no_value_is_named(formula, is_kept):
    book, sheet = workbook(["Item", "Cost"], ["A", 1], ["Unseen", 2], ["C", 3], ["Total", formula])
    sheet.row_dimensions[3].hidden = True
    result = document("a.xlsx", saved(book))
    assert ("Unseen" in result.text) == is_kept
    assert "Income!B5" in result.omissions[0]


def test_a_word_document_reads_as_if_its_changes_were_accepted():
    file = docx.Document()
    file.add_heading("Results", 1)
    paragraph = file.add_paragraph("Staff numbered ")
    for xml in (
        "<w:del {}><w:r><w:delText>99</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>120</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    paragraph.add_run("2").font.superscript = True
    table = file.add_table(3, 3)
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Sales"
    for row, texts in enumerate([("North", "1", "2"), ("City", "3", "4")], start=1):
        for column, text in enumerate(texts):
            table.cell(row, column).text = text
    table.cell(2, 0).paragraphs[0].paragraph_format.left_indent = docx.shared.Pt(12)
    result = document("a.docx", saved(file))
    [table] = tables(result)
    assert (prose(result), result.page_starts) == (["Staff numbered 120²"], ())
    assert grid(table) == [["", "Sales", "<"], ["North", "1", "2"], ["City", "3", "4"]]
    assert table.rows[2].indent > table.rows[1].indent


def test_a_deck_gives_its_text_in_order_with_charts_and_notes():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Review"
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 2000, 900, 500).text = "Then this."
    slide.shapes.add_textbox(0, 1000, 900, 500).text = "First this."
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", [0.4, 0.6])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 3000, 900, 500, data)
    slide.notes_slide.notes_text_frame.text = "We sold 300 units."
    result = document("a.pptx", saved(deck))
    assert prose(result) == ["First this.\n\nThen this.", "We sold 300 units."]
    assert grid(tables(result)[0]) == [["", "North", "South"], ["Share", "40%", "60%"]]
    assert result.position(result.text.index("300"))["slide"] == 2


def swollen(declared=None):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2_000_000))
    size = struct.pack("<I", 2_000_000)
    return data.getvalue().replace(size, struct.pack("<I", declared)) if declared else data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", swollen(), "limits.max_expanded_bytes"),
        ("a.docx", swollen(declared=10), "damaged"),
        ("a.pptx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "old binary.*xlsx"),
    ],
    ids=["too large", "false size", "cut short", "password", "old"],
)
def test_an_unreadable_office_file_says_why(name, data, cause):
    with pytest.raises(JobError, match=cause):
        read(name, data, ReadLimits(max_expanded_bytes=1_000_000))


def test_an_accent_is_joined_to_its_letter():
    text = "Cafe\u0301 sales rose 4%."
    memo, deck = docx.Document(), pptx.Presentation()
    memo.add_paragraph(text)
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = text
    for name, file in {"a.docx": memo, "a.pptx": deck, "a.xlsx": workbook([text])[0]}.items():
        assert "Caf\xe9 sales" in document(name, saved(file)).text
