"""Writes the report's sections in Markdown. Text from a source, a user or a model is escaped."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from swarm.config.models import Language
from swarm.roles.summarizer.citations import cite
from swarm.state.facts import Evidence, Fact
from swarm.state.lang.translation import translated
from swarm.state.phrases import (
    amount,
    audit_title,
    checked,
    count,
    kind_of,
    label,
    one_line,
    percent,
    period,
    phrase,
    severities,
    tied,
)
from swarm.state.precompiled import compiled
from swarm.state.result import Gap, Result

MAX_NUMBERS = 30  # In the table under one finding.
MAX_PER_FIELD = 5
MAX_STATEMENTS = 20  # Of one role.
MAX_ATTRIBUTES = 8
MAX_QUOTED = 160
MAX_CODE = 300  # Characters.
MODEL_MARK = "†"
_MARKUP = compiled(r"[\\`*\[\]|~]|(?<!\w)_|_(?!\w)|^[#+=-](?![0-9])|&(?=#?\w+;)")


class ReportSection(Struct):
    blocks: list[str] = []
    cited: list[str] = []


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).replace("<", "&lt;").replace(">", "&gt;")


def code(text: str) -> str:
    """For what a model or a tool's server wrote, so that it is not taken for the report's own words."""
    return f"`{re.sub('[`|<>]', ' ', one_line(text[:MAX_CODE]))}{'…' * (len(text) > MAX_CODE)}`"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *rows))


class CheckedSentence(Struct, frozen=True):
    """A model's sentence that passed the checks."""

    text: str
    facts: tuple[Fact, ...]
    formulas: tuple[str, ...] = ()


class Prose(Struct, frozen=True, kw_only=True):
    sections: Sequence[tuple[str, Sequence[CheckedSentence]]]  # Each under its heading.
    dropped: int  # Sentences.
    unwritten: int  # Sections.
    lossy: bool


