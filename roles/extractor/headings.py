"""Whether a heading names a part of the business, so that the revenue under it is not the whole's."""

import re

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.entities import company_in
from swarm.state.text.folding import has_han
from swarm.state.text.quantities.english import FUNCTION_WORDS
from swarm.state.text.tokens import normalise

_NUMBERING = re.compile(r"^(?:[\d.]+|[(（]?[一二三四五六七八九十][、)）])\s*")
_MAX_WORDS = 5


def part_named(headings: list[str], body: str) -> tuple[str | None, bool]:
    """The part, from the headings nearest first, and whether one that was passed over may yet name a part."""
    doubtful = False
    for depth, heading in enumerate(headings[:2]):
        name = _NUMBERING.sub("", heading).strip(" :：")
        if _is_general(name):
            continue
        if company_in(heading):  # It is the entity of its section, and may be a subsidiary.
            return None, True
        is_proper = all(not word[0].islower() or not word.islower() or word in FUNCTION_WORDS for word in name.split())
        if is_proper or name in body or any(map(speaks_of_parts, headings[depth : depth + 2])):
            return name, False
        doubtful = True
    return None, doubtful


def speaks_of_parts(heading: str) -> bool:
    return any(word.removesuffix("s") in words.PARTS for word in normalise(heading).split())


def _is_general(name: str) -> bool:
    if not name or any(map(str.isdigit, name)):
        return True
    if has_han(name):
        return len(name) > 12 or any(word in name for word in words.HAN_GENERAL_HEADINGS)
    said = set(normalise(name).split())
    if len(said) > _MAX_WORDS or name.endswith((".", "?")):
        return True
    general = {word for word in said if {word, word.removesuffix("s")} & words.GENERAL_HEADINGS}
    own = said - general - words.BLAND - words.MEASURES - FUNCTION_WORDS
    if said & {"segment", "division"}:
        return not said - general - words.MEASURES
    return bool(general) or not own
