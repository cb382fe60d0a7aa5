"""The pages of the manual, and the examples in them.

Every fenced block is tested. One that cannot be run says why on the line before it, `<!-- not run: REASON -->`, and its
commands are then only parsed. A block that starts with a comment such as `# tools/files.yaml` is that file.
"""

import functools
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.processes import ROOT

PAGES = ["README.md", "examples/README.md", *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md"))]


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    is_exempt: bool = False

    @property
    def file(self):
        named = re.match(r"# ([\w./-]+\.\w+)\n", self.text)
        return named and named[1]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@functools.cache
def tokens(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


def blocks(page, text=None):
    found, before = [], ""
    for token in tokens(text or text_of(page)):
        if token.type in ("fence", "code_block"):
            is_exempt = bool(re.match(r"<!-- not run: \w.*-->", before))
            found.append(Block(f"{page}:{token.map[0] + 1}", token.info.strip() or "text", token.content, is_exempt))
        before = token.content
    return found


def inline(page, kind):
    return [child for token in tokens(text_of(page)) for child in token.children or () if child.type == kind]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(text_of(page))
    headings = [found[n + 1].content for n, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
