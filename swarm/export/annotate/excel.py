"""Adds notes to a workbook's cells. No cell is rewritten, and a cell's earlier note or thread is added to."""

import re
import uuid
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple

from swarm.export.annotate.messages import AUTHOR, Copy, CopyRequest
from swarm.export.annotate.package import EditedPackage, as_xml_text, edited
from swarm.roles.reader.office.archive import RELATION, tag_of
from swarm.roles.reader.office.workbook import Workbook, X

_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.{}"
_THREADS = "{http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments}"
_PERSON = f"{{{str(uuid.uuid5(uuid.NAMESPACE_OID, AUTHOR)).upper()}}}"
# What the schema puts after a sheet's legacy drawing.
_LATER = {
    "legacyDrawingHF",
    "drawingHF",
    "picture",
    "oleObjects",
    "controls",
    "webPublishItems",
    "tableParts",
    "extLst",
}
_BLOCK = 1024  # Shapes are numbered in blocks, and each block belongs to one drawing of the workbook.
_SHAPE_ID = re.compile(rb"_x0000_s(\d{1,9})")
_BLOCKS = re.compile(rb"""(?<=idmap )[^>]*?data=["']([\d, ]+)""")
_NAMESPACES = (
    'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:x="urn:schemas-microsoft-com:office:excel"'
)
_DRAWING = f'<xml {_NAMESPACES}><o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{{}}"/></o:shapelayout></xml>'
_SHAPE_TYPE = (
    f'<v:shapetype {_NAMESPACES} id="_x0000_t202" coordsize="21600,21600" o:spt="202" '
    'path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/>'
    "</v:shapetype>"
)
_SHAPE = (
    f'<v:shape {_NAMESPACES} id="_x0000_s{{id}}" type="#_x0000_t202" fillcolor="#ffffe1" o:insetmode="auto" '
    'style="position:absolute;width:340pt;height:{height}pt;z-index:1;visibility:hidden"><v:fill color2="#ffffe1"/>'
    '<v:textbox><div style="text-align:left"/></v:textbox><x:ClientData ObjectType="Note"><x:MoveWithCells/>'
    "<x:SizeWithCells/><x:Anchor>{left}, 15, {row}, 2, {right}, 15, {bottom}, 2</x:Anchor>"
    "<x:AutoFill>False</x:AutoFill><x:Row>{row}</x:Row><x:Column>{column}</x:Column></x:ClientData></v:shape>"
)
_ANY_SHAPE = re.compile(rb"<(\w+):shape\b.*?</\1:shape>", re.DOTALL)
_PLACE = re.compile(rb":Row>(\d{1,9})<.*?:Column>(\d{1,9})<", re.DOTALL)
_SIZES = [
    re.compile(size) for size in (rb"(?<![\w-])width:[\w. ]+", rb"(?<![\w-])height:[\w. ]+", rb":Anchor>[\d,\s]+(?=<)")
]
_FRAME = f"{AUTHOR}:\n{{}}\n———"  # So that a later copy can tell its words from people's.
_FRAMED = re.compile(rf"\s*{AUTHOR}:\r?\n.*?\n———", re.DOTALL)
_LINE = 60  # Characters in a line of a note.
_LAST_ROW, _LAST_COLUMN = 1_048_575, 16_383


def annotate(data: bytes, order: CopyRequest) -> Copy:
    with edited(data, "workbook (.xlsx)") as file:
        parts = {tab.name: tab.part for tab in Workbook(file.package).tabs if tab.is_visible}
        texts: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for comment in order.comments:
            sheet = parts.get(comment.sheet or "") or next(iter(parts.values()))
            texts[sheet][comment.cell or "A1"].append(as_xml_text(comment.text))
        sheets = [sheet for sheet in parts.values() if sheet in texts or file.has_comments_by(AUTHOR, sheet)]
        for sheet in sheets:
            _write_notes(file, sheet, {cell: "\n\n".join(said) for cell, said in texts[sheet].items()}, order.at)
        return Copy(data=file.saved() if sheets else data, comments=len(order.comments), message=file.signature_notice)


