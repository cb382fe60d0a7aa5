"""reviews.db: what reviewers said on `swarm serve`, task by task.

A task inherits all from an earlier draft of the same report, and nothing from another report, where the same numbers
may have another explanation. What is then said in the task itself stays there.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Set
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from swarm.errors import SwarmError
from swarm.export.baseline import Baseline
from swarm.protocol import TaskStatus
from swarm.state.checks import Finding, Severity
from swarm.state.decisions import Decision, ReviewerNote, Tick, verdict_of

NAME = "reviews.db"
FORMAT_VERSION = 1
_SAMPLE = 128  # Facts by which a later draft is recognised.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS tasks (task TEXT PRIMARY KEY, created TEXT NOT NULL, sample TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS entries (
    task TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, revision INTEGER NOT NULL,
    is_inherited INTEGER NOT NULL, PRIMARY KEY (task, id)
);
CREATE TABLE IF NOT EXISTS findings (
    task TEXT NOT NULL, id TEXT NOT NULL, severity TEXT NOT NULL, PRIMARY KEY (task, id)
);
CREATE TABLE IF NOT EXISTS uploads (task TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS clock (revision INTEGER NOT NULL);
INSERT INTO clock SELECT 0 WHERE NOT EXISTS (SELECT * FROM clock);
PRAGMA user_version = {FORMAT_VERSION};
"""
_KINDS: dict[str, type[ReviewerNote | Tick]] = {
    "decision": Decision,
    "note": ReviewerNote,
    "tick": Tick,
    "untick": Tick,
}


class Reviewed(msgspec.Struct, frozen=True):
    """What the store needs to know of a finished task."""

    status: TaskStatus
    findings: Mapping[str, Finding]
    numbers: Mapping[str, str]  # By id, as printed.
    facts: Set[str]


