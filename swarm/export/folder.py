"""Writes a finished task's output folder."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from pathlib import Path
from typing import TextIO

import msgspec

from swarm.export import manifest, workbook
from swarm.export.page.crops import Crops
from swarm.export.page.template import render
from swarm.protocol import Files, pretty
from swarm.roles.summarizer.decisions import with_decisions
from swarm.state.decisions import NO_DECISIONS, Decisions, verdict_of
from swarm.state.document import Document
from swarm.state.facts import Fact
from swarm.state.phrases import citation
from swarm.state.result import Result

Row = dict[str, object]

# The columns, each with its width in the workbook.
FACTS = {
    **{"id": 10, "entity": 16, "subject": 44, "period": 14, "basis": 11, "value": 20, "value_to": 12, "bound": 10},
    **{"unit": 9, "confidence": 13, "status": 11, "finding": 10},
    **{"source": 9, "source_name": 24, "page": 8, "sheet": 12, "cell": 8, "slide": 8, "line": 8, "ocr": 8},
    **{"start": 9, "end": 9, "text": 16, "quote": 60, "also_at": 16},
    **{"statement": 40, "attributes": 20, "model": 16},
}
MEANING = {"measure": 30, "dimensions": 40, "kind": 9, "period_start": 13, "period_end": 13, "period_assumed": 16}
UNREAD = {"source": 9, "page": 8, "sheet": 12, "cell": 8, "slide": 8, "line": 8, "heading": 44, "text": 24, "start": 9}
FINDINGS = {
    **{"id": 19, "severity": 11, "kind": 11, "message": 80, "where": 22, "culprit": 16, "culprit_value": 20},
    **{"decision": 12, "note": 40, "decided_at": 22, "also": 60, "rule": 20, "mend": 16, "decided_by": 20},
}
TIE_OUT = {
    **{"status": 11, "text": 16, "value": 20, "unit": 9, "subject": 36, "period": 14, "where": 22, "quote": 60},
    **{"against_text": 20, "against_value": 20, "against_file": 24, "against_where": 26, "against_quote": 60},
    **{"formula": 30, "finding": 19, "decision": 12, "fact": 10},
}
# What a spreadsheet would run as a formula, or turn from a range or a fraction into a date.
_NOT_LEFT_ALONE = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|\d{1,2}[-/]\d{1,4}$")


def save(
    folder: Path,
    result: Result,
    files: Files,
    documents: Mapping[str, Document],
    crops: Crops | None = None,
    *,
    decisions: Decisions = NO_DECISIONS,
    copies: Mapping[str, bytes] | None = None,
    created: str | None = None,
) -> None:
    """Raises OSError, and changes nothing if it would replace a source or a file that is not the swarm's own."""
    sources = [Path(source.location) for source in result.sources if source.location]
    with manifest.replacing(folder, result.task_id, created, sources) as stage:

        def put(name: str, data: bytes) -> None:
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_bytes(data)

        put("result.json", pretty(result))
        put("report.md", with_decisions(files.report, result).encode())
        put("report.html", render(result, files, documents, crops or Crops(), decisions).encode())
        put("config.yaml", files.config.encode())
        for source, document in documents.items():
            put(f"sources/{source}.txt", document.text.encode())
        for name, data in (copies or {}).items():
            put(name, data)
        # Excel takes a file for UTF-8 only if it starts with a byte order mark.
        with (stage / "facts.csv").open("w", encoding="utf-8-sig", newline="") as file:
            write_workbook(stage / "facts.xlsx", result, _also_as_csv(_fact_rows(result), file))


def write_workbook(path: Path, result: Result, rows: Iterable[Row] | None = None) -> None:
    """`rows` are those of its facts."""
    tie_out = workbook.Sheet("Tie-out", TIE_OUT, _tie_out_rows(result), wrapped=("quote", "against_quote"))
    workbook.write(
        path,
        *([tie_out] if result.is_tie_out else []),
        workbook.Sheet("Facts", FACTS | MEANING, _fact_rows(result) if rows is None else rows),
        workbook.Sheet("Findings", FINDINGS, _finding_rows(result), wrapped=("message", "note", "also")),
        *([workbook.Sheet("Unread", UNREAD, map(msgspec.structs.asdict, result.unread))] if result.unread else []),
    )


def _also_as_csv(rows: Iterable[Row], file: TextIO) -> Iterator[Row]:
    writer, cells = csv.writer(file), itemgetter(*FACTS)
    writer.writerow(FACTS)
    for row in rows:
        writer.writerow([as_text(value) if value and type(value) is str else value for value in cells(row)])
        yield row


def _fact_rows(result: Result) -> Iterator[Row]:
    names = {source.id: source.name for source in result.sources}
    severity = {e.place: finding.severity for finding in reversed(result.findings) for e in finding.evidence}
    for fact in result.facts:
        first, *others = fact.evidence
        row = {**msgspec.structs.asdict(first), **msgspec.structs.asdict(fact), **_meaning_of(fact)}
        disputed = [severity[e.place] for e in fact.evidence if e.place in severity and not fact.statement]
        row["finding"] = min(disputed) if disputed else None
        row["status"] = fact.status
        row["source_name"] = names[first.source]
        row["attributes"] = "; ".join([f"{name}: {value}" for name, value in fact.attributes.items()])
        row["also_at"] = citation(others) if others else ""
        yield row


def _meaning_of(fact: Fact) -> Row:
    meaning, period = fact.meaning, fact.meaning.period
    return {
        "measure": meaning.measure and meaning.measure.text,
        "dimensions": "; ".join([label.text for label in meaning.dimensions]),
        "kind": None if fact.value is None else meaning.kind,
        "period_start": period and period.start.isoformat(),
        "period_end": period and period.end.isoformat(),
        "period_assumed": period and meaning.period_is_assumed,
    }


def _finding_rows(result: Result) -> Iterator[Row]:
    values = {e.place: fact.value for fact in result.facts if fact.value is not None for e in fact.evidence}
    for finding in result.findings:
        row = msgspec.structs.asdict(finding) | {"where": citation(finding.evidence), "also": "\n".join(finding.also)}
        if culprit := finding.culprit:
            row |= {"culprit": culprit.text, "culprit_value": values.get(culprit.place)}
        if said := finding.review:
            row |= {"decision": verdict_of(said), "note": said.note, "decided_at": said.at, "decided_by": said.by}
        yield row


def _tie_out_rows(result: Result) -> Iterator[Row]:
    names = {source.id: source.name for source in result.sources}
    facts = {e.place: fact for fact in result.facts if fact.value is not None for e in fact.evidence}
    verdicts = {finding.id: finding.decision.verdict for finding in result.findings if finding.decision}
    for row in result.tie_out:
        own, values = row.evidence, {facts[e.place].value for e in row.against}
        yield {
            **msgspec.structs.asdict(facts[own.place]),
            **msgspec.structs.asdict(row),
            **{"text": own.text, "where": citation([own]), "quote": own.quote},
            "against_text": "; ".join(e.text for e in row.against),
            "against_value": values.pop() if len(values) == 1 else None,
            "against_file": "; ".join(dict.fromkeys(names[e.source] for e in row.against)),
            "against_where": citation(row.against),
            "against_quote": "\n".join(dict.fromkeys(e.quote for e in row.against)),
            "decision": verdicts.get(row.finding or ""),
        }


def as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _NOT_LEFT_ALONE.match(value) else value
