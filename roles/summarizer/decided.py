"""What a baseline adds to a report. The report was written without it, so its text stays as it is."""

from swarm.config.models import Language
from swarm.roles.summarizer.phrases import phrase
from swarm.roles.summarizer.report import escape, table
from swarm.state.result import Result

_WORDS = {  # English, then Chinese.
    "notice": (
        "**A reviewer dismissed {0} of the {1} findings, and confirmed {2}.** See Decisions, at the end.",
        "**{1} 个问题中，审核人已排除 {0} 个，确认 {2} 个。** 详见文末的“审核决定”。",
    ),
    "heading": ("Decisions", "审核决定"),
    "about": (
        "The counts and sections above include dismissed findings. A finding that is not listed here is new.",
        "上文的统计和各节均包含已排除的问题。未列于此的问题是新发现的。",
    ),
    "columns": ("Finding|Decision|Note|About", "问题|决定|备注|内容"),
    "confirmed": ("confirmed", "已确认"),
    "dismissed": ("dismissed", "已排除"),
}


def with_decisions(report: str, result: Result) -> str:
    """A notice under the title, and a section at the end."""
    decided = [(number, f, f.decision) for number, f in enumerate(result.findings, 1) if f.decision]
    if not decided:
        return report
    language: Language = "zh" if f"\n## {phrase('findings', 'zh')}\n" in report else "en"
    words = {key: pair[language == "zh"] for key, pair in _WORDS.items()}
    dismissed = sum(finding.is_dismissed for finding in result.findings)
    rows = ((str(n), words[decision.verdict], escape(decision.note), escape(f.message)) for n, f, decision in decided)
    title, _, body = report.strip().partition("\n\n")
    blocks = [
        title,
        words["notice"].format(dismissed, len(result.findings), len(decided) - dismissed),
        body,
        f"## {words['heading']}",
        words["about"],
        table(words["columns"].split("|"), rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
