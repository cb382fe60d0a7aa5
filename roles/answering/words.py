"""A label's terms, with Chinese in pairs of characters, so that a question may have only a part of it."""

from collections.abc import Iterable
from functools import lru_cache

from swarm.roles.answering.vocabulary import PATTERNS, WEIGHTLESS
from swarm.state.lang.forms import has_han
from swarm.state.text.labels import CHANGE, Terms, terms_of
from swarm.state.text.tokens import characters, pairs, tokens


@lru_cache(maxsize=16384)
def needed(name: str) -> Terms:
    """The terms that a text must have to say this name."""
    name, changes = PATTERNS.growth.subn(" ", name) if has_han(name) else (name, 0)
    terms = (term for word in tokens(name) if word not in WEIGHTLESS for term in terms_of(word))
    return frozenset([*(pair for term in terms for pair in pairs(term)), *[CHANGE] * changes])


def spaced_terms(words: Iterable[str]) -> Terms:
    """Of a list from the packs. Its Chinese words are looked for whole, and not as terms."""
    return frozenset(term for word in words if " " not in word and not has_han(word) for term in needed(word))


@lru_cache(maxsize=4096)
def offered(text: str) -> Terms:
    """The terms that a text has. A Chinese character counts alone too, for a word that has only one."""
    terms = needed(text)
    return terms | pieces(terms) if has_han(text) else terms


def pieces(terms: Iterable[str]) -> Terms:
    """What the terms cover: pairs overlap, so Chinese is counted in characters."""
    return frozenset(piece for term in terms for piece in characters(term))
