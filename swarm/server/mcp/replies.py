"""The tools' structured replies, paged to fit an agent's context."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Annotated

import msgspec
from msgspec import Meta

from swarm.state.checks import Finding, Severity
from swarm.state.facts import Evidence, Fact
from swarm.state.phrases import clip, label, one_line
from swarm.state.places import where
from swarm.state.research import Answer
from swarm.state.result import Result, TieOutRow, TieOutStatus

FINDINGS_PER_PAGE = 8
FACTS_PER_PAGE = 20
ROWS_PER_PAGE = 20
_NEAREST = "nothing for certain: it is only near to what was asked"
MAX_LISTED = 20  # Sources, gaps and tasks.
MAX_FILES = 100
_PLACES_OF_FINDING, _PLACES_OF_FACT, _PLACES_OF_ROW, _FACTS_OF_FIELD = 5, 1, 2, 2
_QUOTE, MAX_SENTENCE, _SUMMARY = 200, 600, 4000  # Characters.


class _Reply(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class Citation(_Reply, frozen=True, kw_only=True):
    file: str
    where: Annotated[str, Meta(description="The page, cell, slide or line.")] = ""
    text: Annotated[str, Meta(description="The number as it is printed.")]
    quote: str


class CitedFact(_Reply, frozen=True, kw_only=True):
    label: str
    entity: str | None = None
    period: str | None = None
    value: Annotated[str | None, Meta(description="A decimal with its scale applied. A statement has none.")] = None
    value_to: str | None = None
    bound: str | None = None
    unit: str | None = None
    status: Annotated[str | None, Meta(description="agreed, disputed or unchecked, by other numbers.")] = None
    answers: Annotated[str | None, Meta(description="The field or sub-question that it states.")] = None
    citations: list[Citation]
    places: Annotated[int, Meta(description="How often it is stated.")]


class CitedFinding(_Reply, frozen=True, kw_only=True):
    id: str
    severity: Severity
    kind: str
    rule: str | None = None
    message: str
    culprit: Annotated[str | None, Meta(description="The likely wrong number. It is cited first.")] = None
    mend: Annotated[str | None, Meta(description="What the culprit would have to be.")] = None
    citations: list[Citation]
    places: Annotated[int, Meta(description="How many numbers take part.")]


class CitedRow(_Reply, frozen=True, kw_only=True):
    status: TieOutStatus
    figure: Citation
    against: Annotated[list[Citation], Meta(description="The sources' figures that it differs from.")] = []
    finding: str | None = None


class TieOut(_Reply, frozen=True, kw_only=True):
    """How many of the draft's figures have each status, and those that are not matched, in reading order."""

    matched: int
    different: int
    not_found: int
    rows: list[CitedRow]
    next_offset: Annotated[int | None, Meta(description="For `tie_out_offset` of `status`.")] = None


class Counts(_Reply, frozen=True, kw_only=True):
    """Of the whole task, however much of it is listed. Numbers are agreed, disputed, unchecked or unread."""

    errors: int
    warnings: int
    facts: int
    agreed: int
    disputed: int
    unchecked: int
    unread: int
    sources: int
    gaps: int


class ShortAnswer(_Reply, frozen=True, kw_only=True):
    value: str
    unit: str | None = None
    formula: str | None = None
    confidence: str
    doubts: list[str] = []


class TaskLine(_Reply, frozen=True, kw_only=True):
    task_id: str
    state: str
    about: str


class Overview(_Reply, frozen=True, kw_only=True):
    folders: list[str]
    files: list[str]
    file_count: int
    tasks: list[TaskLine]


class Standing(_Reply, frozen=True, kw_only=True):
    task_id: str | None = None
    state: Annotated[str | None, Meta(description="running or finished.")] = None
    progress: str | None = None
    stop: Annotated[str | None, Meta(description="Anything but goal_met is incomplete.")] = None
    reason: str | None = None
    completeness: float | None = None
    gaps: list[str] = []  # Ahead of the facts, which may answer only a part.
    notes: list[str] = []
    answer: ShortAnswer | None = None
    summary: Annotated[str | None, Meta(description="A model's Markdown, whose figures code has checked.")] = None
    facts: list[CitedFact] | None = None
    tie_out: TieOut | None = None
    counts: Counts | None = None
    findings: list[CitedFinding] | None = None
    next_offset: int | None = None
    sources: Annotated[dict[str, str], Meta(description="The files behind marks such as [S1].")] = {}
    overview: Overview | None = None


class Facts(_Reply, frozen=True, kw_only=True):
    facts: list[CitedFact]
    total: int
    next_offset: int | None = None
    notes: list[str] = []


def files_of(result: Result) -> dict[str, str]:
    return {source.id: source.location or source.name for source in result.sources}


