"""Detects a download's format and encoding, and turns it into a file for the reader."""

import re
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from swarm.roles.download import Download
from swarm.roles.reader import SUFFIXES
from swarm.roles.reader.signatures import binary_suffix, text_suffix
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
_BINARY = (".pdf", ".docx", ".xlsx", ".xlsm", ".pptx")


def as_file(download: Download, *, url: str, name: str = "") -> tuple[str, bytes]:
    """`url` is the one that was asked for, and `name` what the task calls it. Raises JobError if unreadable."""
    headers = Message()
    headers["Content-Type"], headers["Content-Disposition"] = download.content_type, download.disposition
    kind = re.split("[;,]", download.content_type)[0].strip().lower()
    file_name = charset = ""
    with suppress(ValueError, TypeError):  # Parameters that are encoded wrongly.
        charset = headers.get_content_charset("")
        file_name = headers.get_filename("")
    names = name, file_name, _path(download.url), _path(url)
    named = (suffix for each in names if (suffix := PurePosixPath(each).suffix.lower()) in SUFFIXES)
    suffix = binary_suffix(download.data) or _TYPES.get(kind) or next(named, None) or _guessed(download.data, kind)
    return suffix, download.data if suffix in _BINARY else _recoded(download.data, charset)


def _path(url: str) -> str:
    with suppress(ValueError):
        return unquote(urlsplit(url).path.partition(";")[0])
    return ""


def _guessed(data: bytes, kind: str) -> str:
    if kind not in _MAY_BE_TEXT:
        what = kind if re.fullmatch(r"[\w.+-]{1,30}/[\w.+-]{1,80}", kind) else "a type of content"
        raise JobError("unsupported", f"the server sent {what}, which is not one of {', '.join(SUFFIXES)}")
    return text_suffix(data)


def _recoded(data: bytes, charset: str) -> bytes:
    """The byte-order mark settles the encoding, whatever the page declares for itself."""
    from swarm.roles.reader.charset import text_of  # Slow to import.

    if not charset:
        return data
    text = text_of(data, charset)
    return data if text.encode() == data else text.encode("utf-8-sig")
