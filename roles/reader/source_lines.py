"""Maps the stored text back to the line numbers of the user's file.

The stored text has the file's digits in the file's order, less any that a parser left out, so they are matched first.
A word, which a parser may also have repeated, is then looked for only between the digits on either side of it.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from swarm.state.document import Origin
from swarm.state.precompiled import compiled

_OTHER = compiled(r"[\W_]+")
_DIGITS = compiled(r"\d+|\Z")
_WORD = compiled(r"[^\W\d_]{1,8}")
_REACH = 100_000  # Characters. It bounds the cost of looking for what is not there.


def line_origins(text: str, lines: list[str]) -> Iterator[Origin]:
    bare = [_OTHER.sub("", line) for line in lines]
    ends = list(accumulate(map(len, bare)))
    line = 0
    for start, found in _matches(text, "".join(bare)):
        if not line or found >= ends[line - 1]:
            line = bisect_right(ends, found) + 1
            # A sign or a bracket before the first word of a line is on that line too.
            while start and not (text[start - 1].isspace() or text[start - 1].isalnum()):
                start -= 1
            yield Origin(start, line)


def _matches(text: str, source: str) -> Iterator[tuple[int, int]]:
    """Offsets in `text`, each with its offset in `source`."""
    done = cursor = 0
    for digits in _DIGITS.finditer(text):
        anchor = source.find(digits.group(), cursor, cursor + _REACH + digits.end() - done) if digits.group() else None
        if anchor == -1:
            continue
        limit = len(source) if anchor is None else anchor
        for word in _WORD.finditer(text, done, digits.start()):
            if (found := source.find(word.group(), cursor, min(limit, cursor + _REACH))) >= 0:
                yield word.start(), found
                cursor = found + len(word.group())
        if anchor is not None:
            yield digits.start(), anchor
            done, cursor = digits.end(), anchor + len(digits.group())
