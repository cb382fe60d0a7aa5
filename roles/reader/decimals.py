"""Whether a document writes one and a half as 1.5 or as 1,5."""

import re

from swarm.roles.reader import words
from swarm.state.document import DecimalMark

_NUMBER = re.compile(r"(?<!\d)\d+(?:[.,]\d+)+")
# Shapes that only one convention writes. "1,075" and "1.075" are in neither.
_POINT = re.compile(r"\d{1,3}(?:,\d{2,3})+(?:,\d{3}|\.\d+)|\d+\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d+")
_COMMA = re.compile(r"\d{1,3}(?:\.\d{3})+(?:\.\d{3}|,\d+)|\d+,\d\d?|0,\d+|\d{4,},\d{3}|\d+,\d{5,}")
_REFERENCE = re.compile(rf"(?:\[|[a-z]\(|\b{words.alternatives(words.REFERENCES)} )\Z", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"^\d{1,2}\.\d{1,2}\.? +[A-Z]", re.MULTILINE)


def decimal_mark(text: str) -> DecimalMark:
    """The mark that most of the unambiguous numbers use; the point if there are none."""
    commas = points = 0
    for number in _NUMBER.finditer(text):
        at = number.start()
        if _REFERENCE.search(text, max(0, at - 10), at) or _SECTION_NUMBER.match(text, at):
            continue
        if _POINT.fullmatch(number.group()):
            points += 1
        elif _COMMA.fullmatch(number.group()):
            commas += 1
    return "," if commas > points else "."
