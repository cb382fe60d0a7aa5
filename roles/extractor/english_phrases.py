"""English noun phrases as subjects."""

import re

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.entities import named_entity
from swarm.roles.extractor.statements import BASIS, Topic, bases_in
from swarm.state.text.folding import any_of
from swarm.state.text.quantities import english

_MAX_WORDS = 14
_SURE_WORDS = 8
_ASIDE = re.compile(r" ?\([^()]{0,200}\)")
_OPENING = re.compile(
    r"(?:(?:[-–—·]|[0-9]{1,2}[.)]|\(\w\)|and|but|while|whereas|that|the (?:company|group|firm)'s|the|our|its|their|an?"
    r"|company's|both|record) )+",
    re.IGNORECASE,
)
_POSSESSIVE = re.compile(r"(.{2,60}?)(?:'s|(?<=s)') (.+)")
_BASIS_PHRASE = re.compile(rf"(?:\b(?:on an?|in|at) )?{BASIS.pattern}(?: basis)?", re.IGNORECASE)
_CLAUSE_WORDS = re.compile(
    rf"\b(?:{any_of(words.LINKS - {'total'} | words.CONDITIONS)}|we|which|that|who|when|had|has|have|said|will)\b|[()=]"
)
_NOUN = re.compile(r"[A-Za-z][\w&'/-]*")
_ENDS_A_NOUN = english.FUNCTION_WORDS | words.REASONS | words.LINKS | words.PAST_VERBS
_ENDS_A_NOUN |= {"worldwide", "globally", "ago", "later", "earlier", "higher", "lower", "related", "available"}
_ATTRIBUTION = re.compile(rf"(?P<who>(?:[\w'.,-]+ ){{1,6}}){any_of(words.SAYS)}(?: that)?")
_SPEAKERS = words.OWNERS | words.ASIDES | words.AUXILIARIES | words.SPEAKERS


def is_bare_opening(text: str) -> bool:
    """Whether the words before a clause leave its meaning alone: "and", or "Later the auditor said that"."""
    text = text.strip(" ,;").lower()
    said = _ATTRIBUTION.fullmatch(text)
    # Any other speaker, such as a rival or the head of a division, may be speaking of something else.
    return text in ("", "and") or bool(said and set(said["who"].replace(",", "").split()) <= _SPEAKERS)


def topic_of(phrase: str) -> Topic:
    """The topic that a phrase names, with its basis and its owner taken out of the subject."""
    bases = bases_in(phrase)
    phrase = " ".join(_BASIS_PHRASE.sub("", _ASIDE.sub("", phrase)).split()).strip(" ,:;-–—")
    if opening := _OPENING.match(phrase):
        phrase = phrase[opening.end() :]
    entity = None
    if (owned := _POSSESSIVE.fullmatch(phrase)) and not owned[1].lower().endswith("holder"):
        entity = named_entity(owned[1])
        phrase = owned[2] if entity else phrase
    lower = phrase.lower().split()
    if not lower or len(lower) > _MAX_WORDS or not _NOUN.search(phrase) or _CLAUSE_WORDS.search(phrase):
        return Topic(None, "low", bases=bases)
    if (lower[0] in words.POINTERS - {"other", "remaining"}) or lower[0] in english.FUNCTION_WORDS - {"other"}:
        return Topic(None, "low", bases=bases)
    topic = Topic(phrase, entity=entity, bases=bases)
    if all(word in words.VAGUE for word in lower) or lower[-1] in english.FUNCTION_WORDS:
        topic.doubt("low")
    elif len(lower) > _SURE_WORDS or words.POINTERS.intersection(lower) - {"other"} or lower[0] in words.CHANGE_NOUNS:
        topic.doubt("medium")
    return topic


def leading_noun(text: str) -> str:
    """The noun phrase that the text starts with: "new stores" of "new stores located in Ohio"."""
    taken: list[str] = []
    parts = text.split(maxsplit=7)[:6]
    for word, following in zip(parts, [*parts[1:], ""], strict=False):
        found = _NOUN.match(word)
        joins = word == "and" and following.strip(",.") in words.SECOND_HALVES
        if not found or (found[0].lower() in _ENDS_A_NOUN and not joins):
            break
        if taken and taken[-1].endswith("s") and found[0].endswith(("ed", "ing", "ly")):
            break
        taken.append(found[0])
        if found.end() < len(word):
            break
    return " ".join(taken)


def trailing_noun(text: str) -> tuple[str, str]:
    """Split "we reported net income" into what comes before its last noun phrase, and that phrase."""
    parts = text.split()
    cut = len(parts)
    while cut and len(parts) - cut < _SURE_WORDS:
        word = parts[cut - 1].lower()
        is_verb = word in words.HOLDS | words.PAST_VERBS or (word.endswith("ed") and word not in words.ADJECTIVES)
        if is_verb or not word[-1].isalnum() or (word in _ENDS_A_NOUN and word not in ("per", "of", "total")):
            break
        cut -= 1
    return " ".join(parts[:cut]), " ".join(parts[cut:])
