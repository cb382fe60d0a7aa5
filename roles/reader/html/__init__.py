"""HTML as it is published, where headings are bold lines and tables also serve for layout."""

import re
from collections.abc import Iterator
from dataclasses import replace

from charset_normalizer.utils import any_specified_encoding
from lxml import etree

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed, Table
from swarm.roles.reader.decoding import decode
from swarm.roles.reader.html.tables import Item, Line
from swarm.roles.reader.html.walker import Walker
from swarm.roles.reader.pages import with_paragraphs_rejoined, without_running_text
from swarm.roles.reader.text import blocks_of
from swarm.state.work import ReadLimits

_CHUNK = 1 << 16
_MAX_BOLD_HEADING = 150
_MAX_ITALIC_HEADING = 80
_FIRST_STYLED_LEVEL = 7  # Below <h6>.
# Browsers read these as their supersets, and pages count on it.
_READ_AS = {"ascii": "cp1252", "latin_1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_NOT_A_HEADING = re.compile(r"[。,，;；]$|[a-z]{4}\.$|^[•(（]")
# What a tool puts in <title> when nobody gave one: "report.htm", "acme-20240630", "Untitled".
_FILE_NAME = re.compile(
    r".*\.(?:x?html?|docx?|xlsx?|pdf|txt|rtf)|(?=[!-~]*(?:_|[0-9]{6}))[!-~]+|untitled(?: document)?|document ?[0-9]*",
    re.IGNORECASE,
)

_DIVISION = re.compile(r"(?:part [IVX]+|item \d{1,2}[A-C]?)\b|第.{1,3}[章节]", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:note )?\d{1,2}\b|[一二三四五六七八九十]{1,3}、", re.IGNORECASE)


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    declared = any_specified_encoding(data)
    return parse_markup(decode(data, _READ_AS.get(declared or "", declared)), limits)


def parse_markup(markup: str, limits: ReadLimits) -> Parsed:
    walker = Walker(limits)
    parser = etree.HTMLParser(target=walker, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    for start in range(0, len(markup) + 1, _CHUNK):
        parser.feed(markup[start : start + _CHUNK].encode())
    parser.close()
    blocks = list(item_blocks(walker.items))
    title = None if _FILE_NAME.fullmatch(walker.title or "") else walker.title
    if walker.page == 1:
        return Parsed(blocks, title, pages=int(walker.has_page_breaks))
    return Parsed(with_paragraphs_rejoined(without_running_text(blocks)), title, pages=walker.page)


def item_blocks(items: list[Item]) -> Iterator[Block]:
    looks = sorted(
        {_prominence(item) for item in items if isinstance(item, Line) and _looks_like_heading(item)}, reverse=True
    )
    levels = {look: level for level, look in enumerate(looks, start=_FIRST_STYLED_LEVEL)}
    for item in items:
        if isinstance(item, Table):
            yield item
        elif item.preformatted:
            yield from (_on_page(block, item.page) for block in blocks_of(item.text))
        elif item.level:
            yield Heading(item.text, item.level, item.page)
        elif _looks_like_heading(item):
            yield Heading(item.text, levels[_prominence(item)], item.page)
        else:
            yield Paragraph(item.text, item.page, list(item.page_breaks))


def _looks_like_heading(line: Line) -> bool:
    longest = _MAX_BOLD_HEADING if line.bold else _MAX_ITALIC_HEADING if line.italic else 0
    if len(line.text) > longest or line.text.endswith((":", "：")):
        return False
    return any(map(str.isalnum, line.text)) and not _NOT_A_HEADING.search(line.text)


def _prominence(line: Line) -> tuple[int, ...]:
    """What sets one heading above another, weightiest first."""
    is_division, is_numbered = bool(_DIVISION.match(line.text)), bool(_NUMBERED.match(line.text))
    return line.bold, round(line.size), is_division, line.text.isupper() or line.centred, is_numbered, not line.italic


def _on_page(block: Block, page: int) -> Block:
    """A block of preformatted text. Its first line is no title, so it has no headings."""
    if isinstance(block, Table):
        for cell in (cell for row in block.rows for cell in row.cells):
            cell.text = " ".join(cell.text.split())
        return Table([replace(row, page=page) for row in block.rows])
    return Paragraph(block.text.rstrip(), page)
