"""A download as a file that the reader takes: a suffix for its format, and bytes that need no header to decode."""

import codecs
import re
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from swarm.roles.fetching import Download
from swarm.roles.reader import SUFFIXES
from swarm.state.failure import JobError

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/x-markdown": ".md",
    "text/csv": ".csv",
    "application/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    "application/vnd.ms-excel.sheet.macroenabled.12": ".xlsm",
}
_MAY_BE_TEXT = ("", "text/plain", "application/octet-stream", "binary/octet-stream")
_OFFICE_PARTS = {b"word/document.xml": ".docx", b"xl/workbook.xml": ".xlsx", b"ppt/presentation.xml": ".pptx"}
_BINARY = (".pdf", ".xlsm", *_OFFICE_PARTS.values())
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_SUPERSETS = {"ascii": "cp1252", "iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}  # As in browsers.
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape")  # Python's own. Some are quadratic.


def as_file(download: Download, *, url: str, name: str = "") -> tuple[str, bytes]:
    """`url` is the one that was asked for, and `name` what the task calls it. Raises JobError: unsupported."""
    headers = Message()
    headers["Content-Type"], headers["Content-Disposition"] = download.content_type, download.disposition
    kind = re.split("[;,]", download.content_type)[0].strip().lower()
    file_name = charset = ""
    with suppress(ValueError, TypeError):  # Parameters that are encoded wrongly.
        charset = headers.get_content_charset("")
        file_name = headers.get_filename("")
    names = name, file_name, _path(download.url), _path(url)
    named = (suffix for each in names if (suffix := PurePosixPath(each).suffix.lower()) in SUFFIXES)
    suffix = _signed(download.data) or _TYPES.get(kind) or next(named, None) or _guessed(download.data, kind)
    return suffix, download.data if suffix in _BINARY else _recoded(download.data, charset)


def html_text(data: bytes) -> str:
    """The markup as the reader would decode it. Raises JobError: damaged or empty."""
    from charset_normalizer.utils import any_specified_encoding

    from swarm.roles.reader.decoding import decode

    declared = any_specified_encoding(data)
    return decode(data, declared and _SUPERSETS.get(declared.replace("latin_1", "iso8859-1"), declared))


def _path(url: str) -> str:
    with suppress(ValueError):
        return unquote(urlsplit(url).path.partition(";")[0])
    return ""


def _signed(data: bytes) -> str | None:
    """These formats say what they are, whatever the server calls them."""
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if data.startswith(b"PK\x03\x04"):  # The list of its parts comes last, after any file that is embedded.
        place, suffix = max((data.rfind(part), suffix) for part, suffix in _OFFICE_PARTS.items())
        return suffix if place >= 0 else None
    return None


def _guessed(data: bytes, kind: str) -> str:
    if kind not in _MAY_BE_TEXT:
        what = kind if re.fullmatch(r"[\w.+-]{1,30}/[\w.+-]{1,80}", kind) else "a type of content"
        raise JobError("unsupported", f"the server sent {what}, which is not one of {', '.join(SUFFIXES)}")
    return ".html" if _HTML.match(data[:1024]) else ".txt"


def _recoded(data: bytes, charset: str) -> bytes:
    """Servers often name a charset by default, so a byte-order mark or true UTF-8 outranks it."""
    if not charset or data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data
    with suppress(UnicodeError):
        if not data.decode().isascii():
            return data
    with suppress(LookupError, ValueError):
        if (codec := codecs.lookup(charset).name) not in _NOT_CHARSETS:
            text = data.decode(_SUPERSETS.get(codec, codec))
            return data if text.encode() == data else text.encode("utf-8-sig")
    return data
