"""Normalises character width, Traditional forms and letter-spacing, and maps offsets back to the original."""

from collections.abc import Iterable

from msgspec import Struct

from swarm.state.document import Span
from swarm.state.lang.forms import HAN, has_han, simplified
from swarm.state.precompiled import compiled

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_SAME_LENGTH = (
    _FULL_WIDTH
    | str.maketrans("−‐‑‒﹣’‘′￥￡﹪〜µ\u3000\u00a0\t\n", "-----'''¥£%~μ    ")
    | str.maketrans("\u2009\u2007", "\u202f\u202f")
)
# A full-width comma ends a clause, unless the digits around it are full-width too.
_WIDE_GROUP_MARK = compiled("(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
_RAISED_POINT = compiled("(?<=[0-9])[·⋅∙](?=[0-9])(?!10[⁻⁰¹²³⁴-⁹^])")
_MAY_CHANGE = compiled(rf"[{HAN}·⋅∙{''.join(map(chr, _SAME_LENGTH))}]|\(-\)|\./\.")
_SPACING = compiled(f"(?<=[{HAN}]) +|(?<! ) ++(?=[{HAN}])|(?<= ) +|(?<=-)\0+")
# A true minus sign may stand off its number. After another number it subtracts, or joins a range.
_SPACED_MINUS = compiled(r"(?<![0-9%)])(?<![0-9%)] )−[ \u00a0\u2009\u202f](?=[$€£¥₹]?[0-9])")
_LEDGER_MINUS = compiled(r"(?:\(-\)|\./\.) ?(?=[0-9])")


class Folded(Struct, frozen=True):
    text: str
    origins: "list[int] | range"  # For each character, its offset in the original.

    def span(self, start: int, end: int) -> Span:
        """Where a run of the folded text, which is not empty, stands in the original."""
        return Span(self.origins[start], self.origins[end - 1] + 1)


def fold(text: str, within: Span | None = None) -> Folded:
    start, end = (within.start, within.end) if within else (0, len(text))
    folded = text[start:end]
    if "  " not in folded and not _MAY_CHANGE.search(folded):
        return Folded(folded, range(start, start + len(folded)))
    folded = _LEDGER_MINUS.sub(lambda sign: "-".ljust(len(sign[0]), "\0"), folded)
    folded = _RAISED_POINT.sub(".", _WIDE_GROUP_MARK.sub(",", _SPACED_MINUS.sub("-\0", folded))).translate(_SAME_LENGTH)
    if has_han(folded):
        folded = folded.translate(simplified())
    elif "  " not in folded and "\0" not in folded:
        return Folded(folded, range(start, start + len(folded)))
    origins: list[int] = []
    kept = 0
    for gap in _SPACING.finditer(folded):
        origins += range(start + kept, start + gap.start())
        kept = gap.end()
    origins += range(start + kept, start + len(folded))
    return Folded(_SPACING.sub("", folded), origins)


def blanked(text: str, spans: Iterable[Span]) -> str:
    """With spaces in place of these, so that offsets stay as they are."""
    for span in spans:
        text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    return text
