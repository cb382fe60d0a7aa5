"""Detects a file's format from its content, if its name has no suffix."""

import re

_OFFICE_PARTS = {b"word/document.xml": ".docx", b"xl/workbook.xml": ".xlsx", b"ppt/presentation.xml": ".pptx"}
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*+(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+"
    rb"<(?:!doctype html|(?:html|head|body|meta|title|style|table|div|h[1-6]|p)[\s>])",
    re.IGNORECASE | re.DOTALL,
)
_OPENING = 4096


def binary_suffix(data: bytes) -> str | None:
    """These formats say what they are, whatever they are called."""
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if data.startswith(b"PK\x03\x04"):  # The list of its parts comes last, after any file that is embedded.
        place, suffix = max((data.rfind(part), suffix) for part, suffix in _OFFICE_PARTS.items())
        return suffix if place >= 0 else None
    return None


def text_suffix(data: bytes) -> str:
    return ".html" if _HTML.match(data[:_OPENING].replace(b"\0", b"")) else ".txt"  # UTF-16 has the zeros.
