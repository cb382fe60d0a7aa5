"""The reader: parses a file into its text, pages and units. `_FORMATS` lists the formats."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import PurePath

from swarm.roles.reader.blocks import Parsed
from swarm.roles.reader.limits import check_bytes
from swarm.roles.reader.signatures import binary_suffix, text_suffix
from swarm.state.document import Document
from swarm.state.failure import JobError
from swarm.state.work import PageCount, ReadInput, ReadLimits

__all__ = ["READER_VERSION", "SUFFIXES", "format_of", "is_text", "read", "read_job"]

READER_VERSION = 10  # Part of the key of a cached document: raise it when the same bytes would read differently.

# Each format is a module here with a `parse`, imported on first use.
_FORMATS = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".csv": "csv",
    ".tsv": "csv",
    ".pdf": "pdf",
    ".docx": "office.word",
    ".xlsx": "office.excel",
    ".xlsm": "office.excel",
    ".pptx": "office.slides",
}
_SUCCESSORS = {".doc": ".docx", ".xls": ".xlsx", ".xlsb": ".xlsx", ".ppt": ".pptx"}
SUFFIXES = tuple(_FORMATS)


def format_of(name: str, data: bytes = b"") -> str:
    """The format that a name's suffix gives. With no suffix, as in "note" or "draft 1.2", the content gives it."""
    suffix = PurePath(name).suffix.lower()
    if not suffix[1:].isalnum() or suffix[1:].isdigit():
        return _FORMATS[binary_suffix(data) or text_suffix(data)]
    if suffix in _SUCCESSORS:
        cause = f"{suffix} is an old binary Office format, which is not supported"
        raise JobError("unsupported", f"{cause}; save it as {_SUCCESSORS[suffix]}")
    if suffix not in _FORMATS:
        raise JobError("unsupported", f"{suffix} files are not supported; save it as one of {', '.join(SUFFIXES)}")
    return _FORMATS[suffix]


def is_text(name: str) -> bool:
    return _FORMATS.get(PurePath(name).suffix.lower()) in ("text", "markdown", "html", "csv")


def read_job(job: ReadInput, data: bytes) -> Document | PageCount:
    if format_of(job.name, data) != "pdf" or not 0 < len(data) <= job.limits.max_bytes:
        return read(job.name, data, job.limits)
    from swarm.roles.reader import pdf

    if job.split_from and job.split_from <= (count := pdf.count_pages(data)) <= job.limits.max_pages:
        return PageCount(page_count=count)
    return read(job.name, data, job.limits, partial(pdf.parse, ranges=job.laid_out))


def read(
    name: str, data: bytes, limits: ReadLimits, parse: Callable[[bytes, ReadLimits], Parsed] | None = None
) -> Document:
    """Read one source, or raise a `JobError`: empty, damaged, encrypted, unsupported, too_large or no_text."""
    from swarm.roles.reader.units import assemble  # Slow to import, and many callers need only `format_of`.

    module = format_of(name, data)
    if not data:
        raise JobError("empty", "the file is empty; check that it was saved or downloaded in full")
    check_bytes(len(data), limits)
    parsed = (parse or import_module(f"{__name__}.{module}").parse)(data, limits)
    if not parsed.blocks:
        raise JobError("no_text", "the file has no text to read; if pictures or scripts draw it, save a copy with text")
    return assemble(parsed, limits)
