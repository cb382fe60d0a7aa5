"""Formats a number's location: its page, cell, slide or line."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from swarm.state.facts import Evidence, Unread
from swarm.state.lang.messages import ReportLanguage, say

MAX_LISTED = 6


def where(evidence: Iterable[Evidence | Unread], language: ReportLanguage = "en") -> str:
    """For evidence from one source: "pp. 2, 5", "Income!B7, C7", "slide 3", "line 12" or "p. 2 (OCR)".

    Empty if the source has no such marks.
    """
    items = sorted(evidence, key=attrgetter("start"))
    if cells := list(dict.fromkeys((item.sheet, item.cell) for item in items if item.cell)):
        sheets = [None, *(sheet for sheet, _ in cells)]
        return _listed([cell if sheet == sheets[n] else f"{sheet}!{cell}" for n, (sheet, cell) in enumerate(cells)])
    for mark in ("slide", "page", "line"):
        if numbers := sorted({number for item in items if (number := getattr(item, mark))}):
            place = say(language, f"at_{mark}{'s' * (len(numbers) > 1)}", at=_listed(numbers))
            return say(language, "by_ocr", place=place) if any(item.ocr for item in items) else place
    return ""


def _listed(marks: Sequence[object]) -> str:
    return ", ".join(map(str, marks[:MAX_LISTED])) + (", …" if len(marks) > MAX_LISTED else "")
