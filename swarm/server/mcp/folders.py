"""Confines paths to the served folders. A caller learns nothing about any other path.

A path is judged by its letters before the disk is asked, and what leads out of the folders gets the same words as
what does not exist.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from swarm.errors import UsageError
from swarm.runtime.sources import SourceFile, list_files
from swarm.state.urls import is_url

_MAX_LENGTH = 1000  # A task keeps no more of a source's location.
_SEARCH_ONLY = getattr(os, "O_PATH", os.O_RDONLY)


class Folders:
    def __init__(self, named: Iterable[Path], home: Path) -> None:
        self._home = _real(home)
        self._spellings: dict[Path, Path] = {}  # Each as it was named and as it really is, with the latter.
        for folder in (Path(os.path.expanduser(folder)) for folder in named):  # noqa: PTH111  It never raises.
            if not os.path.isdir(real := _real(folder)) or not str(real).isprintable():  # noqa: PTH112
                raise UsageError(f"{str(folder)!r} is not a folder that can be served.")
            if real.is_relative_to(self._home):
                raise UsageError(f"{folder} is in SWARM_HOME, which holds every task's sources. Name another folder.")
            self._spellings |= {real: real, folder.absolute(): real}
        self.roots = list(dict.fromkeys(self._spellings.values()))

    def holds(self, path: Path) -> bool:
        """For a path that has no link in it. Hidden files, such as .env, and the swarm's own state are outside."""
        if len(str(path)) > _MAX_LENGTH or ".." in path.parts or path.is_relative_to(self._home):
            return False
        inner = (path.relative_to(root) for root in self.roots if path.is_relative_to(root))
        return any(not any(part.startswith(".") for part in rest.parts) for rest in inner)

    def files(self, paths: Sequence[str]) -> list[SourceFile]:
        """With no paths, all. Each location is a real path inside the folders."""
        found = [self._find(path) for path in paths] or self.roots
        return list_files((file for path in found for file in self._below(path)), self._home)

    def _find(self, given: str) -> Path:
        if is_url(given):
            raise UsageError("URLs are not read. Give a path inside the served folders.")
        path = Path(given)
        if ".." in path.parts:
            raise UsageError('A path may not contain "..". Give it from a served folder down.')
        if not given.strip() or "\0" in given:
            candidates = []
        elif path.is_absolute():
            spelled = ((name, root) for name, root in self._spellings.items() if path.is_relative_to(name))
            candidates = [root / path.relative_to(name) for name, root in spelled]
        else:
            candidates = [root / path for root in self.roots]
        found = {_real(candidate) for candidate in candidates if self.holds(candidate)}
        found = {real for real in found if self.holds(real) and os.path.exists(real)}  # noqa: PTH110
        if len(found) > 1:
            raise UsageError(f"{given!r} is in several of the served folders. Give its absolute path.")
        if not found:
            raise UsageError(
                f"{given!r} is not a file or folder in the served folders. `status` with no id lists them."
            )
        return found.pop()

    def _below(self, path: Path) -> Iterator[SourceFile]:
        for file in list_files([path], self._home):
            if self.holds(real := _real(Path(file.location))) and os.path.exists(real):  # noqa: PTH110
                yield replace(file, location=str(real), opener=_open_unlinked)
            else:
                yield SourceFile(file.name, file.location, "it does not lead to a file in the served folders")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike Path.resolve, it does not raise on a loop.


def _open_unlinked(path: str, flags: int) -> int:
    """It follows no link, so one that is put in the way after the check leads nowhere."""
    root, *folders, name = Path(path).parts
    parent = os.open(root, _SEARCH_ONLY)
    try:
        for folder in folders:
            outer, parent = parent, os.open(folder, _SEARCH_ONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
            os.close(outer)
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    finally:
        os.close(parent)
