"""Records which files of an output folder the swarm wrote, so that it replaces and removes no other."""

import errno
import hashlib
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from swarm.export.files import locked, replace_file
from swarm.protocol import SCHEMA, Malformed, decode, pretty

NAME, ANNOTATED = ".factswarm.json", "annotated"
ALWAYS = ("result.json", "report.md", "report.html", "facts.csv", "facts.xlsx", "config.yaml")
_OURS = re.compile(rf"{'|'.join(map(re.escape, ALWAYS))}|sources/S\d+\.txt|{ANNOTATED}/[^/.][^/]*")
_WRITING_SECONDS = 600  # How long after result.json the rest of a folder without a manifest may have been written.


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    task_id: str = ""
    created: str | None = None  # Tells the task from a namesake.
    files: dict[str, tuple[str, ...]] = {}  # The SHA-256 of each. While it is replaced, the old one too.


class _Source(msgspec.Struct):
    accessed: str


class _Stamp(msgspec.Struct):
    """What tells a result from another program's result.json."""

    schema: int
    task_id: str
    completeness: float
    sources: list[_Source]


def manifest_of(folder: Path) -> Manifest:
    """It lists nothing outside the folder, whoever wrote it."""
    try:
        found = decode((folder / NAME).read_bytes(), Manifest)
    except (OSError, Malformed):
        return _inferred(folder)
    return msgspec.structs.replace(
        found, files={name: own for name, own in found.files.items() if _OURS.fullmatch(name)}
    )


def check(folder: Path, names: Iterable[str], sources: Collection[Path] = ()) -> None:
    """Raises FileExistsError if writing these would replace one of the sources, or anything but the swarm's own."""
    known = manifest_of(folder).files
    for name in names:
        if not ((path := folder / name).exists() or path.is_symlink()):
            continue
        if _is_among(path, sources):
            why = "is a source of the task"
        elif _digest(path) in known.get(name, ()):
            continue
        else:
            why = "was changed after the swarm wrote it" if name in known else "was not written by the swarm"
        raise FileExistsError(errno.EEXIST, f"its {name} {why}, and would be replaced")


@contextmanager
def replacing(folder: Path, task_id: str, created: str | None, sources: Collection[Path]) -> Iterator[Path]:
    """What is written to the folder that this gives takes the place of all that the swarm wrote to `folder` before."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".factswarm-", dir=folder) as scratch:
        yield (stage := Path(scratch))
        new = _listed(stage, sorted(path for path in stage.rglob("*") if path.is_file()))
        with locked(folder):
            check(folder, new, sources)
            old = manifest_of(folder).files
            both = {name: (*old.get(name, ()), *new.get(name, ())) for name in old | new}
            replace_file(folder / NAME, pretty(Manifest(task_id=task_id, created=created, files=both)))
            _remove(folder, {name: old[name] for name in old.keys() - new.keys()}, sources)
            for name in new:
                (folder / name).parent.mkdir(exist_ok=True)
                (stage / name).replace(folder / name)
            replace_file(folder / NAME, pretty(Manifest(task_id=task_id, created=created, files=new)))


def remove_output(folder: Path, created: str | None) -> None:
    """If it is that of the task which was created then. The user's own files stay."""
    if (found := manifest_of(folder)).files and found.created == created:
        _remove(folder, found.files, ())
        (folder / NAME).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


def _remove(folder: Path, files: Mapping[str, tuple[str, ...]], sources: Collection[Path]) -> None:
    for name, digests in files.items():
        if _digest(path := folder / name) in digests and not _is_among(path, sources):
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()


def _inferred(folder: Path) -> Manifest:
    """A folder of the first release has no manifest. Its files were written just after its result."""
    try:
        result = msgspec.json.decode((folder / "result.json").read_bytes(), type=_Stamp)
        began = (folder / "result.json").stat().st_mtime
    except (OSError, ValueError, RecursionError):
        return Manifest()
    paths = (path for path in (*map(folder.joinpath, ALWAYS), *folder.glob("sources/S[0-9]*.txt")) if path.is_file())
    own = (path for path in paths if -2 <= path.stat().st_mtime - began <= _WRITING_SECONDS)
    created = min((source.accessed for source in result.sources), default=None)
    return Manifest(task_id=result.task_id, created=created, files=_listed(folder, own))


def _listed(folder: Path, paths: Iterable[Path]) -> dict[str, tuple[str, ...]]:
    return {str(path.relative_to(folder)): (_digest(path),) for path in paths}


def _is_among(path: Path, sources: Collection[Path]) -> bool:
    namesakes = (source for source in sources if source.name.lower() == path.name.lower())
    return path.exists() and any(source.exists() and source.samefile(path) for source in namesakes)


def _digest(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
