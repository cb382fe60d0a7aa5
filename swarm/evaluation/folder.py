"""An evaluation's folder: its manifest, a line for each attempt, and its own task store."""

import fcntl
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from swarm.errors import UsageError
from swarm.evaluation.verdicts import Spend, Verdict
from swarm.protocol import pretty

T = TypeVar("T")
MANIFEST, RESULTS, SUMMARY, BENCHMARK = "run.json", "results.jsonl", "summary.json", "benchmark.yaml"


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """All that decides a result. A run goes on only under the same."""

    schema: int = 1
    conditions: dict[str, Any]
    cases: dict[str, str]  # The digest of each question, ground truth and judge.
    files: dict[str, str]  # The digest of each case's attachment, if it could be read.

    def change(self, now: "Manifest") -> str | None:
        for key in sorted(self.conditions.keys() | now.conditions.keys()):
            if (was := self.conditions.get(key, "the default")) != (new := now.conditions.get(key, "the default")):
                return f"{key} was {was}, and is now {new}"
        for case in (*self.cases, *now.cases):
            if self.cases.get(case) != now.cases.get(case):
                how = "is new" if case not in self.cases else "is gone" if case not in now.cases else "has changed"
                return f"the case {case!r} {how}"
        changed = (case for case, digest in self.files.items() if now.files.get(case) != digest)
        return next((f"the file of the case {case!r} has changed" for case in changed), None)


class Attempt(msgspec.Struct, frozen=True, kw_only=True):
    """A later line for the same attempt takes its place, and includes what the earlier one spent."""

    schema: int = 1
    task_id: str  # The case's.
    attempt: int  # From 1.
    verdict: Verdict
    answer: str = ""
    ground_truth: str = ""
    reason: str = ""
    evidence: tuple[str, ...] = ()  # The quotes that the answer rests on, or an audit's findings.
    trouble: str = ""  # What failed in the task, even if it had an answer.
    task: str | None = None  # The id in the run's store. None if the task was refused.
    reruns: int = 0
    spend: Spend = Spend()
    judge_spend: Spend = Spend()

    @property
    def is_broken(self) -> bool:
        """Even a correct answer is, if code gave it because the model was down."""
        return self.verdict is Verdict.FAILED or bool(self.trouble)


class _Versioned(msgspec.Struct):
    schema: int = 1


def decoded(data: bytes, kind: type[T], where: object, way_out: str = "") -> T:
    try:
        if (schema := msgspec.json.decode(data, type=_Versioned).schema) > 1:
            raise UsageError(f"{where} has the schema {schema}, from a newer factswarm. This one reads 1.")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"{where} is not as `swarm eval` wrote it: {error}. {way_out}".strip()) from error


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:36].rstrip("-")


def default_folder(parent: Path, name: str, manifest: Manifest, *, reopen: bool = False) -> Path:
    """That of the last run if it is the same and unfinished. Otherwise a new one, as the code may have changed."""
    stem = slug(name) or "run"
    numbers = (path.name.removeprefix(f"{stem}-") for path in parent.glob(f"{stem}-*"))
    last = max((int(number) for number in numbers if number.isdecimal()), default=0)
    folder = parent / f"{stem}-{last}"
    is_open = (folder / MANIFEST).is_file() and (reopen or not (folder / SUMMARY).exists())
    return folder if is_open and not RunFolder(folder).change(manifest) else parent / f"{stem}-{last + 1}"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = path / "store"
        self.attempts: dict[tuple[str, int], Attempt] = {}

    def change(self, manifest: Manifest) -> str | None:
        return decoded((self.path / MANIFEST).read_bytes(), Manifest, self.path / MANIFEST).change(manifest)

    @contextmanager
    def opened(self, manifest: Manifest) -> Iterator[None]:
        """For this process alone. The lock is on the folder itself, and the kernel frees it when the process dies."""
        with ExitStack() as stack:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                stack.callback(os.close, lock := os.open(self.path, os.O_RDONLY))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._check(manifest)
                self.write(MANIFEST, pretty(manifest))
                self._results = stack.enter_context((self.path / RESULTS).open("a+b"))
                self._read()
            except BlockingIOError as error:
                raise UsageError(f"Another `swarm eval` is running in {self.path}. Give another --out.") from error
            except OSError as error:
                raise UsageError(f"Cannot use {self.path} as the run's folder: {error.strerror}.") from error
            yield

    def add(self, attempt: Attempt) -> None:
        self._results.write(msgspec.json.encode(attempt) + b"\n")
        self._results.flush()
        os.fsync(self._results.fileno())
        self.attempts[attempt.task_id, attempt.attempt] = attempt

    def write(self, name: str, data: bytes) -> None:
        (draft := self.path / f".{name}").write_bytes(data)
        draft.replace(self.path / name)

    def trace_command(self, task: str) -> str:
        return f"SWARM_HOME={shlex.quote(str(self.store))} swarm trace {task}"

    def _check(self, manifest: Manifest) -> None:
        if not (self.path / MANIFEST).exists():
            if any(self.path.glob("[!.]*")):
                raise UsageError(f"{self.path} holds other files and no run. Give --out a new or empty folder.")
        elif change := self.change(manifest):
            raise UsageError(f"{self.path} holds a run that this one cannot continue: {change}. Give another --out.")

    def _read(self) -> None:
        """A last line with no end was torn by a crash. Its task is still in the store, so it is only judged again."""
        self._results.seek(0)
        end = 0
        for number, line in enumerate(self._results, 1):
            if line.endswith(b"\n"):
                end += len(line)
                if line.strip():
                    where, way_out = f"Line {number} of {self.path / RESULTS}", "Delete it, to have it judged again."
                    attempt = decoded(line, Attempt, where, way_out)
                    self.attempts[attempt.task_id, attempt.attempt] = attempt
        self._results.truncate(end)
