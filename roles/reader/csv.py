"""CSV and TSV, as spreadsheets and people write them: with titles above the header, and notes below."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from swarm.roles.reader.blocks import Block, Paragraph, Parsed, TableCell, TableRow
from swarm.roles.reader.decoding import decode
from swarm.roles.reader.grid import cell_text, is_figure, tidy
from swarm.roles.reader.limits import check_numbers
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

_SEPARATORS = "\t;|,"  # The comma is last, since it also stands inside numbers: in a tie, the others win.
_SAMPLE = 65_536
_DECLARED = re.compile(r'"?sep=(.)"?[^\w\n]*\n', re.IGNORECASE)
_NO_VALUE = re.compile(r"#?n[/.]?[am]\.?|nil|null|nan", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    text = decode(data)
    check_numbers(text, limits)
    tables = list(_tables(_stretches(text)))
    preamble = _paragraphs(tables.pop(0)) if len(tables) > 1 and _is_preamble(tables[0]) else []
    return Parsed([*preamble, *(block for rows in tables for block in _blocks(rows))])


def _separator(text: str) -> str:
    """The separator that most lines hold equally often."""
    lines = _QUOTED.sub("", text[:_SAMPLE]).split("\n")

    def agreement(separator: str) -> int:
        return max(Counter(line.count(separator) for line in lines if separator in line).values(), default=0)

    return max(_SEPARATORS, key=agreement)


def _records(text: str) -> Iterator[list[str]]:
    declared = _DECLARED.match(text)
    separator = declared.group(1) if declared and declared.group(1) != '"' else _separator(text)
    # Two more line ends make an empty last record, unless an open quote swallows them.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=f'{separator} "' in text)
    if declared:
        next(reader)
    record: list[str] = []
    line = next_line = 1
    try:
        for record in reader:
            line, next_line = next_line, reader.line_num + 1
            yield record
    except csv.Error:
        raise _open_quote(next_line) from None
    if record:
        raise _open_quote(line)


def _open_quote(line: int) -> JobError:
    return JobError("damaged", f"a cell that starts on line {line} does not end; close its quote, or export it again")


def _stretches(text: str) -> Iterator[list[TableRow]]:
    """The rows between empty rows."""
    for filled, rows in groupby(map(_row, _records(text)), key=lambda row: bool(row.cells)):
        if filled:
            yield list(rows)


def _row(record: list[str]) -> TableRow:
    cells = [TableCell(text, column) for column, field in enumerate(record) if (text := cell_text(field.split("\n")))]
    label = record[cells[0].column] if cells else ""
    return TableRow(cells, indent=len(label) - len(label.lstrip()))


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
    return any(is_figure(cell.text) or _NO_VALUE.fullmatch(cell.text) for cell in row.cells)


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
    return [Paragraph(": ".join(cell.text for cell in row.cells).replace(":: ", ": ")) for row in rows]
