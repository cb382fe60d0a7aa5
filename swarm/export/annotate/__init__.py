"""Copies of the user's own files, with each finding as a comment on its number.

A child process writes them, as one parses them: a bad file may crash or hang the libraries.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Set
from pathlib import PurePosixPath

import msgspec

from swarm.bus.ports import MissingBlob
from swarm.export.annotate.comments import Commentary
from swarm.export.annotate.messages import Copy, CopyRequest
from swarm.export.manifest import ANNOTATED
from swarm.protocol import Files
from swarm.roles.reader import format_of
from swarm.state.document import Document
from swarm.state.facts import Place
from swarm.state.failure import JobError
from swarm.state.result import AnnotatedCopy, Result, SourceInfo
from swarm.worker.child import ChildRequest
from swarm.worker.pool import Pool

MAX_SECONDS = 120.0  # For one file.
ENTRY = "swarm.export.annotate.process:write"
SUFFIXES = {"pdf": ".pdf", "office.word": ".docx", "office.excel": ".xlsx"}  # By the reader's format.
_MAX_STEM = 150  # Bytes.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\u202a-\u202e\u2066-\u2069]+')  # On Windows too.


class Annotator(msgspec.Struct, frozen=True):
    files: Files
    documents: Mapping[str, Document]
    fetch: Callable[[str], Awaitable[bytes]]  # A blob of the task.
    pool: Pool

    async def copies(self, result: Result, ticked: Set[Place]) -> tuple[Result, dict[str, bytes]]:
        """The result with a line for each source, and the copies by their names. A failure raises nothing."""
        commentary = Commentary(result, self.files.report_language, ticked)
        lines, written = [], dict[str, bytes]()
        for source in result.sources:
            if source.kind != "given" or source.id not in self.documents:
                continue
            try:
                kind, copy = await self._copy(source, commentary)
            except JobError as error:
                lines.append(AnnotatedCopy(source=source.id, message=error.failure.message))
                continue
            written[name := _name(source, kind, written.keys())] = copy.data
            lines.append(AnnotatedCopy(source=source.id, file=name, comments=copy.comments, message=copy.message))
        return msgspec.structs.replace(result, annotated=tuple(lines)), written

    async def _copy(self, source: SourceInfo, commentary: Commentary) -> tuple[str, Copy]:
        if source.url:
            raise JobError("unsupported", "A download is not kept. Save the file, and give its path.")
        try:
            data = await self.fetch((self.files.pdfs | self.files.originals)[source.id])
        except (KeyError, MissingBlob) as error:
            raise JobError("missing", "The task does not hold the file. Run it again.") from error
        if (kind := format_of(source.name, data)) not in SUFFIXES:
            raise JobError("unsupported", "Only PDF, DOCX and XLSX files are annotated.")
        order = commentary.request(source, self.documents[source.id], kind)
        return kind, await self._run(order, data)

    async def _run(self, order: CopyRequest, data: bytes) -> Copy:
        request = ChildRequest(
            entry=ENTRY,
            role="annotator",
            work="",
            input=msgspec.msgpack.encode(order),
            source=data,
            timeout_seconds=MAX_SECONDS,
        )
        async with self.pool.child() as child:
            answer = await child.run(request)
        if failure := answer.failure:
            cause = f"it took more than {MAX_SECONDS:g} s" if failure.code == "timeout" else failure.message
            raise JobError(failure.code, f"It could not be annotated: {cause.rstrip('.')}.")
        return msgspec.msgpack.decode(answer.output, type=Copy)


def _name(source: SourceInfo, kind: str, taken: Set[str]) -> str:
    """The source's own, made safe. A namesake gets the id of its source."""
    own = PurePosixPath(source.name.replace("\\", "/"))
    stem, suffix = (own.stem, own.suffix) if own.suffix[1:].isalpha() else (own.name, SUFFIXES[kind])
    stem = _UNSAFE.sub("_", stem).lstrip(". ").encode()[:_MAX_STEM].decode(errors="ignore") or source.id
    while (name := f"{ANNOTATED}/{stem}{suffix}").casefold() in {other.casefold() for other in taken}:
        stem += f" ({source.id})"
    return name
