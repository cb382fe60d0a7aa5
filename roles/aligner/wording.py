"""The words by which a sentence names a table's row and ties figures to it."""

import re
from functools import lru_cache

from swarm.state.lang import any_of, lexicon, patterns
from swarm.state.lang.forms import has_han
from swarm.state.text import tokens as tokeniser
from swarm.state.text.labels import Terms, synonym, term_of

words = patterns("rows")
listed = lexicon("rows").words


def _single(topic: str, *keys: str) -> frozenset[str]:
    """The words of these lists one by one, in the languages that set words apart."""
    phrases = (phrase for key in keys for phrase in lexicon(topic).words(key) if not has_han(phrase))
    return frozenset(word for phrase in phrases for word in phrase.split())


MOVES = _single("sentence", "rose", "fell", "plain_verb", "either_way", "change_noun")
LINKS = (
    MOVES | listed("times") | listed("links") | _single("time", "months") | _single("clauses", "links", "auxiliaries")
)
_WEIGHTLESS = (
    (LINKS | listed("weightless") | _single("clauses", "owners", "asides", "holds")) - MOVES - listed("telling")
)
_UNSPACED_WEIGHTLESS = re.compile(any_of(filter(has_han, listed("weightless"))))
_ALIKE = lexicon("rows").spellings("alike")


def tokens(text: str) -> list[str]:
    """Words, and for Chinese single characters, without digits."""
    found = tokeniser.tokens(_UNSPACED_WEIGHTLESS.sub(" ", tokeniser.normalise(text)) if has_han(text) else text)
    return [piece for token in found if token.isalpha() or token == "%" for piece in tokeniser.characters(token)]


def name_of(said: list[str]) -> Terms:
    return frozenset(term_of(_ALIKE.get(word) or synonym(word)) for word in said if word not in _WEIGHTLESS) - {""}


@lru_cache(maxsize=16384)
def name_in(label: str) -> Terms:
    return name_of(tokens(label))


OPTIONAL, STANDING = (name_of(list(listed(key))) for key in ("optional", "standing"))
