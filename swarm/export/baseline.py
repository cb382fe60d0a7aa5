"""Reads and updates a decisions file, and matches its decisions to a draft's findings."""

import json
import os
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from datetime import UTC, datetime
from glob import escape
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from swarm.errors import UsageError
from swarm.export.files import locked, replace_file
from swarm.protocol import pretty
from swarm.state.checks import Finding
from swarm.state.decisions import ID_VERSION, Decision, Decisions, ReviewerNote, ReviewerVerdict, Tick, verdict_of
from swarm.state.facts import Place
from swarm.state.id_migration import same_mistakes
from swarm.state.result import Result
from swarm.state.ticks import number_ids

SCHEMA = 1
SHORT_ID = 8  # So much of an id is printed, and may be typed into a file.
MAX_BYTES = 20_000_000
_VERDICTS = ". A verdict is confirmed or dismissed"


class Baseline:
    def __init__(
        self, said: Iterable[ReviewerNote] = (), ticks: Iterable[Tick] = (), saved_at: str | None = None
    ) -> None:
        self._by_id = {entry.finding: entry for entry in said}
        self._by_twin = {entry.twin_id: entry for entry in self._by_id.values() if entry.twin_id}
        self._former: dict[str, str] = {}  # By finding: the id that the file has its decision under.
        self._ticks = {tick.number: tick for tick in ticks}
        self.saved_at = saved_at

    def applied(self, result: Result) -> Result:
        self._follow_labels(result.findings)
        return replace(result, findings=tuple(with_review(finding, self._said(finding)) for finding in result.findings))

    def has_lapsed(self, finding: Finding) -> bool:
        """A warning is dismissed because a basis may explain it. For an error that is not enough."""
        found = self._match(finding)
        return bool(
            found and (verdict_of(found), found.severity, finding.severity) == ("dismissed", "warning", "error")
        )

    def gone(self, findings: Iterable[Finding]) -> list[ReviewerNote]:
        present = {name for finding in findings for name in _ids_of(finding)}
        return [entry for entry in self._by_id.values() if present.isdisjoint((entry.finding, entry.twin_id))]

    def carried(self, result: Result) -> Decisions:
        """All that has not lapsed, under this result's ids. What was said of findings that are gone comes last."""
        said = [*filter(None, map(self._said, result.findings)), *self.gone(result.findings)]
        return Decisions(
            saved_at=self.saved_at,
            decisions=tuple(entry for entry in said if isinstance(entry, Decision)),
            notes=tuple(entry for entry in said if not isinstance(entry, Decision)),
            ticks=tuple(self._ticks.values()),
        )

    def ticked(self, result: Result) -> set[Place]:
        return {place for place, name in number_ids(result).items() if name in self._ticks} if self._ticks else set()

    def names_of(self, finding: Finding) -> list[str]:
        """The ids that the file may have a decision on it under."""
        return [*_ids_of(finding), *filter(None, [self._former.get(finding.id)])]

    def _follow_labels(self, findings: Sequence[Finding]) -> None:
        """Move each old decision whose finding has another id now, although the mistake is the same."""
        undecided = [finding for finding in findings if not self._match(finding)]
        decisions = [entry for entry in self.gone(findings) if isinstance(entry, Decision)]
        for decision, finding in same_mistakes(decisions, undecided):
            del self._by_id[decision.finding]
            self._by_twin.pop(decision.twin_id or "", None)
            self._by_id[finding.id] = replace(decision, finding=finding.id, twin_id=finding.twin_id)
            self._former[finding.id] = decision.finding

    def _match(self, finding: Finding) -> ReviewerNote | None:
        named = (self._by_id.get(name) for name in _ids_of(finding))
        return next(filter(None, named), None) or self._by_twin.get(finding.twin_id or "")

    def _said(self, finding: Finding) -> ReviewerNote | None:
        if not (found := self._match(finding)):
            return None
        found = replace(found, finding=finding.id, twin_id=finding.twin_id, id_version=ID_VERSION)
        return note_of(found) if self.has_lapsed(finding) else found


def said_of(finding: Finding, verdict: ReviewerVerdict | None, note: str, by: str | None = None) -> ReviewerNote:
    """At this moment."""
    said = ReviewerNote(
        finding=finding.id,
        note=note.encode(errors="replace").decode(),
        message=finding.message,
        at=f"{datetime.now(UTC):%FT%TZ}",
        by=by,
        severity=finding.severity,
        twin_id=finding.twin_id,
        id_version=ID_VERSION,
    )
    return Decision(**asdict(said), verdict=verdict) if verdict else said


