"""Annotated copies of PDFs, as poppler draws them."""

import io
import json
import re
from pathlib import Path

import pikepdf
import pytest
from PIL import Image, ImageChops

import swarm
from swarm.state.ticks import number_ids
from tests.deploy.shipped import run
from tests.processes import EXAMPLE
from tests.processes import swarm as command
from tests.roles.reader.pdf_builder import CHINESE, Sheet


def annotated(data, name="a.pdf", **options):
    Path(name).write_bytes(data)
    result = swarm.run(name, out="out", annotate=True, **options)
    assert Path(name).read_bytes() == data
    return result, Path("out", result.annotated[0].file)


def edited(change, **options):
    with pikepdf.open(EXAMPLE) as pdf:
        change(pdf)
        pdf.save(file := io.BytesIO(), **options)
    return file.getvalue()


def annotations(path, kind):
    with pikepdf.open(path) as pdf:
        listed = ((n, item) for n, page in enumerate(pdf.pages, 1) for item in page.get("/Annots", ()))
        return [
            (n, json.loads(item.to_json(dereference=True).replace(b'"u:', b'"')))
            for n, item in listed
            if item.Subtype == f"/{kind}"
        ]


def drawn(path, page, *options):
    assert run("pdftoppm", "-r", 144, "-f", page, "-l", page, "-png", "-singlefile", *options, path, "page") == ""
    with Image.open("page.png") as picture:
        return picture.convert("RGB")


def highlighted(path, page):
    """The text that poppler finds under the tint of an error."""
    picture = drawn(path, page)
    tint = ImageChops.difference(picture, Image.new("RGB", picture.size, (255, 168, 158))).convert("L")
    left, top, right, bottom = tint.point(lambda shade: 255 * (shade < 3)).getbbox()
    area = ("-x", left, "-y", top, "-W", right - left, "-H", bottom - top)
    return run("pdftotext", "-r", 144, "-f", page, "-l", page, *area, path, "-").strip()


def test_each_finding_is_a_comment_on_its_number_and_every_other_number_has_a_mark():
    result, copy = annotated(EXAMPLE.read_bytes())
    comments = annotations(copy, "Highlight")
    assert [page for page, _ in comments] == [1, 4, 5]
    for (_, comment), finding in zip(comments, result.findings, strict=True):
        assert finding.message in comment["/Contents"]
        assert f"change {finding.culprit.text} to {finding.mend}." in comment["/Contents"]
    assert "• $49.2: Net income, p. 3" in comments[0][1]["/Contents"]
    assert [highlighted(copy, page) for page in (1, 5)] == ["$52.4", "1,780"]
    ticks = sum(len(item["/InkList"]) for _, item in annotations(copy, "Ink") if item["/C"][1] > max(item["/C"][::2]))
    in_digits = [item for fact in result.facts for item in fact.evidence if re.search(r"\d", item.text)]
    assert ticks == sum(item.status == "agreed" for item in in_digits)
    assert re.search("agrees with other numbers +nothing checked it", run("pdftotext", "-layout", copy, "-"))
    assert drawn(copy, 4, "-hide-annotations").tobytes() == drawn(EXAMPLE, 4).tobytes()

    again = swarm.run(copy, out="again", annotate=True)
    assert (again.numbers, again.gaps) == (result.numbers, ())
    for kind in ("Highlight", "Ink", "Stamp"):
        assert len(annotations("again/annotated/a.pdf", kind)) == len(annotations(copy, kind))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_comment_finds_its_number_on_a_page_that_is_turned_and_cropped(degrees):
    def turn(pdf):
        for page in pdf.pages:
            page.Rotate, page.CropBox = degrees, [20, 10, page.MediaBox[2] - 15, page.MediaBox[3] - 5]

    assert highlighted(annotated(edited(turn))[1], 5) == "1,780"


def test_dismissed_findings_are_left_out_and_a_reviewers_notes_and_ticks_are_in():
    first = swarm.run(EXAMPLE)
    verdicts = zip(first.findings, ("dismissed", "confirmed"), strict=False)
    decisions = [
        {"finding": finding.id, "verdict": verdict, "note": "See ledger 审核"} for finding, verdict in verdicts
    ]
    ticks = [{"number": name} for name in number_ids(first).values()]
    Path("d.json").write_text(json.dumps({"decisions": decisions, "ticks": ticks}))
    result, copy = annotated(EXAMPLE.read_bytes(), baseline="d.json")
    comments = annotations(copy, "Highlight")
    assert ([page for page, _ in comments], result.annotated[0].comments) == ([4, 5], 2)
    assert comments[0][1]["/Contents"].endswith("Reviewer: confirmed See ledger 审核")
    assert "checked by a reviewer" in run("pdftotext", copy, "-")


