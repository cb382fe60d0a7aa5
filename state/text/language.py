"""Language detection."""

from collections import Counter

from swarm.state.lang import COMMON, DEFAULT, LANGUAGES, UNKNOWN, UNSPACED, entries, is_spaced
from swarm.state.lang.forms import HAN, has_han
from swarm.state.precompiled import compiled

_SAMPLE = 200_000
_HAN, _KANA = compiled(f"[{HAN}]"), compiled("[\u3041-\u30fa]")
_WORD = compiled(r"[^\W\d_\u3000-\u9fff]+")
_LATIN = compiled("[a-zA-Zà-öø-ÿÀ-ÖØ-Þ]+")
_FEWEST = 2  # Words of a language, below which they may be names.


def is_chinese(text: str) -> bool:
    """A Chinese word has about two characters."""
    return has_han(text) and len(_HAN.findall(text, 0, _SAMPLE)) > 2 * len(_LATIN.findall(text, 0, _SAMPLE))


def language_of(text: str) -> str:
    """By its script and its commonest words. A text with too few of them, such as a bare table, has the default."""
    text = text[:_SAMPLE]
    han, kana, words = len(_HAN.findall(text)), len(_KANA.findall(text)), Counter(_WORD.findall(text.lower()))
    foreign_script = sum(count for word, count in words.items() if len(word) > 1 and not _LATIN.search(word))
    if 2 * foreign_script > words.total() + han / 2 or (10 * kana > han and kana > words.total()):
        return UNKNOWN
    if is_chinese(text):
        return UNSPACED
    known = {name: _own_words(name) for name in LANGUAGES if is_spaced(name)}
    known[UNKNOWN] = set(entries(COMMON, "words")["foreign_words"].split())
    # A word that two lists have tells nothing, and one word that recurs may be a name or an abbreviation.
    counts = {}
    for name, own in known.items():
        telling = own.difference(*(other for other in known.values() if other is not own)) & words.keys()
        counts[name] = sum(words[word] for word in telling) if len(telling) >= _FEWEST or name == DEFAULT else 0
    return max(counts, key=lambda name: (counts[name], name == DEFAULT))


def _own_words(language: str) -> set[str]:
    words = entries(language, "words")
    return set(f"{words['function_words']} {words.get('signs_of_language', '')}".split())
