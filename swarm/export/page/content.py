"""The JSON data that the page's script reads. Offsets are code points, and `assets/data.js` names the columns."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

from swarm.config.models import Language
from swarm.export.page.crops import Crops
from swarm.export.page.passages import Passages
from swarm.export.page.phrases import interface
from swarm.protocol import Files
from swarm.state.checks import Finding
from swarm.state.decisions import ID_VERSION, Decision, Decisions
from swarm.state.document import Document, Placement
from swarm.state.facts import Evidence, Fact
from swarm.state.phrases import amount, kind_of, label, percent, period, phrase
from swarm.state.places import where
from swarm.state.result import Result

T = TypeVar("T", bound=Hashable)
_AS_THEY_ARE = (
    *("task_id", "stop", "error", "rounds", "review", "question", "answer", "is_all_checked"),
    *("usage", "sources", "checks", "numbers", "actions"),
)


def content(
    result: Result,
    files: Files,
    documents: Mapping[str, Document],
    crops: Crops,
    decisions: Sequence[Decision],
    language: Language,
) -> dict[str, Any]:
    evidence = _Evidence(documents, language)
    facts = [_fact(fact, language, [evidence.row(item) for item in fact.evidence]) for fact in result.facts]
    usual = result.stop in ("goal_met", "stalled")
    return {name: getattr(result, name) for name in _AS_THEY_ARE} | {
        "words": interface(language),
        "reason": phrase(result.stop, language).format(result.reason) if usual else result.reason,
        "completeness": percent(result.completeness),
        "answering": len({i for field in result.fields if field.kind != "field" for i in field.facts + field.disputed}),
        "facts": facts,
        "findings": [_finding(finding, language) for finding in result.findings],
        "tie_out": [
            (r.evidence.place, r.status, [e.place for e in r.against], r.formula, r.finding) for r in result.tie_out
        ],
        "gaps": [(gap.message, gap.detail if gap.kind == "tool" else None) for gap in result.gaps],
        "pending": [(item.source, item.page, item.text, item.subject, item.message) for item in result.pending],
        "citations": files.citations,
        "new_facts": files.new_facts,
        "times": files.times,
        "crops": crops,
        "decided": Decisions(decisions=tuple(decisions)),
        **evidence.shared(),
    }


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

    def __init__(self, documents: Mapping[str, Document], language: Language) -> None:
        self._documents = documents
        self._language: Language = language
        self._passages = Passages(documents)
        self._used: dict[tuple[str, Placement], int] = {}
        self._quotes: dict[str, int] = {}

    def row(self, item: Evidence) -> tuple[object, ...]:
        placement = self._passages.of(item)
        return (
            *(item.source, item.start, item.end, item.text, item.page, where([item], self._language), item.status),
            _number(self._used, (item.source, placement)) if placement else None,
            _number(self._quotes, item.quote),
            [(lent.start, lent.end) for lent in item.context],
            item.model,
        )

    def shared(self) -> dict[str, object]:
        units = {at.unit: self._documents[source].units[at.unit] for source, at in self._used}
        return {"quotes": list(self._quotes), "passages": [at for _, at in self._used], "units": units}


def _number(numbered: dict[T, int], item: T) -> int:
    return numbered.setdefault(item, len(numbered))
