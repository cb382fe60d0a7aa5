import io

import pytest
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import PROG_ID
from xlsxwriter import Workbook

from swarm.roles.reader import read
from swarm.roles.reader.office.archive import MAX_NESTING
from swarm.state.work import ReadLimits
from tests.roles.reader.helpers import document, grid, pieces, prose, tables
from tests.roles.reader.office_files import NAMESPACES, changed, memo, one_slide, saved, workbook

OBJECT = '<w:p><w:r><w:object><o:OLEObject r:id="LINK"/></w:object></w:r></w:p>'
CHUNK = '<w:altChunk r:id="LINK"/>'
TABLE = [["Region", "2025"], ["North", "1,250.5"], ["South", "340.0"]]
HTML = "<table>" + "".join(f"<tr><td>{label}<td>{value}" for label, value in TABLE) + "</table>"


def regions():
    book, sheet = workbook(["Region", 2025], ["North", 1250.5], ["South", 340])
    sheet["B2"].number_format = sheet["B3"].number_format = "#,##0.0"
    return book


def test_an_embedded_workbook_gives_the_range_that_it_shows():
    book = regions()
    book.active["F9"] = 999
    book.create_sheet("Workings", 0).append(["Draft", 888])
    book.active = 1
    data = changed(saved(book), ("</workbook>", '<oleSize ref="A1:B3"/></workbook>'))
    result = document("a.docx", memo(OBJECT, data))
    assert [grid(table) for table in tables(result)] == [TABLE]
    assert (prose(result), result.origins, result.omissions) == (["Sales rose."], (), ())


def test_a_workbook_on_a_slide_is_read_on_that_slide():
    deck, slide = one_slide()
    slide.shapes.add_ole_object(io.BytesIO(saved(regions())), PROG_ID.XLSX, 0, 1000)
    assert "Microsoft_Excel" in document("a.pptx", saved(deck)).omissions[0]  # It shows as an icon.
    result = document("a.pptx", changed(saved(deck), (' showAsIcon="1"', "")))
    assert grid(tables(result)[0]) == TABLE
    assert result.position(result.text.index("340"))["slide"] == 1


def test_embedded_numbers_take_the_decimal_mark_of_the_text_around_them():
    [table] = tables(document("a.docx", memo(OBJECT, saved(regions()), text="Der Umsatz stieg um 4,5 %.")))
    assert (grid(table)[1], table.decimal_mark) == (["North", "1.250,5"], ",")


def test_what_an_embedded_workbook_lacks_is_a_gap_of_the_file():
    book = regions()
    book.active.append(["Total", "=SUM(B2:B3)"])
    assert "Income!B4" in document("a.docx", memo(OBJECT, saved(book))).omissions[0]


@pytest.mark.parametrize(
    ("content_type", "part"),
    [
        ("text/html", HTML.encode()),
        ("application/xhtml+xml", HTML.encode("utf-16")),
        (
            "message/rfc822",
            f"Content-Type: multipart/related; boundary=B\n\n--B\nContent-Type: text/html\n\n{HTML}\n--B--".encode(),
        ),
        ("text/plain", "\n".join(map("\t".join, TABLE)).encode()),
        (
            "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml",
            memo(OBJECT, saved(regions())),
        ),
    ],
    ids=["html", "xhtml", "mht", "text", "docx"],
)
def test_imported_text_is_read_in_its_place(content_type, part):
    result = document(
        "a.docx", memo(CHUNK + "<w:p><w:r><w:t>After.</w:t></w:r></w:p>", part, content_type=content_type)
    )
    assert (grid(tables(result)[0]), prose(result)[-1], result.omissions) == (TABLE, "After.", ())


@pytest.mark.parametrize(
    ("body", "part"),
    [
        (OBJECT, b"\xd0\xcf\x11\xe0 an old workbook"),
        (OBJECT, b"PK\x03\x04 cut short"),
        (OBJECT, None),
        (CHUNK, rb"{\rtf1 Sales were 5.}"),
        ('<w:p><w:r><c:chart r:id="LINK"/></w:r></w:p>', b"<broken"),
    ],
)
def test_an_object_that_cannot_be_read_is_a_gap(body, part):
    result = document("a.docx", memo(body, part))
    assert (result.text, len(result.omissions)) == ("Sales rose.\n", 1)


def test_nesting_is_limited():
    data = memo("")
    for _ in range(MAX_NESTING + 1):
        data = memo(CHUNK, data)
    result = document("a.docx", data)
    assert (result.text.count("Sales rose."), len(result.omissions)) == (MAX_NESTING + 1, 1)


def test_embedded_files_share_the_limit_on_expansion():
    padded = changed(saved(regions()), ("<sheetData>", "<sheetData>" + " " * 1_000_000))
    result = read("a.docx", memo(OBJECT * 5, padded), ReadLimits(max_expanded_bytes=3_000_000))
    assert result.text.count("North") == 2
    assert "part.bin and 2 more" in result.omissions[0]


