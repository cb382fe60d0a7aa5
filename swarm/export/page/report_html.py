"""Renders report.md as HTML, with each citation linked to its evidence."""

import re
from functools import cache
from typing import TYPE_CHECKING

from swarm.protocol import Files
from swarm.roles.summarizer.decisions import with_decisions
from swarm.state.result import Result

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKS = re.compile("[\x02-\x04\u202a-\u202e\u2066-\u2069]")
# The second is a bare source: in a sentence or a list, or in a report that came without citations.
_CITED = re.compile(r"\x02(\d+)\x03([^\x02\x04]*)\x04|\[(S\d+)]")
_BOXED = re.compile(r"<code>\\boxed\{([^<]*)}</code>")  # In the stored report of an earlier version.


def as_html(files: Files, result: Result) -> str:
    finding: str | None = None

    def link(found: re.Match[str]) -> str:
        """A finding's sentences follow its heading and come before any other citation, so theirs lead to it too."""
        nonlocal finding
        if found[1]:
            target = f"cite/{found[1]}"
            finding = target if files.citations[int(found[1])].finding else None
        else:
            target = finding or f"facts?source={found[3]}"
        return f'<a class="cite" href="#{target}">{found[2] or found[0]}</a>'

    html = _parser().render(with_decisions(_marked(files), result))
    return _CITED.sub(link, _BOXED.sub(r"<strong>\1</strong>", html))


def _marked(files: Files) -> str:
    text, parts, done = _MARKS.sub(" ", files.report), [], 0
    for number, cited in enumerate(files.citations):
        if done <= cited.start < cited.end <= len(text):
            parts += [text[done : cited.start], f"\x02{number}\x03{text[cited.start : cited.end]}\x04"]
            done = cited.end
    return "".join([*parts, text[done:]])


@cache
def _parser() -> "MarkdownIt":
    """With no HTML, links or pictures, since a summarizer may be anybody's."""
    from markdown_it import MarkdownIt

    off = ["link", "image", "autolink", "reference", "html_block", "html_inline"]
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(off)
