"""Formats the facts that answer a question as cited tables."""

from collections import defaultdict
from collections.abc import Sequence

from swarm.config.models import Language
from swarm.roles.summarizer.changes import ChangeBases
from swarm.roles.summarizer.report import ReportSection, ReportWriter, escape
from swarm.state.facts import Evidence, Fact
from swarm.state.lang.translation import translated
from swarm.state.phrases import amount, period
from swarm.state.result import Result
from swarm.state.text.tokens import normalise

MAX_COLUMNS = 5  # Periods side by side.
MIN_FILLED = 0.6  # The share of a grid's cells. A sparser one reads worse than a list.


def answer_table(facts: Sequence[Fact], result: Result, language: Language, *, is_answer: bool = True) -> ReportSection:
    """`facts` are the most relevant first, and their measures keep that order. Periods run from the earliest."""
    # What code's own answer lacks is said above its figures, lest they be taken for the whole of it.
    is_ranked = is_answer and any(field.kind == "question" for field in result.fields)
    caveats = [
        f"**{escape(translated(gap.message, language))}**"
        for gap in result.gaps
        if is_ranked and gap.kind == "unanswered"
    ]
    writer = _AnswerWriter(result, language)
    blocks = [*caveats, *writer.answer(facts)]
    return ReportSection(blocks, list(dict.fromkeys(fact.id for fact in (*facts, *writer.bases))))


class _AnswerWriter(ReportWriter):
    def __init__(self, result: Result, language: Language) -> None:
        super().__init__(result, language)
        self.bases: list[Fact] = []  # Of the changes that were shown.
        self._severity = {
            evidence.place: finding.severity
            for finding in sorted(result.findings, key=lambda finding: finding.severity == "error")
            for evidence in finding.evidence
        }
        self._names_entities = len({fact.entity for fact in result.facts} - {None}) > 1 or len(result.sources) > 1

    def answer(self, facts: Sequence[Fact]) -> list[str]:
        kinds: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in {fact.id: fact for fact in facts}.values():
            kinds[_kind(fact)].append(fact)
        changes = kinds.pop("change", [])
        # All that makes no grid shares one list, which stands where its best fact does.
        grids = {kind for kind, group in kinds.items() if _fits_a_grid(group)}
        tables: defaultdict[str, list[Fact]] = defaultdict(list)
        for kind, group in kinds.items():
            tables[kind if kind in grids else ""] += group
        blocks = [self._grid(group) if kind else self._list(group) for kind, group in tables.items()]
        blocks += [self._changes(changes)] if changes else []
        doubts = [self._say("about doubts")] if any(map(self._doubt, facts)) else []
        return [*blocks, *doubts, *self.legend().blocks]

    def _list(self, facts: list[Fact]) -> str:
        rows = []
        for fact in (fact for measure in _by_measure(facts) for fact in measure):
            _, when, _, printed, where = self._row(fact)
            rows.append((self._name(fact), when, self._value(fact), printed, where))
        return self._table(["fact columns"], rows)

    def _changes(self, facts: list[Fact]) -> str:
        rows, bases = [], ChangeBases(self._result.facts)
        for fact in (fact for measure in _by_measure(facts) for fact in measure):
            ends = bases.of(fact) or ()
            self.bases += ends
            base = ends[0].meaning.period if ends else fact.meaning.base_period
            against = escape(period(base.code, self._language)) if base else self._say("not stated")
            figures = [f"{self._value(end)} {self._cite([_beside(fact, end)])}" for end in ends] or ["", ""]
            change = f"{self._value(fact)} {self._cite(fact.evidence)}"
            rows.append((self._name(fact), escape(period(fact.period, self._language)), change, against, *figures))
        return self._table(["change columns"], rows)

    def _grid(self, facts: list[Fact]) -> str:
        periods = sorted({fact.period or "" for fact in facts})
        rows = []
        for measure in _by_measure(facts):
            cells = {fact.period: f"{self._value(fact)} {self._cite(fact.evidence[:1])}" for fact in measure}
            named = max(measure, key=lambda fact: any(evidence.model for evidence in fact.evidence))
            rows.append((self._name(named), *(cells.get(when, "") for when in periods)))
        return self._table(["subject", *(escape(period(when, self._language)) for when in periods)], rows)

    def _name(self, fact: Fact) -> str:
        subject, _ = self._about(fact, fact.evidence)
        return f"{escape(fact.entity)}: {subject}" if fact.entity and self._names_entities else subject

    def _value(self, fact: Fact) -> str:
        return escape(amount(fact, self._language)) + self._doubt(fact)

    def _doubt(self, fact: Fact) -> str:
        severities = {self._severity.get(evidence.place) for evidence in fact.evidence}
        word = "disputed" if "error" in severities else "in doubt" if "warning" in severities else None
        return f" **({self._say(word)})**" if word else ""


def _kind(fact: Fact) -> str:
    if fact.meaning.kind == "change":
        return "change"
    when = fact.meaning.period
    return "undated" if not when else "balance" if when.is_day else "flow"


def _beside(change: Fact, end: Fact) -> Evidence:
    own = change.evidence[0]
    return min(end.evidence, key=lambda item: (item.source != own.source, abs(item.start - own.start)))


def _by_measure(facts: Sequence[Fact]) -> list[list[Fact]]:
    measures: defaultdict[tuple[str, ...], list[Fact]] = defaultdict(list)
    for fact in facts:
        labels = fact.entity, fact.subject or fact.id, fact.basis, fact.unit
        measures[tuple(normalise(label or "") for label in labels)].append(fact)
    return [sorted(measure, key=_in_time) for measure in measures.values()]


def _in_time(fact: Fact) -> tuple[int, str]:
    """Quarters together, and then the longer periods."""
    when = fact.meaning.period
    return (when.months if when else None) or 0, fact.period or ""


def _fits_a_grid(facts: list[Fact]) -> bool:
    measures, periods = _by_measure(facts), {fact.period for fact in facts}
    if len(measures) < 2 or not 2 <= len(periods) <= MAX_COLUMNS:
        return False
    one_to_a_cell = all(len({fact.period for fact in measure}) == len(measure) for measure in measures)
    return one_to_a_cell and len(facts) >= MIN_FILLED * len(measures) * len(periods)
