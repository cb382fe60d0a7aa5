"""Decodes bytes to text."""

import re
import unicodedata

import chardet
import webencodings

from swarm.state.failure import JobError
from swarm.state.precompiled import compiled

_SAMPLE = 65_536
# Every encoding reads ASCII alike, and a long table of it would drown the few words that tell them apart.
_PLAIN_RUN = re.compile(rb"\A[\t\n\r -~]++\Z|(?<=[\t\n\r -~]{16})[\t\n\r -~]+(?=[\t\n\r -~]{16})")
_MIN_CONFIDENCE = 0.03  # A stray "£" or "€" gives a guess that is less sure than this.
_MIN_ZEROS = 0.1  # Of UTF-16 with no byte-order mark. Fewer are strays in other text.
_DECLARED = re.compile(
    rb"""<(?:meta|\?xml)\b[^<>]{0,200}?(?:charset|encoding) ?= ?["']?([\w:.-]{1,40})""", re.IGNORECASE
)
_NOT_TEXT = compiled("[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Terminal colour codes and stray control characters. Spaces take their place, so that offsets still match the file.
_CONTROLS = compiled(r"\x1b\[[0-9;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f]")
_LINE_END = compiled("\r\n?|[\x0b\x85\u2028\u2029]")
_SIGNATURES = {
    b"%PDF-": "a PDF; give it the suffix .pdf",
    b"PK\x03\x04": "a ZIP archive or an Office file; unpack it, or give it the suffix .docx, .xlsx or .pptx",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as .docx, .xlsx or .pptx, with no password",
    b"{\\rtf": "rich text (RTF); export it as PDF or plain text",
}


def text_of(data: bytes, declared: str | None = None) -> str:
    """`declared` is a charset that a page or a server names. Many name one by default, so true Unicode outranks it."""
    telling = _PLAIN_RUN.sub(lambda run: b" " if run.start() else b"", data)
    guess = chardet.detect(telling, encoding_era=chardet.EncodingEra.MODERN_WEB)
    guessed = (guess["encoding"] or "").lower() if guess["confidence"] >= _MIN_CONFIDENCE else ""
    named = webencodings.lookup(declared or "")
    if guessed.startswith("utf-16-") and data.count(0) < len(data) * _MIN_ZEROS:
        guessed = "utf-8"
    if guessed.startswith("utf"):
        encoding = guessed
    elif named and not named.name.startswith(("utf", "x-", "replacement")):
        encoding = "gb18030" if named.name == "gbk" else named.codec_info.name
    else:
        encoding = guessed or "cp1252"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise _not_text() from None


def decode(data: bytes, declared: str | None = None) -> str:
    """NFC text, with "\\n" line ends and no byte-order mark."""
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise JobError("damaged", f"the file is not what its suffix says, but {what}")
    text = text_of(data, declared)
    if _is_binary(text[:_SAMPLE]):
        raise _not_text()
    text = _CONTROLS.sub(lambda found: " " * len(found.group()), text)
    if not text or text.isspace():
        raise JobError("empty", "the file holds only white space; check that it was saved or exported in full")
    return _LINE_END.sub("\n", unicodedata.normalize("NFC", text))


def decode_markup(data: bytes) -> str:
    declared = _DECLARED.search(data[:_SAMPLE])
    return decode(data, declared[1].decode() if declared else None)


def _not_text() -> JobError:
    return JobError("damaged", "the file holds binary data or text in an unknown encoding; save it again as UTF-8")


def _is_binary(sample: str) -> bool:
    return len(_NOT_TEXT.findall(sample)) > len(sample) / 20
