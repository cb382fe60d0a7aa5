"""Writes a random sample of results as a CSV file, for a person to check the judge."""

import csv
import io
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from swarm.bus.ports import sha256
from swarm.evaluation.cases import Case
from swarm.evaluation.folder import Attempt, RunFolder
from swarm.export.folder import as_text
from swarm.state.urls import is_url, shown_url

COLUMNS = (
    *("task_id", "attempt", "question", "ground_truth", "answer", "verdict", "agree", "note"),
    *("reason", "evidence", "file", "trace"),
)


def save_sample(folder: RunFolder, cases: Sequence[Case], attempts: Sequence[Attempt], size: int, seed: int) -> Path:
    """The draw is by hash, so a seed gives the same cases in every run. A sheet that was filled in is kept."""
    by_id, sheet = {case.id: case for case in cases}, io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(COLUMNS)
    for drawn in sorted(attempts, key=lambda a: sha256(f"{seed} {a.attempt} {a.task_id}".encode()))[:size]:
        case = by_id[drawn.task_id]
        truth = case.truth if case.is_answerable else "(no answer)"
        file = shown_url(case.file) if case.file and is_url(case.file) else case.file
        row = (case.id, drawn.attempt, case.question, truth, drawn.answer, drawn.verdict, "", "", drawn.reason)
        more = ("\n".join(drawn.evidence), file, drawn.task and folder.trace_command(drawn.task))
        writer.writerow(map(as_text, (*row, *more)))
    data = sheet.getvalue().encode("utf-8-sig", errors="replace")  # Excel takes a file for UTF-8 only by this mark.
    paths = (folder.path / f"sample{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
    folder.write(path.name, data)
    return path
