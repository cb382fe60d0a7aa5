"""Reduces a web page to its main text, or else to its first visible characters.

Either is read back and compared with the whole page. If cutting changed what a figure means, nothing is cut.

A thread cannot be stopped, so the work here is bounded by size. A page past a bound goes whole to the reader, which
takes linear time and runs in a process that can be killed.
"""

import logging
import warnings
from collections.abc import Iterator
from copy import deepcopy
from html import escape

from lxml import etree, html
from msgspec import Struct

from swarm.roles.log_levels import quieten
from swarm.roles.reader.blocks import Block, Heading, Parsed, Table, TableRow
from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.charset import decode_markup
from swarm.roles.reader.html import parse_markup
from swarm.roles.reader.units import assemble
from swarm.roles.tools.builtin.boilerplate import prune
from swarm.roles.tools.builtin.hits import MAX_TITLE, short
from swarm.roles.tools.builtin.visible_tree import visible_tree
from swarm.state.failure import JobError
from swarm.state.text.sentences import sentences
from swarm.state.text.times import find_periods
from swarm.state.work import ReadLimits

VISIBLE_CHARACTERS = 5000
MAX_BYTES = 5_000_000
MAX_TEXT, MAX_ELEMENTS = 300_000, 15_000  # Of a page whose main text is looked for.


class Page(Struct, frozen=True):
    html: bytes
    title: str | None = None
    is_cut: bool = False


def main_text(data: bytes, limits: ReadLimits) -> Page:
    """Raises JobError: no_text, or what the reader would."""
    if len(data) > MAX_BYTES or (tree := visible_tree(decode_markup(data))) is None:
        return Page(data)
    markup = html.tostring(tree, encoding="unicode")
    if not (whole := parse_markup(markup, limits)).blocks:
        raise JobError("no_text", "the page has no text to read; scripts or pictures may draw it")
    page, length = Page(markup.encode("utf-8-sig"), _title(whole)), sum(map(_length, whole.blocks))
    # With page breaks it is a report, all of which is main text, and whose page numbers must stay true.
    if whole.pages > 1 or length > MAX_TEXT or sum(1 for _ in tree.iter()) > MAX_ELEMENTS:
        return page
    if is_pruned := prune(tree, _main_passages(tree)):
        markup = html.tostring(tree, encoding="unicode")
    elif length > VISIBLE_CHARACTERS:
        markup = f"<title>{escape(whole.title or '')}</title>{''.join(_start(whole.blocks))}"
    else:
        return page
    if (kept := parse_markup(markup, limits)).blocks and _figures(kept, limits) <= _figures(whole, limits):
        return Page(markup.encode("utf-8-sig"), page.title, is_cut=not is_pruned)
    return page


def _main_passages(tree: html.HtmlElement) -> str:
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # On import, about a downloader that is not used.
    import trafilatura

    quieten("trafilatura", logging.CRITICAL)  # It reports every page that it gives up on.
    etree.strip_attributes(tree := deepcopy(tree), "colspan", "rowspan")  # It would make a cell for each place spanned.
    found = trafilatura.bare_extraction(tree, fast=True, include_comments=False, favor_recall=True)
    return "".join(map(str, found.body.itertext())) if isinstance(found, trafilatura.settings.Document) else ""


def _figures(parsed: Parsed, limits: ReadLimits) -> set[tuple[str, ...]]:
    """Each table, and each sentence with a digit, with the decimal mark, scales and periods that it inherits."""
    found: set[tuple[str, ...]] = set()
    for unit in assemble(parsed, limits).units.values():
        above = [(piece.span, piece.span.of(unit.text)) for piece in unit.pieces[:-1]]
        context = [line for span, line in above if states_scale(line) or find_periods(unit.text, span)]
        body = unit.body.of(unit.text)
        parts = [body] if unit.rows else [span.of(body) for span in sentences(body)]
        found.update((part, unit.decimal_mark, *context) for part in parts if any(map(str.isdigit, part)))
    return found


def _title(parsed: Parsed) -> str | None:
    headings = (block.text for block in parsed.blocks if isinstance(block, Heading) and block.level == 1)
    return short(parsed.title or next(headings, ""), MAX_TITLE) or None


def _length(block: Block) -> int:
    if isinstance(block, Table):
        return sum(len(cell.text) for row in block.rows for cell in row.cells)
    return len(block.text)


def _start(blocks: list[Block]) -> Iterator[str]:
    """A sentence or a table that has begun is finished: with rows missing, a table's totals would seem wrong."""
    room = VISIBLE_CHARACTERS
    for block in blocks:
        if room <= 0:
            return
        if isinstance(block, Table):
            yield f"<table>{''.join(map(_row, block.rows))}</table>"
        elif isinstance(block, Heading):
            yield f"<h{min(block.level, 6)}>{escape(block.text)}</h{min(block.level, 6)}>"
        else:
            end = next((span.end for span in sentences(block.text) if span.end >= room), None)
            yield f"<p>{escape(block.text[:end])}</p>"
        room -= _length(block)


def _row(row: TableRow) -> str:
    cells, column = [], 0
    for cell in row.cells:
        gap = f'<td colspan="{cell.column - column}"></td>' if cell.column > column else ""
        cells.append(f'{gap}<td colspan="{cell.width}"><p style="margin-left:{row.indent}pt">{escape(cell.text)}</td>')
        column = cell.column + cell.width
    return f"<tr>{''.join(cells)}</tr>"
