"""What a viewer shows is read, and nothing else."""

import io

import pypdfium2
import pytest
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader

from swarm.roles.reader import ocr
from swarm.roles.reader.pdf import parse
from swarm.state.work import ReadLimits
from tests.roles.reader.pdf_builder import HEIGHT, WIDTH, Sheet, read_back, shown, spelt, stream, written

SEEN = "Sales were 120 in the year."
BASE, OLD = shown(SEEN, y=850), "Costs were 75."
FONT = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
LAYERS = {
    "catalog": "/OCProperties<</OCGs[7 0 R 8 0 R]/D<</OFF[7 0 R]>>>>",
    "resources": "/Properties<</Off 7 0 R/On 8 0 R>>/XObject<</X 9 0 R>>/ExtGState<</Clear<</ca 0>>/Tint<</ca 0.3>>>>",
    "more": (
        FONT,
        "<</Type/OCG/Name(Draft)>>",
        "<</Type/OCG/Name(Final)>>",
        stream(shown(OLD) + shown("And 9 more.", y=600), "/Subtype/Form/BBox[0 0 612 900]/OC 7 0 R"),
    ),
}


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("content", "is_seen"),
    [
        (shown(OLD, y=20), False),
        (shown(OLD, state="0 0 50 50 re W n"), False),
        (shown(OLD, state="60 690 200 30 re W n"), True),
        (shown(OLD) + "1 g 60 690 200 30 re f", False),
        (shown(OLD) + "0 g 60 690 200 30 re f", False),
        (shown(OLD) + "/Tint gs 1 1 0 rg 60 690 200 30 re f", True),
        (shown(OLD) + "0 g 50 680 220 50 re 60 690 200 30 re f*", True),
        (shown(OLD, state="1 g"), False),
        ("0 0 1 rg 60 690 200 30 re f " + shown(OLD, state="0 0 1 rg"), False),
        ("0 0 1 rg 60 690 200 30 re f " + shown(OLD, state="1 g"), True),
        (shown(OLD, state="1 g 2 Tr"), True),
        (shown(OLD, state="3 Tr"), False),
        (shown(OLD, state="/Clear gs"), False),
        (f"/OC/Off BDC {shown(OLD)} EMC", False),
        (f"/OC/Off BDC {shown('Costs were 57.')} EMC /OC/On BDC {shown(OLD)} EMC", True),
        ("/X Do", False),
    ],
)
def test_text_is_read_only_if_it_shows(content, is_seen, rotation):
    data = written(BASE + content, page=f"/CropBox[30 40 600 890]/Rotate {rotation}", **LAYERS)
    assert read_back(data) == [SEEN, *[OLD] * is_seen]


def test_a_figure_corrected_inside_a_sentence_is_read_as_corrected():
    patch = "q 1 g 129.5 696 25.2 13 re f Q " + shown("2,130", x=129.8)
    assert read_back(written(shown("Sales were $2,310 in all.") + patch)) == ["Sales were $2,130 in all."]


def test_a_number_that_its_cell_cuts_short_does_not_become_another():
    assert read_back(written(shown("Sales 1,234,567", state="60 690 65 30 re W n"))) == ["Sales 1,234,567"]


def annotated(*annotations, form=""):
    references = " ".join(f"{number} 0 R" for number in range(8, 8 + len(annotations)))
    appearance = stream(shown("1,250", 2, 4), "/Subtype/Form/BBox[0 0 60 14]/Resources<</Font<</F 5 0 R>>>>")
    return written(
        shown("Sales were", y=850),
        page=f"/Annots[{references}]",
        catalog=f"/AcroForm<</Fields[{references}]/DA(/F 10 Tf 0 g)/DR<</Font<</F 5 0 R>>>>{form}>>",
        more=(FONT, appearance, *(f"<</Type/Annot/Rect[124 846 184 860]{it}>>" for it in annotations)),
    )


@pytest.mark.parametrize(
    ("annotation", "text"),
    [
        ("/Subtype/Widget/FT/Tx/T(a)/V(1250)/AP<</N 7 0 R>>", "Sales were 1,250"),
        ("/Subtype/Widget/FT/Tx/T(a)/V(1,250)", "Sales were 1,250"),
        ("/Subtype/Widget/FT/Tx/T(a)/V(1250)/Ff 16777216/MaxLen 4", "Sales were 1250"),
        ("/Subtype/Widget/FT/Tx/T(a)/V(1,250)/F 2/AP<</N 7 0 R>>", "Sales were"),
        ("/Subtype/FreeText/Contents(1,250)/AP<</N 7 0 R>>", "Sales were 1,250"),
        ("/Subtype/FreeText/Contents(1,250)/DA(/F 10 Tf)", "Sales were 1,250"),
    ],
)
def test_what_was_filled_in_is_read_in_its_place(annotation, text):
    assert read_back(annotated(annotation)) == [text]


