"""Writes an .xlsx file whose cells are numbers or text, and never formulas.

It is written by hand, a row at a time. XlsxWriter takes eight times as long, and reads some texts as markup.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from html import escape
from io import TextIOWrapper
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import Struct

MAX_DIGITS = 15  # Excel keeps no more.
MAX_CHARACTERS = 32_767  # In a cell, in UTF-16.

_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATED = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_FONT = '<sz val="11"/><name val="Calibri"/>'
# In the order of `cellXfs`: plain, a header, text that stays so if it is edited, the same wrapped, and 1,000.
_HEADER, _TEXT, _WRAPPED, _WHOLE = 1, 2, 3, 4
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs><cellXfs count="5">'
    '<xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1"/><xf xfId="0" numFmtId="49" applyNumberFormat="1"/>'
    '<xf xfId="0" applyAlignment="1"><alignment wrapText="1"/></xf><xf xfId="0" numFmtId="3" applyNumberFormat="1"/>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_READ_AS_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


class Sheet(Struct, frozen=True):
    name: str
    widths: Mapping[str, int]  # By the name of each column, in characters.
    rows: Iterable[Mapping[str, object]]
    wrapped: tuple[str, ...] = ()


def write(path: Path, *sheets: Sheet) -> None:
    numbered = list(enumerate(sheets, 1))
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n, _ in numbered} | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    related = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    listed = "".join(f'<sheet name="{sheet.name}" sheetId="{n}" r:id="rId{n}"/>' for n, sheet in numbered)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:

        def put(name: str, pieces: Iterable[str]) -> None:
            with TextIOWrapper(archive.open(name, "w"), "utf-8", newline="") as file:
                file.write(_HEAD)
                file.writelines(pieces)

        put("[Content_Types].xml", [f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{related}{types}</Types>'])
        put("_rels/.rels", [_relations({"xl/workbook.xml": "officeDocument"})])
        put("xl/_rels/workbook.xml.rels", [_relations(parts)])
        put("xl/workbook.xml", [f'<workbook {_MAIN} xmlns:r="{_RELATED}"><bookViews><workbookView/></bookViews>',
                                f"<sheets>{listed}</sheets></workbook>"])  # fmt: skip
        put("xl/styles.xml", [_STYLES])
        for n, sheet in numbered:
            put(f"xl/worksheets/sheet{n}.xml", _sheet(sheet))


def _relations(parts: Mapping[str, str]) -> str:
    each = (
        f'<Relationship Id="rId{n}" Type="{_RELATED}/{kind}" Target="{name}"/>'
        for n, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(each)}</Relationships>'


def _sheet(sheet: Sheet) -> Iterator[str]:
    styles = {name: _WRAPPED if name in sheet.wrapped else _TEXT for name in sheet.widths}
    columns = [(f'<c r="{_letters(n)}', name, styles[name]) for n, name in enumerate(sheet.widths)]
    widths = (f'<col min="{n}" max="{n}" width="{w}" customWidth="1"/>' for n, w in enumerate(sheet.widths.values(), 1))
    header = (f'{opening}1"{_text(name, _HEADER)}' for opening, name, _ in columns)
    yield (
        f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
        f'<cols>{"".join(widths)}</cols><sheetData><row r="1">{"".join(header)}</row>'
    )
    number = 1
    for number, row in enumerate(sheet.rows, 2):
        at = f'{number}"'
        cells = [
            f"{opening}{at}{_text(value, style) if isinstance(value, str) else _number(value)}"
            for opening, name, style in columns
            if (value := row.get(name)) is not None and (value or not isinstance(value, str))
        ]
        yield f'<row r="{at}>{"".join(cells)}</row>'
    yield f'</sheetData><autoFilter ref="A1:{_letters(len(columns) - 1)}{number}"/></worksheet>'


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _number(value: object) -> str:
    """The rest of its cell. One that Excel would round is written as text, with every digit."""
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    if not isinstance(value, Decimal):
        return f"><v>{value}</v></c>"
    written = f"{value:f}"
    if len(written.replace(".", "").strip("-0")) > MAX_DIGITS or abs(value.adjusted()) > 300:
        return _text(written, _TEXT)
    return f' s="{_WHOLE if value == value.to_integral_value() else 0}"><v>{written}</v></c>'


@lru_cache(maxsize=1024)
def _text(text: str, style: int) -> str:
    """The rest of its cell."""
    text = NOT_XML.sub("\ufffd", text.replace("\r\n", "\n"))
    if len(text) > MAX_CHARACTERS // 2 and len(units := text.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        text = units[: 2 * MAX_CHARACTERS - 2].decode("utf-16-le", "ignore") + "…"
    written = escape(_READ_AS_ESCAPE.sub("_x005F_", text), quote=False)
    return f' s="{style}" t="inlineStr"><is><t xml:space="preserve">{written}</t></is></c>'
