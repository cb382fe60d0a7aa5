"""Lines with their font and indent from HTML, Word and slides, and the detection of headings among them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Table
from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.pages import without_continued
from swarm.roles.reader.text import blocks_of
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

SPACE_WIDTH = 2.5  # Points of indent for each leading space.
_MAX_BOLD_HEADING = 150
_MAX_ITALIC_HEADING = 80
_FIRST_STYLED_LEVEL = 7  # Below <h6>.
_NOT_A_HEADING = compiled(r"[。,，;；]$|[a-z]{4}\.$|^[•(（]")
_DATE = compiled(r"\d\d?\w{0,2}\.? [^\W\d]+,? \d{4}")
_SUBSECTION = compiled(r"\d\d?((?:\.\d\d?)*)")
_WORDS = lexicon("layout")
_DIVISION = compiled(_WORDS.source("division"), re.IGNORECASE)
_NUMBERED = compiled(rf"(?:{_WORDS.source('before_number')} )?\d\d?\b|{_WORDS.source('numbered')}", re.IGNORECASE)


class StyledLine(Struct):
    """The text of one block element."""

    text: str
    page: int
    level: int | None = None  # Of <h1> to <h6>.
    bold: bool = False  # All of it.
    italic: bool = False
    centred: bool = False
    size: float = 0.0
    indent: float = 0.0
    preformatted: bool = False
    page_breaks: tuple[int, ...] = ()  # Offsets in `text` at which each further page starts.
    flush_right: bool = False
    is_title: bool = False  # Of a table. Its type is unknown, so it ranks with the heading before it.


Item = StyledLine | Table


def item_blocks(items: list[Item]) -> Iterator[Block]:
    items = _with_page_titles(_with_dates_joined(items))
    looks = sorted(
        {_prominence(item) for item in items if isinstance(item, StyledLine) and _looks_like_heading(item)},
        reverse=True,
    )
    levels = {look: level for level, look in enumerate(looks, start=_FIRST_STYLED_LEVEL)}
    level = _FIRST_STYLED_LEVEL
    for item in items:
        if isinstance(item, Table):
            yield item
        elif item.preformatted:
            yield from (_on_page(block, item.page) for block in blocks_of(item.text))
        elif item.is_title:
            yield Heading(item.text, max(level, _FIRST_STYLED_LEVEL), item.page)
        elif item.level or _looks_like_heading(item):
            yield Heading(item.text, level := item.level or levels[_prominence(item)], item.page)
        else:
            yield Paragraph(item.text, item.page, list(item.page_breaks))


def _with_dates_joined(items: list[Item]) -> list[Item]:
    """A date on the line below a title is a part of it, although it opens with a number as the next heading would."""
    joined: list[Item] = []
    for item in items:
        title = joined[-1] if joined else None
        if isinstance(item, StyledLine) and isinstance(title, StyledLine) and _is_date_of(item, title):
            joined[-1] = replace(title, text=f"{title.text} {item.text}")
        else:
            joined.append(item)
    return joined


def _with_page_titles(items: list[Item]) -> list[Item]:
    """A line in capitals over a table is a heading in any type if it opens a page, or is the table's own title."""
    titled = items[:1]
    for index, (before, item) in enumerate(pairwise(items), 1):
        if isinstance(item, Table):
            titled += _title_apart(item)
            continue
        last_page = before.page if isinstance(before, StyledLine) else before.rows[-1].page or item.page
        opens = item.page > last_page and any(isinstance(near, Table) for near in items[index + 1 : index + 4])
        titled.append(replace(item, bold=True) if opens and _is_in_capitals(item.text) else item)
    return titled


def _title_apart(table: Table) -> list[Item]:
    """A first row is the title, and no section of the rows, if the line that gives the scale follows it."""
    first, *rest = table.rows
    if len(rest) < 2 or len(first.cells) > 1 or not _is_in_capitals(title := first.cells[0].text):
        return [table]
    return (
        [StyledLine(title, first.page or 1, is_title=True), Table(rest)]
        if states_scale(rest[0].cells[0].text)
        else [table]
    )


def _is_in_capitals(text: str) -> bool:
    return text.isupper() and len(text) <= _MAX_ITALIC_HEADING


def _is_date_of(line: StyledLine, title: StyledLine) -> bool:
    if not (line.bold and title.bold and _DATE.fullmatch(line.text)) or line.level or title.level:
        return False
    return line.page == title.page and _looks_like_heading(title) and not any(map(str.isdigit, title.text))


def _looks_like_heading(line: StyledLine) -> bool:
    longest = _MAX_BOLD_HEADING if line.bold else _MAX_ITALIC_HEADING if line.italic else 0
    if len(line.text) > longest or line.text.endswith((":", "：")):
        return False
    return any(map(str.isalnum, line.text)) and not _NOT_A_HEADING.search(line.text)


def _prominence(line: StyledLine) -> tuple[int, ...]:
    """What sets one heading above another, weightiest first."""
    is_division, is_numbered = bool(_DIVISION.match(line.text)), bool(_NUMBERED.match(line.text))
    depth = number[1].count(".") if (number := _SUBSECTION.match(line.text)) else 0
    stands_out = without_continued(line.text).isupper() or line.centred
    return line.bold, round(line.size), is_division, stands_out, is_numbered, -depth, not line.italic


def _on_page(block: Block, page: int) -> Block:
    """A block of preformatted text. Its first line is no title, so it has no headings."""
    if isinstance(block, Table):
        for cell in (cell for row in block.rows for cell in row.cells):
            cell.text = " ".join(cell.text.split())
        return Table([replace(row, page=page) for row in block.rows])
    return Paragraph(block.text.rstrip(), page)
