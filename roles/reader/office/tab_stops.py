"""Recognises tables that were typed with tabs."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.grid import is_figure, tidy
from swarm.roles.reader.styled_lines import Item, StyledLine


def with_tabbed_tables(items: list[Item]) -> Iterator[Item]:
    """Lines that tabs divide into a label and figures are a table."""
    for tabbed, group in groupby(items, key=lambda item: isinstance(item, StyledLine) and "\t" in item.text):
        run = list(group)
        lines = [item for item in run if isinstance(item, StyledLine)] if tabbed else []
        rows = [[text for part in line.text.split("\t") if (text := part.strip())] for line in lines]
        if sum(is_figure(row[-1]) for row in rows) < 2:
            yield from [replace(line, text=line.text.replace("\t", " ")) for line in lines] or run
            continue
        width = max(map(len, rows))
        table: list[TableRow] = []
        for line, row in zip(lines, rows, strict=True):
            # Tabs are typed until it looks right, so their number means nothing: figures line up from the right.
            cells = [TableCell(text, column) for column, text in enumerate(row, start=width - len(row))]
            if table and not is_figure(row[0]):
                cells[0].column = 0
            table.append(TableRow(cells, round(line.indent), line.page))
        yield tidy(table)
