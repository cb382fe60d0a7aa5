"""One spelling for labels that differ only in how they are typed."""

import re
import unicodedata
from functools import lru_cache

from swarm.state.text.folding import HAN, fold

_POSSESSIVE = re.compile(r"(?<=\w)'s\b")
# "%" and "<" change what a label means, and so does the point of "2.5% notes".
_WORD = re.compile(rf"[{HAN}]+|\d+(?:\.\d+)*|[^\W\d_{HAN}]+|[%<>≤≥]")
_SPACE_BY_HAN = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")


@lru_cache(maxsize=8192)
def normalise(label: str) -> str:
    """Fold case, width, punctuation, articles and spacing."""
    is_ascii = label.isascii()  # Then there is nothing to fold.
    text = (label if is_ascii else fold(unicodedata.normalize("NFKC", label)).text).casefold().replace("&", " and ")
    words = _WORD.findall(_POSSESSIVE.sub("s", text) if "'" in text else text)
    # Only a leading "a" is surely an article: "Class A shares" are not "Class shares".
    kept = [word for n, word in enumerate(words) if word not in ("the", "an") and (n or word != "a")]
    joined = " ".join(kept or words)
    return joined if is_ascii else _SPACE_BY_HAN.sub("", joined)
