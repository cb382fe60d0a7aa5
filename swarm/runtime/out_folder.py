"""Chooses a task's output folder, and checks before the work that it can be used."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from swarm.bus.embedded.disk import private_folder
from swarm.config.loader import home
from swarm.errors import UsageError
from swarm.export import manifest
from swarm.runtime.sources import PathLike, SourceFile


def check_out(out: PathLike | None, sources: Iterable[SourceFile] = (), *, annotate: bool = False) -> None:
    """Raises UsageError before the work if saving it would replace a file that is not the swarm's own."""
    if out is None:
        if annotate:
            raise UsageError("Annotated copies need a folder to be saved in. Give `out`.")
        return
    paths = [Path(source.location) for source in sources if not source.url]
    copies = (f"{manifest.ANNOTATED}/{path.name}" for path in paths if annotate)
    texts = (f"sources/S{number}.txt" for number in range(1, len(paths) + 1))
    try:
        manifest.check(Path(out), (*manifest.ALWAYS, *texts, *copies), paths)
    except OSError as error:
        raise UsageError(
            f"Cannot use {out} as the output folder: {error.strerror}. Move it, or choose another folder."
        ) from error


def default_out(task_id: str, created: str | None = None, *, is_local: bool = True) -> Path:
    """Where the command saves a task when it is given no folder. It leaves that of a namesake alone."""
    with suppress(OSError):  # Saving reports it.
        private_folder(home() / "out")
    usual, other = default_folders(task_id, is_local=is_local)
    return usual if manifest.manifest_of(usual).created in (None, created) else other


def default_folders(task_id: str, *, is_local: bool) -> tuple[Path, Path]:
    return home() / "out" / task_id, home() / "out" / f"{task_id}.{'local' if is_local else 'fleet'}"
