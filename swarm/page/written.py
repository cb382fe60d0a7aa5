"""The written report as HTML, with each citation a link to its evidence."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from swarm.state.work import Citation

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKS = re.compile("[\x02-\x04\u202a-\u202e\u2066-\u2069]")
# The second is a bare source: in a list, or in a report that came without citations.
_CITED = re.compile(r"\x02(\d+)\x03([^\x02\x04]*)\x04|\[(S\d+)]")


def as_html(markdown: str, citations: Sequence[Citation]) -> str:
    text, parts, done = _MARKS.sub(" ", markdown), [], 0
    for number, cited in enumerate(citations):
        if done <= cited.start < cited.end <= len(text):
            parts += [text[done : cited.start], f"\x02{number}\x03{text[cited.start : cited.end]}\x04"]
            done = cited.end
    return _CITED.sub(_link, _parser().render("".join([*parts, text[done:]])))


def _link(found: re.Match[str]) -> str:
    target = f"facts?source={found[3]}" if found[3] else f"cite/{found[1]}"
    return f'<a class="cite" href="#{target}">{found[2] or found[0]}</a>'


@cache
def _parser() -> "MarkdownIt":
    """With no HTML, links or pictures, since a summarizer may be anybody's."""
    from markdown_it import MarkdownIt

    off = ["link", "image", "autolink", "reference", "html_block", "html_inline"]
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(off)
