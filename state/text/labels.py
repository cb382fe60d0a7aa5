"""A label as the set of its words that carry meaning."""

import re
from functools import lru_cache

from swarm.state.text.folding import RUNS, any_of, has_han, listed, spellings
from swarm.state.text.tokens import normalise

Terms = frozenset[str]

_FILLER = listed("""total number of in for at as and on a our consolidated fiscal year end amount
    合计 总计 的 全年 公司""")
_ALIKE = spellings({"change": "growth increase decrease 变动 增长 增速 增长率 增幅", "%": "percent percentage"})
_HAN_TERMS = re.compile(f"({any_of(word for word in [*_FILLER, *_ALIKE] if has_han(word))})")
_LONGEST_LABEL = 200


def terms_of(text: str) -> Terms:
    return _terms_of_label(text) if len(text) <= _LONGEST_LABEL else _terms(text)


def _terms(text: str) -> Terms:
    """The words that carry meaning, in the singular. A run of Chinese is one term, cut only at words of no weight."""
    words = (text := normalise(text)).split()
    if has_han(text):
        words = [word for run in RUNS.findall(text) for word in _HAN_TERMS.split(run) if word]
    singular = (_singular(word) for word in words)
    return frozenset(_ALIKE.get(word, word) for word in singular if word not in _FILLER)


_terms_of_label = lru_cache(maxsize=4096)(_terms)


def covers(found: Terms, terms: Terms) -> bool:
    return all(term in found or (has_han(term) and any(term in run for run in found)) for term in terms)


def _singular(word: str) -> str:
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]
