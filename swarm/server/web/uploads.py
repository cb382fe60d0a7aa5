"""Reads the form of a new task. A file's name labels its content, and is never opened."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from starlette.datastructures import FormData, UploadFile

from swarm.errors import UsageError
from swarm.runtime.sources import SourceFile

MAX_FILES = 200
_FILES = {
    "type": "array",
    "items": {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"},
}
FORM: dict[str, Any] = {
    "type": "object",
    "required": ["files"],
    "properties": {
        "files": _FILES | {"description": "The reports. The suffix of each name chooses its reader."},
        "against": _FILES | {"description": "With these, `files` are a draft whose figures are tied out to them."},
        "question": {"type": "string", "description": "To be answered from the files alone."},
        "fields": {"type": "array", "items": {"type": "string"}, "description": "Required figures, one on each line."},
    },
}


class Upload(NamedTuple):
    files: list[SourceFile]
    against: list[SourceFile]
    question: str | None
    fields: list[str]


async def read_form(form: FormData) -> Upload:
    if unknown := form.keys() - FORM["properties"].keys():
        raise UsageError(f"The form has no part {min(unknown)[:60]!r}. It takes {', '.join(FORM['properties'])}.")
    names = Counter[str]()
    files, against = [await _files(form, part, names) for part in ("files", "against")]
    if not files:
        raise UsageError("Send at least one file, as multipart/form-data under the name `files`.")
    fields = [line.strip() for text in _texts(form, "fields") for line in text.splitlines() if line.strip()]
    return Upload(files, against, " ".join(_texts(form, "question")).strip() or None, fields)


async def _files(form: FormData, part: str, names: Counter[str]) -> list[SourceFile]:
    files = []
    for item in filter(None, form.getlist(part)):
        if not isinstance(item, UploadFile):
            raise UsageError(f"`{part}` takes the content of files. The server opens no path and no URL.")
        if item.filename or item.size:  # A form sends an empty part where nothing was chosen.
            path = PurePosixPath(re.split(r"[/\\]", item.filename or "")[-1].strip(". ") or "upload")
            names[path.name] += 1
            name = path.name if names[path.name] == 1 else f"{path.stem} ({names[path.name]}){path.suffix}"
            files.append(SourceFile(name, name, content=await item.read()))
    return files


def _texts(form: FormData, part: str) -> list[str]:
    texts = [item for item in form.getlist(part) if isinstance(item, str)]
    if len(texts) < len(form.getlist(part)):
        raise UsageError(f"`{part}` takes text, and not a file.")
    return texts
