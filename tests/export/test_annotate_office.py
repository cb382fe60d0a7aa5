"""Annotated copies of Word and Excel files, as other libraries and LibreOffice read them."""

import io
import re
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import docx
import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

import swarm
from swarm.export.annotate import word
from swarm.export.annotate.messages import Comment, CopyRequest
from swarm.roles.reader import read
from swarm.roles.reader.office.word_styles import W
from swarm.state.work import ReadLimits
from tests.deploy.shipped import run
from tests.roles.reader.office_files import RELATIONS, changed, memo, saved

ROWS = [
    ["Region", "2023", "2022"],
    ["North", 1250, 1100],
    ["South", 830, 790],
    ["West", 415, 380],
    ["Total", 2945, 2270],
]
THREADS = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"


def annotated(name, data):
    Path(name).write_bytes(data)
    result = swarm.run(name, out="out", annotate=True)
    assert (Path(name).read_bytes(), result.annotated[0].message) == (data, None)
    return result, Path("out", result.annotated[0].file)


def parts(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(before, after):
    return {name for name, data in parts(before).items() if parts(after)[name] != data}


def picture():
    Image.new("RGB", (40, 40), "teal").save(file := io.BytesIO(), "PNG")
    return io.BytesIO(file.getvalue())


def converted(path, kind):
    run(
        "soffice",
        f"-env:UserInstallation={Path('profile').resolve().as_uri()}",
        "--headless",
        "--convert-to",
        kind,
        path,
    )
    return Path(path.name).with_suffix(f".{kind.partition(':')[0]}")


def enclosed(data, part="word/document.xml"):
    """By the id of each comment, the text in its range."""
    found, inside = {}, set()
    for element in etree.fromstring(parts(data)[part]).iter():
        if element.tag == f"{W}commentRangeStart":
            inside.add(element.get(f"{W}id"))
        elif element.tag == f"{W}commentRangeEnd":
            inside.remove(element.get(f"{W}id"))
        for name in inside:
            found[name] = found.get(name, "") + (element.text if element.tag == f"{W}t" else "")
    return found


def commented(data, *numbers):
    """With a comment on each (text, which of its occurrences)."""
    text = read("a.docx", data, ReadLimits()).text
    spans = [list(re.finditer(re.escape(number), text))[index].span() for number, index in numbers]
    about = {"severity": "error", "tag": "1", "page": None, "boxes": [], "sheet": None, "cell": None}
    comments = [Comment(text=f"On {a} <b>\x0b", start=a, end=b, **about) for a, b in spans]
    copy = word.annotate(
        data, CopyRequest(format="office.word", comments=comments, at="2026-01-01T00:00:00Z", text=text)
    )
    assert (read("a.docx", copy.data, ReadLimits()).text, copy.message) == (text, None)
    return copy.data


def test_word_gets_a_comment_on_the_very_number_and_loses_nothing():
    tracked = (
        '<w:p><w:r><w:t xml:space="preserve">Total revenue was </w:t></w:r>'
        '<w:del w:id="7" w:author="A"><w:r><w:delText>$4.1</w:delText></w:r></w:del>'
        '<w:ins w:id="8" w:author="A"><w:r><w:rPr><w:b/></w:rPr><w:t>$4.</w:t></w:r></w:ins>'
        "<w:r><w:t>8 million in 2023.</w:t></w:r></w:p>"
    )
    file = docx.Document(io.BytesIO(memo(tracked, text="Total revenue was $4.2 million in 2023.")))
    file.add_comment(file.paragraphs[0].runs, "Which ledger?", author="A")
    file.add_picture(picture())
    for row, values in zip(file.add_table(len(ROWS), 3).rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value if isinstance(value, str) else f"{value:,}"
    result, copy = annotated("a.docx", data := saved(file))
    assert list(enclosed(copy.read_bytes()).values())[1:] == ["$4.2 million", "$4.8 million", "2,945"]
    comments = list(docx.Document(copy).comments)
    assert [comment.author for comment in comments] == ["A", *["factswarm"] * 3]
    assert all(any(finding.message in comment.text for comment in comments) for finding in result.findings)
    assert rewritten(data, copy.read_bytes()) == {"word/document.xml", "word/comments.xml"}

    opened = converted(copy, "fodt").read_text()
    assert (opened.count("<office:annotation "), opened.count("<text:changed-region "), "<draw:image" in opened) == (
        4,
        2,
        True,
    )
    assert "1,250 + 830 + 415 = 2,495" in opened
    assert len(docx.Document(annotated("b.docx", copy.read_bytes())[1]).comments) == 4


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 60), max_size=8), st.integers(0, 2))
def test_a_number_is_found_however_its_runs_are_cut_and_however_often_it_is_printed(cuts, which):
    line = "Sales of 11,250 units made $1,250 😀, and costs (1,250) too. "
    edges = sorted({0, *cuts, len(line)})
    runs = "".join(f'<w:r><w:t xml:space="preserve">{line[a:b]}</w:t></w:r>' for a, b in pairwise(edges))
    copy = commented(memo(f"<w:p>{runs}</w:p>" * 3), ("$1,250", which), ("(1,250)", which))
    assert list(enclosed(copy).values()) == ["$1,250", "(1,250)"]
    paragraphs = docx.Document(io.BytesIO(copy)).paragraphs[1:]
    assert ["commentReference" in paragraph._p.xml for paragraph in paragraphs] == [n == which for n in range(3)]


