"""Parses plain text. Only hard wraps are replaced, each by a space, so offsets match the file."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed, Table, TableCell, TableRow, Verbatim
from swarm.roles.reader.charset import decode
from swarm.roles.reader.columns import fixed_width_tables
from swarm.roles.reader.grid import is_figure
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.line_breaks import are_entries, ends_in_link, needs_no_space, width
from swarm.roles.reader.pages import without_running_text
from swarm.state.lang import lexicon
from swarm.state.lang.forms import HAN
from swarm.state.precompiled import compiled
from swarm.state.work import ReadLimits

_WRAP_WIDTHS = range(30, 161)
_MAX_TITLE_WIDTH = 90

_WORDS = lexicon("layout")
_LINE = compiled(r"\S[^\n\f]*")
_RULE = compiled(r"[-=_*~+|:─━═┌┬┐├┼┤└┴┘ \t]{3,}")
_GAP = compiled(r"\t|\||[^\s.] {3}")
_BULLET = compiled(r"[-*+–•·▪●◦]\s")
# What must stay out of a unit, lest it be read as a quantity or a sign.
_ITEM_MARK = compiled(r"(?:\d{1,2}[.)]\s|\(\d{1,2}\)\s|\d{1,2}、|（\d{1,2}）|[-+–]\s(?=[\d$€£]))\s*(?=\S)")
_CLAUSE_MARKS = compiled(r"[。，；！？;]|[.,:：!?]$")
_FIGURES = compiled(rf"[$€£¥%％]|\d[.,]\d|(?i:{_WORDS.source('amount')})|[:：] ?\d|\s(?!19|20)\d+$|\s\d\d$")
_YEAR = compiled(r"(?:19|20)\d\d(?![\d.])")
_HASHES = compiled(r"(#{1,6}) +(?=\S)")
_SECTION_NUMBER = compiled(rf"\d\d?((?:\.\d\d?){{0,3}})\.?\s+(?=[A-ZÄÖÜ{HAN}])(?!{_WORDS.source('counted')})")
_NUMBERED_HEADINGS = [
    (compiled(_WORDS.source(key)), level) for key, level in (("part", 2), ("section", 3), ("subsection", 4))
]
_PLAIN_LEVEL = 8  # Of a heading that only its shape gives away.


class _Line(Struct):
    text: str  # Without the white space around it.
    start: int
    page: int
    after_blank: bool
    underlined: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    source = decode(data)
    page_starts = [0, *(feed.end() for feed in re.finditer("\f", source.rstrip()))] if "\f" in source else []
    check_pages(len(page_starts), limits)
    check_numbers(source, limits)
    blocks = blocks_of(source)
    if page_starts:
        blocks = without_running_text(blocks)
    verbatim = Verbatim(_unwrapped(source, blocks), page_starts)
    return Parsed(blocks, pages=len(page_starts), verbatim=verbatim, lines=source.split("\n"))


def blocks_of(source: str) -> list[Block]:
    """The blocks of a text. Each is as long as the stretch of `source` that it stands for."""
    runs = list(_runs(source))
    every = [(line.start, line.end, line.page) for run in runs for line in run]
    fixed = list(fixed_width_tables(source, every))
    opening = {every[taken.start][0]: table for taken, table in fixed}
    taken_by = {every[index][0]: taken.start for taken, _ in fixed for index in taken}
    blocks: list[Block] = []
    for number, run in enumerate(runs):
        for kind, group in groupby(run, key=lambda line: (taken_by.get(line.start), _has_columns(line, source))):
            lines = list(group)
            if kind[0] is not None:
                blocks += (opening[line.start] for line in lines if line.start in opening)
                continue
            if kind[1] and (table := _table(lines, source)):
                blocks.append(table)
                continue
            for paragraph in _paragraphs(lines):
                is_last = number == len(runs) - 1 and paragraph[-1] is run[-1]
                heading = None if is_last else _heading(paragraph, is_first=not blocks, alone=len(run) == 1)
                blocks.append(heading or _paragraph(paragraph))
    return blocks


def _runs(source: str) -> Iterator[list[_Line]]:
    """The lines between blank lines. A rule is left out."""
    run: list[_Line] = []
    page, end = 1, 0
    for found in _LINE.finditer(source):
        page += source.count("\f", end, found.start())
        line = _Line(found.group().rstrip(), found.start(), page, source.count("\n", end, found.start()) > 1)
        end = line.end
        if run and line.after_blank:
            yield run
            run = []
        if not _RULE.fullmatch(line.text):
            run.append(line)
        elif len(run) == 1:
            run[0].underlined = True
    if run:
        yield run


def _has_columns(line: _Line, source: str) -> bool:
    opens_with_empty_cell = source.endswith("\t", 0, line.start) and len(line.text) < _WRAP_WIDTHS.start
    return opens_with_empty_cell or bool(_GAP.search(line.text))


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    widest = max(width(line.text) for line in lines)
    paragraph = [lines[0]]
    for line in lines[1:]:
        if not _is_wrapped(paragraph[-1], line, widest):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _is_wrapped(line: _Line, following: _Line, widest: int) -> bool:
    """Whether the break after `line` only keeps it within the margin."""
    text, rest = line.text, following.text
    if line.underlined or _BULLET.match(rest) or _HASHES.match(rest) or text.endswith(("。", "！", "？", ":", "：")):
        return False
    if ends_in_link(text):
        return True
    if _ITEM_MARK.match(rest) or _numbered_level(rest) or _HASHES.match(text) or _GAP.search(text):
        return False
    if are_entries(text, rest):
        return False
    stops_in_clause = "，" in text and text[-1].isalpha() and width(text) in _WRAP_WIDTHS and not _numbered_level(text)
    if rest[0].islower() or (stops_in_clause and rest[0].isdigit() and not _YEAR.match(rest)):
        return True
    next_word = rest[0] if needs_no_space(text, rest) else rest.split(maxsplit=1)[0]
    is_full = width(text) + 1 + width(next_word) > widest * 0.85
    return widest in _WRAP_WIDTHS and is_full and line.page == following.page


def _paragraph(lines: list[_Line]) -> Paragraph:
    """The lines as one, with as many characters. What a Chinese wrap gives up is made good after the sentence."""
    parts = [lines[0].text]
    owed = 0
    for line, following in pairwise(lines):
        owed += following.start - line.end
        if line.page == following.page and needs_no_space(line.text, following.text):
            head, stop, tail = following.text.partition("。")
            parts += (head, stop, " " * owed, tail) if stop else (head,)
            owed = 0 if stop else owed
        else:
            parts += " " * owed, following.text
            owed = 0
    mark = _ITEM_MARK.match(lines[0].text)
    skip = mark.end() if mark else 0
    return Paragraph("".join([*parts, " " * owed])[skip:], lines[0].page, start=lines[0].start + skip)


def _numbered_level(line: str) -> int | None:
    if width(line) > _MAX_TITLE_WIDTH or _CLAUSE_MARKS.search(line):
        return None
    if (number := _SECTION_NUMBER.match(line)) and number.group(1):
        return 3 + number.group(1).count(".")
    return next((level for numbering, level in _NUMBERED_HEADINGS if numbering.match(line)), None)


def _heading(lines: list[_Line], *, is_first: bool, alone: bool) -> Heading | None:
    line = lines[0]
    if len(lines) > 1:
        return None
    if hashes := _HASHES.match(line.text):
        return Heading(line.text[hashes.end() :], len(hashes.group(1)), line.page, line.start + hashes.end())
    level = _numbered_level(line.text)
    if not level and _could_be_title(line.text):
        if _SECTION_NUMBER.match(line.text):
            level = 3 if alone else None
        elif is_first:
            level = 1
        elif line.underlined or (alone and line.text.isupper()):
            level = _PLAIN_LEVEL - 1
        elif alone and line.text[0].isupper() and len(line.text.split()) <= 8:
            level = _PLAIN_LEVEL
    return Heading(line.text, level, line.page, line.start) if level else None


def _could_be_title(line: str) -> bool:
    if width(line) > _MAX_TITLE_WIDTH or _BULLET.match(line) or _GAP.search(line):
        return False
    return not _CLAUSE_MARKS.search(line) and not _FIGURES.search(line) and any(map(str.isalpha, line))


def _table(lines: list[_Line], source: str) -> Table | None:
    """Rows that tabs or bars divide into cells."""
    for separator in "\t|":
        rows = [_row(line, separator, source) for line in lines]
        if len(rows) > 1 and all(row.cells and row.cells[-1].column for row in rows):
            first = min(row.cells[0].column for row in rows)
            for cell in (cell for row in rows for cell in row.cells):
                cell.column -= first
            if any(is_figure(cell.text) for row in rows for cell in row.cells if cell.column):
                return Table(rows)
    return None


def _row(line: _Line, separator: str, source: str) -> TableRow:
    start = line.start
    while start and source[start - 1] == separator:
        start -= 1
    cells = []
    for column, part in enumerate(source[start : line.end].split(separator)):
        if text := part.strip():
            cells.append(TableCell(text, column, start=start + part.index(text)))
        start += len(part) + 1
    return TableRow(cells, page=line.page)


def _unwrapped(source: str, blocks: list[Block]) -> str:
    parts: list[str] = []
    end = 0
    for block in blocks:
        if isinstance(block, Paragraph) and block.start is not None:
            parts += source[end : block.start], block.text
            end = block.start + len(block.text)
    return "".join([*parts, source[end:]]).replace("\f", "\n")
