"""The folder that a finished task is saved to."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from swarm.protocol import Files
from swarm.roles.summarizer.wording import citation
from swarm.state.decisions import Decision
from swarm.state.result import Result

COLUMNS = (
    *("id", "entity", "subject", "period", "basis", "value", "value_to", "bound", "unit", "confidence"),
    *("status", "finding"),
    *("source", "source_name", "page", "sheet", "cell", "slide", "line", "ocr"),
    *("start", "end", "text", "quote", "also_at"),
    *("statement", "attributes", "model"),
)
# What a spreadsheet would run as a formula, or turn from a range or a fraction into a date.
_NOT_LEFT_ALONE = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|\d{1,2}[-/]\d{1,4}$")


def save(
    folder: Path, result: Result, files: Files, texts: Mapping[str, str], *, decisions: Sequence[Decision] = ()
) -> None:
    (folder / "sources").mkdir(parents=True, exist_ok=True)
    (folder / "result.json").write_bytes(msgspec.json.format(msgspec.json.encode(result), indent=1) + b"\n")
    (folder / "report.md").write_bytes(files.report.encode())
    (folder / "config.yaml").write_bytes(files.config.encode())
    for source, text in texts.items():
        (folder / "sources" / f"{source}.txt").write_bytes(text.encode())
    _write_csv(folder / "facts.csv", result)


def _write_csv(path: Path, result: Result) -> None:
    names = {source.id: source.name for source in result.sources}
    severity = {e.place: finding.severity for finding in reversed(result.findings) for e in finding.evidence}
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for fact in result.facts:
            first, *others = fact.evidence
            row = msgspec.structs.asdict(first) | msgspec.structs.asdict(fact)
            disputed = (severity[e.place] for e in fact.evidence if e.place in severity and not fact.statement)
            row["finding"] = min(disputed, default=None)
            statuses = {evidence.status for evidence in fact.evidence}
            row["status"] = next((status for status in ("disputed", "agreed") if status in statuses), first.status)
            row["source_name"] = names[first.source]
            row["attributes"] = "; ".join(f"{name}: {value}" for name, value in fact.attributes.items())
            row["also_at"] = citation(others)
            writer.writerow({column: as_text(row[column]) for column in COLUMNS})


def as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _NOT_LEFT_ALONE.match(value) else value
