"""Where a number stands in its source, as a reader would look for it."""

from collections.abc import Iterable
from typing import Literal

from swarm.state.facts import Evidence

MOST_LISTED = 6


def where(evidence: Iterable[Evidence], language: Literal["en", "zh"] = "en") -> str:
    """For evidence from one source, such as "pp. 2, 5". Empty if the source has no such marks."""
    pages = sorted({item.page for item in evidence if item.page})
    listed = ", ".join(map(str, pages[:MOST_LISTED])) + (", …" if len(pages) > MOST_LISTED else "")
    if not pages:
        return ""
    return f"第 {listed} 页" if language == "zh" else f"{'p.' if len(pages) == 1 else 'pp.'} {listed}"
