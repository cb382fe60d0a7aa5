"""Parses a web page into a tree of its visible elements. No style sheet is fetched and no script is run."""

import re
from collections import Counter
from copy import copy

from lxml import etree, html

from swarm.roles.reader.html.styles import StyleSheet
from swarm.state.precompiled import compiled

MAX_ELEMENTS = 50_000
MAX_DEPTH = 200
MAX_ATTRIBUTES = 200  # Of one element.
MAX_STYLING = 30_000_000  # Characters of CSS, counted once for each element that they apply to.
_CHUNK = 1 << 14
_EARLY_END = compiled(r"</(?:body|html)\s*>", re.IGNORECASE)  # Browsers read on.
_UNSEEN = {
    *("datalist", "iframe", "nav", "noembed", "noframes", "noscript", "script", "select"),
    *("svg", "template", "textarea"),
}
# What these mean is settled by the common CSS frameworks, whose sheets are in other files.
_HIDING_CLASSES = {"d-none", "hidden", "hide", "is-hidden"}
_SHOWN_WHEN_WIDE = compiled(r"d-(?:sm|md|lg|x+l)-(?!none)|(?:sm|md|lg|2?xl):(?:block|flex|grid|inline|table)")
_OUT_OF_SIGHT = compiled(r";(?:left|top|text-indent|margin-left):-(?:[1-9]\d{3}|999)")
_TRANSPARENT = compiled(r";opacity:0(?:\.0+)?;")
_FADES_IN = compiled("transform|transition|animation")
_NO_SIZE = compiled(r";font-size:0[a-z%]*;")
_NO_ROOM = compiled(r";(?:max-)?(?:height|width):0[a-z]*;")


def visible_tree(markup: str) -> html.HtmlElement | None:
    """None if the page is past a bound. Its style sheets come first, as the reader applies one only to what follows."""
    data = _EARLY_END.sub("", markup).encode()
    if not _is_bounded(data):
        return None
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        tree = html.document_fromstring(data, parser)
    except etree.ParserError:  # It has no element at all.
        return html.Element("html")
    sheet, head = StyleSheet(), html.Element("head")
    for style in list(tree.iter("style")):
        if style.get("media") != "print" and next(style.iterancestors("noscript", "template"), None) is None:
            sheet.add(style.text or "")
            head.append(copy(style))
            head[-1].tail = None
        empty(style)
    if _styling(tree, head) > MAX_STYLING:
        return None
    for element in list(tree.iter()):
        is_gone = _is_gone(element, sheet)
        if is_gone or _is_concealed(element):
            is_blank_cell = not is_gone and element.tag in ("td", "th")  # It still takes up its column.
            spans = {name: span for name in ("colspan", "rowspan") if (span := element.get(name, "")).isdecimal()}
            empty(element, **(spans if is_blank_cell else {"hidden": ""}))
    tree.insert(0, head)
    return tree


def empty(element: html.HtmlElement, **attributes: str) -> None:
    """It stays in the tree, so that the text on its two sides neither runs together nor is lost."""
    element.clear(keep_tail=True)
    element.attrib.update(list(attributes.items()))


def _styling(tree: html.HtmlElement, styles: html.HtmlElement) -> int:
    sizes: Counter[str] = Counter()
    for style in styles:
        for selectors, _, body in (rule.rpartition("{") for rule in (style.text or "").split("}")):
            for selector in selectors.rpartition(";")[2].rpartition("*/")[2].split(","):
                sizes[selector.strip()] += len(body)
    total = 0
    for element in tree.iter():
        total += sizes[element.tag] + sizes[f"#{element.get('id')}"]
        total += sum(sizes[f".{name}"] + sizes[f"{element.tag}.{name}"] for name in element.get("class", "").split())
    return total


def _is_gone(element: html.HtmlElement, sheet: StyleSheet) -> bool:
    attributes = dict(element.items())
    if element.tag in _UNSEEN or "hidden" in attributes or (element.tag == "dialog" and "open" not in attributes):
        return True
    classes = attributes.get("class", "").split()
    if _HIDING_CLASSES.intersection(classes) and not any(map(_SHOWN_WHEN_WIDE.match, classes)):
        return True
    return sheet.style(element.tag, attributes).hidden


def _is_concealed(element: html.HtmlElement) -> bool:
    css = f";{''.join(element.get('style', '').lower().replace('!important', '').split())};"
    return "invisible" in element.get("class", "").split() or bool(
        _OUT_OF_SIGHT.search(css)
        or (_TRANSPARENT.search(css) and not _FADES_IN.search(css))
        or (_NO_SIZE.search(css) and not len(element))  # Children may have sizes of their own.
        or (_NO_ROOM.search(css) and ";overflow:hidden;" in css)
    )


class _Census:
    """A target for the parser, which builds a tree in quadratic time if an element has very many attributes."""

    def __init__(self) -> None:
        self._elements = self._depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._elements += 1
        self._depth += 1
        if self._elements > MAX_ELEMENTS or self._depth > MAX_DEPTH or len(attributes) > MAX_ATTRIBUTES:
            raise OverflowError

    def end(self, tag: str) -> None:
        self._depth -= 1

    def close(self) -> None:
        pass


def _is_bounded(data: bytes) -> bool:
    census = etree.HTMLParser(target=_Census(), encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    try:
        for start in range(0, len(data) + 1, _CHUNK):
            census.feed(data[start : start + _CHUNK])
        census.close()
    except OverflowError:
        return False
    return True
