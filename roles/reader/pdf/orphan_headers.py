"""Attaches a header at the foot of a page to its rows on the next."""

from itertools import takewhile

from msgspec.structs import replace

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf.continuations import Part
from swarm.roles.reader.pdf.flow import Item
from swarm.roles.reader.pdf.headers import header_rows
from swarm.roles.reader.pdf.layout import Page, PdfLine, PlacedTable, boxes_of
from swarm.roles.reader.pdf.prose import PdfPassage
from swarm.roles.reader.pdf.tables import header_range

_MAX_LINES = 8


def adopt_header(parts: list[Part], ending: list[Item], page: Page, table: Part) -> None:
    """Move the lines that end `page`, and `parts` with it, into the table that starts the next, if they head it."""
    if (
        not isinstance(table, PlacedTable)
        or table.ruled
        or table.is_chart
        or table.header
        or table.body[0].page != page.number + 1
    ):
        return
    last = takewhile(lambda item: isinstance(item, PdfLine), reversed(ending[-_MAX_LINES:]))
    foot = [item for item in last if isinstance(item, PdfLine)][::-1]
    if not foot:
        return
    row = replace(foot[-1], baseline=foot[-1].baseline + 1.4 * foot[-1].size)  # Where the first row would have stood.
    top, first = header_range([*foot, row], 0, len(foot), table.columns, page.rules)
    figures = table.columns[1:]
    heads_all = any(all(any(map(column.overlaps, line.phrases)) for column in figures) for line in foot[top:first])
    if not (heads_all and any(len(line.phrases) > 1 for line in foot[top:first])):
        return
    table.header = header_rows(foot[top:first], table.columns, page.rules, page.number)
    margin = min(row.indent for row in table.body)
    table.body[:0] = [
        TableRow([TableCell(line.text, 0, boxes=boxes_of(line.words))], margin, page.number) for line in foot[first:]
    ]
    for _ in foot[top:]:
        if parts and isinstance(passage := parts[-1], PdfPassage):
            passage.lines.pop()
            if not passage.lines:
                parts.pop()