def with_review(finding: Finding, said: ReviewerNote | None) -> Finding:
    decision = said if isinstance(said, Decision) else None
    return replace(finding, decision=decision, note=None if decision else said)


def note_of(said: ReviewerNote | None) -> ReviewerNote | None:
    """What is left when its verdict is taken back."""
    return ReviewerNote(**{k: v for k, v in asdict(said).items() if k != "verdict"}) if said and said.note else None


def _ids_of(finding: Finding) -> list[str]:
    return [name for name in (finding.twin_id, finding.id, finding.id[:SHORT_ID]) if name]


def read_baseline(path: str | os.PathLike[str] | None) -> Baseline:
    if path is None:
        return Baseline()
    found = _read(Path(path))[1]
    return Baseline((*found.notes, *found.decisions), found.ticks, found.saved_at)


def later_copy(path: Path) -> Path | None:
    """A browser saves "decisions (1).json" beside a file that it does not replace."""
    later: list[tuple[str, Path]] = []
    own = read_baseline(path).saved_at or ""
    for other in path.parent.glob(f"{escape(path.stem.partition('(')[0].rstrip())}*([0-9]*).json"):
        with suppress(UsageError):
            later += [(at, other)] if (at := read_baseline(other).saved_at or "") > own else []
    return max(later)[1] if later else None


def update(path: Path, names: Set[str], said: Sequence[ReviewerNote] = ()) -> None:
    """Replace what the file says under these ids. All else in it stays as it is, unknown keys included."""
    target, empty = Path(os.path.realpath(path)), Decisions(decisions=())
    try:
        with locked(target.parent):
            content, known = _read(path) if target.exists() else (msgspec.to_builtins(empty), empty)
            for key, listed in (("decisions", known.decisions), ("notes", known.notes)):
                entries = zip(content.get(key) or (), listed, strict=True)
                kept = [entry for entry, old in entries if names.isdisjoint((old.finding, old.twin_id))]
                new = [entry for entry in said if isinstance(entry, Decision) == (key == "decisions")]
                content[key] = [*kept, *msgspec.to_builtins(new)]
            replace_file(target, pretty(content | {"saved_at": stamp(datetime.now(UTC))}))
    except OSError as error:
        raise UsageError(f"Cannot write to {path}: {error.strerror}.") from error


def stamp(at: datetime) -> str:
    """As a browser writes it, so that two compare as text."""
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _read(path: Path) -> tuple[dict[str, Any], Decisions]:
    def refusal(cause: object) -> UsageError:
        return UsageError(f"Cannot use {path} as the baseline: {str(cause)[:300]}.")

    try:
        with path.open("rb") as file:
            data, changed = file.read(MAX_BYTES + 1), os.fstat(file.fileno()).st_mtime
    except OSError as error:
        raise refusal(error.strerror) from error
    if len(data) > MAX_BYTES:
        raise refusal(f"it has more than {MAX_BYTES:,} bytes")
    try:
        content = json.loads(data)
        if isinstance(content, dict) and (schema := content.get("schema", SCHEMA)) != SCHEMA:
            raise refusal(f"it has schema {schema!r}, and this version of factswarm reads schema {SCHEMA}")
        found = msgspec.json.decode(msgspec.json.encode(_folded(content)), type=Decisions)
    except UnicodeDecodeError as error:
        raise refusal("it is not Unicode text. Save it again as UTF-8") from error
    except msgspec.ValidationError as error:
        raise refusal(
            f"it is not a file of decisions. {error}{_VERDICTS * str(error).endswith('.verdict`')}"
        ) from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise refusal(f"it is not valid JSON. {error}") from error
    verdicts = {decision.finding: decision.verdict for decision in found.decisions}
    if torn := next((d.finding for d in found.decisions if verdicts[d.finding] != d.verdict), None):
        raise refusal(f"it both confirms and dismisses {torn!r}. Remove one of the two")
    return content, replace(found, saved_at=found.saved_at or stamp(datetime.fromtimestamp(changed, UTC)))


def _folded(value: Any, key: str = "") -> Any:
    """A verdict or an id as a person may type it."""
    if isinstance(value, dict):
        return {name: _folded(item, name) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_folded(item) for item in value]
    return value.strip().lower() if isinstance(value, str) and key in ("finding", "verdict", "severity") else value
