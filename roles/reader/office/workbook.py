"""Reads a workbook's list of sheets, cell styles and shared strings.

openpyxl is not used for this: it refuses a whole file for one unusual fill, filter or property.
"""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from swarm.roles.reader.office.archive import Package, is_true
from swarm.roles.reader.office.format_codes import GENERAL
from swarm.roles.reader.office.symbols import Run, in_font
from swarm.state.precompiled import compiled

X = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ESCAPED_CONTROL = compiled(r"_x00[01][0-9A-F]_")
_FORMATS = {
    **BUILTIN_FORMATS,
    44: r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)',  # openpyxl's lacks the semicolons.
    # Only East Asian editions define these.
    **dict.fromkeys((27, 36, 50, 52, 57), "[$-804]yyyy-m"),
    **dict.fromkeys((28, 29, 31, 51, 53, 54, 58), "[$-804]yyyy-m-d"),
    **dict.fromkeys((32, 33, 34, 35, 55, 56), "h:mm:ss"),
    30: "m-d-yy",
}


class Font(NamedTuple):
    name: str | None = None
    is_raised: bool = False


class Style(NamedTuple):
    code: str = GENERAL
    font: Font = Font()
    indent: int = 0
    centred_across: bool = False


class Tab(NamedTuple):
    name: str
    part: str
    is_visible: bool


Text = tuple[tuple[str, Font | None], ...]  # Runs. One without a font has that of its cell.


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        root = package.xml(package.main)
        if root.tag != f"{X}workbook":
            raise ValueError("The main part is not a workbook.")
        self.tabs = [
            Tab(tab.get("name"), package.target(package.main, tab), tab.get("state", "visible") == "visible")
            for tab in root.iterfind(f"{X}sheets/{X}sheet")
        ]
        self.active = int(_attribute(root, f"bookViews/{X}workbookView", "activeTab") or 0)
        self.window = _attribute(root, "oleSize", "ref")  # The cells that show where it is embedded.
        self.epoch: datetime = MAC_EPOCH if is_true(_attribute(root, "workbookPr", "date1904")) else WINDOWS_EPOCH
        # A program that writes formulas and cannot calculate them asks for this.
        self.awaits_calculation = is_true(_attribute(root, "calcPr", "fullCalcOnLoad"))
        names = (name for name in root.iter(f"{X}definedName") if name.get("localSheetId") is None)
        self.names: dict[str, str] = {name.get("name").upper(): name.text or "" for name in names}
        strings = package.linked(package.main, "sharedStrings")
        self.strings = [text_of(string) for part in strings for string in package.stream(part, f"{X}si")]
        self.styles: dict[str, Style] = {}  # By their numbers, as cells give them.
        for part in package.linked(package.main, "styles"):
            with suppress(SyntaxError):  # They are missed where a number needs one.
                self.styles = _styles(package.xml(part))


def text_of(string: Any) -> Text:
    """Without its phonetic guide."""
    runs = ((run, run.find(f"{X}rPr")) for run in string.iterfind(f"{X}r"))
    return (
        (string.findtext(f"{X}t") or "", None),
        *((run.findtext(f"{X}t") or "", None if look is None else _font(look)) for run, look in runs),
    )


def runs_of(text: Text, cell_font: Font) -> list[Run]:
    fonts = ((_ESCAPED_CONTROL.sub(_white_space, part), font or cell_font) for part, font in text)
    return [(in_font(part, font.name), font.is_raised) for part, font in fonts]


def _white_space(escaped: re.Match[str]) -> str:
    return "\n" if escaped[0] == "_x000A_" else " "


def _styles(root: Any) -> dict[str, Style]:
    own = {_whole(code.get("numFmtId")): code.get("formatCode") for code in root.iterfind(f"{X}numFmts/{X}numFmt")}
    fonts = dict(enumerate(map(_font, root.iterfind(f"{X}fonts/*"))))
    # Some programs write a style twice, for new readers and for old.
    entries = (next(entry.iter(f"{X}xf"), entry) for entry in root.iterfind(f"{X}cellXfs/*"))
    return {
        str(number): Style(
            own.get(code := _whole(style.get("numFmtId"))) or _FORMATS.get(code, GENERAL),
            fonts.get(_whole(style.get("fontId")), Font()),
            _whole(_attribute(style, "alignment", "indent")),
            _attribute(style, "alignment", "horizontal") == "centerContinuous",
        )
        for number, style in enumerate(entries)
    }


def _font(font: Any) -> Font:
    name = _attribute(font, "name", "val") or _attribute(font, "rFont", "val")
    return Font(name, _attribute(font, "vertAlign", "val") == "superscript")


def _attribute(element: Any, path: str, name: str) -> str | None:
    found = element.find(X + path)
    return None if found is None else found.get(name)


def _whole(attribute: str | None) -> int:
    return int(attribute) if attribute and attribute.isdecimal() else 0
