"""Whom a figure is about, where a title or a sentence plainly says so."""

import re

from swarm.roles.extractor import prose_words as words
from swarm.state.document import Unit
from swarm.state.text.folding import HAN, any_of, fold
from swarm.state.text.quantities import english

_NAME = r"[A-Z][\w&.'-]*(?: (?:& )?[A-Z][\w&.'-]*){0,4}?"
_LEGAL_FORM = rf",? (?i:{any_of(words.LEGAL_FORMS)})\.?(?!\w)"
_TITLE = re.compile(
    rf"(?:The )?({_NAME})(?:{_LEGAL_FORM}|(?:'s|:|,| [-–—|])? (?:(?:FY ?)?[0-9]{{4}} |Q[1-4] )*"
    rf"(?i:{any_of(words.AFTER_A_NAME)})\b)"
)
_ABOVE = ("heading", "caption")
_COMPANY = re.compile(
    rf"(?:The |THE )?({_NAME}),? (?i:{any_of(words.LEGAL_FORMS - {'group', 'holdings', 'co', 'se'})})\.?"
    r"(?i: and (?:its )?subsidiar(?:ies|y companies))?"
)
_ANNOUNCER = re.compile(rf"(?<![\w.])({_NAME})(?:{_LEGAL_FORM})?(?: \([^()]{{1,40}}\))?,? today (?:announced|reported)")
_WHOLE_NAME = re.compile(rf"(?:[Tt]he )?({_NAME})(?:{_LEGAL_FORM})?")
_HAN_COMPANY = re.compile(rf"([{HAN}A-Z]{{1,16}}?)(?:集团)?(?:股份)?(?:有限(?:责任)?)?(?:公司|集团)")
_HAN_PLACE = re.compile(rf"(?:[0-9]{{4}}年)?([{HAN}]{{2,8}}?[省市县])(?=[0-9]{{4}}年|国民经济)")
_NOT_IN_A_NAME = words.OWNERS | words.GENERAL_HEADINGS | words.BLAND | words.MEASURES | words.POINTERS
_NOT_IN_A_NAME |= english.FUNCTION_WORDS | set(english.MONTHS) | set(words.BASES)


def entity_of_unit(unit: Unit) -> str | None:
    """The company in a heading, else in the title, else the one that a dateline announces."""
    headings = (fold(unit.text, piece.span).text for piece in reversed(unit.pieces) if piece.kind in _ABOVE)
    if entity := next(filter(None, map(company_in, headings)), None) or _entity_of_title(unit):
        return entity
    found = None if unit.rows or " today " not in unit.text else _ANNOUNCER.search(unit.text, unit.body.start)
    return named_entity(found[1]) if found else None


def company_in(heading: str) -> str | None:
    """If the heading is a company's name and nothing more."""
    found = _COMPANY.fullmatch(heading)
    return named_entity(found[1]) if found else None


def _entity_of_title(unit: Unit) -> str | None:
    if unit.pieces[0].kind != "title":
        return None
    title = fold(unit.text, unit.pieces[0].span).text
    if found := _TITLE.match(title):
        return named_entity(found[1])
    if place := _HAN_PLACE.match(title):
        return place[1]
    return split_han_entity(title)[0]


def named_entity(phrase: str) -> str | None:
    """The phrase without its legal form, if all of it is a proper name."""
    found = _WHOLE_NAME.fullmatch(phrase)
    if not found or any(character.isdigit() for character in phrase):
        return None
    return None if found[1].split()[0].lower() in _NOT_IN_A_NAME else found[1]


def split_han_entity(phrase: str) -> tuple[str | None, str]:
    """A company's name at the start of the phrase, and the rest."""
    found = _HAN_COMPANY.match(phrase)
    if not found or any(word in found[0] for word in words.HAN_NOT_IN_A_NAME):
        return None, phrase
    return found[1] if len(found[1]) > 1 else found[0], phrase[found.end() :]
