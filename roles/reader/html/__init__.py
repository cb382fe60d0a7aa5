"""Parses HTML, including pages whose headings are bold lines and whose tables serve for layout."""

import re

from lxml import etree

from swarm.roles.reader.blocks import Parsed
from swarm.roles.reader.charset import decode_markup
from swarm.roles.reader.html.boxes import flowed
from swarm.roles.reader.html.exhibits import with_exhibits_labelled
from swarm.roles.reader.html.statements import page_items
from swarm.roles.reader.html.walker import Walker
from swarm.roles.reader.pages import rejoined, without_running_text
from swarm.roles.reader.styled_lines import item_blocks
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.work import ReadLimits

_CHUNK = 1 << 16
# What a tool puts in <title> when nobody gave one: "report.htm", "acme-20240630", "Untitled".
_FILE_NAME = compiled(
    r".*\.(?:x?html?|docx?|xlsx?|pdf|txt|rtf)|(?=[!-~]*(?:_|[0-9]{6}))[!-~]+|" + lexicon("layout").source("untitled"),
    re.IGNORECASE,
)


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    return parse_markup(decode_markup(data), limits)


def parse_markup(markup: str, limits: ReadLimits) -> Parsed:
    walker = Walker(limits)
    parser = etree.HTMLParser(target=walker, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    for start in range(0, len(markup) + 1, _CHUNK):
        parser.feed(markup[start : start + _CHUNK].encode())
    parser.close()
    blocks = with_exhibits_labelled(list(item_blocks(list(page_items(flowed(walker.content))))))
    title = None if _FILE_NAME.fullmatch(walker.title or "") else walker.title
    if walker.page == 1:
        return Parsed(blocks, title, pages=int(walker.has_page_breaks))
    return Parsed(rejoined(without_running_text(blocks)), title, pages=walker.page)
