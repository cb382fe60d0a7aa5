"""Tests whether a heading names a segment, so that the revenue under it is not the group's."""

from swarm.roles.extractor.entities import company_in
from swarm.roles.extractor.table_labels import bare_name
from swarm.state.document import Span, Unit
from swarm.state.lang import lexicon
from swarm.state.lang.forms import has_han
from swarm.state.meaning import Label
from swarm.state.text.tokens import FUNCTION_WORDS, stem, tokens

_WORDS = lexicon("clauses")
_GENERAL, _PARTS, _SURE_PARTS, _BLAND = (
    frozenset(map(stem, _WORDS.words(key))) for key in ("general_headings", "parts", "sure_parts", "bland")
)
_MEASURES = frozenset(map(stem, lexicon("measures").words("general")))
_UNSPACED_GENERAL = [word for word in _GENERAL if has_han(word)]
_MAX_WORDS, _MAX_CHARACTERS = 5, 12


def part_named(unit: Unit, headings: list[Span]) -> tuple[Label | None, bool]:
    """The part, from the headings nearest first, and whether one that was passed over may yet name a part."""
    doubtful = False
    said = [span.of(unit.text) for span in headings[:3]]
    for depth, heading in enumerate(said[:2]):
        name = bare_name(heading.lstrip("0123456789. "))
        if is_general(name):
            continue
        if company_in(heading):  # It is the entity of its section, and may be a subsidiary.
            return None, True
        is_proper = all(not word[0].islower() or not word.islower() or word in FUNCTION_WORDS for word in name.split())
        if is_proper or name in unit.body.of(unit.text) or any(map(speaks_of_parts, said[depth : depth + 2])):
            return Label(name, "heading", headings[depth]), False
        doubtful = True
    return None, doubtful


def speaks_of_parts(heading: str) -> bool:
    return not _PARTS.isdisjoint(map(stem, tokens(heading)))


def is_general(name: str) -> bool:
    if not name or any(map(str.isdigit, name)):
        return True
    if has_han(name):
        return len(name) > _MAX_CHARACTERS or any(word in run for run in tokens(name) for word in _UNSPACED_GENERAL)
    words = set(tokens(name))
    if len(words) > _MAX_WORDS or name.endswith((".", "?")):
        return True
    said = {stem(word) for word in words if word not in FUNCTION_WORDS or stem(word) in _GENERAL}
    if said & _SURE_PARTS:
        return said <= _GENERAL | _MEASURES
    return bool(said & _GENERAL) or said <= _BLAND | _MEASURES
