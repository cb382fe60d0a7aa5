"""Loads and validates a benchmark's cases from JSON Lines."""

import difflib
import io
import json
import os
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from swarm.bus.ports import sha256
from swarm.errors import UsageError
from swarm.evaluation.amounts import read_amount
from swarm.evaluation.benchmark import JUDGES, Benchmark, JudgeName
from swarm.evaluation.facts import Expected, expected_in
from swarm.state.phrases import count, one_line
from swarm.state.urls import is_url

MAX_BYTES = 200_000_000
MAX_PROBLEMS = 10
KEYS = ("task_id", "task_question", "ground_truth", "file_path", "metadata")
_FORMAT = f"Each line is a JSON object with {', '.join(KEYS[:-1])} and {KEYS[-1]}."


@dataclass(frozen=True, kw_only=True)
class Case:
    id: str
    question: str | None  # With none, the file is audited.
    file: str | None  # An absolute path, or a URL.
    truth: str  # As text. Empty if the data withholds it.
    judge: JudgeName
    expected: Expected | None = None  # For the judge of facts.
    is_answerable: bool = True
    metadata: dict[str, Any]

    @property
    def digest(self) -> str:
        return sha256(msgspec.json.encode((self.question, self.truth, self.is_answerable)))[:16]


def read_cases(benchmark: Benchmark) -> list[Case]:
    path = Path(benchmark.data)
    cases: list[Case] = []
    lines: dict[str, int] = {}
    problems = []
    if (text := _text(path, benchmark.prepare)).lstrip().startswith("["):
        raise UsageError(f"{path} is one JSON array, and not JSON Lines. {_FORMAT}")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if line.strip():
                cases.append(case := _case(_row(line), path, benchmark.judge))
                if (first := lines.setdefault(case.id, number)) != number:
                    raise ValueError(f"task_id {case.id!r} is also on line {first}")
        except ValueError as error:
            problems.append(f"  line {number}: {one_line(str(error))[:300].rstrip('.')}.")
    if problems:
        more = [f"  … and {len(problems) - MAX_PROBLEMS:,} more."] * (len(problems) > MAX_PROBLEMS)
        head = f"{path} has {count(len(problems), 'bad line')}. {_FORMAT}"
        raise UsageError("\n".join([head, *problems[:MAX_PROBLEMS], *more]))
    if not cases:
        raise UsageError(f"{path} holds no cases. {_FORMAT}")
    return cases


def holds(attachment: str | None, path: Path) -> bool:
    """Whether the swarm would read `path` if it were given this file or folder."""
    return attachment is not None and path.resolve().is_relative_to(os.path.realpath(attachment))


def _text(path: Path, prepare: str) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} has more than {MAX_BYTES:,} bytes. Divide it, or leave out large metadata.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except FileNotFoundError as error:
        how = f"{prepare} Save it there as JSON Lines, or give --data FILE. " if prepare else ""
        raise UsageError(f"The data file {path} does not exist. {how}{_FORMAT}") from error
    except OSError as error:
        raise UsageError(f"Cannot read the data file {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not Unicode text. Save it again as UTF-8.") from error


def _row(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line.rstrip().removeprefix("\ufeff"), parse_float=Decimal)  # Joined files keep their marks.
        msgspec.json.encode(row)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})") from error
    except (UnicodeError, RecursionError, ArithmeticError) as error:
        raise ValueError("it has half a character, an endless number or too many levels") from error
    if not isinstance(row, dict):
        raise ValueError("it is not a JSON object")
    absent = [key for key in KEYS if key not in row]
    for key in sorted(row.keys() - KEYS):
        if close := difflib.get_close_matches(key.lower(), absent, n=1):
            raise ValueError(f"it has {key}. Write {close[0]}")
    if lacking := [key for key in KEYS[:3] if key in absent]:
        raise ValueError(f"it lacks {' and '.join(lacking)}")
    return row


def _case(row: dict[str, Any], path: Path, judge: JudgeName) -> Case:
    task_id = str(_typed(row, "task_id", (str, int), "text or a whole number", optional=False))
    question = (_typed(row, "task_question", (str,), "text") or "").strip()
    file = (_typed(row, "file_path", (str,), "a path or null") or "").strip()
    metadata = {key: row[key] for key in row.keys() - KEYS} | (_typed(row, "metadata", (dict,), "an object") or {})
    given = _typed(row, "ground_truth", (str, int, Decimal, dict), "text, a number or an object")
    if not task_id.strip():
        raise ValueError("task_id is empty")
    if (judge := metadata.get("judge") or judge) not in JUDGES:
        raise ValueError(f"metadata.judge must be one of {', '.join(JUDGES)}")
    if file and not is_url(file):
        file = str(path.parent / os.path.expanduser(file))  # noqa: PTH111
        if holds(file, path):
            raise ValueError("file_path holds this data file, so the swarm would read the ground truth")
    is_answerable, expected = _typed(metadata, "answerable", (bool,), "true or false") is not False, None
    truth = json.dumps(given, ensure_ascii=False, default=str) if isinstance(given, dict) else _shown(given)
    if isinstance(given, dict) or (judge == "facts" and truth and is_answerable):
        judge, expected = "facts", expected_in(given if isinstance(given, dict) else truth)
    elif judge == "numeric" and truth and is_answerable and ((amount := read_amount(truth)) is None or amount.before):
        raise ValueError("ground_truth is not one number. Give the case another judge in metadata.judge")
    if not question and not (file and expected):
        raise ValueError("task_question is empty. Only an audit of a file_path, judged by its facts, needs none")
    if not is_answerable and (expected or not question):
        raise ValueError("a case that is not answerable needs a question, and no facts as its ground_truth")
    return Case(
        id=task_id,
        question=question or None,
        file=file or None,
        truth=truth,
        judge=judge,
        expected=expected,
        is_answerable=is_answerable,
        metadata=metadata,
    )


def _typed(row: dict[str, Any], key: str, kinds: tuple[type, ...], what: str, *, optional: bool = True) -> Any:
    if type(value := row.get(key)) in kinds or (value is None and optional):
        return value
    raise ValueError(f"{key} must be {what}")


def _shown(truth: object) -> str:
    return "" if truth is None else str(truth).strip()