def _write_notes(file: EditedPackage, sheet: str, cells: Mapping[str, str], at: str) -> None:
    """They take the place of an earlier copy's."""
    root = _notes_part(file, sheet)
    authors, listed = root.find(f"{X}authors"), root.find(f"{X}commentList")
    if AUTHOR not in (names := [author.text for author in authors]):
        etree.SubElement(authors, f"{X}author").text = AUTHOR
    earlier, emptied = {note.get("ref"): note for note in listed}, set[str]()
    for cell, note in earlier.items():
        if _withdraw(note) and cell not in cells and not "".join(note.itertext()).strip():
            listed.remove(note)
            emptied.add(cell)
    whole, own = dict[str, str](), str([*names, AUTHOR].index(AUTHOR))
    for cell, text in cells.items():
        if (note := earlier.get(cell)) is None:
            etree.SubElement(note := etree.SubElement(listed, f"{X}comment", ref=cell, authorId=own), f"{X}text")
        _append(note.find(f"{X}text"), "\n\n" * bool("".join(note.itertext()).strip()) + _FRAME.format(text))
        whole[cell] = "".join(note.itertext())
    _write_replies(file, sheet, cells, at)
    _fit_shapes(file, sheet, {cell: whole.get(cell, "") for cell in earlier if cell in emptied or cell in cells})
    if new := {cell: text for cell, text in whole.items() if cell not in earlier}:
        _add_shapes(file, sheet, new)


def _withdraw(note: Any) -> bool:
    """Takes out what an earlier copy added. What people wrote around that stays."""
    texts = list(note.iter(f"{X}t"))
    if not (found := _FRAMED.search("".join(text.text or "" for text in texts))):
        return False
    start, end = found.span()
    for text in texts:
        was = text.text or ""
        text.text, start, end = was[: max(start, 0)] + was[max(end, 0) :], start - len(was), end - len(was)
    return True


def _notes_part(file: EditedPackage, sheet: str) -> Any:
    for part in file.package.linked(sheet, "comments"):
        return file.xml(part)
    root = etree.fromstring(f'<comments xmlns="{X[1:-1]}"><authors/><commentList/></comments>')
    file.add("xl/comments{}.xml", root, _MEDIA_TYPE.format("spreadsheetml.comments+xml"), sheet, "comments")
    return root


