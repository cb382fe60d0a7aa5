"""Which header cells stand over which lane of figures.

Markdown and CSV cannot span a cell, and a PDF centres it, so a header meant for several lanes may touch only one of
them. Such a header is spread over its neighbours where the shape of the header shows how far it reaches.
"""

from dataclasses import dataclass, field

from swarm.roles.extractor import table_words as words
from swarm.state.document import Row, Span
from swarm.state.text.quantities import find_scale
from swarm.state.text.times import period_of


@dataclass(slots=True)
class Header:
    cells: list[Span] = field(default_factory=list)  # From the top down.
    certain: bool = True  # False if a header that may reach over this lane could not be placed.


def assign_headers(text: str, rows: list[Row], lanes: list[range]) -> tuple[list[Header], list[Span]]:
    """Each lane's header, and the header cells that stand over the labels."""
    lane_at = {column: number for number, lane in enumerate(lanes) for column in lane}
    headers = [Header() for _ in lanes]
    corner: list[Span] = []
    for row in reversed(rows):
        if len(row.cells) <= 2 and any(words.TABLE_NUMBER.fullmatch(cell.span.of(text)) for cell in row.cells):
            corner[:0] = [cell.span for cell in row.cells]  # The table's title, set inside it.
            continue
        over: dict[int, Span] = {}
        for cell in row.cells:
            if cell.column < lanes[0].start and (cell.column == 0 or cell.column + cell.width <= lanes[0].start):
                corner.insert(0, cell.span)
                continue
            end = cell.column + cell.width
            touched = [lane_at[column] for column in range(cell.column, end) if column in lane_at]
            for lane in touched:
                over[lane] = cell.span
            if not touched and end in lane_at and _dates_or_scales(text, cell.span):
                over[lane_at[end]] = cell.span  # It stands over the lane's currency sign.
        below = [header.cells[0].of(text) if header.cells else "" for header in headers]
        if 0 < len(over) < len(lanes):
            spread = _spread(text, over, below)
            if spread is None:
                for header in headers:
                    header.certain = False
            over = spread or over
        for lane, span in over.items():
            headers[lane].cells.insert(0, span)
    return headers, corner


def _dates_or_scales(text: str, span: Span) -> bool:
    said = span.of(text)
    return bool(words.PERIOD_PART.search(said) or period_of(said) or find_scale(text, span))


def _spread(text: str, over: dict[int, Span], below: list[str]) -> dict[int, Span] | None:
    """The header row with its gaps filled, or None if it has a reach that cannot be told."""
    spans = list(dict.fromkeys(over.values()))
    if len(spans) == 1 and find_scale(text, spans[0]) and not period_of(spans[0].of(text)):
        alone = any(below) or spans[0].of(text).startswith(("(", "（")) or " " in spans[0].of(text)
        return dict.fromkeys(range(len(below)), spans[0]) if alone else over
    if not any(below):
        return over
    repeats = len(set(filter(None, below))) < len(list(filter(None, below)))
    dating = all(_dates_or_scales(text, span) for span in spans)
    if not (repeats or dating or all(map(period_of, below))):
        return over  # The upper line of headers that wrap.
    if len(spans) == 1 and repeats and not dating:
        return over
    for starts in (_repeat_starts(below), _even_starts(len(below), len(spans)), _first_lanes(over)):
        groups = [range(start, end) for start, end in zip(starts, [*starts[1:], len(below)], strict=False)]
        if len(groups) != len(spans) or starts[0]:
            continue
        spread = {lane: span for group, span in zip(groups, spans, strict=True) for lane in group}
        if all(spread[lane] == span for lane, span in over.items()):
            return spread
    return None


def _repeat_starts(below: list[str]) -> list[int]:
    """A group starts wherever the row below starts over: 2024, 2023, Change | 2024, 2023."""
    return [lane for lane, name in enumerate(below) if name == below[0]]


def _even_starts(lanes: int, groups: int) -> list[int]:
    return [] if lanes % groups else list(range(0, lanes, lanes // groups))


def _first_lanes(over: dict[int, Span]) -> list[int]:
    return [lane for lane, span in over.items() if over.get(lane - 1) != span]
