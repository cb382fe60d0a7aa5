"""Adds a baseline's decisions to a report, and takes the dismissed findings out of its count."""

from msgspec.structs import replace

from swarm.config.models import Language
from swarm.roles.summarizer.report import escape, table
from swarm.state.decisions import verdict_of
from swarm.state.phrases import phrase, severities
from swarm.state.result import Result


def with_decisions(report: str, result: Result) -> str:
    """A notice before the first section, and a section at the end."""
    reviewed = [(number, f, f.review) for number, f in enumerate(result.findings, 1) if f.review]
    if not reviewed:
        return report
    language: Language = "zh" if f"\n## {phrase('findings', 'zh')}\n" in report else "en"
    verdicts = [verdict_of(said) for _, _, said in reviewed]
    rows = (
        (str(n), phrase(verdict_of(said) or "", language), escape(said.note), escape(f.message))
        for n, f, said in reviewed
    )
    head, heading, body = report.strip().partition("\n\n## ")
    found = severities((replace(finding, decision=None) for finding in result.findings), language)
    counts = verdicts.count("dismissed"), len(result.findings), verdicts.count("confirmed")
    blocks = [
        head.replace(f"**{found}", f"**{severities(result.findings, language)}", 1),
        phrase("decisions notice", language).format(*counts) * any(verdicts),
        heading.lstrip() + body,
        f"## {phrase('decisions heading', language)}",
        phrase("decisions about", language),
        table(phrase("decisions columns", language).split("|"), rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
