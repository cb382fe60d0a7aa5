"""Expands the user's paths and URLs into sources, and uploads them. An unreadable one is kept, with its error."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import anyio.to_thread
import msgspec

from swarm.bus.ports import Blobs, sha256
from swarm.config.settings import Limits
from swarm.errors import UsageError
from swarm.export.manifest import manifest_of
from swarm.roles.reader import format_of
from swarm.roles.reader.limits import check_bytes
from swarm.state.failure import JobError
from swarm.state.task import Source
from swarm.state.urls import MAX_URL, is_url, shown_url
from swarm.state.work import ReadLimits

PathLike = str | os.PathLike[str]
OUTPUT_FILES = frozenset({"result.json", "report.md", "facts.csv"})
_DECISIONS = re.compile(r"decisions(?: ?\(\d+\))?\.json")
# What systems and context suites leave beside documents: hidden files, settings, thumbnails, locks and backups.
_SYSTEM_FILE = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(?:tmp|lnk|wbk|xlk|asd|laccdb|ldb)|.*[:\uf03a]zone\.identifier"
    r"|desktop\.ini|(?:eh)?thumbs(?:_vista)?\.db(?::encryptable)?|icon\r",
    re.IGNORECASE,
)
_SYSTEM_FOLDER = re.compile(r"\..*|__MACOSX|\$RECYCLE\.BIN|System Volume Information|lost\+found|@eaDir", re.IGNORECASE)


@dataclass(frozen=True)
class SourceFile:
    name: str
    location: str  # As the user gave it.
    error: str | None = None
    url: str | None = field(default=None, repr=False)  # Whole. The name and the location leave its secrets out.
    opener: Callable[[str, int], int] | None = None  # As for `open`.
    content: bytes | None = field(default=None, repr=False)  # Of an upload. Then no path is opened.

    @property
    def size(self) -> int:
        """0 if it is not known."""
        try:
            return (
                len(self.content) if self.content is not None else 0 if self.url else Path(self.location).stat().st_size
            )
        except (OSError, ValueError):
            return 0

    @cached_property
    def identity(self) -> str:
        """Equal for all the paths that lead to one file."""
        if self.content is not None:
            return f"upload {sha256(self.content)}"
        return self.url or os.path.realpath(self.location)


def list_files(
    paths: PathLike | Iterable[PathLike | SourceFile], home: Path, baseline: PathLike | None = None
) -> list[SourceFile]:
    """Folders are walked in order of name. System files, decisions and the swarm's output and state are left out."""
    files: dict[str, SourceFile] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        for file in [path] if isinstance(path, SourceFile) else _expand(os.fspath(path), home):
            files.setdefault(file.identity, file)
    if baseline is not None:
        files.pop(os.path.realpath(baseline), None)
    return _told_apart(list(files.values()))


def paired(drafts: Sequence[SourceFile], against: Sequence[SourceFile]) -> tuple[list[SourceFile], list[SourceFile]]:
    """The two sides of a tie-out, with no name in common. Raises UsageError if they have a file in common."""
    held = {file.identity for file in against}
    if both := next((file for file in drafts if file.identity in held), None):
        raise UsageError(
            f"{both.location} is given both as a draft and as a source, and would vouch for itself. "
            "Leave it out of one of them."
        )
    files = _told_apart([*drafts, *against])
    return files[: len(drafts)], files[len(drafts) :]


async def upload_all(
    files: Iterable[SourceFile], blobs: Blobs | None, task_id: str, limits: Limits
) -> tuple[Source, ...]:
    """Without `blobs`, the files are only hashed."""
    return tuple([await upload(file, blobs, task_id, limits) for file in files])


async def upload(file: SourceFile, blobs: Blobs | None, task_id: str, limits: Limits) -> Source:
    name, location = _printable(file.name), _printable(file.location) if file.content is None else None
    error = file.error
    if file.url and error is None:
        return Source(name=name, url=file.url)  # The reader's worker fetches it.
    if error is None:
        try:
            data = await anyio.to_thread.run_sync(_read, file, ReadLimits(**msgspec.structs.asdict(limits)))
            return Source(name=name, location=location, blob=await blobs.put(task_id, data) if blobs else sha256(data))
        except JobError as refusal:
            error = refusal.failure.message
        except FileNotFoundError:
            error = "the file does not exist"
        except OSError as failure:
            error = f"the file cannot be opened: {failure.strerror}"
    return Source(name=name, location=location, error=_printable(error))


def _told_apart(files: Sequence[SourceFile]) -> list[SourceFile]:
    namesakes = Counter(file.name for file in files)
    return [replace(file, name=file.location) if namesakes[file.name] > 1 else file for file in files]


def _expand(given: str, home: Path) -> Iterator[SourceFile]:
    if is_url(given):
        yield SourceFile(shown_url(given), shown_url(given), _url_error(given), url=given)
    elif given and os.path.isdir(given):  # noqa: PTH112  Unlike Path.is_dir, it does not raise on a long name.
        yield from list(_walk(Path(given), home)) or [SourceFile(given, given, "the folder holds no files")]
    else:
        yield SourceFile(Path(given).name or given, given)


def _url_error(url: str) -> str | None:
    if not url.lower().startswith(("http://", "https://")):
        return "only http:// and https:// URLs are read; give a file by its path"
    if len(url) > MAX_URL or not url.isprintable():
        return f"the URL has more than {MAX_URL:,} characters, or one that is not printable"
    return None


def _walk(root: Path, home: Path) -> Iterator[SourceFile]:
    closed: list[OSError] = []
    written = {root / name for name in manifest_of(root).files}
    for parent, folders, names in os.walk(root, onerror=closed.append):
        folder = Path(parent)
        if folder != root and (OUTPUT_FILES.issubset(names) or folder.resolve() == home.resolve()):
            folders.clear()
            continue
        links = [name for name in folders if (folder / name).is_symlink()]
        folders[:] = sorted(name for name in folders if not _SYSTEM_FOLDER.fullmatch(name))
        for name in sorted(names + links):
            if not _SYSTEM_FILE.fullmatch(name) and not _DECISIONS.fullmatch(name) and folder / name not in written:
                error = (
                    "it is a link to a folder, which is not followed; name it as a source" if name in links else None
                )
                yield SourceFile(str((folder / name).relative_to(root)), str(folder / name), error)
    for failure in closed:
        yield SourceFile(failure.filename, failure.filename, f"the folder cannot be opened: {failure.strerror}")


def _read(file: SourceFile, limits: ReadLimits) -> bytes:
    if file.content is not None:
        format_of(file.name)
        check_bytes(len(file.content), limits)
        return file.content
    path = Path(file.location)
    size = path.stat().st_size
    if not path.is_file():
        raise JobError("unsupported", "it is not a regular file")
    format_of(file.name)
    check_bytes(size, limits)
    with open(file.location, "rb", opener=file.opener) as stream:
        return stream.read()


def _printable(text: str) -> str:
    """A file name need not be valid Unicode, or short, but a message must be."""
    return text.encode(errors="replace").decode()[-1000:].strip() or '""'
