"""Where a span of the stored text stands among the characters of its PDF page.

A figure is often printed twice on a page, and the reader reorders and mends what it reads, so neither a search nor a
count will do. Each occurrence in the page is scored by how much of the text around it is the same as around the span.
One is taken only if it beats the others, and no other occurrence in the stored text suits it as well.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix

from swarm.state.document import Span

REACH = 400  # Characters compared on each side.
LEAST_AGREED = 6  # Characters, with the number's own.
MOST_OCCURRENCES = 1000
_LEADERS = re.compile(r"[.·…_]{2,}")


class Squeezed:
    """A text without what the reader adds or drops: spaces, the bars between cells, and leaders."""

    def __init__(self, characters: Iterable[tuple[int, str]]) -> None:
        """Each comes with a number, by which the caller knows it."""
        kept = [
            (number, part)
            for number, character in characters
            for part in unicodedata.normalize("NFKC", character)
            if part.isprintable() and part not in " |"
        ]
        leaders = {at for run in _LEADERS.finditer("".join(part for _, part in kept)) for at in range(*run.span())}
        kept = [pair for at, pair in enumerate(kept) if at not in leaders]
        self.numbers = [number for number, _ in kept]
        self.text = "".join(part for _, part in kept)

    def occurrences(self, needle: str) -> Iterator[int]:
        return (found.start() for found in re.finditer(f"(?={re.escape(needle)})", self.text))

    def around(self, start: int, length: int) -> tuple[str, str]:
        """Each read away from the needle."""
        return self.text[max(0, start - REACH) : start][::-1], self.text[start + length : start + length + REACH]


def locate(span: Span, stored: Squeezed, orders: Sequence[Squeezed]) -> tuple[int, ...]:
    """The page's characters that print the span, or none if in doubt. `orders` are ways to read the same page."""
    start, end = (bisect_left(stored.numbers, offset) for offset in (span.start, span.end))
    needle = stored.text[start:end]
    if not needle or stored.text.count(needle) > MOST_OCCURRENCES:
        return ()
    seen: dict[tuple[int, ...], list[tuple[str, str]]] = {}
    for order in orders:
        for at in order.occurrences(needle):
            seen.setdefault(tuple(order.numbers[at : at + len(needle)]), []).append(order.around(at, len(needle)))

    def score(at: int, characters: tuple[int, ...]) -> int:
        own = stored.around(at, len(needle))
        return max(sum(map(_agreed, own, other)) for other in seen[characters])

    ranked = sorted(((score(start, characters), characters) for characters in seen), reverse=True)
    if not ranked or ranked[0][0] + len(needle) < LEAST_AGREED:
        return ()
    (best, characters), *others = ranked
    rivals = [agreed for agreed, _ in others[:1]]
    rivals += (score(at, characters) for at in stored.occurrences(needle) if at != start)
    return characters if all(agreed < best for agreed in rivals) else ()


def _agreed(one: str, other: str) -> int:
    return len(commonprefix((one, other)))  # noqa: RUF071
