"""Merges the inner column of items and the outer column of totals that accounts print under one year."""

import re
from collections import defaultdict
from itertools import accumulate

from swarm.roles.reader.blocks import Table, TableRow
from swarm.roles.reader.grid import YEAR, is_figure
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

_NOTES = compiled(rf"{lexicon('layout').source('note_column')}\.?", re.IGNORECASE)
_MAX_COLUMNS = 16
_MAX_HEADER = 8


def with_inner_columns_folded(table: Table) -> Table:
    """One column for each year where no row fills both. Otherwise the year comes to span the two. In place."""
    rows = table.rows
    top = next((n for n, row in enumerate(rows) if any(c.column and is_figure(c.text) for c in row.cells)), 0)
    count = max(cell.column + cell.width for row in rows for cell in row.cells)
    if not 0 < top <= _MAX_HEADER or count > _MAX_COLUMNS:
        return table
    header = rows[:top]
    titles = [[_title(row, column) for row in header] for column in range(count)]
    filled: dict[int, set[int]] = defaultdict(set)
    worded = {0, *(column for column in range(count) if any(map(_NOTES.fullmatch, titles[column])))}
    for number, row in enumerate(rows[top:]):
        for cell in row.cells:
            if cell.column and not is_figure(cell.text):
                worded.add(cell.column)
            filled[cell.column].add(number)
    columns = [column for column in range(count) if column not in worded]
    pairs = list(zip(columns[::2], columns[1::2], strict=False))
    if len(columns) % 2 or not all(b == a + 1 and _share_a_year(titles[a], titles[b]) for a, b in pairs):
        return table
    if all(filled[a].isdisjoint(filled[b]) for a, b in pairs):
        _fold(rows, {b for _, b in pairs}, count)
    elif len(pairs) > 1:
        _span(header, pairs)
    return table


def _title(row: TableRow, column: int) -> str:
    return next((cell.text for cell in row.cells if 0 < cell.column <= column < cell.column + cell.width), "")


def _share_a_year(left: list[str], right: list[str]) -> bool:
    """The two have the same header, or one has no more than a part of the other's."""
    within = any(all(a in ("", b) for a, b in zip(*pair, strict=True)) for pair in ((left, right), (right, left)))
    return within and any(map(YEAR.search, left + right))


def _fold(rows: list[TableRow], outer: set[int], count: int) -> None:
    moved = [place - 1 for place in accumulate(column not in outer for column in range(count))]
    for row in rows:
        cells, row.cells = row.cells, []
        for cell in cells:
            first, last = moved[cell.column], moved[cell.column + cell.width - 1]
            if row.cells and (before := row.cells[-1]).column + before.width > first:
                if before.text == cell.text:
                    continue
                before.width = max(first - before.column, 1)
            cell.column, cell.width = first, last - first + 1
            row.cells.append(cell)


def _span(header: list[TableRow], pairs: list[tuple[int, int]]) -> None:
    for row in header:
        for pair in pairs:
            over = [cell for cell in row.cells if cell.column <= pair[1] and cell.column + cell.width > pair[0]]
            if len(over) == 1 and over[0].width == 1:
                over[0].column, over[0].width = pair[0], 2
