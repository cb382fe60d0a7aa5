"""Aligns the rows of several tables on one grid, by their horizontal positions."""

from bisect import bisect_left, bisect_right
from itertools import groupby

from msgspec import Struct

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.grid import signs_joined
from swarm.roles.reader.html.strips import CHARACTER, Extent, Strip, StripKind
from swarm.roles.reader.line_breaks import is_mid_sentence
from swarm.roles.reader.styled_lines import StyledLine
from swarm.roles.reader.table_builder import GridCell, split_row

_SAME_PLACE = 0.02
_NEAR = 0.04  # A header further than this from any figure has a column of its own.
_PAGE_POINTS = 500


class _Entry(Struct):
    row: int
    text: str
    extent: Extent
    ink: Extent
    alignment: str
    spans: bool

    @property
    def anchor(self) -> float:
        """The point that the cells of a column have in common, however long their texts are."""
        left, right = self.extent
        return {"left": left + CHARACTER, "centre": (left + right) / 2, "right": right - CHARACTER}[self.alignment]


class _Column(Struct):
    anchor: float
    ink: Extent
    entries: dict[int, _Entry] = {}  # By row.

    def add(self, entry: _Entry) -> None:
        self.entries[entry.row] = entry
        self.ink = min(self.ink[0], entry.ink[0]), max(self.ink[1], entry.ink[1])

    def distance(self, ink: Extent) -> float:
        """Below zero where the two overlap."""
        return max(self.ink[0], ink[0]) - min(self.ink[1], ink[1])


def aligned_rows(nodes: list[Strip | StyledLine]) -> list[TableRow]:
    rows: list[TableRow] = []
    body: list[_Entry] = []
    header: list[_Entry] = []
    for node in nodes:
        if isinstance(node, StyledLine):
            rows.append(TableRow([TableCell(node.text, 0)], round(node.indent), node.page))
            continue
        for cells in split_row(node.cells):
            labels = cells if node.kind is StripKind.LABEL else cells[:1] if node.is_label(cells[0]) else []
            indent = round(node.extent(cells[0])[0] * _PAGE_POINTS + cells[0].lines[0].indent)
            row = TableRow([TableCell(" ".join(cell.text for cell in labels), 0)] if labels else [], indent, node.page)
            if labels and _runs_on(rows, row, body[-1:] + header[-1:]):
                above = rows.pop()
                row.cells[0].text, row.indent = f"{above.cells[0].text} {row.cells[0].text}", above.indent
            (header if node.kind is StripKind.HEADER else body).extend(_entries(node, cells[len(labels) :], len(rows)))
            rows.append(row)
    columns = _columns(body)
    spans: list[tuple[_Entry, tuple[_Column, _Column]]] = []
    for _, group in groupby(reversed(header), key=lambda entry: entry.row):
        entries = list(group)[::-1]
        if _has_one_each(entries, columns):
            for entry, column in zip(entries, columns, strict=True):
                entry.spans, column.entries[entry.row] = False, entry
        else:
            spans += ((entry, _headed(entry, columns)) for entry in entries)
    places = {id(column): number for number, column in enumerate(columns, 1)}
    for column in columns:
        for entry in column.entries.values():
            if not entry.spans:
                rows[entry.row].cells.append(TableCell(entry.text, places[id(column)]))
    for entry, (first, last) in spans:
        if entry.spans:
            rows[entry.row].cells.append(
                TableCell(entry.text, places[id(first)], places[id(last)] - places[id(first)] + 1)
            )
    for row in rows:
        row.cells.sort(key=lambda cell: cell.column)
    return rows


def _runs_on(rows: list[TableRow], row: TableRow, latest: list[_Entry]) -> bool:
    """Whether the row above is only the first line of this row's label."""
    if not rows or not rows[-1].cells or any(entry.row == len(rows) - 1 for entry in latest):
        return False
    above = rows[-1].cells[0].text
    return not above.endswith((":", "：")) and is_mid_sentence(above, row.cells[0].text)


def _entries(strip: Strip, cells: list[GridCell], row: int) -> list[_Entry]:
    """A figure with a sign in a cell of its own stands where its digits do."""
    entries = []
    starts = [cell.column for cell in cells]
    for joined in signs_joined([TableCell(cell.text, cell.column, cell.width) for cell in cells]):
        parts = cells[bisect_left(starts, joined.column) : bisect_left(starts, joined.column + joined.width)]
        main = next((part for part in parts if any(map(str.isdigit, part.text))), parts[-1])
        alignment = strip.alignment(main)
        spans = strip.kind is StripKind.HEADER and (alignment == "centre" or main.width > 1)
        entries.append(_Entry(row, joined.text, strip.extent(main), strip.ink(main), alignment, spans))
    return entries


def _columns(entries: list[_Entry]) -> list[_Column]:
    clusters: list[_Column] = []
    for entry in sorted(entries, key=lambda entry: entry.anchor):
        if not clusters or entry.anchor - clusters[-1].anchor > _SAME_PLACE or entry.row in clusters[-1].entries:
            clusters.append(_Column(entry.anchor, entry.ink))
        clusters[-1].add(entry)
    columns: list[_Column] = []
    for cluster in clusters:
        if columns and _are_one(columns[-1], cluster):
            for entry in cluster.entries.values():
                columns[-1].add(entry)
        else:
            columns.append(cluster)
    return columns


def _are_one(left: _Column, right: _Column) -> bool:
    """As figures that are set a little apart, or a dash that is centred among them."""
    if not left.entries.keys().isdisjoint(right.entries):
        return False
    one, other = (next(iter(column.entries.values())) for column in (left, right))
    shares_cell = one.alignment != other.alignment and abs(one.extent[1] - other.extent[1]) < _SAME_PLACE
    return shares_cell or left.distance(right.ink) < -CHARACTER


def _has_one_each(header: list[_Entry], columns: list[_Column]) -> bool:
    """A header's own table may be set a little off."""
    pairs = zip(header, columns, strict=False)
    return len(header) == len(columns) and all(column.distance(entry.ink) < 2 * _NEAR for entry, column in pairs)


def _headed(entry: _Entry, columns: list[_Column]) -> tuple[_Column, _Column]:
    """The first and last column under a header, which is given a new one if none is near."""
    if entry.spans:
        first, end = (bisect_right(columns, edge, key=lambda column: column.anchor) for edge in entry.extent)
        if first < end and not any(entry.row in column.entries for column in columns[first:end]):
            for column in columns[first:end]:
                column.entries[entry.row] = entry
            return columns[first], columns[end - 1]
        entry.spans = False
    place = bisect_right(columns, entry.anchor, key=lambda column: column.anchor)
    free = [column for column in columns[max(place - 1, 0) : place + 1] if entry.row not in column.entries]
    nearest = min(free, key=lambda column: column.distance(entry.ink), default=None)
    if nearest is None or nearest.distance(entry.ink) > _NEAR:
        nearest = _Column(entry.anchor, entry.ink)
        columns.insert(place, nearest)
    nearest.entries[entry.row] = entry
    return nearest, nearest
