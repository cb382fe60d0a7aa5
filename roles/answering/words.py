"""Text as tokens that can be compared: English stems, and pairs of Chinese characters."""

import re
from collections.abc import Iterable
from functools import lru_cache

from swarm.state.text.folding import RUNS, han_pairs, has_han
from swarm.state.text.labels import terms_of
from swarm.state.text.quantities.english import FUNCTION_WORDS
from swarm.state.text.tokens import normalise

Tokens = frozenset[str]

CHANGE = "chang"
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ed|ion|e)$")
_WEIGHTLESS = FUNCTION_WORDS - {"other", "per", "before"}
_HAN_CHANGE = re.compile("增长率|增长速度|增长|增速|增幅|增减|变动|涨幅")


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Empty for a word that means nothing in a label."""
    return "" if word in _WEIGHTLESS else _ENDING.sub("", min(terms_of(word), default=""))


def stems(words: Iterable[str]) -> Tokens:
    return frozenset(map(stem, words)) - {""}


def needed(name: str) -> Tokens:
    """The tokens that a text must have to say this name."""
    text = normalise(name)
    if not has_han(text):
        return stems(text.split())
    runs = RUNS.findall(_HAN_CHANGE.sub(" change ", text.replace("的", "")))
    return frozenset(token for run in runs for token in (han_pairs(run) if has_han(run) else [stem(run)])) - {""}


@lru_cache(maxsize=4096)
def offered(text: str) -> Tokens:
    """The tokens that a text has. A Chinese character counts alone too, for a word that has only one."""
    tokens = needed(text)
    return tokens | pieces(tokens) if has_han(text) else tokens


def pieces(tokens: Iterable[str]) -> Tokens:
    """What the tokens cover: pairs overlap, so Chinese is counted in characters."""
    return frozenset(piece for token in tokens for piece in (token if has_han(token) else (token,)))
