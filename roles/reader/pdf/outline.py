"""Builds the final blocks, and chooses the title."""

from collections.abc import Iterator
from itertools import accumulate, groupby

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Table
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.continuations import Part
from swarm.roles.reader.pdf.headings import LARGER, MAX_HEADING, body_size_of, heading_levels
from swarm.roles.reader.pdf.hyphenation import BREAK_HYPHEN, Speller, glued, join
from swarm.roles.reader.pdf.layout import PlacedTable
from swarm.roles.reader.pdf.notes import without_leading_references
from swarm.roles.reader.pdf.prose import PdfPassage
from swarm.roles.reader.pdf.wrapped_numbers import with_digits_unwrapped


def blocks_and_title(parts: list[Part], stated_title: str) -> tuple[list[Block], str | None]:
    passages = [part for part in parts if isinstance(part, PdfPassage)]
    speller = Speller(join([line.text for line in passage.lines]) for passage in passages)
    body_size = body_size_of(parts)
    levels = heading_levels(parts, body_size)
    blocks: list[Block] = []
    titles: list[tuple[float, str]] = []
    for index, part in enumerate(parts):
        if isinstance(part, PlacedTable):
            blocks.append(_table(part, speller))
            continue
        paragraph = _paragraph(part, speller)
        if index not in levels:
            blocks.append(paragraph)
            continue
        blocks.append(Heading(paragraph.text, levels[index], paragraph.page, boxes=paragraph.boxes))
        if paragraph.page == 1 and part.size > LARGER * body_size:
            titles.append((round(part.size, 1), paragraph.text))
    return blocks, _title(titles, stated_title)


def _title(printed: list[tuple[float, str]], stated: str) -> str | None:
    """What the first page prints largest. The file's properties come second: they are often last year's."""
    if printed:
        largest = max(size for size, _ in printed)
        return next(text for size, text in printed if size == largest)
    stated = " ".join(stated.split())
    is_title = len(stated) <= MAX_HEADING and stated.isprintable() and not known.NOT_A_TITLE.search(stated)
    return stated if is_title else None


def _table(table: PlacedTable, speller: Speller) -> Table:
    labelled = [row for row in table.body if row.cells[0].column == 0]
    margin = min((row.indent for row in labelled), default=0)
    for row in table.body:
        row.indent = row.indent - margin if row.cells[0].column == 0 else 0
    rows = without_leading_references(table.header + with_digits_unwrapped(table.body))
    for row in rows:
        for cell in row.cells:
            cell.text = speller.settle(cell.text)
    return Table(rows)


def _paragraph(passage: PdfPassage, speller: Speller) -> Paragraph:
    pages = list(_by_page(passage))
    texts = [text for text, _ in pages]
    # A word broken over the page is spelt on the page where it starts.
    for index in range(len(texts) - 1):
        texts[index] = glued(texts[index], texts[index + 1])
        if texts[index].endswith(BREAK_HYPHEN):
            ending, space, rest = texts[index + 1].partition(" ")
            if rest:
                texts[index], texts[index + 1] = texts[index] + ending + space, rest
    texts = [speller.settle(text) for text in texts]
    breaks = list(accumulate(map(len, texts[:-1])))
    return Paragraph("".join(texts), pages[0][1], breaks, boxes=[box for line in passage.lines for box in line.boxes])


def _by_page(passage: PdfPassage) -> Iterator[tuple[str, int]]:
    for page, lines in groupby(passage.lines, key=lambda line: line.page):
        yield join([line.text for line in lines]), page
