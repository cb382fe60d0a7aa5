"""Reads a chart's cached data as a table."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from swarm.roles.reader.blocks import Block, Paragraph, TableCell, TableRow
from swarm.roles.reader.grid import tidy
from swarm.roles.reader.office.archive import Package, is_true, tag_of
from swarm.roles.reader.office.dates import is_date, shown_date
from swarm.roles.reader.office.format_codes import GENERAL, sections_of
from swarm.roles.reader.office.formats import Shown, shown_number, with_mark
from swarm.roles.reader.office.shapes import shape_lines, without_alternatives
from swarm.state.text.notation import DecimalMark

Points = tuple[tuple[int, Shown], ...]  # Each with its index.

_PIES = ("pieChart", "pie3DChart", "ofPieChart", "doughnutChart")
# The powers of ten in which an axis may count, by the names that the file format gives them.
_AXIS_UNITS = {
    **{"hundreds": 2, "thousands": 3, "tenThousands": 4, "hundredThousands": 5, "millions": 6},
    **{"tenMillions": 7, "hundredMillions": 8, "billions": 9, "trillions": 12},
}


class _Series(NamedTuple):
    name: str
    axis_titles: tuple[str, ...]
    categories: Points
    values: Points


def chart_blocks(package: Package, part: str, page: int, mark: DecimalMark) -> list[Block]:
    """A row for each series and a column for each category. Series on axes with other titles are another table."""
    root = without_alternatives(package.xml(part))
    chart = _Chart(root, mark)
    titles = [_words(root.find("{*}chart/{*}title"))]
    tables: dict[tuple[tuple[str, ...], Points], list[TableRow]] = {}
    for name, axis_titles, categories, values in chart.series():
        if values:
            header = [TableRow(_cells(categories), page=page)] if categories else []
            rows = tables.setdefault((axis_titles, categories), header)
            rows.append(TableRow([TableCell(name, 0)] * bool(name) + _cells(values), page=page))
    if not tables and root.find(".//{*}f") is not None:
        raise LookupError("The chart refers to its data, and keeps no copy.")
    blocks: list[Block] = []
    for (axis_titles, _), rows in tables.items():
        blocks += [*(Paragraph(title, page) for title in dict.fromkeys([*titles, *axis_titles]) if title), tidy(rows)]
    typed = [label for label in root.iterfind(".//{*}dLbl/{*}tx") if label.find(".//{*}fld") is None]
    typed += map(package.xml, package.linked(part, "chartUserShapes"))
    return blocks + [Paragraph(line.text, page) for shape in typed for line in shape_lines(shape, page)]


class _Chart:
    def __init__(self, root: Any, mark: DecimalMark) -> None:
        self._root = root
        self._mark = mark
        self._epoch: datetime = MAC_EPOCH if is_true(_setting(root, "date1904")) else WINDOWS_EPOCH

    def series(self) -> Iterator[_Series]:
        axes = {_setting(axis, "axId"): axis for axis in self._root.iter("{*}catAx", "{*}dateAx", "{*}valAx")}
        for plot in self._root.iterfind("{*}chart/{*}plotArea/*"):
            own = [axes[link.get("val")] for link in plot.iterfind("{*}axId") if link.get("val") in axes]
            across, along, *_ = *own, None, None
            titles = tuple(_words(axis.find("{*}title")) for axis in own)
            for series in plot.iterfind("{*}ser"):
                categories = self._points(_child(series, "cat", "xVal"), _own_format(across))
                yield _Series(_words(series.find("{*}tx")), titles, categories, self._values(series, plot, along))
        yield from self._newer_series()

    def _newer_series(self) -> Iterator[_Series]:
        """Waterfalls, funnels and treemaps keep their data apart from their series."""
        data = {each.get("id"): each for each in self._root.iterfind("{*}chartData/{*}data")}
        titles = tuple(map(_words, self._root.iterfind(".//{*}axis/{*}title")))
        for series in self._root.iterfind(".//{*}series"):
            if (own := data.get(_setting(series, "dataId"))) is not None and not is_true(series.get("hidden")):
                values = self._points(own.find("{*}numDim"), _own_format(series.find("{*}dataLabels")))
                yield _Series(_words(series.find("{*}tx")), titles, self._points(own.find("{*}strDim")), values)

    def _values(self, series: Any, plot: Any, axis: Any) -> Points:
        source = _child(series, "val", "yVal")
        labels = [found for each in (series, plot) if (found := each.find("{*}dLbls")) is not None]
        code = next(filter(None, map(_own_format, labels)), None)
        if tag_of(plot) in _PIES and labels and is_true(_setting(labels[0], "showPercent")):
            # These labels give each slice's share, which is its value only if the values add up to one.
            return self._points(source, (code or "0%") if _adds_up_to_one(source) else None)
        single = {
            int(_setting(label, "idx") or 0): own
            for label in series.iterfind("{*}dLbls/{*}dLbl")
            if (own := _own_format(label)) and not is_true(_setting(label, "showPercent"))
        }
        # An axis is rounded more coarsely than its values, so it only tells that they are percentages.
        in_percent = "%" in sections_of(_own_format(axis) or GENERAL)[0]
        plain = f"{GENERAL}%" if in_percent and _setting(plot, "grouping") != "percentStacked" else GENERAL
        points = self._points(source, code, single, plain)
        if not (unit := _AXIS_UNITS.get(_setting(axis, "dispUnits/{*}builtInUnit") or "")):
            return points
        held = dict(self._points(source, "#,##0,"))  # In full, as every scaled number is.
        return tuple((index, _in_units(held[index].text, shown, unit, self._mark)) for index, shown in points)

    def _points(
        self, source: Any, code: str | None = None, single: dict[int, str] | None = None, plain: str = GENERAL
    ) -> Points:
        """`code` overrides the format of the data, and `single` that of some points. `plain` is for those with none."""
        if source is None:
            return ()
        is_numeric = _child(source, "numRef", "numLit") is not None or source.tag.endswith("}numDim")
        inner, *outer = source.findall(".//{*}lvl") or [source]
        linked = source.findtext(".//{*}formatCode") or inner.get("formatCode") or GENERAL
        points: dict[int, Shown] = {}
        for point in inner.iterfind(".//{*}pt"):
            index, text = int(point.get("idx")), _words(point)
            own = (single or {}).get(index) or code or point.get("formatCode") or linked
            points[index] = self._shown(text, plain if own == GENERAL else own) if is_numeric else Shown(text)
        for level in outer:
            names, name = {int(point.get("idx")): _words(point) for point in level.iterfind("{*}pt")}, ""
            for index in sorted(points):
                name = names.get(index, name)
                points[index] = Shown(f"{points[index].text} {name}".strip())
        return tuple(sorted((index, shown) for index, shown in points.items() if shown.text))

    def _shown(self, text: str, code: str) -> Shown:
        try:
            value = float(text)
        except ValueError:
            return Shown(text)  # Such as #N/A.
        if is_date(code):
            return Shown(shown_date(value, code, self._epoch))
        shown = shown_number(value, code)
        return shown._replace(text=with_mark(shown.text, self._mark))


def _in_units(held: str, shown: Shown, unit: int, mark: DecimalMark) -> Shown:
    decimals = shown.text.partition(mark)[2]
    return Shown(held, unit + shown.scale, shown.places or sum(map(str.isdigit, decimals)))


def _adds_up_to_one(source: Any) -> bool:
    values = () if source is None else (value.text or "" for value in source.iter("{*}v"))
    return math.isclose(sum(float(value) for value in values if value[-1:].isdigit()), 1)


def _own_format(element: Any) -> str | None:
    found = None if element is None else element.find("{*}numFmt")
    return None if found is None or is_true(found.get("sourceLinked")) else found.get("formatCode")


def _setting(element: Any, path: str) -> str | None:
    found = None if element is None else element.find("{*}" + path)
    return None if found is None else found.get("val")


def _child(element: Any, *tags: str) -> Any:
    return next(element.iterchildren(*("{*}" + tag for tag in tags)), None)


def _words(element: Any) -> str:
    if element is None:
        return ""
    texts = [value.text or "" for value in element.iter("{*}v")] or [line.text for line in shape_lines(element, 0)]
    return " ".join(" ".join(texts or [element.text or ""]).split())


def _cells(points: Points) -> list[TableCell]:
    return [TableCell(text, at + 1, shown_scale=scale, shown_places=places) for at, (text, scale, places) in points]
