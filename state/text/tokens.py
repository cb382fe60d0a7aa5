"""The tokeniser and the stemmer."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock

from swarm.state.lang import DEFAULT, LANGUAGES, entries, lexicon
from swarm.state.lang.forms import HAN, has_han
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import fold

LABELS = 65_536  # How many are remembered. Each pass over a long table asks for all of its labels again.
_WORDS = lexicon("words", DEFAULT)
FUNCTION_WORDS = _WORDS.words("function_words")
_ARTICLES, _LEADING_ARTICLE = _WORDS.words("articles"), _WORDS.words("leading_article")
_AND = f" {min(_WORDS.words('ampersand'))} "
_POSSESSIVE = compiled(_WORDS.source("possessive"))
# "%" and "<" change what a label means, and so does the point of "2.5% notes".
_TOKEN = compiled(rf"[{HAN}]+|\d+(?:\.\d+)*|[^\W\d_{HAN}]+|[%<>≤≥]")
_SPACE_BY_HAN = compiled(f"(?<=[{HAN}]) | (?=[{HAN}])")
_STEMMING = Lock()  # A Snowball stemmer is not safe in two threads at once.


@lru_cache(maxsize=LABELS)
def normalise(label: str) -> str:
    """Fold case, width, punctuation, articles and spacing."""
    is_ascii = label.isascii()  # Then there is nothing to fold.
    text = (label if is_ascii else fold(unicodedata.normalize("NFKC", label)).text).casefold().replace("&", _AND)
    found = _TOKEN.findall(_POSSESSIVE.sub("s", text) if "'" in text else text)
    kept = [word for n, word in enumerate(found) if word not in _ARTICLES and (n or word not in _LEADING_ARTICLE)]
    joined = " ".join(kept or found)
    return joined if is_ascii else _SPACE_BY_HAN.sub("", joined)


def tokens(text: str) -> list[str]:
    """Its words and numbers, normalised. An unbroken run of Chinese is one token."""
    return normalise(text).split() if text.isascii() else _TOKEN.findall(normalise(text))


def characters(token: str) -> list[str]:
    """A word as it is, and a run of Chinese cut into its characters."""
    return list(token) if has_han(token) else [token]


def pairs(token: str) -> list[str]:
    """A word as it is, and a run of Chinese as each two neighbouring characters, which stand in for its words."""
    return [token[n : n + 2] for n in range(max(1, len(token) - 1))] if has_han(token) else [token]


@lru_cache(maxsize=LABELS)
def stem(token: str) -> str:
    """By the Snowball stemmer of the language whose words look like it, or else by the default language's."""
    if not token.isalpha() or has_han(token):
        return token
    if known := _known_stems().get(token):
        return known
    with _STEMMING:
        return next(stemmer for own, stemmer in _stemmers() if own.search(token))(token)


@cache
def _known_stems() -> dict[str, str]:
    return lexicon("words").spellings("stems")


@cache
def _stemmers() -> list[tuple[re.Pattern[str], Callable[[str], str]]]:
    import Stemmer

    named = {name: entries(name, "language").get("stemmer") for name in sorted(LANGUAGES, key=DEFAULT.__eq__)}
    own = {name: "" if name == DEFAULT else lexicon("words", name).source("own_words") for name in named}
    return [
        (compiled(own[name]), Stemmer.Stemmer(algorithm).stemWord) for name, algorithm in named.items() if algorithm
    ]
