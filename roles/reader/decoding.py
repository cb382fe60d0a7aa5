"""Bytes to text."""

import re
import unicodedata

from charset_normalizer import from_bytes

from swarm.state.failure import JobError

_USUAL = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]
_SAMPLE = 65_536
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Terminal colour codes and stray control characters. Spaces take their place, so that offsets still match the file.
_CONTROLS = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f]")
_LINE_END = re.compile("\r\n?|[\x0b\x85\u2028\u2029]")
_SIGNATURES = {
    b"%PDF-": "a PDF; give it the suffix .pdf",
    b"PK\x03\x04": "a ZIP archive or an Office file; unpack it, or give it the suffix .docx, .xlsx or .pptx",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .docx, .xlsx or .pptx, with no password",
    b"{\\rtf": "rich text (RTF); export it as PDF or plain text",
}


def decode(data: bytes, declared: str | None = None) -> str:
    """NFC text, with "\\n" line ends and no byte-order mark. `declared` is an encoding that the file names."""
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise JobError("damaged", f"the file is not what its suffix says, but {what}")
    # No threshold: a table of figures looks like noise to the detector, and is text all the same.
    matches = from_bytes(data, cp_isolation=[declared, *_USUAL] if declared else _USUAL, threshold=10)
    # Bytes are not valid UTF-8 by chance, so that outranks the detector's guess, as does what the file declares.
    certain = (match for name in ("utf_8", declared) for match in matches if name in match.could_be_from_charset)
    best = next(certain, matches.best())
    text = str(best).removeprefix("\ufeff") if best is not None else None
    if text is None or _is_binary(text[:_SAMPLE]):
        raise JobError("damaged", "the file holds binary data or text in an unknown encoding; save it again as UTF-8")
    text = _CONTROLS.sub(lambda found: " " * len(found.group()), text)
    if not text or text.isspace():
        raise JobError("empty", "the file holds only white space; check that it was saved or exported in full")
    return _LINE_END.sub("\n", unicodedata.normalize("NFC", text))


def _is_binary(sample: str) -> bool:
    return len(_NOT_TEXT.findall(sample)) > len(sample) / 20
