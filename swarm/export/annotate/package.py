"""Edits the ZIP package of an Office file. Every part that is not put anew is copied byte for byte."""

import io
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from swarm.export.workbook import NOT_XML
from swarm.roles.reader.office.archive import RELATION, Package, links_of, opened, part_key
from swarm.state.work import ReadLimits

_TYPES = "[Content_Types].xml"
_LINKS = "http://schemas.openxmlformats.org/package/2006/relationships"
_TRANSITIONAL = re.compile(rb"http://schemas\.openxmlformats\.org/(\w+ml|officeDocument)/2006/")
_STRICT = b"http://purl.oclc.org/ooxml/"
# The reader has already held the file to the task's own limits.
_NO_LIMITS = ReadLimits(max_expanded_bytes=2**40, max_pages=2**40, max_numbers=2**40)


class EditedPackage:
    def __init__(self, package: Package, archive: ZipFile) -> None:
        self.package, self._archive = package, archive
        self._parts: dict[str, Any] = {}  # Trees, or bytes.

    @property
    def signature_notice(self) -> str | None:
        is_signed = any(name.lower().startswith("_xmlsignatures/") for name in self._archive.namelist())
        return "The original's signature does not hold for the copy." if is_signed and self._parts else None

    def has_comments_by(self, author: str, owner: str) -> bool:
        """Whether the comments on a part name this author."""
        return any(author.encode() in self.package.read(part) for part in self.package.linked(owner, "comments"))

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._archive.namelist(), *self._parts]))

    def read(self, part: str) -> bytes:
        return self._parts.get(part) or self.package.read(part)

    def xml(self, part: str) -> Any:
        """What is done to it is saved."""
        if part not in self._parts:
            self._parts[part] = self.package.xml(part)
        return self._parts[part]

    def put(self, part: str, content: Any) -> None:
        self._parts[part] = content

    def add(self, pattern: str, content: Any, media_type: str, owner: str, kind: str) -> tuple[str, str]:
        """A new part that `owner` links to, and the id of the link. `pattern` has {} for a number."""
        taken = set(map(part_key, self.names()))
        part = next(name for n in count(1) if part_key(name := pattern.format(n if n > 1 else "")) not in taken)
        self.put(part, content)
        types = self.xml(_TYPES)
        etree.SubElement(
            types, etree.QName(types.nsmap.get(types.prefix), "Override"), PartName=f"/{part}", ContentType=media_type
        )
        if links_of(owner) not in self.package:
            self._parts.setdefault(links_of(owner), etree.fromstring(f'<Relationships xmlns="{_LINKS}"/>'))
        links = self.xml(links_of(owner))
        used = {link.get("Id") for link in links}
        link = next(name for n in count(len(used) + 1) if (name := f"rId{n}") not in used)
        target = posixpath.relpath(f"/{part}", f"/{posixpath.dirname(owner)}")
        etree.SubElement(links, f"{{{_LINKS}}}Relationship", Id=link, Type=f"{RELATION[1:-1]}/{kind}", Target=target)
        return part, link

    def saved(self) -> bytes:
        is_strict = _STRICT in self._archive.read(next(n for n in self.names() if part_key(n) == "_rels/.rels"))
        new = {part_key(part): (part, _bytes(content, is_strict)) for part, content in self._parts.items()}
        with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as copy:
            for name in dict.fromkeys(self._archive.namelist()):
                if part_key(name) in new:
                    copy.writestr(name, new.pop(part_key(name))[1])
                else:
                    with self._archive.open(name) as source, copy.open(name, "w") as target:
                        shutil.copyfileobj(source, target)
            for part, data in new.values():
                copy.writestr(part, data)
        return file.getvalue()


@contextmanager
def edited(data: bytes, kind: str) -> Iterator[EditedPackage]:
    with opened(data, _NO_LIMITS, kind) as package, ZipFile(io.BytesIO(data)) as archive:
        yield EditedPackage(package, archive)


def as_xml_text(text: str) -> str:
    return NOT_XML.sub("\ufffd", text)


def _bytes(content: Any, is_strict: bool) -> bytes:
    """The reader gave a strict file the usual namespaces."""
    if isinstance(content, bytes):
        return content
    data = etree.tostring(content, xml_declaration=True, encoding="UTF-8", standalone=True)
    return _TRANSITIONAL.sub(_STRICT + rb"\1/", data) if is_strict else data
