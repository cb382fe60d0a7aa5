import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption

from swarm.roles.reader.blocks import Table
from swarm.roles.reader.pdf import parse
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits
from tests.roles.reader.pdf_builder import HEIGHT, WIDTH, Sheet, spelt


def document(*pages, **options):
    sheet = Sheet(**options)
    for page in pages:
        if page == "scan":
            sheet.canvas.drawInlineImage(Image.new("L", (8, 8), 200), 0, 0, WIDTH, HEIGHT)
        elif page == "text":
            sheet.lines("The quay was rebuilt.")
        sheet.new_page()
    return sheet.data()


@pytest.mark.parametrize(
    ("data", "code", "way_out"),
    [
        (b"Not a PDF at all.", "damaged", "export it again"),
        (document("text")[:300], "damaged", "export it again"),
        (document("text", encrypt="secret"), "encrypted", "without the password"),
        (document("scan", "scan"), "no_text", "OCR"),
        (document("blank"), "no_text", "blank"),
        (document(*["text"] * 4), "too_large", "limits.max_pages"),
    ],
    ids=["other format", "cut short", "password", "scan", "blank", "long"],
)
def test_an_unreadable_file_says_why_and_what_to_do(data, code, way_out):
    with pytest.raises(JobError, match=way_out) as raised:
        parse(data, ReadLimits(max_pages=3))
    assert raised.value.failure.code == code


def test_an_owner_password_alone_does_not_lock_the_text():
    data = document("text", encrypt=StandardEncryption("", ownerPassword="secret"))
    assert spelt(parse(data, ReadLimits())) == ["The quay was rebuilt."]


def test_a_scanned_page_is_unread_and_a_blank_one_is_not():
    parsed = parse(document("text", "scan", "blank"), ReadLimits())
    assert (parsed.pages, parsed.unread_pages) == (3, [2])


SCRAPS = [
    "$",
    "(",
    ")",
    "%",
    "—",
    "12",
    "1,200",
    "(3.5)",
    "2025",
    "Total",
    "and",
    "long-",
    "(in millions)",
    ".....",
    "•",
]
PLACED = st.tuples(st.integers(1, 18), st.integers(0, 24), st.sampled_from(SCRAPS), st.sampled_from([6, 10, 10, 14]))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(PLACED, max_size=60), min_size=1, max_size=3))
def test_any_jumble_of_words_gives_well_formed_blocks_in_page_order(pages):
    sheet = Sheet()
    sheet.at(110, lambda: sheet.put(72, "A jumble."))
    for page in pages:
        for column, line, text, size in page:
            sheet.y = 130 + 6 * line
            sheet.put(30 * column, text, size=size)
        sheet.new_page()
    texts, numbers = [], []
    for block in sheet.parse().blocks:
        if not isinstance(block, Table):
            texts.append(block.text)
            numbers.append(block.page)
            continue
        for row in block.rows:
            places = [cell.column + step for cell in row.cells for step in range(cell.width)]
            assert places == sorted(set(places)) != []
            texts += [cell.text for cell in row.cells]
            numbers.append(row.page)
    assert all(text and text == text.strip() and text.isprintable() for text in texts)
    assert numbers == sorted(numbers)
