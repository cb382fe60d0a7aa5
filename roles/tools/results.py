"""Converts an MCP tool's result into a file for the reader."""

import base64
import csv
import io
import mimetypes
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from swarm.config.tool_files import ToolFile
from swarm.roles.tools.json_tables import as_markdown, parsed
from swarm.roles.tools.schemas import misfit
from swarm.roles.tools.secrets import hidden, hidden_within
from swarm.state.failure import JobError
from swarm.state.precompiled import compiled
from swarm.state.tools import ToolOutput

if TYPE_CHECKING:
    from mcp.types import CallToolResult

_ERROR_CHARACTERS = 2000
_DOCUMENTS = (".pdf", ".docx", ".xlsx", ".pptx")
_WRAPPERS = ("result", "content")  # The key under which servers put a result that is no object.
_LINE_OR_SENTENCE = compiled(r".*(\n|[.!?] |[。！？])", re.DOTALL)


def as_error(text: str, file: ToolFile) -> ToolOutput:
    text = hidden(text, file.secrets()).strip() or "The tool failed and did not say why."
    most = min(_ERROR_CHARACTERS, file.max_output_bytes)
    if len(text) <= most:
        return ToolOutput(text=text, is_error=True)
    # A traceback has its cause at the end.
    return ToolOutput(text=f"{text[: most // 2]} … {text[-(most // 2) :]}", is_error=True, is_cut=True)


def as_output(
    result: "CallToolResult",
    schema: dict[str, Any] | None,
    arguments: dict[str, Any],
    file: ToolFile,
    max_document: int,
) -> tuple[ToolOutput, bytes]:
    """Raises JobError if the result breaks the tool's output schema."""
    texts, notes, documents = _parts(result)
    # First, since a secret that has been cut or escaped for Markdown is no longer found.
    texts, structured = hidden_within([texts, result.structured_content], file.secrets())
    if result.is_error:
        return as_error("\n".join(texts) or str(structured or ""), file), b""
    if schema and misfit(schema, result.structured_content):
        problem = "It has no structured content." if structured is None else misfit(schema, structured) or ""
        raise JobError(
            "bad_result", f"The tool's result breaks its own output schema. {hidden(problem, file.secrets())}"
        )
    if len(documents) == 1 and len(documents[0][1]) <= max_document:
        said = hidden(" ".join([*texts, *notes]), file.secrets())[:_ERROR_CHARACTERS]
        return ToolOutput(suffix=documents[0][0], text=said), documents[0][1]
    notes += (
        "The tool returned a document that was not read: it is over limits.max_bytes, or one of several."
        for _ in documents
    )
    note = " ".join(dict.fromkeys(notes))[:_ERROR_CHARACTERS]
    try:
        # Beside an image, the structured content is the same image again.
        text = _text(texts, None if notes and _holds_media(structured) else structured)
    except RecursionError:
        raise JobError("bad_result", "The tool's result is nested too deeply.") from None
    if not (text := hidden(text, file.secrets())).strip():
        return ToolOutput(text=note or "The tool returned nothing."), b""
    content = text.encode(errors="replace")
    if is_cut := len(content) > file.max_output_bytes:
        content = _whole(content[: file.max_output_bytes - len("…".encode())].decode(errors="ignore")).encode()
    return ToolOutput(text=note, suffix=_suffix(text, arguments), is_cut=is_cut), content


def _parts(result: "CallToolResult") -> tuple[list[str], list[str], list[tuple[str, bytes]]]:
    """Its texts, notes on what cannot be read, and documents with their suffixes."""
    from mcp.types import BlobResourceContents

    texts, notes, documents = list[str](), list[str](), list[tuple[str, bytes]]()
    for block in result.content:
        if block.type == "text":
            texts.append(block.text)
        elif block.type == "resource_link":
            texts.append(f"Link to {block.name}: {block.uri}")
        elif block.type != "resource":
            notes.append(_unread(block.mime_type))
        elif not isinstance(block.resource, BlobResourceContents):
            texts.append(block.resource.text)
        else:
            kind, data = block.resource.mime_type or "application/octet-stream", b""
            with suppress(ValueError):
                data = base64.b64decode(block.resource.blob)
            suffixes = (f".{block.resource.uri.rpartition('.')[2].lower()}", mimetypes.guess_extension(kind))
            if data and (suffix := next((suffix for suffix in suffixes if suffix in _DOCUMENTS), None)):
                documents.append((suffix, data))
            elif data and kind.startswith("text/"):
                texts.append(data.decode(errors="replace"))
            else:
                notes.append(_unread(kind))
    return texts, notes, documents


def _unread(kind: str) -> str:
    return f"The tool returned {kind[:80]} data, which cannot be read here. A tool must turn it into text."


def _holds_media(value: Any) -> bool:
    if isinstance(value, dict):
        return "mimeType" in value or any(map(_holds_media, value.values()))
    return isinstance(value, list) and any(map(_holds_media, value))


def _text(texts: list[str], structured: Any) -> str:
    """Servers send structured content a second time as text, and a list as one text for each item."""
    if isinstance(structured, dict) and len(structured) == 1 and next(iter(structured)) in _WRAPPERS:
        [structured] = structured.values()
    if isinstance(structured, str):
        texts, structured = texts if structured in texts else [*texts, structured], None
    values = [parsed(text) for text in texts]
    if structured is not None:
        items = {item for item in structured if isinstance(item, str)} if isinstance(structured, list) else set()
        prose = [text for text, value in zip(texts, values, strict=True) if value is None and text not in items]
        return "\n\n".join([*prose, as_markdown(structured)])
    if len(values) > 1 and all(isinstance(value, dict) for value in values):
        return as_markdown(values)
    pairs = zip(texts, values, strict=True)
    return "\n\n".join(as_markdown(value) if isinstance(value, dict | list) else text for text, value in pairs)


def _whole(start: str) -> str:
    """Half of a figure would be read as another figure, so end with a line or a sentence, or before the last number."""
    if (match := _LINE_OR_SENTENCE.match(start)) and match.end() > len(start) // 2:
        return match[0]
    tail = re.sub(r"\d[\d.,]*\D{0,20}\Z", "", start[-100:])
    return start[:-100] + tail + "…"


def _suffix(text: str, arguments: dict[str, Any]) -> str:
    """A tool that was given the name of a CSV file may return the file, or only something about it."""
    if re.match(r"\s*<(!doctype html|html)\b", text, re.IGNORECASE):
        return ".html"
    named = {value.lower()[-4:] for value in arguments.values() if isinstance(value, str)}
    for suffix, delimiter in ((".csv", ","), (".csv", ";"), (".tsv", "\t")):
        with suppress(csv.Error):
            rows = list(filter(None, csv.reader(io.StringIO(text[:20_000]), delimiter=delimiter)))[:20]
            if suffix in named and len(rows) > 1 and 2 * sum(len(row) > 1 for row in rows) > len(rows):
                return suffix
    return ".txt" if ".txt" in named and "|---|" not in text else ".md"
