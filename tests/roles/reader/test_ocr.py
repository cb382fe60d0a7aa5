import io
import os

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from swarm.roles.reader import ocr, read
from swarm.state.failure import JobError
from swarm.state.work import ReadInput, ReadLimits
from swarm.worker.output_cache import document_key
from tests.roles.reader.helpers import grid, tables

ROWS = [["Region", "2023", "2022"], ["North", "1,250", "1,100"], ["South", "830", "790"], ["Total", "2,080", "1,890"]]


def scan(pages):
    """Pictures of a page, each a little askew."""
    canvas = Canvas(printed := io.BytesIO(), pagesize=(500, 200))
    canvas.drawString(40, 170, "Revenue was $4.2 million in 2023, as the following table shows.")
    for number, (label, *figures) in enumerate(ROWS):
        canvas.drawString(40, 130 - 20 * number, label)
        for column, figure in enumerate(figures):
            canvas.drawRightString(300 + 100 * column, 130 - 20 * number, figure)
    canvas.save()
    picture = pypdfium2.PdfDocument(printed.getvalue())[0].render(scale=3).to_pil().rotate(0.7, fillcolor="white")
    canvas = Canvas(scanned := io.BytesIO(), pagesize=(500, 200))
    for _ in range(pages):
        canvas.drawImage(ImageReader(picture), 0, 0, 500, 200)
        canvas.showPage()
    canvas.save()
    return scanned.getvalue()


@pytest.mark.skipif(not ocr.is_available() and "CI" not in os.environ, reason="The ocr extra is not installed.")
def test_a_scan_is_read_up_to_the_page_limit_and_its_facts_say_so():
    document = read("a.pdf", scan(pages=2), ReadLimits(max_ocr_pages=1))
    assert [grid(table) for table in tables(document)] == [ROWS]
    assert document.position(document.text.index("$4.2 million"))["ocr"]
    assert (document.ocr_pages, document.unread_pages) == ((1,), (2,))


def test_without_the_engine_a_scan_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(ocr, "is_available", lambda: False)
    with pytest.raises(JobError, match=r"scan.*factswarm\[ocr\]"):
        read("a.pdf", scan(pages=1), ReadLimits())


def test_what_was_read_without_the_engine_is_not_reused_with_it(monkeypatch):
    wanted = ReadInput(name="a.pdf", blob="0" * 64, limits=ReadLimits())
    monkeypatch.setattr(ocr, "is_available", lambda: False)
    without = document_key(wanted)
    monkeypatch.setattr(ocr, "is_available", lambda: True)
    assert document_key(wanted) != without
