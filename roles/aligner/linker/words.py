"""Reduces a sentence or a label to the terms that the linker matches."""

from functools import lru_cache

from swarm.state.lang import any_of, lexicon
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.labels import Terms, synonym, term_of
from swarm.state.text.tokens import normalise, pairs, tokens

listed = lexicon("rows").words


def _single(topic: str, *keys: str) -> frozenset[str]:
    """The words of these lists one by one, in the languages that set words apart."""
    phrases = (phrase for key in keys for phrase in lexicon(topic).words(key) if not has_han(phrase))
    return frozenset(word for phrase in phrases for word in phrase.split())


_WEIGHTLESS = (
    _single("sentence", "rose", "fell", "plain_verb", "either_way", "change_noun")
    | _single("rows", "times", "links", "weightless", "scales")
    | _single("time", "months")
    | _single("clauses", "links", "auxiliaries", "owners", "asides", "holds")
) - listed("telling")
_UNSPACED_WEIGHTLESS = compiled(any_of(filter(has_han, listed("weightless"))))
_ALIKE = lexicon("rows").spellings("alike")
_YEAR = compiled(r"(?:19|20)\d\d")


@lru_cache(maxsize=32768)
def words_in(text: str) -> tuple[str, ...]:
    """Chinese is cut into pairs of characters."""
    found = tokens(_UNSPACED_WEIGHTLESS.sub("-", text) if has_han(text) else text)
    terms = (piece for token in found for piece in _terms(token))
    return tuple(filter(None, terms))


@lru_cache(maxsize=32768)
def _terms(token: str) -> tuple[str, ...]:
    if has_han(token):
        return tuple(
            piece for run in _UNSPACED_WEIGHTLESS.split(normalise(token)) if run for piece in pairs(synonym(run))
        )
    return () if token in _WEIGHTLESS or _YEAR.fullmatch(token) else (term_of(_ALIKE.get(token) or synonym(token)),)


def name_in(*texts: str) -> Terms:
    return frozenset(word for text in texts for word in words_in(text))
