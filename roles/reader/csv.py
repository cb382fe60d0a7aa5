"""Parses CSV and TSV, with any titles above the header and notes below."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from swarm.roles.reader.blocks import Parsed, TableCell, TableRow
from swarm.roles.reader.charset import decode
from swarm.roles.reader.limits import check_numbers
from swarm.roles.reader.sheet import sheet_blocks
from swarm.roles.reader.stacked_rows import unstacked
from swarm.state.failure import JobError
from swarm.state.precompiled import compiled
from swarm.state.work import ReadLimits

_SEPARATORS = "\t;|,"  # The comma is last, since it also stands inside numbers: in a tie, the others win.
_SAMPLE = 65_536
_DECLARED = compiled(r'"?sep=(.)"?[^\w\n]*\n', re.IGNORECASE)
_QUOTED = compiled(r'"[^"]*"')


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    text = decode(data)
    check_numbers(text, limits)
    return Parsed(
        sheet_blocks(_row(fields, record) for record in _records(text) for fields in _split(record)),
        lines=text.split("\n"),
    )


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


def _split(record: list[str]) -> list[list[str]]:
    return unstacked([field.split("\n") for field in record])


def _row(fields: list[str], record: list[str]) -> TableRow:
    cells = [TableCell(text, column) for column, text in enumerate(fields) if text]
    label = record[cells[0].column] if cells else ""
    return TableRow(cells, indent=len(label) - len(label.lstrip()))
