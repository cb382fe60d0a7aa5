"""Reads and updates a decisions file, and matches its decisions to a draft's findings."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from swarm.errors import UsageError
from swarm.protocol import pretty
from swarm.state.checks import Finding
from swarm.state.decisions import ID_VERSION, Decision, Decisions
from swarm.state.id_migration import same_mistakes
from swarm.state.result import Result

SCHEMA = 1
SHORT_ID = 8  # So much of an id is printed, and may be typed into a file.
MAX_BYTES = 20_000_000
_VERDICTS = ". A verdict is confirmed or dismissed"


class Baseline:
    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self._by_id = {decision.finding: decision for decision in decisions}
        self._by_twin = {decision.twin_id: decision for decision in self._by_id.values() if decision.twin_id}
        self._former: dict[str, str] = {}  # By finding: the id that the file has its decision under.

    def applied(self, result: Result) -> Result:
        self._follow_labels(result.findings)
        return replace(result, findings=tuple(replace(f, decision=self._decision(f)) for f in result.findings))

    def has_lapsed(self, finding: Finding) -> bool:
        """A warning is dismissed because a basis may explain it. For an error that is not enough."""
        found = self._match(finding)
        return bool(found and (found.verdict, found.severity, finding.severity) == ("dismissed", "warning", "error"))

    def gone(self, findings: Iterable[Finding]) -> list[Decision]:
        present = {name for finding in findings for name in _ids_of(finding)}
        return [
            decision for decision in self._by_id.values() if present.isdisjoint((decision.finding, decision.twin_id))
        ]

    def carried(self, result: Result) -> list[Decision]:
        """Every decision that has not lapsed, under this result's ids. Those whose finding is gone come last."""
        return [*filter(None, map(self._decision, result.findings)), *self.gone(result.findings)]

    def names_of(self, finding: Finding) -> list[str]:
        """The ids that the file may have a decision on it under."""
        return [*_ids_of(finding), *filter(None, [self._former.get(finding.id)])]

    def _follow_labels(self, findings: Sequence[Finding]) -> None:
        """Move each old decision whose finding has another id now, although the mistake is the same."""
        undecided = [finding for finding in findings if not self._match(finding)]
        for decision, finding in same_mistakes(self.gone(findings), undecided):
            del self._by_id[decision.finding]
            self._by_twin.pop(decision.twin_id or "", None)
            self._by_id[finding.id] = replace(decision, finding=finding.id, twin_id=finding.twin_id)
            self._former[finding.id] = decision.finding

    def _match(self, finding: Finding) -> Decision | None:
        named = (self._by_id.get(name) for name in _ids_of(finding))
        return next(filter(None, named), None) or self._by_twin.get(finding.twin_id or "")

    def _decision(self, finding: Finding) -> Decision | None:
        found = self._match(finding)
        return (
            replace(found, finding=finding.id, twin_id=finding.twin_id, id_version=ID_VERSION)
            if found and not self.has_lapsed(finding)
            else None
        )


def _ids_of(finding: Finding) -> list[str]:
    return [name for name in (finding.twin_id, finding.id, finding.id[:SHORT_ID]) if name]


def read_baseline(path: str | os.PathLike[str] | None) -> Baseline:
    return Baseline() if path is None else Baseline(_read(Path(path))[1])


def update(path: Path, names: Set[str], decisions: Sequence[Decision] = ()) -> None:
    """Replace what the file says under these ids. All else in it stays as it is, unknown keys included."""
    target = Path(os.path.realpath(path))
    try:
        with _locked(target.parent):
            content, known = _read(path) if target.exists() else (msgspec.to_builtins(Decisions(decisions=())), ())
            entries = zip(content["decisions"], known, strict=True)
            kept = [entry for entry, old in entries if names.isdisjoint((old.finding, old.twin_id))]
            content["decisions"] = [*kept, *msgspec.to_builtins(decisions)]
            _write(target, pretty(content))
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}.") from error


def _read(path: Path) -> tuple[dict[str, Any], tuple[Decision, ...]]:
    def refusal(cause: object) -> UsageError:
        return UsageError(f"Cannot use {path} as the baseline: {str(cause)[:300]}.")

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise refusal(error.strerror) from error
    if len(data) > MAX_BYTES:
        raise refusal(f"it has more than {MAX_BYTES:,} bytes")
    try:
        content = json.loads(data)
        if isinstance(content, dict) and (schema := content.get("schema", SCHEMA)) != SCHEMA:
            raise refusal(f"it has schema {schema!r}, and this version of factswarm reads schema {SCHEMA}")
        decisions = msgspec.json.decode(msgspec.json.encode(_folded(content)), type=Decisions).decisions
    except UnicodeDecodeError as error:
        raise refusal("it is not Unicode text. Save it again as UTF-8") from error
    except msgspec.ValidationError as error:
        raise refusal(
            f"it is not a file of decisions. {error}{_VERDICTS * str(error).endswith('.verdict`')}"
        ) from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise refusal(f"it is not valid JSON. {error}") from error
    verdicts = {decision.finding: decision.verdict for decision in decisions}
    if torn := next((d.finding for d in decisions if verdicts[d.finding] != d.verdict), None):
        raise refusal(f"it both confirms and dismisses {torn!r}. Remove one of the two")
    return content, decisions


def _folded(value: Any, key: str = "") -> Any:
    """A verdict or an id as a person may type it."""
    if isinstance(value, dict):
        return {name: _folded(item, name) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_folded(item) for item in value]
    return value.strip().lower() if isinstance(value, str) and key in ("finding", "verdict", "severity") else value


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The file itself is replaced, so two writers could not meet at a lock on it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _write(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