def test_a_comment_with_a_number_is_a_gap():
    parsed = parse(annotated("/Subtype/Text/Contents(Should be 1,300)"), ReadLimits())
    assert spelt(parsed) == ["Sales were"]
    assert parsed.omissions == ["has comments with numbers on page 1, which were not read."]


def with_glyph(name, target):
    """ "~" draws the glyph, and the font maps it to `target`."""
    font = f"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[126/{name}]>>/ToUnicode 7 0 R>>"
    table = f"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <7E> <{target}> endbfchar"
    return parse(written("BT/G 10 Tf 72 700 Td(Profit was ~120 then.)Tj ET", more=(font, stream(table))), ReadLimits())


@pytest.mark.parametrize("target", ["0003", "FFFD", "E001", "0096"])
def test_a_minus_with_no_character_is_known_by_its_shape(target):
    parsed = with_glyph("minus", target)
    assert (spelt(parsed), parsed.omissions) == (["Profit was −120 then."], [])


@pytest.mark.parametrize("target", ["0003", "FFFD"])
def test_a_number_with_an_unknown_glyph_is_a_gap_and_no_other_number(target):
    parsed = with_glyph("seven", target)
    assert spelt(parsed) == ["Profit was \ufffd then."]
    assert "page 1" in parsed.omissions[0]


def test_text_in_a_font_with_no_character_map_is_a_gap():
    glyphs = "".join(f"{ord(character) - 29:04X}" for character in "Net income was $52.4 million")
    descendant = "<</Subtype/CIDFontType2/BaseFont/ArialMT/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>"
    font = f"<</Type/Font/Subtype/Type0/BaseFont/ArialMT/Encoding/Identity-H/DescendantFonts[{descendant}]>>"
    parsed = parse(written(f"{BASE}BT/G 10 Tf 72 700 Td<{glyphs}>Tj ET", more=(font,)), ReadLimits())
    assert spelt(parsed) == [SEEN]
    assert "font" in parsed.omissions[0]


def table(sheet):
    for row in (
        ("", "2024", "2023"),
        ("North", "1,250", "1,100"),
        ("South", "830", "790"),
        ("Total", "2,080", "1,890"),
    ):
        sheet.row(*row)


ROWS = ["|2024|2023", "North|1,250|1,100", "South|830|790", "Total|2,080|1,890"]


def scanned(*, before=None, after=None):
    table(paper := Sheet())
    sheet, picture = Sheet(), pypdfium2.PdfDocument(paper.data())[0].render(scale=2).to_pil()
    for draw in (before, lambda it: it.canvas.drawImage(ImageReader(picture), 0, 0, WIDTH, HEIGHT), after):
        if draw:
            draw(sheet)
    return sheet


def unpainted_table(sheet):
    sheet.canvas.addLiteral("3 Tr")
    table(sheet)


@pytest.mark.parametrize("layer", [{"before": table}, {"before": unpainted_table}, {"after": unpainted_table}])
def test_the_text_layer_of_a_scan_is_read_as_ocr(layer):
    parsed = scanned(**layer).parse()
    assert (spelt(parsed), parsed.ocr_pages, parsed.unread_pages) == ([ROWS], [1], [])


def stamp(sheet):
    sheet.at(600, lambda: sheet.put(72, "This is a true copy, filed with the registry."))


def test_a_stamped_scan_is_unread_without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_available", lambda: False)
    parsed = scanned(after=stamp).parse()
    assert (len(parsed.blocks), parsed.unread_pages) == (1, [1])


@pytest.mark.skipif(not ocr.is_available(), reason="The ocr extra is not installed.")
def test_a_stamped_scan_is_read_with_ocr_and_its_stamp_once():
    parsed = scanned(after=stamp).parse()
    assert spelt(parsed) == [ROWS, "This is a true copy, filed with the registry."]
    assert (parsed.ocr_pages, parsed.unread_pages) == ([1], [])


@pytest.mark.parametrize("ground", ["navy", "white"])
def test_a_title_on_a_photo_or_a_letterhead_is_no_scan(ground):
    picture, sheet, file = Image.new("RGB", (300, 400), ground), Sheet(), io.BytesIO()
    ImageDraw.Draw(picture).ellipse((200, 20, 260, 80), fill="orange")
    picture.save(file, "PNG")
    sheet.canvas.drawImage(ImageReader(file), 0, 0, WIDTH, HEIGHT)
    sheet.canvas.setFillGray(0.5)
    stamp(sheet)
    parsed = sheet.parse()
    assert (len(parsed.blocks), parsed.ocr_pages, parsed.unread_pages) == (1, [], [])


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_sideways_table_on_an_upright_page_is_a_table(angle):
    sheet = Sheet()
    sheet.lines(*["The board met the regional managers during the year and reviewed their plans"] * 3)
    sheet.canvas.translate(WIDTH / 2, 300)
    sheet.canvas.rotate(angle)
    sheet.canvas.translate(-250, -HEIGHT)
    sheet.y = 0
    table(sheet)
    assert spelt(sheet.parse())[1:] == [ROWS]
