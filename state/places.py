"""Where a number stands in its source, as a reader would look for it."""

from collections.abc import Iterable, Sequence
from typing import Literal

from swarm.state.facts import Evidence

MOST_LISTED = 6
# For one, for several, and in Chinese.
_WORDS = {
    "slide": ("slide {}", "slides {}", "第 {} 张幻灯片"),
    "page": ("p. {}", "pp. {}", "第 {} 页"),
    "line": ("line {}", "lines {}", "第 {} 行"),
}


def where(evidence: Iterable[Evidence], language: Literal["en", "zh"] = "en") -> str:
    """For evidence from one source: "pp. 2, 5", "Income!B7, C7", "slide 3", "line 12" or "p. 2 (OCR)".

    Empty if the source has no such marks.
    """
    items = sorted(evidence, key=lambda item: item.start)
    if cells := list(dict.fromkeys((item.sheet, item.cell) for item in items if item.cell)):
        sheets = [None, *(sheet for sheet, _ in cells)]
        return _listed([cell if sheet == sheets[n] else f"{sheet}!{cell}" for n, (sheet, cell) in enumerate(cells)])
    for mark, (one, several, chinese) in _WORDS.items():
        if numbers := sorted({number for item in items if (number := getattr(item, mark))}):
            words = chinese if language == "zh" else one if len(numbers) == 1 else several
            note = "（OCR）" if language == "zh" else " (OCR)"
            return words.format(_listed(numbers)) + note * any(item.ocr for item in items)
    return ""


def _listed(marks: Sequence[object]) -> str:
    return ", ".join(map(str, marks[:MOST_LISTED])) + (", …" if len(marks) > MOST_LISTED else "")
