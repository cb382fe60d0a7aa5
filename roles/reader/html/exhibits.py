"""Recognises the number, title and footnote marks of a journal's table or figure."""

import re

from swarm.roles.reader.blocks import Block, Heading, Paragraph, Table
from swarm.roles.reader.marks import raised
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

_NUMBER = compiled(rf"{lexicon('layout').source('exhibit')} ?[A-Z]?\d{{1,3}}[a-z]?[.:]?", re.IGNORECASE)
_MARK = compiled(r"[a-z]|\d|[*†‡§¶#]{1,3}")
_MAX_FOOTNOTES = 30


def with_exhibits_labelled(blocks: list[Block]) -> list[Block]:
    """A title marked up as a heading would head all the prose after its table, so it becomes a caption."""
    joined: list[Block] = []
    since_table = _MAX_FOOTNOTES
    for block in blocks:
        before = joined[-1] if joined else None
        if not isinstance(before, Paragraph) or isinstance(block, Table) or before.page != block.page:
            joined.append(block)
        elif isinstance(block, Heading) and _NUMBER.fullmatch(before.text):
            before.text = f"{before.text.rstrip('.:')}: {block.text}"
        elif isinstance(block, Paragraph) and since_table < _MAX_FOOTNOTES and _MARK.fullmatch(before.text):
            before.text = f"{raised(before.text)} {block.text}"
        else:
            joined.append(block)
        since_table = 0 if isinstance(block, Table) else since_table + 1
    return joined