PLAIN = "<w:r><w:t>Costs were $730 last year.</w:t></w:r>"


@pytest.mark.parametrize(
    ("body", "outside"),
    [
        (f"<w:p><w:r><w:pict><w:txbxContent><w:p>{PLAIN}</w:p></w:txbxContent></w:pict></w:r></w:p>", "txbxContent"),
        (f"<w:p><w:sdt><w:sdtPr><w:text/></w:sdtPr><w:sdtContent>{PLAIN}</w:sdtContent></w:sdt></w:p>", "sdt"),
        (f"<w:sdt><w:sdtPr><w:text/></w:sdtPr><w:sdtContent><w:p>{PLAIN}</w:p></w:sdtContent></w:sdt>", "sdt"),
    ],
)
def test_what_word_allows_no_comment_in_is_enclosed_whole(body, outside):
    copy = commented(memo(body), ("$730", 0))
    root = etree.fromstring(parts(copy)["word/document.xml"])
    assert list(enclosed(copy).values()) == ["Costs were $730 last year."]
    assert b"comment" not in etree.tostring(root.find(f".//{W}{outside}"))
    assert root.find(f".//{W}p/{W}r/{W}commentReference") is not None


def test_a_footnote_takes_its_own_comment_and_a_strict_file_stays_strict():
    notes = f'<w:footnotes xmlns:w="{W[1:-1]}"><w:footnote w:id="2"><w:p>{PLAIN}</w:p></w:footnote></w:footnotes>'
    body = '<w:p><w:r><w:t>See.</w:t><w:footnoteReference w:id="2"/></w:r></w:p><!--LINK-->'
    data = changed(memo(body, notes.encode(), name="footnotes.xml"), (f"{RELATIONS}/package", f"{RELATIONS}/footnotes"))
    assert list(enclosed(commented(data, ("$730", 0)), "word/footnotes.xml").values()) == ["$730"]

    names = ("wordprocessingml", "officeDocument")
    strict = changed(data, *((f"schemas.openxmlformats.org/{n}/2006", f"purl.oclc.org/ooxml/{n}") for n in names))
    assert not re.search(
        rb"org/(wordprocessingml|officeDocument)/2006", b"".join(parts(commented(strict, ("$730", 0))).values())
    )


def book(note=None):
    with xlsxwriter.Workbook(file := io.BytesIO()) as made:
        for name in ("Notes", "Sales <&>"):
            sheet = made.add_worksheet(name)
        for row, values in enumerate(ROWS):
            sheet.write_row(row, 0, values)
        sheet.write_formula("C5", "=SUM(C2:C4)", None, 2270)
        sheet.add_table("H1:I3")
        (chart := made.add_chart({"type": "column"})).add_series({"values": "='Sales <&>'!$B$2:$B$4"})
        sheet.insert_chart("E8", chart)
        sheet.insert_image("E2", "logo.png", {"image_data": picture()})
        made.worksheets()[0].write_comment("A1", "On another sheet")
        if note:
            sheet.write_comment(note, "Which ledger?")
    return file.getvalue()


