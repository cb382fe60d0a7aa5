"""Removes running headers and footers, and rejoins paragraphs and tables across page breaks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Table, TableRow
from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.grid import YEAR, is_figure
from swarm.roles.reader.line_breaks import ends_in_link, needs_no_space
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

_EDGE = 3  # Blocks at the top and at the bottom of a page that may be running text.
_MAX_RUNNING = 120
_MIN_REPEATS = 3
_SAMPLE_ROWS = 30
_NUMBER = compiled(r"\d{1,4}")
_WORDS = lexicon("layout")
_PAGE = _WORDS.words("before_page")
_PAGE_NUMBER = compiled(
    rf"[-–— ]*(?:{_WORDS.source('before_page')} ?)?(?:[A-Z]-)?\d{{1,3}}"
    rf"(?: ?(?:{_WORDS.source('of_pages')}|/) ?\d{{1,4}}| ?{_WORDS.source('after_page')})?[-–— ]*",
    re.IGNORECASE,
)
_CONTENT = compiled(rf"[$€£¥%％]|{_WORDS.source('amount')}|\d[.,]\d|[。:：]$|[a-z]{{5}}\.$|[:：] ?\d{{1,5}}(?!\d)")
_CONTINUED = compiled(
    rf"[-–—:, ]{{0,3}}[(（]?(?<![a-z]){_WORDS.source('continued')}[)）]?(?:\.\.\.|…)?$", re.IGNORECASE
)
_MAX_REPEATED = 6  # Lines at the top of a page that say what goes on from the page before.

_Key = tuple[str, int | None]  # A line, or a line without one number and how far that number is from the page's.


def is_page_number(line: str) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(line))


def without_continued(line: str) -> str:
    return _CONTINUED.sub("", line)


def without_running_text(blocks: list[Block]) -> list[Block]:
    """Drop page numbers, and lines that return at the edge of page after page. The first of equal lines stays."""
    pages: dict[int, list[int]] = defaultdict(list)
    for index, block in enumerate(blocks):
        pages[_page(block)].append(index)
    dropped: set[int] = set()
    seen: dict[_Key, dict[int, int]] = defaultdict(dict)
    for page, indexes in pages.items():
        if len(indexes) < 2:
            continue
        for index in (*_edge(blocks, indexes), *_edge(blocks, indexes[::-1])):
            line = _line(blocks[index])
            if index in (indexes[0], indexes[-1]) and is_page_number(line):
                dropped.add(index)
            for key in _keys(without_continued(line), page):
                seen[key].setdefault(page, index)
    for (_, offset), places in seen.items():
        if offset is not None and len(places) >= min(_MIN_REPEATS, max(2, len(pages))):
            dropped.update(places.values())
        elif len(places) >= max(_MIN_REPEATS, len(pages) / 3):
            dropped.update(list(places.values())[1:])
    for indexes in pages.values():
        # The period under a statement's title belongs to that title, however often it returns.
        for above, index in pairwise(indexes[:_EDGE]):
            if above not in dropped and _dates_title(blocks[above], blocks[index]):
                dropped.discard(index)
    return [block for index, block in enumerate(blocks) if index not in dropped]


def _dates_title(title: Block, line: Block) -> bool:
    is_dated = isinstance(line, Heading) and bool(YEAR.fullmatch(line.text[-4:]))
    return is_dated and isinstance(title, Heading) and not _CONTINUED.search(title.text)


def _page(block: Block) -> int:
    return (block.rows[0].page if isinstance(block, Table) else block.page) or 0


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


def rejoined(blocks: list[Block]) -> list[Block]:
    """Paragraphs and tables are joined over a page break, and over the headings that are repeated after it."""
    joined: list[Block] = []
    seen: set[str] = set()
    repeated = 0  # Of the last blocks.
    for block in blocks:
        is_marked = any(_CONTINUED.search(_line(line)) for line in joined[len(joined) - repeated :])
        if len(joined) > repeated and (is_marked or not repeated) and _join(joined[-1 - repeated], block):
            del joined[len(joined) - repeated :]
            repeated = 0
            continue
        line = _line(block) if isinstance(block, Table) or len(block.text) <= _MAX_RUNNING else ""
        key = "".join(without_continued(line).casefold().split())
        is_repeat = bool(line) and (key in seen or not key) and not isinstance(block, Table)
        repeated = repeated + 1 if is_repeat and repeated < _MAX_REPEATED else 0
        if isinstance(block, Heading):
            seen.add(key)
        joined.append(block)
    return joined


def _join(before: Block, after: Block) -> bool:
    if isinstance(before, Paragraph) and isinstance(after, Paragraph) and _runs_on(before, after):
        space = "" if needs_no_space(before.text, after.text) else " "
        before.page_breaks.append(len(before.text) + len(space))
        before.text += space + after.text
        return True
    if isinstance(before, Table) and isinstance(after, Table) and _page(after) == (before.rows[-1].page or 0) + 1:
        header, own = _header(before.rows), _header(after.rows)
        same_columns = _width(before.rows[:_SAMPLE_ROWS]) == _width(after.rows[:_SAMPLE_ROWS])
        if header and own is not None and same_columns and own in ([], header):
            before.rows += after.rows[len(own) :]
            return True
    return False


def _header(rows: list[TableRow]) -> list[list[tuple[str, int]]] | None:
    """The cells above the figures, or None if there are no figures."""
    above: list[list[tuple[str, int]]] = []
    for row in rows[:_SAMPLE_ROWS]:
        if any(cell.column and is_figure(cell.text) for cell in row.cells):
            return above[: max((count for count, cells in enumerate(above, 1) if cells[-1][1]), default=0)]
        above.append([(cell.text, cell.column) for cell in row.cells])
    return None


def _width(rows: list[TableRow]) -> int:
    return max(row.cells[-1].column + row.cells[-1].width for row in rows)


def _runs_on(before: Paragraph, after: Paragraph) -> bool:
    if before.page is None or after.page != before.page + len(before.page_breaks) + 1:
        return False
    if _CONTINUED.fullmatch(after.text):
        return False
    return ends_in_link(before.text) or (before.text[-1].isalnum() and after.text[0].islower())