class Reviews:
    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._seen: dict[str, tuple[Set[str], int]] = {}  # By task: its facts and the revision when it last inherited.
        with self._errors():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._db = sqlite3.connect(self._path, isolation_level=None)
            [(version,)] = self._db.execute("PRAGMA user_version")
            if version > FORMAT_VERSION:
                raise SwarmError(f"{self._path} is from a newer version of factswarm. Upgrade this one.")
            self._db.executescript(f"PRAGMA secure_delete = ON; {_SCHEMA}")

    def close(self) -> None:
        self._db.close()

    def add_upload(self, task_id: str) -> None:
        with self._transaction():
            self._db.execute("INSERT OR IGNORE INTO uploads VALUES (?)", [task_id])

    def uploads(self) -> set[str]:
        """The tasks that were started on a server."""
        with self._errors():
            return {task_id for (task_id,) in self._db.execute("SELECT task FROM uploads")}

    def of(self, task: Reviewed) -> tuple[Baseline, dict[str, int]]:
        """With the revision of all that was ever said, by the id of its finding or number."""
        with self._transaction():
            self._inherit(task)
            query = "SELECT id, kind, body, revision FROM entries WHERE task = ? ORDER BY revision"
            rows = self._db.execute(query, [_key(task.status)]).fetchall()
        entries = [msgspec.json.decode(body, type=_KINDS[kind]) for _, kind, body, _ in rows if kind != "untick"]
        said = (entry for entry in entries if isinstance(entry, ReviewerNote) and (entry.note or verdict_of(entry)))
        saved_at = max((entry.at for entry in entries if entry.at), default=None)
        known = Baseline(said, (entry for entry in entries if isinstance(entry, Tick)), saved_at)
        return known, {name: revision for name, _, _, revision in rows}

    def dismissed(self, status: TaskStatus) -> dict[Severity, int]:
        """How many of its findings are. The dismissal of a warning does not hold for an error."""
        query = (
            "SELECT severity, count(*) FROM findings JOIN entries USING (task, id) WHERE task = ? "
            "AND json_extract(body, '$.verdict') = 'dismissed' "
            "AND NOT (severity = 'error' AND json_extract(body, '$.severity') IS 'warning') GROUP BY severity"
        )
        with self._errors():
            return dict(self._db.execute(query, [_key(status)]))

    def say(self, task: Reviewed, said: ReviewerNote, revision: int) -> bool:
        """False, with nothing changed, if `revision` is not that of what stands now. That of nothing is 0."""
        with self._transaction():
            self._inherit(task)
            query = "SELECT revision FROM entries WHERE task = ? AND id = ?"
            [(current,)] = self._db.execute(query, [_key(task.status), said.finding]).fetchall() or [(0,)]
            if current == revision:
                self._put(task, said.finding, "decision" if verdict_of(said) else "note", said)
            return bool(current == revision)

    def tick(self, task: Reviewed, tick: Tick, *, is_ticked: bool) -> None:
        with self._transaction():
            self._put(task, tick.number, "tick" if is_ticked else "untick", tick)

    def forget(self, status: TaskStatus) -> None:
        """Later drafts keep what they have inherited."""
        with self._transaction():
            for table in ("entries", "findings", "tasks", "uploads"):
                self._db.execute(f"DELETE FROM {table} WHERE task IN (?, ?)", [_key(status), status.task_id])

    def _put(self, task: Reviewed, name: str, kind: str, entry: ReviewerNote | Tick) -> None:
        self._db.execute("UPDATE clock SET revision = revision + 1")
        row = _key(task.status), name, kind, msgspec.json.encode(entry).decode()
        self._db.execute("INSERT OR REPLACE INTO entries SELECT ?, ?, ?, ?, revision, 0 FROM clock", row)

    def _inherit(self, task: Reviewed) -> None:
        key, created = _key(task.status), task.status.created or ""
        [(now,)] = self._db.execute("SELECT revision FROM clock")
        if self._seen.get(key) == (seen := (frozenset(sorted(task.facts)[:_SAMPLE]), now)):
            return
        self._db.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?)", [key, created, " ".join(sorted(seen[0]))])
        self._db.execute("DELETE FROM findings WHERE task = ?", [key])
        findings = ((key, name, finding.severity) for name, finding in task.findings.items())
        self._db.executemany("INSERT INTO findings VALUES (?, ?, ?)", findings)
        earlier = self._db.execute("SELECT task, sample FROM tasks WHERE created <= ? AND task != ?", [created, key])
        rows = [row for other, sample in earlier.fetchall() for row in self._heritage(task, other, set(sample.split()))]
        self._db.executemany(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET kind = excluded.kind, "
            "body = excluded.body, revision = excluded.revision WHERE is_inherited AND excluded.revision > revision",
            ((key, *row) for row in rows),
        )
        self._seen[key] = seen

    def _heritage(self, task: Reviewed, other: str, sample: Set[str]) -> Iterator[tuple[str, str, str, int]]:
        if not 2 * len(sample & task.facts) >= len(sample) > 0:
            return
        twins = {finding.twin_id: finding.id for finding in task.findings.values() if finding.twin_id}
        query = "SELECT id, kind, body, revision FROM entries WHERE task = ?"
        for name, kind, body, revision in self._db.execute(query, [other]).fetchall():
            entry = msgspec.json.decode(body, type=_KINDS[kind])
            if isinstance(entry, ReviewerNote) and name not in task.findings and entry.twin_id in twins:
                body = msgspec.json.encode(replace(entry, finding=(name := twins[entry.twin_id or ""]))).decode()
            yield name, kind, body, revision

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._seen.clear()
            raise SwarmError(f"Cannot use {self._path}: {error}.") from error


def forget_review(folder: Path, status: TaskStatus) -> None:
    if (folder / NAME).exists():
        with closing(Reviews(folder)) as reviews:
            reviews.forget(status)


def _key(status: TaskStatus) -> str:
    """An id may be used again, or both here and in a fleet."""
    return f"{status.task_id} {status.created}"
