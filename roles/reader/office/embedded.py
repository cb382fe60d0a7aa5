"""Reads embedded parts: charts, SmartArt, other Office files and imported text."""

import email
import email.policy
import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from msgspec.structs import replace

from swarm.roles.reader import html
from swarm.roles.reader.blocks import Block, Heading, Paragraph, Parsed, Table
from swarm.roles.reader.charset import decode
from swarm.roles.reader.conventions import decimal_mark
from swarm.roles.reader.office.archive import Package, is_true, opened, tag_of
from swarm.roles.reader.office.charts import chart_blocks
from swarm.roles.reader.office.shapes import shape_lines
from swarm.roles.reader.text import blocks_of
from swarm.state.text.notation import DecimalMark

_UNREAD = (
    "has embedded or linked content that could not be read ({}); paste it in as text or a table, "
    "or add it as a file of its own."
)
_READERS = {"document": "word", "workbook": "excel", "presentation": "slides"}  # By the name of the main part.


class Embedded:
    def __init__(self, package: Package, mark: Callable[[], DecimalMark]) -> None:
        """Numbers that are held, and not typed, are written with the `mark` of the text around them."""
        self._package = package
        self._mark = cache(mark)

    def blocks(self, part: str, element: Any, page: int) -> list[Block]:
        """The content that an element of `part` links to. What cannot be read becomes an omission."""
        tag = tag_of(element)
        target = self._package.target(part, element, "dm" if tag == "relIds" else "id")
        with self._package.or_omit(_UNREAD, posixpath.basename(target) or element.get("ProgID") or tag):
            if tag == "chart":
                return chart_blocks(self._package, target, page, self._mark())
            if tag == "relIds":
                return [Paragraph(line.text, page) for line in shape_lines(self._package.xml(target), page)]
            if _is_icon(element):
                raise LookupError("An attachment is no part of the text around it.")
            blocks = self._imported(target) if tag == "altChunk" else self._office_file(self._package.read(target))
            return list(_placed(blocks, page, with_headings=tag == "altChunk"))
        return []

    def _imported(self, target: str) -> list[Block]:
        data = self._package.read(target)
        kind = self._content_type(target)
        if kind == "message/rfc822" or kind.startswith("multipart/"):
            body: Any = email.message_from_bytes(data, policy=email.policy.default).get_body(("html", "plain"))
            kind, markup = body.get_content_type(), decode(body.get_payload(decode=True), body.get_content_charset())
            return html.parse_markup(markup, self._package.limits).blocks if "html" in kind else blocks_of(markup)
        if "html" in kind:
            return html.parse(data, self._package.limits).blocks
        return blocks_of(decode(data)) if kind == "text/plain" else self._office_file(data)

    def _content_type(self, part: str) -> str:
        types = self._content_types
        return types.get(f"/{part}".lower()) or types.get(part.rpartition(".")[2].lower(), "")

    @cached_property
    def _content_types(self) -> dict[str, str]:
        """By a part's name, or else by its extension."""
        entries = self._package.xml("[Content_Types].xml")
        return {(each.get("PartName") or each.get("Extension")).lower(): each.get("ContentType") for each in entries}

    def _office_file(self, data: bytes) -> list[Block]:
        with opened(data, self._package.limits, "file", outer=self._package) as inner:
            name = posixpath.basename(inner.main).partition(".")[0].rstrip("0123456789")
            reader = import_module(f"{__package__}.{_READERS[name]}")  # They import this module.
            parsed: Parsed = (
                reader.read_package(inner, self._mark()) if name == "workbook" else reader.read_package(inner)
            )
            if parsed.unread_pages:
                raise LookupError("Its content is a picture.")
            return parsed.blocks


def mark_of(roots: Iterable[Any]) -> DecimalMark:
    """Of the text of a document or of slides."""
    paragraphs = (paragraph for root in roots for paragraph in root.iter("{*}p"))
    return decimal_mark("\n".join("".join(run.text or "" for run in each.iter("{*}t")) for each in paragraphs)) or "."


def _is_icon(element: Any) -> bool:
    aspect = element.get("DrawAspect") or element.get("drawAspect") or element.get("dvAspect") or ""
    return aspect.lower().endswith("icon") or is_true(element.get("showAsIcon"))


def _placed(blocks: list[Block], page: int, *, with_headings: bool) -> Iterator[Block]:
    """On the page that shows them. An object's headings must not head the text that follows the object."""
    for block in blocks:
        if isinstance(block, Table):
            for row in block.rows:
                row.page = page
                row.cells = [replace(cell, text=_one_line(cell.text), address=None, start=None) for cell in row.cells]
            yield block
        elif isinstance(block, Heading) and with_headings:
            yield Heading(_one_line(block.text), block.level, page)
        else:
            yield Paragraph(_one_line(block.text), page)


def _one_line(text: str) -> str:
    return " ".join(text.split())
