"""The report's answer section. It shows the sources' words and figures, and none of a researcher's."""

from collections.abc import Sequence

import msgspec

from swarm.config.models import Language
from swarm.roles.summarizer.answer import answer_table
from swarm.roles.summarizer.citations import cite
from swarm.roles.summarizer.report import ReportSection, code, escape, table
from swarm.state.facts import Fact
from swarm.state.lang.translation import translated
from swarm.state.phrases import one_line, phrase
from swarm.state.research import Answer
from swarm.state.result import FieldAnswer, Result


def answers(result: Result, language: Language) -> ReportSection:
    if not result.question:
        return ReportSection()
    by_id, section = {fact.id: fact for fact in result.facts}, ReportSection([f"## {phrase('answer', language)}"])
    fields = [field for field in result.fields if field.kind != "field"]
    if result.stop in ("budget_exhausted", "cancelled"):
        section.blocks.append(phrase("cut short", language).format(escape(translated(result.reason, language))))
    if not any(field.facts or field.disputed for field in fields):
        section.blocks.append(phrase("nothing found", language))
        if all(field.kind == "question" for field in fields):
            section.blocks += (
                escape(translated(gap.message, language)) for gap in result.gaps if gap.kind == "unanswered"
            )
    if result.answer:
        section.blocks += _short(result.answer, [by_id[fact] for fact in result.answer.evidence], language)
    section.blocks += map(escape, result.notes)
    for field in fields:
        shown = _field(field, [by_id[fact] for fact in (*field.facts, *field.disputed)], result, language)
        section.blocks += shown.blocks
        section.cited += shown.cited
        if field.nearest:
            shown = answer_table([by_id[fact] for fact in field.nearest], result, language, is_answer=False)
            section.blocks += [phrase("nearest", language), *shown.blocks]
            section.cited += shown.cited
    if result.answer:
        section.cited[:0] = (fact for fact in result.answer.evidence if fact in section.cited)
    return section


def actions(result: Result, language: Language) -> ReportSection:
    """Writes, and in a dry run every call. The arguments are a model's, so they are shown as code."""
    rows = []
    for action in result.actions:
        if action.permission != "read" or action.status == "recorded":
            arguments = code(msgspec.json.encode(action.arguments).decode())
            rows.append((escape(action.tool), arguments, translated(action.status, language), escape(action.by or "")))
    header = phrase("action columns", language).split("|")
    return ReportSection([f"## {phrase('actions', language)}", table(header, rows)] if rows else [])


def _short(answer: Answer, facts: Sequence[Fact], language: Language) -> list[str]:
    where = cite((evidence for fact in facts for evidence in fact.evidence), language)
    formula = answer.formula and phrase("computed", language).format(escape(answer.formula))
    confidence = phrase("confidence", language).format(phrase(answer.confidence, language))
    line = " ".join(filter(None, (f"**{escape(one_line(answer.value))}**", escape(answer.unit or ""), formula, where)))
    return [line, "\n".join(f"- {text}" for text in (confidence, *map(escape, answer.doubts)))]


def _field(field: FieldAnswer, facts: Sequence[Fact], result: Result, language: Language) -> ReportSection:
    section = ReportSection([f"### {escape(field.name)}"] if field.kind == "sub_question" else [])
    if field.kind == "sub_question" and not facts:
        section.blocks.append(phrase("unavailable" if field.error else "no answer", language).format(field.error))
    for fact in (fact for fact in facts if fact.value is None):
        mark = f" ({phrase('disputed', language)})" * (fact.id in field.disputed)
        section.blocks.append(f"> {escape(fact.statement or '')} {cite(fact.evidence, language)}{mark}")
        section.cited.append(fact.id)
    if numbers := [fact for fact in facts if fact.value is not None]:
        shown = answer_table(numbers, result, language)
        section.blocks += shown.blocks
        section.cited += shown.cited
    return section