def _append(body: Any, text: str) -> None:
    """A text is plain or in runs, so a plain one becomes a run."""
    for plain in body.findall(f"{X}t"):
        plain.addprevious(run := etree.Element(f"{X}r"))
        run.append(plain)
    body.insert(len(body.findall(f"{X}r")), run := etree.Element(f"{X}r"))
    etree.SubElement(run, f"{X}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}).text = text


def _write_replies(file: EditedPackage, sheet: str, cells: Mapping[str, str], at: str) -> None:
    """Where a cell has a thread, Excel shows that and drops the note."""
    for threads in map(file.xml, file.package.linked(sheet, "threadedComment")):
        by_cell, said = defaultdict[str, list[Any]](list), set[str]()
        for entry in list(threads):
            cell = entry.get("ref")
            if entry.get("personId") == _PERSON and entry.findtext(f"{_THREADS}text") != cells.get(cell):
                threads.remove(entry)
            else:
                by_cell[cell].append(entry)
                said |= {cell} if entry.get("personId") == _PERSON else set()
        for cell in sorted((by_cell.keys() & cells.keys()) - said):
            _reply(file, by_cell[cell], cells[cell], at)


def _reply(file: EditedPackage, thread: list[Any], text: str, at: str) -> None:
    package, cell = file.package, thread[0].get("ref")
    for people in map(file.xml, package.linked(package.main, "person")):
        if all(person.get("id") != _PERSON for person in people):
            about = {"displayName": AUTHOR, "id": _PERSON, "userId": AUTHOR, "providerId": "None"}
            people.insert(0, etree.Element(f"{_THREADS}person", about))
    about = {"ref": cell, "dT": at.rstrip("Z"), "personId": _PERSON, "id": f"{{{str(uuid.uuid4()).upper()}}}"}
    thread[-1].addnext(reply := etree.Element(f"{_THREADS}threadedComment", about, parentId=thread[0].get("id")))
    etree.SubElement(reply, f"{_THREADS}text").text = text


def _fit_shapes(file: EditedPackage, sheet: str, notes: Mapping[str, str]) -> None:
    """Sizes the boxes of earlier notes for their text. That of a note with none goes."""
    by_place = {coordinate_to_tuple(cell): (cell, text) for cell, text in notes.items()}

    def fitted(shape: re.Match[bytes]) -> bytes:
        place = _PLACE.search(shape[0])
        if not place or not (note := by_place.get((int(place[1]) + 1, int(place[2]) + 1))):
            return shape[0]
        model, box = _shape(0, *note).encode(), shape[0]
        for size in _SIZES:
            box = size.sub(size.findall(model)[0], box, count=1)
        return box if note[1] else b""

    if notes and (legacy := file.xml(sheet).find(f"{X}legacyDrawing")) is not None:
        part = file.package.target(sheet, legacy)
        file.put(part, _ANY_SHAPE.sub(fitted, file.read(part)))


def _add_shapes(file: EditedPackage, sheet: str, notes: Mapping[str, str]) -> None:
    """As text, since the drawings that Excel writes are not always well-formed."""
    drawings = b"".join(file.read(name) for name in file.names() if name.lower().endswith(".vml"))
    taken = [int(number) // _BLOCK for number in _SHAPE_ID.findall(drawings)]
    taken += [int(block) for listed in _BLOCKS.findall(drawings) for block in re.findall(rb"\d+", listed)]
    first = max(taken, default=0) + 1
    blocks = ",".join(map(str, range(first, first + len(notes) // _BLOCK + 1)))
    if (legacy := file.xml(sheet).find(f"{X}legacyDrawing")) is not None:
        part = file.package.target(sheet, legacy)
        drawing = _BLOCKS.sub(lambda found: found[0] + f",{blocks}".encode(), file.read(part), count=1)
    else:
        drawing = _DRAWING.format(blocks).encode()
        part, link = file.add(
            "xl/drawings/vmlDrawing{}.vml", drawing, _MEDIA_TYPE.format("vmlDrawing"), sheet, "vmlDrawing"
        )
        _link_drawing(file.xml(sheet), link)
    shapes = [_SHAPE_TYPE] * (b'id="_x0000_t202"' not in drawing)
    shapes += (_shape(number, *note) for number, note in enumerate(notes.items(), first * _BLOCK + 1))
    end = drawing.rindex(b"</")
    file.put(part, drawing[:end] + "".join(shapes).encode() + drawing[end:])


def _link_drawing(sheet: Any, link: str) -> None:
    after = sheet.find(f"{X}sheetData").itersiblings()
    later = (child for child in after if tag_of(child) in _LATER or tag_of(child) == "AlternateContent")
    element = etree.Element(f"{X}legacyDrawing", {f"{RELATION}id": link}, nsmap={"r": RELATION[1:-1]})
    sheet.insert(next(map(sheet.index, later), len(sheet)), element)


def _shape(number: int, cell: str, text: str) -> str:
    row, column = (index - 1 for index in coordinate_to_tuple(cell))
    lines = sum(len(line.encode()) // _LINE + 1 for line in text.split("\n")) + 1
    left, right = (min(column + offset, _LAST_COLUMN) for offset in (1, 7))
    edges = {"left": left, "right": right, "bottom": min(row + lines, _LAST_ROW)}
    return _SHAPE.format(id=number, height=14 * lines, row=row, column=column, **edges)
