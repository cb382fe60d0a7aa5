"""The JSON data that the page's script reads. Offsets are code points, and `assets/data.js` names the columns."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from swarm.config.models import Language
from swarm.export.page.crops import Crops
from swarm.export.page.passages import Passages
from swarm.export.page.phrases import interface
from swarm.protocol import Files
from swarm.state.checks import Agreement, Finding
from swarm.state.decisions import ID_VERSION, Decisions
from swarm.state.document import Document, Placement
from swarm.state.facts import Evidence, Fact, Place
from swarm.state.lang.translation import translated
from swarm.state.phrases import amount, kind_of, label, percent, period, severities
from swarm.state.places import where
from swarm.state.result import Result
from swarm.state.store import reading_order
from swarm.state.ticks import number_ids

T = TypeVar("T", bound=Hashable)
_AS_THEY_ARE = (
    *("task_id", "stop", "rounds", "review", "question", "answer", "is_all_checked"),
    *("usage", "checks", "numbers", "actions"),
)


class Served(msgspec.Struct, frozen=True, kw_only=True):
    """For a page that a server shows, and that saves its decisions there."""

    root: str  # The server's, from the page's own address.
    revisions: dict[str, int] = {}


def content(
    result: Result, files: Files, documents: Mapping[str, Document], crops: Crops, decisions: Decisions
) -> dict[str, Any]:
    language, ids = files.report_language, number_ids(result)
    told = partial(translated, language=language)
    evidence = _Evidence(documents, language, ids)
    facts = [_fact(fact, language, [evidence.row(item) for item in fact.evidence]) for fact in result.facts]
    names = (
        result.stop,
        *files.times,
        *(use.role for use in result.usage.by_role),
        *(a.status for a in result.actions),
    )
    shown = (source.id for source in result.audited_sources if source.kind == "given" and source.id in documents)
    return {name: getattr(result, name) for name in _AS_THEY_ARE} | {
        "words": interface(language),
        "terms": {str(name): told(name) for name in names},
        "reason": told(result.reason),
        "error": result.error and told(result.error.message),
        "completeness": percent(result.completeness) if result.completeness < 1 else None,
        "report_counts": severities(result.findings, language),
        "answering": len({i for field in result.fields if field.kind != "field" for i in field.facts + field.disputed}),
        "sources": [replace(source, error=source.error and told(source.error)) for source in result.sources],
        "documents": {source: _document(documents[source]) for source in shown},
        "facts": facts,
        "findings": [_finding(finding, language) for finding in result.findings],
        "agreements": list(evidence.agreements(files.agreements)),
        "unread": [
            (u.source, u.start, u.end, u.text, u.page, where([u], language), ids[u.source, u.start])
            for u in result.unread
        ],
        "unchecked_in_summary": [item.place for item in result.unchecked_in_summary],
        "tie_out": [
            (r.evidence.place, r.status, [e.place for e in r.against], r.formula, r.finding) for r in result.tie_out
        ],
        "gaps": [(told(gap.message), gap.detail if gap.kind == "tool" else None) for gap in result.gaps],
        "pending": [(item.source, item.page, item.text, item.subject, told(item.message)) for item in result.pending],
        "citations": files.citations,
        "new_facts": files.new_facts,
        "times": files.times,
        "crops": crops,
        "decided": decisions,
        **evidence.shared(),
    }


def _document(document: Document) -> dict[str, object]:
    headings = [section.heading for section in document.sections]
    return {"text": document.text, "length": len(document.text), "pages": document.page_starts, "headings": headings}


def _fact(fact: Fact, language: Language, evidence: list[tuple[object, ...]]) -> tuple[object, ...]:
    about = label(fact, language), fact.entity, fact.period, period(fact.period, language)
    return fact.id, *about, amount(fact, language), fact.unit, fact.attributes or None, evidence


def _finding(finding: Finding, language: Language) -> dict[str, object]:
    return {
        "id": finding.id,
        "twin_id": finding.twin_id,
        "id_version": ID_VERSION,
        "kind": kind_of(finding, language),
        "severity": finding.severity,
        "message": finding.message,
        "also": finding.also,
        "places": [item.place for item in finding.evidence],
        "culprit": finding.culprit and finding.culprit.place,
    }


class _Evidence:
    """Each quote and passage is in the page once, and only if a fact stands in it."""

    def __init__(self, documents: Mapping[str, Document], language: Language, ids: Mapping[Place, str]) -> None:
        self._documents, self._ids = documents, ids
        self._rows = count()
        self._numbers: dict[Place, int] = {}  # The row of each.
        self._language: Language = language
        self._passages = Passages(documents)
        self._used: dict[tuple[str, Placement], int] = {}
        self._quotes: dict[str, int] = {}
        self._last: tuple[object, str] = None, ""  # A place and its name. The next number often shares it.

    def row(self, item: Evidence) -> tuple[object, ...]:
        placement, index = self._passages.of(item), next(self._rows)
        if item.status:
            self._numbers[item.place] = index
        if (marks := (item.sheet, item.cell, item.slide, item.page, item.line, item.ocr)) != self._last[0]:
            self._last = marks, where([item], self._language)
        return (
            *(item.source, item.start, item.end, item.text, item.page, self._last[1], item.status),
            _number(self._used, (item.source, placement)) if placement else None,
            _number(self._quotes, item.quote),
            [(lent.start, lent.end) for lent in item.context],
            item.model,
            item.status and self._ids.get(item.place),
        )

    def agreements(self, agreements: Iterable[Agreement]) -> Iterator[tuple[str, list[int]]]:
        """Each with the rows of its numbers, in reading order."""
        for agreement in agreements:
            places = sorted(self._numbers.keys() & agreement.places, key=reading_order)
            yield kind_of(agreement, self._language), [self._numbers[place] for place in places]

    def shared(self) -> dict[str, object]:
        units = {at.unit: self._documents[source].units[at.unit] for source, at in self._used}
        return {"quotes": list(self._quotes), "passages": [at for _, at in self._used], "units": units}


def _number(numbered: dict[T, int], item: T) -> int:
    return numbered.setdefault(item, len(numbered))
