"""Splits a sheet of cells into its titles, tables and notes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from swarm.roles.reader.blocks import Block, Paragraph, TableRow
from swarm.roles.reader.grid import is_figure, tidy


def sheet_blocks(rows: Iterable[TableRow]) -> list[Block]:
    """`rows` include the empty ones."""
    stretches = (list(group) for filled, group in groupby(rows, key=lambda row: bool(row.cells)) if filled)
    tables = list(_tables(stretches))
    preamble = _paragraphs(tables.pop(0)) if len(tables) > 1 and _is_preamble(tables[0]) else []
    return [*preamble, *(block for table in tables for part in _side_by_side(table) for block in _blocks(part))]


def _side_by_side(rows: list[TableRow]) -> list[list[TableRow]]:
    """Figures, an empty column, and then labels with figures of their own are two tables."""
    used = {column for row in rows for cell in row.cells for column in range(cell.column, cell.column + cell.width)}
    if len(used) > max(used) - min(used):
        return [rows]
    figures = Counter(cell.column for row in rows for cell in row.cells if is_figure(cell.text))
    labels = Counter(
        left.column
        for row in rows
        for left, right in pairwise(row.cells)
        if is_figure(right.text) and sum(map(str.isalpha, left.text)) > 1 and not is_figure(left.text)
    )
    first = min(figures, default=max(used))
    cuts = [c for c in sorted(labels) if c > first and c - 1 not in used and labels[c] > 1 and not figures[c]]
    return [
        [
            TableRow(cells, row.indent if cells[0] is row.cells[0] else 0)
            for row in rows
            if (cells := [cell for cell in row.cells if start <= cell.column < end])
        ]
        for start, end in pairwise([0, *cuts, max(used) + 1])
    ]


def _tables(stretches: Iterator[list[TableRow]]) -> Iterator[list[TableRow]]:
    """An empty row is only spacing, unless a new header follows it."""
    table: list[TableRow] = []
    width, has_values = 0, False
    for rows in stretches:
        first = next((row for row in rows if len(row.cells) > 1), None)
        is_header = first is not None and not _has_values(first) and any(map(_has_values, rows))
        if table and first and is_header and (has_values or 1 < width < len(first.cells)):
            yield table
            table, width, has_values = [], 0, False
        table += rows
        width = max(width, *(len(row.cells) for row in rows))
        has_values = has_values or any(map(_has_values, rows))
    if table:
        yield table


def _has_values(row: TableRow) -> bool:
    return any(is_figure(cell.text) for cell in row.cells)


def _is_preamble(rows: list[TableRow]) -> bool:
    """Lines such as "Unit,USD thousands" that describe the table after them."""
    return all(len(row.cells) <= 2 and not _has_values(row) for row in rows)


def _blocks(rows: list[TableRow]) -> list[Block]:
    """The table, with the lines of one cell above and below it as paragraphs."""
    margin = min(row.cells[0].column for row in rows)
    inside = [
        index
        for index, row in enumerate(rows)
        if len(row.cells) > 1 or row.cells[0].column > margin or is_figure(row.cells[0].text)
    ]
    if not inside:
        return _paragraphs(rows)
    first, end = inside[0], inside[-1] + 1
    if first and all(len(row.cells) == 1 for row in rows):
        first -= 1  # The header of a single column.
    return [*_paragraphs(rows[:first]), tidy(rows[first:end]), *_paragraphs(rows[end:])]


def _paragraphs(rows: list[TableRow]) -> list[Block]:
    return [_paragraph(row) for row in rows]


def _paragraph(row: TableRow) -> Paragraph:
    paragraph = Paragraph("")
    for cell in row.cells:
        if paragraph.text:
            paragraph.text = paragraph.text.removesuffix(":") + ": "
        if cell.address:
            paragraph.addresses.append((len(paragraph.text), cell.address))
        paragraph.text += cell.text
    return paragraph
