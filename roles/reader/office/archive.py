"""Reads the ZIP package of an Office file: its parts and their relationships.

A part is inflated only when it is asked for, so one that is missing or broken matters only if it holds content.
"""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from swarm.roles.reader.limits import check_expansion
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MAX_NESTING = 3  # Files inside files.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# Strict Open XML differs from the usual kind in the names of its namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# The libraries have no error of their own for a part that is missing or malformed.
_MALFORMED = (BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)
_UNEXPECTED = (AttributeError, ArithmeticError, RuntimeError)


class Relationship(NamedTuple):
    kind: str  # Such as "footnotes".
    target: str  # A part's name, or an address outside the file.


class Package:
    def __init__(self, archive: ZipFile, limits: ReadLimits, outer: "Package | None") -> None:
        self.limits = limits
        self.depth: int = outer.depth + 1 if outer else 0
        self._root: Package = outer._root if outer else self  # It keeps the accounts of all the files inside it.
        self._expanded = 0
        self._omitted: dict[str, list[str]] = {}
        self._archive = archive
        self._members = {part_key(member.filename): member for member in archive.infolist()}
        self._links: dict[str, dict[str, Relationship]] = {}
        if self.depth > MAX_NESTING:
            raise JobError("too_large", f"it has files inside files, more than {MAX_NESTING} deep")
        check_expansion(self._root._expanded + sum(member.file_size for member in archive.infolist()), limits)

    def __contains__(self, part: str) -> bool:
        return part_key(part) in self._members

    @property
    def main(self) -> str:
        return self.linked("", "officeDocument")[0]

    def read(self, part: str) -> bytes:
        """Each reading counts against the limit, since many links may lead to one part."""
        member = self._members[part_key(part)]
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile("Office uses no other method, and no other is inflated in pieces")
        check_expansion(self._root._expanded + member.file_size, self.limits)
        self._root._expanded += member.file_size
        with self._archive.open(member) as source:
            data = source.read(member.file_size)  # Without a size, it would inflate past the one that is declared.
        return _STRICT.sub(_TRANSITIONAL, data) if part_key(part).endswith((".xml", ".rels")) else data

    def xml(self, part: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(part), parser)

    def stream(self, part: str, *tags: str) -> Iterator[Any]:
        """The elements with these tags, of a part that may be too large to hold as a tree."""
        for _, element in etree.iterparse(io.BytesIO(self.read(part)), tag=tags, resolve_entities=False):
            yield element
            element.clear()

    def links(self, part: str) -> dict[str, Relationship]:
        """By their ids."""
        if part not in self._links:
            self._links[part] = {
                link.get("Id"): Relationship(link.get("Type", "").rpartition("/")[2], _target(part, link))
                for link in (self.xml(links_of(part)) if links_of(part) in self else ())
            }
        return self._links[part]

    def linked(self, part: str, *kinds: str) -> list[str]:
        """The parts of these kinds that `part` links to, and that are there."""
        return [link.target for link in self.links(part).values() if link.kind in kinds and link.target in self]

    def target(self, part: str, element: Any, attribute: str = "id") -> str:
        """What an element of `part` links to, or "" if the link is missing."""
        link = self.links(part).get(element.get(RELATION + attribute))
        return link.target if link else ""

    def omit(self, message: str, place: str) -> None:
        """`message` has {} where the places go."""
        self._root._omitted.setdefault(message, []).append(place)

    @contextmanager
    def or_omit(self, message: str, place: str) -> Iterator[None]:
        """What fails in here is an omission, and does not spoil the rest of the file."""
        try:
            yield
        except (JobError, *_MALFORMED, *_UNEXPECTED):
            self.omit(message, place)

    def omissions(self) -> list[str]:
        return [
            message.format(first + (f" and {len(others):,} more" if others else ""))
            for message, (first, *others) in self._omitted.items()
        ]


@contextmanager
def opened(data: bytes, limits: ReadLimits, kind: str, outer: Package | None = None) -> Iterator[Package]:
    """What a bad file raises in here becomes a `JobError`. `outer` is the file that this one is embedded in."""
    if data.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in data:
            raise JobError("encrypted", "it is encrypted; save a copy without the password and use that")
        raise JobError("unsupported", f"it is in an old binary Office format; save it as a current {kind}")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            yield Package(archive, limits, outer)
    except (*_MALFORMED, *_UNEXPECTED) as error:
        raise JobError("damaged", f"it is damaged or not a {kind}; open it and save it again") from error


def links_of(part: str) -> str:
    """The name of the part that lists this one's links."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def is_true(attribute: str | None) -> bool:
    return attribute in ("1", "true")


def tag_of(element: Any) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]


def part_key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def _target(part: str, link: Any) -> str:
    target: str = link.get("Target", "").replace("\\", "/")
    if link.get("TargetMode") == "External":
        return target
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")