def test_the_copy_keeps_earlier_comments_bookmarks_attachments_and_restrictions():
    def furnish(pdf):
        note = pikepdf.Dictionary(Subtype=pikepdf.Name.Text, Rect=[9, 9, 30, 30], Contents="Looks fine")
        pdf.pages[0].Annots = pdf.pages[3].Annots = pdf.make_indirect(pikepdf.Array([pdf.make_indirect(note)]))
        pdf.attachments["data.txt"] = b"kept"
        with pdf.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Balance", 3))

    locked = pikepdf.Encryption(owner="secret", user="", allow=pikepdf.Permissions(extract=False))
    _, copy = annotated(edited(furnish, encryption=locked))
    assert [(page, note["/Contents"]) for page, note in annotations(copy, "Text")] == [
        (1, "Looks fine"),
        (4, "Looks fine"),
    ]
    assert [page for page, _ in annotations(copy, "Highlight")] == [1, 4, 5]
    with pikepdf.open(copy) as pdf, pdf.open_outline() as outline:
        kept = pdf.attachments["data.txt"].get_file().read_bytes(), outline.root[0].title, pdf.allow.extract
    assert kept == (b"kept", "Balance", False)


@pytest.mark.parametrize("mode", [pikepdf.ObjectStreamMode.disable, pikepdf.ObjectStreamMode.generate])
def test_the_copy_of_a_signed_file_opens_with_the_bytes_that_were_signed(mode):
    def sign(pdf):
        pdf.Root.Signed = pdf.make_stream(b"", ByteRange=[0, 1, 2, 3])

    _, copy = annotated(data := edited(sign, object_stream_mode=mode))
    assert copy.read_bytes().startswith(data)
    assert highlighted(copy, 5) == "1,780"
    with pikepdf.open(copy, attempt_recovery=False) as pdf:
        assert pdf.check_pdf_syntax() == []


def test_a_chinese_report_has_a_chinese_comment_and_legend():
    sheet = Sheet(CHINESE)
    sheet.lines("2023年，公司营业收入为4200万元。", "员工人数为300人。", "2023年，公司营业收入为4800万元。")
    _, copy = annotated(sheet.data(), "报告.pdf")
    assert copy.name == "报告.pdf"
    assert {comment["/Contents"][:5] for _, comment in annotations(copy, "Highlight")} == {"问题 1："}
    assert "未经核对" in run("pdftotext", copy, "-")


def test_what_cannot_be_annotated_gets_a_message_and_namesakes_stay_apart():
    for folder in ("one", "two"):
        Path(folder).mkdir()
        Path(folder, "a.pdf").write_bytes(EXAMPLE.read_bytes())
    Path("notes.md").write_text("Sales were $5 million.")
    done = command("run", "one/a.pdf", "two/a.pdf", "notes.md", "--annotate", "--out", "out")
    assert done.returncode == 0
    assert "No copy of notes.md. Only PDF, DOCX and XLSX files are annotated." in done.stdout
    assert sorted(path.name for path in Path("out/annotated").iterdir()) == ["a (S2).pdf", "a.pdf"]
    with pytest.raises(swarm.UsageError, match="need a folder"):
        swarm.run("notes.md", annotate=True)


def test_a_copy_that_takes_too_long_is_given_up_and_the_rest_is_saved(monkeypatch):
    monkeypatch.setattr("swarm.export.annotate.MAX_SECONDS", 0.001)
    [copy] = swarm.run(EXAMPLE, out="out", annotate=True).annotated
    assert (copy.file, copy.message) == (None, "It could not be annotated: it took more than 0.001 s.")
    assert Path("out/report.html").exists()


def test_a_copy_of_a_copy_drops_the_comments_that_no_longer_hold_and_keeps_replies():
    result, copy = annotated(EXAMPLE.read_bytes())
    with pikepdf.open(copy) as pdf:
        [first] = [item for item in pdf.pages[0].Annots if item.Subtype == "/Highlight"]
        reply = pikepdf.Dictionary(Subtype=pikepdf.Name.Text, Rect=first.Rect, IRT=first, Contents="Adjusted.")
        pdf.pages[0].Annots.append(pdf.make_indirect(reply))
        pdf.save("b.pdf")
    decisions = [{"finding": finding.id, "verdict": "dismissed"} for finding in result.findings[:2]]
    Path("d.json").write_text(json.dumps({"decisions": decisions}))
    swarm.run("b.pdf", out="again", annotate=True, baseline="d.json")
    comments = annotations("again/annotated/b.pdf", "Highlight")
    assert [(page, item["/Contents"].startswith("Outdated")) for page, item in comments] == [(1, True), (5, False)]
    assert [len(annotations("again/annotated/b.pdf", kind)) for kind in ("Text", "Popup")] == [1, 2]
