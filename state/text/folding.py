"""Text in one spelling, so that a pattern need not know about widths, traditional forms or letter-spacing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from swarm.state.document import Span

HAN = "\u3400-\u9fff"
_TRADITIONAL = (
    "萬億點個兩負圓幣歐鎊噸頃畝釐裏裡約餘過於為佔長較減時鐘週歲輛臺戶項條張節單塊號頁誌貳參陸紐韓盧營業總額潤資產"
)
_SIMPLIFIED = (
    "万亿点个两负圆币欧镑吨顷亩厘里里约余过于为占长较减时钟周岁辆台户项条张节单块号页志贰参陆纽韩卢营业总额润资产"
)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_SAME_LENGTH = (
    _FULL_WIDTH
    | str.maketrans(_TRADITIONAL, _SIMPLIFIED)
    | str.maketrans("−‐‑‒﹣’‘′￥￡﹪〜µ\u3000\u00a0\t\n", "-----'''¥£%~μ    ")
    | str.maketrans("\u2009\u2007", "\u202f\u202f")
)
# A full-width comma ends a clause, unless the digits around it are full-width too.
_WIDE_GROUP_MARK = re.compile("(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
RUNS = re.compile(f"[{HAN}]+|[^{HAN} ]+")  # Words, and unbroken stretches of Chinese.
_HAS_HAN = re.compile(f"[{HAN}]")
_MAY_CHANGE = re.compile(f"[{HAN}{''.join(map(chr, _SAME_LENGTH))}]")
_SPACING = re.compile(f"(?<=[{HAN}]) +|(?<! ) ++(?=[{HAN}])|(?<= ) +")


@dataclass(frozen=True, slots=True)
class Folded:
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
    folded = _WIDE_GROUP_MARK.sub(",", folded).translate(_SAME_LENGTH)
    if "  " not in folded and not has_han(folded):
        return Folded(folded, range(start, start + len(folded)))
    origins: list[int] = []
    kept = 0
    for gap in _SPACING.finditer(folded):
        origins += range(start + kept, start + gap.start())
        kept = gap.end()
    origins += range(start + kept, start + len(folded))
    return Folded(_SPACING.sub("", folded), origins)


def has_han(text: str) -> bool:
    return not text.isascii() and _HAS_HAN.search(text) is not None


def han_pairs(run: str) -> list[str]:
    """Each two neighbouring characters, which stand in for words. A lone character stands for itself."""
    return [run[n : n + 2] for n in range(max(1, len(run) - 1))]


def any_of(words: Iterable[str]) -> str:
    """A pattern for any one of these literal words, which prefers the longest."""
    return "(?:" + "|".join(map(re.escape, sorted(set(words), key=lambda word: (-len(word), word)))) + ")"


def listed(words: str) -> frozenset[str]:
    """The words of a list written with spaces between its items and "_" for a space inside one."""
    return frozenset(word.replace("_", " ") for word in words.split())


def spellings(groups: dict[str, str]) -> dict[str, str]:
    """Turn {meaning: its list of spellings} into {spelling: meaning}."""
    return {word: meaning for meaning, words in groups.items() for word in sorted(listed(words))}


def name_groups(table: str) -> list[list[str]]:
    """The groups of a table written with ";" between groups and "," between the names in one."""
    return [[name.strip() for name in row.split(",")] for row in table.split(";")]
