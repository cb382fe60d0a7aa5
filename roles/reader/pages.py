"""Undoes what page breaks do to text: running headers and footers, and paragraphs cut in two."""

import re
from collections import defaultdict
from collections.abc import Iterator

from swarm.roles.reader.blocks import Block, Paragraph, Table
from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.wrapping import ends_in_link, needs_no_space
from swarm.state.lang import lexicon

_EDGE = 3  # Blocks at the top and at the bottom of a page that may be running text.
_MAX_RUNNING = 120
_MIN_REPEATS = 3
_NUMBER = re.compile(r"\d{1,4}")
_WORDS = lexicon("layout")
_PAGE = _WORDS.words("before_page")
_PAGE_NUMBER = re.compile(
    rf"[-–— ]*(?:{_WORDS.source('before_page')} ?)?(?:[A-Z]-)?\d{{1,3}}"
    rf"(?: ?(?:{_WORDS.source('of_pages')}|/) ?\d{{1,4}}| ?{_WORDS.source('after_page')})?[-–— ]*",
    re.IGNORECASE,
)
_CONTENT = re.compile(rf"[$€£¥%％]|{_WORDS.source('amount')}|\d[.,]\d|[。:：]$|[a-z]{{5}}\.$|[:：] ?\d{{1,5}}(?!\d)")

_Key = tuple[str, int | None]  # A line, or a line without one number and how far that number is from the page's.


def without_running_text(blocks: list[Block]) -> list[Block]:
    """Drop page numbers, and lines that return at the edge of page after page. The first of equal lines stays."""
    pages: dict[int, list[int]] = defaultdict(list)
    for index, block in enumerate(blocks):
        pages[(block.rows[0].page if isinstance(block, Table) else block.page) or 0].append(index)
    dropped: set[int] = set()
    seen: dict[_Key, dict[int, int]] = defaultdict(dict)
    for page, indexes in pages.items():
        if len(indexes) < 2:
            continue
        for index in (*_edge(blocks, indexes), *_edge(blocks, indexes[::-1])):
            line = _line(blocks[index])
            if index in (indexes[0], indexes[-1]) and _PAGE_NUMBER.fullmatch(line):
                dropped.add(index)
            for key in _keys(line, page):
                seen[key].setdefault(page, index)
    for (_, offset), places in seen.items():
        if offset is not None and len(places) >= min(_MIN_REPEATS, max(2, len(pages))):
            dropped.update(places.values())
        elif len(places) >= max(_MIN_REPEATS, len(pages) / 3):
            dropped.update(list(places.values())[1:])
    return [block for index, block in enumerate(blocks) if index not in dropped]


def _edge(blocks: list[Block], inwards: list[int]) -> Iterator[int]:
    for index in inwards[:_EDGE]:
        line = _line(blocks[index])
        if not line or len(line) > _MAX_RUNNING or _CONTENT.search(line) or states_scale(line):
            return
        yield index


def _line(block: Block) -> str:
    if isinstance(block, Table):
        return " ".join(cell.text for cell in block.rows[0].cells) if len(block.rows) == 1 else ""
    return block.text


def _keys(line: str, page: int) -> Iterator[_Key]:
    yield line, None
    for number in _NUMBER.finditer(line):
        # A year that rises page by page is a heading, and so is "Region 3": a page number stands apart.
        rest = line[: number.start()].rstrip(), line[number.end() :]
        labels_something = rest[0][-1:].isalpha() and len(rest[0].split()) == 1 and rest[0].lower() not in _PAGE
        if int(number.group()) < 1900 and not labels_something:
            yield "#".join(rest), int(number.group()) - page


def with_paragraphs_rejoined(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        before = joined[-1] if joined else None
        if isinstance(before, Paragraph) and isinstance(block, Paragraph) and _runs_on(before, block):
            space = "" if needs_no_space(before.text, block.text) else " "
            before.page_breaks.append(len(before.text) + len(space))
            before.text += space + block.text
        else:
            joined.append(block)
    return joined


def _runs_on(before: Paragraph, after: Paragraph) -> bool:
    if before.page is None or after.page != before.page + len(before.page_breaks) + 1:
        return False
    return ends_in_link(before.text) or (before.text[-1].isalnum() and after.text[0].islower())