class ReportWriter:
    def __init__(self, result: Result, language: Language) -> None:
        self._result = result
        self._language: Language = language
        self._by_id = {fact.id: fact for fact in result.facts}
        self._marked = False

    def verdict(self) -> ReportSection:
        result = self._result
        counts = self._say("verdict").format(
            findings=severities(result.findings, self._language),
            facts=self._count(len(result.audited_facts), "fact"),
            sources=self._count(sum(source.error is None for source in result.audited_sources), "source"),
            checks=self._count(result.checks.passed, "check"),
            failed=f"{result.checks.failed:,}",
        )
        lines = [
            counts,
            self._say("completeness").format(percent(result.completeness)) * (result.completeness < 1),
            self._say("unread coverage").format(result.numbers.unread) * bool(result.numbers.unread),
            escape(translated(result.reason, self._language)),
            self._say("review") * result.review,
        ]
        title = f"# {audit_title(result, self._language, escape)}"
        return ReportSection(list(filter(None, (title, self._lead(), " ".join(filter(None, lines))))))

    def unchecked_summary(self) -> ReportSection:
        if not (figures := self._result.unchecked_in_summary):
            return ReportSection()
        rows = ((printed(item), self._cite([item]), quoted(item)) for item in figures[:MAX_NUMBERS])
        about = self._say("about unchecked summary").format(len(figures))
        more = [self._say("more rows").format(len(figures) - MAX_NUMBERS)] * (len(figures) > MAX_NUMBERS)
        return ReportSection([self._heading("unchecked summary"), about, self._table(["figure columns"], rows), *more])

    def findings(self) -> ReportSection:
        section = ReportSection([self._heading("findings")])
        if not self._result.findings:
            section.blocks.append(self._say("no findings"))
            return section
        # A statement may start where a number does. The number comes last, and so keeps the place.
        ordered = sorted(self._result.facts, key=lambda fact: fact.value is not None)
        at = {evidence.place: fact for fact in ordered for evidence in fact.evidence}
        for number, finding in enumerate(self._result.findings, 1):
            shown = [(at[evidence.place], evidence) for evidence in finding.evidence[:MAX_NUMBERS]]
            where = cite(finding.evidence, self._language, finding.id)
            title = number, self._say(finding.severity), escape(kind_of(finding, self._language)), where
            rows = (
                (*self._about(fact, [e]), printed(e, bold=e == finding.culprit), self._cite([e]), quoted(e))
                for fact, e in shown
            )
            section.blocks += [
                f"### {self._say('finding').format(*title)}",
                escape(finding.message),
                *(["\n".join(f"- {self._say('also')}{escape(said)}" for said in finding.also)] if finding.also else []),
                self._table(["finding columns"], rows),
            ]
            if len(finding.evidence) > MAX_NUMBERS:
                section.blocks.append(self._say("more numbers"))
            section.cited += [fact.id for fact, _ in shown]
        return section

    def fields(self) -> ReportSection:
        if not (answers := [answer for answer in self._result.fields if answer.kind == "field"]):
            return ReportSection()
        rows: list[tuple[str, ...]] = []
        cited: list[str] = []
        for answer in answers:
            name = escape(answer.name)
            for status, ids in (("filled", answer.facts), ("disputed", answer.disputed)):
                cited += ids[:MAX_PER_FIELD]
                rows += [(name, self._say(status), *self._row(self._by_id[i])) for i in ids[:MAX_PER_FIELD]]
            if not answer.facts and not answer.disputed:
                rows.append((name, self._say("missing"), "", "", "", "", ""))
                cited += answer.nearest[:MAX_PER_FIELD]
                rows += [(name, self._say("near"), *self._row(self._by_id[i])) for i in answer.nearest[:MAX_PER_FIELD]]
        return ReportSection([self._heading("fields"), self._table(["field columns", "fact columns"], rows)], cited)

    def summary(self, prose: Prose) -> ReportSection:
        notes = [self._say("by a model").format(prose.dropped)]
        notes += [self._say("unwritten").format(prose.unwritten)] if prose.unwritten else []
        notes += [self._say("lossy")] if prose.lossy else []
        section = ReportSection([self._heading("summary"), " ".join(notes)])
        for heading, passages in prose.sections:
            section.blocks += [f"### {escape(heading)}", " ".join(map(self._passage, passages))]
            section.cited += [fact.id for passage in passages for fact in passage.facts]
        return section

    def facts(self, chosen: Sequence[Fact]) -> ReportSection:
        rows = [self._table(["fact columns"], map(self._row, chosen))] if chosen else []
        rest = self._say("all facts" if self._result.facts else "no facts")
        return ReportSection([self._heading("facts"), *rows, rest], [fact.id for fact in chosen])

    def statements(self) -> ReportSection:
        by_role: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in self._result.facts:
            if fact.value is None and fact.evidence[0].by != "researcher":  # Those stand under their sub-questions.
                by_role[fact.evidence[0].by].append(fact)
        section = ReportSection([self._heading("statements"), self._say("about statements")] if by_role else [])
        for role, facts in sorted(by_role.items()):
            shown = sorted(facts, key=lambda fact: ("high", "medium", "low").index(fact.confidence))[:MAX_STATEMENTS]
            rows = self._table(["statement columns"], map(self._statement, shown))
            section.blocks += [f"### {self._say('by role').format(escape(role))}", rows]
            section.blocks += [self._say("more statements")] if len(facts) > len(shown) else []
            section.cited += [fact.id for fact in shown]
        return section

    def legend(self) -> ReportSection:
        """For the sections made so far. It follows the evidence and not the usage, so a cached run reads the same."""
        return ReportSection([self._say("legend")] if self._marked else [])

    def gaps(self) -> ReportSection:
        result = self._result
        items = [f"- {escape(translated(gap.message, self._language))}{self._cause(gap)}" for gap in result.gaps]
        if result.numbers.unchecked and not (result.question or result.is_tie_out):
            items.append(f"- {self._say('unchecked gap').format(result.numbers.unchecked)}")
        if pending := self._result.pending:
            items.append(f"- {self._say('pending').format(self._count(len(pending), 'item'))}")
        return ReportSection([self._heading("gaps"), "\n".join(items) or self._say("none")])

    def sources(self) -> ReportSection:
        items = []
        for source in self._result.sources:
            named = source.title, source.location or source.name, source.url
            parts = dict.fromkeys(escape(part) for part in named if part)
            state = self._say("not read") if source.error else self._say("accessed").format(source.accessed[:10])
            kind = f" ({self._say(f'{source.kind} source')})" * (source.kind not in ("given", "web"))
            kind += f" ({self._say('against source')})" * source.against
            items.append(f"- [{source.id}] {', '.join(parts)}{kind}, {state}")
        return ReportSection([self._heading("sources"), "\n".join(items) or self._say("none")])

    def _lead(self) -> str:
        result, numbers = self._result, self._result.numbers
        if result.is_tie_out:
            return self._say("lead").format(tied(result, self._language))
        if result.question or not numbers.total:
            return ""
        lead = self._say("lead").format(checked(numbers, self._language))
        return f"{lead} {self._say('no pass')}" if numbers.is_mostly_unchecked else lead

    def _cause(self, gap: Gap) -> str:
        """A tool's secrets are hidden in it by now. A provider's words stay out, as they may name an account."""
        return self._say("cause").format(code(gap.detail)) if gap.kind == "tool" and gap.detail else ""

    def _passage(self, passage: CheckedSentence) -> str:
        mark = self._mark(e for fact in passage.facts if fact.value is not None for e in fact.evidence)
        formulas = [self._say("computed").format(escape(formula)) for formula in passage.formulas]
        where = self._cite(evidence for fact in passage.facts for evidence in fact.evidence)
        return " ".join([escape(passage.text) + mark, *formulas, where])

    def _statement(self, fact: Fact) -> tuple[str, ...]:
        details = "; ".join(f"{name}: {value}" for name, value in list(fact.attributes.items())[:MAX_ATTRIBUTES])
        return escape(fact.statement or ""), escape(details), self._cite(fact.evidence)

    def _row(self, fact: Fact) -> tuple[str, ...]:
        subject, period = self._about(fact, fact.evidence)
        if fact.entity and len(self._result.sources) > 1:
            subject = f"{escape(fact.entity)}: {subject}"
        value = escape(amount(fact, self._language))
        return subject, period, value, printed(fact.evidence[0]), self._cite(fact.evidence)

    def _about(self, fact: Fact, evidence: Iterable[Evidence]) -> tuple[str, str]:
        return escape(label(fact, self._language)) + self._mark(evidence), escape(period(fact.period, self._language))

    def _mark(self, evidence: Iterable[Evidence]) -> str:
        by_model = any(item.model for item in evidence)
        self._marked |= by_model
        return MODEL_MARK * by_model

    def _table(self, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
        return table("|".join(map(self._say, columns)).split("|"), rows)

    def _say(self, key: str) -> str:
        return phrase(key, self._language)

    def _heading(self, key: str) -> str:
        return f"## {self._say(key)}"

    def _count(self, number: int, noun: str) -> str:
        return count(number, noun, self._language)

    def _cite(self, evidence: Iterable[Evidence]) -> str:
        return cite(evidence, self._language)


def printed(evidence: Evidence, *, bold: bool = False) -> str:
    texts = [context.text.strip("() ") for context in evidence.context]
    lent = ", ".join(text for text in dict.fromkeys(texts) if not any(text in other != text for other in texts))
    shown = escape(f"{evidence.text} ({lent})" if lent else evidence.text)
    return f"**{shown}**" if bold else shown


def quoted(evidence: Evidence) -> str:
    """A long quote is cut between words around its number, or left out if it has no spaces to cut at."""
    quote = evidence.quote
    if len(quote) > MAX_QUOTED:
        before, number, after = quote.partition(evidence.text)
        reach = MAX_QUOTED // 2
        before = before if len(before) <= reach else "… " + re.sub(r"^.*?([\s，；、]|$)", "", before[-reach:], count=1)
        after = after if len(after) <= reach else re.sub(r"[^\s，；、]*$", "", after[:reach], count=1) + " …"
        quote = before + number + after
    return escape(quote)
