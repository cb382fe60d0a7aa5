"""Tables written as Markdown, and read as the product reads them."""

from swarm.roles.extractor.table import table_candidates
from swarm.roles.reader import read
from swarm.state.document import Unit
from swarm.state.facts import Candidate, Claim
from swarm.state.work import ReadLimits


def markdown(rows: str, caption: str = "") -> str:
    """`rows` has a row to a line, with "|" between the cells. The first row sets the width."""
    lines = [f"| {line.strip()} |" for line in rows.strip("\n").splitlines() if line.strip()]
    lines.insert(1, "|" + "---|" * (lines[0].count("|") - 1))
    return "\n".join([caption, "", *lines, ""])


def table_in(name: str, text: str) -> Unit:
    [unit] = [unit for unit in read(name, text.encode(), ReadLimits()).units.values() if unit.rows]
    return unit


def table(rows: str, caption: str = "") -> Unit:
    return table_in("table.md", markdown(rows, caption))


def candidates(unit: Unit) -> dict[str, Candidate]:
    return {candidate.text: candidate for candidate in table_candidates(unit)}


def claims(rows: str, caption: str = "") -> dict[str, Claim]:
    """By the number as it is printed."""
    return {text: candidate.claim for text, candidate in candidates(table(rows, caption)).items()}
