"""Reduces labels to terms. Chinese is split into character pairs, so that a question can match part of a label.

The linker leaves out the words that tie a sentence's figures together. In a name they count: "second quartile",
"advanced packaging", "tax losses".
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from swarm.roles.aligner.linker.words import words_in
from swarm.roles.research.answers.vocabulary import PACK, PATTERNS, WEIGHTLESS
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.labels import CHANGE, Terms, terms_of
from swarm.state.text.tokens import characters, pairs, tokens

_INCOME = min(PACK.words("income"))
_INITIALS = compiled(r" ?\([\"“]?([A-Z]{2,5})[\"”]?\)")


@lru_cache(maxsize=16384)
def needed(name: str) -> Terms:
    """The terms that a text must have to say this name."""
    name, changes = PATTERNS.growth.subn(" ", name) if has_han(name) else (name, 0)
    return frozenset([*(term for word in tokens(name) for term in _terms(word)), *[CHANGE] * changes])


@lru_cache(maxsize=32768)
def _terms(word: str) -> tuple[str, ...]:
    if word in WEIGHTLESS:
        return ()
    is_own = has_han(word) or word in PACK.words("losses")
    linked = () if is_own else words_in(word)
    return linked or tuple(pair for term in terms_of(word) for pair in pairs(term))


def spaced_terms(words: Iterable[str]) -> Terms:
    """Of a list from the packs. Its Chinese words are looked for whole, and not as terms."""
    return frozenset(term for word in words if " " not in word and not has_han(word) for term in needed(word))


@lru_cache(maxsize=16384)
def offered(text: str) -> Terms:
    """The terms that a text has. A Chinese character counts alone too, for a word that has only one."""
    terms = needed(text)
    return terms | pieces(terms) if has_han(text) else terms


def pieces(terms: Iterable[str]) -> Terms:
    """What the terms cover: pairs overlap, so Chinese is counted in characters."""
    return frozenset(piece for term in terms for piece in characters(term))


@lru_cache(maxsize=16384)
def telling(label: str) -> Terms:
    """The pieces of a label, without what it may have and be the same measure. A net loss is net income."""
    return pieces(needed(as_income(PATTERNS.label_noise.sub(" ", renamed(label)))))


@lru_cache(maxsize=16384)
def renamed(label: str) -> str:
    """With one wording for "profit for the year" and "net income", which have no telling word in common."""
    for pattern in (PATTERNS.renamed, PATTERNS.either_sign, PATTERNS.renamed):
        label = " ".join(pattern.sub(lambda found: f" {found.lastgroup or ''} ".replace("_", " "), label).split())
    return label


def as_income(text: str) -> str:
    return PATTERNS.a_loss.sub(_INCOME, text)


def is_loss(text: str) -> bool:
    return PATTERNS.a_loss.search(renamed(text)) is not None


def shortened(label: str, asked: Terms) -> str:
    """ "Client Computing Group (CCG)" by its initials if those are asked for, and otherwise without them."""
    if not (found := _INITIALS.search(label)):
        return label
    before, initials = label[: found.start()], found[1]
    spelled = re.search(rf"\b{'.*'.join(initials)}.*", before, re.IGNORECASE)
    if not spelled:
        return label
    is_asked = needed(initials) <= asked and not needed(spelled[0]) <= asked
    return (before[: spelled.start()] + initials if is_asked else before) + label[found.end() :]


def listed(key: str) -> Terms:
    """The terms of one of the packs' lists."""
    return spaced_terms(PACK.words(key))
