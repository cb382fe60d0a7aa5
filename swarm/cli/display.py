"""What a person sees in the terminal. Text from sources is printed as text, never as markup or control codes."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from swarm.protocol import TaskStatus
from swarm.roles.summarizer.wording import citation, count, one_line, percent, severities
from swarm.state.result import Result

if TYPE_CHECKING:
    from rich.status import Status

MOST_LISTED = 10
LINE_SECONDS = 2.0


def say(*lines: str) -> None:
    print(*lines, sep="\n", flush=True)


def note(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def say_json(item: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(item) + b"\n")
    sys.stdout.flush()


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len, set_cell_size

    lines = [list(header), *([one_line("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    say(*("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines))


def summary(result: Result, folder: Path) -> list[str]:
    names = ", ".join(one_line(source.name) for source in result.sources[:3])
    more = f" and {len(result.sources) - 3:,} more" if len(result.sources) > 3 else ""
    pending = f" ({len(result.pending):,} more held as pending)" if result.pending else ""
    findings = [f"{item.severity}, {citation(item.evidence)}: {item.message}" for item in result.findings]
    filled = sum(bool(answer.facts) for answer in result.fields)
    extent = f"{percent(result.completeness)} complete{', marked for review' if result.review else ''}"
    return [
        f"Task      {result.task_id}: {names}{more}",
        f"Facts     {len(result.facts):,}{pending}",
        f"Checks    {result.checks.passed:,} passed, {result.checks.failed:,} failed",
        f"Findings  {severities(result) if findings else 'none'}",
        *_listed(findings),
        *([f"Fields    {filled} of {len(result.fields)} filled"] if result.fields else []),
        f"Gaps      {len(result.gaps) or 'none'}",
        *_listed([gap.message for gap in result.gaps]),
        f"Stopped   {result.stop} after {count(result.rounds, 'round')}, {extent}",
        f"          {one_line(result.reason)}",
        f"Report    {folder / 'report.md'}",
    ]


def _listed(items: Sequence[str]) -> list[str]:
    rest = [f"          … and {len(items) - MOST_LISTED:,} more in the report"] if len(items) > MOST_LISTED else []
    return [f"          - {one_line(item)}" for item in items[:MOST_LISTED]] + rest


def stage(status: TaskStatus) -> str:
    if status.state == "queued":
        return "waiting for a coordinator"
    if status.round == 0:
        return "reading" if status.sources == 1 else f"reading, {status.sources_done:,} of {status.sources:,} sources"
    return (
        f"round {status.round}, {status.units_done:,} of {count(status.units, 'unit')}, {count(status.facts, 'fact')}"
    )


class Progress:
    """On stderr: a spinner on a terminal, otherwise a line now and then."""

    def __init__(self) -> None:
        self.prefix = ""
        self._spinner: Status | None = None
        self._last = ("", -LINE_SECONDS)

    def show(self, status: TaskStatus) -> None:
        line = f"{self.prefix}{status.task_id}: {stage(status)}"
        if self._spinner:
            from rich.text import Text

            self._spinner.update(Text(line))
        elif line != self._last[0] and time.monotonic() >= self._last[1] + LINE_SECONDS:
            self._last = line, time.monotonic()
            note(line)

    @contextmanager
    def showing(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console

        with Console(stderr=True).status("") as self._spinner:
            yield
