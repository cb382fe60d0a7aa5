"""A box stands on the number that is meant, and no trouble with a PDF costs the result."""

import io
import random

import msgspec
import pypdfium2
import pytest
from PIL import Image

from swarm.bus.ports import MissingBlob
from swarm.export.page import crop_process, crops
from swarm.export.page.crop_messages import Crop, CropArea, CropRequest
from swarm.runtime.status import files_of
from swarm.state.document import Span
from swarm.worker.pool import Pool
from tests.coordinator.scenario import Scenario
from tests.processes import EXAMPLE
from tests.roles.reader.helpers import document
from tests.roles.reader.pdf_builder import CHINESE, HEIGHT, WIDTH, Sheet

LABELS = ["Tools", "Toys", "Lamps", "Rope", "Paint", "Glass", "Nails", "Wire"]
RIGHTS = (330, 400, 470)


def drawn(pdf, read, spans):
    wanted = CropArea(name="a", page=1, numbers={span.start: crops.boxes_of(span, read) for span in spans}, setting=[])
    order = CropRequest(wanted=[wanted], room=10**7, seconds=60)
    return msgspec.json.decode(crop_process.draw("", msgspec.json.encode(order), pdf), type=dict[str, Crop])["a"]


@pytest.mark.parametrize("seed", range(8))
def test_among_equal_numbers_drawn_in_any_order_each_box_is_on_its_own(seed):
    rng, sheet = random.Random(seed), Sheet()
    grid = [[label, *(rng.choice(["5", "15", "1,150", "5.5"]) for _ in RIGHTS)] for label in LABELS]
    cells = [(row, column) for row in range(len(grid)) for column in range(4)]
    for row, column in rng.sample(cells, len(cells)):
        sheet.y = 130 + 14 * row
        sheet.put((72, *RIGHTS)[column], grid[row][column], align="right" if column else "left")
    read = document("a.pdf", pdf := sheet.data())
    [(placement, unit)] = [(placement, read.units[placement.unit]) for placement in read.placements]
    spans = {placement.locate(unit, unit.rows[r].cells[c].span): (r, c) for r, c in cells if c}
    # One that has no box makes the picture the whole page, in which places are known.
    boxes = drawn(pdf, read, [*spans, Span(10**6, 10**6)]).boxes
    for span, (row, column) in spans.items():
        [(_, top, right, bottom)] = boxes[span.start]
        assert right * WIDTH == pytest.approx(RIGHTS[column - 1], abs=1)
        assert top * HEIGHT < 130 + 14 * row - 3 < bottom * HEIGHT


@pytest.mark.parametrize(("rotation", "cropped"), [(0, False), (0, True), (90, True), (180, False), (270, True)])
def test_on_a_turned_or_cropped_page_the_box_holds_the_numbers_ink(rotation, cropped):
    sheet = Sheet()
    sheet.canvas.translate(WIDTH / 2, HEIGHT / 2)
    sheet.canvas.rotate(rotation)
    sheet.y = HEIGHT - 40
    end = sheet.put(-90, "Costs were 120 and sales were ")
    sheet.canvas.setFillColorRGB(1, 0, 0)
    sheet.put(end, "120")
    pdf, file = pypdfium2.PdfDocument(sheet.data()), io.BytesIO()
    pdf[0].set_rotation(90)
    if cropped:
        pdf[0].set_cropbox(50, 200, 500, 750)
    pdf.save(file)
    crop = drawn(file.getvalue(), document("a.pdf", file.getvalue()), [Span(30, 33)])
    picture, (width, height) = Image.open(io.BytesIO(crop.image)).convert("RGB"), crop.size
    pixels = picture.load()
    red = [
        (x / width, y / height) for x in range(width) for y in range(height) if pixels[x, y][0] > pixels[x, y][1] + 90
    ]
    [(left, top, right, bottom)] = crop.boxes[30]
    assert len(red) > 20
    assert width > 5 * height
    assert all(left <= x <= right and top <= y <= bottom for x, y in red)
    assert (right - left) * width * (bottom - top) * height < 1200


def test_the_page_of_a_document_stored_without_boxes_is_shown_whole_as_its_file_turns_it():
    pdf, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    pdf.new_page(200, 300).set_rotation(90)
    pdf.save(file)
    crop = drawn(file.getvalue(), document("a.txt", "Sales were 120"), [Span(11, 14)])
    assert (crop.size, crop.boxes) == ((600, 400), {})


def test_a_number_inside_a_line_of_chinese_gets_its_part_of_the_line():
    sheet = Sheet(font=CHINESE)
    start = sheet.put(72, "本年度公司实现营业收入")
    end = sheet.put(start, "1234")
    sheet.put(end, "万元，比上年有所增长。")
    [(left, _, right, _)] = crops.boxes_of(Span(11, 15), document("a.pdf", sheet.data()))
    assert (left, right) == pytest.approx((start, end), abs=2)


@pytest.fixture
async def cropping():
    task, pool = Scenario({"a.pdf": EXAMPLE.read_bytes()}), Pool(1)
    findings = task.finish().findings

    async def crop(pdf):
        async def fetch(blob):
            if pdf is None:
                raise MissingBlob(blob)
            return pdf

        made = await crops.crop(findings, task.library.documents, files_of(task.run).pdfs, fetch, pool)
        return len(made.drawn), made.left_out, made.failed

    yield crop
    await pool.aclose()


@pytest.mark.anyio
async def test_crops_past_a_limit_and_those_that_fail_are_counted(cropping, monkeypatch):
    whole, short = EXAMPLE.read_bytes(), Sheet()
    short.put(72, "One page.")
    assert await cropping(b"%PDF-1.4 and no more") == await cropping(None) == (0, 0, 4)
    assert await cropping(short.data()) == (1, 0, 3)
    assert await cropping(whole) == (4, 0, 0)
    for name, value, expected in (
        ("MAX_CROPS", 2, (2, 2, 0)),
        ("MAX_PER_FINDING", 1, (3, 1, 0)),
        ("MAX_BYTES", 1, (1, 3, 0)),
        ("MAX_SECONDS", 0, (0, 4, 0)),
        ("ENTRY", "tests.export.crash_process:draw", (0, 0, 4)),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(crops, name, value)
            assert await cropping(whole) == expected
