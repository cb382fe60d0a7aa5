"""Appends a baseline's decisions to a report, leaving the rest of its text unchanged."""

from swarm.config.models import Language
from swarm.roles.summarizer.report import escape, table
from swarm.state.phrases import phrase
from swarm.state.result import Result


def with_decisions(report: str, result: Result) -> str:
    """A notice under the title, and a section at the end."""
    decided = [(number, f, f.decision) for number, f in enumerate(result.findings, 1) if f.decision]
    if not decided:
        return report
    language: Language = "zh" if f"\n## {phrase('findings', 'zh')}\n" in report else "en"
    dismissed = sum(finding.is_dismissed for finding in result.findings)
    rows = (
        (str(n), phrase(decision.verdict, language), escape(decision.note), escape(f.message))
        for n, f, decision in decided
    )
    title, _, body = report.strip().partition("\n\n")
    blocks = [
        title,
        phrase("decisions notice", language).format(dismissed, len(result.findings), len(decided) - dismissed),
        body,
        f"## {phrase('decisions heading', language)}",
        phrase("decisions about", language),
        table(phrase("decisions columns", language).split("|"), rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