def test_smartart_in_a_document_and_a_text_box_on_a_sheet_are_read():
    points = (
        f"<dgm:dataModel {NAMESPACES}><dgm:t><a:p><a:r><a:t>We have 40 sites.</a:t></a:r></a:p></dgm:t></dgm:dataModel>"
    )
    data = memo('<w:p><w:r><w:drawing><dgm:relIds r:dm="LINK"/></w:drawing></w:r></w:p>', points.encode())
    assert "We have 40 sites." in document("a.docx", data).text
    with Workbook(book := io.BytesIO()) as file:
        file.add_worksheet().insert_textbox("C7", "We have 40 sites.")
    result = document("a.xlsx", book.getvalue())
    assert result.position(result.text.index("40"))["cell"] == "C7"


def charted(values, kind=XL_CHART_TYPE.COLUMN_CLUSTERED):
    deck, slide = one_slide()
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Margin", values)
    return deck, slide.shapes.add_chart(kind, 0, 3000, 900, 500, data).chart


def series(data):
    return grid(tables(document("a.pptx", data))[0])[1][1:]


@pytest.mark.parametrize(
    ("owner", "shown"),
    [
        (lambda chart: chart.plots[0].data_labels, ["31%", "35%"]),
        (lambda chart: chart.series[0].data_labels, ["31%", "35%"]),
        (lambda chart: chart.value_axis.tick_labels, ["31.2%", "34.6%"]),
    ],
    ids=["plot", "series", "axis"],
)
def test_a_chart_shows_its_values_through_the_format_of_its_labels(owner, shown):
    deck, chart = charted([0.312, 0.346])
    chart.plots[0].has_data_labels = True
    owner(chart).number_format = "0%"
    assert series(saved(deck)) == shown


def test_a_format_for_shares_is_not_that_of_the_values():
    deck, pie = charted([120, 80], XL_CHART_TYPE.PIE)
    pie.plots[0].has_data_labels = True
    pie.plots[0].data_labels.show_percentage = True
    pie.plots[0].data_labels.number_format = "0%"
    assert series(saved(deck)) == ["120", "80"]
    fractions = changed(saved(deck), ("<c:v>120<", "<c:v>0.6<"), ("<c:v>80<", "<c:v>0.4<"))
    assert series(fractions) == ["60%", "40%"]
    deck, bars = charted([120, 80], XL_CHART_TYPE.COLUMN_STACKED_100)
    bars.value_axis.tick_labels.number_format = "0%"
    assert series(saved(deck)) == ["120", "80"]


def test_a_chart_has_its_titles_as_captions_and_the_units_of_its_axis_as_precision():
    deck, chart = charted([4_250_000, 410_000])
    chart.chart_title.text_frame.text = "Margin by region"
    chart.value_axis.axis_title.text_frame.text = "USD millions"
    chart.series[0].data_labels.number_format = "0.0"
    units = '<c:dispUnits><c:builtInUnit val="millions"/></c:dispUnits></c:valAx>'
    [table] = tables(document("a.pptx", changed(saved(deck), ("</c:valAx>", units))))
    cell = table.rows[1].cells[1]
    assert pieces(table, "caption") == ["Margin by region", "USD millions"]
    assert (cell.span.of(table.text), cell.shown_scale, cell.shown_places) == ("4,250,000", 6, 1)


def test_a_scatter_chart_and_a_waterfall_give_their_points():
    deck, slide = one_slide()
    points = (data := XyChartData()).add_series("Yield")
    points.add_data_point(1, 2.5)
    points.add_data_point(2, 3.5)
    slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 3000, 900, 500, data)
    assert series(saved(deck)) == ["2.5", "3.5"]
    waterfall = f"""<cx:chartSpace {NAMESPACES}><cx:chartData><cx:data id="0">
        <cx:strDim><cx:lvl><cx:pt idx="0">Price</cx:pt><cx:pt idx="1">Volume</cx:pt></cx:lvl></cx:strDim>
        <cx:numDim><cx:lvl formatCode="0.0"><cx:pt idx="0">12</cx:pt><cx:pt idx="1">-4</cx:pt></cx:lvl></cx:numDim>
        </cx:data></cx:chartData><cx:chart><cx:series><cx:tx><cx:v>Effect</cx:v></cx:tx><cx:dataId val="0"/></cx:series>
        </cx:chart></cx:chartSpace>"""
    [table] = tables(document("a.docx", memo('<w:p><w:r><cx:chart r:id="LINK"/></w:r></w:p>', waterfall.encode())))
    assert grid(table) == [["", "Price", "Volume"], ["Effect", "12.0", "-4.0"]]
