"""The label matcher: reduces a label to a set of stems, and compares two such sets.

`terms_of` is for labels that code may take for the same. `loose_terms` also joins words that only may mean one thing,
so it finds candidates and proves nothing.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from swarm.state.lang import any_of, lexicon
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.tokens import FUNCTION_WORDS, LABELS, characters, normalise, pairs, stem, tokens

Terms = frozenset[str]

_WORDS = lexicon("words")
_FILLERS = _WORDS.words("fillers")
_LOOSE_FILLERS = (FUNCTION_WORDS - _WORDS.words("telling")) | _WORDS.words("loose_fillers")
_ALIKE = _WORDS.spellings("alike")
_SUPPLIED = _WORDS.words("supplied")
_UNSPACED = compiled(f"({any_of(word for word in [*_FILLERS, *_ALIKE] if has_han(word))})")
_MAX_LABEL_LENGTH = 200
CHANGE = stem("change")  # The term of every word for a change.
_INFLECTIONS = "".join(lexicon("words").words("inflections"))


def terms_of(text: str) -> Terms:
    """A run of Chinese is one term, cut only at words of no weight."""
    return _terms_of_label(text) if len(text) <= _MAX_LABEL_LENGTH else _terms(text)


def _terms(text: str) -> Terms:
    words = tokens(text)
    if has_han(text):
        words = [word for run in words for word in _UNSPACED.split(run) if word]
    return frozenset(filter(None, map(term_of, words)))


_terms_of_label = lru_cache(maxsize=LABELS)(_terms)


@lru_cache(maxsize=LABELS)
def term_of(word: str) -> str:
    """Empty for a word that adds nothing to a label."""
    return _plain_terms().get(found := stem(word), found)


@cache
def _plain_terms() -> dict[str, str]:
    """A filler such as "end" has its plural, but not "ending"."""
    fillers = {stem(word): "" for word in _FILLERS}
    return fillers | {stem(word): stem(term) for word, term in _ALIKE.items()}


def stems(words: Iterable[str]) -> Terms:
    """For a list of words from a pack, to hold terms against."""
    return frozenset(term for word in words for term in terms_of(word))


@lru_cache(maxsize=16384)
def loose_terms(label: str) -> Terms:
    """With one name for each group of near synonyms, no function words, and Chinese in pairs of characters."""
    pattern, synonyms = _synonyms()
    text = normalise(label)
    for _ in range(2):  # "Capex" is capital expenditure, and that is a capital expense.
        text = pattern.sub(lambda found: synonyms[found[0]], text)
    kept = " ".join(word for word in tokens(text) if word not in _LOOSE_FILLERS)
    return frozenset(piece for term in terms_of(kept) for piece in pairs(term))


def synonym(word: str) -> str:
    """The one word that stands for it in `loose_terms`, or else itself."""
    found = _synonyms()[1].get(word, word)
    return word if " " in found else found


@cache
def _synonyms() -> tuple[re.Pattern[str], dict[str, str]]:
    measures = lexicon("measures")
    synonyms: dict[str, str] = {}
    for key in ("money", "rates", "counts", "near"):
        for name, names in measures.groups(key).items():
            for script in (False, True):
                first, *others = [normalise(said) for said in (name, *names) if has_han(said) == script] or [""]
                synonyms |= dict.fromkeys(filter(None, (first, *others)), synonyms.get(first, first))
    spaced = any_of(word for word in synonyms if not has_han(word))
    return compiled(rf"\b{spaced}\b|{any_of(filter(has_han, synonyms))}"), synonyms


def covers(found: Terms, terms: Terms) -> bool:
    """Whether `found` has every one of `terms`. A Chinese term may lie inside a longer one."""
    return all(term in found or (has_han(term) and any(term in run for run in found)) for term in terms)


def says_no_more(label: str, other: str) -> bool:
    """Whether every word of weight in `label` is in `other` too."""
    return covers(terms_of(other), terms_of(label))


def pieces_of(text: str, *, supplied: bool = True) -> list[str]:
    """Its stems and Chinese characters, by which a label is traced to the text that it was made from.

    Without `supplied`, the words are left out that anyone may add to a label.
    """
    found = tokens(text) if text.isascii() else [piece for token in tokens(text) for piece in characters(token)]
    return [stem(piece) for piece in found if supplied or piece not in _SUPPLIED]


@lru_cache(maxsize=4096)
def endings_of(label: str) -> Terms:
    """What stemming took off its terms, plurals aside. "Marketing" and "Markets" are alike, yet not the same row."""
    terms = terms_of(label)
    cut = (word[len(root) :].rstrip(_INFLECTIONS) for word in tokens(label) if (root := stem(word)) in terms)
    return frozenset(f"-{ending}" for ending in cut if ending)