def finished(result: Result, summary: str | None, offset: int, tie_out_offset: int) -> Standing:
    """For a question, only the findings that bear on its facts are listed."""
    files, by_id = files_of(result), {fact.id: fact for fact in result.facts}
    stating = [
        (by_id[name], None if field.kind == "question" else field.name)
        for field in result.fields
        for name in (*field.facts, *field.disputed)[: _FACTS_OF_FIELD if field.kind == "field" else None]
    ]
    if not stating:
        stating = [
            (by_id[name], _NEAREST) for field in result.fields if field.kind != "field" for name in field.nearest
        ]
    shown, notes, findings = stating[:FACTS_PER_PAGE], list(result.notes), list(result.findings)
    if len(stating) > len(shown):
        notes.append(f"These are the first {len(shown)} of {len(stating)} facts. `facts` looks up the others.")
    if result.question:
        places = {evidence.place for fact, _ in shown for evidence in fact.evidence}
        findings = [finding for finding in findings if any(e.place in places for e in finding.evidence)]
    errors = sum(finding.severity == "error" for finding in result.findings)
    counts = Counts(
        errors=errors,
        warnings=len(result.findings) - errors,
        facts=len(result.audited_facts),
        sources=len(result.sources),
        gaps=len(result.gaps),
        **msgspec.structs.asdict(result.numbers),
    )
    page = findings[offset : offset + FINDINGS_PER_PAGE]
    return Standing(
        task_id=result.task_id,
        state="finished",
        stop=result.stop.value,
        reason=clip(result.reason, MAX_SENTENCE),
        completeness=result.completeness,
        answer=_answer(result.answer) if result.answer else None,
        summary=summary and summary[:_SUMMARY] + "…" * (len(summary) > _SUMMARY),
        facts=[cited(fact, files, name) for fact, name in shown] if result.fields or result.question else None,
        tie_out=_tie_out(result, files, tie_out_offset) if result.is_tie_out else None,
        counts=counts,
        findings=[_finding(finding, files) for finding in page],
        next_offset=next_offset(offset + len(page), len(findings)),
        gaps=_sentences(gap.message for gap in result.gaps),
        notes=_sentences(notes),
        sources=dict(list(files.items())[:MAX_LISTED]),
    )


def cited(fact: Fact, files: Mapping[str, str], answers: str | None = None) -> CitedFact:
    return CitedFact(
        label=clip(label(fact), MAX_SENTENCE),
        entity=fact.entity and clip(fact.entity, _QUOTE),
        period=fact.period,
        value=_decimal(fact.value),
        value_to=_decimal(fact.value_to),
        bound=fact.bound,
        unit=fact.unit,
        status=fact.status,
        answers=answers and clip(answers, _QUOTE),
        citations=_citations(fact.evidence[:_PLACES_OF_FACT], files),
        places=len(fact.evidence),
    )


def next_offset(end: int, total: int) -> int | None:
    return end if end < total else None


def _answer(answer: Answer) -> ShortAnswer:
    value, doubts = clip(answer.value, MAX_SENTENCE), _sentences(answer.doubts)
    return ShortAnswer(
        value=value, unit=answer.unit, formula=answer.formula, confidence=answer.confidence, doubts=doubts
    )


def _tie_out(result: Result, files: Mapping[str, str], offset: int) -> TieOut:
    unmatched = [row for row in result.tie_out if row.status != "matched"]
    page = [_row(row, files) for row in unmatched[offset : offset + ROWS_PER_PAGE]]
    matched, different, not_found = result.tie_out_counts.values()
    after = next_offset(offset + len(page), len(unmatched))
    return TieOut(matched=matched, different=different, not_found=not_found, rows=page, next_offset=after)


def _row(row: TieOutRow, files: Mapping[str, str]) -> CitedRow:
    figure, *against = _citations([row.evidence, *row.against[:_PLACES_OF_ROW]], files)
    return CitedRow(status=row.status, figure=figure, against=against, finding=row.finding)


def _finding(finding: Finding, files: Mapping[str, str]) -> CitedFinding:
    """Each number once before any is cited again, so that a figure stated often does not crowd out its rival."""
    firsts = {evidence.text: evidence for evidence in reversed(finding.evidence)}.values()
    ranked = sorted(finding.evidence, key=lambda e: (e != finding.culprit, e not in firsts))
    return CitedFinding(
        id=finding.id,
        severity=finding.severity,
        kind=finding.kind,
        rule=finding.rule,
        message=clip(finding.message, MAX_SENTENCE),
        culprit=clip(finding.culprit.text, _QUOTE) if finding.culprit else None,
        mend=finding.mend and clip(finding.mend, _QUOTE),
        citations=_citations(ranked[:_PLACES_OF_FINDING], files),
        places=len(finding.evidence),
    )


def _citations(evidence: Sequence[Evidence], files: Mapping[str, str]) -> list[Citation]:
    return [
        Citation(file=files[e.source], where=clip(where([e]), _QUOTE), text=clip(e.text, _QUOTE), quote=_quote(e))
        for e in evidence
    ]


def _quote(evidence: Evidence) -> str:
    quote = one_line(evidence.quote)
    start = max(0, min(quote.find(one_line(evidence.text)) - _QUOTE * 2 // 3, len(quote) - _QUOTE))
    return "…" * (start > 0) + clip(quote[start:], _QUOTE)


def _sentences(texts: Iterable[str]) -> list[str]:
    return [clip(text, MAX_SENTENCE) for text in list(texts)[:MAX_LISTED]]


def _decimal(value: Decimal | None) -> str | None:
    return None if value is None else f"{value:f}"
