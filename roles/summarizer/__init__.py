"""The summarizer: a result to a cited Markdown report. Every figure in it comes from a fact or a finding."""

from swarm.roles.summarizer.ranking import key_facts
from swarm.roles.summarizer.report import Prose, Section, Writer
from swarm.state.dictionary import dictionary_with
from swarm.state.work import Report, SummarizeInput


def summarize(job: SummarizeInput, prose: Prose | None = None) -> Report:
    """Without `prose`, which `writing.write` gets from a model and checks, all of the report is code's."""
    writer = Writer(job.result, job.language)
    findings, fields = writer.findings(), writer.fields()
    summary = writer.summary(prose) if prose else Section()
    in_findings = {evidence.place for finding in job.result.findings for evidence in finding.evidence}
    undisputed = [
        fact
        for fact in job.result.facts
        if fact.value is not None
        and fact.id not in fields.cited
        and not any(evidence.place in in_findings for evidence in fact.evidence)
    ]
    facts, statements = (
        writer.facts(key_facts(undisputed, job.key_facts, dictionary_with(job.dictionary))),
        writer.statements(),
    )
    body = (findings, fields, summary, facts, writer.legend(), statements)
    sections = (writer.verdict(), *body, writer.gaps(), writer.coverage(), writer.sources())
    return Report(
        markdown="\n\n".join(block for section in sections for block in section.blocks) + "\n",
        cited=tuple(dict.fromkeys([*fields.cited, *findings.cited, *summary.cited, *facts.cited, *statements.cited])),
        lossy=bool(prose and prose.lossy),
    )
