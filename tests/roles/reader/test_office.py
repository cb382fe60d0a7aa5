import io
import struct
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from swarm.roles.reader import read
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits
from tests.roles.reader.helpers import document, grid, pieces, prose, tables
from tests.roles.reader.office_files import NAMESPACES, changed, memo, one_slide, saved, workbook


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


def one_of_each():
    deck, slide = one_slide()
    slide.shapes.add_textbox(0, 1000, 900, 500).text = "We sold 855 units."
    book, sheet = workbook(["Item", "Share"], ["A", 0.855])
    sheet["B2"].number_format = "0.0%"
    return {"a.docx": memo("", text="We sold 855 units."), "a.pptx": saved(deck), "a.xlsx": saved(book)}


@pytest.mark.parametrize(
    ("name", "kind"), [("a.docx", "wordprocessingml"), ("a.pptx", "presentationml"), ("a.xlsx", "spreadsheetml")]
)
def test_a_strict_file_reads_like_the_usual_kind(name, kind):
    usual = one_of_each()[name]
    areas = (kind, "officeDocument", "drawingml")
    names = ((f"schemas.openxmlformats.org/{area}/2006/", f"purl.oclc.org/ooxml/{area}/") for area in areas)
    assert document(name, changed(usual, *names)) == document(name, usual)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        *(("a.docx", part) for part in ("styles", "theme", "settings", "numbering", "docProps")),
        *(("a.pptx", part) for part in ("theme", "slideLayouts/", "slideMasters/", "docProps")),
        *(("a.xlsx", part) for part in ("theme", "docProps")),
    ],
)
def test_a_missing_part_that_holds_no_content_does_not_matter(name, part):
    whole = one_of_each()[name]
    result = document(name, changed(whole, without=part))
    assert (result.text, result.omissions) == (document(name, whole).text, ())


def test_a_missing_part_that_holds_content_is_named():
    deck, _ = one_slide()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Costs"
    book, _ = workbook(["Item", 1])
    book.create_sheet("Costs")
    for name, data, place in [
        ("a.pptx", changed(saved(deck), without="slides/slide2.xml"), "slide 2"),
        ("a.xlsx", changed(saved(book), without="sheet2.xml"), "Costs"),
        ("a.xlsx", changed(one_of_each()["a.xlsx"], without="styles"), "Income!B2"),
        ("a.docx", memo('<w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'), "footnote 1"),
    ]:
        [omission] = document(name, data).omissions
        assert f"({place})" in omission


@pytest.mark.parametrize(
    "change",
    [
        ("</fills>", "<fill/></fills>"),
        ('<family val="2"/>', '<family val="34"/><color rgb="red"/>'),
        ("<left/>", '<start style="none"/>'),
        ("<pageMargins", '<sheetProtection unheard="1"/><pageMargins unheard="1"'),
    ],
)
def test_an_odd_style_does_not_spoil_the_cells(change):
    assert "85.5%" in document("a.xlsx", changed(one_of_each()["a.xlsx"], change)).text


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def math(tag, **parts):
    inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in parts.items())
    return f"<m:oMath><m:{tag}>{inner}</m:{tag}></m:oMath>"


UP = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (symbol("Symbol", "F02D") + run("120"), "−120"),
        (run("5 ") + symbol("Symbol", "00B1") + run(" 2"), "5 ± 2"),
        (run("p \uf0a3 0.05, 3 \uf0b4 4"), "p ≤ 0.05, 3 × 4"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (run("2") + symbol("Wingdings", "F02D") + run("6"), "2•6"),
        (symbol("Wingdings 3", "F070") + run("4%"), "↑4%"),
        (run("\u20115 to 2") + "<w:r><w:noBreakHyphen/></w:r>" + run("6"), "-5 to 2-6"),
        (run("3 × 10") + run("–", UP) + run("6", UP), "3 × 10⁻⁶"),
        (run("3 × 10") + run("+6", UP), "3 × 10⁶"),
        (run("3 × 10") + run("6", '<w:position w:val="3pt"/>'), "3 × 10⁶"),
        (run("12", '<w:position w:val="6"/>') + run("5", '<w:position w:val="6"/>'), "125"),
        (run("1") + run("st", UP), "1st"),
        (run("3 × ") + math("sSup", e="10", sup="-6"), "3 × 10⁻⁶"),
        (run("3") + math("f", num="1", den="2"), "3 1/2"),
        (math("f", num="120+5", den="40"), "(120+5)/40"),
        (math("sSub", e="5", sub="2"), "5_2"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('120')}</w:sdtContent></w:sdt>", "120"),
        (f"<w:r><w:ruby><w:rt>{run('おく')}</w:rt><w:rubyBase>{run('5億')}</w:rubyBase></w:ruby></w:r>", "5億"),
        (
            '<w:r><w:fldChar><w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="5%"/>'
            '<w:listEntry w:val="7%"/></w:ddList></w:ffData></w:fldChar></w:r>',
            "7%",
        ),
    ],
)
def test_word_text_is_stored_as_it_is_drawn(runs, text):
    assert document("a.docx", memo(f"<w:p>{runs}</w:p>")).text == f"Sales rose.\n\n{text}\n"


def test_slides_and_sheets_have_symbols_exponents_and_equations_too():
    deck, slide = one_slide()
    slide.shapes.add_textbox(0, 1000, 900, 500).text = "HERE"
    runs = (
        '<a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>\uf02d3 × 10</a:t></a:r>'
        '<a:r><a:rPr baseline="30000"/><a:t>-</a:t></a:r><a:r><a:rPr baseline="30%"/><a:t>6</a:t></a:r>'
        f'<a:r><a:t> or </a:t></a:r><x:m xmlns:x="x" {NAMESPACES}>{math("sSup", e="10", sup="2")}</x:m>'
    )
    data = changed(
        saved(deck),
        ("<a:r><a:t>HERE</a:t></a:r>", runs),
        ("<p:sp>", f"<mc:AlternateContent {NAMESPACES}><mc:Choice><p:sp>"),
        ("</p:sp>", "</p:sp></mc:Choice><mc:Fallback/></mc:AlternateContent>"),
        part="slides/slide1.xml",
    )
    assert prose(document("a.pptx", data)) == ["−3 × 10⁻⁶ or 10²"]
    minus, up = InlineFont(rFont="Symbol"), InlineFont(vertAlign="superscript")
    book, _ = workbook([CellRichText(TextBlock(minus, "-"), "3 × 10", TextBlock(up, "-"), TextBlock(up, "6"))])
    assert "−3 × 10⁻⁶" in document("a.xlsx", saved(book)).text


def test_the_lines_of_a_sheet_s_cells_are_rows_if_every_cell_has_as_many():
    book, _ = workbook(["Region", "Net\nsales"], ["North\nSouth", "1,250\n2,130"], ["Sales of\nassets", 40])
    result = document("a.xlsx", saved(book))
    assert grid(tables(result)[0]) == [
        ["Region", "Net sales"],
        ["North", "1,250"],
        ["South", "2,130"],
        ["Sales of assets", "40"],
    ]
    assert result.position(result.text.index("2,130"))["cell"] == "B2"
