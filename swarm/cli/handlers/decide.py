"""`swarm decide`: lists a task's findings and edits the decisions file."""

import os
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from swarm.cli.display import note, say, say_json
from swarm.errors import UsageError
from swarm.export.baseline import note_of, read_baseline, said_of, update, with_review
from swarm.state.checks import Finding
from swarm.state.decisions import ReviewerVerdict, verdict_of
from swarm.state.phrases import count, one_line
from swarm.state.result import Result

MIN_PREFIX_LENGTH = 4  # Or the "2" of a finding's number in the report could pick another finding.


class DecideHandler:
    def __init__(self, result: Result, task_id: str, path: Path, *, json: bool) -> None:
        self._task_id, self._path, self._json = task_id, path, json
        self._known = known = read_baseline(path if os.path.lexists(path) else None)
        self._findings = {finding.id: finding for finding in known.applied(result).findings}
        self._absence = "gone" if result.is_all_checked else "unknown"
        self._gone = {decision.finding: decision for decision in known.gone(self._findings.values())}

    def show(self, prefixes: Sequence[str]) -> None:
        for name in self._ids(prefixes, self._findings) or self._findings:
            self._say(self._findings[name])
        if prefixes or self._json:
            return
        for said in self._gone.values():
            say(*_lines(said.finding, self._absence, verdict_of(said) or "noted", said.message, said.note))
        if not self._findings:
            note(f"Task {self._task_id} has no findings.")
        elif not os.path.lexists(self._path):
            note(
                f"There is no {self._path} yet. `swarm decide {self._task_id} FINDING --dismiss` or --confirm makes it."
            )

    def decide(self, prefixes: Sequence[str], verdict: ReviewerVerdict | None, why: str | None) -> None:
        """What is not given stays, but for the note that was the reason for the opposite verdict."""
        decided = []
        for finding in map(self._findings.__getitem__, self._ids(prefixes, self._findings)):
            before = finding.review
            old = before.note if before and verdict_of(before) in (verdict, None) else ""
            said = said_of(finding, verdict or verdict_of(before), old if why is None else why)
            decided.append(with_review(finding, said if said.note or verdict_of(said) else None))
        self._save(decided)
        note(f"Saved in {self._path}. Give `--baseline {shlex.quote(str(self._path))}` to the next run.")

    def clear(self, prefixes: Sequence[str]) -> None:
        """A finding keeps its note, unless it is gone."""
        ids = self._ids(prefixes, [*self._findings, *self._gone])
        findings = [self._findings[name] for name in ids if name in self._findings]
        undecided = [finding for finding in findings if not (finding.decision or self._known.has_lapsed(finding))]
        left = [with_review(finding, note_of(finding.review)) for finding in findings]
        if cleared := len(ids) - len(undecided):
            self._save(left, ids)
        else:
            for finding in left:
                self._say(finding)
        note(f"Took {count(cleared, 'decision')} out of {self._path}.")

    def _save(self, findings: Sequence[Finding], also_replaced: Collection[str] = ()) -> None:
        names = {*also_replaced, *(name for finding in findings for name in self._known.names_of(finding))}
        update(self._path, names, [finding.review for finding in findings if finding.review])
        for finding in findings:
            self._say(finding)

    def _ids(self, prefixes: Sequence[str], among: Collection[str]) -> list[str]:
        return list(dict.fromkeys(self._id(prefix.strip("[] ").lower(), among) for prefix in prefixes))

    def _id(self, prefix: str, among: Collection[str]) -> str:
        found = [prefix] if prefix in among else [name for name in among if name.startswith(prefix)]
        if prefix not in among and len(prefix) < MIN_PREFIX_LENGTH:
            problem = f"Give at least {MIN_PREFIX_LENGTH} characters of a finding's id, not {prefix!r}"
        elif not found:
            problem = f"Task {self._task_id} has no finding {prefix!r}"
        elif len(found) > 1:
            problem = f"{prefix!r} is the start of {len(found)} ids"
        else:
            return found[0]
        raise UsageError(f"{problem}. `swarm decide {self._task_id}` lists them.")

    def _say(self, finding: Finding) -> None:
        if self._json:
            return say_json(finding)
        verdict, why = verdict_of(finding.review) or "new", finding.review.note if finding.review else ""
        return say(*_lines(finding.id, finding.severity, verdict, finding.message, why))


def _lines(name: str, severity: str, verdict: str, message: str, why: str) -> list[str]:
    lines = [f"{one_line(name):16}  {severity:7}  {verdict:9}  {one_line(message)}"]
    return [*lines, f"{'':38}Note: {one_line(why)}"] if why else lines
