"""The report's sections, as Markdown. Whatever came from a source or a user is escaped, so it stays text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from swarm.roles.summarizer.wording import amount, citation, count, label, one_line, percent, period, severities
from swarm.state.facts import Evidence, Fact
from swarm.state.result import Result

MOST_NUMBERS = 30  # In the table under one finding.
MOST_PER_FIELD = 5
MOST_QUOTED = 160
_MARKUP = re.compile(r"[\\`*\[\]|~]|(?<!\w)_|_(?!\w)|^[#+=-](?![0-9])|&(?=#?\w+;)")


@dataclass
class Section:
    blocks: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).replace("<", "&lt;").replace(">", "&gt;")


class Writer:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._by_id = {fact.id: fact for fact in result.facts}

    def verdict(self) -> Section:
        result = self._result
        only = result.sources[0] if len(result.sources) == 1 else None
        read = sum(source.error is None for source in result.sources)
        lines = [
            f"**{severities(result)}.** {count(len(result.facts), 'fact')} from {count(read, 'source')}.",
            f"{count(result.checks.passed, 'check')} passed and {result.checks.failed:,} failed.",
            f"Completeness is {percent(result.completeness)}. {escape(result.reason)}",
            *(["**This result is marked for review.**"] if result.review else []),
        ]
        about = escape(only.title or only.name) if only else count(len(result.sources), "source")
        return Section([f"# Audit of {about}", " ".join(lines)])

    def findings(self) -> Section:
        section = Section(["## Findings"])
        if not self._result.findings:
            section.blocks.append("None. A figure that is stated once and is part of no total cannot be checked.")
            return section
        at = {evidence.place: fact for fact in self._result.facts for evidence in fact.evidence}
        for number, finding in enumerate(self._result.findings, 1):
            shown = [(at[evidence.place], evidence) for evidence in finding.evidence[:MOST_NUMBERS]]
            section.blocks += [
                f"### {number}. {finding.severity.capitalize()} ({escape(finding.kind)}), {citation(finding.evidence)}",
                escape(finding.message),
                _table(
                    ("Subject", "Period", "As printed", "Where", "Quote"),
                    ((*_about(fact), _printed(e), citation([e]), _quote(e)) for fact, e in shown),
                ),
            ]
            if len(finding.evidence) > MOST_NUMBERS:
                section.blocks.append("The other numbers that take part are in result.json.")
            section.cited += [fact.id for fact, _ in shown]
        return section

    def fields(self) -> Section:
        if not self._result.fields:
            return Section()
        rows: list[tuple[str, ...]] = []
        cited: list[str] = []
        for answer in self._result.fields:
            for status, ids in (("filled", answer.facts), ("disputed", answer.disputed)):
                cited += ids[:MOST_PER_FIELD]
                rows += [(escape(answer.name), status, *self._row(self._by_id[i])) for i in ids[:MOST_PER_FIELD]]
            if not answer.facts and not answer.disputed:
                rows.append((escape(answer.name), "missing", "", "", "", "", ""))
        header = ("Field", "Status", "Subject", "Period", "Value", "As printed", "Where")
        return Section(["## Required fields", _table(header, rows)], cited)

    def facts(self, chosen: Sequence[Fact]) -> Section:
        table = _table(("Subject", "Period", "Value", "As printed", "Where"), map(self._row, chosen))
        rest = "All facts, with their quotes, are in facts.csv." if self._result.facts else "No fact was found."
        return Section(["## Key facts", *([table] if chosen else []), rest], [fact.id for fact in chosen])

    def gaps(self) -> Section:
        items = [f"- {escape(gap.message)}" for gap in self._result.gaps]
        if self._result.pending:
            items.append(
                f"- Held back as pending, with reasons in result.json: {count(len(self._result.pending), 'number')}."
            )
        return Section(["## Gaps", "\n".join(items) or "None."])

    def sources(self) -> Section:
        items = []
        for source in self._result.sources:
            parts = dict.fromkeys(escape(part) for part in (source.title, source.location or source.name) if part)
            state = "not read" if source.error else f"accessed {source.accessed[:10]}"
            items.append(f"- [{source.id}] {', '.join(parts)}, {state}")
        return Section(["## Sources", "\n".join(items) or "None."])

    def _row(self, fact: Fact) -> tuple[str, ...]:
        subject, period = _about(fact)
        if fact.entity and len(self._result.sources) > 1:
            subject = f"{escape(fact.entity)}: {subject}"
        return subject, period, escape(amount(fact)), _printed(fact.evidence[0]), citation(fact.evidence)


def _about(fact: Fact) -> tuple[str, str]:
    return escape(label(fact)), escape(period(fact.period))


def _printed(evidence: Evidence) -> str:
    lent = ", ".join(context.text.strip("() ") for context in evidence.context)
    return escape(f"{evidence.text} ({lent})" if lent else evidence.text)


def _quote(evidence: Evidence) -> str:
    """A long quote is cut between words around its number, or left out if it has no spaces to cut at."""
    quote = evidence.quote
    if len(quote) > MOST_QUOTED:
        before, number, after = quote.partition(evidence.text)
        reach = MOST_QUOTED // 2
        before = before if len(before) <= reach else "… " + re.sub(r"^.*?([\s，；、]|$)", "", before[-reach:], count=1)
        after = after if len(after) <= reach else re.sub(r"[^\s，；、]*$", "", after[:reach], count=1) + " …"
        quote = before + number + after
    return escape(quote)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
