"""Builds Office files, and changes their parts as the libraries that write them cannot."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
        "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
        "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
        "dgm": "http://schemas.openxmlformats.org/drawingml/2006/diagram",
        "c": "http://schemas.openxmlformats.org/drawingml/2006/chart",
        "cx": "http://schemas.microsoft.com/office/drawing/2014/chartex",
        "o": "urn:schemas-microsoft-com:office:office",
        "r": RELATIONS,
    }.items()
)


def saved(file):
    file.save(data := io.BytesIO())
    return data.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Income"
    for row in rows:
        book.active.append(row)
    return book, book.active


def memo(body, part=None, *, text="Sales rose.", name="part.bin", content_type="application/octet-stream"):
    """A Word file of `text` and then `body`, in which LINK is the id of a link to `part`."""
    file = docx.Document()
    file.add_paragraph(text)
    if part is not None:
        linked = Part(PackURI(f"/word/{name}"), content_type, part, file.part.package)
        body = body.replace("LINK", file.part.relate_to(linked, f"{RELATIONS}/package"))
    for element in parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>"):
        file.element.body.sectPr.addprevious(element)
    return saved(file)


def one_slide():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales"
    return deck, slide


def changed(data, *replacements, part="", without=None):
    """With each (old, new) replaced in the parts whose names have `part`, and none whose name has `without`."""
    with ZipFile(io.BytesIO(data)) as source:
        parts = {name: source.read(name) for name in source.namelist() if not (without and without in name)}
    for old, new in replacements:
        names = [name for name in parts if part in name and old.encode() in parts[name]]
        assert names, old
        parts |= {name: parts[name].replace(old.encode(), new.encode()) for name in names}
    with ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED) as target:
        for name, content in parts.items():
            target.writestr(name, content)
    return copy.getvalue()
