"""Removes navigation and other boilerplate from a web page.

trafilatura says which passages are the main text, but its own output is not used. It loses what decides the meaning
of a number: that a footnote mark is raised, that a figure is hidden, the line above a table that gives its scale. So
the page's own markup is kept, and a sentence or a table stays whole or goes whole.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from lxml.html import HtmlElement
from msgspec import Struct

from swarm.roles.reader.captions import states_scale
from swarm.roles.reader.grid import is_figure
from swarm.roles.tools.builtin.visible_tree import empty
from swarm.state.precompiled import compiled

_PASSAGE = 12  # Characters that tell one text from another.
_NOTE = 300  # The most that a caption, a date or a footnote has.
_NOTES_BEFORE, _NOTES_AFTER = 3, 2  # Blocks beside a table.
_COMMENTS = compiled(r"(?<![a-z])(?:comment(?:s|list)?|disqus)(?![a-z])", re.IGNORECASE)
_FURNITURE = {"aside", "dialog", "footer", "form", "menu", "nav"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _FURNITURE | {
    *("address", "article", "blockquote", "center", "details", "div", "dl", "fieldset", "figure", "header"),
    *("hgroup", "main", "ol", "p", "pre", "section", "table", "td", "ul"),
}


class _Content(Struct):
    """What an element holds, at any depth."""

    length: int = 0
    linked: int = 0
    main: int = 0  # The length of the passages that trafilatura kept.
    figures: int = 0  # Cells that hold one.
    data: int = 0  # The length of its tables of figures.
    is_data: bool = False
    has_title: bool = False
    has_heading: bool = False
    has_scale: bool = False  # A line that gives one.


def prune(tree: HtmlElement, main: str) -> bool:
    """False, with nothing changed, if no passage of the page is in `main`."""
    contents = _contents(tree, _squeezed(main))
    if not contents[tree].main:
        return False
    region = _region(tree, contents)
    waiting = [(tree, False)]
    while waiting:
        parent, is_inside = waiting.pop()
        is_inside |= parent is region
        children = [child for child in parent if contents[child].length]
        tables = (place for place, child in enumerate(children) if _is_only_data(contents[child]))
        notes = {near for place in tables for near in range(place - _NOTES_BEFORE, place + _NOTES_AFTER + 1)}
        for place, child in enumerate(children):
            content = contents[child]
            is_note = place in notes and content.length <= _NOTE and not (content.data or _is_links(content))
            if child.tag in _BLOCKS and not _belongs(child, content, is_inside=is_inside, is_note=is_note):
                empty(child)
            elif not (is_note or content.is_data or child.tag in _HEADINGS or _is_plain_table(child)):
                waiting.append((child, is_inside))
    return True


def _region(tree: HtmlElement, contents: dict[HtmlElement, _Content]) -> HtmlElement:
    """The innermost element that has most of the main text in its blocks, or the article that this is a part of.

    trafilatura also drops a section for a word in its name, as in id="share-buybacks", so in here all prose is kept.
    """
    holders = [e for e in tree.iter() if contents[e].main >= 0.8 * contents[tree].main]
    inner = next((e for e in reversed(holders) if any(child.tag in _BLOCKS for child in e)), tree)
    around = (inner, *inner.iterancestors())
    return next((e for e in around if e.tag in ("article", "main") or e.get("role") == "main"), inner)


def _belongs(element: HtmlElement, content: _Content, *, is_inside: bool, is_note: bool) -> bool:
    if content.main:
        return True
    if _COMMENTS.search(f"{element.get('id')} {element.get('class')}") and not (content.data or content.has_title):
        return False
    is_furniture = element.tag in _FURNITURE
    if content.has_title or content.has_scale:
        return True
    if content.data:
        return is_inside or not is_furniture or element.tag == "form"  # A form may hold a whole page.
    if is_note:
        return is_inside or not is_furniture
    return is_inside and not is_furniture and (content.has_heading or not _is_links(content))


def _is_links(content: _Content) -> bool:
    return 2 * content.linked > content.length


def _is_only_data(content: _Content) -> bool:
    """A table, or its wrapper, so that what stands beside it stands beside the table."""
    return content.data > 0 and content.length - content.data <= _NOTE


def _is_plain_table(element: HtmlElement) -> bool:
    """One that does not lay out the page."""
    return element.tag == "table" and next(element.iterdescendants("table", *_HEADINGS), None) is None


def _contents(tree: HtmlElement, main: str) -> dict[HtmlElement, _Content]:
    texts = {element: list(_texts(element)) for element in tree.iter()}
    ends = {end for own in texts.values() for text in own for end in (text[:_PASSAGE], text[-_PASSAGE:])}
    kept = ends.intersection(main[at : at + _PASSAGE] for at in range(len(main) - _PASSAGE + 1))
    contents: dict[HtmlElement, _Content] = defaultdict(_Content)
    for element, own in reversed(texts.items()):  # Children first.
        content = contents[element]
        content.length += sum(map(len, own))
        content.main += sum(len(text) for text in own if text[:_PASSAGE] in kept and text[-_PASSAGE:] in kept)
        if element.tag == "a" and element.get("href"):
            content.linked, content.main = content.length, 0  # A link's words are repeated all over a page.
        elif element.tag == "td" and 0 < content.length <= 2 * _PASSAGE:
            content.figures = is_figure(element.text_content().strip())
        elif element.tag == "table":
            content.is_data = content.figures >= 2
            content.data, content.figures = content.length if content.is_data else content.data, 0
        content.has_title |= element.tag == "h1"
        content.has_heading |= element.tag in _HEADINGS
        is_line = element.tag in _BLOCKS and 0 < content.length <= _NOTE and not _is_links(content)
        content.has_scale |= is_line and states_scale(element.text_content().strip())
        if (parent := element.getparent()) is not None:
            _add(contents[parent], content)
    return contents


def _add(whole: _Content, part: _Content) -> None:
    whole.length += part.length
    whole.linked += part.linked
    whole.main += part.main
    whole.figures += part.figures
    whole.data += part.data
    whole.has_title |= part.has_title
    whole.has_heading |= part.has_heading
    whole.has_scale |= part.has_scale


def _texts(element: HtmlElement) -> Iterator[str]:
    if element.tag not in ("style", "title"):
        yield from (_squeezed(text) for text in (element.text, *(child.tail for child in element)) if text)


def _squeezed(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()))
