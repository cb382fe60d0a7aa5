"""Assigns header cells to the columns of figures under them.

Markdown and CSV cannot span a cell, and a PDF centres it, so a header meant for several columns may touch only one of
them. Such a header is spread over its neighbours where the shape of the header shows how far it reaches.
"""

from collections import defaultdict

from msgspec.structs import replace

from swarm.state.document import Row, Span, Unit
from swarm.state.lang import patterns
from swarm.state.text.quantities import find_scale
from swarm.state.text.times import period_of

words = patterns("tables")


def placed_headers(unit: Unit, rows: dict[int, Row], columns: list[range]) -> dict[int, Row]:
    """The header rows, by their index, with each cell's role and the columns of figures that it stands over."""
    text = unit.text
    series_at = {at: number for number, column in enumerate(columns) for at in column}
    below = [""] * len(columns)
    placed = {}
    for index, row in reversed(rows.items()):
        is_title = len(row.cells) <= 2 and any(words.table_number.fullmatch(c.span.of(text)) for c in row.cells)
        corner = [
            cell
            for cell in row.cells
            if is_title
            or (cell.column < columns[0].start and (not cell.column or cell.column + cell.width <= columns[0].start))
        ]
        over: dict[int, Span] = {}
        for cell in (cell for cell in row.cells if cell not in corner):
            end = cell.column + cell.width
            touched = [series_at[column] for column in range(cell.column, end) if column in series_at]
            over |= dict.fromkeys(touched, cell.span)
            if not touched and end in series_at and _dates_or_scales(unit, cell.span):
                over[series_at[end]] = cell.span  # It stands over the column's currency sign.
        spread = _spread(unit, over, below) if 0 < len(over) < len(columns) else over
        reach: defaultdict[Span, list[int]] = defaultdict(list)
        for column, span in sorted((spread or over).items()):
            reach[span].append(column)
            below[column] = span.of(text)
        cells = (replace(c, role="corner" if c in corner else "header", series=tuple(reach[c.span])) for c in row.cells)
        placed[index] = replace(row, cells=tuple(cells), is_unsure=spread is None)
    return placed


def _dates_or_scales(unit: Unit, span: Span) -> bool:
    said, notation = span.of(unit.text), unit.notation
    return bool(words.period_part.search(said) or period_of(said, notation) or find_scale(said, None, notation))


def _spread(unit: Unit, over: dict[int, Span], below: list[str]) -> dict[int, Span] | None:
    """The header row with its gaps filled, or None if it has a reach that cannot be told."""
    text, notation = unit.text, unit.notation
    spans = list(dict.fromkeys(over.values()))
    if len(spans) == 1 and find_scale(text, spans[0], notation) and not period_of(spans[0].of(text), notation):
        alone = any(below) or spans[0].of(text).startswith(("(", "（")) or " " in spans[0].of(text)
        return dict.fromkeys(range(len(below)), spans[0]) if alone else over
    if not any(below):
        return over
    repeats = len(set(filter(None, below))) < len(list(filter(None, below)))
    dating = all(_dates_or_scales(unit, span) for span in spans)
    if not (repeats or dating or all(period_of(name, notation) for name in below)):
        return over  # The upper line of headers that wrap.
    if len(spans) == 1 and repeats and not dating:
        return over
    for starts in (_repeat_starts(below), _even_starts(len(below), len(spans)), _first_columns(over)):
        groups = [range(start, end) for start, end in zip(starts, [*starts[1:], len(below)], strict=False)]
        if len(groups) != len(spans) or starts[0]:
            continue
        spread = {column: span for group, span in zip(groups, spans, strict=True) for column in group}
        if all(spread[column] == span for column, span in over.items()):
            return spread
    return None


def _repeat_starts(below: list[str]) -> list[int]:
    """A group starts wherever the row below starts over: 2024, 2023, Change | 2024, 2023."""
    return [column for column, name in enumerate(below) if name == below[0]]


def _even_starts(columns: int, groups: int) -> list[int]:
    return [] if columns % groups else list(range(0, columns, columns // groups))


def _first_columns(over: dict[int, Span]) -> list[int]:
    return [column for column, span in over.items() if over.get(column - 1) != span]
