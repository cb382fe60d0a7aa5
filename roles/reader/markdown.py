"""Parses Markdown by rendering it to HTML, so that pipe tables and embedded tables are treated alike."""

import re
from collections.abc import Iterator
from html import escape, unescape
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from swarm.roles.reader.blocks import Parsed
from swarm.roles.reader.charset import decode
from swarm.roles.reader.html import parse_markup
from swarm.roles.reader.limits import check_numbers, check_pages
from swarm.roles.reader.line_breaks import are_entries, needs_no_space
from swarm.state.precompiled import compiled
from swarm.state.work import ReadLimits

_PAGE_BREAK = ("", '<hr style="break-after:page">', "")
_MARKUP = compiled(r"<sup>[^<]{0,20}</sup>|</?[a-z][a-z0-9]*(?: [^<>]{0,999})?>|\]\([^()\s]*\)")
_FRONT_MATTER = compiled(r"(?:---|\+\+\+) *\n(?=[\w-]+ ?[:=])((?:.*\n){1,200}?)(?:---|\+\+\+|\.\.\.) *(?:\n|\Z)")
_TITLE = compiled(r"^title ?[:=](.*)", re.MULTILINE)
_FOOTNOTE = compiled(r"\[\^(\w{1,20})\]:?")
_HARD_SPACED_MARK = compiled(r"^( *(?:#{1,6}|[-*+]|\d{1,3}\.))[\xa0\u202f\u3000]", re.MULTILINE)
_RAW_TAG = compiled(r"<(script|style|textarea|title)\b", re.IGNORECASE)
# Any other tag inside a line, such as <name>, is kept as the text that the writer most likely meant.
_INLINE_TAG = compiled(
    r"<!--|</?(?:a|b|i|u|s|em|strong|sup|sub|br|span|font|small|mark|code|del|ins|img|abbr|p|div|table|t[rdh])\b",
    re.IGNORECASE,
)
_DELIMITER_ROW = compiled(r"(?=.*\|)(?=.*-)[-|: \t]+")
_BAR = compiled(r"(?<!\\)\|")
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
        source = "\n" * front.group().count("\n") + source[front.end() :]
    numbers, lines = zip(*_prepared(source), strict=True)
    tokens = [_as_read(token) for token in _MARKDOWN.parse("\n".join(lines))]
    parsed = parse_markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}), limits)
    parsed.title = title or parsed.title
    parsed.lines = [parsed.title or "", *[""] * numbers[-1]]  # A declared title opens the stored text.
    for index, text in _shown(tokens):
        parsed.lines[numbers[min(index, len(numbers) - 1)]] += text
    return parsed


def _shown(tokens: list[Token]) -> Iterator[tuple[int, str]]:
    """The text without its markup, by the index of its line."""
    for token in tokens:
        if token.map and token.content:
            text = _MARKUP.sub(lambda found: "\n" * found.group().count("\n"), token.content)
            yield from enumerate(unescape(text).split("\n"), start=token.map[0] + (token.type == "fence"))


def _prepared(source: str) -> Iterator[tuple[int, str]]:
    """The lines to parse, each with the index of the file's line that it comes from."""
    lowered = source.lower()
    closed = {tag for tag in ("script", "style", "textarea", "title") if f"</{tag}" in lowered}
    # Left open, one of these would swallow the rest of the document.
    source = _RAW_TAG.sub(lambda tag: tag.group() if tag.group(1).lower() in closed else escape(tag.group()), source)
    source = _FOOTNOTE.sub(r"<sup>(\1)</sup>", source)
    source = _HARD_SPACED_MARK.sub(r"\1 ", source)
    first = 0
    for number, page in enumerate(source.split("\f")):
        yield from ((first, line) for line in _PAGE_BREAK if number)
        yield from ((first + index, line) for index, line in _tables_widened(page.split("\n")))
        first += page.count("\n")
        yield from ((first, ""), (first, "<img>"))  # The picture makes a page count even if it has no text.


def _tables_widened(lines: list[str]) -> Iterator[tuple[int, str]]:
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
            yield index, margin + "|".join(["", *header, *[" "] * (width - len(header)), ""])
            yield index, margin + "|-" * width + "|"
            yield from ((row, lines[row]) for row in range(index + 1 + is_ruled, end))
            yield end - 1, ""  # Or the text directly below would be one more row.
        else:
            yield index, lines[index]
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
