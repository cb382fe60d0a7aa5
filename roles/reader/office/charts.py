"""The data that a chart keeps of itself, as a table."""

from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from swarm.roles.reader.blocks import Block, Paragraph, TableCell, TableRow
from swarm.roles.reader.grid import tidy
from swarm.roles.reader.office.archive import parse_part
from swarm.roles.reader.office.formats import shown_date, shown_number


def chart_blocks(xml: bytes, page: int) -> list[Block]:
    """The titles of the chart and its axes, then a row for each series and a column for each category."""
    chart = parse_part(xml)
    titles = (_words(title, "t") or _words(title, "v") for title in chart.iterfind(".//{*}title"))
    tables: dict[tuple[tuple[int, str], ...], list[TableRow]] = {}
    for series in chart.iterfind(".//{*}ser"):
        labels = series.find("{*}dLbls/{*}numFmt[@sourceLinked='0']")
        values = _points(series.find("{*}val"), None if labels is None else labels.get("formatCode"))
        name = _words(series.find("{*}tx"), "v")
        if values and (categories := _points(series.find("{*}cat"))):
            rows = tables.setdefault(categories, [TableRow(_cells(categories), page=page)])
            rows.append(TableRow([TableCell(name, 0)] * bool(name) + _cells(values), page=page))
    return [*(Paragraph(title, page) for title in titles if title), *map(tidy, tables.values())]


def _words(element: Any, tag: str) -> str:
    parts = () if element is None else element.iter(f"{{*}}{tag}", "{*}p")
    return " ".join("".join(" " if len(part) else part.text or "" for part in parts).split())


def _cells(points: tuple[tuple[int, str], ...]) -> list[TableCell]:
    return [TableCell(text, index + 1) for index, text in points]


def _points(element: Any, code: str | None = None) -> tuple[tuple[int, str], ...]:
    if element is None:
        return ()
    is_numeric = element.find(".//{*}numCache") is not None or element.find("{*}numLit") is not None
    code = code or element.findtext(".//{*}formatCode") or "General"
    texts: dict[int, str] = {}
    for level in element.findall(".//{*}lvl") or [element]:  # From the innermost out.
        points = {int(point.get("idx")): _words(point, "v") for point in level.iterfind(".//{*}pt")}
        if not texts:
            texts = {index: _shown(text, code) if is_numeric else text for index, text in points.items()}
            continue
        outer = ""
        for index in sorted(texts):
            outer = points.get(index, outer)
            texts[index] = f"{texts[index]} {outer}".strip()
    return tuple(sorted((index, text) for index, text in texts.items() if text))


def _shown(text: str, code: str) -> str:
    if not text[-1:].isdigit():
        return text  # Such as #N/A.
    return shown_date(from_excel(float(text)), code) if is_date_format(code) else shown_number(float(text), code)
