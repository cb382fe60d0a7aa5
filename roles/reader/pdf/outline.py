"""The finished blocks: which passages are headings, how those nest, and which is the title."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Table
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.joining import Part
from swarm.roles.reader.pdf.layout import PlacedTable
from swarm.roles.reader.pdf.prose import Passage
from swarm.roles.reader.pdf.wrapping import BREAK_HYPHEN, Speller, glued, join

Rank = tuple[float, ...]  # Greater is further out.

_MAX_HEADING = 160


def blocks_and_title(parts: list[Part], stated_title: str) -> tuple[list[Block], str | None]:
    passages = [part for part in parts if isinstance(part, Passage)]
    speller = Speller(join([line.text for line in passage.lines]) for passage in passages)
    sizes: Counter[float] = Counter()
    for passage in passages:
        sizes[round(passage.size, 1)] += sum(len(line.text) for line in passage.lines)
    body_size = max(sizes, key=lambda size: sizes[size], default=0.0)
    blocks: list[Block] = []
    open_ranks: list[Rank] = []
    titles: list[tuple[float, str]] = []
    for part in parts:
        if isinstance(part, PlacedTable):
            blocks.append(_table(part, speller))
            continue
        paragraph = _paragraph(part, speller)
        if (rank := _rank(part, paragraph.text, body_size)) is None:
            blocks.append(paragraph)
            continue
        while open_ranks and open_ranks[-1] <= rank:
            open_ranks.pop()
        open_ranks.append(rank)
        blocks.append(Heading(paragraph.text, len(open_ranks), paragraph.page, boxes=paragraph.boxes))
        if paragraph.page == 1 and part.size > 1.15 * body_size:
            titles.append((round(part.size, 1), paragraph.text))
    return blocks, _title(titles, stated_title)


def _title(printed: list[tuple[float, str]], stated: str) -> str | None:
    """What the first page prints largest. The file's properties come second: they are often last year's."""
    if printed:
        largest = max(size for size, _ in printed)
        return next(text for size, text in printed if size == largest)
    stated = " ".join(stated.split())
    is_title = len(stated) <= _MAX_HEADING and stated.isprintable() and not known.NOT_A_TITLE.search(stated)
    return stated if is_title else None


def _table(table: PlacedTable, speller: Speller) -> Table:
    labelled = [row for row in table.body if row.cells[0].column == 0]
    margin = min((row.indent for row in labelled), default=0)
    for row in table.body:
        row.indent = row.indent - margin if row.cells[0].column == 0 else 0
    rows = table.header + table.body
    for row in rows:
        for cell in row.cells:
            cell.text = speller.settle(cell.text)
    return Table(rows)


def _paragraph(passage: Passage, speller: Speller) -> Paragraph:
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


def _by_page(passage: Passage) -> Iterator[tuple[str, int]]:
    for page, lines in groupby(passage.lines, key=lambda line: line.page):
        yield join([line.text for line in lines]), page


def _rank(passage: Passage, text: str, body_size: float) -> Rank | None:
    """None for a paragraph. A line that states an amount is always one, so that the amount is read."""
    if len(text) > _MAX_HEADING or len(passage.lines) > 3 or passage.lines[0].page != passage.lines[-1].page:
        return None
    if sum(char.isalpha() for char in text) < 2 or (text[0].islower() and not text[1].isupper()):
        return None
    numbering = next((n for n, pattern in enumerate(known.NUMBERED_HEADINGS) if pattern.match(text)), None)
    is_caption = (
        known.FIGURE_CAPTION.match(text) or known.SCALE.search(text) or (text[0] in "(（" and numbering is None)
    )
    if is_caption or known.AMOUNT.search(text) or known.BULLET.match(text):
        return None
    if text.endswith((".", "。", ",", "，", ";", "；")) and not known.ABBREVIATION.search(text):
        return None
    is_short = len(passage.lines) == 1 and len(text) < 80 and not text.endswith((":", "："))
    is_capitals = text.isupper() and not known.CJK.search(text)
    is_marked = is_short and (passage.italic or is_capitals or (numbering is not None and len(text) < 30))
    if not (passage.bold or passage.size > 1.15 * body_size or is_marked):
        return None
    if numbering is not None:
        return (2 - numbering / 10, 0)
    return (passage.centred, round(passage.size), passage.bold, is_capitals, not passage.italic)
