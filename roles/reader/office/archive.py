"""The ZIP archive that an Office file is, opened within the limit on its expansion."""

import io
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from swarm.roles.reader.limits import check_expansion
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_UNREAD = re.compile(r"/(?:media|embeddings|fonts)/[^/]+$")
# The libraries have no error of their own for a part that is missing or malformed.
_MALFORMED = (BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)
_UNEXPECTED = (AttributeError, ArithmeticError, RuntimeError)


@contextmanager
def opened(data: bytes, limits: ReadLimits, kind: str) -> Iterator[io.BytesIO]:
    """The archive, safe to hand to a library. What that raises on a bad file becomes a `JobError`."""
    if data.startswith(_COMPOUND_FILE):
        if _ENCRYPTED in data:
            raise JobError("encrypted", "it is encrypted; save a copy without the password and use that")
        raise JobError("unsupported", f"it is in an old binary Office format; save it as a current {kind}")
    try:
        yield _unpacked(data, limits)
    except (*_MALFORMED, *_UNEXPECTED) as error:
        raise JobError("damaged", f"it is damaged or not a {kind}; open it and save it again") from error


def parse_part(xml: bytes) -> Any:
    """For a part that the libraries do not parse."""
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _unpacked(data: bytes, limits: ReadLimits) -> io.BytesIO:
    """A copy without compression or pictures.

    Read in pieces, a member ends at the size that it declares. Read whole, as the libraries do, it is inflated first.
    """
    copy = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as packed, ZipFile(copy, "w") as plain:
        check_expansion(sum(member.file_size for member in packed.infolist()), limits)
        for name, member in {member.filename: member for member in packed.infolist()}.items():
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise BadZipFile("Office uses no other method, and no other is inflated in pieces")
            with packed.open(member) as source, plain.open(name, "w") as target:
                if not _UNREAD.search(name):
                    shutil.copyfileobj(source, target)
    return copy