@pytest.mark.parametrize("earlier", [None, "A2", "B5"])
def test_excel_gets_a_note_on_the_cell_and_keeps_its_formulas_charts_pictures_and_notes(earlier):
    result, copy = annotated("a.xlsx", data := book(earlier))
    sheet = openpyxl.load_workbook(copy)["Sales <&>"]
    assert result.findings[0].message in sheet["B5"].comment.text
    assert (sheet["C5"].value, len(sheet._charts), len(sheet._images)) == ("=SUM(C2:C4)", 1, 1)
    assert not earlier or sheet[earlier].comment.text.startswith("Which ledger?")
    assert not [
        name for name in rewritten(data, copy.read_bytes()) if re.search("chart|media|styles|Strings|sheet1", name)
    ]
    after = parts(copy.read_bytes())
    assert re.search(rb"<drawing [^>]*><legacyDrawing [^>]*><tableParts", after["xl/worksheets/sheet2.xml"])
    shapes = re.findall(rb"_x0000_s\d+", b"".join(after[name] for name in after if name.endswith(".vml")))
    assert len(shapes) == len(set(shapes)) == 2 + (earlier == "A2")
    if earlier == "A2":
        opened = converted(copy, "fods").read_text()
        assert (opened.count("<office:annotation "), "1250 + 830 + 415" in opened.replace(",", "")) == (3, True)
        assert all(kept in opened for kept in ("<chart:chart", "<draw:image", "of:=SUM("))


def test_a_cells_thread_gets_a_reply():
    link = '<Relationship Id="t" Type="http://schemas.microsoft.com/office/2017/10/relationships/{}" Target="/{}.xml"/>'
    data = book("B5")
    for part, kind in (("sheet2.xml.rels", "threadedComment"), ("workbook.xml.rels", "person")):
        data = changed(data, ("</Relationships>", f"{link.format(kind, kind)}</Relationships>"), part=part)
    with ZipFile(file := io.BytesIO(data), "a") as archive:
        first = '<threadedComment ref="B5" id="{1}" personId="{2}"><text>Which ledger?</text></threadedComment>'
        archive.writestr("threadedComment.xml", f'<ThreadedComments xmlns="{THREADS}">{first}</ThreadedComments>')
        archive.writestr("person.xml", f'<personList xmlns="{THREADS}"><person id="{{2}}"/></personList>')
    result, copy = annotated("a.xlsx", file.getvalue())
    _, reply = etree.fromstring((after := parts(copy.read_bytes()))["threadedComment.xml"])
    assert (reply.get("parentId"), result.findings[0].message in reply[0].text) == ("{1}", True)
    assert reply.get("personId").encode() in after["person.xml"]


def test_a_corrected_word_copy_loses_its_comment_and_no_mark_stands_in_a_tracked_change():
    tracked = (
        '<w:p><w:ins w:id="8" w:author="A"><w:r><w:t>Total revenue was $4.8 million in 2023.</w:t></w:r></w:ins></w:p>'
    )
    _, copy = annotated("a.docx", memo(tracked, text="Total revenue was $4.2 million in 2023."))
    body = etree.fromstring(parts(copy.read_bytes())["word/document.xml"])
    assert sorted(enclosed(copy.read_bytes()).values()) == ["$4.2 million", "$4.8 million"]
    assert {child.tag for change in body.iter(f"{W}ins") for child in change.iter()} == {f"{W}ins", f"{W}r", f"{W}t"}
    file = docx.Document(copy)
    file.add_comment(file.paragraphs[0].runs[0], "Mine", author="A")
    for text in file.element.iter(f"{W}t"):
        text.text = text.text.replace("4.8", "4.2")
    _, again = annotated("b.docx", saved(file))
    assert ([comment.text for comment in docx.Document(again).comments], len(enclosed(again.read_bytes()))) == (
        ["Mine"],
        1,
    )


@pytest.mark.parametrize("own", ["", "Ask Ann."])
def test_a_corrected_workbook_loses_its_note_and_keeps_what_people_wrote(own):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["B5"].comment = openpyxl.comments.Comment(own, "A") if own else None
    _, copy = annotated("a.xlsx", saved(book))
    assert b"width:340pt" in b"".join(data for name, data in parts(copy.read_bytes()).items() if name.endswith(".vml"))
    book = openpyxl.load_workbook(copy)
    book.active["B5"] = 2495
    _, again = annotated("b.xlsx", saved(book))
    notes = [cell.comment.text for row in openpyxl.load_workbook(again).active for cell in row if cell.comment]
    drawings = b"".join(data for name, data in parts(again.read_bytes()).items() if name.endswith(".vml"))
    assert (notes, drawings.count(b"ObjectType")) == (([own], 1) if own else ([], 0))
