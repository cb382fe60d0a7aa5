"""Reads a source written in a test, and shows the result in plain lists."""

from swarm.roles.reader import read
from swarm.state.document import Document, PieceKind, Unit
from swarm.state.work import ReadLimits


def document(name: str, source: str | bytes) -> Document:
    """The document, once it is checked that every piece stands where its placement says."""
    result = read(name, source.encode() if isinstance(source, str) else source, ReadLimits())
    for placement in result.placements:
        unit = result.units[placement.unit]
        for piece, start in zip(unit.pieces, placement.starts, strict=True):
            assert result.text.startswith(piece.span.of(unit.text), start)
        assert all(unit.body.holds(cell.span) for row in unit.rows for cell in row.cells)
    return result


def units(read_document: Document) -> list[Unit]:
    return [read_document.units[placement.unit] for placement in read_document.placements]


def prose(read_document: Document) -> list[str]:
    return [unit.body.of(unit.text) for unit in units(read_document) if not unit.rows]


def tables(read_document: Document) -> list[Unit]:
    return [unit for unit in units(read_document) if unit.rows]


def pieces(unit: Unit, kind: PieceKind) -> list[str]:
    return [piece.span.of(unit.text) for piece in unit.pieces if piece.kind == kind]


def grid(unit: Unit) -> list[list[str]]:
    """The table's cells by column. A "<" is a column that the cell on its left spans."""
    width = max(cell.column + cell.width for row in unit.rows for cell in row.cells)
    rows = [[""] * width for _ in unit.rows]
    for texts, row in zip(rows, unit.rows, strict=True):
        for cell in row.cells:
            texts[cell.column : cell.column + cell.width] = [cell.span.of(unit.text), *"<" * (cell.width - 1)]
    return rows


def page_of(read_document: Document, text: str) -> int | None:
    return read_document.page_at(read_document.text.index(text))
