"""Recognises a statement's column of note references, so that they are not read as amounts."""

from msgspec.structs import replace

from swarm.roles.reader.blocks import TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.body import covered
from swarm.roles.reader.pdf.layout import Extent, PdfLine
from swarm.roles.reader.pdf.lines import phrase_of


def refer_to_notes(rows: list[PdfLine], columns: list[Extent]) -> bool:
    """Whether the first column has only a few short numbers, beside full columns of longer ones."""
    if len(columns) < 3:
        return False
    first, second = ([p.text for row in rows for p in row.phrases[1:] if p.extent.overlaps(it)] for it in columns[1:3])
    is_short = all(map(known.NOTE_REFERENCE.fullmatch, first))
    amounts = sum(not known.NOTE_REFERENCE.fullmatch(text) for text in second)
    return is_short and 0 < len(first) < len(second) < 2 * amounts


def with_references_apart(line: PdfLine, columns: list[Extent]) -> PdfLine:
    """A long label may come as close to its reference as its words are to each other."""
    label, *rest = line.phrases
    *words, last = label.words
    if (
        words
        and known.NOTE_REFERENCE.fullmatch(last.text)
        and covered(Extent(last.left, last.right), columns) == range(1, 2)
    ):
        return replace(line, phrases=[phrase_of(words), phrase_of([last]), *rest])
    return line


def with_own_heading(header: list[TableRow]) -> list[TableRow]:
    """No heading of the figures reaches over the references."""
    for cell in (cell for row in header for cell in row.cells if cell.column == 1 and cell.width > 1):
        cell.column, cell.width = 2, cell.width - 1
    return header


def without_leading_references(rows: list[TableRow]) -> list[TableRow]:
    """References that stand before the labels would be taken for them."""
    firsts = [row.cells[0].text for row in rows if row.cells[0].column == 0]
    seconds = [cell.text for row in rows for cell in row.cells if cell.column == 1]
    if not (firsts and known.NOTE_COLUMN.fullmatch(firsts[0]) and all(map(known.NOTE_REFERENCE.fullmatch, firsts[1:]))):
        return rows
    if 2 * sum(known.VALUE.fullmatch(text) is None for text in seconds) <= len(seconds):
        return rows
    moved = ([replace(cell, column=cell.column - 1) for cell in row.cells if cell.column] for row in rows)
    return [TableRow(cells, 0, row.page) for row, cells in zip(rows, moved, strict=True) if cells]
