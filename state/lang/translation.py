"""Shows a result's own sentences, which are stored in English, in the language of its report.

A pack's `translations.toml` pairs each English sentence with its own. `{}` stands for a part that varies, which is
translated in its turn, and `{!}` for one that stays as it is, such as a file's name. What matches nothing stays too.
"""

import re
from functools import cache

from swarm.state.lang import entries
from swarm.state.precompiled import compiled

_FIELD = compiled(r"(\{!?})")
_SENTENCE_END = compiled(r"(?<=\.) (?=[A-Z`])")
_MAX_LENGTH = 2000
_MAX_JOINED = 4  # Pieces that may be one sentence, since a name in it can hold a full stop.


def translated(text: str, language: str) -> str:
    if len(text) > _MAX_LENGTH or not _templates(language):
        return text
    pieces, said, stop = _SENTENCE_END.split(text), [], entries(language, "report")["full stop"]
    while pieces:
        tried = ((n, _sentence(" ".join(pieces[:n]), language, stop)) for n in range(1, _MAX_JOINED + 1))
        used, sentence = next((pair for pair in tried if pair[1]), (1, pieces[0]))
        said.append(sentence)
        del pieces[:used]
    return " ".join(said).replace(f"{stop} ", stop)


def _sentence(text: str, language: str, stop: str) -> str:
    """Empty if nothing matches."""
    whole = text.removesuffix(".")
    for literals, pattern, is_open, template in _templates(language):
        if all(literal in whole.lower() for literal in literals) and (found := pattern.fullmatch(whole)):
            parts = zip(found.groups(), is_open, strict=True)
            own = (translated(part, language) if is_words else part for part, is_words in parts)
            return template.format(*own) + stop * (whole != text)
    return ""


@cache
def _templates(language: str) -> list[tuple[list[str], re.Pattern[str], list[bool], str]]:
    """In the order of the file, in which a sentence comes before those that it may hold."""
    found = []
    for english, template in entries(language, "translations").items():
        literals, fields = (parts := _FIELD.split(english))[::2], parts[1::2]
        pattern = compiled("(.+?)".join(map(re.escape, literals)), re.IGNORECASE | re.DOTALL)
        found.append(([text.lower() for text in literals], pattern, [field == "{}" for field in fields], template))
    return found
