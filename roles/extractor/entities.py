"""Finds the company or place that a title or a sentence names."""

from swarm.state.document import Span, Unit
from swarm.state.lang import DEFAULT, UNSPACED, lexicon, patterns
from swarm.state.meaning import Label
from swarm.state.text.normal_form import fold
from swarm.state.text.tokens import FUNCTION_WORDS

# Names and legal forms are written alike wherever words stand apart.
_SPACED = patterns("clauses", DEFAULT)
_UNSPACED = patterns("clauses", UNSPACED)
_NOT_IN_A_NAME = FUNCTION_WORDS.union(
    *map(lexicon("clauses").words, ("owners", "general_headings", "bland", "pointers", "bases")),
    lexicon("measures").words("general"),
    lexicon("time").words("months"),
)


def entity_of_unit(unit: Unit) -> Label | None:
    """The company in a heading, else in the title, else the one that a dateline announces."""
    for piece in reversed(unit.pieces[:-1]):
        read = _entity_of_title if piece is unit.pieces[0] and piece.kind == "title" else company_in
        if piece.kind != "default" and (name := read(fold(unit.text, piece.span).text)):
            return Label(name, "entity", piece.span)
    if unit.rows or not _SPACED.announces.search(unit.text):
        return None
    found = _SPACED.announcer.search(unit.text, unit.body.start)
    return Label(name, "entity", Span(*found.span(1))) if found and (name := named_entity(found[1])) else None


def company_in(heading: str) -> str | None:
    """If the heading is a company's name and nothing more."""
    found = _SPACED.company.fullmatch(heading)
    return named_entity(found[1]) if found else None


def _entity_of_title(title: str) -> str | None:
    if found := _SPACED.title_entity.match(title):
        return named_entity(found[1])
    return place[1] if (place := _UNSPACED.title_entity.match(title)) else split_entity(title)[0]


def named_entity(phrase: str) -> str | None:
    """The phrase without its legal form, if all of it is a proper name."""
    found = _SPACED.whole_name.fullmatch(phrase)
    if not found or any(character.isdigit() for character in phrase):
        return None
    return None if found[1].split()[0].lower() in _NOT_IN_A_NAME else found[1]


def split_entity(phrase: str) -> tuple[str | None, str]:
    """A company's name at the start of a phrase that has no spaces, and the rest."""
    found = _UNSPACED.company.match(phrase)
    if not found or _UNSPACED.not_in_a_name.search(found[0]):
        return None, phrase
    return found[1] if len(found[1]) > 1 else found[0], phrase[found.end() :]
