"""The summarizer: a result to a cited Markdown report. Every figure in it is copied from a fact or a finding."""

from swarm.roles.summarizer.ranking import key_facts
from swarm.roles.summarizer.report import Writer
from swarm.state.work import Report, SummarizeInput


def summarize(job: SummarizeInput) -> Report:
    writer = Writer(job.result)
    findings, fields = writer.findings(), writer.fields()
    in_findings = {evidence.place for finding in job.result.findings for evidence in finding.evidence}
    undisputed = [
        fact
        for fact in job.result.facts
        if fact.id not in fields.cited and not any(evidence.place in in_findings for evidence in fact.evidence)
    ]
    facts = writer.facts(key_facts(undisputed, job.key_facts))
    sections = (writer.verdict(), findings, fields, facts, writer.gaps(), writer.sources())
    return Report(
        markdown="\n\n".join(block for section in sections for block in section.blocks) + "\n",
        cited=tuple(dict.fromkeys([*fields.cited, *findings.cited, *facts.cited])),
    )
