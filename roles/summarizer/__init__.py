"""The summarizer: turns a result into a cited Markdown report. Every figure comes from a fact or a finding."""

from collections.abc import Container

from swarm.roles.summarizer import research
from swarm.roles.summarizer.bases import bases
from swarm.roles.summarizer.citations import unmarked
from swarm.roles.summarizer.coverage import CoverageWriter
from swarm.roles.summarizer.key_facts import has_usable_label, key_facts
from swarm.roles.summarizer.report import Prose, ReportSection, ReportWriter
from swarm.roles.summarizer.tie_out import TieOutWriter
from swarm.state.dictionary import dictionary_with
from swarm.state.facts import Fact
from swarm.state.work import Report, SummarizeInput


def summarize(job: SummarizeInput, prose: Prose | None = None) -> Report:
    """Without `prose`, which `writing.write` gets from a model and checks, all of the report is code's."""
    writer = ReportWriter(job.result, job.language)
    findings, fields = writer.findings(), writer.fields()
    summary = writer.summary(prose) if prose else ReportSection()
    answers, statements = research.answers(job.result, job.language), writer.statements()
    if job.result.question:
        facts = ReportSection()
        body = (answers, summary, research.actions(job.result, job.language), fields, findings)
    else:
        facts = writer.facts(_key_facts(job, fields.cited))
        body = (findings, writer.unchecked_summary(), fields, summary, facts)
    resting = bases(job.result, dictionary_with(job.dictionary), job.language)
    coverage = CoverageWriter(job.result, job.language)
    tie_out = TieOutWriter(job.result, job.language).tie_out()
    sections = (
        writer.verdict(),
        tie_out,
        *body,
        writer.legend(),
        resting,
        statements,
        writer.gaps(),
        coverage.unread(),
        coverage.coverage(),
        writer.sources(),
    )
    markdown, citations = unmarked("\n\n".join(block for section in sections for block in section.blocks) + "\n")
    return Report(
        markdown=markdown,
        citations=citations,
        cited=tuple(
            dict.fromkeys(
                i
                for part in (answers, fields, findings, tie_out, summary, facts, resting, statements)
                for i in part.cited
            )
        ),
        lossy=bool(prose and prose.lossy),
    )


def _key_facts(job: SummarizeInput, shown: Container[str]) -> list[Fact]:
    in_findings = {evidence.place for finding in job.result.findings for evidence in finding.evidence}
    undisputed = [
        fact
        for fact in job.result.audited_facts
        if fact.value is not None and fact.id not in shown and not any(e.place in in_findings for e in fact.evidence)
    ]
    return key_facts(list(filter(has_usable_label, undisputed)), job.key_facts, dictionary_with(job.dictionary))
