"""Markdown, read as the HTML that it renders to, so that pipe tables and embedded tables are treated alike."""

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from swarm.roles.reader.blocks import Parsed
from swarm.roles.reader.decoding import decode
from swarm.roles.reader.html import parse_markup
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.wrapping import are_entries, needs_no_space
from swarm.state.work import ReadLimits

_PAGE_BREAK = '\n\n<hr style="break-after:page">\n\n'
_FRONT_MATTER = re.compile(r"(?:---|\+\+\+) *\n(?=[\w-]+ ?[:=])((?:.*\n){1,200}?)(?:---|\+\+\+|\.\.\.) *(?:\n|\Z)")
_TITLE = re.compile(r"^title ?[:=](.*)", re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^(\w{1,20})\]:?")
_RAW_TAG = re.compile(r"<(script|style|textarea|title)\b", re.IGNORECASE)
# Any other tag inside a line, such as <name>, is kept as the text that the writer most likely meant.
_INLINE_TAG = re.compile(
    r"<!--|</?(?:a|b|i|u|s|em|strong|sup|sub|br|span|font|small|mark|code|del|ins|img|abbr|p|div|table|t[rdh])\b",
    re.IGNORECASE,
)
_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")
_BAR = re.compile(r"(?<!\\)\|")
_PROSE_FENCES = ("", "text", "txt", "plain", "plaintext", "markdown", "md")

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def parse(data: bytes, limits: ReadLimits) -> Parsed:
    source = decode(data)
    check_pages(source.rstrip().count("\f") + 1, limits)
    check_numbers(source, limits)
    title = None
    if front := _FRONT_MATTER.match(source):
        named = _TITLE.search(front.group(1))
        title = " ".join(named.group(1).split()).strip("\"'") if named else None
        source = source[front.end() :]
    tokens = _MARKDOWN.parse(_prepared(source))
    markup = _MARKDOWN.renderer.render([_as_read(token) for token in tokens], _MARKDOWN.options, {})
    parsed = parse_markup(markup, limits)
    parsed.title = title or parsed.title
    return parsed


def _prepared(source: str) -> str:
    lowered = source.lower()
    closed = {tag for tag in ("script", "style", "textarea", "title") if f"</{tag}" in lowered}
    # Left open, one of these would swallow the rest of the document.
    source = _RAW_TAG.sub(lambda tag: tag.group() if tag.group(1).lower() in closed else escape(tag.group()), source)
    source = _FOOTNOTE.sub(r"<sup>(\1)</sup>", source)
    # The picture makes a page count even if it has no text.
    pages = ("\n".join(_tables_widened(page.split("\n"))) + "\n\n<img>" for page in source.split("\f"))
    return _PAGE_BREAK.join(pages)


def _tables_widened(lines: list[str]) -> Iterator[str]:
    """Give each table a header and a rule as wide as its widest row, since Markdown drops the cells beyond."""
    index = 0
    while index < len(lines):
        end = index + 1
        below = lines[end] if end < len(lines) else ""
        is_ruled = "|" in lines[index] and bool(_DELIMITER_ROW.fullmatch(below))
        if is_ruled or (lines[index].startswith("|") and below.startswith("|")):
            while end < len(lines) and "|" in lines[end]:
                end += 1
            header = _cells(lines[index])
            width = max(len(_cells(line)) for line in lines[index:end])
            margin = lines[index][: len(lines[index]) - len(lines[index].lstrip())]
            yield margin + "|".join(["", *header, *[" "] * (width - len(header)), ""])
            yield margin + "|-" * width + "|"
            yield from lines[index + 1 + is_ruled : end]
            yield ""  # Or the text directly below would be one more row.
        else:
            yield lines[index]
        index = end


def _cells(line: str) -> list[str]:
    return _BAR.split(line.strip().removeprefix("|").removesuffix("|"))


def _as_read(token: Token) -> Token:
    if token.type == "fence" and token.info.strip().lower() not in _PROSE_FENCES:
        token.content = ""  # A program's numbers are not the document's claims.
    children = token.children or []
    line_pairs = pairwise(token.content.split("\n"))
    for index, child in enumerate(children):
        if child.type in ("softbreak", "hardbreak"):
            line, following = next(line_pairs, ("", ""))
            if are_entries(line, following):
                child.type = "hardbreak"
            elif child.type == "softbreak" and needs_no_space(line, following) and not line.endswith("。"):
                child.type = "text"
        elif child.type == "html_inline" and not _INLINE_TAG.match(child.content):
            child.type = "text"
        elif child.type == "text":
            child.content = child.content.replace("**", "")  # Bold that touches Chinese punctuation is not parsed.
        elif child.tag in ("em", "strong") and _between_digits(children, index):
            children[index] = Token("text", "", 0, content=child.markup)
    return token


def _between_digits(tokens: list[Token], index: int) -> bool:
    """As in "2*3 and 4*5", which is not emphasis, and must not become 23 and 45."""
    if not 0 < index < len(tokens) - 1:
        return False
    return tokens[index - 1].content[-1:].isdigit() and tokens[index + 1].content[:1].isdigit()
