"""Synonyms for the measures that a question names."""

from collections import defaultdict
from functools import lru_cache

from swarm.roles.research.answers import vocabulary as words
from swarm.roles.research.answers.terms import renamed
from swarm.state.dictionary import Dictionary, dictionary_with
from swarm.state.lang import lexicon
from swarm.state.text.labels import term_of
from swarm.state.text.tokens import normalise, stem, tokens

NEAR = 0.9  # What a name is worth that may mean something else.

_COMMON = words.IDLE.union(
    *words.MANNERS.values(), words.JOINTS, words.LIGHT, words.ALTERING, words.SECTIONS, words.AXES
)
_COMMON |= words.PACK.words("no_name")
_COMMON_STEMS = frozenset(map(stem, _COMMON))


def names_for(phrase: str, dictionary: Dictionary) -> dict[str, float]:
    """Each with its worth. Empty if the phrase is no known name."""
    same, near = _groups()
    key = _key(phrase)
    names = [*same.get(key, ())]
    for name in (phrase, *names):
        # The dictionary ignores word order and "and", but "revenue and operating" is not "operating revenue".
        if (entry := dictionary.entry(name)) and _key(name) in map(_key, entry.names):
            names += entry.names
    names += [other for name in names for other in same.get(_key(name), ())]
    related = [other for name in (phrase, *same.get(key, ())) for other in near.get(_key(name), ())]
    related += [other for name in related if (entry := dictionary.entry(name)) for other in entry.names]
    return dict.fromkeys(related, NEAR) | dict.fromkeys(names, 1.0)


def is_common(phrase: str) -> bool:
    """Whether it is of the language of questions, and so nobody's name however it is capitalised."""
    text = normalise(phrase)
    return stem(text) in _COMMON_STEMS or bool(names_for(text, dictionary_with()))


@lru_cache(maxsize=4096)
def _key(name: str) -> tuple[str, ...]:
    plain = renamed(name).replace(words.PARTICLE, "")
    said = (word for word in tokens(plain) if word == words.AND or word not in words.WEIGHTLESS)
    return tuple(filter(None, (word if word == words.AND else term_of(word) for word in said)))


@lru_cache(maxsize=1)
def _groups() -> tuple[dict[tuple[str, ...], list[str]], ...]:
    same: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    near, own = lexicon("measures").groups("near"), words.PACK.groups("same")
    for first in near | own:
        group = [first, *near.get(first, ()), *own.get(first, ())]
        for name in group:
            same[_key(name)] += group
    return same, {_key(first): others for first, others in words.PACK.groups("may_mean").items()}
